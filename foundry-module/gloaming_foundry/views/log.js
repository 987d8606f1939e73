/** The journal log, newest first, with the GM's correction buttons. */

/** @import { Command } from "../client/local-types.js" */
/** @import { EntryView } from "../client/types.js" */
/** @import { Context } from "./types.js" */
import { mergeLogs } from "../client/store.js";
import { preferences, renderActionButton } from "./actions.js";
import { createElement, getViewText } from "./dom.js";
import { listCurrentActions, renderEntry, renderUndoButton } from "./event-summary.js";
import { listArgumentNames } from "./form-model.js";
import { memoizeChildren, useState } from "./mount.js";
import { useQuery } from "./query.js";

const INITIAL_ENTRY_COUNT = 10;
const ENTRY_PAGE_SIZE = 20;

const timeFormat = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });

/** Render the latest entries, and a button that loads earlier ones. */
export function renderLog(/** @type {Context} */ context) {
  const { log, logVersion } = context.state;
  const [limit, setLimit] = useState("log count", INITIAL_ENTRY_COUNT);
  // The store's entries suffice until more are requested, or until earlier ones are revised, which may renumber them.
  const needsQuery = limit > INITIAL_ENTRY_COUNT || context.state.isLogRevised;
  const { response, isCurrent } = useQuery("log", needsQuery ? [{ type: "log", limit }] : null, context, {
    version: logVersion,
  });
  const loadedEntries = response?.type === "done" ? /** @type {EntryView[]} */ (response.value) : [];
  const allEntries = isCurrent ? mergeLogs(log, loadedEntries) : mergeLogs(loadedEntries, log);
  const entries = allEntries.slice(-limit).reverse();
  const onclick = () => setLimit?.(limit + ENTRY_PAGE_SIZE);
  return createElement(
    "div.log",
    {},
    !entries.length && createElement("p.empty", {}, getViewText(context, "Log.Empty")),
    entries.map((entry) => renderEntryRow(entry, context)),
    entries.length === limit &&
      createElement("button.link", { type: "button", onclick }, getViewText(context, "Log.Earlier")),
  );
}

function renderEntryRow(/** @type {EntryView} */ entry, /** @type {Context} */ context) {
  const { number } = entry;
  const actionsKey = JSON.stringify(listCurrentActions(entry, context));
  return memoizeChildren(
    createElement("article.entry", { key: number, "aria-label": getViewText(context, "Log.Entry", { number }) }),
    [entry, actionsKey, context.offlineReason, preferences.asksFirst],
    () => [
      renderEntry(entry, context),
      createElement(
        "div.byline",
        {},
        createElement("span.hint", {}, `[${number}] ${entry.sender} · ${timeFormat.format(entry.at * 1000)}`),
        renderAmendButton(entry, context),
        renderUndoButton(entry, context),
      ),
    ],
  );
}

/** Render the GM's Amend button of `entry`, or return null if no form can express its command. */
function renderAmendButton(/** @type {EntryView} */ entry, /** @type {Context} */ context) {
  const { number } = entry;
  const { type: verb = "", ...preset } = /** @type {Partial<Command>} */ (entry.command ?? {});
  const form = context.state.forms[verb];
  if (!context.isGm || !form || entry.undone || entry.corrects) return null;
  if (form.arguments.some((argument) => argument.required && argument.kind === "data")) return null;
  const label = getViewText(context, "Log.AmendEntry", { number });
  return renderActionButton({ label, verb, preset, ask: listArgumentNames(verb, context), confirm: true }, context, {
    variant: "link",
    content: [getViewText(context, "Log.Amend")],
    submitLabel: getViewText(context, "Log.Amend"),
    title: `${label} · ${form.label}`,
    options: { note: entry.note, force: entry.forced },
    wrapCommand: (command, options) => [{ type: "amend", entry: number, command: { command, ...options } }, {}],
  });
}
