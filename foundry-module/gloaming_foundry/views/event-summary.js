/** The event summary of one journal entry: the body of a chat card, and a row of the log. */

/** @import { ButtonAction } from "../client/local-types.js" */
/** @import { EntryView, EventSummary, SummaryLine } from "../client/types.js" */
/** @import { Context } from "./types.js" */
import { canUseAction, getSubjectId, inheritFormSettings, isActionWithdrawn } from "./action-state.js";
import { renderActionButton } from "./actions.js";
import { createElement, createViewRoot, getViewText } from "./dom.js";
import { renderActionRow } from "./menu.js";
import { paginateItems } from "./pagination.js";
import { renderRoll } from "./roll.js";
import { rewordMessage } from "./wording.js";

const INITIAL_LINE_COUNT = 8;

/** Render `entry` with its status marks, summary, note and the follow-up actions that are still current. */
export function renderEntry(/** @type {EntryView} */ entry, /** @type {Context} */ context) {
  const marks = Object.entries({
    Undone: entry.undone,
    Corrected: entry.corrected && !entry.undone,
    Forced: entry.forced,
  })
    .filter(([, isSet]) => isSet)
    .map(([mark]) => createElement("span.mark", { "data-mark": mark }, getViewText(context, `Story.${mark}`)));
  const root = createViewRoot(
    "story",
    marks.length > 0 && createElement("div.tags", {}, marks),
    renderEventSummary(entry.story, `entry ${entry.number}`, context),
    entry.note && createElement("p.note", {}, getViewText(context, "Story.Note", { note: entry.note })),
    renderActionRow(listCurrentActions(entry, context), context),
  );
  root.toggleAttribute("data-undone", Boolean(entry.undone));
  return root;
}

/**
 * Render the headline and lines of `summary`, as a list of children.
 * @param {EventSummary} summary
 * @param {string} key Identifies the summary within its view.
 * @param {Context} context
 */
export function renderEventSummary(summary, key, context) {
  // The sentences after a headline may tell the GM which command to use next.
  const title = summary.title?.includes("`")
    ? rewordMessage(summary.title, context)
    : (summary.title ?? summary.headline);
  const allLines = (summary.lines ?? []).filter((line) => line.sentence !== "" || line.rolls);
  const [lines, moreButton] = paginateItems(allLines, INITIAL_LINE_COUNT, key, context);
  return [
    title && createElement("p.headline", {}, title),
    lines.length > 0 && createElement("div.lines", {}, ...lines.map((line) => renderSummaryLine(line, context))),
    moreButton,
  ];
}

/** Render `line`: its sentence if it is from a log entry, and otherwise its parts. */
function renderSummaryLine(/** @type {SummaryLine} */ line, /** @type {Context} */ context) {
  const { name, subject, parts, sentence } = line;
  if (!name) return createElement("p.headline", {}, sentence ?? parts.join(" "));
  const rolls = line.rolls?.map((roll) => renderRoll(roll, context));
  const nameElement = createElement("b.who", {}, name);
  if (sentence == null) {
    const partElements = parts.map((part) => createElement("span.part", {}, part, " "));
    return createElement("div.line", {}, nameElement, " ", rolls, partElements);
  }
  // A sentence that does not continue the name, such as ": free bonus over.", is a consequence of the roll.
  if (rolls && !sentence.startsWith(" ")) {
    const opening = createElement("p", {}, nameElement, getViewText(context, "Story.Rolls"));
    return createElement("div.line", {}, opening, rolls, sentence && createElement("p.sequel", {}, sentence.slice(2)));
  }
  return createElement("div.line", {}, createElement("p", {}, subject && nameElement, sentence), rolls);
}

/**
 * Render the GM's button that undoes `entry` and no other, or return null if there is none.
 * @param {EntryView} entry
 * @param {Context} context
 * @param {string} [variant]
 */
export function renderUndoButton({ number, undone, verb }, context, variant = "link") {
  if (!context.isGm || undone) return null;
  // Undoing an undo restores what it took back.
  const textKey = verb === "undo" ? "Log.Redo" : "Log.Undo";
  const label = getViewText(context, `${textKey}Entry`, { number });
  const action = { label, verb: "undo", preset: { entries: [number] } };
  return renderActionButton(action, context, { variant, content: [getViewText(context, textKey)] });
}

/**
 * Return the follow-up actions of `entry` that the user can still use. Among several actors', each names its own.
 * @returns {ButtonAction[]}
 */
export function listCurrentActions(/** @type {EntryView} */ entry, /** @type {Context} */ context) {
  const { state } = context;
  const storedActions = entry.story.actions ?? [];
  const hasSeveralSubjects = new Set(storedActions.map(getSubjectId)).size > 1;
  return storedActions
    .filter((action) => canUseAction(action, context) && isActionCurrent(action, entry, context))
    .map((storedAction) => {
      const action = inheritFormSettings(storedAction, state);
      const name = (hasSeveralSubjects && state.actors.get(getSubjectId(action))?.name) || "";
      const label = action.label.includes(name) ? action.label : `${name}: ${action.label}`;
      return { ...action, label, prominence: "normal" };
    });
}

/**
 * Return true if `action` of `entry` can still be used. An old card must not answer a newer offer, modify a newer roll,
 * or act after its scene has ended.
 * @param {ButtonAction} action
 * @param {EntryView} entry
 * @param {Context} context
 */
function isActionCurrent(action, entry, { state }) {
  if (entry.undone || isActionWithdrawn(action, state)) return false;
  if (action.preset?.offer) return true;
  if (entry.number < (state.log[0]?.number ?? 0)) return false;
  const rollerIds = collectRollerIds(entry).add(action.actor);
  const supersedesEntry = (/** @type {EntryView} */ laterEntry) =>
    laterEntry.verb === "end" || !rollerIds.isDisjointFrom(collectRollerIds(laterEntry));
  return !state.log.some(
    (laterEntry) => laterEntry.number > entry.number && !laterEntry.undone && supersedesEntry(laterEntry),
  );
}

function collectRollerIds(/** @type {EntryView} */ entry) {
  return new Set(entry.story.lines?.filter((line) => line.rolls).map((line) => line.subject));
}
