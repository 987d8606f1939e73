/** Buttons that send commands. */

/** @import { ButtonAction } from "../client/local-types.js" */
/** @import { Attributes, Child } from "./dom.js" */
/** @import { Context, FormSettings } from "./types.js" */
import { getActionKey } from "./action-state.js";
import { createElement } from "./dom.js";
import { recordOwnEntry } from "./feedback.js";
import { openForm } from "./form-dialog.js";
import { listAskedArguments } from "./form-model.js";
import { showMessage, showResponse } from "./notice.js";

/** A second press of the same action within this time is part of a double press. */
const DOUBLE_PRESS_MS = 400;
/** A button whose command has no response after this time is marked as pending. */
const PENDING_DELAY_MS = 200;

/**
 * @typedef {object} ButtonSettings
 * @property {string} [variant] The CSS class.
 * @property {Child[]} [content] Replaces the label.
 * @property {Attributes} [attributes]
 * @property {boolean} [isRepeatable] Whether each press counts, however soon it follows another.
 */

/** The GM's preference that every button in this tab opens its form, for physical dice and notes. */
export const preferences = { asksFirst: false };

/** @type {Set<string>} The keys of the actions that await a response. */
const pendingKeys = new Set();
let latestPress = { key: "", time: 0 };

/** Return true if pressing `action` opens its form. */
export function opensForm(/** @type {ButtonAction} */ action, /** @type {Context} */ context) {
  const isQuery = context.state.forms[action.verb]?.query;
  const asksFirst = preferences.asksFirst && action.verb !== "undo" && action.verb !== "redo";
  return Boolean(asksFirst || action.confirm || action.odds || isQuery || listAskedArguments(action, context).length);
}

/**
 * Send `action`, open its form, or show why it cannot be used, in response to the press `event`.
 * @param {MouseEvent} event
 * @param {HTMLElement} button The anchor of a refusal, which gets the focus after a form.
 * @param {ButtonAction} action
 * @param {Context} context
 * @param {FormSettings & ButtonSettings} [settings]
 */
export async function pressAction(event, button, action, context, settings = {}) {
  const openOverrideForm = () =>
    openForm(button, action, context, { ...settings, options: { ...settings.options, force: true } });
  const key = getActionKey(action);
  // The second click of a double click may land on another button, after the first has changed the view.
  if (event.detail > 1 && !(settings.isRepeatable && key === latestPress.key)) return;
  if (context.offlineReason) return showMessage(button, context.offlineReason, action, context);
  // Shift opens any action's form for the GM, with the dice, note and override options.
  const showsOptions = context.isGm && (event.shiftKey || preferences.asksFirst);
  if (action.disabled && !(context.isGm && event.shiftKey)) {
    return showMessage(button, action.disabled, action, context, openOverrideForm);
  }
  if (opensForm(action, context) || (context.isGm && event.shiftKey)) {
    latestPress = { key: "", time: 0 };
    return openForm(button, action, context, { ...settings, showsOptions });
  }
  const isDoublePress = key === latestPress.key && event.timeStamp - latestPress.time < DOUBLE_PRESS_MS;
  if (!settings.isRepeatable && (isDoublePress || pendingKeys.has(key))) return;
  latestPress = { key, time: event.timeStamp };
  pendingKeys.add(key);
  const pendingTimer = setTimeout(() => button.toggleAttribute("data-pending", true), PENDING_DELAY_MS);
  const response = await context.sendCommand({ ...action.preset, type: action.verb });
  clearTimeout(pendingTimer);
  button.removeAttribute("data-pending");
  pendingKeys.delete(key);
  if (recordOwnEntry(response, context)) return;
  latestPress.time = Number.NEGATIVE_INFINITY;
  if (button.isConnected) showResponse(button, response, action, context, openOverrideForm);
}

/**
 * Return the attributes that describe the state of `action` on the button or menu item that presses it.
 * @returns {Attributes}
 */
export function buildActionAttributes(/** @type {ButtonAction} */ action, /** @type {Context} */ context) {
  const disabledReason = context.offlineReason || action.disabled;
  return {
    type: "button",
    key: `${action.verb} ${action.label}`,
    "data-verb": action.verb,
    "aria-haspopup": opensForm(action, context) && "dialog",
    // Unlike `disabled`, this keeps the button focusable, so that keyboard users can get the reason.
    "aria-disabled": disabledReason ? "true" : null,
    title: action.disabled,
  };
}

/**
 * Render a button that presses `action`.
 * @param {ButtonAction} action
 * @param {Context} context
 * @param {FormSettings & ButtonSettings} [settings]
 */
export function renderActionButton(action, context, settings = {}) {
  const { variant = action.prominence === "primary" ? "button.primary" : "button", content } = settings;
  const attributes = buildActionAttributes(action, context);
  return createElement(
    `button.${variant}`,
    {
      ...attributes,
      "aria-label": content && action.label,
      "data-label": action.label,
      ...settings.attributes,
      title: attributes.title || settings.attributes?.title,
      onclick: (event) => pressAction(event, event.currentTarget, action, context, settings),
    },
    content ?? [action.label, action.detail && createElement("small", {}, " ", action.detail)],
  );
}
