"""The triggers of one version of the settings, indexed so that those which do not fire cost a command nothing."""

from contextlib import suppress
from datetime import datetime, time
from typing import Any

from msgspec import Struct

from gloaming.engine.play import Play
from gloaming.engine.settings import Settings, TriggerConfig
from gloaming.engine.time.calendar import find_next_time_of_day, get_local_datetime
from gloaming.engine.time.durations import HOUR, parse_duration, parse_time_of_day
from gloaming.errors import CommandRefusedError, ErrorCode

_MAX_CACHED_INDEXES = 8


class Trigger(Struct, frozen=True):
    """The trigger `name`. `rank` is its index in gloam.toml."""

    rank: int
    name: str
    config: TriggerConfig


class Schedule(Struct, frozen=True):
    """The times of an `at:` or `every:` event. `seconds` is the period if `is_interval`, and else the time of day."""

    is_interval: bool
    seconds: int

    def find_next_time(self, play: Play, after: int) -> int:
        """Return the first game time of this schedule that is later than `after`."""
        if not self.is_interval:
            return find_next_time_of_day(play, after, self.seconds)
        return after + self.seconds - (after - _get_first_midnight(play)) % self.seconds


def parse_schedule(on: str) -> Schedule | None:
    """Return the schedule of the event `on`, or None if it has none. Raise CommandRefusedError if it is malformed."""
    kind, _, argument = on.partition(":")
    if kind == "at":
        return Schedule(False, parse_time_of_day(argument))
    if kind != "every":
        return None
    if not (seconds := parse_duration(argument)):
        raise CommandRefusedError(ErrorCode.INVALID, "An interval is at least 1s.")
    return Schedule(True, seconds)


class TriggerIndex:
    """The triggers of `settings`.

    Attributes:
        by_event: The triggers of each value of `on`, in file order.
        schedules: The schedule of each value of `on` that has one.
        conditions: The conditions that a `gained:` or `lost:` event names.
        meters: The meters that an `empty:` event names.
    """

    def __init__(self, settings: Settings[Any]) -> None:
        self.settings = settings
        self.by_event: dict[str, list[Trigger]] = {}
        self.schedules: dict[str, Schedule] = {}
        self.conditions: set[str] = set()
        self.meters: set[str] = set()
        #: An epoch, a game time and the due times from then. It is one value, since threads share this index.
        self._cached_times: tuple[int | None, int, list[tuple[int, str]]] = None, 0, []
        for rank, name in enumerate(settings.trigger_order):
            config = settings.triggers[name]
            self.by_event.setdefault(config.on, []).append(Trigger(rank, name, config))
            kind, _, argument = config.on.partition(":")
            if kind in ("gained", "lost", "empty"):
                (self.meters if kind == "empty" else self.conditions).add(argument)
            # `given` stores settings without validating them.
            with suppress(CommandRefusedError):
                if schedule := parse_schedule(config.on):
                    self.schedules[config.on] = schedule

    def list_due_times(self, play: Play) -> list[tuple[int, str]]:
        """Return the next game time of each scheduled event, with its `on`, earliest first."""
        (epoch, start, due_times), table = self._cached_times, play.table
        if not (due_times and epoch == table.epoch and start <= table.now < due_times[0][0]):
            due_times = sorted(
                (schedule.find_next_time(play, table.now), on) for on, schedule in self.schedules.items()
            )
            self._cached_times = table.epoch, table.now, due_times
        return due_times


#: By the identity of the settings, which are not hashable. Each index keeps its settings alive.
_indexes: dict[int, TriggerIndex] = {}


def get_trigger_index(play: Play) -> TriggerIndex | None:
    """Return the index of the current settings' triggers, or None if there are no triggers."""
    settings = play.settings
    if not settings.triggers:
        return None
    if (index := _indexes.get(id(settings))) is None:
        if len(_indexes) >= _MAX_CACHED_INDEXES:
            _indexes.clear()
        index = _indexes[id(settings)] = TriggerIndex(settings)
    return index


def _get_first_midnight(play: Play) -> int:
    """Return the game time of the midnight that began day 1. On the wall clock, that depends on the time zone."""
    if (first_noon := get_local_datetime(play, 12 * HOUR)) is None:
        return 0
    midnight = datetime.combine(first_noon.date(), time(), first_noon.tzinfo)
    return 12 * HOUR - int(first_noon.timestamp() - midnight.timestamp())
