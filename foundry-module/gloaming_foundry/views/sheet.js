/** The character sheet. */

/** @import { ButtonAction, Widget } from "../client/local-types.js" */
/** @import { ActorView, Badge } from "../client/types.js" */
/** @import { MenuItem } from "./menu.js" */
/** @import { Context } from "./types.js" */
import { bindAction, canUseAction, isValidTarget } from "./action-state.js";
import { renderActionButton } from "./actions.js";
import { createElement, createViewRoot, getViewText } from "./dom.js";
import { renderMenuButton } from "./menu.js";
import { renderOfflineBanner } from "./tracker.js";
import { createActorScope, renderBadge, renderCountdown, renderWidgets } from "./widgets.js";

/**
 * Render the sheet of `actor`. For an NPC, players receive only the name and the conditions.
 * @param {ActorView} actor
 * @param {Context} context
 * @param {MenuItem[]} [hostItems] The host's own items in the sheet's menu.
 */
export function renderSheet(actor, context, hostItems = []) {
  context.store.expandOutlines([actor]);
  const scope = { ...createActorScope(actor, context), hasMenu: true };
  const root = createViewRoot(
    "sheet",
    renderOfflineBanner(context),
    createElement(
      "div.identity",
      {},
      renderPortrait(actor, context),
      createElement(
        "div.stack",
        {},
        createElement("div.tags", {}, createElement("h2.name", {}, actor.name), renderActorTags(actor, context)),
        renderActorStatus(actor, context),
      ),
      renderMenuButton(
        getViewText(context, "Menu.MoreFor", { name: actor.name }),
        [...listMenuItems(actor, context), hostItems],
        context,
      ),
    ),
    actor.offers &&
      createElement("div.offers", {}, renderWidgets(actor.offers, { ...scope, path: `${actor.id} offers` })),
    renderWidgets(actor.meters ?? [], { ...scope, path: `${actor.id} meters` }),
    renderWidgets(actor.sheet ?? [], scope),
  );
  root.dataset.key = actor.id;
  return root;
}

/** Render the host's portrait of `actor`, or else the first letter of its name. */
function renderPortrait(/** @type {ActorView} */ actor, /** @type {Context} */ context) {
  const src = context.getPortrait?.(actor.id);
  if (src) return createElement("img.portrait", { src, alt: "" });
  const [initial] = actor.name;
  const tint = `var(--gl-tint-${(actor.name.codePointAt(0) ?? 0) % 8})`;
  return createElement("span.portrait", { "aria-hidden": "true", "data-initial": initial, "--tint": tint });
}

/** Render a tag for each group of `actor`, preceded by its visibility if it is an NPC. */
export function renderActorTags(/** @type {ActorView} */ actor, /** @type {Context} */ context) {
  const role = actor.npc && getViewText(context, actor.seen === false ? "Sheet.Unseen" : "Sheet.Npc");
  const groupTags = (actor.groups ?? []).map((group) => createElement("span.tag", { "data-secret": true }, group));
  return [role && createElement("span.tag", {}, role), ...groupTags];
}

/** Render the conditions, marks and countdowns of `actor`, with a button that clears each condition. */
export function renderActorStatus(/** @type {ActorView} */ actor, /** @type {Context} */ context) {
  return createElement(
    "div.state",
    {},
    actor.conditions?.map((badge) => renderBadge(badge, renderClearButton(badge, actor, context))),
    actor.marks?.map((mark) => createElement("span.mark", {}, mark)),
    actor.countdowns?.map((countdown) => renderCountdown(countdown, context)),
  );
}

/** Render the button that clears `badge` from `actor`. With several stacks it opens a menu: one, or all. */
function renderClearButton(/** @type {Badge} */ badge, /** @type {ActorView} */ actor, /** @type {Context} */ context) {
  const buildAction = (/** @type {string} */ key, preset = {}) => {
    const label = getViewText(context, key, { label: badge.label, count: badge.stacks });
    const target = { conditions: [badge.name], ...(badge.secret && { secret: true }) };
    return bindAction({ label, verb: "clear", preset: { ...target, ...preset } }, actor);
  };
  const action = buildAction("Sheet.Clear");
  if (!canUseAction(action, context)) return null;
  const settings = { variant: "remove", content: ["×"], attributes: { title: action.label } };
  if (badge.stacks === 1) return renderActionButton(action, context, settings);
  const items = [{ action: buildAction("Sheet.ClearOne") }, { action: buildAction("Sheet.ClearAll", { all: true }) }];
  return renderMenuButton(action.label, [items], context, settings);
}

/**
 * Return the sections of the menu of `actor`: the game's rare actions, and those that are common to all games.
 * @returns {MenuItem[][]}
 */
function listMenuItems(/** @type {ActorView} */ actor, /** @type {Context} */ context) {
  const commonActions = (context.state.table?.sheet_actions ?? [])
    .filter((action) => isValidTarget(actor, action.targets?.who))
    .map((action) => bindAction(action, actor));
  return [listRareActions(actor.sheet ?? []), commonActions].map((actions) => actions.map((action) => ({ action })));
}

/**
 * Return the rare actions among `widgets` and in their groups.
 * @returns {ButtonAction[]}
 */
function listRareActions(/** @type {Widget[]} */ widgets) {
  return widgets.flatMap((widget) => {
    if (widget.widget === "group") return listRareActions(widget.widgets);
    return widget.widget === "action" && widget.prominence === "rare" ? widget : [];
  });
}
