"""The keys of gloam.toml that declare a custom game, and their validation."""

from typing import Annotated

from msgspec import Meta

from gloaming.rulesets.custom.formula import parse_formula
from gloaming.sdk import (
    REFRESH_KEYWORDS,
    RESERVED_WORDS,
    BoundedText,
    CommandRefusedError,
    Duration,
    House,
    InvalidSettingError,
    Key,
    Section,
    Settings,
    Signed,
    about,
    is_dice_notation,
    limits,
    parse_duration,
)

#: The fields and the arguments of `new` that every game has. An import could not tell a column of either name apart.
_COMMON_NAMES = ("name", "npc", "id", "seen", "groups", "group", "like", "count", "set", "note")


class RestConfig(Section, frozen=True):
    """A kind of rest."""

    lasts: Annotated[Duration, about("How long it takes on the clock.")] = "0s"


class Declaration(Settings[House], frozen=True, kw_only=True, tag="settings"):
    """A campaign's settings, with the game that it plays."""

    title: Annotated[str, Meta(max_length=limits.NAME_LENGTH), about("The name of the game.")] = ""
    stats: Annotated[dict[Key, Signed], about("The numbers that rolls add, each with its first value.")] = {}
    rests: Annotated[dict[Key, RestConfig], about("The kinds of rest. Each makes the moment NAME-rest.")] = {}
    rolls: Annotated[
        dict[Key, BoundedText], about("Dice expressions such as 1d20+might or d100<=sanity, by name.")
    ] = {}


def validate_declaration(declaration: Declaration) -> None:
    """Raise InvalidSettingError if `declaration` has a name that collides, or a malformed duration or expression."""
    if not declaration.title.isprintable():
        raise InvalidSettingError("title", "it is one line of text")
    _validate_names(declaration)
    try:
        for name, rest in declaration.rests.items():
            key = f"rests.{name}.lasts"
            parse_duration(rest.lasts)
        for name, text in declaration.rolls.items():
            key = f"rolls.{name}"
            parse_formula(text, tuple(declaration.stats), tuple(declaration.meters))
    except CommandRefusedError as error:
        raise InvalidSettingError(key, error.message) from None


def _validate_names(declaration: Declaration) -> None:
    uses = dict.fromkeys(_COMMON_NAMES, "a field of every character") | dict.fromkeys(RESERVED_WORDS, "a selector")
    for section, noun in (("meters", "a meter"), ("conditions", "a condition"), ("stats", "a stat")):
        for name in getattr(declaration, section):
            if name in uses:
                raise InvalidSettingError(f"{section}.{name}", f"that name is already {uses[name]}. Choose another")
            uses[name] = noun
    for section in ("stats", "rolls"):
        for name in getattr(declaration, section):
            if is_dice_notation(name):
                raise InvalidSettingError(f"{section}.{name}", "that name reads as dice. Choose another")
    for name in declaration.stats:
        if name in REFRESH_KEYWORDS:
            raise InvalidSettingError(f"stats.{name}", "that name is already an amount of `refresh`. Choose another")
