/** The suggested values of form fields. */

/** @import { ButtonAction } from "../client/local-types.js" */
/** @import { Argument } from "../client/types.js" */
/** @import { Context } from "./types.js" */
import { formatLabel } from "./dom.js";
import { isActorSelected } from "./selectors.js";

/**
 * Return the labels of the values to suggest for `argument` in the form of `action`, by value.
 * @param {Argument} argument
 * @param {ButtonAction} action
 * @param {string[]} whoTerms The form's current `who`.
 * @param {Context} context
 * @returns {Map<string, string>}
 */
export function listChoices(argument, action, whoTerms, { state }) {
  if (argument.control?.picker === "held_conditions") {
    const actors = state.actors.values().filter((actor) => actor.conditions && isActorSelected(actor, whoTerms));
    return new Map(actors.flatMap((actor) => actor.conditions ?? []).map(({ name, label }) => [name, label]));
  }
  const actionChoices = convertChoices(action.choices?.[argument.name]);
  if (argument.kind === "choice") {
    return actionChoices.size ? actionChoices : convertChoices(argument.choices?.map(String));
  }
  // The table's choices go by name, which a number may share with a text: a pool of dice is not a meter.
  const tableChoices = [...convertChoices(state.table?.choices[argument.name])].filter(
    ([value]) => argument.kind !== "number" || Number.isInteger(Number(value)),
  );
  const sharedChoices = new Map([...convertChoices(argument.control?.options), ...tableChoices]);
  // If the action's choices are a subset of the shared ones, they replace them. Otherwise the two are combined.
  const isSubset = actionChoices.size > 0 && actionChoices.keys().every((value) => sharedChoices.has(value));
  if (!isSubset) return new Map([...actionChoices, ...sharedChoices]);
  return new Map(actionChoices.keys().map((value) => [value, sharedChoices.get(value) ?? value]));
}

/** Return `choices`, a list of values or an object of labels, as labels by value. */
function convertChoices(/** @type {string[] | Record<string, string>} */ choices = []) {
  if (!Array.isArray(choices)) return new Map(Object.entries(choices));
  // Only an identifier is reformatted. Any other value is text that a user wrote.
  return new Map(choices.map((value) => [value, /^[a-z][a-z_ ]+$/.test(value) ? formatLabel(value) : value]));
}
