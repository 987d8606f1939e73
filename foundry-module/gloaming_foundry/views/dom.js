/** DOM construction and localization for the views. */

/** @import { Context } from "./types.js" */

/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

/**
 * Create an HTML element with `attributes` and `children`. A string child becomes a text node, never markup.
 * @template {string} Spec
 * @param {Spec} spec The tag and its classes, which are prefixed: `span.die` is `<span class="gl-die">`.
 * @param {Attributes} [attributes] `key` identifies the element among its siblings across renders.
 * @param {(Child | Child[])[]} children
 * @returns {(Spec extends `${infer Tag}.${string}` ? Tag : Spec) extends infer Name extends keyof HTMLElementTagNameMap
 *   ? HTMLElementTagNameMap[Name] : HTMLElement}
 */
export function createElement(spec, attributes = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.map((name) => `gl-${name}`).join(" ");
  return /** @type {any} */ (populateElement(element, attributes, children));
}

/**
 * Create the SVG element `tag` with `attributes` and `children`.
 * @param {string} tag
 * @param {Attributes} [attributes]
 * @param {(Child | Child[])[]} children
 */
export function createSvgElement(tag, attributes = {}, ...children) {
  return populateElement(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Set `attributes` on `element`, append `children`, and return it. False and nullish values are skipped.
 * @param {HTMLElement | SVGElement} element
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
function populateElement(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value == null) continue;
    if (typeof value === "function") Object.assign(element, { [name]: value });
    // A strict Content-Security-Policy allows `setProperty`, but forbids a style attribute.
    else if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else element.setAttribute(name === "key" ? "data-key" : name, value === true ? "" : String(value));
  }
  for (const child of children.flat()) {
    if (child || child === 0) element.append(typeof child === "number" ? String(child) : child);
  }
  return element;
}

/**
 * Create the root element of the view `name`, which scopes its styles.
 * @param {string} name
 * @param {(Child | Child[])[]} children
 */
export function createViewRoot(name, ...children) {
  return createElement("div", { class: `gloaming gl-${name}`, "data-view": true, tabindex: -1 }, ...children);
}

/**
 * Create a landmark that contains `children`, with the heading `title`.
 * @param {string} title
 * @param {(Child | Child[])[]} children
 */
export function createSection(title, ...children) {
  const heading = createElement("h2.heading", {}, title);
  return createElement("section.section", { key: title, "aria-label": title }, heading, ...children);
}

/**
 * Return the localized text for `key`, with its placeholders replaced from `data`.
 * @param {Pick<Context, "translate">} context
 * @param {string} key Relative to `GLOAMING.Views`.
 * @param {Record<string, string | number>} [data]
 */
export function getViewText(context, key, data = {}) {
  const stringEntries = Object.entries(data).map(([name, value]) => [name, String(value)]);
  return context.translate(`GLOAMING.Views.${key}`, Object.fromEntries(stringEntries));
}

/** Format the field or command `name` as a label: `gm_note` becomes `GM note`. */
export function formatLabel(/** @type {string} */ name) {
  return name.replaceAll("_", " ").replace(/\b(gm|npc)\b|^./g, (letters) => letters.toUpperCase());
}
