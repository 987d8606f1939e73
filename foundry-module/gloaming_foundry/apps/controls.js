/** Controls that the module's windows share. */

/** @import { FoundryRequest } from "../client/local-types.js" */
/** @import { SyncController } from "../sync/controller.js" */
import { showNotification } from "../foundry/i18n.js";
import { createElement } from "../views/dom.js";

/** Render a button with `label` that calls `handleClick`. */
export function renderButton(/** @type {string} */ label, /** @type {() => unknown} */ handleClick) {
  return createElement("button.button", { type: "button", key: label, onclick: handleClick }, label);
}

/**
 * Send `frame` on the direct connection, and show its error or warnings. Return the response, or null on an error.
 * @param {SyncController} controller
 * @param {FoundryRequest} frame
 */
export async function requestAndNotify(controller, frame) {
  const response = await controller.requestFrame(frame);
  for (const message of response.type === "refused" ? [response.message] : response.warnings) showNotification(message);
  return response.type === "done" ? response : null;
}
