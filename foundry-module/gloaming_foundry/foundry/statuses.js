/** Conditions as status icons. If Foundry or the system has a status with the same id, that status is used. */

/** @import { ActorRecord } from "./actor-records.js" */
/** @import { ActorTarget } from "./actor-types.js" */
import { readActorFlag } from "./actors.js";
import { MODULE_ID, onHook } from "./lifecycle.js";
import { getSyncingTabId, getSyncOptions } from "./users.js";

/** Icons that come with Foundry. */
const ICONS = ["aura", "daze", "downgrade", "hazard", "blood", "terror", "net", "degen", "sun"];

/** @type {Set<string>} The icons that this tab is adding, since `toggleStatusEffect` forwards no options. */
const pendingAdditions = new Set();

/** Add a status to `CONFIG.statusEffects` for each id in `labels` that it does not have yet. */
export function registerStatuses(/** @type {Record<string, string>} */ labels) {
  /** @type {any} v14 keys it by id. */
  const statuses = CONFIG.statusEffects;
  // An effect's default is to show only while it has a duration.
  const showIcon = /** @type {any} */ (CONST).ACTIVE_EFFECT_SHOW_ICON.ALWAYS;
  for (const [id, name] of Object.entries(labels)) {
    // An id that an array also has, such as `length` or `2`, cannot be a key of this collection.
    if (id in [] || /^\d+$/.test(id)) continue;
    // The same name gets the same icon in every browser.
    const icon = ICONS[[...id].reduce((sum, letter) => sum + letter.charCodeAt(0), 0) % ICONS.length];
    statuses[id] ??= { id, name, img: `icons/svg/${icon}.svg`, showIcon };
  }
}

/**
 * Return the status id of `effect` if it is only an icon, or else "". Any other effect with an origin or flags belongs
 * to another module.
 */
function getIconStatus(/** @type {ActiveEffect} */ effect) {
  // A status with an effect id of its own may imply others, as dnd5e's Unconscious does.
  const statusId = CONFIG.statusEffects.find(({ _id }) => _id === effect.id)?.id ?? effect.getFlag(MODULE_ID, "icon");
  if (statusId) return statusId;
  const isPlainEffect = !effect.origin && Object.keys(effect.flags).every((scope) => scope === "core");
  return isPlainEffect && effect.statuses.size === 1 ? [...effect.statuses][0] : "";
}

/**
 * Return true if `record` has or needs an effect. Otherwise the comparison is skipped, and its actor is not built.
 * @param {ActorRecord} record
 * @param {ActorTarget} target
 */
export function mayNeedStatusChanges(record, { statuses = [] }) {
  return statuses.length > 0 || record.source.effects?.length > 0 || record.baseActor.effects.size > 0;
}

/**
 * Return the statuses to add to `actor` and the ids of the effects to delete, or null if it matches `target`.
 * @param {Actor} actor
 * @param {ActorTarget} target
 * @param {Record<string, string>} conditions The statuses that the module synchronizes.
 */
export function buildStatusChanges(actor, { statuses = [], spared: ignoredStatuses = [] }, conditions) {
  // An undo or a restore can remove a custom condition from the campaign while the old flag still lists it.
  const flaggedConditions = [readActorFlag(actor)?.view?.conditions].flat().map((badge) => badge?.name);
  const isManagedStatus = (/** @type {string} */ id) =>
    id !== "" && (Object.hasOwn(conditions, id) || flaggedConditions.includes(id));
  const allowedStatuses = new Set([...statuses, ...ignoredStatuses]);
  // Deleting each status from the set when it is found makes a duplicate icon surplus.
  const surplus = actor.effects.filter(
    (effect) => isManagedStatus(getIconStatus(effect)) && !allowedStatuses.delete(getIconStatus(effect)),
  );
  const missing = statuses.filter((id) => !actor.statuses.has(id));
  return missing.length || surplus.length ? { missing, surplus: surplus.map((effect) => `${effect.id}`) } : null;
}

/**
 * Add the `missing` statuses to `actor`, and delete its `surplus` effects. A rejected write is ignored.
 * @param {Actor} actor
 * @param {{missing: string[], surplus: string[]}} changes
 */
export async function writeStatuses(actor, { missing, surplus }) {
  const addStatus = async (/** @type {string} */ id) => {
    pendingAdditions.add(`${actor.uuid} ${id}`);
    const effect = await actor
      .toggleStatusEffect(id, { active: true })
      .finally(() => pendingAdditions.delete(`${actor.uuid} ${id}`));
    // Some modules add flags to every new effect, so `getIconStatus` would not recognize it without this flag.
    if (effect instanceof ActiveEffect && !getIconStatus(effect)) {
      await effect.update({ flags: { [MODULE_ID]: { icon: id } } }, getSyncOptions());
    }
  };
  const removal = surplus.length > 0 && actor.deleteEmbeddedDocuments("ActiveEffect", surplus, getSyncOptions());
  await Promise.allSettled([removal, ...missing.map(addStatus)]);
}

/**
 * Call `listener` when a user, and not a sync, creates, updates or deletes an effect on an actor.
 * @param {(actor: Actor, icon: string, userId: string) => void} listener `icon` is "" for any other effect.
 */
export function onEffectsEdited(listener) {
  const handleEffectChange = (
    /** @type {ActiveEffect} */ effect,
    /** @type {any} */ options,
    /** @type {string} */ userId,
  ) => {
    const actor = effect.parent;
    if (!(actor instanceof Actor) || actor.pack || getSyncingTabId(options, userId)) return;
    const isOwnWrite =
      userId === game.user.id && [...effect.statuses].some((id) => pendingAdditions.has(`${actor.uuid} ${id}`));
    if (!isOwnWrite) listener(actor, getIconStatus(effect), userId);
  };
  onHook("createActiveEffect", handleEffectChange);
  onHook("deleteActiveEffect", handleEffectChange);
  onHook("updateActiveEffect", (effect, _changed, options, userId) => handleEffectChange(effect, options, userId));
}

/** Discard the pending additions. Call it when Foundry will never respond to those writes. */
export function clearPendingAdditions() {
  pendingAdditions.clear();
}

/** Return true if `actor` has the status `id`. */
export function hasStatus(/** @type {Actor} */ actor, /** @type {string} */ id) {
  return actor.statuses.has(id);
}
