"""Vitality, and the states at 0 Vitality: Unstable, Stable and Dead."""

from gloaming.rulesets.hexenstein.combat_state import FlagState
from gloaming.rulesets.hexenstein.psyche import start_recovery_timer
from gloaming.rulesets.hexenstein.rest import end_rest
from gloaming.rulesets.hexenstein.rules import ARMOR, DYING, VITALITY, WAKING
from gloaming.rulesets.hexenstein.sheet import Character, Hexenstein
from gloaming.sdk import (
    Condition,
    Timer,
    Usage,
    Verb,
    Who,
    add_points,
    parse_duration,
    select,
    set_meter,
    set_stacks,
    start_timer,
    stop_timers,
)

VITALITY_STATES = ("unstable", "stable", "dead")


class Stabilize(Verb, frozen=True, tag="stabilize"):
    """Make the Unstable Stable. They wake with 1 Vitality five minutes later."""

    usage = Usage("who", "stabilize has:unstable", onstage=True)

    who: Who

    def resolve(self, play: Hexenstein) -> None:
        """Make each selected Unstable actor Stable."""
        play.announce("Stabilized")
        for actor in (selection := select(play, self.who)):
            if "unstable" in actor.conditions:
                set_vitality_state(play, actor, "stable")
            else:
                selection.skip_actor(play, actor, "is not Unstable", DYING)


class Aid(Verb, frozen=True, tag="aid"):
    """Start or stop First Aid, which pauses a death count."""

    usage = Usage("who state", "aid has:unstable on", onstage=True)

    who: Who
    state: FlagState

    def resolve(self, play: Hexenstein) -> None:
        """Start or stop First Aid for each selected actor, according to `state`."""
        play.announce("First Aid")
        for actor in (selection := select(play, self.who)):
            if self.state == "on" and "unstable" not in actor.conditions:
                selection.skip_actor(play, actor, "is not Unstable, so there is no count to pause", DYING)
            else:
                set_first_aid(play, actor, self.state == "on")


def set_first_aid(play: Hexenstein, actor: Character, is_enabled: bool) -> None:
    """Pause the death timer of `actor` if `is_enabled`, and otherwise resume it with the seconds that were left."""
    if is_enabled and "death" in actor.timers:
        stop_timers(play, play.update(actor, aid_left=actor.timers["death"] - play.now), "death")
    elif not is_enabled and actor.aid_left is not None:
        start_timer(play, play.update(actor, aid_left=None), "death", actor.aid_left)
    else:
        return
    play.emit_change(actor, "aid", not is_enabled, is_enabled, DYING)


def get_vitality_state(actor: Character) -> str:
    """Return the item of VITALITY_STATES that `actor` has, or "" if it is conscious."""
    return next((state for state in VITALITY_STATES if state in actor.conditions), "")


def apply_damage(play: Hexenstein, actor: Character, damage: int) -> None:
    """Subtract `damage` from the Armor and then the Vitality of `actor`.

    The actor becomes Unstable if it was Stable, or if it was conscious and has 0 Vitality.
    """
    excess_damage = damage - actor.meters["armor"].value
    actor = add_points(play, actor, "armor", -damage, ARMOR)
    if excess_damage > 0:
        actor = add_points(play, actor, "vitality", -excess_damage, VITALITY)
    if "stable" in actor.conditions or not (actor.meters["vitality"].value or get_vitality_state(actor)):
        set_vitality_state(play, actor, "unstable")


def handle_vitality_change(play: Hexenstein, before: Character) -> None:
    """Update the state of an actor whose Vitality changed since `before` by any means other than a hit."""
    actor = play.get_actor(before.id)
    vitality = actor.meters["vitality"].value
    if not vitality and not get_vitality_state(actor):
        set_vitality_state(play, actor, "unstable")
    elif vitality > before.meters["vitality"].value and get_vitality_state(actor) != "dead":
        set_vitality_state(play, actor, "")


def set_vitality_state(play: Hexenstein, actor: Character, state: str) -> None:
    """Set `actor` to `state`, one of VITALITY_STATES or "" for conscious, and reset its timers to match.

    The states are mutually exclusive.
    """
    for condition in VITALITY_STATES:
        actor = set_stacks(
            play, actor, condition, int(condition == state), VITALITY if condition == "unstable" == state else DYING
        )
    actor = stop_timers(play, play.update(actor, aid_left=None), "death", "waking")
    if state == "unstable":
        start_timer(play, actor, "death", parse_duration(play.house.death_count))
    elif state == "stable":
        start_timer(play, actor, "waking", parse_duration(play.house.stable_count))
    if state == "dead":
        stop_timers(play, end_rest(play, actor), "psyche")
    else:
        start_recovery_timer(play, actor)


def _wake_actor(play: Hexenstein, actor: Character) -> None:
    """Make `actor` conscious, with at least 1 Vitality."""
    if not actor.meters["vitality"].value:
        set_meter(play, actor, "vitality", DYING if "stable" in actor.conditions else WAKING, value=1)
    set_vitality_state(play, actor, "")


def _apply_unstable(play: Hexenstein, actor: Character) -> None:
    """Handle `apply unstable`: set the state of `actor`, unless its death timer is running or paused."""
    if "death" not in actor.timers and actor.aid_left is None:
        _apply_state_if_alive(play, actor, "unstable")


def _apply_stable(play: Hexenstein, actor: Character) -> None:
    """Handle `apply stable`: set the state of `actor`, unless its waking timer is running."""
    if "waking" not in actor.timers:
        _apply_state_if_alive(play, actor, "stable")


def _apply_state_if_alive(play: Hexenstein, actor: Character, state: str) -> None:
    """Set `actor` to `state`. If `actor` is dead, refuse the command unless it is forced."""
    if "dead" in actor.conditions:
        play.forbid(DYING, f"{actor.name} is dead. Clear Dead first.")
    set_vitality_state(play, actor, state)


CONDITIONS = (
    Condition("unstable", DYING, "Unconscious and dying.", applied=_apply_unstable, cleared=_wake_actor),
    Condition("stable", DYING, "Unconscious, and no longer dying.", applied=_apply_stable, cleared=_wake_actor),
    Condition(
        "dead",
        DYING,
        "Refreshes nothing.",
        indefinite=True,
        applied=lambda play, actor: set_vitality_state(play, actor, "dead"),
        cleared=_wake_actor,
    ),
)

TIMERS = (
    Timer("death", "Dies", lambda play, actor: set_vitality_state(play, actor, "dead")),
    Timer("waking", "Wakes", _wake_actor),
)
