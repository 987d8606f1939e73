/** Campaign-wide views: the clock, the tracker and the open offers. */

/** @import { Context } from "./types.js" */
import { createElement, createSection, createViewRoot, getViewText } from "./dom.js";
import { renderWidgets } from "./widgets.js";

/** Render the tracker as a view of its own. */
export function renderTracker(/** @type {Context} */ context) {
  const widgets = renderTrackerWidgets(context);
  return createViewRoot(
    "tracker",
    renderOfflineBanner(context),
    widgets.length ? widgets : createElement("p.empty", {}, getViewText(context, "Tracker.Empty")),
  );
}

/** Render the tracker's widgets, as a list of children. */
export function renderTrackerWidgets(/** @type {Context} */ context) {
  return renderWidgets(context.state.table?.tracker ?? [], { context, path: "tracker", subject: "table" });
}

/** Render the game time, session and scene, or return null before the first snapshot. */
export function renderClock(/** @type {Context} */ context) {
  const { table } = context.state;
  if (!table) return null;
  const { day, time, phase, session, scene } = table;
  return createElement(
    "div.clock",
    { "data-phase": phase },
    createElement("span.sky", {
      role: "img",
      "aria-label": getViewText(context, `Clock.${phase}`),
      title: getViewText(context, `Clock.${phase}`),
    }),
    createElement("b.time", {}, getViewText(context, "Clock.Time", { day, time })),
    createElement("span.hint", {}, getViewText(context, "Clock.Scene", { session, scene })),
  );
}

/** Render the open offers of all actors, or return null if there are none. */
export function renderOffers(/** @type {Context} */ context) {
  const offers = [...context.state.actors.values().flatMap((actor) => actor.offers ?? [])];
  if (!offers.length) return null;
  return createSection(
    getViewText(context, "Offers"),
    createElement("div.offers", {}, renderWidgets(offers, { context, path: "offers" })),
  );
}

/** Render `context.offlineReason`, or return "" while connected. */
export function renderOfflineBanner(/** @type {Context} */ context) {
  return context.offlineReason && createElement("p.offline", { role: "status" }, context.offlineReason);
}
