// biome-ignore-all lint/complexity/noThisInStatic: static methods act on the subclass, as Foundry's do.
import { actorTemplates } from "./actor-templates.mjs";
import { fields, TypeDataModel } from "./data-model.mjs";
import { Document, fromUuidSync } from "./document.mjs";
import { Token } from "./scenes.mjs";
import { createStrictProxy } from "./strict.mjs";
import { deepClone, getProperty, hasProperty, isEmpty, isPlainObject, mergeChanges } from "./utils.mjs";

/** The tokens that have a synthetic actor, by base actor. */
const dependentTokens = new WeakMap();
let tokenActorCount = 0;

/** Return the number of unlinked tokens whose `actor` or `delta` has been read. */
export const countTokenActors = () => tokenActorCount;

/** Bring the synthetic actors that are based on `baseActor` up to date, without building any. */
export function refreshTokenActors(baseActor) {
  for (const token of dependentTokens.get(baseActor) ?? []) token._getSyntheticActor()?._renderApps();
}

/** A token on a scene. An unlinked token builds its synthetic actor lazily. */
export class TokenDocument extends Document {
  static documentName = "Token";
  #placeable = new Token(this);
  #synthetic = null;
  #builtFrom = [];
  #isMaterialized = false;

  get object() {
    return this.parent === canvas.scene ? this.#placeable : null;
  }

  get isLinked() {
    return this.actorLink;
  }

  get baseActor() {
    return game.actors.get(this.actorId) ?? null;
  }

  /** An unlinked token's actor is the base actor under the token's delta: it shares the base's id and flags. */
  get actor() {
    if (this.actorLink || !this.baseActor) return this.baseActor;
    if (!this.#isMaterialized) tokenActorCount++;
    this.#isMaterialized = true;
    return this._getSyntheticActor();
  }

  /** Reading it builds the actor. `_source.delta` does not, and is null until something is stored in it. */
  get delta() {
    if (!this.actor?.isToken) return null;
    return createStrictProxy("ActorDelta", { system: {}, flags: {}, ...deepClone(this._source.delta) });
  }

  /** The fake's own access, which is not counted: the hook of a write to this actor needs it as an argument. */
  _getSyntheticActor() {
    const base = this.baseActor;
    if (this.actorLink || !base) return null;
    if (this.#builtFrom[0] !== base._source || this.#builtFrom[1] !== this._source) {
      this.#builtFrom = [base._source, this._source];
      const source = applyDelta(base, this._source.delta);
      if (this.#synthetic) this.#synthetic._initialize(source);
      else this.#synthetic = new CONFIG.Actor.documentClass(source, { parent: this });
      dependentTokens.set(base, (dependentTokens.get(base) ?? new Set()).add(this));
    }
    return this.#synthetic;
  }

  testUserPermission(user, level) {
    return this.actor?.testUserPermission(user, level) ?? user.isGM;
  }

  _onStore() {
    if (this.#synthetic) this._getSyntheticActor();
  }

  _onWrite(action) {
    if (action !== "delete") return;
    this.#placeable.release();
    this.#synthetic?._closeApps();
    dependentTokens.get(this.baseActor)?.delete(this);
  }

  /** Resolve a bar against the actor's `system`. It is editable only if the data model or template declares it. */
  getBarAttribute(barName, { alternative } = {}) {
    const attribute = alternative || this[barName].attribute;
    if (!attribute || !this.actor) return null;
    const { system, type } = this.actor;
    const isEditable = (path) =>
      system instanceof TypeDataModel
        ? system.schema.getField(path) instanceof fields.NumberField
        : hasProperty(actorTemplates[type] ?? {}, path);
    const data = getProperty(system, attribute);
    if (typeof data === "number") return { type: "value", attribute, value: data, editable: isEditable(attribute) };
    if (!isBar(data)) return null;
    const [value, max] = [Number(data.value), Number(data.max)];
    return { type: "bar", attribute, value, max, editable: isEditable(`${attribute}.value`) };
  }

  /** `subject` is an Actor type, which selects from `CONFIG.Actor.trackableAttributes`, or an actor's `system`. */
  static getTrackedAttributes(subject) {
    if (subject instanceof TypeDataModel) return findAttributes(subject.schema.clean());
    if (isPlainObject(subject)) return findAttributes(subject);
    const configured = CONFIG.Actor.trackableAttributes;
    const entries = subject in configured ? [configured[subject]] : Object.values(configured);
    const collectPaths = (key) => [...new Set(entries.flatMap((entry) => entry[key]))].map((path) => path.split("."));
    return { bar: collectPaths("bar"), value: collectPaths("value") };
  }

  static getTrackedAttributeChoices(attributes = this.getTrackedAttributes()) {
    return Object.entries({ bar: "Attribute Bars", value: "Single Values" }).flatMap(([key, group]) =>
      attributes[key].map((keys) => ({ group, value: keys.join("."), label: keys.join(".") })),
    );
  }
}

/** Return the choices that the configuration dialog of the token at `uuid` offers for a bar. */
export function listBarChoices(uuid) {
  const { system, type } = fromUuidSync(uuid).actor;
  const isConfigured = system instanceof TypeDataModel && !isEmpty(CONFIG.Actor.trackableAttributes);
  const { documentClass } = CONFIG.Token;
  return documentClass.getTrackedAttributeChoices(documentClass.getTrackedAttributes(isConfigured ? type : system));
}

const isBar = (data) => isPlainObject(data) && "value" in data && "max" in data;

function findAttributes(data, parentKeys = [], attributes = { bar: [], value: [] }) {
  for (const [key, value] of Object.entries(data)) {
    const keys = [...parentKeys, key];
    if (isBar(value)) attributes.bar.push(keys);
    else if (isPlainObject(value)) findAttributes(value, keys, attributes);
    else if (typeof value === "number") attributes.value.push(keys);
  }
  return attributes;
}

/** Return the source of the actor `base` with a token's `delta` applied. */
function applyDelta(base, delta) {
  if (!delta) return base.toObject();
  const source = mergeChanges(
    base.toObject(),
    Object.fromEntries(Object.entries(delta).filter(([, value]) => value !== null)),
  );
  for (const field of ["items", "effects"]) {
    const merged = new Map([...base._source[field], ...(delta[field] ?? [])].map((child) => [child._id, child]));
    source[field] = [...merged.values()].filter((child) => !child._tombstone);
  }
  return source;
}
