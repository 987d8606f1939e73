/**
 * Actors as stored data. Foundry builds the actor of an unlinked token only when `token.actor` is read, which is slow,
 * so code that scans many actors reads these records instead.
 */

/** @import { ActorFlag } from "./actor-types.js" */
import { MODULE_ID } from "./lifecycle.js";

/**
 * @typedef {object} ActorRecord
 * @property {string} uuid
 * @property {string} name
 * @property {Actor} baseActor The world actor itself, or the one from which an unlinked token inherits.
 * @property {TokenDocument | null} token
 * @property {any} source Its own data. For a token that is the delta, which overrides the base actor's.
 */

export const FLAG_PATH = `flags.${MODULE_ID}.state`;

/** @returns {ActorRecord} */
function buildActorRecord(/** @type {Actor} */ actor) {
  return { uuid: actor.uuid, name: actor.name, baseActor: actor, token: null, source: actor._source };
}

/** @returns {ActorRecord | undefined} Undefined for a linked token, and for one whose actor has been deleted. */
function buildTokenRecord(/** @type {TokenDocument | undefined} */ token) {
  const baseActor = token && !token.actorLink && game.actors.get(token.actorId ?? "");
  if (!baseActor) return undefined;
  const source = token._source.delta ?? {};
  return { uuid: `${token.uuid}.${baseActor.uuid}`, name: token.name || baseActor.name, baseActor, token, source };
}

/**
 * Return the tokens of every scene.
 * @returns {TokenDocument[]}
 */
export function listTokens() {
  return game.scenes.contents.flatMap((scene) => scene.tokens.contents);
}

/**
 * Return a record for each world actor and each unlinked token.
 * @returns {ActorRecord[]}
 */
export function listActorRecords() {
  return [...game.actors.map(buildActorRecord), ...listTokens().flatMap((token) => buildTokenRecord(token) ?? [])];
}

/**
 * Return the record of the actor `uuid`, or undefined if it does not exist.
 * @returns {ActorRecord | undefined}
 */
export function findActorRecord(/** @type {string} */ uuid) {
  const [kind, id, , tokenId] = uuid.split(".");
  const actor = kind === "Actor" ? game.actors.get(id) : undefined;
  const record = actor ? buildActorRecord(actor) : buildTokenRecord(game.scenes.get(id)?.tokens.get(tokenId));
  return record?.uuid === uuid ? record : undefined;
}

/**
 * Return the Actor document of `record`. For a token, this builds it.
 * @returns {Actor}
 */
export function loadActor(/** @type {ActorRecord} */ record) {
  return record.token?.actor ?? record.baseActor;
}

/**
 * Return the value that `record` stores at `path`, without the system's derived values and effects.
 * @returns {any}
 */
export function readStoredValue(/** @type {ActorRecord} */ record, /** @type {string} */ path) {
  const value = foundry.utils.getProperty(record.source, path);
  return value === undefined && record.token ? foundry.utils.getProperty(record.baseActor._source, path) : value;
}

/**
 * Return the value that `record` stores at each of `paths`.
 * @returns {Record<string, any>}
 */
export function readStoredValues(/** @type {ActorRecord} */ record, /** @type {string[]} */ paths) {
  return Object.fromEntries(paths.map((path) => [path, readStoredValue(record, path)]));
}

/**
 * Parse the JSON `text` as an object. Invalid JSON gives an empty one, since an actor's owner can store any value.
 * @returns {Record<string, any>}
 */
export function parseJsonObject(/** @type {any} */ text) {
  try {
    return { ...JSON.parse(text || "{}") };
  } catch {
    return {};
  }
}

/**
 * Return the flag of `record`, or undefined if it has none or it was copied or inherited from another actor.
 * @returns {ActorFlag | undefined}
 */
export function readOwnFlag(/** @type {ActorRecord} */ record) {
  const flag = parseJsonObject(foundry.utils.getProperty(record.source, FLAG_PATH));
  return flag.uuid === record.uuid ? /** @type {ActorFlag} */ (flag) : undefined;
}

/**
 * Return the records of the actors that the user `userId` owns.
 * @returns {ActorRecord[]}
 */
export function listOwnedRecords(/** @type {string} */ userId) {
  const user = game.users.get(userId);
  if (!user) return [];
  return listActorRecords().filter((record) => {
    const hasOwnOwnership = Object.keys(record.source.ownership ?? {}).length > 0;
    return (hasOwnOwnership ? loadActor(record) : record.baseActor).testUserPermission(user, "OWNER");
  });
}
