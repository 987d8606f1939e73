"""The parser of dice expressions."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gloaming.engine import limits
from gloaming.engine.dice_expression import DiceExpression, DiceTerm, parse_dice_expression
from gloaming.errors import CommandRefusedError

STATS = ("might", "sleight", "sleight-of-hand", "dex", "dfence")
TOKENS = [*STATS, *"+-−dDFkhl ()*.\n\0²٣İ", "kh", "kl", "0", "1", "20", "9" * 30]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("d20", DiceExpression((DiceTerm(1, 1, 20, 1),))),
        (" 4DF − 2 + 5 ", DiceExpression((DiceTerm(1, 4, "F", 4),), constant=3)),
        ("-2d20kl1+4d6kh3", DiceExpression((DiceTerm(-1, 2, 20, 1, True), DiceTerm(1, 4, 6, 3)))),
        ("dex+dfence", DiceExpression(stats=(("dex", 1), ("dfence", 1)))),
        ("sleight-of-hand-might-1", DiceExpression((), (("sleight-of-hand", 1), ("might", -1)), -1)),
        ("sleight-d4", DiceExpression((DiceTerm(-1, 1, 4, 1),), (("sleight", 1),))),
    ],
)
def test_valid_expression(text, expected):
    assert parse_dice_expression(text, STATS) == expected


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("", "at the end"),
        ("1d20+", "at the end"),
        ("1d6 2", r"expected \+ or - at '2'"),
        ("1d6*2", r"expected \+ or - at '\*2'"),
        ("1d6++2", r"at '\+2'"),
        ("2d6kh", "at '2d6kh'"),
        ("0d6", "at least 1 die"),
        ("1d0", "at least 1 side"),
        ("2d6kh3", "must keep from 1 to 2"),
        ("2d6kh0", "must keep from 1 to 2"),
        ("1d20+mihgt-1", "no stat called 'mihgt'. Did you mean might"),
        ("50d2+51d2", "at most 100 dice"),
        ("1d1001", "at most 1,000 sides"),
        (f"{'9' * 90}d{'9' * 90}", "at most 100 dice"),
        ("6d100kh1", "kh and kl"),
        ("1000001", "at most 1,000,000"),
        ("1+" * 100 + "1", "at most 200 characters"),
    ],
)
def test_invalid_expression(text, expected_message):
    with pytest.raises(CommandRefusedError, match=expected_message):
        parse_dice_expression(text, STATS)


@settings(max_examples=1_000)
@given(st.lists(st.sampled_from(TOKENS), max_size=9).map("".join) | st.text())
def test_any_text_is_refused_or_parses_to_an_expression_that_round_trips(text):
    try:
        expression = parse_dice_expression(text, STATS)
    except CommandRefusedError as error:
        assert error.code in ("invalid", "unknown", "limit")
        return
    assert sum(term.count for term in expression.dice) <= limits.EXPRESSION_DICE
    terms = [
        (term.sign, f"{term.count}d{term.sides}k{'l' if term.keeps_lowest else 'h'}{term.keep_count}")
        for term in expression.dice
    ]
    terms += [(sign, name) for name, sign in expression.stats]
    canonical = f"{expression.constant}" + "".join(f" {'+' if sign > 0 else '-'} {word}" for sign, word in terms)
    assert parse_dice_expression(canonical, STATS) == expression
