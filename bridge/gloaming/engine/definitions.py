"""The conditions and timers that a game declares. `conditions` and `time.timers` have the operations on them."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from gloaming.engine.rulebook import Rule


class Condition(Struct, frozen=True):
    """The definition of a condition. An actor stores only its `name` and a stack count."""

    name: str
    rule: Rule
    #: The description on the sheet.
    text: str = ""
    #: Whether applying it again adds a stack.
    stacks: bool = False
    #: Whether `clear --all` skips it.
    indefinite: bool = False
    #: The game events that end it: a boundary, a rest, sunrise or sunset.
    ends: tuple[str, ...] = ()
    #: Its duration in seconds, or None if it does not expire.
    lasts: int | None = None
    #: Called with (play, actor) after the GM applies it.
    applied: Callable[[Any, Any], object] | None = None
    #: Called with (play, actor) after it is cleared or expires.
    cleared: Callable[[Any, Any], object] | None = None
    #: Takes (play, actor). Returns why the rules forbid clearing it now, as a phrase that follows a name, or "".
    held: Callable[[Any, Any], str] | None = None


class Timer(Struct, frozen=True):
    """The definition of a timer. One actor's timers with equal due times fire in the order of `Game.own_timers`."""

    name: str
    #: The label of its countdown on the sheet.
    label: str
    #: Called with (play, actor) when it is due.
    fire: Callable[[Any, Any], object]
    #: For a timer that repeats until it is stopped: takes the house rules, and returns the period in seconds.
    every: Callable[[Any], int] | None = None


class MeterWords(Struct, frozen=True):
    """The words of a sentence about a meter's change, such as "marks 1 Stress"."""

    decrease: str = "loses"
    increase: str = "gains"
    #: The name of one point, if it is not the meter's label.
    singular: str = ""
