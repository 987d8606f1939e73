"""Parsing of labelled values, from a spreadsheet or from Foundry, as arguments of the game's `new`."""

import re
from functools import cache
from typing import Any

import msgspec

from gloaming.engine.arguments import Argument, get_arguments, read_argument
from gloaming.engine.base_game import BaseGame
from gloaming.engine.import_profile import ImportProfile
from gloaming.engine.rows import Id
from gloaming.engine.text.name_matching import normalize_name
from gloaming.engine.validation_issue import ValidationError, ValidationIssue
from gloaming.errors import CommandRefusedError

#: With these, importing the same row again would create a different actor.
_NON_IDEMPOTENT_ARGUMENTS = ("like", "count", "roll")
#: The values of a checkbox column other than yes and no.
_CHECKBOX_VALUES = {"y": "yes", "x": "yes", "✓": "yes", "✔": "yes", "1": "yes", "n": "no", "0": "no"}


@cache
def get_creation_arguments(game: BaseGame) -> dict[str, Argument]:
    """Return the arguments of the `new` verb of `game` that an import may set, by name."""
    return {
        name: argument
        for name, argument in get_arguments(game.verbs["new"]).items()
        if name not in _NON_IDEMPOTENT_ARGUMENTS
    }


def get_import_profile(game: BaseGame) -> ImportProfile:
    """Return the spreadsheet vocabulary that the `new` verb of `game` declares."""
    new_verb: Any = game.verbs["new"]
    profile: ImportProfile = new_verb.import_profile
    return profile


def normalize_label(label: str) -> str:
    """Return `label` in snake case, so that `Body Type`, `body-type` and `body_type` are equal."""
    return re.sub(r"[\s_-]+", "_", normalize_name(label).strip(":* "))


def normalize_number(text: str) -> str:
    """Return `text` with an ASCII minus, and without a spreadsheet's zero fraction, as in 4.0 or 4,00.

    4.000 is unchanged, because it may have a thousands separator.
    """
    text = text.replace("−", "-")
    # A cell in scientific format is saved as it is shown.
    if re.fullmatch(r"-?\d(?:[.,]\d{1,9})?[Ee]\+0[0-6]", text):
        return f"{float(text.replace(',', '.')):.15g}"
    return re.sub(r"[.,]00?$", "", text)


def normalize_flag(text: str) -> str:
    """Return "yes" or "no" if `text` is a checkbox value such as "x" or "0", or else `text`."""
    return _CHECKBOX_VALUES.get(text.casefold(), text)


def parse_argument_value(argument: Argument, text: str) -> Any:
    """Parse the cell `text` as a value of `argument`. Raise ValidationError if it is invalid."""
    text = (
        normalize_number(text)
        if argument.kind == "number"
        else normalize_flag(text)
        if argument.kind == "flag"
        else text
    )
    try:
        return read_argument(argument, text, "It")
    except CommandRefusedError as error:
        raise ValidationError(ValidationIssue(argument.name, error.message)) from None


def parse_id(value: object) -> str:
    """Return `value` if it is a valid id, or else "", so that the actor is matched by name.

    A spreadsheet may have converted an id to a number such as 1.8E+15.
    """
    try:
        actor_id: str = msgspec.convert(value, Id)
    except msgspec.ValidationError:
        return ""
    return actor_id
