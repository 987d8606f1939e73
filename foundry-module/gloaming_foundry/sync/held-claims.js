/** Reserves what a character holds for one sheet roll at a time, from its dice until the view shows its entry. */

/** @import { State } from "../client/local-types.js" */
/** @import { SheetRoll, Term } from "../foundry/foundryborne.js" */

/**
 * The `held` field of a report.
 * @typedef {{bonuses: Term[], priority: "first" | "after-reaction" | "none", from_table_view?: boolean}} Claim
 */

/** A reservation ends after this long, since the system calls no hook when creating a roll's message throws. */
const RESERVATION_TIMEOUT_MS = 10_000;

/** Return true if `claim` is certain to consume something that is held. */
export function consumesHeldBonus(/** @type {Claim} */ claim) {
  return claim.priority === "first" || claim.bonuses.length > 0;
}

/** The reservations of held bonuses by sheet rolls that are in progress. */
export class HeldClaims {
  /** @type {(roll: SheetRoll) => State} */ #getState;
  /** @type {WeakMap<SheetRoll, Claim>} */ #claims = new WeakMap();
  /** @type {Map<SheetRoll, number>} Each roll with a reservation, and the number of the entry that ends it. */
  #reservations = new Map();

  /** @param {(roll: SheetRoll) => State} getState Returns the view from which a roll's bonuses are read. */
  constructor(getState) {
    this.#getState = getState;
  }

  /**
   * Return what the character of `roll` holds, less what other rolls have reserved.
   * @param {SheetRoll} roll
   * @returns {Claim}
   */
  findAvailableClaim(roll) {
    const { actors, audience, entry } = this.#getState(roll);
    const held = actors.get(roll.characterId)?.sheet?.find((widget) => widget.widget === "roll");
    if (!held) return { bonuses: [], priority: "none" };
    const earlierRolls = [...this.#reservations].flatMap(([otherRoll, endEntry]) =>
      otherRoll.characterId === roll.characterId && entry < endEntry && !otherRoll.isCancelled ? [otherRoll] : [],
    );
    const bonuses = [...(held.modifiers ?? [])];
    for (const { source, amount } of earlierRolls.flatMap((otherRoll) => this.getClaim(otherRoll).bonuses)) {
      const index = bonuses.findIndex((bonus) => bonus.source === source && bonus.amount === amount);
      if (index >= 0) bonuses.splice(index, 1);
    }
    const claim = { bonuses, from_table_view: audience === "table" };
    if (!earlierRolls.length) return { ...claim, priority: "first" };
    return { ...claim, priority: earlierRolls.every((otherRoll) => otherRoll.isReaction) ? "after-reaction" : "none" };
  }

  /**
   * Reserve for `roll` what `findAvailableClaim` returns, and return it.
   * @param {SheetRoll} roll
   * @returns {Claim}
   */
  reserveClaim(roll) {
    const claim = this.findAvailableClaim(roll);
    this.#claims.set(roll, claim);
    if (claim.priority !== "none" || claim.bonuses.length) {
      this.#reservations.set(roll, Infinity);
      setTimeout(() => this.#reservations.delete(roll), RESERVATION_TIMEOUT_MS);
    }
    return claim;
  }

  /**
   * Return the claim that `reserveClaim` made for `roll`, even after its reservation has ended, or else an empty claim.
   * @param {SheetRoll} roll
   * @returns {Claim}
   */
  getClaim(roll) {
    return this.#claims.get(roll) ?? { bonuses: [], priority: "none" };
  }

  /**
   * End the reservation of `roll`.
   * @param {SheetRoll} roll
   * @param {number} entryNumber The roll's journal entry, or 0 if it has none. A response can arrive before the view
   *   that it changed, so the reservation lasts until the store has reached this entry.
   */
  releaseClaim(roll, entryNumber = 0) {
    if (this.#reservations.has(roll)) this.#reservations.set(roll, entryNumber);
  }
}
