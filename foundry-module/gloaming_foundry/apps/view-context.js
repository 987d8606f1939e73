/** Connects the views to a Foundry tab. */

/** @import { SyncController } from "../sync/controller.js" */
/** @import { Context } from "../views/types.js" */
import { findLinkedActor } from "../foundry/actors.js";
import { renderResponse } from "../views/response.js";

/**
 * Return the context in which views render for the user of `controller`.
 * @param {SyncController} controller
 * @returns {Context}
 */
export function createViewContext(controller) {
  return Object.assign(controller.createHostContext(), {
    store: controller.store,
    getPortrait: (/** @type {string} */ id) => findLinkedActor(id)?.img ?? undefined,
    renderResponse,
  });
}
