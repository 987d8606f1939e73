/** Writes the daemon's desired state to actors and their tokens: the flag, mirrored paths, names and default bars. */

/** @import { ActorRecord } from "./actor-records.js" */
/** @import { ActorTarget } from "./actor-types.js" */
import { FLAG_PATH, listTokens, loadActor, parseJsonObject, readOwnFlag, readStoredValue } from "./actor-records.js";
import { isGloamingSystem } from "./system.js";
import { getSyncOptions } from "./users.js";

/** @typedef {Record<string, unknown>} Changes An update, by path. */

/**
 * Return the update that `record` needs in order to hold `target`, or null if it needs none.
 * @param {ActorRecord} record
 * @param {ActorTarget} target
 * @returns {Changes | null}
 */
export function buildActorChanges(record, target) {
  const { flag = "", values = {} } = target;
  const isOwnSystem = isGloamingSystem();
  // In another game system, a path that the actor lacks is not created.
  const writable = Object.entries(values).filter(
    ([path]) => isOwnSystem || readStoredValue(record, path) !== undefined,
  );
  // Some systems store a number as the text that was typed.
  const changed = writable.filter(([path, value]) => `${readStoredValue(record, path)}` !== `${value}`);
  const isInherited = record.token && !flag && !readOwnFlag(record);
  const isFlagStale = !isInherited && (readStoredValue(record, FLAG_PATH) ?? "") !== flag;
  /** @type {Changes} */
  const changes = {
    ...Object.fromEntries(changed),
    ...(isFlagStale && { [FLAG_PATH]: flag }),
    ...(isOwnSystem && (flag || isFlagStale) && buildMeterDeletions(record, flag)),
    ...(needsRename(record, target) && { name: target.name }),
  };
  if (!Object.keys(changes).length) return null;
  // A token stores every value. Otherwise it would inherit a change to its base actor, which would look like an edit.
  return record.token ? { ...Object.fromEntries(writable), ...changes } : changes;
}

/** @returns {Changes} Deletes each meter of `record` that the JSON `flag` does not list as mirrored. */
function buildMeterDeletions(/** @type {ActorRecord} */ record, /** @type {string} */ flag) {
  const { mirrored = [] } = parseJsonObject(flag);
  const names = Object.keys(record.source.system?.meters ?? {}).filter((name) => !mirrored.includes(name));
  return Object.fromEntries(names.map((name) => [`system.meters.${name}`, /** @type {any} */ (globalThis)._del]));
}

/** Return true if the character was renamed or its token needs a number. Any other name set in Foundry is kept. */
function needsRename(/** @type {ActorRecord} */ record, /** @type {ActorTarget} */ { name, forcesName }) {
  const previousName = readPreviousName(record);
  if (!name || (name === record.name && !previousName)) return false;
  if (forcesName && name !== record.name) return true;
  return name !== previousName || Boolean(record.token && name.startsWith(`${record.name} `));
}

/** Return the name that the character of `record` had when its flag was last written, if players knew it. */
function readPreviousName(/** @type {ActorRecord} */ record) {
  return readOwnFlag(record)?.view?.name;
}

/**
 * Return the update that the `changes` to `record` require of `token`, which may be its prototype token.
 * @param {any} token
 * @param {ActorRecord} record
 * @param {Changes} changes
 * @param {string[]} bars The default attribute of each bar. An empty bar gets it when the actor gains that meter.
 * @returns {Changes}
 */
function buildTokenChanges(token, record, changes, bars) {
  const attributes = [token.bar1?.attribute, token.bar2?.attribute];
  const isNewBar = (/** @type {string} */ bar) =>
    `system.${bar}.value` in changes &&
    readStoredValue(record, `system.${bar}`) === undefined &&
    !attributes.includes(bar);
  const barChanges = bars.flatMap((bar, index) =>
    !attributes[index] && isNewBar(bar) ? [[`bar${index + 1}.attribute`, bar]] : [],
  );
  // An unlinked token of a world actor is another character, with a name of its own.
  const isSameCharacter = token.actorLink || token === record.token || token === record.baseActor.prototypeToken;
  const isRenamed =
    "name" in changes && isSameCharacter && [record.name, readPreviousName(record)].includes(token.name);
  return { ...Object.fromEntries(barChanges), ...(isRenamed && { name: changes.name }) };
}

/**
 * Apply each of `updates` to its actor, and the resulting changes to that actor's tokens. A rejected write is ignored.
 * @param {[ActorRecord, Changes][]} updates
 * @param {string[]} [bars] The default attribute of each token bar.
 */
export async function updateActors(updates, bars = []) {
  const tokenUpdates = updates.length ? listTokenUpdates(updates, bars) : [];
  // World actors go in one batch. A token's actor has a parent of its own, so it cannot join them.
  const batch = updates
    .filter(([record]) => !record.token)
    .map(([record, changes]) => {
      const prototypeToken = buildTokenChanges(record.baseActor.prototypeToken, record, changes, bars);
      return {
        ...changes,
        ...(Object.keys(prototypeToken).length > 0 && { prototypeToken }),
        _id: record.baseActor.id,
      };
    });
  await Promise.allSettled([
    ...[...Map.groupBy(tokenUpdates, ([token]) => token.parent)].map(([scene, pairs]) => {
      const data = pairs.map(([token, changes]) => ({ ...changes, _id: token.id }));
      return scene?.updateEmbeddedDocuments("Token", data, getSyncOptions());
    }),
    batch.length > 0 && CONFIG.Actor.documentClass.updateDocuments(/** @type {any[]} */ (batch), getSyncOptions()),
    ...updates.map(
      ([record, changes]) => record.token && loadActor(record).update(changes, { ...getSyncOptions(), diff: false }),
    ),
  ]);
}

/**
 * Return the token updates that `updates` require, on every scene.
 * @returns {[TokenDocument, Changes][]}
 */
function listTokenUpdates(/** @type {[ActorRecord, Changes][]} */ updates, /** @type {string[]} */ bars) {
  /** @type {Map<string | null, TokenDocument[]> | undefined} */
  let tokensByActorId;
  return updates.flatMap(([record, changes]) => {
    const gainsMeter = bars.some((bar) => readStoredValue(record, `system.${bar}`) === undefined);
    if (!gainsMeter && !("name" in changes)) return [];
    tokensByActorId ??= Map.groupBy(listTokens(), (token) => token.actorId);
    const tokens = record.token ? [record.token] : (tokensByActorId.get(record.baseActor.id) ?? []);
    return tokens
      .map(
        (token) => /** @type {[TokenDocument, Changes]} */ ([token, buildTokenChanges(token, record, changes, bars)]),
      )
      .filter(([, tokenChanges]) => Object.keys(tokenChanges).length > 0);
  });
}

/** Create a world actor from each of `sources`, keeping its id. A rejected write is ignored. */
export async function createActors(/** @type {any[]} */ sources) {
  if (sources.length) {
    await Promise.allSettled([
      CONFIG.Actor.documentClass.createDocuments(sources, { ...getSyncOptions(), keepId: true }),
    ]);
  }
}
