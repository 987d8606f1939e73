import { ApplicationV2 } from "./application.mjs";
import { collections, Document } from "./document.mjs";
import { callAndReportErrors, Hooks } from "./hooks.mjs";
import { assertKnownKeys, createStrictProxy, throwUnmodelled } from "./strict.mjs";
import { deepClone } from "./utils.mjs";

const FIELDS = ["name", "hint", "scope", "config", "type", "default", "choices", "range", "onChange", "requiresReload"];
const registered = new Map();
const menus = new Map();

/** A world setting is a document, so every client has it. Its first write is a creation. */
export class Setting extends Document {
  static documentName = "Setting";

  get value() {
    return JSON.parse(this._source.value);
  }

  _onWrite(_action, options, userId) {
    const onChange = registered.get(this.key)?.onChange;
    if (onChange) callAndReportErrors(onChange, this.value, options, userId);
  }
}

const findStoredSetting = (id) => collections.Setting.find((setting) => setting.key === id);

function getSettingConfig(id) {
  if (registered.has(id)) return registered.get(id);
  if (id.startsWith("core.")) throwUnmodelled(`the setting ${id}`);
  throw new Error(`"${id}" is not a registered game setting`);
}

export const settings = createStrictProxy("game.settings", {
  settings: registered,
  menus,

  register(namespace, key, config) {
    assertKnownKeys("a setting", config, FIELDS);
    if (!["client", "world"].includes(config.scope)) throwUnmodelled(`the setting scope ${config.scope}`);
    registered.set(`${namespace}.${key}`, { ...config, namespace, key });
  },

  registerMenu(namespace, key, config) {
    assertKnownKeys("a settings menu", config, ["name", "label", "hint", "icon", "type", "restricted"]);
    if (!(config.type.prototype instanceof ApplicationV2)) throw new Error("A menu's type must be an ApplicationV2.");
    menus.set(`${namespace}.${key}`, config);
  },

  get(namespace, key) {
    const id = `${namespace}.${key}`;
    const config = getSettingConfig(id);
    const json = config.scope === "client" ? localStorage.getItem(id) : findStoredSetting(id)?._source.value;
    const value = json ? JSON.parse(json) : deepClone(config.default);
    return [String, Number, Boolean].includes(config.type) ? config.type(value) : value;
  },

  async set(namespace, key, value, options = {}) {
    const id = `${namespace}.${key}`;
    const config = getSettingConfig(id);
    const json = JSON.stringify(value);
    if (config.scope === "world") {
      if (!game.ready) throw new Error("You may not set a World-level Setting before the Game is ready.");
      await (findStoredSetting(id)?.update({ value: json }, options) ??
        Setting.create({ key: id, value: json }, options));
    } else if (localStorage.getItem(id) !== json) {
      // The user's other tabs read the new value, but get no notification.
      localStorage.setItem(id, json);
      config.onChange?.(value, options);
      Hooks.callAll("clientSettingChanged", id, value, options);
    }
    return value;
  },
});

/** Render the settings menu `key`. Throws if it does not exist or is restricted for this user. */
export async function openSettingsMenu(key) {
  const menu = menus.get(key);
  if (!menu || (menu.restricted && !game.user.isGM)) throw new Error(`This user has no settings menu ${key}.`);
  for (const text of [menu.name, menu.label, menu.hint]) if (text) game.i18n.localize(text);
  await new menu.type().render({ force: true });
}
