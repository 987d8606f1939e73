/** The merge base: the mirrored values that Foundry held after the last write. It is stored in the world with them. */

/** @import { ActorRecord } from "./actor-records.js" */
import { FLAG_PATH, parseJsonObject, readOwnFlag, readStoredValue, readStoredValues } from "./actor-records.js";
import { MODULE_ID } from "./lifecycle.js";

/** Holds the values that the system stored in place of those in the flag, with the signature of that flag. */
export const CLAMPED_PATH = `flags.${MODULE_ID}.clamped`;

/** @type {Map<string, object>} The source data of a new actor, by type. */
const defaultSources = new Map();

/**
 * Return the merge base of `record`, in the fields that a world snapshot uses.
 * @returns {{written: object, signature?: string, requested?: object}}
 */
function readActorBase(/** @type {ActorRecord} */ record) {
  const { written, signature } = readOwnFlag(record) ?? {};
  if (!written || typeof signature !== "string") return { written: {} };
  const clamped = parseJsonObject(readStoredValue(record, CLAMPED_PATH));
  const stored = { ...(clamped.signature === signature && clamped.values) };
  const requested = Object.fromEntries(Object.keys(stored).map((path) => [path, written[path]]));
  return { written: { ...written, ...stored }, signature, requested };
}

/** @returns {object} The data that `record` started with: its base actor's for a token, or else the system's. */
function getDefaultSource(/** @type {ActorRecord} */ { baseActor, token }) {
  if (token) return baseActor._source;
  const { type } = baseActor;
  if (!defaultSources.has(type)) {
    // A system may refuse to construct a type. Its actors then have no known defaults, and the GM is asked.
    defaultSources.set(type, {});
    try {
      defaultSources.set(type, new CONFIG.Actor.documentClass({ name: type, type })._source);
    } catch (error) {
      console.warn(error);
    }
  }
  return defaultSources.get(type) ?? {};
}

/** Return `record` for a world snapshot or an actor delta: its values, base and defaults at the mirrored `paths`. */
export function describeActor(/** @type {ActorRecord} */ record, /** @type {string[]} */ paths) {
  const { uuid } = parseJsonObject(readStoredValue(record, FLAG_PATH));
  const values = readStoredValues(record, paths);
  const storedPaths = paths.filter((path) => values[path] !== undefined);
  const defaults = storedPaths.map((path) => [path, foundry.utils.getProperty(getDefaultSource(record), path)]);
  return {
    uuid: record.uuid,
    name: record.name,
    base: record.token ? record.baseActor.uuid : "",
    flagged: typeof uuid === "string" ? uuid : "",
    values,
    defaults: Object.fromEntries(defaults),
    ...readActorBase(record),
  };
}

/**
 * Return the update that corrects the base of `record` after a write of `values`, or null if the base is right.
 * @param {ActorRecord} record
 * @param {Record<string, number>} values
 */
export function buildBaseCorrection(record, values) {
  const stored = Object.entries(readStoredValues(record, Object.keys(values)));
  const clamped = stored.filter(([path, value]) => value !== undefined && `${value}` !== `${values[path]}`);
  const correction = clamped.length > 0 && {
    signature: readOwnFlag(record)?.signature,
    values: Object.fromEntries(clamped),
  };
  const text = correction ? JSON.stringify(correction) : "";
  return text === (foundry.utils.getProperty(record.source, CLAMPED_PATH) ?? "") ? null : { [CLAMPED_PATH]: text };
}

/**
 * Return the merge base of the mirrored settings, by id.
 * @returns {Record<string, unknown>}
 */
export function readSettingsBase() {
  return parseJsonObject(game.settings.get(MODULE_ID, "written"));
}

/** Store `values` as the base of their settings, unless they are already. */
export async function writeSettingsBase(/** @type {Record<string, unknown>} */ values) {
  const base = readSettingsBase();
  if (Object.entries(values).every(([id, value]) => base[id] === value)) return;
  await game.settings.set(MODULE_ID, "written", JSON.stringify({ ...base, ...values }));
}
