"""When each trigger fires next, for the GM's views."""

from collections.abc import Iterator

from gloaming.engine.play import Play
from gloaming.engine.time.calendar import format_game_time
from gloaming.engine.time.sun import get_next_sun_event
from gloaming.engine.triggers.index import TriggerIndex, get_trigger_index
from gloaming.engine.widgets import Group, Text

#: The GM's panel lists this many triggers.
MAX_LISTED_TRIGGERS = 3


def iterate_next_firings(play: Play) -> Iterator[tuple[int, str]]:
    """Yield the next game time and the name of each trigger that the clock fires, earliest first."""
    if (index := get_trigger_index(play)) is None:
        return
    due_times = index.list_due_times(play)
    if sun_times := list(_list_sun_times(play, index)):
        due_times = sorted((*due_times, *sun_times))
    for due, on in due_times:
        for trigger in index.by_event[on]:
            yield due, trigger.name


def build_forecast(play: Play) -> tuple[Group, ...]:
    """Return the widget that lists the next firings. Return none if there are none, or they are secret."""
    if not (play.principal.secrets and play.settings.triggers):
        return ()
    firings = zip(range(MAX_LISTED_TRIGGERS), iterate_next_firings(play), strict=False)
    lines = tuple(Text(format_game_time(play, due), name, secret=True) for _, (due, name) in firings)
    return (Group("Next triggers", lines),) if lines else ()


def _list_sun_times(play: Play, index: TriggerIndex) -> Iterator[tuple[int, str]]:
    """Yield the next game time of each sun event that has a trigger, with its name."""
    remaining_events, game_time, last_sun = index.by_event.keys() & {"sunrise", "sunset"}, play.now, play.table.last_sun
    while remaining_events and (sun_event := get_next_sun_event(play, game_time)):
        game_time, event = sun_event
        # An event that repeats the last one, which the GM declared early, does nothing.
        if event != last_sun and event in remaining_events:
            remaining_events.remove(event)
            yield sun_event
        last_sun = event
