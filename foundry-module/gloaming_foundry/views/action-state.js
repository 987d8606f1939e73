/** What the current state says about an action: who may use it, whom it acts on, and whether it is still offered. */

/** @import { ButtonAction, State, Widget } from "../client/local-types.js" */
/** @import { ActorView } from "../client/types.js" */
/** @import { Context } from "./types.js" */

/** Return true if the user of `context` may send `action`. This only hides buttons: the daemon authorizes commands. */
export function canUseAction(/** @type {ButtonAction} */ action, /** @type {Context} */ context) {
  if (context.isGm) return true;
  const form = context.state.forms[action.verb];
  const isRestricted = form?.access === "gm" && !context.state.table?.allowed_verbs?.includes(action.verb);
  if (!form || isRestricted || action.gm_only || form.gm_fields?.some((name) => action.preset?.[name])) return false;
  if (action.actor) return context.ownsActor(action.actor);
  // A player may use an action without an actor only if anyone may send it, or if it asks which character acts.
  const isOpenToPlayers = form.access === "anyone" || Boolean(action.ask?.includes("who"));
  return isOpenToPlayers && context.state.actors.keys().some((id) => context.ownsActor(id));
}

/**
 * Return `action` with `actor` as its `who`, or the table if `actor` is undefined.
 * @returns {ButtonAction}
 */
export function bindAction(/** @type {ButtonAction} */ action, /** @type {ActorView | undefined} */ actor) {
  return { ...action, preset: { ...action.preset, who: actor ? `id:${actor.id}` : "table" }, actor: actor?.id };
}

/** Return true if `actor` matches `targets`, a value of an action's `targets`. */
export function isValidTarget(/** @type {ActorView} */ actor, targets = "") {
  if (targets.startsWith("has:")) return Boolean(actor.conditions?.some(({ name }) => name === targets.slice(4)));
  return { party: !actor.npc, npcs: Boolean(actor.npc), unseen: actor.seen === false }[targets] ?? true;
}

/** Return the id of the actor that `action` is bound to, or "". */
export function getSubjectId(/** @type {ButtonAction} */ action) {
  return action.actor || (/^id:([\w-]+)$/.exec(String(action.preset?.who))?.[1] ?? "");
}

/** Return a text that identifies what `action` sends. */
export function getActionKey(/** @type {ButtonAction} */ { verb, preset = {}, ask = [] }) {
  return JSON.stringify([verb, preset, ask]);
}

/**
 * Return every action in `widgets`, at any depth.
 * @param {Widget[]} widgets
 * @returns {ButtonAction[]}
 */
function listActions(widgets) {
  return widgets.flatMap((widget) => {
    if (widget.widget === "action") return widget;
    if (widget.widget === "group") return listActions(widget.widgets);
    if (widget.widget === "text") return widget.action ?? [];
    return "actions" in widget ? (widget.actions ?? []) : [];
  });
}

/** Return the actions that `state` offers for the subject of `action`, or for the table if it has none. */
function listOfferedActions(/** @type {ButtonAction} */ action, /** @type {State} */ { actors, table }) {
  const actor = actors.get(getSubjectId(action));
  return listActions(
    actor ? [...(actor.offers ?? []), ...(actor.sheet ?? [])] : [...(table?.tracker ?? []), ...(table?.panel ?? [])],
  );
}

/** Return `action` with the choices and the disabled reason that it now has in `state`, if it is still there. */
export function findCurrentAction(/** @type {ButtonAction} */ action, /** @type {State} */ state) {
  const key = getActionKey(action);
  const isSameAction = (/** @type {ButtonAction} */ other) =>
    other.label === action.label && getActionKey(other) === key;
  const { choices, disabled } = listOfferedActions(action, state).find(isSameAction) ?? action;
  return { ...action, choices, disabled };
}

/**
 * Return the stored follow-up `action` with the form settings of the action in `state` that includes its preset.
 * @returns {ButtonAction}
 */
export function inheritFormSettings(/** @type {ButtonAction} */ action, /** @type {State} */ state) {
  const presetEntries = Object.entries(action.preset ?? {});
  const candidates = listOfferedActions(action, state).filter(
    ({ verb, preset = {} }) => verb === action.verb && presetEntries.every(([name, value]) => preset[name] === value),
  );
  const key = getActionKey(action);
  const exactMatch = candidates.find((candidate) => getActionKey(candidate) === key);
  return exactMatch ? { ...exactMatch, label: action.label } : { odds: candidates[0]?.odds, ...action };
}

/** Return true if `action` is bound to an actor or answers an offer that `state` no longer has. */
export function isActionWithdrawn(/** @type {ButtonAction} */ action, /** @type {State} */ state) {
  const subjectId = getSubjectId(action);
  if (!subjectId) return false;
  const [actor, offerId] = [state.actors.get(subjectId), action.preset?.offer];
  if (!actor || !offerId) return !actor;
  return !listActions(actor.offers ?? []).some(({ preset }) => preset?.offer === offerId);
}
