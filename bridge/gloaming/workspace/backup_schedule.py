"""Deciding when an automatic backup is due, and whether a backup has more than the journal."""

import sqlite3
import time
from contextlib import closing, suppress

from gloaming.campaign.campaign import Campaign, Commit
from gloaming.engine.rows import TableState
from gloaming.engine.time.durations import DAY
from gloaming.errors import StorageError
from gloaming.storage.backups import BackupReason, BackupStore
from gloaming.storage.journal.changes import AFTER, BEFORE, get_field_change
from gloaming.storage.journal.journal import Journal
from gloaming.storage.journal.sqlite_files import load_database


class BackupSchedule:
    """Schedules a backup of `campaign` to `backups` after each session, and once a day if it has changed."""

    def __init__(self, campaign: Campaign, backups: BackupStore) -> None:
        self.journal = campaign.journal
        self.backups = backups
        self._has_session_ended = False
        campaign.listeners.append(self._handle_commit)

    def get_due_reason(self) -> BackupReason | None:
        """Return the reason that a backup is due, or None. The end of a session is returned only once."""
        if self._has_session_ended:
            self._has_session_ended = False
            return "session"
        return "daily" if self._is_daily_backup_due() and self.has_new_entries() else None

    def has_new_entries(self) -> bool:
        """Return True if a user has made an entry in this clone since its last pull, merge or restore.

        A journal that was only rebuilt from the files must not supersede backups that may have more.
        """
        span = range(self.journal.checkout_number + 1, self.journal.latest_number + 1)
        return any(entry.sender.person for entry in self.journal.search_entries(span, newest_first=True, rows=False))

    def _is_daily_backup_due(self) -> bool:
        newest_backup = next(iter(self.backups.list_own_backups()), None)
        # A backup from the future was made under a wrong system clock.
        return newest_backup is None or (
            newest_backup.entry != self.journal.latest_number and abs(time.time() - newest_backup.at) >= DAY
        )

    def _handle_commit(self, commit: Commit) -> None:
        if (entry := commit.entry) and entry.sender.person:
            sessions = get_field_change(entry.changes, TableState.id, "session")
            self._has_session_ended |= sessions is not None and sessions[AFTER] > sessions[BEFORE]


def describe_newer_backup(backups: BackupStore, journal: Journal) -> str:
    """Return a warning if the newest of `backups` has entries that the rebuilt `journal` lacks, and otherwise ""."""
    backup = backups.find_newest_valid()
    if backup is None:
        return ""
    with (
        suppress(sqlite3.Error, OSError, StorageError),
        closing(Journal(load_database(backup.path), journal.game)) as saved,
    ):
        entry_hash = saved.get_entry_hash(saved.latest_number)
        if journal.get_entry_hash(saved.latest_number) == entry_hash or journal.has_record(entry_hash):
            return ""
    return (
        f"The journal that was here has a backup of {backup.formatted_time}, up to entry {backup.entry}, "
        "with entries that history/ lacks. `gloam restore` restores them."
    )
