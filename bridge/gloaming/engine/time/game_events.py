"""Game events end conditions and refresh custom meters. They are the boundaries, rests, sunrise and sunset."""

from collections.abc import Iterable

from gloaming.engine.conditions import Condition, clear_condition, get_condition
from gloaming.engine.play import Play
from gloaming.engine.rows import Actor
from gloaming.engine.secret_conditions import clear_secret_condition
from gloaming.engine.time.meter_refresh import apply_refreshes, list_refreshes
from gloaming.engine.triggers.occurrences import record_occurrence


def fire_game_event(play: Play, event_name: str, actors: Iterable[Actor] | None = None) -> None:
    """Refresh the custom meters and clear the conditions that list `event_name`, for `actors` or by default all.

    The event's triggers fire once the current command or second of game time is complete.
    """
    actors = None if actors is None else list(actors)
    record_occurrence(play, event_name, actors)
    refreshes = list_refreshes(play, event_name)
    ending_conditions = _list_ending_conditions(play, event_name)
    if not refreshes and not ending_conditions:
        return
    if actors is None:
        holder_keys = [f"{kind}:{condition.name}" for kind in ("has", "secret") for condition in ending_conditions]
        index_keys = ["all"] if refreshes else holder_keys
        actors = {actor.id: actor for index_key in index_keys for actor in play.actors(index_key)}.values()
    for actor in actors:
        if play.game.refreshes(actor):
            apply_refreshes(play, actor, refreshes)
        for condition in ending_conditions:
            actor = play.get_actor(actor.id)
            if condition.name in actor.conditions:
                clear_condition(play, actor, condition, condition.rule)
            if condition.name in actor.get_secret_conditions():
                clear_secret_condition(play, actor, condition.name, condition.rule)


def _list_ending_conditions(play: Play, event_name: str) -> list[Condition]:
    custom_conditions = [
        get_condition(play, name) for name, config in play.settings.conditions.items() if event_name in config.ends
    ]
    return [
        condition for condition in play.game.conditions.values() if event_name in condition.ends
    ] + custom_conditions
