"""Dice expressions: sums and differences of `NdS`, `NdF`, `NdSkhK`, `NdSklK`, whole numbers and stats.

`d%` is `d100`. The grammar has no nesting, so one pattern reads each term.
"""

import re
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from gloaming.engine import limits
from gloaming.engine.dice import Die, Sides, list_faces
from gloaming.engine.play import Play
from gloaming.engine.text.name_matching import build_unknown_error
from gloaming.errors import CommandRefusedError, ErrorCode

_DICE_PATTERN = re.compile(r"(?P<count>[0-9]*)d(?P<sides>[0-9]+|f|%)(?:k(?P<end>[hl])(?P<keep>[0-9]+))?(?![a-z0-9])")
_NUMBER_PATTERN = re.compile(r"[0-9]+(?![a-z0-9])")
_NAME_PATTERN = re.compile(r"[a-z][a-z0-9-]*")
_SIGN_PATTERN = re.compile(r"\s*([-+]?)\s*")


class DiceTerm(Struct, frozen=True):
    """`count` dice of `sides`, of which the highest or the lowest `keep_count` are added with `sign`."""

    sign: int
    count: int
    sides: Sides
    keep_count: int
    keeps_lowest: bool = False


class DiceExpression(Struct, frozen=True):
    """A parsed expression. Its value is the sum of `dice`, `stats` and `constant`."""

    dice: tuple[DiceTerm, ...] = ()
    #: The name and the sign of each stat.
    stats: tuple[tuple[str, int], ...] = ()
    constant: int = 0

    def compute_dice_range(self) -> tuple[int, int]:
        """Return the lowest and the highest possible sum of `dice`."""
        bounds = [
            sorted(term.sign * term.keep_count * list_faces(term.sides)[index] for index in (0, -1))
            for term in self.dice
        ]
        return sum(lowest for lowest, _ in bounds), sum(highest for _, highest in bounds)


@lru_cache(maxsize=256)
def parse_dice_expression(text: str, stat_names: tuple[str, ...] = (), noun: str = "stat") -> DiceExpression:
    """Parse `text`, ignoring case. A hyphen is part of a name if that gives a longer one of `stat_names`.

    Error messages call each of `stat_names` a `noun`.

    Raises:
        CommandRefusedError: If `text` is malformed, names an unknown stat or exceeds a limit.
    """
    if len(text) > limits.EXPRESSION_LENGTH:
        raise CommandRefusedError(
            ErrorCode.LIMIT, f"A dice expression has at most {limits.EXPRESSION_LENGTH} characters."
        )
    source = text.strip().lower().replace("−", "-").replace("–", "-")
    dice: list[DiceTerm] = []
    stats: list[tuple[str, int]] = []
    constant = index = 0
    while index < len(source) or not index:
        operator = _SIGN_PATTERN.match(source, index)
        assert operator
        if index and not operator[1]:
            raise _build_syntax_error(text, "+ or -", source[operator.end() :])
        sign, index = -1 if operator[1] == "-" else 1, operator.end()
        if match := _DICE_PATTERN.match(source, index):
            dice.append(_build_dice_term(match, sign))
            index = match.end()
        elif match := _NUMBER_PATTERN.match(source, index):
            constant += sign * int(match[0])
            index = match.end()
        elif stat_names and (match := _NAME_PATTERN.match(source, index)):
            stats.append((_find_longest_name(match[0], stat_names, noun), sign))
            index += len(stats[-1][0])
        else:
            raise _build_syntax_error(text, f"dice{f', a {noun}' * bool(stat_names)} or a number", source[index:])
    expression = DiceExpression(tuple(dice), tuple(stats), constant)
    _validate_size(expression)
    return expression


def is_dice_notation(name: str) -> bool:
    """Return True if an expression would read the start of `name` as dice, as in `d6` or `df`."""
    return bool(_DICE_PATTERN.match(name))


def roll_dice(play: Play, expression: DiceExpression) -> tuple[Die, ...]:
    """Roll the dice of `expression` from left to right. A die that is not kept has the sign 0."""
    dice: list[Die] = []
    for term in expression.dice:
        rolled = [play.roll(term.sides, sign=term.sign) for _ in range(term.count)]
        if term.keep_count < term.count:
            ranked = sorted(enumerate(rolled), key=lambda item: item[1].face, reverse=not term.keeps_lowest)
            for index, die in ranked[term.keep_count :]:
                rolled[index] = replace(die, sign=0)
        dice += rolled
    return tuple(dice)


def _build_dice_term(match: re.Match[str], sign: int) -> DiceTerm:
    count = int(match["count"] or 1)
    sides: Sides = "F" if match["sides"] == "f" else int(match["sides"].replace("%", "100"))
    keep_count = int(match["keep"] or count)
    if not count or not sides:
        raise CommandRefusedError(ErrorCode.INVALID, f"{match[0]} needs at least 1 die with at least 1 side.")
    if not 1 <= keep_count <= count:
        raise CommandRefusedError(ErrorCode.INVALID, f"{match[0]} must keep from 1 to {count} of its dice.")
    return DiceTerm(sign, count, sides, keep_count, match["end"] == "l")


def _find_longest_name(word: str, stat_names: tuple[str, ...], noun: str) -> str:
    """Return the longest of `stat_names` that is `word`, or a part of it that a hyphen follows."""
    if names := [name for name in stat_names if f"{word}-".startswith(f"{name}-")]:
        return max(names, key=len)
    raise build_unknown_error(re.sub("-([0-9].*)?$", "", word), noun, list(stat_names))


def _validate_size(expression: DiceExpression) -> None:
    """Raise CommandRefusedError if `expression` exceeds a limit. Within them, its exact odds are quick to compute."""
    side_counts = [term.count * (3 if term.sides == "F" else term.sides) for term in expression.dice]
    kept_side_counts = [
        side_count
        for term, side_count in zip(expression.dice, side_counts, strict=True)
        if term.keep_count < term.count
    ]
    for size, limit, subject in (
        (sum(term.count for term in expression.dice), limits.EXPRESSION_DICE, "dice"),
        (sum(side_counts), limits.EXPRESSION_SIDES, "sides on all of its dice together"),
        (sum(kept_side_counts), limits.EXPRESSION_KEEP_SIDES, "sides on all of its kh and kl dice together"),
        (abs(expression.constant), limits.AMOUNT, "as the sum of its numbers"),
    ):
        if size > limit:
            raise CommandRefusedError(ErrorCode.LIMIT, f"A dice expression has at most {limit:,} {subject}.")


def _build_syntax_error(text: str, expected: str, remainder: str) -> CommandRefusedError:
    location = repr(remainder) if remainder else "the end"
    return CommandRefusedError(
        ErrorCode.INVALID,
        f"{text!r} is not a dice expression: expected {expected} at {location}. Write it like 2d6+1, 4dF or 2d20kh1.",
    )
