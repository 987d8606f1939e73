"""Parsing and formatting of difficulties, by number or by name."""

from typing import Annotated

from gloaming.sdk import Name, Positive, about, match_name, normalize_name, read_number

NAMED_DIFFICULTIES = {"Easy": 4, "Moderate": 8, "Hard": 12, "Very Hard": 16, "Nearly Impossible": 20}

DifficultyArgument = Annotated[
    Name | Positive | None,
    about("The difficulty: a number, easy (4), moderate (8), hard (12), very-hard (16) or nearly-impossible (20)."),
]

_NAME_BY_DIFFICULTY = {number: name for name, number in NAMED_DIFFICULTIES.items()}


def parse_difficulty(user_input: str | int | None) -> int | None:
    """Return the difficulty that `user_input` gives as a number or a name, or None if `user_input` is None.

    Raises:
        CommandRefusedError: If `user_input` is neither a positive integer nor a name in NAMED_DIFFICULTIES.
    """
    if not isinstance(user_input, str):
        return user_input
    if user_input.strip()[:1].isalpha():
        return NAMED_DIFFICULTIES[
            match_name(normalize_name(user_input).replace("-", " "), NAMED_DIFFICULTIES, "difficulty")
        ]
    return read_number(user_input, "A difficulty", Positive)


def format_difficulty(number: int) -> str:
    """Return the difficulty `number` as text, followed by its name if it has one."""
    return f"{number} ({_NAME_BY_DIFFICULTY[number]})" if number in _NAME_BY_DIFFICULTY else str(number)
