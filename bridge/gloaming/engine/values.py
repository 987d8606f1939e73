"""Constrained types for arguments and fields, with their parsers and formatters."""

from collections.abc import Iterable
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from gloaming.engine import limits
from gloaming.engine.decode_errors import convert_validation_error
from gloaming.errors import CommandRefusedError, ErrorCode

type Value = bool | int | str

Name = Annotated[str, Meta(min_length=1, max_length=limits.NAME_LENGTH)]
BoundedText = Annotated[str, Meta(max_length=limits.TEXT_LENGTH)]
Count = Annotated[int, Meta(ge=0, le=limits.AMOUNT)]
Positive = Annotated[int, Meta(ge=1, le=limits.AMOUNT)]
Signed = Annotated[int, Meta(ge=-limits.AMOUNT, le=limits.AMOUNT)]
#: A game time in seconds, within JavaScript's safe integer range.
WorldTime = Annotated[int, Meta(gt=-(2**53), lt=2**53)]

Amount = Annotated[Positive, Meta(description="How many points.")]
Selector = Annotated[str, Meta(max_length=limits.SELECTOR_LENGTH)]
Who = Annotated[
    Selector,
    Meta(min_length=1, description="Names (ana,bo), party, npcs, all, group:NAME, has:CONDITION, selected, not:NAME."),
]

#: For a field that takes a list: `Annotated[tuple[Name, ...], MAX_LIST_LENGTH]`.
MAX_LIST_LENGTH = Meta(max_length=limits.LIST_LENGTH)

_FLAGS = {"yes": True, "on": True, "true": True, "no": False, "off": False, "false": False}


def about(description: str) -> Meta:
    """Return metadata that sets a field's help text to `description`: `Annotated[Count, about("...")]`."""
    return Meta(description=description)


def format_value(value: Value) -> str:
    """Return `value` as `get` prints it and `expect` compares it."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value)


def read_flag(text: str, subject: str) -> bool:
    """Parse `text` as a boolean. Raise CommandRefusedError, naming `subject`, if it is not one."""
    if (flag := _FLAGS.get(text.strip().casefold())) is None:
        raise CommandRefusedError(ErrorCode.INVALID, f"{subject} is yes or no, not {text!r}.")
    return flag


def read_choice[T](text: str, subject: str, choices: Iterable[T]) -> T:
    """Return the one of `choices` that equals `text`, ignoring case.

    Raise CommandRefusedError, naming `subject`, if there is none.
    """
    choices_by_text = {str(choice).casefold(): choice for choice in choices}
    if text.casefold() not in choices_by_text:
        raise CommandRefusedError(
            ErrorCode.INVALID, f"{subject} is {format_list(list(choices_by_text), 'or', max_count=20)}, not {text!r}."
        )
    return choices_by_text[text.casefold()]


def read_number(text: str, subject: str, kind: Any = Signed) -> int:
    """Parse `text` as an integer within the bounds of `kind`, such as `Count`.

    Raises:
        CommandRefusedError: If `text` is not an integer or is out of range. The message names `subject`.
    """
    try:
        number: int = msgspec.convert(int(text), kind)
    except msgspec.ValidationError as error:
        raise convert_validation_error(error, subject) from None
    except ValueError:
        raise CommandRefusedError(ErrorCode.INVALID, f"{subject} is a whole number, not {text!r}.") from None
    return number


def format_count(count: int, singular: str, plural: str = "") -> str:
    """Return `count` followed by `singular`, or unless it is 1 by `plural`, which defaults to `singular` + "s"."""
    return f"{count} {singular if count == 1 else plural or singular + 's'}"


def format_list(words: list[str], conjunction: str = "and", max_count: int = 8) -> str:
    """Join `words` with commas and `conjunction`, as in "Ana, Bo and Cy".

    Those after the first `max_count` are replaced by their count.
    """
    if len(words) > max_count:
        words = [*words[:max_count], f"{len(words) - max_count} more"]
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else "".join(words)
