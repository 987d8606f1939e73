"""The `refresh` setting of custom meters: what each game event does to their points."""

from collections.abc import Iterable

from msgspec.structs import replace

from gloaming.engine.dice import sum_dice
from gloaming.engine.dice_expression import DiceExpression, parse_dice_expression, roll_dice
from gloaming.engine.events import ChangeEvent
from gloaming.engine.play import Play
from gloaming.engine.rows import Actor, Meter
from gloaming.engine.rulebook import ADDITIONS

#: The amounts that depend on the maximum. Any other amount is a number or a dice expression.
REFRESH_KEYWORDS = ("full", "empty", "half")

#: A meter's name, and its amount as written in gloam.toml.
type Refresh = tuple[str, str | int]


def list_refreshes(play: Play, event_name: str) -> list[Refresh]:
    """Return the custom meters that the game event `event_name` refreshes, each with its amount."""
    return [
        (name, config.refresh[event_name] if isinstance(config.refresh, dict) else "full")
        for name, config in play.settings.meters.items()
        if event_name in config.refresh
    ]


def apply_refreshes(play: Play, actor: Actor, refreshes: Iterable[Refresh]) -> None:
    """Apply `refreshes` to the meters of `actor` in one write. This is the hot path of bulk rests."""
    actor = play.get_actor(actor.id)
    changed_meters = {}
    for name, amount in refreshes:
        meter = actor.meters[name]
        value = meter.max if amount == "full" else _add_points(meter, _compute_points(play, actor, name, amount))
        if value != meter.value:
            changed_meters[name] = Meter(value, meter.max)
            play.emit_event(ChangeEvent(actor.id, actor.name, name, meter.value, value, ADDITIONS.id, actor.npc))
    if changed_meters:
        play.put(replace(actor, meters=actor.meters | changed_meters))


def _add_points(meter: Meter, points: int) -> int:
    return max(0, min(meter.value + points, meter.max))


def _compute_points(play: Play, actor: Actor, name: str, amount: str | int) -> int:
    """Return the signed number of points that `amount` adds to the meter `name` of `actor`."""
    if isinstance(amount, int):
        return amount
    if amount == "empty":
        return -actor.meters[name].value
    if amount == "half":
        return (actor.meters[name].max + 1) // 2
    expression = parse_dice_expression(amount, play.game.list_stat_names(play.settings))
    stat_total = sum(sign * play.game.get_stat(play, actor, stat) for stat, sign in expression.stats)
    return _roll_points(play, actor, name, amount, expression, expression.constant + stat_total)


def _roll_points(play: Play, actor: Actor, name: str, text: str, expression: DiceExpression, modifier: int) -> int:
    """Return `modifier` plus a roll of `expression`, written as `text`, for the meter `name` of `actor`.

    The dice are rolled and reported even if they cannot change the meter, so that a correction needs no other dice.
    """
    total = sum_dice(roll_dice(play, expression)) + modifier
    if len({_add_points(actor.meters[name], bound + modifier) for bound in expression.compute_dice_range()}) > 1:
        play.record_random_outcome()
    if expression.dice:
        play.remark(actor, f"rolls {total} on {text} for {play.game.label(name)}", ADDITIONS)
    return total
