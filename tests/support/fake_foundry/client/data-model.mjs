// biome-ignore-all lint/complexity/noThisInStatic: static methods act on the subclass, as Foundry's do.
import { assertKnownKeys, makeClassStrict } from "./strict.mjs";
import { deepClone, ForcedDeletion, ForcedReplacement, isPlainObject } from "./utils.mjs";

function throwInvalid(path, reason) {
  throw new Error(`Actor validation errors: ${path} ${reason}.`);
}

/** `clean` and `cleanChange` are this fake's own methods. Both throw on a value that cannot be made valid. */
class DataField {
  /** Clean one value of an update. `current` is the stored value, or undefined for a new key. */
  cleanChange(change, _current, path) {
    if (change instanceof ForcedDeletion) throwInvalid(path, "is required");
    if (change instanceof ForcedReplacement) return ForcedReplacement.create(this.clean(change.value, path));
    return this.clean(change, path);
  }
}

makeClassStrict(DataField);

class NumberField extends DataField {
  #options;

  constructor(options = {}) {
    super();
    assertKnownKeys("NumberField", options, ["required", "nullable", "integer", "initial", "min", "max"]);
    this.#options = { nullable: true, initial: null, min: -Infinity, max: Infinity, ...options };
  }

  /** Cast, round and clamp `value`. */
  clean(value, path) {
    const { nullable, integer, initial, min, max } = this.#options;
    const input = value === undefined ? initial : value;
    if (input === null) return nullable ? null : throwInvalid(path, "may not be null");
    const number = Number(input);
    if (!Number.isFinite(number)) throwInvalid(path, "must be a finite number");
    return Math.max(min, Math.min(integer ? Math.round(number) : number, max));
  }
}

/** The base of the fields that hold an object. A key for which `_getChild` returns nothing is dropped. */
class ContainerField extends DataField {
  _mapChildren(object, path, transform) {
    if (!isPlainObject(object)) throwInvalid(path, "must be an object");
    const entries = Object.entries(object).filter(([key]) => this._getChild(key));
    return Object.fromEntries(entries.map(([key, value]) => [key, transform(this._getChild(key), value, key)]));
  }

  clean(object = {}, path = "") {
    return this._mapChildren(object, path, (field, value, key) => field.clean(value, `${path}.${key}`));
  }

  /** A change to an existing object stays partial. A new object gets its default values. */
  cleanChange(changes, current, path) {
    if (current === undefined || !isPlainObject(changes)) return super.cleanChange(changes, current, path);
    return this._mapChildren(changes, path, (field, change, key) =>
      change instanceof ForcedDeletion && this instanceof TypedObjectField
        ? change
        : field.cleanChange(change, Object.hasOwn(current, key) ? current[key] : undefined, `${path}.${key}`),
    );
  }
}

class SchemaField extends ContainerField {
  constructor(children, options = {}) {
    super();
    assertKnownKeys("SchemaField", options, []);
    this.fields = children;
  }

  _getChild(key) {
    return Object.hasOwn(this.fields, key) ? this.fields[key] : undefined;
  }

  clean(object = {}, path = "") {
    const missingFields = Object.fromEntries(Object.keys(this.fields).map((key) => [key, undefined]));
    return super.clean(isPlainObject(object) ? { ...missingFields, ...object } : object, path);
  }

  /**
   * Return the field at the dotted `path`. It does not find a member of a TypedObjectField: Foundryborne had to
   * override that lookup for its bars, and no public source shows that v14 no longer needs it.
   */
  getField(path) {
    const getChildField = (field, key) => (field instanceof SchemaField ? field._getChild(key) : undefined);
    return path.split(".").reduce(getChildField, this);
  }
}

class TypedObjectField extends ContainerField {
  #validateKey;

  constructor(element, options = {}) {
    super();
    assertKnownKeys("TypedObjectField", options, ["validateKey"]);
    this.element = element;
    this.#validateKey = options.validateKey;
  }

  _getChild(key) {
    return this.#validateKey?.(key) === false ? undefined : this.element;
  }
}

export const fields = { NumberField, SchemaField, TypedObjectField };

const schemas = new WeakMap();

/** The base class of a system's data models. A subclass implements `defineSchema`. */
export class TypeDataModel {
  static get schema() {
    if (!schemas.has(this)) schemas.set(this, new SchemaField(this.defineSchema()));
    return schemas.get(this);
  }

  constructor(source, { parent }) {
    Object.defineProperties(this, { parent: { value: parent }, _source: { value: source } });
    Object.assign(this, deepClone(source));
  }

  get schema() {
    return this.constructor.schema;
  }

  toObject() {
    return deepClone(this._source);
  }

  async _preCreate() {}
}

makeClassStrict(TypeDataModel);
