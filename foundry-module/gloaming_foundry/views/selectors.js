/** Selectors as lists of terms, which an actor picker edits. */

/** @import { State } from "../client/local-types.js" */
/** @import { ActorView } from "../client/types.js" */

/** Return the terms of `selector`, with each name that `state` has replaced by an `id:` term. */
export function parseSelector(/** @type {string} */ selector, /** @type {State} */ state) {
  const findTerm = (/** @type {string} */ name) => {
    const actor = state.actors.values().find((candidate) => candidate.name.toLowerCase() === name.trim().toLowerCase());
    return actor && `id:${actor.id}`;
  };
  // A name may contain a comma.
  const wholeTerm = findTerm(selector);
  if (wholeTerm) return [wholeTerm];
  return selector.split(",").flatMap((term) => findTerm(term) ?? (term.trim() || []));
}

/** Return true if the positive `term` matches `actor`. */
function matchesTerm(/** @type {ActorView} */ actor, /** @type {string} */ term) {
  if (term.startsWith("group:")) return Boolean(actor.groups?.includes(term.slice("group:".length)));
  return term === `id:${actor.id}` || term === "all" || term === (actor.npc ? "npcs" : "party");
}

/** Return true if `terms` select `actor`. */
export function isActorSelected(/** @type {ActorView} */ actor, /** @type {string[]} */ terms) {
  return terms.some((term) => matchesTerm(actor, term)) && !terms.includes(`not:id:${actor.id}`);
}

/** Return `terms`, changed so that they select `actor` only if `isSelected`. */
export function toggleActor(
  /** @type {string[]} */ terms,
  /** @type {ActorView} */ actor,
  /** @type {boolean} */ isSelected,
) {
  const ownTerm = `id:${actor.id}`;
  const otherTerms = terms.filter((term) => term !== ownTerm && term !== `not:${ownTerm}`);
  if (isActorSelected(actor, otherTerms) === isSelected) return otherTerms;
  return [...otherTerms, isSelected ? ownTerm : `not:${ownTerm}`];
}

/**
 * Return `terms`, changed so that they select all of `members` if `isSelected`, and otherwise none of them.
 * @param {string[]} terms
 * @param {string} groupTerm The term that matches `members`.
 * @param {ActorView[]} members
 * @param {boolean} isSelected
 */
export function toggleGroup(terms, groupTerm, members, isSelected) {
  const memberTerms = new Set(members.flatMap(({ id }) => [`id:${id}`, `not:id:${id}`]));
  const otherTerms = terms.filter((term) => term !== groupTerm && !memberTerms.has(term));
  if (isSelected) return [...otherTerms, groupTerm];
  const stillSelected = members.filter((actor) => isActorSelected(actor, otherTerms));
  return [...otherTerms, ...stillSelected.map(({ id }) => `not:id:${id}`)];
}

/** Return `terms` without those that name an actor that `state` no longer has. */
export function pruneTerms(/** @type {string[]} */ terms, /** @type {State} */ state) {
  const remainingTerms = terms.filter((term) => {
    const id = /^(?:not:)?id:(.+)/.exec(term)?.[1];
    return !id || state.actors.has(id);
  });
  return remainingTerms.every((term) => term.startsWith("not:")) ? [] : remainingTerms;
}
