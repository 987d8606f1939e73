// biome-ignore-all lint/complexity/noThisInStatic: static methods act on the subclass, as Foundry's do.
import { Collection } from "./collection.mjs";
import { Hooks } from "./hooks.mjs";
import schema from "./schema.json" with { type: "json" };
import { sendRequest } from "./socket.mjs";
import { assertKnownKeys, makeClassStrict, throwUnmodelled } from "./strict.mjs";
import { applyChanges, deepClone, diffObject, expandObject, getProperty, mergeChanges } from "./utils.mjs";

export const LEVELS = { NONE: 0, LIMITED: 1, OBSERVER: 2, OWNER: 3 };
const EMBEDDED = { items: "Item", effects: "ActiveEffect", tokens: "Token" };

/** The world's collections, by document name. */
export const collections = {};

const getDocumentClass = (kind) => CONFIG[kind].documentClass;

function getCollection(kind, parent) {
  if (!parent) return collections[kind];
  if (kind === "Actor") {
    const actor = parent._getSyntheticActor();
    return new Collection(actor ? [[actor.id, actor]] : []);
  }
  return parent[Object.keys(EMBEDDED).find((field) => EMBEDDED[field] === kind)];
}

/** Return the document at `uuid`, or null. `onTokenActor` receives a token whose actor is part of the path. */
function resolveUuid(uuid, onTokenActor) {
  if (uuid?.startsWith("Compendium.")) throwUnmodelled("compendium packs");
  const parts = uuid?.split(".") ?? [];
  let document = null;
  for (let index = 0; index < parts.length; index += 2) {
    if (parts[index] === "Actor" && document) {
      if (document.actorLink) throw new Error(`The token of ${uuid} is now linked.`);
      onTokenActor?.(document);
    }
    document = getCollection(parts[index], document)?.get(parts[index + 1]);
    if (!document) return null;
  }
  return document;
}

/** Return the document at `uuid`, or null. */
export function fromUuidSync(uuid) {
  return resolveUuid(uuid, (token) => token.actor);
}

/** Store `source` in `collection`. An existing document is updated in place, because modules keep references to it. */
export function storeDocument(collection, kind, source, parent = null) {
  if (collection.has(source._id)) collection.get(source._id)._initialize(source);
  else collection.set(source._id, new (getDocumentClass(kind))(source, { parent }));
}

/** Store the `source` of the world document or token at `uuid`, or delete it if `source` is null. */
function storeByUuid(uuid, source) {
  const parts = uuid.split(".");
  const [kind, id] = parts.slice(-2);
  const scene = kind === "Token" ? collections.Scene.get(parts[1]) : null;
  const collection = getCollection(kind, scene);
  if (source) storeDocument(collection, kind, source, scene);
  else collection.delete(id);
  collection.get(id)?._onStore();
}

/** Apply a write that the server has accepted, from whichever client, and fire its hooks. */
export function receiveWrite({ action, kind, parent: parentUuid, data, options, userId, stored }) {
  const parent = resolveUuid(parentUuid);
  const findDocuments = () => data.map(({ _id }) => getCollection(kind, parent).get(_id));
  const deleted = action === "delete" ? findDocuments() : null;
  for (const [uuid, source] of Object.entries(stored)) storeByUuid(uuid, source);
  for (const [index, document] of (deleted ?? findDocuments()).entries()) {
    const hookOptions = { ...options, parent };
    document._onWrite(action, hookOptions, userId);
    Hooks.callAll(action + kind, document, ...(action === "update" ? [data[index]] : []), hookOptions, userId);
  }
}

/** Send a write request, and resolve with the ids of the written documents. Notifies and rejects on an error. */
async function sendWrite(action, kind, data, { parent = null, ...options }) {
  if ("pack" in options || options.recursive === false) throwUnmodelled("the options `pack` and `recursive: false`");
  try {
    const frame = { type: "write", action, kind, data, parent: parent?.uuid ?? null, options: expandObject(options) };
    return await sendRequest(frame);
  } catch (error) {
    ui.notifications.error(error.message);
    throw error;
  }
}

/** Call `hook` with `args` unless `options.noHook` is set. Return false if a listener cancels the write. */
function callPreHook(hook, options, ...args) {
  return options.noHook || Hooks.call(hook, ...args, options, game.user.id);
}

/** The base class of all documents. */
export class Document {
  constructor(data = {}, { parent = null } = {}) {
    assertKnownKeys(`${this.documentName} data`, data, ["_id", "flags", ...Object.keys(schema[this.documentName])]);
    this.parent = parent;
    this.pack = null;
    this.apps = {};
    const source = mergeChanges({ _id: null, flags: {}, ...deepClone(schema[this.documentName]) }, data);
    this._initialize(this._initializeSource(source));
  }

  _initializeSource(source) {
    return source;
  }

  _initializeField(_key, value) {
    return deepClone(value);
  }

  _initialize(source) {
    this._source = source;
    for (const [key, value] of Object.entries(source)) {
      if (key in EMBEDDED) this._initializeEmbedded(key, value);
      // A field with a getter, such as `folder`, resolves its id to a document.
      else if (Object.hasOwn(this, key) || !(key in this)) this[key] = this._initializeField(key, value);
    }
    this.prepareDerivedData();
  }

  _initializeEmbedded(field, sources) {
    if (!Object.hasOwn(this, field)) this[field] = new Collection();
    const ids = new Set(sources.map(({ _id }) => _id));
    for (const id of this[field].keys()) if (!ids.has(id)) this[field].delete(id);
    for (const source of sources) storeDocument(this[field], EMBEDDED[field], source, this);
  }

  prepareDerivedData() {}

  async _preCreate() {}

  /** Return `changes` cleaned and validated against this document's current source. */
  _cleanChanges(changes) {
    return changes;
  }

  /** Called when the server's copy of this world document or token has been stored, before any hook. */
  _onStore() {}

  _onWrite() {}

  get documentName() {
    return this.constructor.documentName;
  }

  get id() {
    return this._id;
  }

  get uuid() {
    return [this.parent?.uuid, this.documentName, this.id].filter(Boolean).join(".");
  }

  get isOwner() {
    return this.testUserPermission(game.user, "OWNER");
  }

  testUserPermission(user, level) {
    const requiredLevel =
      typeof level === "number" ? level : (LEVELS[level] ?? throwUnmodelled(`the ownership level ${level}`));
    if (user.isGM) return true;
    if ("ownership" in this) return (this.ownership[user.id] ?? this.ownership.default) >= requiredLevel;
    return this.parent ? this.parent.testUserPermission(user, level) : requiredLevel === LEVELS.NONE;
  }

  toObject(source = true) {
    if (!source) throwUnmodelled("toObject(false)");
    return deepClone(this._source);
  }

  toJSON() {
    return this.toObject();
  }

  updateSource(changes) {
    this._initialize(applyChanges(this.toObject(), this._cleanChanges(expandObject(changes))));
  }

  /** The copy keeps every flag, including those that identify the original. */
  clone(changes = {}, { save = false, keepId = false, addSource = false } = {}) {
    const data = mergeChanges(this.toObject(), expandObject(changes));
    if (!keepId) data._id = null;
    if (addSource) data._stats.duplicateSource = this.uuid;
    const { parent } = this;
    return save ? this.constructor.create(data, { parent, keepId }) : new this.constructor(data, { parent });
  }

  getFlag(scope, key) {
    return getProperty(this.flags, getFlagPath(scope, key));
  }

  async setFlag(scope, key, value) {
    return this.update({ [`flags.${getFlagPath(scope, key)}`]: value });
  }

  async unsetFlag(scope, key) {
    return this.setFlag(scope, key, _del);
  }

  async update(changes, options = {}) {
    const updates = [{ ...changes, _id: this.id }];
    return (await this.constructor.updateDocuments(updates, { ...options, parent: this.parent }))[0];
  }

  async delete(options = {}) {
    return (await this.constructor.deleteDocuments([this.id], { ...options, parent: this.parent }))[0];
  }

  createEmbeddedDocuments(kind, data, options = {}) {
    return getDocumentClass(kind).createDocuments(data, { ...options, parent: this });
  }

  updateEmbeddedDocuments(kind, updates, options = {}) {
    return getDocumentClass(kind).updateDocuments(updates, { ...options, parent: this });
  }

  deleteEmbeddedDocuments(kind, ids, options = {}) {
    return getDocumentClass(kind).deleteDocuments(ids, { ...options, parent: this });
  }

  static get implementation() {
    return getDocumentClass(this.documentName);
  }

  /** Validate and normalize `data` before it is sent to the server for `action`. */
  static _clean(data, action) {
    assertKnownKeys(`${this.documentName} data`, data, ["_id", "flags", ...Object.keys(schema[this.documentName])]);
    if (action === "update" && Object.keys(EMBEDDED).some((field) => field in data)) {
      throwUnmodelled("updating embedded documents through their parent");
    }
    if ("name" in schema[this.documentName] && (action === "create" || "name" in data) && !data.name) {
      throw new Error(`${this.documentName} validation errors: name may not be blank.`);
    }
    return data;
  }

  static async create(data, options) {
    const created = await this.createDocuments([data].flat(), options);
    return Array.isArray(data) ? created : created[0];
  }

  static async createDocuments(data, { ...options } = {}) {
    const kind = this.documentName;
    const sources = [];
    for (const input of data) {
      const cleaned = this._clean(expandObject(input instanceof Document ? input.toObject() : input), "create");
      const document = new (getDocumentClass(kind))(
        { ...cleaned, _id: options.keepId ? (cleaned._id ?? null) : null },
        options,
      );
      if ((await document._preCreate(cleaned, options, game.user)) === false) continue;
      if (callPreHook(`preCreate${kind}`, options, document, cleaned)) sources.push(document._source);
    }
    const ids = await sendWrite("create", kind, sources, options);
    return ids.map((id) => getCollection(kind, options.parent).get(id));
  }

  /** The diff is computed against this client's copy, which does not include writes in flight. */
  static async updateDocuments(updates, { ...options } = {}) {
    const kind = this.documentName;
    const diffs = updates.flatMap((update) => {
      const document = getExistingDocument(kind, options.parent, update._id);
      const changes = document._cleanChanges(this._clean(expandObject(update), "update"));
      if (!callPreHook(`preUpdate${kind}`, options, document, changes)) return [];
      return [{ ...(options.diff === false ? changes : diffObject(document._source, changes)), _id: document.id }];
    });
    const ids = await sendWrite("update", kind, diffs, options);
    return ids.map((id) => getCollection(kind, options.parent).get(id));
  }

  static async deleteDocuments(ids, { ...options } = {}) {
    const kind = this.documentName;
    const documents = ids.map((id) => getExistingDocument(kind, options.parent, id));
    const deletable = documents.filter((document) => callPreHook(`preDelete${kind}`, options, document));
    const data = deletable.map(({ _id }) => ({ _id }));
    await sendWrite("delete", kind, data, options);
    return deletable;
  }
}

makeClassStrict(Document);

/** Return the document of `kind` with `id` under `parent`. Throws if it does not exist. */
function getExistingDocument(kind, parent, id) {
  const document = getCollection(kind, parent).get(id);
  if (!document) throw new Error(`${kind} "${id}" does not exist!`);
  return document;
}

/** Return the path of the flag `key` in `scope`. Throws if `scope` is not an active package. */
function getFlagPath(scope, key) {
  if (["core", "world", game.system.id].includes(scope) || game.modules.get(scope)?.active) return `${scope}.${key}`;
  throw new Error(`Flag scope "${scope}" is not valid or not currently active`);
}
