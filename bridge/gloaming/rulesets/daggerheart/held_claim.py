"""Allocation of a character's held bonuses between concurrent sheet rolls."""

from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from gloaming.rulesets.daggerheart.hold import Held, build_empty_held, consume_held_items, get_held, store_held
from gloaming.rulesets.daggerheart.invoke import Bonus
from gloaming.rulesets.daggerheart.sheet import Character, Daggerheart
from gloaming.sdk import BoundedText, Signed, about


class ClaimedBonus(Struct, frozen=True, forbid_unknown_fields=True):
    """A held bonus, as the character's view lists it."""

    source: BoundedText
    amount: Signed


class HeldClaim(Struct, frozen=True, forbid_unknown_fields=True):
    """What was held for a roll, and not claimed by an earlier one, when its dice were rolled."""

    bonuses: Annotated[tuple[ClaimedBonus, ...], Meta(max_length=1_000), about("The bonuses in the roll.")] = ()
    priority: Annotated[
        Literal["first", "after-reaction", "none"],
        about(
            "Its claim on the GM's invokes, the aim and the Difficulty: first, second to a reaction roll, or none "
            "because nothing was held or an action roll came first."
        ),
    ] = "none"
    from_table_view: Annotated[
        bool, about("Whether the sources of `bonuses` are from the table's view. If false, they are from the sender's.")
    ] = False


def match_bonuses(play: Daggerheart, actor: Character, claim: HeldClaim) -> tuple[list[Bonus], list[ClaimedBonus]]:
    """Return the held bonuses of `actor` that `claim` names, and the claimed bonuses that are no longer held."""
    can_read_secrets = play.principal.secrets and not claim.from_table_view
    candidates = [
        (bonus.build_modifier(can_read_secrets=can_read_secrets).source, bonus)
        for bonus in get_held(play, actor).bonuses
    ]
    matched, missing = [], []
    for claimed in claim.bonuses:
        same_source = [bonus for source, bonus in candidates if source == claimed.source]
        if not same_source:
            missing.append(claimed)
            continue
        # The amount only breaks ties, because a correction or a replay under other house rules can change it.
        bonus = next((bonus for bonus in same_source if bonus.amount == claimed.amount), same_source[0])
        candidates.remove((claimed.source, bonus))
        matched.append(bonus)
    return matched, missing


def consume_claim(play: Daggerheart, actor: Character, claim: HeldClaim, *, reaction: bool) -> Held:
    """Remove and return the part of what `actor` holds that `claim` covers. The remainder waits for another roll.

    `reaction` is True for a reaction roll, which leaves an aim waiting.
    """
    held = get_held(play, actor)
    bonuses, _ = match_bonuses(play, actor, claim)
    remaining_bonuses = list(held.bonuses)
    for bonus in bonuses:
        remaining_bonuses.remove(bonus)
    consumed = build_empty_held(actor)
    if claim.priority == "first":
        consumed = consume_held_items(play, actor, reaction=reaction)
    elif claim.priority == "after-reaction" and held.aim and not reaction:
        # The reaction roll takes the GM's invokes and leaves the aim.
        consumed = replace(held, raises=())
        store_held(play, replace(build_empty_held(actor), raises=held.raises))
    store_held(play, replace(get_held(play, actor), bonuses=tuple(remaining_bonuses)))
    return replace(consumed, bonuses=tuple(bonuses))
