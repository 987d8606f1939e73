"""The schedule of sunrises and sunsets, and their effects."""

from gloaming.engine.play import Play
from gloaming.engine.rows import SunEvent
from gloaming.engine.rulebook import SUN
from gloaming.engine.settings import Sun
from gloaming.engine.time.calendar import find_next_time_of_day
from gloaming.engine.time.durations import parse_time_of_day
from gloaming.engine.time.game_events import fire_game_event


def get_next_sun_event(play: Play, after: int) -> tuple[int, SunEvent] | None:
    """Return the game time and type of the first sunrise or sunset later than `after`, or None if none is scheduled."""
    sun = play.settings.sun
    if not isinstance(sun, Sun):
        day_seconds = play.table.sun_hours if sun == "calendaria" else None
    elif sun.latitude is None or sun.longitude is None or (epoch := play.table.epoch) is None:
        day_seconds = parse_time_of_day(sun.sunrise), parse_time_of_day(sun.sunset)
    else:
        from gloaming.engine.time.solar_position import find_next_solar_event  # astral is slow to import.

        solar_event = find_next_solar_event(sun.latitude, sun.longitude, epoch + after)
        return solar_event and (solar_event[0] - epoch, solar_event[1])
    if day_seconds is None:
        return None
    sunrise_time, sunset_time = (
        find_next_time_of_day(play, after, day_seconds[0]),
        find_next_time_of_day(play, after, day_seconds[1]),
    )
    return (sunrise_time, "sunrise") if sunrise_time < sunset_time else (sunset_time, "sunset")


def get_phase(play: Play) -> str:
    """Return "day" or "night", from the last sunrise or sunset, or from the time of day if there has been none."""
    if play.table.last_sun:
        return "day" if play.table.last_sun == "sunrise" else "night"
    next_event = get_next_sun_event(play, play.now)
    return "night" if next_event and next_event[1] == "sunrise" else "day"


def apply_sun_event(play: Play, event: SunEvent, previous_phase: str = "") -> bool:
    """Record `event` and apply its effects. Return False if it only repeats the last one recorded.

    `previous_phase` is the phase until now. It defaults to the opposite of the one that `event` begins.
    """
    if play.table.last_sun == event:
        return False
    play.update(play.table, last_sun=event)
    play.emit_change(None, "phase", previous_phase or ("night" if event == "sunrise" else "day"), get_phase(play), SUN)
    play.game.sun_moved(play, event)
    fire_game_event(play, event)
    return True
