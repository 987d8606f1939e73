"""Paraphrased rules, each marked as the book's or as a ruling. Events and errors cite their ids."""

from typing import Literal

from msgspec import Struct

from gloaming.errors import CommandRefusedError, ErrorCode

type RuleSource = Literal["page", "game", "ruling", "gloaming"]

SOURCES: dict[RuleSource, str] = {
    "page": "the book",
    "game": "the book, another page",
    "ruling": "our ruling",
    "gloaming": "how Gloaming works",
}


class Rule(Struct, frozen=True):
    """One rule, which `gloam rules` shows. `house` lists the house rules that modify it."""

    id: str
    source: RuleSource
    text: str
    house: tuple[str, ...] = ()
    #: Shown in parentheses after a change whose cause is not obvious: "Void 0→1 (Gloom)".
    cause: str = ""

    def broken(self, message: str) -> CommandRefusedError:
        """Return an error with `message` that cites this rule. `--force` does not override it, unlike `Play.forbid`."""
        return CommandRefusedError(ErrorCode.RULE, message, self.id)


class Rulebook(dict[str, Rule]):
    """A game's rules, by id."""

    def add(self, id: str, source: RuleSource, text: str, *, house: str = "", cause: str = "") -> Rule:
        """Register and return a rule. `house` lists the house rules that modify it, separated by spaces."""
        self[id] = Rule(id, source, text, tuple(house.split()), cause)
        return self[id]


COMMON_RULES = Rulebook()

CAST = COMMON_RULES.add(
    "cast",
    "gloaming",
    "Names are unique. Players see no groups, no NPC's numbers, and its name only once it takes part in play.",
)
OVERRIDE = COMMON_RULES.add(
    "override", "gloaming", "The GM may set a field, or apply and clear a condition. Values stay in range."
)
CLOCK = COMMON_RULES.add(
    "clock", "gloaming", "The clock starts on day 1 at 12:00. Timers fire in time order inside any jump."
)
SUN = COMMON_RULES.add(
    "sun",
    "gloaming",
    "A sunrise or sunset that repeats the last one does nothing. The sun moves before a timer due in the same second.",
)
BOUNDARY = COMMON_RULES.add(
    "boundary", "gloaming", "Ending a chapter also ends the scene. Ending a session ends neither of them."
)
OFFER = COMMON_RULES.add(
    "offer", "gloaming", "An offer waits for its answer and blocks nobody. The GM may answer for anyone."
)
HOUSE = COMMON_RULES.add(
    "house", "gloaming", "A house rule applies from the moment that it is set. Running timers keep their end."
)
ADDITIONS = COMMON_RULES.add(
    "additions", "gloaming", "The meters and conditions that gloam.toml adds refresh and end at the moments it names."
)
TRIGGER = COMMON_RULES.add(
    "trigger",
    "gloaming",
    "A trigger runs as the GM in the entry that caused it, and takes no time. If it is refused, its cause stands.",
)
CORRECTION = COMMON_RULES.add(
    "correction",
    "gloaming",
    "Undo and amend run every later command again with its own dice. If one could not stand, nothing changes.",
)
