"""The six attributes, the names of their fifteen pairs, and the score adjustments of Body Types."""

import re
from itertools import combinations
from typing import Annotated, Literal, get_args

from msgspec import Meta

Attribute = Literal["str", "dex", "con", "int", "wis", "cha"]
type Pair = tuple[Attribute, Attribute]

ATTRIBUTES: tuple[Attribute, ...] = get_args(Attribute)
MIN_SCORE, DEFAULT_SCORE, MAX_SCORE = 1, 10, 30

Score = Annotated[int, Meta(ge=MIN_SCORE, le=MAX_SCORE)]

#: The Aspect Table in row-major order: STR with the five after it, then DEX with the four after it, and so on.
_ASPECT_TABLE = """
    agility fortitude ingenuity  control    presence
            endurance finesse    reflex     poise
                      discipline resilience grit
                                 insight    tact
                                            willpower
"""
#: Each Aspect's attributes, by its standard name, which remains its key if a house rule renames it.
PAIRS: dict[str, Pair] = dict(zip(_ASPECT_TABLE.split(), combinations(ATTRIBUTES, 2), strict=True))

BODY_TYPES = {
    "powerful": "+STR -INT",
    "precise": "+STR -WIS",
    "brawny": "+STR -CHA",
    "agile": "+DEX -CON",
    "nimble": "+DEX -STR",
    "graceful": "+DEX -INT",
    "sturdy": "+CON -DEX",
    "hardened": "+CON -WIS",
    "enduring": "+CON -CHA",
    "clever": "+INT -STR",
    "thoughtful": "+INT -CON",
    "insightful": "+WIS -DEX",
    "calm": "+WIS -CON",
    "charming": "+CHA -STR",
    "expressive": "+CHA -CON",
}


def parse_adjustment(text: str) -> Pair | None:
    """Return the raised and the lowered attribute in `text`, such as "+DEX -STR" or "dex-str", or None if invalid."""
    match = re.fullmatch(r"\+?(\w+),? *[-−](\w+)", text.strip().casefold())
    attributes = [
        attribute for word in (match.groups() if match else ()) for attribute in ATTRIBUTES if attribute == word
    ]
    return (attributes[0], attributes[1]) if len(set(attributes)) == 2 else None


def format_pair(aspect: str) -> str:
    """Return the attribute pair of `aspect` as text, such as "STR+DEX"."""
    return "+".join(PAIRS[aspect]).upper()
