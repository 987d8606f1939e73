"""The wall clock, which live outdoor games use: switching to and from it, and following a corrected system clock."""

from datetime import datetime
from typing import Any

from gloaming.engine import limits
from gloaming.engine.play import Play
from gloaming.engine.rows import TableState
from gloaming.engine.rulebook import CLOCK
from gloaming.engine.settings import Settings
from gloaming.engine.time.calendar import format_game_time, split_game_time
from gloaming.engine.time.clock import set_game_time
from gloaming.engine.time.durations import DAY

#: The system clock may be this far behind the game time, as that of another machine can be, before it is followed.
TOLERANCE_SECONDS = 2


def switch_clock(play: Play, before: Settings[Any]) -> None:
    """Convert the game time if the `clock` setting differs from `before`. Timers keep their remaining time."""
    if play.settings.clock == before.clock:
        return
    if play.settings.clock == "wall":
        play.update(play.table, epoch=int(_get_unix_time(play)) - play.now, last_sun=None)
    else:
        settings = play.settings
        play.put(before)
        day, day_seconds = split_game_time(play, play.now)
        play.put(settings)
        play.update(play.table, epoch=None)
        set_game_time(play, (day - 1) * DAY + day_seconds)


def is_clock_reset_due(table: TableState, wall_time: int) -> bool:
    """Return True if the system clock, at the game second `wall_time`, has been set back or implausibly far ahead."""
    return not -TOLERANCE_SECONDS <= wall_time - table.now <= limits.WALL_JUMP_SECONDS


def reset_clock(play: Play) -> None:
    """Make the game time agree with the system clock, without firing anything. Timers keep their remaining time."""
    if (epoch := play.table.epoch) is None:
        return
    wall_time = int(_get_unix_time(play)) - epoch
    if not is_clock_reset_due(play.table, wall_time):
        return
    if 0 <= wall_time <= play.now:
        set_game_time(play, wall_time)
    else:
        # The system clock was wrong when `epoch` was computed, or it is wrong now. The day number stays.
        before = format_game_time(play, play.now)
        play.update(play.table, epoch=epoch + wall_time - play.now, last_sun=None)
        play.emit_change(None, "time", before, format_game_time(play, play.now), CLOCK)


def skip_tick(play: Play, tick_time: int, resumed_at: int) -> None:
    """Move the clock to `tick_time` without firing anything, in place of a tick that was undone at `resumed_at`.

    Each timer that the tick fired has the same remaining time at `resumed_at` as it had before the tick.
    """
    for actor in play.actors("timed"):
        delay = resumed_at - play.now
        play.update(
            actor, timers={name: due + delay if due <= tick_time else due for name, due in actor.timers.items()}
        )
    play.update(play.table, now=max(play.now, tick_time))


def _get_unix_time(play: Play) -> float:
    """Return the command's Unix time, or in a scenario noon on a fixed equinox, for reproducible results."""
    from zoneinfo import ZoneInfo

    if play.state.is_persistent:
        return play.input_provider.at
    return datetime(2000, 3, 20, 12, tzinfo=ZoneInfo(play.settings.timezone)).timestamp()
