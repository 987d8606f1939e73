/** A refusal or another response, shown beside the button that caused it. */

/** @import { ButtonAction, DaemonResponse } from "../client/local-types.js" */
/** @import { Child } from "./dom.js" */
/** @import { Context } from "./types.js" */
import { getSubjectId } from "./action-state.js";
import { createElement, getViewText } from "./dom.js";
import { watchStaleness } from "./feedback.js";
import { mountView } from "./mount.js";
import { showPopover } from "./overlay.js";
import { rewordMessage } from "./wording.js";

/**
 * Show the refusal `message` beside `button`, until the user dismisses it or its cause may have changed.
 * @param {HTMLElement} button
 * @param {string} message
 * @param {ButtonAction} action
 * @param {Context} context
 * @param {() => void} [onOverride] If given, the GM gets a button that calls it.
 */
export function showMessage(button, message, action, context, onOverride) {
  const renderContent = () => createElement("p.refusal", { role: "alert" }, rewordMessage(message, context));
  showNotice(button, renderContent, action, context, context.isGm ? onOverride : undefined);
}

/**
 * Show `response`, which created no entry, beside `button`. The other parameters are those of `showMessage`.
 * @param {HTMLElement} button
 * @param {DaemonResponse} response
 * @param {ButtonAction} action
 * @param {Context} context
 * @param {() => void} [onOverride]
 */
export function showResponse(button, response, action, context, onOverride) {
  if (response.type === "refused") {
    showMessage(button, response.message, action, context, response.rule ? onOverride : undefined);
  } else {
    const renderContent = () => createElement("div", { role: "status" }, context.renderResponse(response, context));
    showNotice(button, renderContent, action, context);
  }
}

/**
 * @param {HTMLElement} button
 * @param {() => Child} renderContent
 * @param {ButtonAction} action
 * @param {Context} context
 * @param {() => void} [onOverride]
 */
function showNotice(button, renderContent, action, context, onOverride) {
  const notice = createElement("div.notice");
  const renderButton = (/** @type {string} */ key, /** @type {(() => void) | undefined} */ onPress) => {
    const onclick = () => {
      closeNotice();
      onPress?.();
    };
    return createElement("button.link", { type: "button", onclick }, getViewText(context, key));
  };
  mountView(notice, () =>
    createElement(
      "div.stack",
      {},
      renderContent(),
      createElement(
        "div.buttons",
        {},
        onOverride && renderButton("Override", onOverride),
        renderButton("Dismiss", undefined),
      ),
    ),
  );
  const stopWatching = watchStaleness(getSubjectId(action), context, () => closeNotice());
  const closeNotice = showPopover(notice, button, stopWatching);
}
