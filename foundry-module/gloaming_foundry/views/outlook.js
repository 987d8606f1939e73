/** What a form shows before it is submitted: the odds of its roll, a dry run, or the result of its query. */

/** @import { ButtonAction, Command, CommandOptions, DaemonResponse, State } from "../client/local-types.js" */
/** @import { Child } from "./dom.js" */
/** @import { Context, FormSettings, ResponsePurpose } from "./types.js" */
import { createElement } from "./dom.js";
import { listArgumentNames } from "./form-model.js";
import { formatPercent } from "./roll.js";

/** A correction replays every later entry, and so does its dry run, for which all clients wait. */
const MAX_PREVIEW_REPLAY_COUNT = 1000;

/** Return true if `command` corrects an entry so far back in `state` that it must not be previewed unasked. */
export function isLongCorrection(/** @type {Command} */ command, /** @type {State} */ { log, entry: latestNumber }) {
  const numbersByVerb = {
    undo: command.entries,
    amend: [command.entry],
    redo: [log.findLast(({ verb, undone }) => verb === "undo" && !undone)?.number],
  };
  /** @type {number[]} */
  const numbers = Reflect.get(numbersByVerb, command.type) ?? [];
  // Undoing a correction replays from the entries that it corrected.
  const correctedNumbers = log.flatMap(({ number, corrects = [] }) => (numbers.includes(number) ? corrects : []));
  return [...numbers, ...correctedNumbers].some((number) => latestNumber - number > MAX_PREVIEW_REPLAY_COUNT);
}

/**
 * Return the request whose response the form of `action` shows, or null if it has none.
 * @param {ButtonAction} action
 * @param {[Command, CommandOptions]} request What a submit would send.
 * @param {Context} context
 * @param {FormSettings} settings
 * @returns {{purpose: ResponsePurpose, request: [Command, CommandOptions?]} | null}
 */
export function planOutlook(action, [command, options], context, settings) {
  const { forms, audience } = context.state;
  if (settings.preview === false || isLongCorrection(command, context.state)) return null;
  if (forms[command.type]?.query) return { purpose: "answer", request: [command, options] };
  if (forms.odds && command.type === action.verb && (action.odds || action.verb === "roll")) {
    const oddsArgumentNames = listArgumentNames("odds", context);
    const sharedEntries = Object.entries(command).filter(([name]) => oddsArgumentNames.includes(name));
    const oddsCommand = { ...action.odds, ...Object.fromEntries(sharedEntries), type: "odds" };
    return { purpose: "odds", request: [oddsCommand, options.force ? { force: true } : {}] };
  }
  return audience === "gm" ? { purpose: "preview", request: [command, { ...options, dry_run: true }] } : null;
}

/**
 * Render `response` in two parts: the `summary` that stays beside the submit button, and the `details` that scroll.
 * @param {Extract<DaemonResponse, {type: "done"}>} response
 * @param {ResponsePurpose} purpose
 * @param {Context} context
 * @returns {{summary?: Child, details?: Child}}
 */
export function renderOutlook(response, purpose, context) {
  // A command may also answer a question, as `house` does without a value.
  if (purpose === "preview" && response.widgets.length) return { details: context.renderResponse(response, context) };
  const content = context.renderResponse(response, context, purpose);
  if (purpose === "preview") return { summary: content };
  const charts = response.widgets.filter((widget) => widget.widget === "chances");
  if (purpose === "answer" || !charts.length) return { details: content };
  const declaredRows = charts.flatMap((chart) => chart.headline ?? []);
  const rows = declaredRows.length ? declaredRows : charts[0].rows.slice(0, 1);
  const figures = rows.map(([label, chance]) =>
    createElement("p.figure", {}, createElement("b", {}, formatPercent(chance)), " ", createElement("span", {}, label)),
  );
  return { summary: createElement("div.odds", { "data-purpose": "headline" }, figures), details: content };
}
