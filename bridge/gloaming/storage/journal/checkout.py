"""Moving a journal to another record of its history: forward after a pull, or to another branch."""

from collections.abc import Sequence
from itertools import batched

from msgspec.structs import replace

from gloaming.engine.rows import Entity
from gloaming.storage.journal import schema
from gloaming.storage.journal.changes import BEFORE
from gloaming.storage.journal.compression import compress_body
from gloaming.storage.journal.entries import Entry
from gloaming.storage.journal.journal import CHECKOUT_KEY, Journal
from gloaming.storage.journal.record_graph import RecordGraph
from gloaming.storage.journal.record_reader import RecordReader
from gloaming.storage.journal.records import Record
from gloaming.storage.journal.search_index import SEARCH_TABLES, store_search_keys
from gloaming.storage.progress import ProgressTracker, ignore_progress

_BATCH_SIZE = 1_000


def check_out_head(
    journal: Journal, graph: RecordGraph, head: str, track_progress: ProgressTracker = ignore_progress
) -> dict[str, Entity | None]:
    """Make `head`, a record of `graph`, the latest record of `journal`, in one transaction.

    Returns:
        Each entity that may have changed, by id. None means that it does not exist.

    Raises:
        InvalidRecordError: If a record cannot be applied. Nothing is changed.
        StorageError: If the journal cannot be written. Nothing is changed.
    """
    journal.flush_indexes()
    entry_records = graph.list_entry_records(head)
    fork_number = min(journal.latest_number, len(entry_records))
    while fork_number and journal.get_entry_hash(fork_number) != entry_records[fork_number - 1].hash:
        fork_number -= 1
    entities = {entity.id: entity for entity in journal.load_entities()}
    span = range(fork_number + 1, journal.latest_number + 1)
    removed_entries = list(journal.search_entries(span, newest_first=True, originals=True))
    changed_entities = journal.patch_entities(entities, (entry.changes for entry in removed_entries), BEFORE)
    reader = RecordReader(journal.game, entities | changed_entities, fork_number)
    # An entry that a merge has replayed keeps its request id, so that a client's retry is still recognized.
    request_ids = {(entry.id, entry.sender.key): entry.request for entry in removed_entries}
    other_records = graph.list_ancestors(head)
    for record in entry_records:
        del other_records[record.hash]
    with journal.open_transaction():
        connection = journal.database.connection
        if removed_entries:
            _truncate_entries(journal, fork_number)
        batches = list(batched(entry_records[fork_number:], _BATCH_SIZE, strict=False))
        for batch in track_progress(batches, "Reading the history") if len(batches) > 1 else batches:
            _append_records(journal, reader, batch, request_ids)
        changed_entities |= reader.build_entities()
        schema.store_entities(connection, changed_entities)
        connection.execute("DELETE FROM other_records")
        rows = [(record.hash, record.parent, compress_body(record.body)) for record in other_records.values()]
        connection.executemany("INSERT INTO other_records VALUES (?, ?, ?)", rows)
        schema.store_note(connection, schema.INDEXED_NUMBER_KEY, len(entry_records))
        schema.store_note(connection, CHECKOUT_KEY, (len(entry_records), head))
    journal.load_head()
    return changed_entities


def _truncate_entries(journal: Journal, last_number: int) -> None:
    """Delete the entries of `journal` after `last_number`, and the revisions that they caused."""
    connection = journal.database.connection
    query = "SELECT DISTINCT entry FROM revisions WHERE by > ?1 AND entry <= ?1"
    revised_numbers = [number for (number,) in connection.execute(query, (last_number,))]
    columns = {"entries": "number", "revisions": "by"} | dict.fromkeys(("requests", *SEARCH_TABLES), "entry")
    for table_name, column in columns.items():
        connection.execute(f"DELETE FROM {table_name} WHERE {column} > ?", (last_number,))
    schema.delete_snapshots(connection, min(revised_numbers, default=last_number + 1))
    for numbers in batched(revised_numbers, _BATCH_SIZE, strict=False):
        entries = list(filter(None, map(journal.get_entry, numbers)))
        store_search_keys(connection, journal.game, entries, are_revisions=True)


def _append_records(
    journal: Journal, reader: RecordReader, records: Sequence[Record], request_ids: dict[tuple[str, str], str]
) -> None:
    """Store and index the entries in `records`. `request_ids` has request ids by entry id and principal key."""
    connection = journal.database.connection
    entries: list[Entry] = []
    entry_rows, search_keys_list = [], []
    for record in records:
        entry, search_keys = reader.read_entry(record)
        if request_ids:
            entry = replace(entry, request=request_ids.pop((entry.id, entry.sender.key), ""))
        for batch in reader.read_revisions(record, entry) if entry.corrects else ():
            schema.store_revisions(connection, journal.game, entry.number, *batch)
        entries.append(entry)
        entry_rows.append(schema.build_entry_row(entry, record))
        search_keys_list.append(search_keys)
    connection.executemany(schema.INSERT_ENTRY, entry_rows)
    schema.index_entries(connection, journal.game, entries, search_keys_list)
