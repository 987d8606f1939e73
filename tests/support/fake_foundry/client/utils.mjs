import { assertKnownKeys, throwUnmodelled } from "./strict.mjs";

const OPERATOR = "__operator__";

/** The `_del` operator, which deletes a key in an update. */
export class ForcedDeletion {
  toJSON() {
    return { [OPERATOR]: "delete" };
  }
}

/** The `_replace` operator, which replaces a value in an update instead of merging it. */
export class ForcedReplacement {
  static create = (value) => Object.assign(new ForcedReplacement(), { value });

  toJSON() {
    return { [OPERATOR]: "replace", value: this.value };
  }
}

/** A JSON reviver that converts serialized operators to their instances. */
export function reviveOperators(_key, value) {
  if (value?.[OPERATOR] === "delete") return new ForcedDeletion();
  return value?.[OPERATOR] === "replace" ? ForcedReplacement.create(value.value) : value;
}

/** Return true if `value` is an object literal. */
export const isPlainObject = (value) => Boolean(value) && Object.getPrototypeOf(value) === Object.prototype;

/** Return a deep copy of the arrays and plain objects in `value`. */
export function deepClone(value) {
  if (Array.isArray(value)) return value.map(deepClone);
  if (!isPlainObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, deepClone(child)]));
}

/** Return the value at the dotted `path` in `object`, or undefined. */
export function getProperty(object, path) {
  const getChild = (value, key) => (value && typeof value === "object" && key in value ? value[key] : undefined);
  return path.split(".").reduce(getChild, object);
}

/** Set the dotted `path` in `object` to `value`. Return true if the value changed. */
export function setProperty(object, path, value) {
  const keys = path.split(".");
  const last = keys.pop();
  let parent = object;
  for (const key of keys) {
    parent[key] ??= {};
    parent = parent[key];
  }
  const changed = parent[last] !== value;
  parent[last] = value;
  return changed;
}

/** Return `value` with dotted keys expanded at any depth, which corrupts a map that is keyed by UUID. */
export function expandObject(value) {
  if (Array.isArray(value)) return value.map(expandObject);
  if (!isPlainObject(value)) return value;
  const expanded = {};
  for (const [path, child] of Object.entries(value)) {
    if (/(^|\.)[-=]=/.test(path)) throwUnmodelled(`the deprecated key ${path}; use _del or _replace`);
    setProperty(expanded, path, expandObject(child));
  }
  return expanded;
}

/** Return `object` with nested objects converted to dotted keys. */
export function flattenObject(object) {
  const entries = Object.entries(object).flatMap(([key, value]) =>
    isPlainObject(value) && !isEmpty(value)
      ? Object.entries(flattenObject(value)).map(([path, leaf]) => [`${key}.${path}`, leaf])
      : [[key, value]],
  );
  return Object.fromEntries(entries);
}

/** Merge `changes` into `target` without expanding dotted keys, and return `target`. */
export function mergeChanges(target, changes) {
  for (const [key, value] of Object.entries(changes)) {
    if (isPlainObject(value) && isPlainObject(target[key])) mergeChanges(target[key], value);
    else target[key] = deepClone(value);
  }
  return target;
}

/** Merge `changes` into `target`, applying `_del` and `_replace`. */
export function applyChanges(target, changes) {
  for (const [key, value] of Object.entries(changes)) {
    if (value instanceof ForcedDeletion) delete target[key];
    else if (value instanceof ForcedReplacement) target[key] = deepClone(value.value);
    else if (isPlainObject(value)) target[key] = applyChanges(isPlainObject(target[key]) ? target[key] : {}, value);
    else target[key] = deepClone(value);
  }
  return target;
}

/** Merge `other`, with dotted keys expanded, into `original`, or into a copy if `options.inplace` is false. */
export function mergeObject(original, other = {}, options = {}) {
  assertKnownKeys("mergeObject", options, ["inplace"]);
  return mergeChanges(options.inplace === false ? deepClone(original) : original, expandObject(other));
}

/** Return the parts of `other` that differ from `original`. */
export function diffObject(original, other) {
  const diff = {};
  for (const [key, value] of Object.entries(other)) {
    if (isPlainObject(value) && isPlainObject(original[key])) {
      const child = diffObject(original[key], value);
      if (!isEmpty(child)) diff[key] = child;
    } else if (value instanceof ForcedDeletion) {
      if (key in original) diff[key] = value;
    } else if (value !== undefined && JSON.stringify(value) !== JSON.stringify(original[key])) diff[key] = value;
  }
  return diff;
}

/** Return true if the dotted `path` in `object` has a value. */
export const hasProperty = (object, path) => getProperty(object, path) !== undefined;

/** Return true if `value` is null, undefined, or an object with no entries. */
export function isEmpty(value) {
  if (value === undefined || value === null) return true;
  return typeof value === "object" && (value.size ?? Object.keys(value).length) === 0;
}

/** Return a random alphanumeric id of `length` characters. */
export function randomID(length = 16) {
  return Array.from({ length }, () => Math.floor(Math.random() * 36).toString(36)).join("");
}

/** Return true if version `a` is later than version `b`. */
export const isNewerVersion = (a, b) => String(a).localeCompare(String(b), "en", { numeric: true }) > 0;

/** Return a function that calls `callback` once `delay` ms have passed since its last call. */
export function debounce(callback, delay) {
  let timer;
  return (...args) => {
    clearTimeout(timer);
    timer = setTimeout(callback, delay, ...args);
  };
}

/** Return `text` with HTML's special characters escaped. */
export function escapeHTML(text) {
  const entities = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#x27;" };
  return String(text).replace(/[&<>"']/g, (character) => entities[character]);
}

/** Return `html` without scripts, styles, embedded objects and event handler attributes. */
export function cleanHTML(html) {
  const template = createElement("template", { innerHTML: html });
  for (const node of template.content.querySelectorAll("*")) {
    if (node.matches("script, style, link, meta, object, embed, svg")) node.remove();
    for (const name of node.getAttributeNames()) if (name.startsWith("on")) node.removeAttribute(name);
  }
  return template.innerHTML;
}

/** Return a `tag` element with `properties` and `children`. It is not part of Foundry's API. */
export function createElement(tag, { dataset, ...properties } = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  Object.assign(node.dataset, dataset);
  node.append(...children);
  return node;
}
