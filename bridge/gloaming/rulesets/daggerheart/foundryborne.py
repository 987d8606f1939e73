"""Internal commands from the Foundryborne system: rolls from its dialog, and changes to its sheets."""

from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from gloaming.rulesets.daggerheart.aspects import build_sheet_key
from gloaming.rulesets.daggerheart.duality import RollSetup
from gloaming.rulesets.daggerheart.held_claim import HeldClaim, consume_claim, match_bonuses
from gloaming.rulesets.daggerheart.hold import Held, get_held
from gloaming.rulesets.daggerheart.report import Report, Term, Terms
from gloaming.rulesets.daggerheart.rules import HELD, REPORTED
from gloaming.rulesets.daggerheart.sheet import Character, Daggerheart
from gloaming.sdk import (
    MAX_LIST_LENGTH,
    BoundedText,
    Count,
    Name,
    Positive,
    Signed,
    Usage,
    Verb,
    Who,
    about,
    add_points,
    limits,
    select_one_actor,
    set_field,
    sum_dice,
)

#: A biography holds up to 100 answers of up to `limits.TEXT_LENGTH` characters.
_FieldText = Annotated[str, Meta(max_length=100 * limits.TEXT_LENGTH)]

#: Foundryborne gives no Hope, Fear or Stress reward to a roller with one of these status ids.
_UNREWARDED_STATUSES = ("dead", "defeated", "unconscious")
#: Foundryborne uses this for an NPC's reaction roll, in place of the NPC's own critical threshold.
_REACTION_CRITICAL_THRESHOLD = 20


class Roller(Struct, frozen=True, forbid_unknown_fields=True):
    """The Foundry actor that rolled. For a companion's attack it is the companion, and `who` is its partner."""

    statuses: Annotated[tuple[BoundedText, ...], MAX_LIST_LENGTH, about("The ids of its statuses.")] = ()
    critical_threshold: Annotated[
        Signed | None, about("The lowest face that is a critical on its action roll. Only an adversary has one.")
    ] = None


class SheetRoll(Report, frozen=True, kw_only=True, tag="foundryborne-roll"):
    """Journal a roll made on Foundryborne's sheet, and pay for the action that it was for."""

    total: Annotated[Signed, about("The sheet's total, less what Gloaming held.")]
    targets: Annotated[tuple[Count, ...], Meta(max_length=1_000), about("Each target's Difficulty or Evasion.")] = ()
    waived: Annotated[Terms, about("The ticked Experiences whose cost was unticked.")] = ()
    costs: Annotated[
        tuple[tuple[Literal["hope", "stress", "fear"], Positive], ...],
        Meta(max_length=100),
        about("What the action costs, apart from the ticked Experiences."),
    ] = ()
    roller: Annotated[
        Roller | None, about("If omitted, criticals and rewards follow Gloaming's rules, not Foundryborne's.")
    ] = None
    held: Annotated[HeldClaim | None, about("If omitted, the roll uses everything that is held.")] = None

    def resolve(self, play: Daggerheart) -> None:
        """Deduct `costs`, remove the waived Experiences from those to be charged, and record the roll."""
        actor = select_one_actor(play, self.who)
        # Costs come first, so that a character at the cap who pays 1 Hope can gain the roll's Hope.
        for pool, amount in self.costs:
            if pool == "fear" and actor.npc:
                play.change(play.table, REPORTED, fear=max(0, play.table.fear - amount))
            elif pool != "fear" and not actor.npc:
                add_points(play, actor, pool, amount if pool == "stress" else -amount, REPORTED)
        # A waived Experience is a plain modifier, unless it was held too and must count once.
        bonuses = match_bonuses(play, actor, self.held)[0] if self.held else get_held(play, actor).bonuses
        held_keys = {bonus.key for bonus in bonuses}
        waived_terms = [
            term for term in self.waived if build_sheet_key(actor, "Experience", term.source) not in held_keys
        ]
        roll = replace(self, experiences=tuple(term for term in self.experiences if term not in waived_terms))
        Report.resolve(
            replace(roll, modifiers=roll._reconcile_modifiers(actor), difficulty=self._get_difficulty()), play
        )

    def _get_difficulty(self) -> int | None:
        """Return the roll's own Difficulty, or else the lowest of `targets`, since one hit makes a success."""
        # Foundryborne compares a Difficulty of 0 only when the roll has targets.
        if self.difficulty is None or (self.roller and not self.difficulty and not self.targets):
            return min(self.targets, default=None)
        return self.difficulty

    def _consume_held(self, play: Daggerheart, actor: Character) -> Held:
        """Remove and return the part of what `actor` holds that `held` claims, or all of it if `held` is None."""
        if self.held is None:
            return super()._consume_held(play, actor)
        ticked_sources = {experience.source for experience in (*self.experiences, *self.waived)}
        for bonus in match_bonuses(play, actor, self.held)[1]:
            if bonus.source not in ticked_sources:
                play.remark(actor, f"a bonus of {bonus.amount:+} is no longer held, so the total leaves it out", HELD)
        return consume_claim(play, actor, self.held, reaction=self.reaction)

    def _apply_host_rules(self, setup: RollSetup) -> RollSetup:
        """Return `setup` with Foundryborne's critical threshold and reward rules, or unchanged if `roller` is None."""
        if self.roller is None:
            return setup
        if setup.actor.npc:
            threshold = _REACTION_CRITICAL_THRESHOLD if self.reaction else self.roller.critical_threshold
            # The dialog can change the size of the base die, which is always the first die that is kept.
            face = next((die.face for die in self.dice if die.sign == 1), 0)
            return replace(setup, npc_critical=threshold is not None and face >= threshold)
        for status in _UNREWARDED_STATUSES:
            if status in self.roller.statuses:
                return replace(setup, no_reward_note=f"Gives no Hope or Fear while {status}")
        if set(self.moved) == {"hope", "fear", "stress"}:
            return replace(setup, no_reward_note="Gives no Hope or Fear")
        return setup

    def _reconcile_modifiers(self, actor: Character) -> tuple[Term, ...]:
        """Return the modifiers of `actor` without the Experiences, plus an "Other" term for any remainder of `total`.

        The sheet lists the Experiences among its modifiers, and does not list a formula typed into its dialog.
        """
        terms = [term for term in self.modifiers if term.amount and term not in self.experiences]
        listed_total = sum_dice(self._convert_dice(actor)) + sum(term.amount for term in (*terms, *self.experiences))
        return tuple(terms) if listed_total == self.total else (*terms, Term("Other", self.total - listed_total))


class FollowSheet(Verb, frozen=True, tag="foundryborne-sheet"):
    """Take what has changed on Foundryborne's sheet."""

    usage = Usage("", "", internal=True)

    who: Who
    values: Annotated[dict[Name, _FieldText], Meta(max_length=100), about("Fields, as `set` takes them.")]

    def resolve(self, play: Daggerheart) -> None:
        """Set each field in `values` on the actor that `who` selects."""
        actor = select_one_actor(play, self.who)
        play.announce("Read from the sheet")
        for field, text in self.values.items():
            set_field(play, actor, field, text)
