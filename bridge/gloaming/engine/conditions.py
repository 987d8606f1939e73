"""Operations on conditions: those of the game, of gloam.toml, and of `apply --custom`."""

from msgspec.structs import replace

from gloaming.engine.definitions import Condition as Condition
from gloaming.engine.events import StacksChangedEvent
from gloaming.engine.execution.inputs import TRIGGER_PRINCIPAL
from gloaming.engine.play import Play
from gloaming.engine.rows import Actor
from gloaming.engine.rulebook import ADDITIONS, OVERRIDE, Rule
from gloaming.engine.text.name_matching import build_ambiguous_error, build_unknown_error, find_matches
from gloaming.engine.time.durations import parse_duration
from gloaming.engine.time.timers import EXPIRY, start_timer, stop_timers


def get_visible_conditions(play: Play) -> dict[str, Condition]:
    """Return the conditions that the principal may see, by name.

    A name from `apply --custom` is secret unless a revealed actor has that condition.
    """
    custom_names = play.table.custom_conditions
    if not play.principal.secrets:
        index = play.state.index
        seen_ids = index.get("seen", set())
        custom_names = [name for name in custom_names if not seen_ids.isdisjoint(index.get(f"has:{name}", ()))]
    return {
        name: get_condition(play, name) for name in (*play.game.conditions, *play.settings.conditions, *custom_names)
    }


def get_condition(play: Play, name: str) -> Condition:
    """Return the condition with exactly this `name`. An undeclared name gives a condition that stacks."""
    if condition := play.game.conditions.get(name):
        return condition
    if config := play.settings.conditions.get(name):
        duration = parse_duration(config.lasts) if config.lasts else None
        return Condition(name, ADDITIONS, config.text, config.stacks, config.indefinite, config.ends, duration)
    return Condition(name, OVERRIDE, stacks=True)


def get_condition_label(play: Play, name: str) -> str:
    """Return the display label of the condition `name`. A custom condition has the spelling that the GM typed."""
    return play.table.get_condition_labels().get(name) or play.game.label(name)


def find_condition(play: Play, user_input: str) -> Condition:
    """Return the visible condition that matches `user_input`.

    Raises:
        CommandRefusedError: If none or several match.
    """
    visible = get_visible_conditions(play)
    name = normalize_condition_name(user_input)
    if name in visible:
        return visible[name]
    if len(matches := find_matches(name, visible)) == 1:
        return visible[matches[0]]
    # The settings were validated, so this is a name that another trigger makes up, and nobody has had it yet.
    if not matches and play.principal is TRIGGER_PRINCIPAL:
        return get_condition(play, name)
    labels = [play.table.get_condition_labels().get(candidate, candidate) for candidate in matches or visible]
    raise build_ambiguous_error(user_input, labels) if matches else build_unknown_error(user_input, "condition", labels)


def normalize_condition_name(user_input: str) -> str:
    """Return `user_input` in lower case with hyphens, such as `grievous-wound`."""
    return "-".join(user_input.casefold().split())


def set_stacks[A: Actor](play: Play[A], actor: A, name: str, stacks: int, rule: Rule) -> A:
    """Set the condition `name` of `actor` to `stacks` under `rule`, without its callbacks. Return the updated actor.

    The event is public for any revealed actor, NPCs included. A count of 0 stops the expiry timer.
    """
    actor = play.get_actor(actor.id)
    previous_count = actor.conditions.get(name, 0)
    if stacks == previous_count:
        return actor
    label = play.table.get_condition_labels().get(name, "")
    play.emit_event(
        StacksChangedEvent(actor.id, actor.name, name, previous_count, stacks, rule.id, not actor.seen, label)
    )
    conditions = actor.conditions.copy()
    if stacks:
        conditions[name] = stacks
    else:
        del conditions[name]
        if actor.timers:
            actor = stop_timers(play, actor, EXPIRY + name)
    return play.put(replace(actor, conditions=conditions))


def apply_condition[A: Actor](
    play: Play[A], actor: A, condition: Condition, rule: Rule, stacks: int = 1, duration: int | None = None
) -> A:
    """Add `stacks` of `condition` to `actor` under `rule`, and return the updated actor.

    It also restarts the condition's expiry timer and calls its `applied` callback. `duration`, in seconds, replaces
    the condition's own.
    """
    previous_count = play.get_actor(actor.id).conditions.get(condition.name, 0)
    actor = set_stacks(play, actor, condition.name, previous_count + stacks if condition.stacks else 1, rule)
    if delay := duration or condition.lasts:
        actor = start_timer(play, actor, EXPIRY + condition.name, delay)
    if condition.applied:
        condition.applied(play, actor)
    return play.get_actor(actor.id)


def clear_condition[A: Actor](
    play: Play[A], actor: A, condition: Condition, rule: Rule, stacks: int | None = None
) -> A:
    """Remove `stacks` of `condition` from `actor` under `rule`, or all if it is None. Return the updated actor.

    Removing the last stack stops the expiry timer and calls the `cleared` callback.
    """
    previous_count = play.get_actor(actor.id).conditions.get(condition.name, 0)
    remaining_count = 0 if stacks is None else max(0, previous_count - stacks)
    actor = set_stacks(play, actor, condition.name, remaining_count, rule)
    if previous_count and not remaining_count and condition.cleared:
        condition.cleared(play, actor)
        return play.get_actor(actor.id)
    return actor
