/** The state of a form: its fields, their values, and the command that they make. */

/** @import { ButtonAction, Command, CommandOptions, JsonObject } from "../client/local-types.js" */
/** @import { Argument } from "../client/types.js" */
/** @import { Context, Field, FormSettings } from "./types.js" */
import { getSubjectId, isValidTarget } from "./action-state.js";
import { listChoices } from "./choices.js";
import { formatLabel, getViewText } from "./dom.js";
import { isActorSelected, parseSelector, pruneTerms } from "./selectors.js";

/** A form with no more fields than this folds none of them. */
const MAX_UNFOLDED_COUNT = 2;

/** @type {Argument[]} The GM's options. The prefix keeps their keys apart from a verb's fields of the same name. */
const OPTION_ARGUMENTS = [
  { name: "dice", kind: "number", many: true },
  { name: "note", kind: "text" },
  { name: "force", kind: "flag" },
];
const OPTION_PREFIX = "option.";

/** Return the names of all arguments of the command `verb`, for an action's `ask`. */
export function listArgumentNames(/** @type {string} */ verb, /** @type {Context} */ context) {
  return (context.state.forms[verb]?.arguments ?? []).map((argument) => argument.name);
}

/** Return the arguments in `action.ask` that the user is permitted to supply and that have a form control. */
export function listAskedArguments(/** @type {ButtonAction} */ action, /** @type {Context} */ context) {
  const form = context.state.forms[action.verb];
  const askedArguments = (action.ask ?? [])
    .filter((name) => context.isGm || !form?.gm_fields?.includes(name))
    .flatMap((name) => form?.arguments.find((argument) => argument.name === name) ?? []);
  const derivedFlags = askedArguments.map(({ control }) => control?.other_flag);
  return askedArguments.filter(
    ({ name, kind, control }) => kind !== "data" && !control?.hidden && !derivedFlags.includes(name),
  );
}

/** The values of the form of one action. Each field's value is a flag, or a list of texts. */
export class FormModel {
  /** @type {Map<string, boolean | string[]>} The values by field key, including each field's typed "other" text. */
  values;
  /** Whether the user has changed a value. */
  isEdited = false;
  /** @type {Set<string>} The keys of the fields that had a value other than their default when the form opened. */
  #prefilledKeys = new Set();
  #context;
  #settings;

  /**
   * @param {ButtonAction} action
   * @param {Context} context
   * @param {FormSettings} settings
   */
  constructor(action, context, settings) {
    /** The latest version of the action. */
    this.action = action;
    this.#context = context;
    this.#settings = settings;
    this.values = settings.draft ?? new Map();
    /** @type {JsonObject} */
    const options = { ...settings.options };
    for (const field of this.listFields()) {
      const { name, default: defaultValue } = field.argument;
      const value = field.isOption ? options[name] : (settings.values?.[name] ?? action.preset?.[name]);
      if (value && value !== defaultValue) this.#prefilledKeys.add(field.key);
      if (!this.values.has(field.key)) this.values.set(field.key, this.#getInitialValue(field, value));
    }
  }

  /**
   * Return the verb's fields followed by the GM's options, with their current values and choices.
   * @returns {Field[]}
   */
  listFields() {
    const { action } = this;
    const context = this.#context;
    const askedArguments = listAskedArguments(action, context);
    const whoTerms = /** @type {string[]} */ (this.values.get("who") ?? [action.preset?.who ?? ""]);
    const fields = askedArguments.map((argument) => {
      const { name, control = {} } = argument;
      const isRequired = Boolean(argument.required || action.require?.includes(name));
      const isShown = isRequired || action.show?.includes(name) || askedArguments.length <= MAX_UNFOLDED_COUNT;
      const isPicker = control.picker === "actor" || control.picker === "actors";
      const isSingle = control.picker === "actor" || (name === "who" && (action.single || !context.isGm));
      return {
        ...this.#createField(name, argument, action.labels?.[name] ?? control.label ?? formatLabel(name)),
        hint: action.labels?.[name] ? "" : (control.hint ?? ""),
        isRequired,
        isFolded: Boolean(control.folded) && !isShown && !this.#prefilledKeys.has(name),
        isMultiple: isPicker ? !isSingle : Boolean(argument.many),
        choices: listChoices(argument, action, whoTerms, context),
        actors: isPicker ? this.#listTargets(name) : null,
      };
    });
    const hasOptions = context.isGm && !context.state.forms[action.verb]?.query;
    const options = (hasOptions ? OPTION_ARGUMENTS : []).map((argument) => {
      const key = `${OPTION_PREFIX}${argument.name}`;
      return {
        ...this.#createField(key, argument, getViewText(context, `Form.${argument.name}.Label`)),
        hint: getViewText(context, `Form.${argument.name}.Help`),
        isOption: true,
        isFolded: !this.#prefilledKeys.has(key) && !this.#settings.showsOptions,
      };
    });
    return [...fields, ...options];
  }

  /** Set the value of the field `key`. */
  setValue(/** @type {string} */ key, /** @type {boolean | string[]} */ value) {
    this.values.set(key, value);
    this.isEdited = true;
  }

  /**
   * Return the command and the options that `fields` describe.
   * @param {Field[]} fields
   * @returns {[Command, CommandOptions]}
   */
  buildRequest(fields) {
    /** @type {[JsonObject, JsonObject]} */
    const [command, options] = [{ ...this.action.preset }, {}];
    for (const field of fields) {
      const { name, control } = field.argument;
      const [target, value] = [field.isOption ? options : command, readValue(field)];
      const prefix = this.action.prefixes?.[name];
      // A visible field overrides its preset, even if it has been cleared.
      if (value === undefined) delete target[name];
      else target[name] = prefix && field.otherText ? `${prefix}${value}` : value;
      if (control?.other_flag && value && !field.choices.has(String(value))) target[control.other_flag] = true;
    }
    return [{ ...command, type: this.action.verb }, options];
  }

  /** @returns {Field} */
  #createField(/** @type {string} */ key, /** @type {Argument} */ argument, /** @type {string} */ label) {
    const value = this.values.get(key) ?? [];
    const isPicker = argument.control?.picker?.startsWith("actor");
    return {
      key,
      argument,
      label,
      hint: "",
      isChecked: value === true,
      texts: !Array.isArray(value) ? [] : isPicker ? pruneTerms(value, this.#context.state) : value,
      otherText: String(this.values.get(`${key} other`) ?? ""),
      isOption: false,
      isRequired: false,
      isFolded: false,
      isMultiple: Boolean(argument.many),
      choices: new Map(),
      actors: null,
    };
  }

  /** Return the actors that the selector field `name` may pick: the party first, or for a target the other side. */
  #listTargets(/** @type {string} */ name) {
    const { state, isGm, ownsActor } = this.#context;
    const needsOwnership = name === "who" && !isGm && state.forms[this.action.verb]?.access !== "anyone";
    const excludedId = name === "against" ? getSubjectId(this.action) : "";
    const areNpcsFirst = excludedId && !state.actors.get(excludedId)?.npc;
    return [...state.actors.values()]
      .filter((actor) => isValidTarget(actor, this.action.targets?.[name]) && actor.id !== excludedId)
      .filter((actor) => !needsOwnership || ownsActor(actor.id))
      .sort((a, b) => (Number(Boolean(a.npc)) - Number(Boolean(b.npc))) * (areNpcsFirst ? -1 : 1));
  }

  /** Return the first value of `field`: `value`, or else its default, or else the only valid one if it is required. */
  #getInitialValue(/** @type {Field} */ field, /** @type {unknown} */ value) {
    const { argument, actors, choices, isRequired, isMultiple } = field;
    if (argument.kind === "flag") return Boolean(value ?? argument.default);
    const texts = [value ?? (actors || choices.size ? argument.default : null) ?? []].flat().map(String);
    if (actors) {
      const terms = parseSelector(texts.join(), this.#context.state);
      if (!terms.length) return isRequired && actors.length === 1 && !choices.size ? [`id:${actors[0].id}`] : [];
      if (isMultiple && !this.action.targets?.[argument.name]) return terms;
      // A selection from the cast may include actors that are invalid here, or several where one is expected.
      const selectedIds = actors.filter((actor) => isActorSelected(actor, terms)).map(({ id }) => `id:${id}`);
      if (terms.length === 1 && !/^(id:|party$|npcs$|all$)/.test(terms[0])) return terms;
      return isMultiple || selectedIds.length === 1 ? selectedIds : [];
    }
    const findChoice = (/** @type {string} */ text) =>
      choices.keys().find((choice) => choice.toLowerCase() === text.toLowerCase()) ?? text;
    if (texts.some(Boolean)) return texts.map(findChoice);
    if (isRequired && choices.size === 1 && (argument.control?.closed || argument.kind === "choice")) {
      return [...choices.keys()];
    }
    const startsAtMinimum = isRequired && argument.kind === "number" && !choices.size && !isMultiple;
    return startsAtMinimum ? [String(Math.max(argument.min ?? 1, 1))] : [];
  }
}

/** Return the value of `field` as the daemon expects it, or undefined if it is blank or at its default. */
export function readValue(/** @type {Field} */ field) {
  const { argument, actors, isChecked, texts, otherText, isMultiple } = field;
  if (argument.kind === "flag") {
    return isChecked === Boolean(argument.default) && !field.isRequired ? undefined : isChecked;
  }
  if (actors) {
    const isEmptyGroup =
      texts.some((term) => term.startsWith("not:")) && !actors.some((a) => isActorSelected(a, texts));
    return isEmptyGroup ? undefined : texts.join() || undefined;
  }
  const isNumeric = argument.kind === "number";
  const separator = isNumeric ? /[\s,]+/ : "\n";
  const items = [...texts, otherText]
    .flatMap((text) => (isMultiple ? text.split(separator) : text))
    .map((text) => text.trim())
    .filter(Boolean)
    .map(
      (text) => argument.choices?.find((choice) => String(choice) === text) ?? (isNumeric ? parseNumber(text) : text),
    );
  return isMultiple && items.length ? items : items[0];
}

/** Return `text` as a number, or unchanged if it is not one, so that the daemon reports the error. */
function parseNumber(/** @type {string} */ text) {
  const number = Number(text.replace("−", "-"));
  return Number.isNaN(number) ? text : number;
}
