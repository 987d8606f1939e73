"""A campaign's backups: verified copies of its journal, stored outside the campaign, where `git clean` leaves them."""

import os
import re
import sqlite3
import time
from collections.abc import Iterable
from contextlib import closing, nullcontext, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal
from zlib import crc32

from msgspec import Struct

from gloaming.errors import JournalCorruptError, StorageError
from gloaming.storage.backup_retention import ARCHIVE_SUFFIX, delete_expired_files
from gloaming.storage.file_status import get_file_identity
from gloaming.storage.history.clone_state import find_campaign_id
from gloaming.storage.journal import sqlite_files
from gloaming.storage.paths import CampaignPaths

type BackupReason = Literal["manual", "daily", "session", "stop", "upgrade", "rescue", "replaced"]

#: Each reason rotates separately, so that frequent restarts evict no session backup. Manual backups are never deleted.
RETENTION_COUNTS = {"daily": 14, "session": 20, "stop": 5, "upgrade": 5, "rescue": 5, "replaced": 10}

#: A backup of format 1 has no sequence number and no tags, and is not compressed.
_FILENAME_PATTERN = re.compile(
    r"(?:(?P<sequence>\d+)-)?(?P<time>\d{8}T\d{6}\.\d{3}Z)-(?P<reason>[a-z]+)-(?P<entry>\d+)"
    r"(?:-(?P<clone>[0-9a-f]{8})-(?P<path>[0-9a-f]{8}))?\.sqlite(?:\.zst)?"
)
#: In a campaign's directory, the file that names the directory of its backups of format 1.
_FORMAT_1_POINTER = "format-1"


class Backup(Struct, frozen=True):
    """One backup file, as its filename describes it."""

    path: Path
    #: The creation time, as a Unix timestamp.
    at: float
    reason: str
    #: The number of its latest entry.
    entry: int
    #: Orders the backups, since the system clock may have been wrong.
    sequence: int
    #: Whether it was made in this clone's directory, or in another one at the same path.
    is_own: bool

    @property
    def formatted_time(self) -> str:
        """The creation time in the local time zone, formatted to the minute."""
        return f"{datetime.fromtimestamp(self.at):%Y-%m-%d %H:%M}"

    def is_valid(self) -> bool:
        """Return True if the file passes the integrity check and has the entry count that its name gives."""
        with suppress(sqlite3.Error, OSError), closing(sqlite_files.load_database(self.path)) as connection:
            return sqlite_files.check_integrity(connection) == self.entry
        return False


class BackupStore:
    """The backups of the campaign whose journal is at `journal_path`, under the user's data directory.

    Attributes:
        campaign_id: Names the directory. It is "" for a campaign of format 1, whose directory is `path_directory`.
        path_directory: The directory that is named after the campaign's path.
    """

    def __init__(self, journal_path: Path, campaign_id: str | None = None) -> None:
        """If `campaign_id` is None, it is read from the campaign's files."""
        from platformdirs import user_data_path  # Deferred: a command that a daemon executes does not need it.

        self.journal_path = journal_path
        root = journal_path.parent.parent.resolve()
        self.campaign_id = find_campaign_id(CampaignPaths(root)) if campaign_id is None else campaign_id
        # A directory keeps its identity when it is moved or emptied, and a copy of it gets another.
        self._clone_tag = f"{crc32(repr(get_file_identity(root)).encode()):08x}"
        self._path_tag = f"{crc32(os.fsencode(os.path.normcase(root))):08x}"
        backups_root = user_data_path("gloaming", appauthor=False) / "backups"
        self.path_directory = backups_root / f"{root.name[:40]}-{self._path_tag}"

    @property
    def directory(self) -> Path:
        """The directory that new backups are written to."""
        return self.path_directory.with_name(self.campaign_id) if self.campaign_id else self.path_directory

    def find_previous_campaign_id(self) -> str:
        """Return the id of the campaign that was most recently backed up from this path, or ""."""
        paths = self.path_directory.parent.glob(f"*/*-{self._path_tag}.sqlite.zst")
        newest_backup = max(filter(None, map(self._parse_path, paths)), key=lambda backup: backup.at, default=None)
        return newest_backup.path.parent.name if newest_backup else ""

    def include_format_1_backups(self) -> None:
        """Make the backups in `path_directory` part of this campaign's. Raise OSError if that cannot be recorded."""
        if self.campaign_id and any(self.path_directory.glob("*.sqlite")):
            self.create_directory()
            (self.directory / _FORMAT_1_POINTER).write_bytes(os.fsencode(self.path_directory.name))

    def list_backups(self) -> list[Backup]:
        """Return the backups of all clones on this machine, newest first, without verifying them."""
        directories = [self.directory]
        with suppress(OSError, ValueError):
            directories.append(self.directory.with_name(os.fsdecode((self.directory / _FORMAT_1_POINTER).read_bytes())))
        paths = (path for directory in directories for path in directory.glob("*.sqlite*"))
        backups = filter(None, map(self._parse_path, paths))
        return sorted(backups, key=lambda backup: (backup.sequence, backup.at), reverse=True)

    def list_own_backups(self) -> list[Backup]:
        """Return this clone's backups, newest first, without verifying them."""
        return [backup for backup in self.list_backups() if backup.is_own]

    def find_newest_valid(self) -> Backup | None:
        """Return this clone's newest valid backup, or None. A journal that was replaced must be chosen explicitly."""
        candidates = (backup for backup in self.list_own_backups() if backup.reason != "replaced")
        return next(filter(Backup.is_valid, candidates), None)

    def create_backup(self, reason: BackupReason, connection: sqlite3.Connection | None = None) -> Backup:
        """Copy the journal, delete expired backups, and return the new backup.

        If `connection` is None, this opens its own, so any thread or process may call it.

        Raises:
            JournalCorruptError: If the journal is corrupt. No backup is created.
            StorageError: If the backup cannot be written.
        """
        temporary_path = self.directory / f".{os.urandom(6).hex()}.tmp"
        try:
            self.create_directory()
            with (
                nullcontext(connection)
                if connection
                else closing(sqlite_files.open_database(self.journal_path)) as source
            ):
                entry_count = sqlite_files.copy_database(source, temporary_path)
                is_format_1 = sqlite_files.read_format_version(source) == 1
                if connection is None:
                    sqlite_files.close_with_checkpoint(source)
            file_name = f"{_format_timestamp()}-{reason}-{entry_count}"
            # A journal of format 1 is saved as 0.1 would save it, so that 0.1 can restore it.
            if is_format_1:
                path = self.directory / f"{file_name}.sqlite"
            else:
                sqlite_files.compress_file(temporary_path)
                sequence = max((backup.sequence for backup in self.list_backups()), default=0) + 1
                path = self.directory / f"{sequence:04}-{file_name}-{self._clone_tag}-{self._path_tag}.sqlite.zst"
            sqlite_files.install_database(temporary_path, path)
        except (sqlite3.Error, OSError) as error:
            with suppress(OSError):
                temporary_path.unlink()
            if cause := sqlite_files.describe_error(error):
                raise StorageError(f"No backup can be written to {self.directory}: {cause}.") from error
            raise self.build_corruption_error(error) from error
        backups = self.list_backups()
        self._delete_expired_backups(backups, reason)
        return next(backup for backup in backups if backup.path == path)

    def archive_files(self, paths: Iterable[Path]) -> Path:
        """Copy each of `paths` that exists, byte for byte, to a new directory, and return that.

        Raises:
            OSError: If a file cannot be copied.
        """
        import shutil
        from tempfile import mkdtemp

        self.create_directory()
        archive_directory = Path(mkdtemp(ARCHIVE_SUFFIX, f"{_format_timestamp()}-", self.directory))
        for path in filter(Path.exists, paths):
            if path.is_dir():
                shutil.copytree(path, archive_directory / path.name, symlinks=True)
            else:
                shutil.copy(path, archive_directory / path.name)
        return archive_directory

    def build_corruption_error(self, cause: Exception) -> JournalCorruptError:
        """Return the error for a journal that `cause` showed to be corrupt. It names the newest valid backup."""
        backup = self.find_newest_valid()
        sources = (
            f"the files and the newest good backup, entry {backup.entry} of {backup.formatted_time}: {backup.path}"
            if backup
            else "the files"
        )
        return JournalCorruptError(
            f"The journal {self.journal_path} is damaged ({cause}), and is left as it is. "
            f"`gloam restore` recovers the campaign from {sources}."
        )

    def create_directory(self) -> None:
        """Create the backup directory if it is missing. Only its owner may read it: backups contain GM secrets."""
        self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)

    def _parse_path(self, path: Path) -> Backup | None:
        if not (match := _FILENAME_PATTERN.fullmatch(path.name)):
            return None
        is_own = match["clone"] in (None, self._clone_tag) or match["path"] == self._path_tag
        created_at = datetime.fromisoformat(match["time"]).timestamp()
        return Backup(path, created_at, match["reason"], int(match["entry"]), int(match["sequence"] or 0), is_own)

    def _delete_expired_backups(self, backups: list[Backup], reason: BackupReason) -> None:
        """Rotate this clone's `backups` of `reason`, then delete the oldest automatic ones beyond the size limit."""
        own_backups = [backup for backup in backups if backup.is_own]
        rotated_paths = [backup.path for backup in own_backups if backup.reason == reason]
        protected_backups = [*own_backups[:2], *(backup for backup in backups if backup.reason == "manual")]
        delete_expired_files(
            self.directory,
            rotated_paths[RETENTION_COUNTS.get(reason, len(backups)) :],
            [backup.path for backup in backups if backup not in protected_backups],
        )


def open_backup_store(paths: CampaignPaths) -> BackupStore:
    """Return the backups of the campaign at `paths`, or if no file has its id, of the last one at that path."""
    store = BackupStore(paths.journal)
    if not (store.campaign_id or _is_format_1(paths)):
        store.campaign_id = store.find_previous_campaign_id()
    return store


def _is_format_1(paths: CampaignPaths) -> bool:
    """Return True if the campaign at `paths` has a journal that format 2 has never opened."""
    return paths.journal.exists() and not paths.clone_state.exists()


def _format_timestamp() -> str:
    return f"{datetime.fromtimestamp(time.time(), UTC):%Y%m%dT%H%M%S.%f}"[:-3] + "Z"
