"""A journal's open database file, which rejects writes once it is corrupt, deleted or replaced."""

import sqlite3
from collections.abc import Callable
from pathlib import Path

from gloaming.errors import JournalCorruptError, StorageError
from gloaming.storage.backups import BackupStore
from gloaming.storage.file_format import describe_newer_format
from gloaming.storage.file_status import FileSignature, get_file_identity, get_file_signature
from gloaming.storage.journal import sqlite_files
from gloaming.storage.journal.sqlite_files import IntegrityCheckError, get_wal_path


class JournalFile:
    """The connection to the journal file at `path`, with detection of changes that other programs make to the file.

    Methods raise sqlite3.Error or OSError if the file cannot be used. `translate_error` converts those.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        #: Set when corruption is detected. Every later write raises it.
        self.corruption_error: JournalCorruptError | None = None
        #: Whether a write has failed. The daemon then retries the writes that no client will resend.
        self.has_failed_write = False
        #: Called before a write if the file was deleted or replaced. The daemon's callback restores the file.
        self.on_missing: Callable[[], None] = lambda: None
        self._path_text = str(path)
        self._last_signature: FileSignature | None = None

    def open_connection(self, max_format: int) -> int:
        """Open the file, and return its format number.

        Raises:
            StorageError: If the format is newer than `max_format`.
        """
        self.connection = sqlite_files.open_database(self.path)
        try:
            format_version = validate_format(self.path, self.connection, max_format)
            self._initialize_connection()
        except BaseException:
            self.connection.close()
            raise
        return format_version

    def create_file(self, source: sqlite3.Connection) -> None:
        """Create the file as a copy of `source`. This is atomic, so a file with no format number is always corrupt."""
        self._replace_file(source)

    def prepare_write(self, entry_count: int) -> None:
        """Verify that the file may be written. This costs one system call unless another program changed the file.

        Raises:
            IntegrityCheckError: If the file was modified, and is corrupt or does not contain `entry_count` entries.
            StorageError: If the file is known to be corrupt, or was deleted or replaced and is not restored.
        """
        if self.corruption_error:
            raise self.corruption_error.with_traceback(None)
        if get_file_signature(self._path_text) == self._last_signature:
            return
        if get_file_identity(self.path) == self._identities[0]:
            self._verify_contents(entry_count)
            return
        self.on_missing()
        if self.is_missing():
            raise StorageError(f"The journal {self.path} was deleted or replaced while in use. Try again.")

    def is_missing(self) -> bool:
        """Return True if the database file or its write-ahead log was deleted or replaced after it was opened."""
        return self._identities != (get_file_identity(self.path), get_file_identity(get_wal_path(self.path)))

    def list_replacement_files(self) -> list[Path]:
        """Return the paths at which another file has replaced the database file or its write-ahead log."""
        paths = self.path, get_wal_path(self.path)
        return [
            path
            for path, expected_identity in zip(paths, self._identities, strict=True)
            if get_file_identity(path) not in (None, expected_identity)
        ]

    def restore_file(self) -> None:
        """Recreate a deleted or replaced file from the open connection, which can still read the unlinked file."""
        self._replace_file(self.connection)
        # The old connection is closed last, so that it can be copied again if the new file is deleted before it opens.
        old_connection, self.connection = self.connection, sqlite_files.open_database(self.path)
        old_connection.close()
        self._initialize_connection()

    def checkpoint_wal(self, entry_count: int) -> None:
        """Copy the write-ahead log into the file, after `prepare_write(entry_count)`, and record the new signature.

        Nothing else in this process writes to the main file, so any other change of the signature is external.
        """
        self.prepare_write(entry_count)
        try:
            self.connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
        finally:
            if not self.is_missing():
                self._last_signature = get_file_signature(self._path_text)

    def close(self) -> None:
        """Close the connection, with a checkpoint unless the file is corrupt, missing or externally modified."""
        if self.corruption_error or self.is_missing() or get_file_signature(self._path_text) != self._last_signature:
            self.connection.close()
        else:
            sqlite_files.close_with_checkpoint(self.connection)

    def translate_error(self, error: Exception) -> StorageError:
        """Return the StorageError for `error`, and record it in `has_failed_write` or `corruption_error`."""
        if reason := sqlite_files.describe_error(error):
            self.has_failed_write = True
            return StorageError(f"The journal {self.path} cannot be written: {reason}.")
        self.corruption_error = self.corruption_error or BackupStore(self.path).build_corruption_error(error)
        return self.corruption_error

    def _replace_file(self, source: sqlite3.Connection) -> None:
        temporary_path = self.path.with_suffix(".tmp")
        sqlite_files.copy_database(source, temporary_path)
        sqlite_files.install_database(temporary_path, self.path)

    def _initialize_connection(self) -> None:
        self.connection.executescript(
            f"{sqlite_files.DURABILITY_PRAGMAS} PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0"
        )
        # The first read opens the write-ahead log, which must exist before its identity is recorded.
        sqlite_files.read_format_version(self.connection)
        self._identities = get_file_identity(self.path), get_file_identity(get_wal_path(self.path))
        self._last_signature = get_file_signature(self._path_text)

    def _verify_contents(self, entry_count: int) -> None:
        """Check a file whose signature changed: it was overwritten in place, or a sync client changed its metadata."""
        signature = get_file_signature(self._path_text)
        self.connection.execute("PRAGMA shrink_memory")
        if sqlite_files.check_integrity(self.connection) != entry_count:
            raise IntegrityCheckError("another program has written to it")
        self._last_signature = signature


def validate_format(path: Path, connection: sqlite3.Connection, max_format: int) -> int:
    """Return the format number of the journal at `path`, which `connection` has open.

    Raises:
        IntegrityCheckError: If it has no format number.
        StorageError: If the format is newer than `max_format`.
    """
    if (format_version := sqlite_files.read_format_version(connection)) > max_format:
        raise StorageError(describe_newer_format(str(path), format_version, max_format))
    return format_version
