"""The Psyche recovery timer, and the Drain condition that 0 Psyche causes."""

from gloaming.rulesets.hexenstein.rest import sync_rest_timers
from gloaming.rulesets.hexenstein.rules import DRAIN, PSYCHE
from gloaming.rulesets.hexenstein.sheet import Character, Hexenstein
from gloaming.sdk import Condition, Timer, parse_duration, set_meter, set_stacks, start_timer, stop_timers


def handle_psyche_change(play: Hexenstein, before: Character) -> None:
    """Update the Drain and the timers of an actor whose Psyche may have reached or left 0 since `before`."""
    actor = play.get_actor(before.id)
    previous_psyche, current_psyche = before.meters["psyche"].value, actor.meters["psyche"].value
    if previous_psyche and not current_psyche:
        start_recovery_timer(play, set_stacks(play, actor, "drain", 1, PSYCHE))
    elif current_psyche and not previous_psyche:
        actor = stop_timers(play, actor, "psyche")
        if not actor.drained_otherwise:
            set_stacks(play, actor, "drain", 0, PSYCHE)
    sync_rest_timers(play, actor)


def start_recovery_timer(play: Hexenstein, actor: Character) -> None:
    """Start the Psyche recovery timer if `actor` is alive at 0 Psyche and the timer is not running."""
    if not actor.meters["psyche"].value and "psyche" not in actor.timers and "dead" not in actor.conditions:
        start_timer(play, actor, "psyche", parse_duration(play.house.psyche_recovery))


def _recover_psyche(play: Hexenstein, actor: Character) -> None:
    """Set the Psyche of `actor` to 1 when its recovery timer fires, and update its Drain."""
    set_meter(play, actor, "psyche", PSYCHE, value=1)
    handle_psyche_change(play, actor)


def _get_drain_lock_reason(play: Hexenstein, actor: Character) -> str:
    """Return the reason why the Drain of `actor` cannot be cleared, or "" if its Psyche is above 0."""
    return "" if actor.meters["psyche"].value else "stays Drained at 0 Psyche: only Psyche or rest ends that"


CONDITION = Condition(
    "drain",
    DRAIN,
    "Cannot spend on skills.",
    applied=lambda play, actor: sync_rest_timers(play, play.update(actor, drained_otherwise=True)),
    cleared=lambda play, actor: sync_rest_timers(play, play.update(actor, drained_otherwise=False)),
    held=_get_drain_lock_reason,
)

TIMER = Timer("psyche", "Psyche returns", _recover_psyche)
