"""Decoding and validating records that another clone wrote, and computing the state that they lead to."""

from collections.abc import Iterator, Sequence
from itertools import batched

import msgspec

from gloaming.engine.execution.changes import Entities
from gloaming.engine.game import Game
from gloaming.engine.rows import Actor, Entity, TableState
from gloaming.engine.settings import Settings
from gloaming.storage.journal.changes import AFTER, EntityPatcher
from gloaming.storage.journal.entries import Entry
from gloaming.storage.journal.entry_codec import get_entry_decoder, list_revision_bodies
from gloaming.storage.journal.records import InvalidRecordError, Record
from gloaming.storage.journal.search_keys import SearchKeys, build_search_keys

#: What invalid data raises. A command's arguments and the values in a patch have no declared types.
_DATA_ERRORS = (ValueError, RecursionError, LookupError, TypeError, AttributeError)
#: A correction can revise the whole history, and decoded entries are several times the size of their JSON.
_REVISION_BATCH_SIZE = 1_000
_WRONG_REVISIONS_REASON = "its revisions are not those of the earlier entries that it corrects"


def decode_record(game: Game, record: Record) -> Entry:
    """Return the entry of `game` in `record`. Raise InvalidRecordError if it does not decode."""
    try:
        return get_entry_decoder(game).decode_entry(record.body)
    except _DATA_ERRORS as error:
        raise InvalidRecordError(record.hash, str(error)) from None


class RecordReader:
    """Reads consecutive entries of `game` that follow entry `latest_number`, after which the state was `entities`.

    Its methods raise InvalidRecordError.
    """

    def __init__(self, game: Game, entities: Entities, latest_number: int) -> None:
        self._game = game
        self._decoder = get_entry_decoder(game)
        self._patcher = EntityPatcher(entities, self._decoder.decode_entity)
        self._latest_number = latest_number
        #: The hash of the last record that changed each entity, by id.
        self._last_hashes: dict[str, str] = {}

    def read_entry(self, record: Record) -> tuple[Entry, SearchKeys]:
        """Apply `record` to the state, and return its entry and the entry's search keys."""
        try:
            entry = self._decoder.decode_entry(record.body)
            if entry.number != self._latest_number + 1:
                raise ValueError(f"entry {entry.number} cannot follow entry {self._latest_number}")
            self._patcher.apply_changes(entry.changes, AFTER)
            search_keys = build_search_keys(entry)
        except _DATA_ERRORS as error:
            raise InvalidRecordError(record.hash, str(error)) from None
        self._latest_number = entry.number
        for entity_id in entry.changes:
            self._last_hashes[entity_id] = record.hash
        return entry, search_keys

    def read_revisions(self, record: Record, entry: Entry) -> Iterator[tuple[list[Entry], Sequence[bytes]]]:
        """Yield batches of the revisions in `record`, which contains the correction `entry`, with their encoded forms.

        They are valid only once the iterator is exhausted.
        """
        numbers: set[int] = set()
        try:
            for bodies in batched(list_revision_bodies(record.body), _REVISION_BATCH_SIZE, strict=False):
                revisions = list(map(self._decoder.decode_entry, bodies))
                for revision in revisions:
                    build_search_keys(revision)
                    if revision.number in numbers or revision.number >= entry.number:
                        raise ValueError(_WRONG_REVISIONS_REASON)
                    numbers.add(revision.number)
                yield revisions, bodies
        except _DATA_ERRORS as error:
            raise InvalidRecordError(record.hash, str(error)) from None
        if not numbers >= entry.corrects.keys():
            raise InvalidRecordError(record.hash, _WRONG_REVISIONS_REASON)

    def build_entities(self) -> dict[str, Entity | None]:
        """Return each entity that the entries have changed, by id. None means that it does not exist."""
        entities = {}
        for entity_id, record_hash in self._last_hashes.items():
            try:
                entity = entities[entity_id] = self._patcher.build_entity(entity_id)
            except (msgspec.DecodeError, RecursionError) as error:
                raise InvalidRecordError(record_hash, str(error)) from None
            if not self._is_usable(entity_id, entity):
                raise InvalidRecordError(record_hash, f"it leaves {entity_id!r} incomplete")
        return entities

    def _is_usable(self, entity_id: str, entity: Entity | None) -> bool:
        if entity is None:
            return entity_id not in (TableState.id, Settings.id)
        has_meters = not isinstance(entity, Actor) or entity.meters.keys() >= set(self._game.meters_of(entity))
        return entity.id == entity_id and has_meters
