"""A Challenge or a Save before it is rolled: its dice, and the validation of the roll and its Boost."""

from typing import Annotated

from msgspec import Struct

from gloaming.rulesets.lens.brace import BRACES, KNOCKOUTS
from gloaming.rulesets.lens.rules import AFFLICTED, BOOST, CHALLENGE, FALLEN, TIERS
from gloaming.rulesets.lens.sheet import (
    POOLS,
    TRAININGS,
    Ability,
    Character,
    Lens,
    Pool,
    Talent,
    Training,
    format_actor_error,
)
from gloaming.rulesets.lens.withering import AFFLICTIONS
from gloaming.sdk import (
    CommandRefusedError,
    Count,
    ErrorCode,
    Name,
    Positive,
    Violation,
    about,
    enforce_rules,
    form_field,
    format_count,
    match_name,
    normalize_name,
    read_number,
)

DIE_TIERS = (2, 4, 6, 8, 10, 12)
TARGETS = {"easy": 2, "moderate": 4, "tricky": 6, "challenging": 8, "foolhardy": 10, "absurd": 12}

Target = Annotated[
    Name | int,
    about("The target number, or its name: easy 2, moderate 4, tricky 6, challenging 8, foolhardy 10, absurd 12."),
]
Boost = Annotated[
    Count,
    about("Points that raise every die a tier each: up to 2 on a Challenge, 4 on a Save."),
    form_field(hint="Each raises every die a tier.", folded=False),
]


class Attempt(Struct, frozen=True):
    """A Challenge or a Save that has not been rolled yet."""

    title: str
    pool: Pool
    is_save: bool
    #: The sides of each die before any tier shift, the talent die first.
    base_dice: tuple[int, ...]
    #: The number of tiers that each condition, and Karma, subtracts.
    tier_penalties: dict[str, int]

    @property
    def max_boost(self) -> int:
        """The maximum Boost: 4 for a Save and 2 for a Challenge."""
        return 4 if self.is_save else 2

    def compute_dice(self, boost: int) -> tuple[int, ...]:
        """Return the sides of each die after `boost` and the penalties, clamped to DIE_TIERS."""
        shift, max_index = boost - sum(self.tier_penalties.values()), len(DIE_TIERS) - 1
        return tuple(DIE_TIERS[min(max(DIE_TIERS.index(sides) + shift, 0), max_index)] for sides in self.base_dice)

    def describe_tier_shifts(self, boost: int) -> tuple[str, ...]:
        """Return a note with the base dice and the shifts by `boost` and the penalties, or () if there are none."""
        shifts = [f"Boost {format_count(boost, 'tier')} up"] if boost else []
        shifts += [f"{source} {format_count(tiers, 'tier')} down" for source, tiers in self.tier_penalties.items()]
        return (f"From {format_dice(self.base_dice)}: {', '.join(shifts)}",) if shifts else ()


def format_dice(dice: tuple[int, ...]) -> str:
    """Return `dice`, which holds the sides of each die, as text such as "d8,d6,d6"."""
    return ",".join(f"d{sides}" for sides in dice)


def parse_target(user_input: str | int) -> int:
    """Return the target number that `user_input` gives by name or number.

    Raise CommandRefusedError if it is invalid.
    """
    if isinstance(user_input, str) and user_input[0].isalpha():
        return TARGETS[match_name(user_input, TARGETS, "difficulty")]
    return read_number(str(user_input), "The target number", Positive)


def plan_save(play: Lens, actor: Character, user_input: str) -> Attempt:
    """Return the Save of `actor` for the pool that `user_input` matches. Raise CommandRefusedError if none does."""
    pool = match_name(user_input, POOLS, "pool")
    dice = (play.house.campaign_type.save_die,) * 3
    return Attempt(f"{pool.capitalize()} Save", pool, True, dice, _get_tier_penalties(play, actor, pool))


def plan_challenge(
    play: Lens, actor: Character, user_input: str, talent: Talent | None, training: Training | None
) -> Attempt:
    """Return the Challenge of `actor` for the pool or ability that `user_input` matches.

    `talent` and `training` override the ability's. Raise CommandRefusedError if there is no match, or if a Fall
    prevents the Challenge.
    """
    candidates: dict[str, Ability] = {pool: Ability(pool) for pool in POOLS}
    # The suggestions for a mistyped name must not list an NPC's abilities if the principal cannot read its sheet.
    candidates |= {
        name: ability
        for name, ability in actor.abilities.items()
        if play.reads(actor) or normalize_name(name) == normalize_name(user_input)
    }
    name = match_name(user_input, candidates, "pool or ability")
    ability = candidates[name]
    enforce_rules(play, find_challenge_violation(actor, ability.pool))
    # Each level of training is a tier, from Novice at d4.
    level = TRAININGS.index(training or ability.training)
    dice = (int((talent or ability.talent)[1:]), *([DIE_TIERS[level]] * 2 if level else ()))
    title = f"{name.capitalize()} Challenge" if name in POOLS else f"{name} ({ability.pool.capitalize()})"
    return Attempt(title, ability.pool, False, dice, _get_tier_penalties(play, actor, ability.pool))


def find_challenge_violation(actor: Character, pool: Pool) -> Violation | None:
    """Return the violation if a Fall prevents `actor` from making a Challenge with `pool`, and otherwise None."""
    return _find_fall_violation(actor, pool, "Challenge")


def find_spend_violation(actor: Character, pool: str) -> Violation | None:
    """Return the violation if a Fall prevents `actor` from spending `pool`, which may be Void or a custom meter."""
    return _find_fall_violation(actor, pool, "spending")


def _find_fall_violation(actor: Character, pool: str, action: str) -> Violation | None:
    """Return the violation if a Fall prevents `actor` from using `pool` for `action`, a noun for the message."""
    for fallen_pool, knockout in KNOCKOUTS.items():
        if knockout.name in actor.conditions and (fallen_pool != "spirit" or pool == "spirit"):
            blocked_action = f"Spirit {action}" if fallen_pool == "spirit" else action
            return Violation(
                FALLEN,
                f"{actor.name} is {knockout.name.capitalize()}: no {blocked_action} until the scene ends, only Saves.",
            )
    return None


def find_boost_violation(play: Lens, actor: Character, attempt: Attempt, boost: int) -> Violation | None:
    """Return the violation that a Boost of `boost` points on `attempt` would cause, or None."""
    for pool in (attempt.pool, "luck"):
        if (name := AFFLICTIONS[pool].name) in actor.conditions:
            rolls = "any roll" if pool == "luck" else f"{pool.capitalize()} rolls"
            return Violation(
                AFFLICTED, f"{actor.name} cannot Boost {rolls} until the GM clears {play.game.label(name)}."
            )
    if len(attempt.base_dice) == 1:
        return Violation(
            CHALLENGE,
            format_actor_error(play, actor, "is unskilled at this, and a Boost needs at least Novice training."),
        )
    if boost > attempt.max_boost:
        kind = "Save" if attempt.is_save else "Challenge"
        return Violation(BOOST, f"A {kind} takes a Boost of at most {attempt.max_boost}, not {boost}.")
    if attempt.compute_dice(boost) == attempt.compute_dice(0):
        dice = format_dice(attempt.compute_dice(0))
        return Violation(
            TIERS,
            format_actor_error(play, actor, f"rolls {dice} with or without a Boost of {boost}, so it would be wasted."),
        )
    return None


def plan_attempt(
    play: Lens,
    actor: Character,
    user_input: str,
    boost: int,
    *,
    save: bool,
    talent: Talent | None,
    training: Training | None,
) -> Attempt:
    """Return the validated Save, if `save` is set, or Challenge of `actor` for the pool or ability in `user_input`.

    Raise CommandRefusedError if a Save has `talent` or `training`, or if the rules forbid the roll or `boost`.
    """
    if save and (talent or training):
        raise CommandRefusedError(
            ErrorCode.INVALID, "A Save rolls the campaign's dice, so it takes no --talent or --training."
        )
    attempt = plan_save(play, actor, user_input) if save else plan_challenge(play, actor, user_input, talent, training)
    if boost:
        enforce_rules(play, find_boost_violation(play, actor, attempt, boost))
    return attempt


def _get_tier_penalties(play: Lens, actor: Character, pool: Pool) -> dict[str, int]:
    """Return the tiers that each Brace condition and Karma subtract from the `pool` rolls of `actor`, if not 0."""
    affected_pools = {"body": "body", "mind": play.house.confused, "spirit": "spirit", "luck": pool}
    names = [brace.name for braced_pool, brace in BRACES.items() if affected_pools[braced_pool] == pool]
    tiers = {name.capitalize(): actor.conditions.get(name, 0) for name in names} | {"Karma": actor.karma}
    return {source: count for source, count in tiers.items() if count}
