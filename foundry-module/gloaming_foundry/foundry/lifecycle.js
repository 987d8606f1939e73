/** The module's id, hooks and macro API. */

/** @import { EntryView } from "../client/types.js" */

export const MODULE_ID = "gloaming";

/** Register `listener` for `hook`: `Hooks.on` for hooks that the v13 types lack or describe differently. */
export const onHook = /** @type {(hook: string, listener: (...args: any[]) => unknown) => number} */ (
  (hook, listener) => Hooks.on(/** @type {any} */ (hook), listener)
);

/** Call `listener` once, on Foundry's `init` hook. */
export function onInit(/** @type {() => void} */ listener) {
  Hooks.once("init", listener);
}

/** Call `listener` once, on Foundry's `ready` hook. */
export function onReady(/** @type {() => void} */ listener) {
  Hooks.once("ready", listener);
}

/** Expose `api` to macros as `game.modules.get("gloaming").api`. */
export function publishApi(/** @type {object} */ api) {
  Object.assign(game.modules.get(MODULE_ID) ?? {}, { api });
}

/** Call the `gloaming.entry` hook with `entry`. */
export function callEntryHook(/** @type {EntryView} */ entry) {
  Hooks.callAll(/** @type {any} */ (`${MODULE_ID}.entry`), entry);
}

/** Return the world, actor types and versions that a paired tab sends in its handshake. */
export function getClientInfo() {
  const actor_types = game.documentTypes.Actor.filter((type) => type !== "base");
  const { id: system, version: system_version } = game.system;
  return { world: game.world.id, actor_types, version: game.modules.get(MODULE_ID)?.version, system, system_version };
}

/**
 * Return a function that calls `listener` once per synchronous batch of calls, with the arguments of the last.
 * @template {unknown[]} Arguments
 * @param {(...args: Arguments) => void} listener
 */
export function batchCalls(listener) {
  /** @type {Arguments | null} */
  let pendingArguments = null;
  return (/** @type {Arguments} */ ...args) => {
    if (!pendingArguments) {
      // A hidden tab's timers are throttled to once a minute, but its microtasks are not.
      queueMicrotask(() => {
        const latestArguments = /** @type {Arguments} */ (pendingArguments);
        pendingArguments = null;
        listener(...latestArguments);
      });
    }
    pendingArguments = args;
  };
}
