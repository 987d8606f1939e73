/** Renders the daemon's widgets. */

/** @import { ButtonAction, Widget } from "../client/local-types.js" */
/** @import { ActorView, Badge, Countdown, Grid, Text } from "../client/types.js" */
/** @import { Child } from "./dom.js" */
/** @import { Context, WidgetScope } from "./types.js" */
import { renderCard, renderTile } from "./cards.js";
import { renderChart } from "./chart.js";
import { createElement, getViewText } from "./dom.js";
import { renderActionRow } from "./menu.js";
import { isZeroSizeMeter, renderCell, renderMeter } from "./meters.js";
import { paginateItems } from "./pagination.js";
import { renderChances, renderRoll } from "./roll.js";

const INITIAL_WIDGET_COUNT = 40;
/** A labelled text of up to this length is drawn as a figure. */
const MAX_STAT_LENGTH = 10;
const SECONDS_PER_UNIT = Object.entries({ y: 365 * 86_400, d: 86_400, h: 3_600, m: 60, s: 1 });

/**
 * Return the scope for the widgets of `actor`.
 * @returns {WidgetScope}
 */
export function createActorScope(/** @type {ActorView} */ actor, /** @type {Context} */ context) {
  return { context, path: actor.id, subject: actor };
}

/**
 * Render `widgets`. Consecutive widgets of one kind are laid out together: buttons in a row, cards in a grid.
 * @param {Widget[]} widgets
 * @param {WidgetScope} scope
 * @returns {Child[]}
 */
export function renderWidgets(widgets, scope) {
  const applicableWidgets = widgets.filter(
    (widget) =>
      !isZeroSizeMeter(widget) && !(scope.hasMenu && widget.widget === "action" && widget.prominence === "rare"),
  );
  const [visibleWidgets, moreButton] = paginateItems(
    applicableWidgets,
    INITIAL_WIDGET_COUNT,
    scope.path,
    scope.context,
  );
  /** @type {Widget[][]} */
  const runs = [];
  for (const widget of visibleWidgets) {
    const run = runs.at(-1);
    if (run && getLayoutKind(run[0]) === getLayoutKind(widget)) run.push(widget);
    else runs.push([widget]);
  }
  const children = runs.flatMap((run) => {
    const kind = getLayoutKind(run[0]);
    if (kind === "action") return renderActionRow(/** @type {ButtonAction[]} */ (run), scope.context);
    const views = run.map((widget) => renderWidget(widget, scope));
    return kind === "group" ? views : createElement("div.run", { key: kind, "data-kind": kind }, views);
  });
  return [...children, moreButton].filter(Boolean);
}

function getLayoutKind(/** @type {Widget} */ widget) {
  if (widget.widget !== "text") return widget.widget === "boxes" ? "meter" : widget.widget;
  return widget.action ? "tile" : widget.label && widget.text.length <= MAX_STAT_LENGTH ? "stat" : "text";
}

/**
 * Render any `widget` other than an action, which `renderWidgets` puts in a row.
 * @returns {Child}
 */
function renderWidget(/** @type {Widget} */ widget, /** @type {WidgetScope} */ scope) {
  switch (widget.widget) {
    case "text":
      return renderText(widget, scope.context);
    case "meter":
    case "boxes":
      return renderMeter(widget, scope);
    case "condition":
      return renderBadge(widget);
    case "countdown":
      return renderCountdown(widget, scope.context);
    case "card":
      return renderCard(widget, scope.context);
    case "table":
      return renderGrid(widget, scope);
    case "chances":
      return renderChances(widget);
    case "chart":
      return renderChart(widget, scope.context);
    case "roll":
      return renderRoll(widget, scope.context);
    case "group": {
      const children = renderWidgets(widget.widgets, { ...scope, path: `${scope.path}/${widget.label}` });
      // On a sheet the character's name is the heading above.
      const heading = widget.label && createElement(scope.hasMenu ? "h3.heading" : "h2.heading", {}, widget.label);
      return children.length > 0 && createElement("div.section", { key: widget.label }, heading, children);
    }
  }
}

/** Render the condition `badge` with its stack count, followed by `clearButton`. */
export function renderBadge(/** @type {Badge} */ badge, /** @type {Child} */ clearButton = null) {
  const label = badge.stacks > 1 ? `${badge.label} ×${badge.stacks}` : badge.label;
  return createElement(
    "span.badge",
    { key: badge.label, title: badge.text, "data-condition": badge.name, "data-secret": badge.secret },
    label,
    clearButton,
  );
}

/** Render a countdown's `label` and the game time that remains until `due`. */
export function renderCountdown(/** @type {Countdown} */ { label, due, secret }, /** @type {Context} */ context) {
  let remainingSeconds = Math.max(0, due - (context.state.table?.now ?? 0));
  const parts = SECONDS_PER_UNIT.flatMap(([unit, unitSeconds]) => {
    const count = Math.floor(remainingSeconds / unitSeconds);
    remainingSeconds %= unitSeconds;
    return count ? `${count}${unit}` : [];
  });
  return createElement(
    "span.countdown",
    { "data-secret": secret },
    getViewText(context, "Countdown", { label, time: parts.join(" ") || "0s" }),
  );
}

/** Render `widget` as a tile if it has an action, as a figure under its label if it is short, or else as a line. */
function renderText(/** @type {Text} */ widget, /** @type {Context} */ context) {
  const { label = "", text, action, secret } = widget;
  if (action) return renderTile({ title: label, value: text }, action, context);
  return createElement(
    getLayoutKind(widget) === "stat" ? "p.stat" : "p.fact",
    { "data-secret": secret },
    label && createElement("span.label", {}, label, " "),
    createElement("span", {}, text),
  );
}

/** Render `grid` as tiles if it has actions, as figures if it is one row of short texts, or else as a table. */
function renderGrid(/** @type {Grid} */ grid, /** @type {WidgetScope} */ scope) {
  const { context, path } = scope;
  const [rows, moreButton] = paginateItems(grid.rows, INITIAL_WIDGET_COUNT, `${path} ${grid.columns}`, context);
  const { actions } = grid;
  if (actions) {
    const tiles = rows.map((row, index) => {
      const [title, ...otherCells] = row.map(String);
      const value = otherCells.pop() ?? "";
      return renderTile({ title, value, caption: otherCells.join(" · ") }, actions[index], context);
    });
    return createElement("div.stack", {}, createElement("div.run", { "data-kind": "tile" }, tiles), moreButton);
  }
  if (rows.length === 1 && rows[0].every((cell) => typeof cell === "string" && cell.length <= MAX_STAT_LENGTH)) {
    const stats = grid.columns.map((label, index) =>
      renderText({ widget: "text", label, text: String(rows[0][index]) }, context),
    );
    return createElement("div.run", { "data-kind": "stat" }, stats);
  }
  const body = rows.map((row) =>
    createElement("tr", {}, ...row.map((cell) => createElement("td", {}, renderCell(cell, scope)))),
  );
  return createElement("div.stack", {}, renderTable(grid.columns, body), moreButton);
}

/** Render a scrollable table with the headings `columns` and the `<tr>` elements `rows`. */
export function renderTable(/** @type {Child[]} */ columns, /** @type {HTMLElement[]} */ rows) {
  const head = createElement(
    "thead",
    {},
    createElement("tr", {}, ...columns.map((column) => createElement("th", { scope: "col" }, column))),
  );
  return createElement(
    "div.scroller",
    { tabindex: 0 },
    createElement("table.table", {}, head, createElement("tbody", {}, rows)),
  );
}
