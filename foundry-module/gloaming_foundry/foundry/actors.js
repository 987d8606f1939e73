/** Reads actors. They are identified by UUID, since an unlinked token's actor shares its base actor's id and flags. */

/** @import { ActorFlag } from "./actor-types.js" */
import {
  FLAG_PATH,
  findActorRecord,
  listActorRecords,
  loadActor,
  readOwnFlag,
  readStoredValue,
  readStoredValues,
} from "./actor-records.js";
import { batchCalls, onHook } from "./lifecycle.js";
import { getSyncingTabId } from "./users.js";

/**
 * Return the actor `uuid`, if it exists. Unlike `fromUuidSync`, it does not throw for a token that has since been
 * linked.
 * @returns {Actor | undefined}
 */
export function findActorByUuid(/** @type {string} */ uuid) {
  const record = findActorRecord(uuid);
  return record && loadActor(record);
}

/**
 * Return the flag of `actor`, or undefined if it has none or it was copied or inherited.
 * @returns {ActorFlag | undefined}
 */
export function readActorFlag(/** @type {Actor | undefined} */ actor) {
  const record = findActorRecord(actor?.uuid ?? "");
  return record && readOwnFlag(record);
}

/** Return the actor that is linked to `characterId`, if there is one. */
export function findLinkedActor(/** @type {string} */ characterId) {
  const record = listActorRecords().find(
    (candidate) =>
      `${readStoredValue(candidate, FLAG_PATH)}`.includes(characterId) && readOwnFlag(candidate)?.id === characterId,
  );
  return record && loadActor(record);
}

/**
 * Return the id of each character that has an actor.
 * @returns {Set<string>}
 */
export function listLinkedCharacterIds() {
  return new Set(listActorRecords().flatMap((record) => readOwnFlag(record)?.id ?? []));
}

/** Return the value that `actor` stores at each of `paths`, without the system's derived values and effects. */
export function readActorValues(/** @type {Actor} */ actor, /** @type {string[]} */ paths) {
  const record = findActorRecord(actor.uuid);
  return record ? readStoredValues(record, paths) : {};
}

/** Return the name of `actor`, which for an unlinked token is the token's name. */
export function getActorName(/** @type {Actor} */ actor) {
  return actor.token?.name || actor.name;
}

/** Return `actor` as an item of a `propose` frame's `candidates`. */
export function buildLinkCandidate(/** @type {Actor} */ actor) {
  return { uuid: actor.uuid, name: getActorName(actor), played: actor.hasPlayerOwner, data: actor.toObject() };
}

/** Return true if a player owns `actor` and its tokens would be separate actors, which is Foundry's default. */
export function hasUnlinkedPlayerTokens(/** @type {Actor} */ actor) {
  return actor.hasPlayerOwner && !actor.isToken && !actor.prototypeToken.actorLink;
}

/** Return the distinct actor UUIDs of the selected tokens. */
export function listSelectedUuids() {
  return [...new Set(canvas.tokens?.controlled.flatMap((token) => token.actor?.uuid ?? []))];
}

/** Call `listener` once per batch of changes to the token selection. */
export function onSelectionChanged(/** @type {() => void} */ listener) {
  Hooks.on("controlToken", batchCalls(listener));
}

/** Call `listener` once per batch of actor creations, deletions and renames, with the id of the last user. */
export function onActorListChanged(/** @type {(userId: string) => void} */ listener) {
  const batchedListener = batchCalls(listener);
  for (const kind of ["Actor", "Token", "Scene"]) {
    onHook(`create${kind}`, (_document, _options, userId) => batchedListener(userId));
    onHook(`delete${kind}`, (_document, _options, userId) => batchedListener(userId));
  }
  for (const kind of ["Actor", "Token"]) {
    onHook(`update${kind}`, (_document, changed, _options, userId) => {
      if (["name", "actorLink", "actorId"].some((key) => key in changed)) batchedListener(userId);
    });
  }
}

/** Call `listener` once per batch of changes to the actor list or to any actor's data. */
export function onActorsChanged(/** @type {() => void} */ listener) {
  const batchedListener = batchCalls(listener);
  onActorListChanged(() => batchedListener());
  Hooks.on("updateActor", () => batchedListener());
}

/**
 * Call `listener` for each update of an actor outside a compendium, with a predicate for the changed paths and the id
 * of the tab whose sync made the update, or "".
 * @param {(actor: Actor, hasChanged: (path: string) => boolean, userId: string, tabId: unknown) => void} listener
 */
export function onActorUpdated(listener) {
  onHook("updateActor", (actor, changed, options, userId) => {
    const hasChanged = (/** @type {string} */ path) => foundry.utils.getProperty(changed, path) !== undefined;
    if (!actor.pack) listener(actor, hasChanged, userId, getSyncingTabId(options, userId));
  });
}

/** Call `listener` when a user, and not a sync, renames a world actor or an unlinked token. */
export function onActorRenamed(/** @type {(uuid: string, name: string, userId: string) => void} */ listener) {
  onHook("updateActor", (actor, { name }, options, userId) => {
    if (name && !actor.isToken && !actor.pack && !getSyncingTabId(options, userId)) listener(actor.uuid, name, userId);
  });
  onHook("updateToken", (token, { name }, options, userId) => {
    if (name && !token.actorLink && !getSyncingTabId(options, userId)) {
      listener(`${token.uuid}.Actor.${token.actorId}`, name, userId);
    }
  });
}
