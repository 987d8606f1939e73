"""Astronomical sunrise and sunset times for a latitude and a longitude."""

from bisect import bisect_left
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from itertools import pairwise

from astral import Observer, sun

from gloaming.engine.rows import SunEvent

#: The elevation of the sun's centre, in degrees, when refraction lifts its upper edge to the horizon.
HORIZON_DEGREES = -0.833


def find_next_solar_event(latitude: float, longitude: float, after: float) -> tuple[int, SunEvent] | None:
    """Return the Unix time and type of the first sunrise or sunset at `latitude`, `longitude` later than `after`.

    Near a pole it may be months later. Return None if there is none within a year.
    """
    start_date = datetime.fromtimestamp(after, UTC).date()
    days = (start_date + timedelta(days) for days in range(-1, 367))
    return next(
        (event for day in days for event in _list_horizon_crossings(latitude, longitude, day) if event[0] > after), None
    )


@lru_cache(maxsize=1_024)
def _list_horizon_crossings(latitude: float, longitude: float, day: date) -> list[tuple[int, SunEvent]]:
    """Bisect the sun's elevation on `day`, because astral's sunrise and sunset miss the end of a polar day."""
    observer = Observer(latitude, longitude)

    def is_above_horizon(timestamp: int) -> bool:
        return sun.elevation(observer, datetime.fromtimestamp(timestamp, UTC), with_refraction=False) > HORIZON_DEGREES

    extrema = sun.midnight(observer, day), sun.noon(observer, day), sun.midnight(observer, day + timedelta(1))
    crossings: list[tuple[int, SunEvent]] = []
    for start, end in pairwise(int(extremum.timestamp()) for extremum in extrema):
        if (rises := is_above_horizon(end)) != is_above_horizon(start):
            offset = bisect_left(range(start, end), True, key=lambda timestamp: is_above_horizon(timestamp) == rises)
            crossings.append((start + offset, "sunrise" if rises else "sunset"))
    return crossings
