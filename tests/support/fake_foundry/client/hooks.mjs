import schema from "./schema.json" with { type: "json" };
import { createStrictProxy, throwUnmodelled } from "./strict.mjs";

const ACTIONS = ["preCreate", "preUpdate", "preDelete", "create", "update", "delete"];
const APPLICATIONS = ["ApplicationV2", "DialogV2", "ActorSheetV2", "ActorDirectory", "TokenHUD"];
const MODELLED_HOOKS = new Set([
  ...["init", "i18nInit", "setup", "ready", "canvasReady", "userConnected", "updateWorldTime", "clientSettingChanged"],
  ...["controlToken", "getSceneControlButtons", "renderChatMessageHTML", "getActorSheetHeaderButtons"],
  ...["getActorContextOptions", "getFolderContextOptions", "getHeaderControlsActorSheetV2", "modifyTokenAttribute"],
  ...Object.keys(schema).flatMap((kind) => ACTIONS.map((action) => action + kind)),
  ...APPLICATIONS.flatMap((name) => [`render${name}`, `close${name}`]),
]);

let listeners = [];
let lastId = 0;

function addListener(hook, fn, once) {
  // A dotted name belongs to a system or a module, and a test calls that hook explicitly.
  if (!MODELLED_HOOKS.has(hook) && !hook.includes(".")) throwUnmodelled(`the hook ${hook}`);
  listeners.push({ hook, fn, once, id: ++lastId });
  return lastId;
}

/** Return `fn(...args)`. Foundry logs a listener's error and continues. The fake also fails the test. */
export function callAndReportErrors(fn, ...args) {
  try {
    return fn(...args);
  } catch (error) {
    reportError(error);
  }
}

function callListeners(name, args, isCancellable) {
  for (const { fn, once, id } of listeners.filter(({ hook }) => hook === name)) {
    if (once) Hooks.off(name, id);
    if (callAndReportErrors(fn, ...args) === false && isCancellable) return false;
  }
  return true;
}

/** Listeners are never awaited, so an async one cannot veto. */
export const Hooks = createStrictProxy("Hooks", {
  on: (hook, fn, { once = false } = {}) => addListener(hook, fn, once),
  once: (hook, fn) => addListener(hook, fn, true),
  off(name, listenerOrId) {
    listeners = listeners.filter(({ hook, fn, id }) => hook !== name || (fn !== listenerOrId && id !== listenerOrId));
  },
  call: (hook, ...args) => callListeners(hook, args, true),
  callAll: (hook, ...args) => callListeners(hook, args, false),
});
