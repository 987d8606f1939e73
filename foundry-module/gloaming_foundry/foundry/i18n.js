/** Localization and notifications. */

/** @import { Translate } from "../client/local-types.js" */

/** @type {Translate} Return the localized text for the full `key`, with its placeholders replaced from `data`. */
export const translateKey = (key, data = {}) => game.i18n.format(key, data);

/** @type {Translate} Return the localized text for `key`, which is relative to `GLOAMING`. */
export const getModuleText = (key, data) => translateKey(`GLOAMING.${key}`, data);

/**
 * Show `message` as a Foundry notification of `level`.
 * @param {string} message It is escaped, since Foundry renders it as HTML and it may contain user input.
 * @param {"info" | "warn"} [level]
 */
export function showNotification(message, level = "warn") {
  ui.notifications[level](foundry.utils.escapeHTML(message));
}
