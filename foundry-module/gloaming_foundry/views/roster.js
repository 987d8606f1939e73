/** The roster: a table with one row per actor, in which the GM ticks the targets of a command. */

/** @import { Cell } from "../client/local-types.js" */
/** @import { ActorView } from "../client/types.js" */
/** @import { Context } from "./types.js" */
import { createElement, getViewText } from "./dom.js";
import { isZeroSizeMeter, listControlInputs, renderCell } from "./meters.js";
import { memoizeChildren, useState } from "./mount.js";
import { paginateItems } from "./pagination.js";
import { isActorSelected, toggleActor, toggleGroup } from "./selectors.js";
import { renderActorStatus, renderActorTags } from "./sheet.js";
import { createActorScope, renderTable } from "./widgets.js";

const INITIAL_ROW_COUNT = 12;
/** A larger cast has a search field. */
const MAX_UNSEARCHED_COUNT = 16;

/** @typedef {{terms: string[], setTerms: (terms: string[]) => void}} Selection The selector of the ticked actors. */

/**
 * Render the party and the NPCs.
 * @param {Context} context
 * @param {Selection} [selection] If given, each row has a checkbox.
 */
export function renderRoster(context, selection) {
  const [search, setSearch] = useState("search", "");
  const allActors = [...context.state.actors.values()];
  const searchTerm = search.trim().toLowerCase();
  const matchingActors = searchTerm
    ? allActors.filter((actor) => buildSearchText(actor).includes(searchTerm))
    : allActors;
  const { party = [], npcs = [] } = Object.groupBy(matchingActors, (actor) => (actor.npc ? "npcs" : "party"));
  const label = getViewText(context, "Roster.Search");
  const handleInput = (/** @type {{target: HTMLInputElement}} */ event) => setSearch?.(event.target.value);
  const isLong = allActors.length > MAX_UNSEARCHED_COUNT;
  const options = {
    selection,
    isFiltered: Boolean(searchTerm),
    rowCount: isLong ? INITIAL_ROW_COUNT : allActors.length,
  };
  return createElement(
    "div.roster",
    {},
    (isLong || search) &&
      createElement("input", { type: "search", "aria-label": label, placeholder: label, oninput: handleInput }),
    renderActorTable(party, "party", options, context),
    renderActorTable(npcs, "npcs", options, context),
    !matchingActors.length &&
      createElement("p.empty", {}, getViewText(context, allActors.length ? "Roster.NoMatch" : "Roster.Empty")),
  );
}

function buildSearchText(/** @type {ActorView} */ { name, groups = [], conditions = [] }) {
  return [name, ...groups, ...conditions.map((badge) => badge.label)].join("\n").toLowerCase();
}

/** Return the priority of `actor` in a list that does not show everyone. An open offer ranks above a mere condition. */
function getUrgency(/** @type {ActorView} */ { urgency = 0, offers }) {
  return Math.max(urgency, offers ? 1.5 : 0);
}

/**
 * Render `actors` as a table without its empty columns, or return null if there are none.
 * @param {ActorView[]} actors
 * @param {"party" | "npcs"} kind
 * @param {{selection?: Selection, isFiltered: boolean, rowCount: number}} options
 * @param {Context} context
 */
function renderActorTable(actors, kind, { selection, isFiltered, rowCount }, context) {
  if (!actors.length) return null;
  // A list that shows everyone keeps its order, so that no row moves from under the pointer.
  const sortedActors = actors.length > rowCount ? actors.toSorted((a, b) => getUrgency(b) - getUrgency(a)) : actors;
  const [visibleActors, moreButton] = paginateItems(sortedActors, rowCount, kind, context);
  context.store.expandOutlines(visibleActors);
  const cellsByRow = visibleActors.map(collectCells);
  const hasValues = (/** @type {string} */ column) =>
    cellsByRow.some((row) => row.has(column) && !isZeroSizeMeter(row.get(column) ?? ""));
  const columns = [...new Set(cellsByRow.flatMap((row) => [...row.keys()]))].filter(hasValues);
  const body = visibleActors.map((actor, index) =>
    memoizeChildren(
      createElement("tr", { key: actor.id }),
      [actor, actor.countdowns && context.state.table?.now, columns.join(), ...listControlInputs(actor, context)],
      () => [
        renderRowHeader(actor, selection, context),
        ...columns.map((column) => {
          const content = renderCell(cellsByRow[index].get(column) ?? "", createActorScope(actor, context));
          return createElement("td", { "data-label": column }, content);
        }),
      ],
    ),
  );
  const title = getViewText(context, kind === "party" ? "Roster.Party" : "Roster.Npcs");
  const checkbox =
    selection &&
    !isFiltered &&
    renderCheckbox(
      getViewText(context, "Roster.Tick", { name: title }),
      actors.every((actor) => isActorSelected(actor, selection.terms)),
      (isChecked) => selection.setTerms(toggleGroup(selection.terms, kind, actors, isChecked)),
    );
  const firstHeading = createElement("span.row-head", {}, checkbox, title);
  return createElement(
    "div.stack",
    { key: kind, "--column-count": columns.length },
    renderTable([firstHeading, ...columns], body),
    moreButton,
  );
}

/**
 * Render the first cell of the row of `actor`: its checkbox, name, tags and status.
 * @param {ActorView} actor
 * @param {Selection | undefined} selection
 * @param {Context} context
 */
function renderRowHeader(actor, selection, context) {
  const { openSheet } = context;
  const name = openSheet
    ? createElement("button.link", { type: "button", onclick: () => openSheet(actor.id) }, actor.name)
    : actor.name;
  const checkbox =
    selection &&
    renderCheckbox(
      getViewText(context, "Roster.Tick", { name: actor.name }),
      isActorSelected(actor, selection.terms),
      (isChecked) => selection.setTerms(toggleActor(selection.terms, actor, isChecked)),
    );
  return createElement(
    "th",
    { scope: "row" },
    createElement(
      "div.row-head",
      {},
      checkbox,
      createElement(
        "div.tags",
        {},
        createElement("span.who", {}, name),
        renderActorTags({ ...actor, npc: actor.seen === false }, context),
        renderActorStatus(actor, context),
      ),
    ),
  );
}

/**
 * @param {string} label
 * @param {boolean} checked
 * @param {(isChecked: boolean) => void} onToggle
 */
function renderCheckbox(label, checked, onToggle) {
  const onchange = (/** @type {{target: HTMLInputElement}} */ event) => onToggle(event.target.checked);
  const input = createElement("input", { type: "checkbox", "aria-label": label, checked, onchange });
  return createElement("label.tick", {}, input);
}

/**
 * Return an actor's meters and summary cells, by column label.
 * @returns {Map<string, Cell>}
 */
function collectCells(/** @type {ActorView} */ { meters = [], glance = {} }) {
  /** @type {[string, Cell][]} */
  const meterCells = meters.map((meter) => [meter.label, meter]);
  return new Map([...meterCells, ...Object.entries(glance)]);
}
