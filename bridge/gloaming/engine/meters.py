"""Operations on meters: setting, spending and refilling their points."""

from collections.abc import Iterable

from msgspec.structs import replace

from gloaming.engine.events import ChangeEvent
from gloaming.engine.play import Play
from gloaming.engine.rows import Actor, Meter
from gloaming.engine.rulebook import ADDITIONS, Rule
from gloaming.engine.text.name_matching import match_name


def list_meter_names(play: Play) -> tuple[str, ...]:
    """Return the names of the game's meters, followed by those of the custom meters."""
    return (*play.game.meters, *play.settings.meters)


def list_track_names(play: Play) -> tuple[str, ...]:
    """Return the names of the meters that count up from 0, such as Stress. The others are pools, which count down."""
    return (*play.game.track_meters, *(name for name, config in play.settings.meters.items() if config.start == 0))


def find_meter(play: Play, user_input: str, candidates: tuple[str, ...]) -> str:
    """Return the name among `candidates` and the custom meters that matches `user_input`.

    Raises:
        CommandRefusedError: If none or several match.
    """
    return (
        user_input if user_input in candidates else match_name(user_input, (*candidates, *play.settings.meters), "pool")
    )


def set_meter[A: Actor](
    play: Play[A], actor: A, name: str, rule: Rule, *, value: int | None = None, max: int | None = None
) -> A:
    """Set the `value`, the `max` or both of the meter `name` under `rule`, and return the updated `actor`.

    The value is clamped between 0 and the maximum.
    """
    actor = play.get_actor(actor.id)
    old = actor.meters[name]
    maximum = old.max if max is None else max
    points = old.value if value is None else value
    new = Meter(0 if points < 0 else min(points, maximum), maximum)
    if new == old:
        return actor
    if new.max != old.max:
        play.emit_change(actor, f"{name}.max", old.max, new.max, rule)
    if new.value != old.value:
        play.emit_change(actor, name, old.value, new.value, rule)
    play.put(replace(actor, meters={**actor.meters, name: new}))
    play.game.meter_changed(play, actor, name)
    return play.get_actor(actor.id)


def add_points[A: Actor](play: Play[A], actor: A, name: str, amount: int, rule: Rule) -> A:
    """Add `amount`, which may be negative, to the meter `name` under `rule`. Return the updated `actor`.

    The value is clamped between 0 and the maximum.
    """
    return set_meter(play, actor, name, rule, value=play.get_actor(actor.id).meters[name].value + amount)


def pay[A: Actor](play: Play[A], actor: A, name: str, amount: int, rule: Rule = ADDITIONS, hint: str = "") -> A:
    """Subtract `amount` from the meter `name` under `rule`, and return the updated `actor`.

    Raises:
        CommandRefusedError: If `actor` has fewer points, unless the GM gave `--force`. The message ends with `hint`,
            the user's next step.
    """
    available = play.get_actor(actor.id).meters[name].value
    if amount > available:
        shortfall = f"has {available} {play.game.label(name)} and needs {amount}"
        play.forbid(rule, f"{actor.name} {shortfall if play.reads(actor) else 'cannot pay that'}. {hint}".strip())
    return set_meter(play, actor, name, rule, value=available - amount)


def refill[A: Actor](play: Play[A], actor: A, meters: Iterable[tuple[str, Rule]]) -> A:
    """Fill each (name, rule) of `meters` in one write, and return the updated `actor`.

    This is the hot path of bulk rests.
    """
    actor = play.get_actor(actor.id)
    filled = {}
    for name, rule in meters:
        meter = actor.meters[name]
        if meter.value < meter.max and name not in filled:
            filled[name] = Meter(meter.max, meter.max)
            play.emit_event(ChangeEvent(actor.id, actor.name, name, meter.value, meter.max, rule.id, actor.npc))
    return play.put(replace(actor, meters=actor.meters | filled)) if filled else actor
