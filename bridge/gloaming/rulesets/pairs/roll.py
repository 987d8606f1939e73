"""Rolling an Aspect: called by the GM, attempted by a player, or taken as an action in a conflict."""

from typing import Annotated

from msgspec.structs import replace

from gloaming.rulesets.pairs import aspects
from gloaming.rulesets.pairs.difficulty import DifficultyArgument, format_difficulty, parse_difficulty
from gloaming.rulesets.pairs.pool import Check, CheckKind, build_dice_pool
from gloaming.rulesets.pairs.rules import ACTION, ATTEMPT, D20, POOL
from gloaming.rulesets.pairs.sheet import Character, Pairs, SmallCount
from gloaming.rulesets.pairs.turn import add_load, find_action_violation
from gloaming.sdk import (
    Die,
    Modifier,
    Name,
    RollResult,
    Usage,
    Value,
    Verb,
    Violation,
    Who,
    about,
    drop_die,
    enforce_rules,
    form_field,
    rolls,
    select,
    sum_dice,
)

HEADLINES: dict[CheckKind, str] = {"called": "Called roll", "attempt": "Attempt", "action": "Action"}


class AspectRoll(rolls.Roll, frozen=True, kw_only=True, tag="roll"):
    """A character's latest roll."""

    #: The Aspect's display name at the time of the roll.
    title: str
    kind: CheckKind
    dice: tuple[Die, ...]
    modifiers: tuple[Modifier, ...]
    vs: int | None
    note: str

    @property
    def total(self) -> int:
        """The sum of the kept dice and the modifiers."""
        return sum_dice(self.dice) + sum(modifier.amount for modifier in self.modifiers)

    def result(self) -> RollResult:
        """Return the roll's widget, which has an outcome only if `vs` is set."""
        result = RollResult(self.title, self.dice, self.modifiers, self.total, notes=(self.note,))
        if self.vs is None:
            return result
        success = self.total >= self.vs
        outcome = "success" if success else "failure"
        return replace(result, against=format_difficulty(self.vs), outcome=outcome, success=success)

    def fields(self) -> dict[str, Value]:
        """Return the fields that `get roll FIELD` reads."""
        success = self.result().success
        return {
            "aspect": self.title,
            "kind": self.kind,
            "dice": ",".join(f"d{die.sides}" for die in self.dice),
            "faces": ",".join(str(die.face) for die in self.dice),
            "total": self.total,
            "vs": self.vs or "none",
            "success": "none" if success is None else success,
        }


class CheckArguments(Verb, frozen=True):
    """The arguments that `ask`, `roll` and `odds` share."""

    who: Who
    aspect: Annotated[
        Name,
        about("An Aspect such as agility, or its pair such as str+dex. `show WHO` lists them."),
        form_field(hint="", closed=True),
    ]
    vs: DifficultyArgument = None
    advantage: Annotated[
        SmallCount, about("How many advantages. Each adds a die."), form_field("Advantages", hint="", folded=False)
    ] = 0
    disadvantage: Annotated[
        SmallCount,
        about("How many disadvantages. Each takes a die."),
        form_field("Disadvantages", hint="", folded=False),
    ] = 0

    def build_called_check(self, play: Pairs) -> Check:
        """Return the check that these arguments describe, as a roll that the GM calls."""
        aspect = aspects.find_aspect(play.house, self.aspect)
        return Check(aspect, parse_difficulty(self.vs), self.advantage, self.disadvantage)


class RollArguments(CheckArguments, frozen=True):
    """The arguments that `roll` and `odds` share."""

    attempt: Annotated[bool, about("The player starts it, so the Aspect must be above 0.")] = False
    action: Annotated[bool, about("An action in a conflict: Load takes dice, and then grows by the cost.")] = False
    cost: Annotated[SmallCount | None, about("What the action adds to Load, if not 1.")] = None

    def build_check(self, play: Pairs) -> Check:
        """Return the check that these arguments describe, with the kind that the flags and the principal determine.

        Raises:
            CommandRefusedError: If `cost` is given without `action`.
        """
        if self.action:
            return replace(self.build_called_check(play), kind="action", cost=1 if self.cost is None else self.cost)
        if self.cost is not None:
            raise ACTION.broken("Only an action has a cost. Add --action, or leave out --cost.")
        return replace(
            self.build_called_check(play), kind="called" if play.principal.gm and not self.attempt else "attempt"
        )


class Roll(RollArguments, frozen=True, tag="roll"):
    """Roll an Aspect. From the GM it is a called roll, unless it is an --attempt or an --action."""

    usage = Usage("who aspect", "roll kit agility --vs 8", access="owner", onstage=True)

    def resolve(self, play: Pairs) -> None:
        """Validate and roll the check for each actor that `who` selects."""
        check = self.build_check(play)
        play.announce(HEADLINES[check.kind])
        for actor in select(play, self.who):
            validate_check(play, actor, check)
            make_roll(play, actor, check)


def find_attempt_violation(play: Pairs, actor: Character, aspect: str) -> Violation | None:
    """Return the violation if the value of `aspect` is too low for `actor` to attempt a roll, and otherwise None."""
    value = aspects.compute_value(actor, aspect)
    if value > 0 or play.house.dice == "d20":
        return None
    name = aspects.get_aspect_name(play.house, aspect)
    if not play.reads(actor):
        return Violation(ATTEMPT, f"{actor.name} cannot attempt that with {name}.")
    return Violation(
        ATTEMPT,
        f"{actor.name}'s {name} is {value}, and an attempt needs at least 1. The GM can still call for the roll.",
    )


def validate_check(play: Pairs, actor: Character, check: Check) -> None:
    """Forbid `check` if it is an attempt or an action that `actor` cannot make. A called roll is always allowed."""
    if check.kind == "attempt":
        enforce_rules(play, find_attempt_violation(play, actor, check.aspect))
    elif check.kind == "action":
        enforce_rules(play, find_action_violation(play, actor, check.aspect, check.cost))


def make_roll(play: Pairs, actor: Character, check: Check) -> None:
    """Roll `check` for `actor` and record the result. For an action, add its cost to the Action Load."""
    pool = build_dice_pool(play.house, actor, check)
    dice = tuple(play.roll(pool.sides) for _ in range(pool.count))
    if pool.keep != "all":
        dice = drop_die(dice, lowest=pool.keep == "better")
    roll = AspectRoll(
        id=rolls.get_roll_id(actor),
        owner=actor.id,
        title=aspects.get_aspect_name(play.house, check.aspect),
        kind=check.kind,
        dice=dice,
        modifiers=pool.modifiers,
        vs=check.vs,
        note=pool.note,
    )
    rolls.record_roll(play, roll, D20 if pool.sides == 20 else POOL)
    if check.kind == "action":
        add_load(play, actor, check.cost)
