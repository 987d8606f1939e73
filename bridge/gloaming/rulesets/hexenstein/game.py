"""The `Game` subclass of Hexenstein: its registered types and verbs, and its hooks."""

from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from gloaming.rulesets.hexenstein import combat_state, creation, harm, psyche, rest, spend, views, vitality
from gloaming.rulesets.hexenstein.rules import CREATION, DYING, RULES, UNCONSCIOUS
from gloaming.rulesets.hexenstein.sheet import METERS, SKILL_POOLS, Character, Hexenstein, HouseRules
from gloaming.sdk import OVERRIDE, Game, Stepper, SunEvent, Value, Widget, read_flag, stop_timers

FLAG_FIELDS = ("gloom", "resting", "combat", "haven")


class HexensteinGame(Game[Character, HouseRules]):
    """The rule set of Hexenstein."""

    name = "hexenstein"
    title = "Hexenstein"
    credit = (
        "Hexenstein: Of Empty Thrones (hexenstein.com) runs on the Accelerant rules. Facts about Accelerant come from "
        "its fan wiki (accelerant.fandom.com). Gloaming is not affiliated with either."
    )
    rulebook = RULES
    actor_type = Character
    house_type = HouseRules
    meters = METERS
    token_bars = ("vitality", "psyche")
    fatal_conditions = ("dead",)
    rests = ("short-rest", "long-rest")
    phrases = views.PHRASES
    bookkeeping = views.BOOKKEEPING
    own_verbs = (
        creation.New,
        spend.Spend,
        harm.Hit,
        harm.Heal,
        rest.Rest,
        rest.Interrupt,
        combat_state.Combat,
        combat_state.Haven,
        vitality.Aid,
        vitality.Stabilize,
    )
    own_conditions = (*vitality.CONDITIONS, psyche.CONDITION)
    # The order breaks ties: a death timer fires before a rest timer that is due at the same time.
    own_timers = (*vitality.TIMERS, psyche.TIMER, *rest.TIMERS)

    def fields(self, play: Hexenstein, actor: Character) -> dict[str, Value]:
        """Return the flags, background choices and First Aid state of `actor` by field name."""
        values = {name: getattr(actor, name) for name in (*FLAG_FIELDS, *creation.BACKGROUND_CHOICES)}
        return values | {"aid": actor.aid_left is not None}

    def as_new(self, play: Hexenstein, actor: Character) -> dict[str, Any]:
        """Return the arguments of the `new` command that would create the sheet of `actor`."""
        background = {kind: getattr(actor, kind) for kind in creation.BACKGROUND_CHOICES if getattr(actor, kind)}
        meter_names = (*SKILL_POOLS, "armor") if background else METERS
        return background | {name: actor.meters[name].max for name in meter_names}

    def reset_actor(self, play: Hexenstein, actor: Character) -> Character:
        """Return `actor` after the default reset, with its flags, First Aid and the source of its Drain cleared."""
        actor = super().reset_actor(play, actor)
        flags = dict.fromkeys(FLAG_FIELDS, False)
        return replace(actor, aid_left=None, drained_otherwise=False, resting_until=UNSET, **flags)

    def set_field(self, play: Hexenstein, actor: Character, field: str, text: str) -> bool:
        """Set the flag `field` of `actor` from `text`, with its side effects.

        Return False if `field` is not a flag. Raise CommandRefusedError for First Aid on an actor that is not Unstable,
        or for a rest by a dead one.
        """
        if field not in (*FLAG_FIELDS, "aid"):
            return False
        is_enabled = read_flag(text, field)
        if field == "gloom":
            play.change(actor, OVERRIDE, gloom=is_enabled)
            if is_enabled != actor.gloom:
                play.remark(actor, "Gloom ready" if is_enabled else "Gloom used up", OVERRIDE)
        elif field == "aid":
            if is_enabled and "unstable" not in actor.conditions:
                raise DYING.broken(f"{actor.name} is not Unstable, so there is no count to pause.")
            vitality.set_first_aid(play, actor, is_enabled)
        elif field != "resting":
            combat_state.set_combat_flag(play, actor, field, is_enabled)
        elif not is_enabled:
            rest.end_rest(play, actor)
        elif "dead" in actor.conditions:
            raise UNCONSCIOUS.broken(f"{actor.name} is dead, and the dead do not rest.")
        else:
            rest.start_rest(play, actor)
        return True

    def refreshes(self, actor: Character) -> bool:
        """Return True if the custom meters of `actor` refill, which they do unless it is dead."""
        return "dead" not in actor.conditions

    def overridden(self, play: Hexenstein, before: Character, after: Character) -> None:
        """Validate `after`, and apply the effects of its Vitality and Psyche changes since `before`.

        Raise CommandRefusedError if either maximum is 0, or if the override exceeds the cap.
        """
        for name in ("vitality", "psyche"):
            if not after.meters[name].max:
                raise CREATION.broken(f"{after.name}'s maximum {self.label(name)} is at least 1.")
        if after.npc != before.npc or _sum_vitality_and_armor(after) > _sum_vitality_and_armor(before):
            creation.enforce_cap(play, after)
        vitality.handle_vitality_change(play, before)
        psyche.handle_psyche_change(play, before)

    def problems(self, play: Hexenstein, actor: Character) -> list[tuple[str, str]]:
        """Return a (field, message) pair for each maximum of `actor` that is 0 or exceeds the cap."""
        problems = [
            (f"meters.{name}.max", "It is at least 1.") for name in ("vitality", "psyche") if not actor.meters[name].max
        ]
        if not actor.cap_waived and (problem := creation.find_cap_problem(play, actor)):
            problems.append(("meters.vitality.max", problem))
        return problems

    def created(self, play: Hexenstein, actor: Character, like: Character | None) -> None:
        """Clear the Gloom and rest state of `actor` if it is a copy of `like`, and enforce the cap."""
        if like:
            actor = play.update(actor, gloom=False, resting=False, resting_until=UNSET)
            actor = stop_timers(play, actor, *(timer.name for timer in rest.TIMERS))
        creation.enforce_cap(play, actor)

    def house_changed(self, play: Hexenstein, before: HouseRules) -> None:
        """Enforce `vitality_armor_cap` on each PC without a waiver, if it is lower than in `before`."""
        if play.house.vitality_armor_cap < before.vitality_armor_cap:
            for actor in play.actors("party"):
                if not actor.cap_waived:
                    creation.enforce_cap(play, actor)

    def sun_moved(self, play: Hexenstein, event: SunEvent) -> None:
        """Set every actor's Gloom flag, whether `event` is a sunrise or a sunset."""
        rest.set_gloom_flags(play)

    def stepper(self, play: Hexenstein, meter: str) -> Stepper | None:
        """Return the actions of the − and + buttons of `meter`."""
        return views.build_stepper(meter)

    def sheet(self, play: Hexenstein, actor: Character) -> list[Widget]:
        """Return the game's widgets for the sheet of `actor`."""
        return views.build_sheet(play, actor)

    def marks(self, play: Hexenstein, actor: Character) -> list[str]:
        """Return the labels for the flags and the First Aid state of `actor`."""
        return views.list_status_labels(actor)

    def panel(self, play: Hexenstein) -> list[Widget]:
        """Return the game's widgets for the GM's panel."""
        return views.PANEL


def _sum_vitality_and_armor(actor: Character) -> int:
    """Return the sum of the Vitality and Armor maximums of `actor`."""
    return actor.meters["vitality"].max + actor.meters["armor"].max
