"""The text of a roll: a dice expression, and for a roll-under `<=` and its target, as in `d100 <= sanity`."""

import re

from msgspec import Struct

from gloaming.sdk import CommandRefusedError, DiceExpression, ErrorCode, parse_dice_expression

_TARGET_OPERATOR = re.compile("<=|≤")


class Formula(Struct, frozen=True):
    """What a command rolls: the expression `text`, and the label of its name in gloam.toml if it has one."""

    label: str
    text: str
    expression: DiceExpression
    #: The highest total that succeeds, or None if this is not a roll-under. Its `stats` may name meters.
    target: DiceExpression | None = None


def parse_formula(text: str, stat_names: tuple[str, ...], meter_names: tuple[str, ...], label: str = "") -> Formula:
    """Parse `text` as a formula with `label`. Raise CommandRefusedError if its dice or its target are invalid."""
    dice_text, *target_texts = _TARGET_OPERATOR.split(text, maxsplit=1)
    expression = parse_dice_expression(dice_text, stat_names)
    target = parse_target(target_texts[0], (*stat_names, *meter_names)) if target_texts else None
    return Formula(label, "".join(dice_text.split()), expression, target)


def parse_target(text: str, field_names: tuple[str, ...]) -> DiceExpression:
    """Parse `text` as a sum of numbers and `field_names`. Raise CommandRefusedError if it is anything else."""
    try:
        if not (target := parse_dice_expression(text, field_names, "stat or meter")).dice:
            return target
    except CommandRefusedError as error:
        if error.code != ErrorCode.INVALID:
            raise
    raise CommandRefusedError(
        ErrorCode.INVALID,
        f"{text.strip()!r} is not a target: expected a number, a stat or a meter, or a sum or difference of them.",
    )


def is_roll_under(text: str) -> bool:
    """Return True if the valid formula `text` has a target."""
    return bool(_TARGET_OPERATOR.search(text))
