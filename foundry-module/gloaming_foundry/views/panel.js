/** The panel: the whole table at a glance, with the GM's controls. */

/** @import { ButtonAction, Widget } from "../client/local-types.js" */
/** @import { Child } from "./dom.js" */
/** @import { MenuItem } from "./menu.js" */
/** @import { Context } from "./types.js" */
import { preferences, renderActionButton } from "./actions.js";
import { renderCommandLine } from "./command-line.js";
import { createElement, createSection, createViewRoot, formatLabel, getViewText } from "./dom.js";
import { renderLog } from "./log.js";
import { openMenu, renderActionRow, renderMenuButton } from "./menu.js";
import { useState } from "./mount.js";
import { renderOwnResult } from "./result-bar.js";
import { renderRoster } from "./roster.js";
import { pruneTerms } from "./selectors.js";
import { renderClock, renderOffers, renderOfflineBanner, renderTrackerWidgets } from "./tracker.js";
import { renderWidgets } from "./widgets.js";

/**
 * Render the clock, roster, tracker, offers and log. Only the GM gets the GM's controls.
 * @param {Context} context
 * @param {{hostButtons?: Child[], hostItems?: MenuItem[]}} [host] The host's own buttons, and its items in the GM's menu.
 */
export function renderPanel(context, { hostButtons = [], hostItems = [] } = {}) {
  const { isGm, state } = context;
  if (!state.table) {
    return createViewRoot(
      "panel",
      createElement("div.buttons", {}, hostButtons, renderPanelMenu([hostItems], context)),
      renderOfflineBanner(context) || createElement("p.empty", {}, getViewText(context, "Panel.Waiting")),
    );
  }
  const [storedTerms, setTerms = () => {}] = useState("ticked", /** @type {string[]} */ ([]));
  const terms = pruneTerms(storedTerms, state);
  const {
    rare = [],
    cast = [],
    table = [],
    other = [],
  } = Object.groupBy(flattenGroups(isGm ? state.table.panel : []), classifyWidget);
  const castSettings = terms.length ? { values: { who: terms.join() } } : {};
  const rareItems = /** @type {ButtonAction[]} */ (rare).map((action) => ({ action, settings: castSettings }));
  const addAction = rareItems.find(({ action }) => action.verb === "new")?.action;
  const trackerWidgets = renderTrackerWidgets(context);
  return createViewRoot(
    "panel",
    renderOfflineBanner(context),
    createElement(
      "div.toolbar",
      {},
      renderClock(context),
      createElement(
        "div.buttons",
        {},
        hostButtons,
        /** @type {ButtonAction[]} */ (table).map((action) => renderActionButton(action, context)),
        renderPanelMenu([rareItems, hostItems, listToolItems(context)], context),
      ),
    ),
    createElement(
      "div.columns",
      {},
      createElement(
        "section.stack.cast",
        { "aria-label": getViewText(context, "Panel.Cast") },
        state.actors.size > 0 && renderActionRow(/** @type {ButtonAction[]} */ (cast), context, castSettings),
        renderRoster(context, isGm ? { terms, setTerms } : undefined),
        !state.actors.size && addAction && renderActionRow([{ ...addAction, prominence: "primary" }], context),
      ),
      createElement(
        "div.side",
        { tabindex: 0, role: "group", "aria-label": getViewText(context, "Panel.Side") },
        trackerWidgets.length > 0 && createElement("div.stack.shared", {}, trackerWidgets),
        renderOffers(context),
        renderWidgets(other, { context, path: "panel" }),
        createSection(getViewText(context, "Panel.Log"), renderLog(context)),
      ),
    ),
    isGm && createElement("div.dock", {}, renderCommandLine(context), renderOwnResult(context)),
  );
}

/** Render the button of the GM's menu, which has `sections`, or return null for a player. */
function renderPanelMenu(/** @type {MenuItem[][]} */ sections, /** @type {Context} */ context) {
  const label = getViewText(context, "Menu.More");
  return context.isGm ? renderMenuButton(label, sections, context, { variant: "button", content: [label] }) : null;
}

/**
 * Return `widgets` with each group that has only actions replaced by those actions.
 * @returns {Widget[]}
 */
function flattenGroups(/** @type {Widget[]} */ widgets) {
  return widgets.flatMap((widget) => {
    const children = widget.widget === "group" ? flattenGroups(widget.widgets) : [widget];
    return children.every((child) => child.widget === "action") ? children : widget;
  });
}

/** Return where `widget` goes: in the menu, above the cast, in the toolbar or beside the tracker. */
function classifyWidget(/** @type {Widget} */ widget) {
  if (widget.widget !== "action") return "other";
  return widget.prominence === "rare" ? "rare" : widget.ask?.includes("who") ? "cast" : "table";
}

/**
 * Return the menu items that are the same in every game: undo, redo, the physical dice toggle and all commands.
 * @returns {MenuItem[]}
 */
function listToolItems(/** @type {Context} */ context) {
  const allCommandsLabel = getViewText(context, "Panel.AllCommands");
  return [
    { action: { label: getViewText(context, "Log.UndoLatest"), verb: "undo" } },
    { action: { label: getViewText(context, "Log.Redo"), verb: "redo" } },
    {
      label: getViewText(context, "Panel.AskFirst"),
      isChecked: preferences.asksFirst,
      onSelect() {
        preferences.asksFirst = !preferences.asksFirst;
        context.store.notifyListeners();
      },
    },
    {
      label: allCommandsLabel,
      opensMenu: true,
      onSelect: (opener) => openMenu(opener, allCommandsLabel, [listCommandItems(context)], context),
    },
  ];
}

/** Return a menu item for each command that a form can express, including those that have no button. */
function listCommandItems(/** @type {Context} */ context) {
  return Object.values(context.state.forms)
    .filter((form) => !form.arguments.some((argument) => argument.required && argument.kind === "data"))
    .map(({ verb, label = formatLabel(verb), arguments: formArguments }) => ({
      action: { label, verb, ask: formArguments.map(({ name }) => name), confirm: true },
    }))
    .sort((a, b) => a.action.label.localeCompare(b.action.label));
}
