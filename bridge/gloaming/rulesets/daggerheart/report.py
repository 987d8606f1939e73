"""Recording a roll that was already made on the host system's own sheet, such as Foundryborne's."""

from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from gloaming.rulesets.daggerheart.aspects import build_sheet_key
from gloaming.rulesets.daggerheart.duality import RollSetup, compute_difficulty, resolve_roll
from gloaming.rulesets.daggerheart.hold import Held, consume_held_items
from gloaming.rulesets.daggerheart.rules import REPORTED
from gloaming.rulesets.daggerheart.sheet import Character, Daggerheart
from gloaming.sdk import (
    MAX_LIST_LENGTH,
    CommandRefusedError,
    Count,
    Die,
    ErrorCode,
    Modifier,
    Name,
    Positive,
    Signed,
    Usage,
    Verb,
    Who,
    about,
    add_points,
    sanitize_name,
    select_one_actor,
)


class ReportedDie(Struct, frozen=True, forbid_unknown_fields=True):
    """A die that the host system rolled."""

    sides: Positive
    face: Positive
    sign: Annotated[Literal[-1, 0, 1], about("1 adds it, -1 subtracts it, and 0 leaves it out.")] = 1
    label: Annotated[str, Meta(max_length=40)] = ""


class Term(Struct, frozen=True, forbid_unknown_fields=True):
    """A modifier, with the sheet's label for it."""

    source: Name
    amount: Signed


Terms = Annotated[tuple[Term, ...], Meta(max_length=100)]


class Report(Verb, frozen=True, tag="report"):
    """Journal a roll made on the host system's own sheet, and use up what was held for it."""

    usage = Usage("", "", access="owner", onstage=True, internal=True)

    who: Who
    dice: Annotated[
        tuple[ReportedDie, ...], Meta(min_length=1, max_length=100), about("For a PC, Hope and Fear come first.")
    ]
    modifiers: Annotated[Terms, about("All but the ticked Experiences and what Gloaming held.")] = ()
    experiences: Annotated[Terms, about("The Experiences that were ticked.")] = ()
    difficulty: Annotated[Count | None, about("The sheet's Difficulty, before the GM's invokes.")] = None
    reaction: Annotated[bool, about("Whether it was a reaction roll.")] = False
    moved: Annotated[
        tuple[Literal["hope", "fear", "stress"], ...],
        MAX_LIST_LENGTH,
        about("What this roll does not move, since the sheet has moved it or was told to skip it."),
    ] = ()

    def resolve(self, play: Daggerheart) -> None:
        """Validate `dice`, consume what the actor holds, charge for the ticked Experiences, and record the roll."""
        actor = select_one_actor(play, self.who)
        if actor.npc and not play.principal.gm:
            raise CommandRefusedError(ErrorCode.FORBIDDEN, "Only the GM may report an NPC's roll.")
        dice = self._convert_dice(actor)
        play.announce("Roll")
        held = self._consume_held(play, actor)
        if self.difficulty is not None:
            held = replace(held, vs=self.difficulty)
        modifiers = (*map(_convert_term, self.modifiers), *self._charge_ticked_experiences(play, actor, held))
        # The sheet takes its Difficulty from the targeted token, so it may be an NPC's.
        difficulty = compute_difficulty(play, held, secret=self.difficulty is not None)
        setup = RollSetup(actor, held, difficulty, self.reaction, modifiers, ("Rolled on the character's own sheet",))
        resolve_roll(play, self._apply_host_rules(setup), dice, self.moved)

    def _consume_held(self, play: Daggerheart, actor: Character) -> Held:
        """Remove and return what `actor` holds for this roll."""
        return consume_held_items(play, actor, reaction=self.reaction)

    def _apply_host_rules(self, setup: RollSetup) -> RollSetup:
        """Return `setup`, adjusted by a subclass where its host system's rules differ from ours."""
        return setup

    def _convert_dice(self, actor: Character) -> tuple[Die, ...]:
        """Return `dice` as Die values. Refuse an impossible face, or a PC `actor` without both Duality Dice."""
        for number, die in enumerate(self.dice, 1):
            if die.face > die.sides:
                raise CommandRefusedError(
                    ErrorCode.DICE, f"Die {number} is a d{die.sides}, which cannot show {die.face}."
                )
        if not actor.npc and [die.sign for die in self.dice[:2]] != [1, 1]:
            raise CommandRefusedError(
                ErrorCode.DICE, "A PC's roll starts with the Hope die and the Fear die, and adds both."
            )
        labels = {} if actor.npc else {0: "Hope", 1: "Fear"}
        return tuple(
            Die(die.sides, die.face, labels.get(index, die.label), die.sign) for index, die in enumerate(self.dice)
        )

    def _charge_ticked_experiences(self, play: Daggerheart, actor: Character, held: Held) -> list[Modifier]:
        """Charge `actor` for the ticked Experiences that are not also in `held`, and return their modifiers."""
        ticked = {build_sheet_key(actor, "Experience", term.source): _convert_term(term) for term in self.experiences}
        for bonus in held.bonuses:
            if ticked.pop(bonus.key, None):
                play.remark(actor, f"{bonus.label} was both held and ticked, and counts once", REPORTED)
        if ticked:
            _deduct_experience_cost(play, actor, len(ticked))
        return list(ticked.values())


def _convert_term(term: Term) -> Modifier:
    """Return `term` as a Modifier with a sanitized source."""
    return Modifier(sanitize_name(term.source, "A modifier's source"), term.amount)


def _deduct_experience_cost(play: Daggerheart, actor: Character, cost: int) -> None:
    """Deduct `cost` Hope from `actor`, or Fear for an NPC. The dice are rolled, so a shortfall is only reported."""
    if actor.npc:
        pool, balance = "Fear", play.table.fear
        play.change(play.table, REPORTED, fear=max(0, balance - cost))
    else:
        pool, balance = "Hope", actor.meters["hope"].value
        add_points(play, actor, "hope", -cost, REPORTED)
    if cost > balance:
        play.remark(actor, f"was {cost - balance} {pool} short for the ticked Experiences", REPORTED)
