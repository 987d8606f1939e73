"""Parsing and formatting of durations such as `1h30m`, and of times of day."""

import re
from functools import lru_cache

import durationpy

from gloaming.engine import limits
from gloaming.errors import CommandRefusedError, ErrorCode

MINUTE = 60
HOUR = 3_600
DAY = 86_400


@lru_cache(maxsize=256)
def parse_duration(duration: str) -> int:
    """Return the text `duration` in seconds.

    Raises:
        CommandRefusedError: If it is malformed, negative, fractional or longer than `limits.JUMP_SECONDS`.
    """
    try:
        seconds: float = durationpy.from_str(duration.lower().replace(" ", "")).total_seconds()
    except ValueError:
        seconds = -1
    # durationpy parses `mm` as months, but `5mm` is almost certainly a typo for `5m`.
    if seconds < 0 or seconds % 1 or "mm" in duration.lower():
        raise CommandRefusedError(
            ErrorCode.INVALID, f"{duration!r} is not a length of time. Write it like 30s, 5m, 1h30m or 3d."
        )
    if seconds > limits.JUMP_SECONDS:
        raise CommandRefusedError(
            ErrorCode.LIMIT, f"{duration} is longer than the limit of {format_duration(limits.JUMP_SECONDS)}."
        )
    return int(seconds)


def format_duration(seconds: int) -> str:
    """Return `seconds` in the shortest form that `parse_duration` accepts."""
    parts = []
    for unit, unit_seconds in (("y", 365 * DAY), ("d", DAY), ("h", HOUR), ("m", MINUTE), ("s", 1)):
        count, seconds = divmod(seconds, unit_seconds)
        if count:
            parts.append(f"{count}{unit}")
    return "".join(parts) or "0s"


@lru_cache(maxsize=256)
def parse_time_of_day(text: str) -> int:
    """Return the HH:MM in `text` as seconds since midnight. Raise CommandRefusedError if it is malformed."""
    if not (match := re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])", text)):
        raise CommandRefusedError(ErrorCode.INVALID, f"{text!r} is not a time of day. Write it like 06:00 or 18:30.")
    return int(match[1]) * HOUR + int(match[2]) * MINUTE
