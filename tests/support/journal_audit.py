"""Inspection of a campaign's directory. The journal is read with SQLite directly, not through the code under test."""

import json
import sqlite3
from compression.zstd import decompress
from contextlib import closing
from copy import deepcopy
from hashlib import blake2b
from pathlib import Path

SPEND = {"type": "spend", "who": "ana", "amount": 1, "pool": "aether"}
ADVANCE_ONE_SECOND = {"type": "advance", "duration": "1s"}
NOON = 12 * 3600
ENTRY_FIELDS = ("number", "order", "sender", "inputs", "events", "changes", "rare_fields")


def get_journal_path(gloam):
    """Return the path of the journal in the campaign of the runner `gloam`."""
    return gloam.root / ".gloam" / "journal.sqlite"


def connect_read_only(path):
    """Return a context manager for a connection to the journal or the compressed backup at `path`."""
    if Path(path).suffix != ".zst":
        return closing(sqlite3.connect(f"{Path(path).as_uri()}?mode=ro", uri=True))
    connection = sqlite3.connect(":memory:")
    connection.deserialize(decompress(Path(path).read_bytes()))
    return closing(connection)


def read_entries(path):
    """Return the original entries of the journal at `path`. Assert that it passes SQLite's integrity check, that entry
    numbers are consecutive, that each entry's old values match the previous state, and that request ids are unique.
    """
    with connect_read_only(path) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        rows = connection.execute("SELECT hash, request, body FROM entries ORDER BY number").fetchall()
    entries = [
        dict(zip(ENTRY_FIELDS, json.loads(body if body.startswith(b"[") else decompress(body)), strict=False))
        | {"hash": entry_hash, "request": request_id}
        for entry_hash, request_id, body in rows
    ]
    assert [entry["number"] for entry in entries] == list(range(1, len(entries) + 1))
    entities = {}
    for entry in entries:
        _apply_patch(entities, entry["changes"], entry["number"])
    request_ids = [entry["request"] for entry in entries if entry["request"]]
    assert len(request_ids) == len(set(request_ids)), "a request was applied twice"
    return entries


def read_history_hashes(root):
    """Return the hash of each line of history/ in `root` that is a record. Assert that each line is whole and that
    each record matches its hash.
    """
    hashes = []
    for path in sorted((root / "history").glob("*.jsonl")):
        for line in path.read_bytes().splitlines():
            if isinstance(data := json.loads(line), dict):
                parent = data["parent"]
                continue
            body = line.removeprefix(f'["{data[0]}",'.encode())[:-1]
            assert blake2b(parent.encode() + body, digest_size=8).hexdigest() == data[0], path
            hashes.append(parent := data[0])
    return hashes


def _apply_patch(values, patch, entry_number):
    """Apply `patch` to the dictionary `values`, and assert that it starts from each value that is known."""
    for key, change in patch.items():
        if isinstance(change, dict):
            _apply_patch(values.setdefault(key, {}), change, entry_number)
        else:
            assert _is_subset(values.get(key, change[0]), change[0]), entry_number
            values[key] = deepcopy(change[1])


def _is_subset(known, whole):
    if isinstance(known, dict) and isinstance(whole, dict):
        return all(key in whole and _is_subset(value, whole[key]) for key, value in known.items())
    return known == whole


def get_elapsed_seconds(gloam):
    """Return the seconds of game time since noon, when the campaign of `gloam` started."""
    return json.loads(gloam("export"))["table"]["now"] - NOON


def are_files_synchronized(gloam):
    """Return True if the campaign of `gloam` has one file per actor and one for the table, each equal to its export."""
    exported = json.loads(gloam("export"))
    paths = [gloam.root / "table.json", *(gloam.root / "actors").glob("[!.]*.json")]
    documents = [json.loads(path.read_bytes()) for path in paths]
    return _normalize_documents(documents) == _normalize_documents([exported["table"], *exported["actors"]])


def list_backups(gloam, reason=None):
    """Return the backups of the campaign of `gloam`, newest first, filtered by `reason` if it is given."""
    return [backup for backup in json.loads(gloam("restore --list --json")) if reason in (None, backup["reason"])]


def _normalize_documents(documents):
    """Return `documents` as sorted JSON strings, without the keys that describe the file."""
    file_metadata_keys = ("$schema", "version", "format", "rules")
    stripped_documents = (
        {key: value for key, value in document.items() if key not in file_metadata_keys} for document in documents
    )
    return sorted(json.dumps(document, sort_keys=True) for document in stripped_documents)
