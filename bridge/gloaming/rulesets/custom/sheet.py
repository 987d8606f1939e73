"""The character type of a custom game. It is the same under every declaration, so that any of them can read it."""

import re
from typing import Annotated, cast

from msgspec import UNSET, UnsetType

from gloaming.rulesets.custom.declaration import Declaration
from gloaming.sdk import Actor, House, Key, Play, Signed, about, read_number


class Character(Actor, frozen=True, kw_only=True):
    """A character of a custom game."""

    stats: Annotated[dict[Key, Signed], about("Its stats, by name. One that is missing has its first value.")] = {}
    current_rest: Annotated[Key | UnsetType, about("On the wall clock: the rest that is under way.")] = UNSET


type Custom = Play[Character, House]


def get_declaration(play: Custom) -> Declaration:
    """Return the declaration in the state of `play`. Undo and history can change it between commands."""
    return cast("Declaration", play.settings)


def get_stats(play: Custom, actor: Character) -> dict[str, int]:
    """Return the declared stats of `actor`, by name. One that is no longer declared stays stored, but is hidden."""
    return {name: actor.stats.get(name, default) for name, default in get_declaration(play).stats.items()}


def parse_stat(text: str, label: str) -> int:
    """Parse `text` as a value of the stat `label`. A percentage such as 60%, or a spreadsheet's 60.00%, is 60.

    Raises:
        CommandRefusedError: If `text` is not a whole number in range.
    """
    return read_number(re.sub(r"(?<=\d)([.,]00?)?\s?%$", "", text), label)
