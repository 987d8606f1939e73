/** Foundry's world time. */

/** @import { ClockReport } from "../client/foundry-types.js" */
import { MODULE_ID, onHook } from "./lifecycle.js";
import { getSyncingTabId, getSyncOptions } from "./users.js";

/**
 * Return a `clock` frame: the world time, the last synced time, and Calendaria's sunrise and sunset if available.
 * @returns {ClockReport}
 */
export function readClock() {
  const lastSyncedTime = game.settings.get(MODULE_ID, "mark");
  const calendaria = globalThis.CALENDARIA?.api;
  const sunHours = [calendaria?.getSunrise?.(), calendaria?.getSunset?.()];
  return {
    type: "clock",
    time: Math.floor(game.time.worldTime),
    mark: lastSyncedTime ? Number(lastSyncedTime) : null,
    sun: sunHours.every(Number.isFinite) ? /** @type {[number, number]} */ (sunHours) : null,
  };
}

/**
 * Set the world time to `time`, and store `lastSyncedTime`. A null or unchanged value is not written.
 * @param {number | null} time
 * @param {number | null} lastSyncedTime
 */
export async function writeClock(time, lastSyncedTime) {
  // Both writes are sent together, so that closing the tab cannot separate them.
  await Promise.all([
    time !== null && time !== Math.floor(game.time.worldTime) && game.time.set(time, getSyncOptions()),
    lastSyncedTime !== null &&
      `${lastSyncedTime}` !== game.settings.get(MODULE_ID, "mark") &&
      game.settings.set(MODULE_ID, "mark", `${lastSyncedTime}`),
  ]);
}

/** Call `listener` when something other than a sync changes the world time, and when Calendaria becomes ready. */
export function onClockChanged(/** @type {() => void} */ listener) {
  onHook("updateWorldTime", (_time, _delta, options, userId) => void (getSyncingTabId(options, userId) || listener()));
  onHook("calendaria.ready", listener);
}
