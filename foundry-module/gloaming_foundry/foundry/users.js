/** Users, and the module's socket channel, on which Foundry's server identifies the sender of each message. */

/** @import { User } from "../client/foundry-types.js" */
import { createUniqueId } from "../client/connection.js";
import { MODULE_ID } from "./lifecycle.js";

const CHANNEL = `module.${MODULE_ID}`;

/** Distinguishes this tab from other tabs of the same user. */
export const TAB_ID = createUniqueId();

/**
 * Return the options that mark a write as this tab's sync, so that its hooks are not reported as an edit.
 * @type {any}
 */
export const getSyncOptions = () => ({ [MODULE_ID]: TAB_ID });

/**
 * Return the id of the tab whose sync made a write with `options`, or "". Players can set options too, so they count
 * only if `userId` is a GM.
 * @param {Record<string, unknown>} options
 * @param {string} userId
 */
export function getSyncingTabId(options, userId) {
  return (game.users.get(userId)?.isGM && options[MODULE_ID]) || "";
}

/**
 * Return the Foundry user `id` in its wire form.
 * @returns {Required<Omit<User, "owns">>}
 */
export function getUser(/** @type {string} */ id) {
  const user = game.users.get(id);
  return { id, name: user?.name ?? "", gm: user?.isGM ?? false };
}

/** Return the user of this tab in its wire form. */
export function getCurrentUser() {
  return getUser(game.user.id);
}

/** Call `listener` with the id of each user who disconnects from Foundry. */
export function onUserDisconnected(/** @type {(userId: string) => void} */ listener) {
  Hooks.on("userConnected", (user, isConnected) => void (isConnected || listener(`${user.id}`)));
}

/**
 * Send `message` to `userId`, or by default to all other clients. The sender receives no copy. It must contain no
 * secret, even with one recipient.
 * @param {object} message
 * @param {string} [userId]
 */
export function emitMessage(message, userId) {
  game.socket.emit(CHANNEL, message, ...(userId ? [{ recipients: [userId] }] : []));
}

/** Call `listener` with each message on the module's channel, and its sender. */
export function onMessage(/** @type {(message: any, sender: User) => void} */ listener) {
  game.socket.on(CHANNEL, (message, senderId) => message && listener(message, getUser(senderId)));
}

/** Call `listener` when this tab disconnects from Foundry's server or reconnects to it. */
export function onServerConnectionChanged(/** @type {(isConnected: boolean) => void} */ listener) {
  game.socket.on("disconnect", () => listener(false));
  game.socket.on("connect", () => listener(true));
}
