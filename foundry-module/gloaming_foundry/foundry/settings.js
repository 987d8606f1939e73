/** The module's own settings, and access to mirrored world settings. */

import { createLauncherClass } from "./application.js";
import { MODULE_ID, onHook } from "./lifecycle.js";
import { getSyncingTabId, getSyncOptions } from "./users.js";

/** Register the module's settings, and a settings menu that calls `openConnection`. */
export function registerSettings(/** @type {() => void} */ openConnection) {
  // A client setting stays in this browser. Any other kind is sent to every player.
  game.settings.register(MODULE_ID, "pairings", { scope: "client", config: false, type: Object, default: {} });
  game.settings.register(MODULE_ID, "mark", { scope: "world", config: false, type: String, default: "" });
  game.settings.register(MODULE_ID, "written", {
    scope: "world",
    config: false,
    type: String,
    default: "",
  });
  game.settings.registerMenu(MODULE_ID, "connection", {
    name: "GLOAMING.Connection.Title",
    label: "GLOAMING.Connection.Pair",
    hint: "GLOAMING.Connection.Hint",
    icon: "fa-solid fa-plug",
    type: createLauncherClass(openConnection),
    restricted: true,
  });
}

/**
 * Return the pairing strings by world id, since all worlds on one server share a client setting.
 * @returns {Record<string, string>}
 */
function readPairings() {
  return game.settings.get(MODULE_ID, "pairings");
}

/** Return this browser's pairing string for the current world, or "". */
export function loadPairing() {
  return readPairings()[game.world.id] ?? "";
}

/** Store `pairing` as this browser's pairing string for the current world. */
export function storePairing(/** @type {string} */ pairing) {
  return game.settings.set(MODULE_ID, "pairings", { ...readPairings(), [game.world.id]: pairing });
}

/**
 * Split `id` into its namespace and key.
 * @returns {[any, any]}
 */
function splitSettingId(/** @type {string} */ id) {
  const [namespace, ...key] = id.split(".");
  return [namespace, key.join(".")];
}

/**
 * Return the value of the world setting `id`.
 * @param {string} id As `namespace.key`.
 * @returns {unknown} Undefined if the world has no such setting.
 */
export function readSetting(id) {
  const isWorldSetting = game.settings.settings.get(/** @type {any} */ (id))?.scope === "world";
  return isWorldSetting ? game.settings.get(...splitSettingId(id)) : undefined;
}

/**
 * Return the registered default of the setting `id`, or undefined if it is not registered.
 * @returns {unknown}
 */
export function readSettingDefault(/** @type {string} */ id) {
  return game.settings.settings.get(/** @type {any} */ (id))?.default;
}

/** Set the setting `id` to `value`, marked as a sync write. */
export function writeSetting(/** @type {string} */ id, /** @type {number} */ value) {
  return game.settings.set(...splitSettingId(id), value, getSyncOptions());
}

/** Call `listener` when a user, and not a sync, creates or updates a setting. */
export function onSettingEdited(/** @type {(id: string, userId: string) => void} */ listener) {
  onHook(
    "createSetting",
    ({ key }, options, userId) => void (getSyncingTabId(options, userId) || listener(key, userId)),
  );
  onHook(
    "updateSetting",
    ({ key }, _, options, userId) => void (getSyncingTabId(options, userId) || listener(key, userId)),
  );
}
