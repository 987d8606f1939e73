"""Background care of a served campaign's storage: scheduled backups, and restoring files that are deleted."""

import asyncio
import time
from contextlib import suppress

from gloaming.engine.time.durations import MINUTE
from gloaming.errors import GloamingError, JournalCorruptError, StorageError
from gloaming.server.daemon import Daemon
from gloaming.storage.backups import BackupReason
from gloaming.storage.locks import DaemonLock
from gloaming.workspace.backup_schedule import BackupSchedule
from gloaming.workspace.sync.settings_file import rewind_settings

POLL_SECONDS = 0.5
RETRY_SECONDS = 1
#: How long commands wait for another process to release a lock file that replaced the daemon's.
LOCK_TIMEOUT_SECONDS = 2


class StorageSupervisor:
    """The storage tasks of `daemon`, which holds `lock`."""

    def __init__(self, daemon: Daemon, lock: DaemonLock) -> None:
        assert daemon.campaign.journal.file
        self._daemon = daemon
        self._lock = lock
        self._paths = daemon.workspace.paths
        self._journal = daemon.campaign.journal
        self._file = daemon.campaign.journal.file
        self._warnings = daemon.campaign.warnings
        self._backups = daemon.workspace.history.backups
        self._schedule = BackupSchedule(daemon.campaign, self._backups)
        #: The latest entry that was backed up from a deleted journal.
        self._rescued_entry = -1
        self._file.on_missing = self._repair_storage

    def start_tasks(self) -> list[asyncio.Task[None]]:
        """Start the background tasks and return them. They run until they are cancelled."""
        coroutines = (self._monitor_files(), self._run_scheduled_backups(), self._retry_failed_operations())
        return [asyncio.create_task(coroutine) for coroutine in coroutines]

    def stop_supervising(self, *, create_backup: bool) -> None:
        """Restore deleted files one last time. With `create_backup`, back up any entries that no backup has."""
        if self._is_file_missing():
            self._repair_storage()
        if create_backup and not (self._file.corruption_error or self._file.is_missing()):
            with suppress(StorageError):
                if self._schedule.has_new_entries():
                    self._try_backup(self._schedule.get_due_reason() or "stop")
        self._file.on_missing = lambda: None

    async def _monitor_files(self) -> None:
        # The token file can be restored only once it has been read.
        with suppress(StorageError, OSError):
            self._daemon.tokens.list_grants()
        while True:
            await asyncio.sleep(POLL_SECONDS)
            # The next command reports a storage error, and the next poll retries.
            with suppress(StorageError, OSError):
                if self._is_file_missing():
                    # A recursive delete would fail on a directory that is refilled, so it gets time to finish.
                    await asyncio.sleep(POLL_SECONDS / 4)
                    self._repair_storage()
                else:
                    with self._journal.translate_errors():
                        self._file.prepare_write(self._journal.latest_number)
            if self._file.corruption_error:
                self._warnings["journal"] = self._file.corruption_error.message
            self._daemon.print_warnings()

    async def _run_scheduled_backups(self) -> None:
        """Each backup is made by a worker thread, on its own SQLite connection."""
        checked_entry, failed_at = -1, -float("inf")
        while True:
            await asyncio.sleep(POLL_SECONDS)
            if checked_entry == self._journal.latest_number or self._file.is_missing() or self._file.corruption_error:
                continue
            checked_entry = self._journal.latest_number
            try:
                reason = self._schedule.get_due_reason()
                if reason is None or (reason == "daily" and time.monotonic() < failed_at + MINUTE):
                    continue
                await asyncio.to_thread(self._backups.create_backup, reason)
                self._warnings.pop("backup", None)
            except GloamingError as error:
                self._warnings["backup"], failed_at = error.message, time.monotonic()
                if isinstance(error, JournalCorruptError) and not self._file.is_missing():
                    self._file.corruption_error = error

    async def _retry_failed_operations(self) -> None:
        """A client resends a failed command, but nothing resends a file's edit or Foundry's world snapshot."""
        daemon = self._daemon
        while True:
            await asyncio.sleep(RETRY_SECONDS)
            has_failed, self._file.has_failed_write = self._file.has_failed_write, False
            if has_failed:
                daemon.foundry.restart_incomplete_sync()
            if has_failed or daemon.workspace.has_write_failure:
                daemon.read_files(None)
            elif daemon.workspace.has_settings_error:
                daemon.read_files({self._paths.settings})

    def _repair_storage(self) -> None:
        """Restore the deleted files, or stop the daemon if the campaign's directory is gone. The next poll retries."""
        daemon, is_journal_missing = self._daemon, self._file.is_missing()
        if is_journal_missing and self._rescued_entry != self._journal.latest_number and self._try_backup("rescue"):
            self._rescued_entry = self._journal.latest_number
        if daemon.workspace.is_root_gone():
            if not daemon.stopping.is_set():
                backup_directory = self._backups.directory
                daemon.print_line(f"{self._paths.root} has gone, so this daemon stops. Its backups: {backup_directory}")
            daemon.stopping.set()
            return
        try:
            self._restore_files(is_journal_missing=is_journal_missing)
            self._warnings.pop("repair", None)
        except (GloamingError, OSError) as error:
            self._warnings["repair"] = f"The files deleted from {self._paths.private} cannot be restored yet: {error}"

    def _is_file_missing(self) -> bool:
        is_address_missing = self._daemon.address is not None and not self._paths.daemon.exists()
        return (
            self._file.is_missing()
            or self._lock.is_lost()
            or is_address_missing
            or not self._paths.rules.exists()
            or self._daemon.tokens.is_file_lost()
        )

    def _restore_files(self, *, is_journal_missing: bool) -> None:
        paths, daemon = self._paths, self._daemon
        if self._lock.is_lost():
            self._lock.acquire_lock(LOCK_TIMEOUT_SECONDS)
        paths.write_game_name(daemon.campaign.game)
        daemon.tokens.restore_file()
        if is_journal_missing:
            replacements = self._file.list_replacement_files()
            archived_path = self._backups.archive_files(replacements) / paths.journal.name if replacements else None
            with self._journal.translate_errors():
                self._file.restore_file()
            cause = f"replaced. The file that was put there is now {archived_path}" if archived_path else "deleted"
            daemon.print_line(
                f"The journal was {cause}. It is restored, with every entry up to {self._journal.latest_number}."
            )
            if not paths.settings.exists():
                # This is deferred, since the caller may be a command that is about to commit.
                asyncio.get_running_loop().call_soon(self._restore_settings_file)
        # This is last, since the CLI can connect once the address exists.
        daemon.write_address()

    def _restore_settings_file(self) -> None:
        # The next read of the campaign's files reports a failure.
        with suppress(GloamingError, OSError):
            rewind_settings(self._paths.settings, self._journal, self._daemon.campaign.game)
            self._daemon.workspace.settings_file.read_file()

    def _try_backup(self, reason: BackupReason) -> bool:
        """Back up through the daemon's connection, which outlives the journal's path. Return whether that worked."""
        try:
            self._backups.create_backup(reason, self._file.connection)
        except GloamingError as error:
            self._warnings["backup"] = error.message
            self._daemon.print_warnings()
            return False
        return True
