"""Converting Calendaria's decimal hours to game seconds in the way that Calendaria itself does."""

import math
from collections.abc import Iterable

from gloaming.engine.time.durations import DAY, HOUR, MINUTE

#: Absorbs the floating-point error of an hour that stands for a whole second.
_EPSILON_SECONDS = 1e-6


def convert_hour_to_second(hour: float) -> int:
    """Return the second after midnight at which the decimal `hour` falls, rounded down."""
    return math.floor(hour % 24 * HOUR + _EPSILON_SECONDS) % DAY


def is_short_advance(start_time: int, end_time: int, sun_hours: Iterable[float]) -> bool:
    """Return whether `start_time` to `end_time` is an advance to one of `sun_hours` that fell a second short.

    Calendaria subtracts decimal hours and rounds the difference down, so floating-point error can cost it a second.
    """
    second = start_time % DAY
    start_hour = second // HOUR + second % HOUR // MINUTE / 60 + second % MINUTE / HOUR
    return end_time - start_time > 1 and any(
        convert_hour_to_second(hour) == (end_time + 1) % DAY
        and math.floor((hour - start_hour) % 24 * HOUR) == end_time - start_time
        for hour in sun_hours
    )
