/** The board's Charts tab. */

/** @import { Context } from "../views/types.js" */
import { createElement, getViewText } from "../views/dom.js";
import { paginateItems } from "../views/pagination.js";
import { useQuery } from "../views/query.js";
import { renderWidgets } from "../views/widgets.js";

const INITIAL_CHART_COUNT = 12;
/** The minimum time between chart queries, each of which reads the whole session. */
const REQUEST_INTERVAL_MS = 500;

/** Render a chart of each PC's pools over the latest session with any play. */
export function renderCharts(/** @type {Context} */ context) {
  const party = [...context.state.actors.values().filter((actor) => !actor.npc)];
  const [visibleActors, moreButton] = paginateItems(party, INITIAL_CHART_COUNT, "charted", context);
  const who = visibleActors.map((actor) => `id:${actor.id}`).join(",");
  if (!who) return createElement("p.empty", {}, getViewText(context, "Roster.Empty"));
  const { response } = useQuery("charts", [{ type: "chart", who }], context, { intervalMs: REQUEST_INTERVAL_MS });
  if (response?.type !== "done") return createElement("p.empty", {}, response?.message);
  const { session } = /** @type {{session: number}} */ (response.value);
  return createElement(
    "div.stack",
    {},
    createElement("h2.heading", {}, getViewText(context, "Board.Charts", { session })),
    renderWidgets(response.widgets, { context, path: "charts" }),
    moreButton,
  );
}
