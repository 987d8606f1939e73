"""The journal's tables: creating them, and writing their rows."""

import sqlite3
from collections.abc import Collection, Sequence
from contextlib import closing
from functools import cache

import msgspec

from gloaming.engine.execution.changes import Entities
from gloaming.engine.game import Game
from gloaming.storage.journal.compression import compress_body
from gloaming.storage.journal.entries import Entry
from gloaming.storage.journal.entry_codec import encode_entry
from gloaming.storage.journal.records import Record
from gloaming.storage.journal.search_index import store_search_keys
from gloaming.storage.journal.search_keys import SearchKeys

#: SQLite's `user_version` stores it.
JOURNAL_FORMAT = 2

#: The metadata keys of the game's name and the campaign's id.
GAME_KEY, CAMPAIGN_KEY = "rules", "campaign"
#: The metadata key of a random id that a journal gets when it is created, and that its backups share.
JOURNAL_ID_KEY = "journal"
#: The metadata key that is True in a journal which has been migrated from format 1.
MIGRATED_KEY = "from format 1"

#: The columns of each table. `entries` is the history that leads to the current state, and `other_records` has the
#: rest of its ancestors: markers, and entries that a merge or a restore has superseded.
TABLES = {
    "entries": """(number INTEGER PRIMARY KEY, hash TEXT NOT NULL, parent TEXT NOT NULL, request TEXT NOT NULL,
                   short_body BLOB, body BLOB NOT NULL)""",
    "other_records": "(hash TEXT PRIMARY KEY, parent TEXT NOT NULL, body BLOB NOT NULL)",
    "revisions": "(entry INTEGER, by INTEGER, body BLOB NOT NULL, PRIMARY KEY (entry, by))",
    "rows": "(id TEXT PRIMARY KEY, body BLOB NOT NULL)",
    "requests": "(sender TEXT, id TEXT, entry INTEGER NOT NULL, PRIMARY KEY (sender, id)) WITHOUT ROWID",
    "tags": "(tag TEXT, entry INTEGER, words TEXT NOT NULL, PRIMARY KEY (tag, entry)) WITHOUT ROWID",
    "bulk_keys": "(entry INTEGER NOT NULL, words TEXT NOT NULL, subjects TEXT NOT NULL)",
    "excerpts": "(entry INTEGER PRIMARY KEY, body BLOB NOT NULL)",
    "snapshots": "(entry INTEGER PRIMARY KEY, body BLOB NOT NULL)",
    "notes": "(key TEXT PRIMARY KEY, body BLOB NOT NULL) WITHOUT ROWID",
}

#: The metadata key for the number of the latest indexed entry.
INDEXED_NUMBER_KEY = "settled"

#: A longer correction is also stored without the revisions that it embeds, as `short_body`, which is read instead.
_MAX_READ_CORRECTION_BYTES = 2**16

INSERT_ENTRY = "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)"

_encode_json = msgspec.json.Encoder().encode


def create_database(game: Game) -> sqlite3.Connection:
    """Return a connection to a new in-memory journal database that contains the initial entities of `game`."""
    connection = sqlite3.connect(":memory:", isolation_level=None)
    connection.deserialize(_serialize_template(game))
    return connection


@cache
def _serialize_template(game: Game) -> bytes:
    """Return the bytes of a new database for `game`. Every scenario needs one, and copying is faster than building."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as connection:
        create_tables(connection)
        connection.execute(f"PRAGMA user_version = {JOURNAL_FORMAT}")
        store_entities(connection, {entity.id: entity for entity in game.first_rows()})
        store_note(connection, GAME_KEY, game.name)
        return connection.serialize()


def create_tables(connection: sqlite3.Connection) -> None:
    """Create the tables that the database of `connection` lacks."""
    for table_name, columns in TABLES.items():
        connection.execute(f"CREATE TABLE IF NOT EXISTS {table_name} {columns}")
    connection.execute("CREATE INDEX IF NOT EXISTS bulk_keys_entry ON bulk_keys (entry)")


def store_note(connection: sqlite3.Connection, key: str, value: object) -> None:
    """Store the metadata `value` under `key` in the database of `connection`."""
    connection.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (key, _encode_json(value)))


def store_entities(connection: sqlite3.Connection, entities: Entities) -> None:
    """Write each of `entities` to the `rows` table of `connection`. None deletes the entity."""
    upsert = "INSERT INTO rows VALUES (?, ?) ON CONFLICT DO UPDATE SET body = excluded.body"
    connection.executemany(upsert, [(id, _encode_json(entity)) for id, entity in entities.items() if entity])
    connection.executemany("DELETE FROM rows WHERE id = ?", [(id,) for id, entity in entities.items() if not entity])


def insert_entry(connection: sqlite3.Connection, entry: Entry, record: Record) -> None:
    """Insert `record`, which contains `entry`, into the `entries` table of `connection`."""
    connection.execute(INSERT_ENTRY, build_entry_row(entry, record))


def build_entry_row(entry: Entry, record: Record) -> tuple[object, ...]:
    """Return the parameters of INSERT_ENTRY for `record`, which contains `entry`."""
    is_long_correction = entry.corrects and len(record.body) > _MAX_READ_CORRECTION_BYTES
    short_body = compress_body(encode_entry(entry)) if is_long_correction else None
    return entry.number, record.hash, record.parent, entry.request, short_body, compress_body(record.body)


def store_revisions(
    connection: sqlite3.Connection,
    game: Game,
    correction_number: int,
    revisions: Sequence[Entry],
    bodies: Sequence[bytes],
) -> None:
    """Store and index `revisions` of `game`, encoded as `bodies`, that the entry `correction_number` caused."""
    rows = [
        (revision.number, correction_number, compress_body(body))
        for revision, body in zip(revisions, bodies, strict=True)
    ]
    connection.executemany("INSERT INTO revisions VALUES (?, ?, ?)", rows)
    store_search_keys(connection, game, revisions, are_revisions=True)
    delete_snapshots(connection, min((revision.number for revision in revisions), default=correction_number))


def delete_snapshots(connection: sqlite3.Connection, first_number: int) -> None:
    """Delete the snapshots that include entry `first_number` from the database of `connection`."""
    connection.execute("DELETE FROM snapshots WHERE entry >= ?", (first_number,))


def index_entries(
    connection: sqlite3.Connection, game: Game, entries: Sequence[Entry], search_keys: list[SearchKeys] | None = None
) -> None:
    """Add `entries` of `game`, which are the latest originals, to `requests` and the search tables of `connection`.

    `search_keys` are theirs, if those are already built.
    """
    request_rows = [(entry.sender.key, entry.request, entry.number) for entry in entries if entry.request]
    connection.executemany("INSERT INTO requests VALUES (?, ?, ?)", request_rows)
    store_search_keys(connection, game, entries, search_keys)
    store_note(connection, INDEXED_NUMBER_KEY, entries[-1].number)


def select_entities(connection: sqlite3.Connection, entity_ids: Collection[str] | None) -> sqlite3.Cursor:
    """Return a cursor over the id and the body of each stored entity among `entity_ids`, or of all if that is None."""
    if entity_ids is None:
        return connection.execute("SELECT id, body FROM rows")
    query = "SELECT id, body FROM rows WHERE id IN (SELECT value FROM json_each(?))"
    return connection.execute(query, (_encode_json(list(entity_ids)).decode(),))
