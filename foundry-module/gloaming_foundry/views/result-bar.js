/** The result of the user's latest command, kept in view with its follow-up buttons. */

/** @import { EntryView } from "../client/types.js" */
/** @import { Context } from "./types.js" */
import { createElement, getViewText } from "./dom.js";
import { renderEntry, renderUndoButton } from "./event-summary.js";
import { getOwnEntryNumber } from "./feedback.js";
import { useState } from "./mount.js";

/** Return true if `entry` has a line about one of the actors that `isRelevant` accepts by id. */
export function isEntryAbout(/** @type {EntryView} */ entry, /** @type {(id: string) => boolean} */ isRelevant) {
  return Boolean(entry.story.lines?.some(({ subject }) => subject && isRelevant(subject)));
}

/**
 * Render this tab's latest entry. Another user's entry never replaces it, so its Undo button is safe to aim at.
 * @param {Context} context
 * @param {string} [actorId] If given, only an entry about that actor is shown.
 */
export function renderOwnResult(context, actorId) {
  const entry = context.state.log.findLast(({ number }) => number === getOwnEntryNumber());
  return entry && (!actorId || isEntryAbout(entry, (id) => id === actorId)) ? renderResultBar(entry, context) : null;
}

/** Render `entry` with the GM's Undo button, until the user dismisses it. */
export function renderResultBar(/** @type {EntryView} */ entry, /** @type {Context} */ context) {
  const [dismissedNumber, setDismissedNumber] = useState("dismissed", 0);
  if (entry.number === dismissedNumber) return null;
  const onclick = () => setDismissedNumber?.(entry.number);
  return createElement(
    "section.latest",
    { "aria-label": getViewText(context, "Latest") },
    createElement("div.result", { "aria-live": "polite", tabindex: 0 }, renderEntry(entry, context)),
    renderUndoButton(entry, context, "button"),
    createElement("button.more", { type: "button", "aria-label": getViewText(context, "Dismiss"), onclick }, "×"),
  );
}
