/** Menus of rare actions, and the rows of buttons that end in one. */

/** @import { ButtonAction } from "../client/local-types.js" */
/** @import { ButtonSettings } from "./actions.js" */
/** @import { Context, FormSettings } from "./types.js" */
import { canUseAction, findCurrentAction } from "./action-state.js";
import { buildActionAttributes, pressAction, renderActionButton } from "./actions.js";
import { createElement, getViewText } from "./dom.js";
import { mountView } from "./mount.js";
import { showPopover } from "./overlay.js";

/**
 * An action, or a `label` with the function to call. `isChecked` makes it a toggle.
 * @typedef {{action: ButtonAction, settings?: FormSettings}
 *   | {label: string, onSelect: (opener: HTMLElement) => void, isChecked?: boolean, opensMenu?: boolean}} MenuItem
 */

const INDEX_STEP_BY_KEY = { ArrowDown: 1, ArrowUp: -1 };

/**
 * Render a button that opens a menu, or return null if the user may use none of its items.
 * @param {string} label The button's accessible name.
 * @param {MenuItem[][]} sections A line separates them.
 * @param {Context} context
 * @param {ButtonSettings} [settings]
 */
export function renderMenuButton(label, sections, context, { variant = "more", content = ["⋯"], attributes } = {}) {
  const permittedSections = sections
    .map((items) => items.filter((item) => !("action" in item) || canUseAction(item.action, context)))
    .filter((items) => items.length);
  if (!permittedSections.length) return null;
  let wasOpen = false;
  return createElement(
    `button.${variant}`,
    {
      type: "button",
      "aria-label": label,
      "aria-haspopup": "menu",
      ...attributes,
      // The browser dismisses an open menu between these two events.
      onpointerdown(event) {
        wasOpen = event.currentTarget.ariaExpanded === "true";
      },
      onclick(event) {
        if (!wasOpen || !event.detail) openMenu(event.currentTarget, label, permittedSections, context);
      },
    },
    content,
  );
}

/**
 * Open the menu `label` of `sections` beside `opener`, and focus its first item.
 * @param {HTMLElement} opener
 * @param {string} label
 * @param {MenuItem[][]} sections
 * @param {Context} context
 */
export function openMenu(opener, label, sections, context) {
  const popover = createElement("div.menu");

  function renderItem(/** @type {MenuItem} */ item) {
    if ("action" in item) {
      const action = findCurrentAction(item.action, context.state);
      const onclick = (/** @type {MouseEvent} */ event) => {
        if (event.detail > 1) return;
        closeMenu();
        pressAction(event, opener, action, context, item.settings);
      };
      const attributes = { ...buildActionAttributes(action, context), role: "menuitem", tabindex: -1, onclick };
      return createElement("button.item", attributes, action.label);
    }
    const isToggle = item.isChecked !== undefined;
    const onclick = () => {
      closeMenu();
      item.onSelect(opener);
    };
    const attributes = {
      type: "button",
      role: isToggle ? "menuitemcheckbox" : "menuitem",
      "aria-checked": isToggle && String(item.isChecked),
      "aria-haspopup": item.opensMenu && "menu",
    };
    return createElement("button.item", { ...attributes, tabindex: -1, onclick }, item.label);
  }

  function handleKey(/** @type {KeyboardEvent} */ event) {
    if (event.key === "Tab") return closeMenu();
    const items = [...popover.querySelectorAll("button")];
    const index = items.indexOf(/** @type {HTMLButtonElement} */ (event.target));
    const step = Reflect.get(INDEX_STEP_BY_KEY, event.key);
    const followingItems = [...items.slice(index + 1), ...items.slice(0, index)];
    const nextItem = step
      ? items.at((index + step) % items.length)
      : ({ Home: items[0], End: items.at(-1) }[event.key] ??
        followingItems.find((item) => item.textContent[0].toLowerCase() === event.key.toLowerCase()));
    if (!nextItem) return;
    event.preventDefault();
    nextItem.focus();
  }

  const renderItems = () =>
    createElement(
      "div",
      { role: "menu", "aria-label": label },
      sections.flatMap((items, index) => [index > 0 && createElement("hr"), ...items.map(renderItem)]),
    );
  const { unmount } = mountView(popover, renderItems, context.store);
  popover.addEventListener("keydown", handleKey);
  opener.ariaExpanded = "true";
  const closeMenu = showPopover(popover, opener, () => {
    opener.ariaExpanded = null;
    unmount();
  });
  const firstItem = /** @type {HTMLElement} */ (popover.querySelector("button"));
  firstItem.focus();
}

/**
 * Render a button for each of `actions` that the user may send, with the rare ones in a menu, or return null.
 * @param {ButtonAction[]} actions
 * @param {Context} context
 * @param {FormSettings} [settings]
 */
export function renderActionRow(actions, context, settings = {}) {
  const { rareActions = [], commonActions = [] } = Object.groupBy(
    actions.filter((action) => canUseAction(action, context)),
    ({ prominence }) => (prominence === "rare" ? "rareActions" : "commonActions"),
  );
  if (!rareActions.length && !commonActions.length) return null;
  return createElement(
    "div.buttons.actions",
    {},
    commonActions.map((action) => renderActionButton(action, context, settings)),
    renderMenuButton(getViewText(context, "Menu.More"), [rareActions.map((action) => ({ action, settings }))], context),
  );
}
