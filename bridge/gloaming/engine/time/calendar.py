"""Conversion of game times to days and times of day. The wall clock uses a time zone, with daylight saving time."""

from datetime import datetime, time, timedelta

from gloaming.engine.play import Play
from gloaming.engine.time.durations import DAY, HOUR, MINUTE


def get_local_datetime(play: Play, game_time: int) -> datetime | None:
    """Return `game_time` as a datetime in the campaign's time zone, or None unless the wall clock is in use."""
    epoch = play.table.epoch
    if epoch is None:
        return None
    from zoneinfo import ZoneInfo  # Most campaigns never need it.

    return datetime.fromtimestamp(epoch + game_time, ZoneInfo(play.settings.timezone or "UTC"))


def split_game_time(play: Play, game_time: int) -> tuple[int, int]:
    """Return the day number of `game_time`, and its local time of day in seconds since midnight."""
    if (local_time := get_local_datetime(play, game_time)) and (first_noon := get_local_datetime(play, 12 * HOUR)):
        day = (local_time.date() - first_noon.date()).days + 1
        return day, local_time.hour * HOUR + local_time.minute * MINUTE + local_time.second
    return game_time // DAY + 1, game_time % DAY


def format_day_and_time(play: Play, game_time: int) -> tuple[int, str]:
    """Return the day number of `game_time`, and its time of day as HH:MM."""
    day, day_seconds = split_game_time(play, game_time)
    return day, f"{day_seconds // HOUR:02}:{day_seconds % HOUR // MINUTE:02}"


def format_game_time(play: Play, game_time: int) -> str:
    """Return `game_time` as "day 2 18:30", with seconds unless they are 0."""
    day, day_seconds = split_game_time(play, game_time)
    suffix = f":{day_seconds % MINUTE:02}" if day_seconds % MINUTE else ""
    return f"day {day} {day_seconds // HOUR:02}:{day_seconds % HOUR // MINUTE:02}{suffix}"


def find_next_time_of_day(play: Play, after: int, day_seconds: int) -> int:
    """Return the first game time later than `after` whose local time of day is `day_seconds` since midnight."""
    local_time = get_local_datetime(play, after)
    if local_time is None:
        return after + (day_seconds - after - 1) % DAY + 1
    midnight = datetime.combine(local_time.date(), time(), local_time.tzinfo)
    # Arithmetic on aware datetimes is in local time, so timestamps give the elapsed seconds.
    delays = ((midnight + timedelta(days, day_seconds)).timestamp() - local_time.timestamp() for days in range(3))
    return after + next(int(delay) for delay in delays if delay > 0)
