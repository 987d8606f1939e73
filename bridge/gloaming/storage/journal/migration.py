"""The migration of a journal from format 1, whose entries held whole entities and formed no hash chain."""

import re
import sqlite3
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from gloaming.engine.execution.changes import compute_changes
from gloaming.engine.game import Game
from gloaming.engine.rows import Entity
from gloaming.engine.selectors import EXACT_GROUPS_KEY
from gloaming.storage.history.segments import CAMPAIGN_ID_LENGTH
from gloaming.storage.journal import schema
from gloaming.storage.journal.command_upgrade import upgrade_format_1_command
from gloaming.storage.journal.compression import decompress_body
from gloaming.storage.journal.entries import Entry
from gloaming.storage.journal.entry_codec import EntryDecoder, embed_revisions, encode_entry, get_entry_decoder
from gloaming.storage.journal.records import ROOT_HASH, build_record

_REBUILT_TABLES = ("entries", "revisions", "requests", "tags")
#: The directories of a path that starts at a root, a drive, the home directory or a parent directory.
_OUTSIDE_DIRECTORY = re.compile(r"^(?:[A-Za-z]:|~|\.\.)?[\\/](?:.*[\\/])?")


class _Format1Entities(Struct):
    """Each entity that a format 1 entry changed, by id, before and after."""

    old: dict[str, Any]
    new: dict[str, Any]


def migrate_format_1(connection: sqlite3.Connection, game: Game) -> None:
    """Convert the journal of `game` that `connection` has open to format 2, in one transaction.

    The result depends only on the entries. So a backup, or a copy of the campaign, converts to a prefix of the same
    history, with the same campaign id.
    """
    decoder = get_entry_decoder(game)
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        for table_name in _REBUILT_TABLES:
            connection.execute(f"ALTER TABLE {table_name} RENAME TO old_{table_name}")
        schema.create_tables(connection)
        connection.execute("CREATE INDEX old_revisions_by ON old_revisions (by, entry)")
        parent = ROOT_HASH
        entities: dict[str, Entity | None] = {}
        for (body,) in connection.execute("SELECT body FROM old_entries ORDER BY number"):
            entry, new_entities = _convert_entry(decoder, body)
            rows = connection.execute("SELECT body FROM old_revisions WHERE by = ? ORDER BY entry", (entry.number,))
            revisions = [replace(_convert_entry(decoder, revision_body)[0], request="") for (revision_body,) in rows]
            revision_bodies = list(map(encode_entry, revisions))
            record = build_record(parent, embed_revisions(encode_entry(entry), revision_bodies))
            schema.insert_entry(connection, entry, record)
            schema.store_revisions(connection, game, entry.number, revisions, revision_bodies)
            schema.index_entries(connection, game, [entry])
            if parent == ROOT_HASH:
                schema.store_note(connection, schema.CAMPAIGN_KEY, record.hash[:CAMPAIGN_ID_LENGTH])
            parent = record.hash
            entities |= new_entities
        schema.store_entities(connection, entities)
        schema.store_note(connection, schema.MIGRATED_KEY, True)
        for table_name in _REBUILT_TABLES:
            connection.execute(f"DROP TABLE old_{table_name}")
        connection.execute("PRAGMA user_version = 2")
    # Every backup would copy the free pages. They are only wasted space if the disk is too full for this.
    with suppress(sqlite3.OperationalError):
        connection.execute("VACUUM")


def _convert_entry(decoder: EntryDecoder, body: bytes) -> tuple[Entry, dict[str, Entity | None]]:
    """Return the format 1 entry in `body` as an `Entry`, and the entities after it."""
    data = msgspec.json.decode(decompress_body(body), type=dict[str, Any])
    # This validates every field that the rest reads.
    msgspec.convert(data | {"changes": {}}, Entry, str_keys=True)
    entities = msgspec.convert(data, _Format1Entities)
    old, new = (
        {id: entity and decoder.decode_entity(msgspec.json.encode(entity)) for id, entity in side.items()}
        for side in (entities.old, entities.new)
    )
    for entry_input in (data, *data.get("corrects", {}).values()):
        entry_input["order"] = _remove_directories(upgrade_format_1_command(entry_input["order"]))
        if b"group:" in msgspec.json.encode(entry_input["order"]).lower():
            entry_input["inputs"].setdefault("names", {})[EXACT_GROUPS_KEY] = []
    entry = msgspec.convert(data | {"changes": {}}, Entry, str_keys=True)
    return replace(entry, changes=compute_changes(old, new)), new


def _remove_directories(value: Any) -> Any:
    """Return the command data `value` with only a file name in each `place` that had a path outside the campaign."""
    if isinstance(value, list):
        return list(map(_remove_directories, value))
    if not isinstance(value, dict):
        return value
    result = {key: child if key in ("data", "columns") else _remove_directories(child) for key, child in value.items()}
    if isinstance(location := value.get("place"), str):
        result["place"] = _OUTSIDE_DIRECTORY.sub("", location)
    return result
