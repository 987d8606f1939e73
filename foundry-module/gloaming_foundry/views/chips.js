/** A group of radio buttons or checkboxes that are drawn as chips. */

/** @import { Child } from "./dom.js" */
/** @import { Context, Field } from "./types.js" */
import { createElement, getViewText } from "./dom.js";
import { useState } from "./mount.js";

/** A longer list has a search field, and shows only this many of its matches. */
const MAX_CHIP_COUNT = 30;

/**
 * @typedef {object} Chip
 * @property {string} value
 * @property {string} label
 * @property {boolean} isChecked
 * @property {(isChecked: boolean) => void} onToggle
 * @property {boolean} [isGroup] Whether it stands for several of the other chips.
 */

/**
 * Render `chips` as the control of `field`, followed by `trailingContent`.
 * @param {Field} field
 * @param {Chip[]} chips
 * @param {{isMissing: boolean, trailingContent?: Child}} options `isMissing` makes the browser block a submit.
 * @param {Context} context
 */
export function renderChipGroup(field, chips, { isMissing, trailingContent }, context) {
  const [search, setSearch] = useState(`search ${field.key}`, "");
  const searchTerm = search.trim().toLowerCase();
  const matchingChips = chips.filter(({ label }) => label.toLowerCase().includes(searchTerm));
  const omittedCount = matchingChips.length - MAX_CHIP_COUNT;
  const searchLabel = getViewText(context, "Form.Search");
  const renderChip = (/** @type {Chip} */ { value, label, isChecked, onToggle, isGroup }) =>
    createElement(
      "label.chip",
      { key: value, "data-group": isGroup },
      createElement("input", {
        type: field.isMultiple ? "checkbox" : "radio",
        name: field.key,
        value,
        checked: isChecked,
        required: isMissing,
        onchange: (/** @type {{target: HTMLInputElement}} */ event) => onToggle(event.target.checked),
      }),
      createElement("span", {}, label),
    );
  return createElement(
    "fieldset.field",
    { key: field.key, "data-name": field.key, "data-wide": true },
    createElement("legend", {}, field.label),
    chips.length > MAX_CHIP_COUNT &&
      createElement("input", {
        type: "search",
        "aria-label": searchLabel,
        placeholder: searchLabel,
        oninput: (/** @type {{target: HTMLInputElement}} */ event) => setSearch?.(event.target.value),
      }),
    createElement("div.chips", {}, matchingChips.slice(0, MAX_CHIP_COUNT).map(renderChip), trailingContent),
    omittedCount > 0 && createElement("small.hint", {}, getViewText(context, "Form.Omitted", { count: omittedCount })),
    !chips.length && !trailingContent
      ? createElement("small.hint", {}, getViewText(context, "Form.NoChoices"))
      : field.hint && createElement("small.hint", {}, field.hint),
  );
}
