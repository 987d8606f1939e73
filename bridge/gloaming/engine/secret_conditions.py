"""Secret conditions, which only the GM sees.

They are stored apart from `Actor.conditions`, so no rule, public view or player's command reads or changes them.
"""

from msgspec import UNSET
from msgspec.structs import replace

from gloaming.engine.conditions import Condition, get_condition_label
from gloaming.engine.events import StacksChangedEvent
from gloaming.engine.play import Play
from gloaming.engine.rows import Actor
from gloaming.engine.rulebook import Rule
from gloaming.engine.time.timers import SECRET_EXPIRY, start_timer, stop_timers


def get_secret_stacks(play: Play, actor: Actor) -> dict[str, int]:
    """Return the stack count of each secret condition of `actor`, or none if the principal may not read secrets."""
    return actor.get_secret_conditions() if play.principal.secrets else {}


def format_secret_label(play: Play, name: str) -> str:
    """Return the label of the condition `name`, marked as secret."""
    return f"{get_condition_label(play, name)} (secret)"


def apply_secret_condition(
    play: Play, actor: Actor, condition: Condition, rule: Rule, stacks: int = 1, duration: int | None = None
) -> None:
    """Add `stacks` secret stacks of `condition` to `actor` under `rule`, and restart their expiry timer.

    `duration`, in seconds, replaces the condition's own.
    """
    previous_count = play.get_actor(actor.id).get_secret_conditions().get(condition.name, 0)
    _set_secret_stacks(play, actor, condition.name, previous_count + stacks if condition.stacks else 1, rule)
    if delay := duration or condition.lasts:
        start_timer(play, actor, SECRET_EXPIRY + condition.name, delay)


def clear_secret_condition(play: Play, actor: Actor, name: str, rule: Rule, stacks: int | None = None) -> None:
    """Remove `stacks` secret stacks of the condition `name` from `actor` under `rule`, or all if it is None."""
    previous_count = play.get_actor(actor.id).get_secret_conditions().get(name, 0)
    _set_secret_stacks(play, actor, name, 0 if stacks is None else max(0, previous_count - stacks), rule)


def _set_secret_stacks(play: Play, actor: Actor, name: str, stacks: int, rule: Rule) -> None:
    actor = play.get_actor(actor.id)
    previous_count = actor.get_secret_conditions().get(name, 0)
    if stacks == previous_count:
        return
    label = format_secret_label(play, name)
    play.emit_event(StacksChangedEvent(actor.id, actor.name, name, previous_count, stacks, rule.id, True, label))
    stack_counts = actor.get_secret_conditions() | {name: stacks}
    if not stacks:
        del stack_counts[name]
        actor = stop_timers(play, actor, SECRET_EXPIRY + name)
    play.put(replace(actor, secret_conditions=stack_counts or UNSET))
