import { createStrictProxy } from "./strict.mjs";
import { expandObject, getProperty, mergeChanges } from "./utils.mjs";

const translations = {};

/**
 * Load the translations at `url`. Throws if a key is a prefix of another, since Foundry then discards the whole file.
 */
export async function loadLanguage(url) {
  const strings = await (await fetch(url)).json();
  const keys = Object.keys(strings);
  const prefixKey = keys.find((key) => typeof strings[key] === "string" && keys.some((k) => k.startsWith(`${key}.`)));
  if (prefixKey) throw new Error(`In ${url}, the key ${prefixKey} is a prefix of another.`);
  mergeChanges(translations, expandObject(strings));
}

export const i18n = createStrictProxy("game.i18n", {
  lang: "en",

  has: (key) => typeof getProperty(translations, key) === "string",

  localize(key, data) {
    if (!i18n.has(key)) {
      // Foundry shows the key itself. A missing key in a module's own namespace is a bug, so it also fails the test.
      if (/^\w+\.\S+$/.test(key) && Object.hasOwn(translations, key.split(".")[0])) {
        reportError(new Error(`No translation for ${key}.`));
      }
      return key;
    }
    const text = getProperty(translations, key);
    return data ? text.replace(/{([^}]+)}/g, (_match, name) => data[name]) : text;
  },

  format: (key, data = {}) => i18n.localize(key, data),
});
