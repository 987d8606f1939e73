"""A journal's SQLite database: its connection, transactions and error translation."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import msgspec

from gloaming.engine.game import Game
from gloaming.errors import StorageError
from gloaming.storage.backups import BackupStore
from gloaming.storage.journal import schema
from gloaming.storage.journal.file_monitor import JournalFile
from gloaming.storage.journal.sqlite_files import read_format_version


class JournalDatabase:
    """The connection that a Journal and its MetadataStore share. Methods raise StorageError if it cannot be used.

    Attributes:
        file: The monitored database file, or None for an in-memory database.
        entry_count: The number of stored entries, which the Journal maintains. If another program modifies the file,
            it must still contain this many.
    """

    def __init__(self, source: Path | sqlite3.Connection | None, game: Game) -> None:
        """Open the file or the in-memory database `source`, creating it for `game` or migrating it as needed."""
        self.file = JournalFile(source) if isinstance(source, Path) else None
        self.entry_count = 0
        self._is_discarding = False
        with self.translate_errors():
            if self.file:
                self._open_file(self.file, game)
            elif isinstance(source, sqlite3.Connection):
                self._memory_connection = source
                if read_format_version(source) < schema.JOURNAL_FORMAT:
                    _migrate_database(source, game)
            else:
                self._memory_connection = schema.create_database(game)

    @property
    def connection(self) -> sqlite3.Connection:
        """The current connection. Do not keep it: restoring a deleted file replaces it."""
        return self.file.connection if self.file else self._memory_connection

    def execute_write(self, statement: str, parameters: Sequence[object]) -> None:
        """Execute `statement` with `parameters`. Outside a transaction, the write is durable on return."""
        # Every commit runs this, so it avoids the overhead of a context manager.
        try:
            if (file := self.file) is None:
                self._memory_connection.execute(statement, parameters)
                return
            if not file.connection.in_transaction:
                file.prepare_write(self.entry_count)
            file.connection.execute(statement, parameters)
        except (sqlite3.Error, OSError) as error:
            raise self._translate_error(error) from error

    def fetch_value(self, query: str, *parameters: object) -> Any:
        """Execute `query` with `parameters`. Return the first column of its first row, or None if it has no rows."""
        try:
            row = self.connection.execute(query, parameters).fetchone()
        except sqlite3.Error as error:
            raise self._translate_error(error) from error
        return row[0] if row else None

    @contextmanager
    def open_transaction(self) -> Iterator[None]:
        """Commit the writes of the block atomically, or roll them back if it raises. Transactions do not nest."""
        with self.prepare_writes():
            if self._is_discarding:
                with self._open_savepoint():
                    yield
                return
            self.connection.execute("BEGIN IMMEDIATE")
            with self.connection:
                yield

    @contextmanager
    def discard_writes(self) -> Iterator[None]:
        """Roll back every write of the block, those of its transactions included."""
        self.connection.execute("BEGIN")
        self._is_discarding = True
        try:
            yield
        finally:
            self._is_discarding = False
            self.connection.rollback()

    @contextmanager
    def prepare_writes(self) -> Iterator[None]:
        """Verify that the file is intact, unless a transaction is open, and translate the errors of the block."""
        with self.translate_errors():
            if self.file and not self.file.connection.in_transaction:
                self.file.prepare_write(self.entry_count)
            yield

    @contextmanager
    def translate_errors(self) -> Iterator[None]:
        """Raise any SQLite, operating system or decoding error of the block as a StorageError."""
        try:
            yield
        except (sqlite3.Error, OSError, msgspec.DecodeError, UnicodeDecodeError) as error:
            raise self._translate_error(error) from error

    def close(self) -> None:
        """Close the connection."""
        (self.file or self._memory_connection).close()

    @contextmanager
    def _open_savepoint(self) -> Iterator[None]:
        self.connection.execute("SAVEPOINT block")
        try:
            yield
        except BaseException:
            self.connection.execute("ROLLBACK TO block")
            raise
        finally:
            self.connection.execute("RELEASE block")

    def _translate_error(self, error: Exception) -> StorageError:
        return self.file.translate_error(error) if self.file else StorageError(f"The journal cannot be used: {error}.")

    def _open_file(self, file: JournalFile, game: Game) -> None:
        if not file.path.exists():
            with closing(schema.create_database(game)) as template:
                schema.store_note(template, schema.JOURNAL_ID_KEY, os.urandom(8).hex())
                file.create_file(template)
        if file.open_connection(schema.JOURNAL_FORMAT) < schema.JOURNAL_FORMAT:
            try:
                # Translate before closing, so that a corrupt file is closed without a checkpoint.
                with self.translate_errors():
                    BackupStore(file.path, "").create_backup("upgrade", file.connection)
                    _migrate_database(file.connection, game)
            except BaseException:
                file.close()
                raise


def _migrate_database(connection: sqlite3.Connection, game: Game) -> None:
    from gloaming.storage.journal.migration import migrate_format_1  # Deferred: it runs once for each campaign.

    migrate_format_1(connection, game)
