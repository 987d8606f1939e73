import { actorTemplates } from "./actor-templates.mjs";
import { Document } from "./document.mjs";
import { Hooks } from "./hooks.mjs";
import schema from "./schema.json" with { type: "json" };
import { getSheetClass } from "./sheets.mjs";
import { assertKnownKeys } from "./strict.mjs";
import { refreshTokenActors } from "./tokens.mjs";
import { deepClone, getProperty, mergeChanges } from "./utils.mjs";

/** A world actor, or the synthetic actor of an unlinked token. */
export class Actor extends Document {
  static documentName = "Actor";
  #sheet = null;

  static _clean(data, action) {
    if (action === "create" && !game.documentTypes.Actor.includes(data.type)) {
      throw new Error(`Actor validation errors: "${data.type}" is not a valid type.`);
    }
    assertKnownKeys("a prototype token", data.prototypeToken ?? {}, Object.keys(schema.Actor.prototypeToken));
    // biome-ignore lint/complexity/noThisInStatic: the parent's check needs this subclass.
    return super._clean(data, action);
  }

  _initializeSource(source) {
    source.prototypeToken.name ||= source.name;
    if (!CONFIG.Actor.dataModels[source.type]) {
      source.system = mergeChanges(deepClone(actorTemplates[source.type] ?? {}), source.system);
    }
    return source;
  }

  _initialize(source) {
    const Model = CONFIG.Actor.dataModels[source.type];
    super._initialize(Model ? { ...source, system: Model.schema.clean(source.system, "system") } : source);
  }

  _initializeField(key, value) {
    const Model = key === "system" && CONFIG.Actor.dataModels[this._source.type];
    return Model ? new Model(value, { parent: this }) : super._initializeField(key, value);
  }

  _cleanChanges(changes) {
    const Model = CONFIG.Actor.dataModels[this.type];
    if (!Model || !("system" in changes)) return changes;
    return { ...changes, system: Model.schema.cleanChange(changes.system, this._source.system, "system") };
  }

  async _preCreate(data, options, user) {
    return CONFIG.Actor.dataModels[this.type] && this.system._preCreate(data, options, user);
  }

  _onStore() {
    refreshTokenActors(this);
  }

  _onWrite(action, options, userId) {
    if (action === "create" && options.renderSheet && userId === game.user.id) this.sheet?.render({ force: true });
    if (action === "update") this._renderApps();
    if (action === "delete") this._closeApps();
  }

  /** Render the open sheets again. If another sheet class has been chosen, it replaces the open sheet. */
  _renderApps() {
    const wasOpen = Object.keys(this.apps).length > 0;
    if (this.#sheet && this.#sheet.constructor !== getSheetClass(this)) {
      this._closeApps();
      this.#sheet = null;
      if (wasOpen) this.sheet.render({ force: true });
    } else for (const application of Object.values(this.apps)) application.render();
  }

  _closeApps() {
    for (const application of Object.values(this.apps)) application.close();
  }

  get folder() {
    return game.folders.get(this._source.folder) ?? null;
  }

  get isToken() {
    return this.parent !== null;
  }

  get token() {
    return this.parent;
  }

  get visible() {
    return this.testUserPermission(game.user, "LIMITED");
  }

  get hasPlayerOwner() {
    return game.users.some((user) => !user.isGM && this.testUserPermission(user, "OWNER"));
  }

  get statuses() {
    return new Set(this.effects.filter((effect) => effect.active).flatMap((effect) => [...effect.statuses]));
  }

  get sheet() {
    const Sheet = getSheetClass(this);
    if (Sheet) this.#sheet ??= new Sheet({ document: this });
    return this.#sheet;
  }

  /** Return an unsaved token that is a copy of the prototype, with `data` applied. */
  async getTokenDocument(data = {}) {
    return new CONFIG.Token.documentClass(mergeChanges({ ...this.toObject().prototypeToken, actorId: this.id }, data));
  }

  /** Apply an edit from the token HUD. A bar is clamped to 0..max, unless a listener of the hook changes `updates`. */
  async modifyTokenAttribute(attribute, value, isDelta = false, isBar = true) {
    const path = `system.${attribute}${isBar ? ".value" : ""}`;
    const requested = value + (isDelta ? getProperty(this, path) : 0);
    const clamp = () => Math.max(0, Math.min(requested, getProperty(this.system, attribute).max));
    const updates = { [path]: isBar ? clamp() : requested };
    const isAllowed = Hooks.call("modifyTokenAttribute", { attribute, value, isDelta, isBar }, updates, this);
    return isAllowed ? this.update(updates) : this;
  }

  getActiveTokens(linked = false, asDocuments = false) {
    const tokens = (canvas.scene?.tokens.contents ?? []).filter((token) =>
      this.isToken ? token === this.token : token.actorId === this.id && (token.actorLink || !linked),
    );
    return asDocuments ? tokens : tokens.map((token) => token.object);
  }

  /** Reads only this client's copy of the actor, so two concurrent calls create two effects. */
  async toggleStatusEffect(statusId, options = {}) {
    assertKnownKeys("toggleStatusEffect", options, ["active"]);
    const status = CONFIG.statusEffects[statusId];
    if (!status) throw new Error(`Invalid status ID "${statusId}" provided to Actor#toggleStatusEffect`);
    const existing = this.effects.filter(({ id, statuses }) =>
      status._id ? id === status._id : statuses.size === 1 && statuses.has(statusId),
    );
    if (existing.length) {
      if (options.active) return true;
      const ids = existing.map(({ id }) => id);
      await this.deleteEmbeddedDocuments("ActiveEffect", ids);
      return false;
    }
    if (options.active === false) return undefined;
    const { id, hud: _hud, order: _order, name, statuses: implied = [], ...data } = status;
    const source = { ...data, name: game.i18n.localize(name), statuses: [id, ...implied] };
    return ActiveEffect.create(source, { parent: this, keepId: true });
  }
}

/** An item that is embedded in an actor. */
export class Item extends Document {
  static documentName = "Item";

  get actor() {
    return this.parent;
  }
}

/** An effect that is embedded in an actor. Its `statuses` are shown as token icons. */
export class ActiveEffect extends Document {
  static documentName = "ActiveEffect";

  get statuses() {
    return new Set(this._source.statuses);
  }

  get active() {
    return !this.disabled;
  }
}

/** A folder in the actor directory. */
export class Folder extends Document {
  static documentName = "Folder";

  get folder() {
    return game.folders.get(this._source.folder) ?? null;
  }

  get contents() {
    return game.actors.filter((actor) => actor.folder === this);
  }

  getSubfolders(recursive = false) {
    const children = game.folders.filter((folder) => folder.folder === this);
    return recursive ? children.flatMap((child) => [child, ...child.getSubfolders(true)]) : children;
  }
}
