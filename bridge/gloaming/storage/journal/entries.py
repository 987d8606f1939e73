"""The entries that the journal stores."""

from functools import reduce
from operator import or_
from typing import Any

from msgspec import Struct

from gloaming.engine.base_game import BaseGame
from gloaming.engine.events import Event
from gloaming.engine.execution.changes import Changes
from gloaming.engine.execution.inputs import Inputs, Principal
from gloaming.engine.import_record import ImportRecord
from gloaming.engine.verb import CommandEnvelope
from gloaming.storage.journal.changes import AFTER, list_whole_entities
from gloaming.storage.journal.entity_ids import add_creation_keys


def build_entity_type(game: BaseGame) -> Any:
    """Return the union of all entity types of `game`."""
    return reduce(or_, (game.actor_type, game.table_type, game.settings_type, ImportRecord, *game.piece_types))


class EntryInput(Struct, frozen=True, omit_defaults=True):
    """The replayable part of an entry: what a correction replaces, and what reverting that correction restores."""

    order: CommandEnvelope
    sender: Principal
    inputs: Inputs
    undone: bool = False
    #: The number of the correction that set this input, or 0.
    by: int = 0


class EditSource(Struct, frozen=True, array_like=True):
    """The identity of a hand edit, which is the same in every clone."""

    #: What was edited: the file's version, or its path in the campaign if it had none.
    base: str
    #: The digest of the result.
    digest: str


class Entry(Struct, frozen=True):
    """A committed command with its inputs, events and state changes."""

    number: int
    order: CommandEnvelope
    sender: Principal
    inputs: Inputs
    events: list[Event]
    changes: Changes
    #: The id of the request that created the entry in this clone, or "".
    request: str = ""
    undone: bool = False
    #: For a correction, the previous input of each entry that it corrected, by number. A correction is never replayed.
    corrects: dict[int, EntryInput] = {}
    #: The number of the correction that set this entry's input, or 0.
    by: int = 0
    #: Whether a correction has ever changed the events.
    revised: bool = False
    #: Whether a correction has ever changed the public events.
    retold: bool = False
    #: The game second at which the command removed an actor that had a running timer, or None.
    removed_at: int | None = None
    #: The number that the entry was created with if a merge has replayed it, and otherwise 0.
    first_number: int = 0
    #: The hand edits that the entry applied. For an import, there is one for each actor that it created.
    sources: tuple[EditSource, ...] = ()

    @property
    def id(self) -> str:
        """The identifier that neither a correction nor a merge changes. A chat card's id is derived from it."""
        return f"{self.first_number or self.number} {self.inputs.at}"

    @property
    def verb(self) -> str:
        """The tag of the entry's command."""
        return str(self.order.command.get("type"))

    def get_input(self) -> EntryInput:
        """Return the replayable part of this entry, with a creation key for each id that it generated."""
        new_entities = {entity.id: entity for entity in list_whole_entities(self.changes, AFTER)}
        return EntryInput(self.order, self.sender, add_creation_keys(self.inputs, new_entities), self.undone, self.by)
