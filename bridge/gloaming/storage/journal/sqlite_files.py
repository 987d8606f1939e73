"""Operations on a journal's SQLite file: opening, checking, copying and installing it, and describing its errors."""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from gloaming.storage.journal.compression import decompress_body, read_body_chunks
from gloaming.storage.journal.records import compute_chunked_hash

#: On macOS, only `fullfsync` flushes the drive's cache. It has no effect on other systems.
DURABILITY_PRAGMAS = "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;"

_READ_ONLY_REASON = "it or its directory is read-only. Allow writing there, and try again"
_REASONS_BY_ERROR_CODE = {
    sqlite3.SQLITE_FULL: "the disk is full. Free some space, and try again",
    sqlite3.SQLITE_IOERR: "an I/O error occurred, as when a disk or quota is full. Free some space, and try again",
    sqlite3.SQLITE_READONLY: _READ_ONLY_REASON,
    sqlite3.SQLITE_CANTOPEN: _READ_ONLY_REASON,
    sqlite3.SQLITE_BUSY: "another program has it locked. Close that program, and try again",
}

#: Selects whether the entry numbers are contiguous and every entry passes a test, and the entry count.
_CHECK_ENTRIES = "SELECT count(*) = coalesce(max(number), 0) AND count(*) = total({}), count(*) FROM entries"
_FORMAT_1_TEST = "json_valid(CAST(decompress_body(CAST(body AS BLOB)) AS TEXT))"
_HASH_TEST = "hash = compute_hash(CAST(parent AS TEXT), CAST(body AS BLOB))"


class IntegrityCheckError(sqlite3.DatabaseError):
    """Corruption that one of Gloaming's checks detected, where SQLite raised no error."""


def describe_error(error: Exception) -> str | None:
    """Return the cause of `error` and the next step, or None if the cause is that the file's contents are corrupt."""
    if isinstance(error, OSError):
        return error.strerror or str(error)
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code in (0, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) and not isinstance(error, sqlite3.ProgrammingError):
        return None
    return _REASONS_BY_ERROR_CODE.get(code, str(error))


def get_wal_path(path: Path) -> Path:
    """Return the write-ahead log of the database `path`. It has the newest commits while open, and after a crash."""
    return path.with_name(f"{path.name}-wal")


def open_database(path: Path) -> sqlite3.Connection:
    """Return a connection to the existing database `path`. Closing it writes nothing, unlike `close_with_checkpoint`.

    Raises:
        OSError: If the file does not exist.
        IntegrityCheckError: If the file is empty.
    """
    # SQLite would treat an empty file as a new database, and delete its write-ahead log.
    if not path.stat().st_size:
        raise IntegrityCheckError("the file is empty")
    connection = sqlite3.connect(path, isolation_level=None)
    connection.setconfig(sqlite3.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, True)
    return connection


def open_read_transaction(path: Path) -> sqlite3.Connection:
    """Return a connection for any one thread that sees the database `path` as it is at the connection's first read."""
    connection = sqlite3.connect(f"{path.as_uri()}?mode=ro", isolation_level=None, check_same_thread=False, uri=True)
    connection.execute("BEGIN")
    return connection


def load_database(path: Path) -> sqlite3.Connection:
    """Return a connection to an in-memory copy of the database `path`, which may be compressed or in use.

    Raises:
        OSError: If the file cannot be read.
        sqlite3.DatabaseError: If it is not a database.
    """
    from compression import zstd

    connection = sqlite3.connect(":memory:", isolation_level=None)
    try:
        if path.suffix == ".zst":
            connection.deserialize(zstd.decompress(path.read_bytes()) or b"\0")
        else:
            with closing(open_database(path)) as source:
                source.backup(connection)
    except BaseException as error:
        connection.close()
        if isinstance(error, zstd.ZstdError):
            raise IntegrityCheckError(str(error)) from None
        raise
    return connection


def close_with_checkpoint(connection: sqlite3.Connection) -> None:
    """Close `connection`, and copy the write-ahead log into the file unless another connection has it open."""
    connection.setconfig(sqlite3.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, False)
    connection.close()


def read_format_version(connection: sqlite3.Connection) -> int:
    """Return the format number of the database of `connection`.

    Raises:
        IntegrityCheckError: If it has none.
    """
    format_version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if format_version < 1:
        raise IntegrityCheckError("it has no format number")
    return format_version


def check_integrity(connection: sqlite3.Connection) -> int:
    """Read every page and every entry in the database of `connection`, and return the entry count.

    Raises:
        sqlite3.DatabaseError: If a page is corrupt, or an entry is missing or does not match its hash.
    """
    if (report := connection.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
        raise IntegrityCheckError(report.splitlines()[-1])
    connection.create_function("decompress_body", 1, decompress_body)
    connection.create_function(
        "compute_hash", 2, lambda parent, body: compute_chunked_hash(parent, read_body_chunks(body))
    )
    entry_test = _FORMAT_1_TEST if read_format_version(connection) == 1 else _HASH_TEST
    is_valid, entry_count = connection.execute(_CHECK_ENTRIES.format(entry_test)).fetchone()
    if not is_valid:
        raise IntegrityCheckError("an entry is missing or unreadable")
    return int(entry_count)


def copy_database(source: sqlite3.Connection, temporary_path: Path) -> int:
    """Write a verified snapshot of `source` to the single file `temporary_path`, and return its entry count.

    Other connections may commit meanwhile. If the copy fails, the file is deleted and the error propagates.
    """
    temporary_path.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(temporary_path, isolation_level=None)) as target:
            target.executescript(f"PRAGMA journal_mode = OFF; PRAGMA locking_mode = EXCLUSIVE; {DURABILITY_PRAGMAS}")
            # Each page is used about once, and a daemon would retain the memory of a larger cache.
            target.execute("PRAGMA cache_size = 32")
            source.backup(target)
            target.execute("PRAGMA journal_mode = OFF")
            return check_integrity(target)
    except BaseException:
        temporary_path.unlink(missing_ok=True)
        raise


def compress_file(path: Path) -> None:
    """Replace the temporary file `path` with its Zstandard compression, and flush that to the disk."""
    from compression import zstd
    from shutil import copyfileobj

    compressed_path = path.with_suffix(".zst.tmp")
    try:
        with path.open("rb") as source, compressed_path.open("wb") as target:
            with zstd.ZstdFile(target, "w", options={zstd.CompressionParameter.checksum_flag: 1}) as compressor:
                copyfileobj(source, compressor)
            target.flush()
            os.fsync(target.fileno())
        compressed_path.replace(path)
    finally:
        compressed_path.unlink(missing_ok=True)


def install_database(temporary_path: Path, path: Path) -> None:
    """Durably rename the finished copy `temporary_path` to `path`.

    The write-ahead log of an earlier file at `path` is deleted first, because SQLite would apply it to the copy.
    """
    for stale_path in (get_wal_path(path), path.with_name(f"{path.name}-shm")):
        stale_path.unlink(missing_ok=True)
    temporary_path.replace(path)
    # Windows cannot open a directory, and some file systems cannot sync one.
    with suppress(OSError):
        directory_descriptor = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(directory_descriptor)
        finally:
            os.close(directory_descriptor)
