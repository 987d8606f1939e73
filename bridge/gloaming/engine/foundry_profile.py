"""What a game declares about a third-party Foundry system that implements it."""

from typing import Literal

from msgspec import Struct


class FieldSource(Struct, frozen=True):
    """Where a Foundry actor's data holds one argument of `new`."""

    #: `text` is the value at `path`, `paragraphs` its HTML split up, `bonuses` its members as NAME:BONUS, and `item`
    #: the name of the first embedded item whose type is `path`.
    kind: Literal["text", "paragraphs", "bonuses", "item"]
    path: str
    #: For `bonuses`, the bonus of a member that has none.
    default_bonus: int = 0


class FoundryProfile(Struct, frozen=True):
    """The data layout of a Foundry system, whose id is the game's name."""

    #: Keys of an actor's `system` data that identify the system, in a file that does not name it.
    marker_keys: frozenset[str] = frozenset()
    #: By argument of `new`, where the system keeps it under another name or in another form.
    creation_sources: dict[str, FieldSource] = {}
    #: The verb that records a roll made on the system's sheet, whose own chat message has the dice.
    roll_verb: str = ""
    #: The verb that applies changes of the system's sheet. It takes `who` and `values`.
    sheet_verb: str = ""
    #: The fields that follow the sheet of a PC and of an NPC, each with the argument of `new` that holds the same.
    pc_fields: dict[str, str] = {}
    npc_fields: dict[str, str] = {}
    #: The fields that the first reading of a sheet overwrites, since the system derives them.
    derived_fields: frozenset[str] = frozenset()
    #: The maximums, as `METER.max`, that are not read for an NPC.
    pc_only_maximums: frozenset[str] = frozenset()
