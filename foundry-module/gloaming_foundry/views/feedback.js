/** The lifetime of a response that is shown beside a button, and this tab's latest entry. */

/** @import { DaemonResponse } from "../client/local-types.js" */
/** @import { Context } from "./types.js" */

/** How long a refusal stays readable although another character's entry follows it. */
const MIN_DISPLAY_MS = 2500;

let ownEntryNumber = 0;

/** Return the number of the latest entry that a view in this tab created, or 0. */
export function getOwnEntryNumber() {
  return ownEntryNumber;
}

/** Return true if `response` created an entry, which the views then show, and record that entry as this tab's. */
export function recordOwnEntry(/** @type {DaemonResponse} */ response, /** @type {Context} */ context) {
  if (response.type === "refused" || response.entry === null) return false;
  ownEntryNumber = response.entry;
  // Otherwise the entry's update is still to come, and causes the render.
  if (context.state.entry >= response.entry) context.store.notifyListeners();
  return true;
}

/**
 * Call `onStale` once the cause of a response that was just shown may have changed.
 * @param {string} subjectId The actor that the command was for, or "".
 * @param {Context} context
 * @param {() => void} onStale
 * @returns {() => void} Stops watching.
 */
export function watchStaleness(subjectId, context, onStale) {
  const { state, offlineReason } = context;
  const [entryNumber, subject, shownAt] = [state.entry, state.actors.get(subjectId), performance.now()];
  let timer = 0;
  const unsubscribe = context.store.addListener(() => {
    const hasConnectionChanged = context.offlineReason !== offlineReason;
    if (state.entry === entryNumber && !hasConnectionChanged) return;
    const isUnrelated = subject && state.actors.get(subjectId) === subject && !hasConnectionChanged;
    clearTimeout(timer);
    timer = window.setTimeout(onStale, isUnrelated ? shownAt + MIN_DISPLAY_MS - performance.now() : 0);
  });
  return () => {
    clearTimeout(timer);
    unsubscribe();
  };
}
