"""The `roll` verb: a PC's Duality Dice, or an NPC's d20."""

from typing import Annotated

from gloaming.rulesets.daggerheart.aspects import build_sheet_key
from gloaming.rulesets.daggerheart.conditions import get_condition_effects
from gloaming.rulesets.daggerheart.duality import RollSetup, compute_difficulty, resolve_roll
from gloaming.rulesets.daggerheart.hold import DeclarationArguments, Held, consume_held_items
from gloaming.rulesets.daggerheart.rules import CREATE, GM_INVOKE, PAYS_ONCE
from gloaming.rulesets.daggerheart.sheet import Character, Daggerheart, find_character
from gloaming.sdk import Die, Modifier, Signed, Usage, about, drop_die, form_field, select, select_one_actor


class RollArguments(DeclarationArguments, frozen=True):
    """The arguments that `roll` and `odds` share."""

    mod: Annotated[Signed, about("The trait, and any other modifier."), form_field("Trait and modifiers", hint="")] = 0
    advantage: Annotated[bool, about("Add a d6. An NPC keeps the better of two d20s.")] = False
    disadvantage: Annotated[bool, about("Subtract a d6. An NPC keeps the worse of two d20s.")] = False
    reaction: Annotated[bool, about("A reaction roll, which moves no Hope, Fear or Stress.")] = False

    def prepare_roll(self, play: Daggerheart, actor: Character) -> RollSetup:
        """Pay for the invokes of `actor`, consume what it holds, and return the roll's inputs.

        Raises:
            CommandRefusedError: If the declaration is invalid, or if an aim or a GM invoke has no Difficulty.
        """
        if self.reaction and (self.create or self.overturn):
            raise CREATE.broken("Create an Advantage and Overturn are action rolls. Leave out --reaction.")
        held = self.apply_declaration(play, actor, consume_held_items(play, actor, reaction=self.reaction))
        difficulty = compute_difficulty(play, held)
        if difficulty is None and held.aim:
            release_hint = "" if self.create or self.overturn else ", or give up what is held with `release`"
            raise CREATE.broken(f"{held.aim.format_title()} needs a Difficulty. Give it with --vs{release_hint}.")
        if difficulty is None and held.raises:
            raise GM_INVOKE.broken("The GM's invoke raises a Difficulty, and this roll has none. Give it with --vs.")
        net_advantage, notes = self.advantage - self.disadvantage, []
        if target := find_character(play, held.against):
            name = target.name if target.seen else "the target"
            notes.append(f"Against {name}")
            for condition, effect in get_condition_effects(play, target, reaction=self.reaction).items():
                self._validate_condition_invoke(play, held, target, condition)
                net_advantage += effect
                notes.append(f"{condition.capitalize()} gives {'advantage' if effect > 0 else 'disadvantage'}")
        if not net_advantage and (self.advantage or len(notes) > 1):
            notes.append("Advantage and disadvantage cancel")
        modifiers = (Modifier("modifier", self.mod),) if self.mod else ()
        return RollSetup(actor, held, difficulty, self.reaction, modifiers, tuple(notes), net_advantage)

    def _validate_condition_invoke(self, play: Daggerheart, held: Held, target: Character, condition: str) -> None:
        """Forbid invoking, without a reason, a `condition` of `target` that already affects the roll in `held`."""
        key = build_sheet_key(target, "condition", condition)
        for bonus in (*held.bonuses, *held.raises):
            if bonus.key == key and not bonus.reasoned and not self.reason.strip():
                hint = "Give a --reason if it helps in another way."
                play.forbid(PAYS_ONCE, f"{bonus.label} already affects this roll, and never pays twice. {hint}")


class RollDice(RollArguments, frozen=True, tag="roll"):
    """Roll a PC's Hope and Fear dice, or an NPC's d20, with whatever is held for it.

    Give --dice in this order: Hope, Fear, then any d6. An NPC has one d20, or two with advantage or disadvantage.
    """

    usage = Usage("who", "roll ana --vs 14 --mod 2", access="owner", gm_fields="gm_invoke", onstage=True)

    def resolve(self, play: Daggerheart) -> None:
        """Prepare, roll and resolve for each actor that `who` selects. A new aim requires a single actor."""
        play.announce("Roll")
        for actor in [select_one_actor(play, self.who)] if self.create or self.overturn else select(play, self.who):
            setup = self.prepare_roll(play, actor)
            resolve_roll(
                play,
                setup,
                _roll_npc_dice(play, setup.net_advantage)
                if actor.npc
                else _roll_duality_dice(play, setup.net_advantage),
            )


def _roll_duality_dice(play: Daggerheart, net_advantage: int) -> tuple[Die, ...]:
    """Roll the Hope and Fear dice, and a d6 that is added or subtracted if `net_advantage` is not 0."""
    dice = play.roll(12, "Hope"), play.roll(12, "Fear")
    if not net_advantage:
        return dice
    return *dice, play.roll(6, "advantage") if net_advantage > 0 else play.roll(6, "disadvantage", -1)


def _roll_npc_dice(play: Daggerheart, net_advantage: int) -> tuple[Die, ...]:
    """Roll one d20, or two if `net_advantage` is not 0, keeping the higher if it is positive and else the lower."""
    return drop_die((play.roll(20), play.roll(20)), lowest=net_advantage > 0) if net_advantage else (play.roll(20),)
