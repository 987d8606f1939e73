"""The journal: a log of entries in SQLite.

A commit is one insert into `entries`, whose body includes the fields that it changed. The tables `rows` and `requests`
and those of the search index are derived from the entries, and `flush_indexes` updates them in batches. Until then, the
unindexed entries are read from memory.
"""

import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import msgspec

from gloaming.engine.execution.changes import Changes, Entities
from gloaming.engine.game import Game
from gloaming.engine.rows import Entity
from gloaming.errors import StorageError
from gloaming.storage.journal import schema, search_index
from gloaming.storage.journal.changes import AFTER, EntityPatcher
from gloaming.storage.journal.compression import decompress_body
from gloaming.storage.journal.database import JournalDatabase
from gloaming.storage.journal.entries import Entry
from gloaming.storage.journal.entry_codec import embed_revisions, encode_entry, get_entry_decoder
from gloaming.storage.journal.excerpts import Excerpt
from gloaming.storage.journal.metadata import MetadataStore
from gloaming.storage.journal.outbox import Delivery, Outbox
from gloaming.storage.journal.records import ROOT_HASH, Record, build_record
from gloaming.storage.journal.revision_buffer import RevisionBuffer
from gloaming.storage.journal.sqlite_files import open_read_transaction

#: Opening a journal reads every unindexed entry, so the indexes are flushed after about this many entity changes.
FLUSH_THRESHOLD = 256

#: The metadata key for the latest entry number and the head hash that the last change of branch left.
CHECKOUT_KEY = "checkout"

_SELECT_ORIGINAL = "SELECT coalesce(short_body, body), request FROM entries"
#: The current revision of an entry is its latest row in `revisions`, or else the original.
_SELECT_CURRENT = """SELECT coalesce((SELECT body FROM revisions WHERE entry = number ORDER BY by DESC LIMIT 1),
                                     short_body, body), request FROM entries"""


class Journal:
    """A campaign's entries and their revisions. Methods raise StorageError if the database cannot be used.

    Attributes:
        path: The database file, or None for an in-memory journal.
        file: The monitor of that file, or None.
        metadata: The key-value store in the same database.
        outbox: The pending deliveries of triggers, in `metadata`.
        latest_number: The number of the latest entry, or 0.
        head_hash: The hash of the latest record, which is the parent of the next entry.
        checkout_number: The latest entry after the last pull, merge or restore. Later ones were made in this clone.
    """

    def __init__(self, source: Path | sqlite3.Connection | None, game: Game) -> None:
        """Open the file or the database connection `source`, creating it for `game` or migrating it as needed.

        None opens a new journal in memory.
        """
        self.path = source if isinstance(source, Path) else None
        self.game = game
        self.decoder = get_entry_decoder(game)
        self.database = JournalDatabase(source, game)
        self.file = self.database.file
        self.metadata = MetadataStore(self.database)
        self.outbox = Outbox(self.metadata)
        self.latest_number = self.checkout_number = 0
        self.head_hash = ROOT_HASH
        self._unindexed_entries: list[Entry] = []
        self._unindexed_entities: dict[str, Entity | None] = {}
        #: Entry numbers by principal key and request id.
        self._unindexed_requests: dict[tuple[str, str], int] = {}
        #: The entries and their entity changes since `run_maintenance`.
        self._recent_entry_count = self._recent_change_count = 0
        if source:
            try:
                self.load_head()
            except BaseException:
                self.close()
                raise

    def load_head(self) -> None:
        """Read the position of the latest record, and the unindexed entries, from the database."""
        self._clear_unindexed_entries()
        self.latest_number = self.database.entry_count = self.metadata.get_value(schema.INDEXED_NUMBER_KEY, int) or 0
        entries = list(self._select_entries(f"{_SELECT_ORIGINAL} WHERE number > ? ORDER BY number", self.latest_number))
        patched_ids = {id for entry in entries for id, change in entry.changes.items() if isinstance(change, dict)}
        self._unindexed_entities |= self.patch_entities(
            self.load_indexed_entities(patched_ids), (entry.changes for entry in entries), AFTER
        )
        for entry in entries:
            self._track_unindexed_entry(entry)
        self.checkout_number, self.head_hash = self.metadata.get_value(CHECKOUT_KEY, tuple[int, str]) or (0, ROOT_HASH)
        if self.latest_number != self.checkout_number:
            self.head_hash = self.get_entry_hash(self.latest_number)

    def load_entities(self) -> list[Entity]:
        """Return the entities of the state after the latest entry."""
        return list(filter(None, (self.load_indexed_entities() | self._unindexed_entities).values()))

    def load_indexed_entities(self, entity_ids: Collection[str] | None = None) -> dict[str, Entity]:
        """Return the entities after the latest indexed entry by id: those among `entity_ids`, or all if it is None."""
        with self.translate_errors():
            rows = schema.select_entities(self.database.connection, entity_ids)
            return {entity_id: self.decoder.decode_entity(body) for entity_id, body in rows}

    def get_unindexed_entities(self) -> tuple[str, Entities]:
        """Return the hash of the latest indexed entry, and each entity that has changed since, by id."""
        return self.get_entry_hash(self.latest_number - len(self._unindexed_entries)), self._unindexed_entities

    def patch_entities(
        self, entities: Entities, changes_list: Iterable[Changes], side: int, entity_ids: Collection[str] | None = None
    ) -> dict[str, Entity | None]:
        """Apply each of `changes_list` to `entities`, and return the affected ones by id. None means absent.

        `side` is AFTER to go forward or BEFORE to rewind. `entity_ids` limits the entities, unless it is None.
        """
        patcher = EntityPatcher(entities, self.decoder.decode_entity)
        with self.translate_errors():
            for changes in changes_list:
                patcher.apply_changes(changes, side, entity_ids)
            return patcher.build_entities()

    def append_entry(
        self,
        entry: Entry,
        new_entities: Entities,
        revisions: RevisionBuffer | None = None,
        deliveries: Sequence[Delivery] = (),
    ) -> Record:
        """Durably store `entry`, and in the same commit its `deliveries` and the `revisions` that it caused.

        `new_entities` are the changed entities after `entry`. Return the stored record.

        Raises:
            CommandRefusedError: If a value in `entry` exceeds its bounds.
        """
        body = encode_entry(entry)
        record = build_record(self.head_hash, embed_revisions(body, revisions.read_bodies()) if revisions else body)
        if revisions or deliveries:
            with self.open_transaction():
                schema.insert_entry(self.database.connection, entry, record)
                for batch in revisions.read_batches(self.decoder) if revisions else ():
                    schema.store_revisions(self.database.connection, self.game, entry.number, *batch)
                for delivery in deliveries:
                    self.outbox.store_delivery(delivery)
            self._recent_change_count += revisions.count if revisions else 0
        else:
            self.database.execute_write(schema.INSERT_ENTRY, schema.build_entry_row(entry, record))
        self.head_hash = record.hash
        self._unindexed_entities |= new_entities
        self._track_unindexed_entry(entry)
        return record

    def find_request_entry(self, principal_key: str, request_id: str) -> Entry | None:
        """Return the original of the entry that `principal_key` created with `request_id`, or None."""
        number = self._unindexed_requests.get((principal_key, request_id))
        if number is None:
            query = "SELECT entry FROM requests WHERE sender = ? AND id = ?"
            number = self.database.fetch_value(query, principal_key, request_id)
        return None if number is None else self.get_original_entry(number)

    def get_original_entry(self, number: int) -> Entry:
        """Return entry `number`, which must exist, as it was before any correction."""
        return self._fetch_entry(f"{_SELECT_ORIGINAL} WHERE number = ?", number)

    def get_revision(self, number: int, correction_number: int) -> Entry:
        """Return the revision of entry `number` that the entry `correction_number` stored, which must exist."""
        return self._fetch_entry("SELECT body, '' FROM revisions WHERE entry = ? AND by = ?", number, correction_number)

    def get_entry(self, number: int) -> Entry | None:
        """Return the current revision of entry `number`, or None if there is no such entry."""
        if not 0 < number <= self.latest_number:
            return None
        return next(self._select_entries(f"{_SELECT_CURRENT} WHERE number = ?", number), None)

    def get_entry_hash(self, number: int) -> str:
        """Return the hash of entry `number`: ROOT_HASH for 0, and "" if there is no such entry."""
        query = "SELECT hash FROM entries WHERE number = ?"
        return (self.database.fetch_value(query, number) or "") if number else ROOT_HASH

    def get_record(self, record_hash: str) -> Record | None:
        """Return the marker or superseded entry with `record_hash`, or None if it is neither."""
        return next(self._select_records("other_records WHERE hash = ?", record_hash), None)

    def has_record(self, record_hash: str) -> bool:
        """Return True if `get_record` would find `record_hash`, without reading its body."""
        return bool(self.database.fetch_value("SELECT 1 FROM other_records WHERE hash = ?", record_hash))

    def read_records(self) -> Iterator[Record]:
        """Yield the latest record and all its ancestors, in no particular order."""
        yield from self._select_records("entries")
        yield from self._select_records("other_records")

    def read_entry_records(self, first_number: int) -> Iterator[Record]:
        """Yield the record of entry `first_number` and of each later entry, oldest first."""
        return self._select_records("entries WHERE number >= ? ORDER BY number", first_number)

    def read_since(self, number: int) -> Iterator[Entry]:
        """Yield the current revision of entry `number` and of each later entry, oldest first."""
        return self._select_entries(f"{_SELECT_CURRENT} WHERE number >= ? ORDER BY number", number)

    def read_backward(self, *, rows: bool = True) -> Iterator[Entry]:
        """Yield the current revision of each entry, newest first.

        If `rows` is False, `changes` is left empty, which is much faster for the entry of a bulk command.
        """
        return self._select_entries(f"{_SELECT_CURRENT} ORDER BY number DESC", with_changes=rows)

    def search_entries(
        self,
        span: range,
        *key_groups: Collection[str],
        words: Collection[str] = (),
        newest_first: bool = False,
        rows: bool = True,
        originals: bool = False,
    ) -> Iterator[Entry]:
        """Yield the current revision of each matching entry.

        A search key is not deleted when a revision no longer has it, so there may be false positives, but never
        false negatives.

        Args:
            span: The entry numbers to search.
            key_groups: An entry must have one search key from each group. Only the first may have subjects' ids.
            words: Search terms. If there are any, the entry's key from the first group must have one of them.
            newest_first: Whether to yield in descending order.
            rows: Whether to decode `changes`.
            originals: Whether to yield each entry as it was before any correction. `words` must then be empty.
        """
        select, direction = _SELECT_ORIGINAL if originals else _SELECT_CURRENT, "DESC" if newest_first else "ASC"
        if not key_groups:
            query = f"{select} WHERE number >= ? AND number < ? ORDER BY number {direction}"
            yield from self._select_entries(query, span.start, span.stop, with_changes=rows)
            return
        for number in self.search_numbers(span, *key_groups, words=words, newest_first=newest_first):
            yield from self._select_entries(f"{select} WHERE number = ?", number, with_changes=rows)

    def search_numbers(
        self, span: range, *key_groups: Collection[str], words: Collection[str] = (), newest_first: bool = False
    ) -> Iterator[int]:
        """Yield the number of each entry that `search_entries` finds with the same arguments and any key group."""
        self.flush_indexes()
        with self.translate_errors():
            connection = self.database.connection
            yield from search_index.select_entry_numbers(connection, span, key_groups, words, newest_first=newest_first)

    def list_search_terms(self, key: str) -> list[tuple[int, str]]:
        """Return the number of each entry that may have the search key `key`, with its terms, newest first."""
        self.flush_indexes()
        with self.translate_errors():
            return search_index.select_search_terms(self.database.connection, key)

    def get_excerpt(self, number: int, subject_id: str) -> tuple[Entry, Excerpt | None]:
        """Return the current revision of entry `number`, which must exist, with at least the part about `subject_id`.

        If that is only an excerpt, the excerpt is returned too.
        """
        with self.translate_errors():
            body = self.database.fetch_value("SELECT body FROM excerpts WHERE entry = ?", number)
            if body and subject_id in (excerpt := msgspec.json.decode(body, type=Excerpt)).subject_ids:
                return self.decoder.decode_entry(bytes(excerpt.body)), excerpt
        return self._fetch_entry(f"{_SELECT_CURRENT} WHERE number = ?", number), None

    def is_maintenance_due(self) -> bool:
        """Return True if `run_maintenance` should be called when no request is waiting."""
        return self._recent_change_count > FLUSH_THRESHOLD

    def is_maintenance_overdue(self) -> bool:
        """Return True if `run_maintenance` should be called even if requests are waiting."""
        return self._recent_entry_count > FLUSH_THRESHOLD or self._recent_change_count > 100 * FLUSH_THRESHOLD

    def flush_indexes(self) -> None:
        """Add the unindexed entries to the index tables, in one transaction."""
        if self._unindexed_entries:
            with self.open_transaction():
                schema.store_entities(self.database.connection, self._unindexed_entities)
                schema.index_entries(self.database.connection, self.game, self._unindexed_entries)
            self._clear_unindexed_entries()

    def run_maintenance(self) -> None:
        """Flush the indexes, and copy the write-ahead log into the file. No commit does, so that no response waits."""
        self.flush_indexes()
        if self.file:
            with self.translate_errors():
                self.file.checkpoint_wal(self.latest_number)
        self._recent_entry_count = self._recent_change_count = 0

    def open_reader(self) -> Journal:
        """Return a read-only journal for another thread. It keeps the current entries, whatever is committed later.

        Raises:
            StorageError: If the journal has no file, or that is missing, corrupt or cannot be written.
        """
        if not self.file or self.file.is_missing() or self.file.corruption_error:
            raise StorageError("The journal's file cannot be opened a second time.")
        self.flush_indexes()
        with self.translate_errors():
            return Journal(open_read_transaction(self.file.path), self.game)

    def check_integrity(self) -> list[str]:
        """Return each problem that SQLite's quick check finds.

        Raises:
            StorageError: If the database or its entities cannot be read.
        """
        with self.translate_errors():
            report: str = self.database.fetch_value("PRAGMA quick_check(1)")
        self.load_entities()
        return [] if report == "ok" else report.splitlines()

    def clear_entries(self) -> None:
        """Delete every entry of an in-memory journal, which is much faster than creating another journal.

        Raises:
            ValueError: If the journal has a file.
        """
        if self.file:
            raise ValueError(f"Only an in-memory journal can be cleared, and this one is stored in {self.path}.")
        for table_name in ("entries", "revisions", "requests", *search_index.SEARCH_TABLES):
            self.database.connection.execute(f"DELETE FROM {table_name}")
        self._clear_unindexed_entries()
        self.latest_number = self.database.entry_count = 0
        self.head_hash = ROOT_HASH

    @contextmanager
    def discard_new_entries(self) -> Iterator[None]:
        """Revert all that the block stores in this journal, which must be in memory."""
        latest_number, head_hash = self.latest_number, self.head_hash
        unindexed = self._unindexed_entries.copy(), self._unindexed_entities.copy(), self._unindexed_requests.copy()
        try:
            with self.database.discard_writes():
                yield
        finally:
            self.latest_number = self.database.entry_count = latest_number
            self.head_hash = head_hash
            self._unindexed_entries, self._unindexed_entities, self._unindexed_requests = unindexed

    def open_transaction(self) -> AbstractContextManager[None]:
        """Return a context manager that commits the writes of its block atomically. It does not nest."""
        return self.database.open_transaction()

    def translate_errors(self) -> AbstractContextManager[None]:
        """Return a context manager that raises SQLite, operating system and decoding errors as StorageError."""
        return self.database.translate_errors()

    def close(self) -> None:
        """Close the database."""
        self.database.close()

    def _fetch_entry(self, query: str, *parameters: object) -> Entry:
        """Return the entry that `query` selects. A missing row fails to decode, and so counts as corruption."""
        with self.translate_errors():
            return next(self._select_entries(query, *parameters), None) or self.decoder.decode_entry(b"")

    def _select_entries(self, query: str, *parameters: object, with_changes: bool = True) -> Iterator[Entry]:
        with self.translate_errors():
            for body, request in self.database.connection.execute(query, parameters):
                yield self.decoder.decode_entry(decompress_body(body), request, with_changes=with_changes)

    def _select_records(self, clause: str, *parameters: object) -> Iterator[Record]:
        query = f"SELECT hash, parent, body FROM {clause}"
        with self.translate_errors():
            for record_hash, parent, body in self.database.connection.execute(query, parameters):
                yield Record(record_hash, parent, decompress_body(body))

    def _track_unindexed_entry(self, entry: Entry) -> None:
        self.latest_number = self.database.entry_count = entry.number
        self._recent_entry_count += 1
        self._recent_change_count += len(entry.changes) or 1
        self._unindexed_entries.append(entry)
        if entry.request:
            self._unindexed_requests[entry.sender.key, entry.request] = entry.number

    def _clear_unindexed_entries(self) -> None:
        self._unindexed_entries, self._unindexed_entities, self._unindexed_requests = [], {}, {}
