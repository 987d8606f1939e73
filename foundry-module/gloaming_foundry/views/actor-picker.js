/** The form control that picks characters. */

/** @import { ActorView } from "../client/types.js" */
/** @import { Chip } from "./chips.js" */
/** @import { Context, Field } from "./types.js" */
import { getViewText } from "./dom.js";
import { isActorSelected, toggleActor, toggleGroup } from "./selectors.js";

const KNOWN_TERM_PATTERN = /^((not:)?id:|party$|npcs$|all$)/;

/**
 * Return the chips of the selector `field`: its groups, its actors, and any term that matches neither.
 * @param {Field} field
 * @param {ActorView[]} actors The valid targets.
 * @param {(terms: string[]) => void} setTerms
 * @param {Context} context
 * @returns {Chip[]}
 */
export function listActorChips({ texts: terms, isMultiple, choices }, actors, setTerms, context) {
  const groupChips = isMultiple ? listGroupChips(terms, actors, setTerms, context) : [];
  const actorChips = actors.map((actor) => ({
    value: `id:${actor.id}`,
    label: actor.name,
    isChecked: isActorSelected(actor, terms),
    onToggle: (/** @type {boolean} */ isChecked) =>
      setTerms(isMultiple ? toggleActor(terms, actor, isChecked) : [`id:${actor.id}`]),
  }));
  // An amended command may hold a typed term, such as part of a name, which only the daemon can resolve.
  const typedTerms = terms.filter(
    (term) => !KNOWN_TERM_PATTERN.test(term) && !groupChips.some(({ value }) => value === term),
  );
  const otherChips = [...new Set([...choices.keys(), ...typedTerms])].map((term) => ({
    value: term,
    label: choices.get(term) ?? term,
    isChecked: terms.includes(term),
    onToggle: (/** @type {boolean} */ isChecked) =>
      setTerms(isChecked ? [term] : terms.filter((otherTerm) => otherTerm !== term)),
  }));
  return [...groupChips, ...otherChips, ...actorChips];
}

/**
 * Return a chip for the party, the NPCs and each named group that has several members, all of them among `actors`.
 * @param {string[]} terms
 * @param {ActorView[]} actors
 * @param {(terms: string[]) => void} setTerms
 * @param {Context} context
 * @returns {Chip[]}
 */
function listGroupChips(terms, actors, setTerms, context) {
  /** @type {Map<string, {label: string, members: ActorView[]}>} */
  const groupsByTerm = new Map([
    ["party", { label: getViewText(context, "Roster.Party"), members: [] }],
    ["npcs", { label: getViewText(context, "Roster.Npcs"), members: [] }],
  ]);
  for (const actor of context.state.actors.values()) {
    groupsByTerm.get(actor.npc ? "npcs" : "party")?.members.push(actor);
    for (const label of actor.groups ?? []) {
      const group = groupsByTerm.get(`group:${label}`) ?? { label, members: [] };
      group.members.push(actor);
      groupsByTerm.set(`group:${label}`, group);
    }
  }
  const validActors = new Set(actors);
  return [...groupsByTerm].flatMap(([term, { label, members }]) => {
    if (members.length < 2 || !members.every((actor) => validActors.has(actor))) return [];
    return {
      value: term,
      label,
      isGroup: true,
      isChecked: members.every((actor) => isActorSelected(actor, terms)),
      onToggle: (isChecked) => setTerms(toggleGroup(terms, term, members, isChecked)),
    };
  });
}
