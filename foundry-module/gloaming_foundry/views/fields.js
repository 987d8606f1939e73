/** A form control for each kind of argument. The daemon validates the values. */

/** @import { Chip } from "./chips.js" */
/** @import { Context, Field } from "./types.js" */
import { createUniqueId } from "../client/connection.js";
import { listActorChips } from "./actor-picker.js";
import { renderChipGroup } from "./chips.js";
import { createElement, getViewText } from "./dom.js";
import { readValue } from "./form-model.js";
import { useState } from "./mount.js";

/** @typedef {(key: string, value: boolean | string[]) => void} SetValue */
/** @typedef {{target: HTMLInputElement}} FieldEvent */

/**
 * Render the labelled control of `field`.
 * @param {Field} field
 * @param {SetValue} setValue
 * @param {Context} context
 */
export function renderField(field, setValue, context) {
  const { key, argument, actors, choices } = field;
  if (actors || choices.size || argument.control?.picker) return renderChoiceField(field, setValue, context);
  const [storedId, setId] = useState(`id ${key}`, "");
  const id = storedId || `gl-${createUniqueId()}`;
  if (!storedId) setId?.(id);
  const hint = field.hint && createElement("small.hint", { id: `${id}-hint` }, field.hint);
  const label = createElement("label", { for: id }, field.label);
  const attributes = { id, name: key, "aria-describedby": hint ? hint.id : null };
  const fieldAttributes = { key, "data-name": key };
  if (argument.kind === "flag") {
    const onchange = (/** @type {FieldEvent} */ event) => setValue(key, event.target.checked);
    const checkbox = createElement("input", { ...attributes, type: "checkbox", checked: field.isChecked, onchange });
    return createElement("div.field.flag", fieldAttributes, checkbox, label, hint);
  }
  const isStepper = argument.kind === "number" && !field.isMultiple;
  // A text item may contain a comma, so a list of texts has one item per line.
  const isMultiline = field.isMultiple && argument.kind !== "number";
  const text = field.texts.join(isMultiline ? "\n" : ", ");
  const inputAttributes = {
    ...attributes,
    required: field.isRequired,
    autocomplete: "off",
    oninput: (/** @type {FieldEvent} */ event) => setValue(key, [event.target.value]),
  };
  const control = isStepper
    ? renderNumberStepper(field, inputAttributes, setValue, context)
    : isMultiline
      ? createElement(
          "textarea",
          { ...inputAttributes, rows: 2, placeholder: getViewText(context, "Form.OnePerLine") },
          text,
        )
      : createElement("input", { ...inputAttributes, value: text, pattern: field.isRequired && ".*\\S.*" });
  return createElement("div.field", { ...fieldAttributes, "data-wide": !isStepper }, label, control, hint);
}

/**
 * Render a number input with `attributes`, between − and + buttons. Its arrow keys do the same, so Tab skips them.
 * @param {Field} field
 * @param {import("./dom.js").Attributes} attributes
 * @param {SetValue} setValue
 * @param {Context} context
 */
function renderNumberStepper({ key, label, texts, argument }, attributes, setValue, context) {
  const { min, max } = argument;
  const defaultText = String(argument.default ?? "");
  const renderButton = (/** @type {number} */ step, /** @type {string} */ symbol, /** @type {string} */ textKey) =>
    createElement(
      "button.step",
      {
        type: "button",
        tabindex: -1,
        "aria-label": getViewText(context, textKey, { label }),
        onclick(/** @type {{currentTarget: HTMLElement}} */ { currentTarget }) {
          // The input is ahead of `texts` if two presses fall in one frame.
          const input = /** @type {HTMLInputElement} */ (currentTarget.parentElement?.querySelector("input"));
          const number = Number(input.value || defaultText) + step;
          input.value = String(Math.min(Math.max(number, min ?? number), max ?? Number.POSITIVE_INFINITY));
          setValue(key, [input.value]);
        },
      },
      symbol,
    );
  return createElement(
    "div.stepper",
    {},
    renderButton(-1, "−", "Form.Decrease"),
    createElement("input", {
      ...attributes,
      type: "number",
      min,
      max,
      value: texts[0] ?? "",
      placeholder: defaultText,
    }),
    renderButton(1, "+", "Form.Increase"),
  );
}

/**
 * Render the chips of `field`, and a text input for another value unless its choices are closed.
 * @param {Field} field
 * @param {SetValue} setValue
 * @param {Context} context
 */
function renderChoiceField(field, setValue, context) {
  const { key, argument, actors, texts, isMultiple, isRequired } = field;
  const setTexts = (/** @type {string[]} */ newTexts) => {
    setValue(key, newTexts);
    if (!isMultiple) setValue(`${key} other`, []);
  };
  /** @type {Chip[]} */
  const chips = actors
    ? listActorChips(field, actors, setTexts, context)
    : [...new Set([...field.choices.keys(), ...texts])].map((value) => ({
        value,
        label: field.choices.get(value) ?? value,
        isChecked: texts.includes(value),
        onToggle: (isChecked) =>
          setTexts(isMultiple ? [...texts.filter((text) => text !== value), ...(isChecked ? [value] : [])] : [value]),
      }));
  const isBlank = readValue(field) === undefined;
  if (!isMultiple && !isRequired && !argument.default && chips.length) {
    const label = getViewText(context, "Form.None");
    chips.unshift({ value: "", label, isChecked: isBlank, onToggle: () => setTexts([]) });
  }
  const isOpen = !actors && argument.kind !== "choice" && !argument.control?.closed;
  const otherInput =
    isOpen &&
    createElement("input.other", {
      name: `${key}.other`,
      type: argument.kind === "number" ? "number" : "text",
      value: field.otherText,
      autocomplete: "off",
      "aria-label": getViewText(context, "Form.OtherOf", { label: field.label }),
      placeholder: getViewText(context, "Form.Other"),
      oninput(/** @type {FieldEvent} */ event) {
        if (!isMultiple) setValue(key, []);
        setValue(`${key} other`, [event.target.value]);
      },
    });
  return renderChipGroup(field, chips, { isMissing: isRequired && isBlank, trailingContent: otherInput }, context);
}
