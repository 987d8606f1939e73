/** The board's header and tabs. */

/** @import { Welcome } from "../client/types.js" */
/** @import { Context } from "../views/types.js" */
import { createElement, createSection, createViewRoot, getViewText } from "../views/dom.js";
import { renderLog } from "../views/log.js";
import { useState } from "../views/mount.js";
import { paginateItems } from "../views/pagination.js";
import { renderPanel } from "../views/panel.js";
import { isEntryAbout, renderOwnResult, renderResultBar } from "../views/result-bar.js";
import { renderSheet } from "../views/sheet.js";
import { renderOfflineBanner, renderTrackerWidgets } from "../views/tracker.js";
import { renderCharts } from "./charts.js";

const INITIAL_SHEET_COUNT = 6;
const TAB_STORAGE_KEY = "gloaming.tab";
const OPENED_STORAGE_KEY = "gloaming.opened";

/** The number of the latest entry when the page loaded. */
let firstEntryNumber = Number.POSITIVE_INFINITY;

/**
 * Render the page for the role that `welcome` grants, or the connection status until the first snapshot arrives.
 * @param {Context} baseContext
 * @param {Welcome | null} welcome
 * @param {{logOut: () => void, isPrinting: boolean}} page While printing, no list of sheets is paginated.
 */
export function renderPage(baseContext, welcome, { logOut, isPrinting }) {
  if (!welcome || !baseContext.state.table) {
    return createViewRoot("door", createElement("p", { role: "status" }, baseContext.offlineReason));
  }
  const role = welcome.gm ? "Gm" : welcome.owns.length ? "Player" : "Table";
  const tabs = { Gm: ["Table", "Sheets", "Charts"], Player: ["Sheets", "Table", "Charts"], Table: ["Table", "Charts"] }[
    role
  ];
  firstEntryNumber = Math.min(firstEntryNumber, baseContext.state.entry);
  const [storedTab, setTab] = useSessionState(TAB_STORAGE_KEY, tabs[0]);
  const tab = tabs.includes(storedTab) ? storedTab : tabs[0];
  const [openedIds, setOpenedIds] = useSessionState(OPENED_STORAGE_KEY, /** @type {string[]} */ ([]));

  function openSheet(/** @type {string} */ id) {
    setOpenedIds([id, ...openedIds.filter((otherId) => otherId !== id)]);
    setTab("Sheets");
    scrollTo(0, 0);
  }

  /** @type {Context} It inherits the getters, which a dialog reads long after this render. */
  const context = role === "Table" ? baseContext : Object.assign(Object.create(baseContext), { openSheet });
  const renderPane = (/** @type {string} */ name, /** @type {() => Element} */ renderContent) =>
    tabs.includes(name) &&
    createElement("div.pane", { key: name, hidden: name !== tab }, name === tab && renderContent());
  const root = createViewRoot(
    "board",
    createElement(
      "header.bar",
      {},
      createElement("img", { src: "/board/icon.svg", alt: "", width: 28, height: 28 }),
      createElement("h1", {}, welcome.title),
      createElement(
        "nav",
        {},
        tabs.map((name) =>
          createElement(
            "button.tab",
            { type: "button", "aria-current": name === tab && "page", onclick: () => setTab(name) },
            getViewText(context, `Board.Tab.${name}`),
          ),
        ),
      ),
      createElement("span.tag", {}, getViewText(context, `Board.Role.${role}`)),
      createElement("button.link", { type: "button", onclick: logOut }, getViewText(context, "Board.Leave")),
      renderOfflineBanner(context),
    ),
    createElement(
      "main",
      {},
      renderPane("Table", () => renderPanel(context)),
      renderPane("Sheets", () => renderSheets(openedIds, isPrinting, context)),
      renderPane("Charts", () => renderCharts(context)),
    ),
  );
  root.dataset.role = role;
  if (!document.documentElement.dataset.role) document.documentElement.dataset.role = role;
  return root;
}

/**
 * Return the state `key` and its setter, as `useState` does. The value survives a reload of this tab.
 * @template T
 * @param {string} key
 * @param {T} initialValue
 * @returns {[T, (value: T) => void]}
 */
function useSessionState(key, initialValue) {
  const [value, setValue] = useState(key, JSON.parse(sessionStorage.getItem(key) ?? "null") ?? initialValue);
  const storeValue = (/** @type {T} */ newValue) => {
    sessionStorage.setItem(key, JSON.stringify(newValue));
    setValue?.(newValue);
  };
  return [value, storeValue];
}

/**
 * Render the sheets of `openedIds`, followed by the party's for the GM or the owned ones for a player.
 * @param {string[]} openedIds
 * @param {boolean} isPrinting
 * @param {Context} context
 */
function renderSheets(openedIds, isPrinting, context) {
  const { actors } = context.state;
  const defaultActors = actors.values().filter((actor) => (context.isGm ? !actor.npc : context.ownsActor(actor.id)));
  const sheetActors = [...new Set([...openedIds.flatMap((id) => actors.get(id) ?? []), ...defaultActors])];
  const [visibleActors, moreButton] = isPrinting
    ? [sheetActors, null]
    : paginateItems(sheetActors, INITIAL_SHEET_COUNT, "sheets", context);
  return createElement(
    "div.play",
    {},
    createElement(
      "div.sheets",
      {},
      visibleActors.map((actor) =>
        createElement("section.leaf", { key: actor.id, "aria-label": actor.name }, renderSheet(actor, context)),
      ),
      !sheetActors.length && createElement("p.empty", {}, getViewText(context, "Roster.Empty")),
      moreButton,
    ),
    createElement(
      "div.stack.aside",
      {},
      renderTrackerWidgets(context),
      createSection(getViewText(context, "Panel.Log"), renderLog(context)),
    ),
    renderLatestEntry(context),
  );
}

/**
 * Render the GM's latest result, or for a player the latest entry about their characters since the page loaded. On a
 * phone the log is far below the pressed button.
 */
function renderLatestEntry(/** @type {Context} */ context) {
  if (context.isGm) return renderOwnResult(context);
  const entry = context.state.log.findLast(
    (candidate) => candidate.number > firstEntryNumber && isEntryAbout(candidate, context.ownsActor),
  );
  return entry && renderResultBar(entry, context);
}
