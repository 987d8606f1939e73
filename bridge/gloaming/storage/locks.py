"""The inter-process locks that give one process at a time access to a campaign's journal."""

import time
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

from gloaming.errors import CommandRefusedError, ErrorCode, LockTimeoutError
from gloaming.storage.backups import BackupStore
from gloaming.storage.file_status import FileIdentity, get_file_identity
from gloaming.storage.paths import CampaignPaths, DaemonAddress

if TYPE_CHECKING:
    from filelock import BaseFileLock

#: The maximum wait for another process that has the campaign open.
LOCK_TIMEOUT_SECONDS = 60


def poll_lock_owner(paths: CampaignPaths) -> Generator[DaemonAddress | None]:
    """Poll the lock of `paths`. Yield the owning daemon's address, or None while this process holds the lock.

    Raises:
        LockTimeoutError: If polling continues for LOCK_TIMEOUT_SECONDS.
    """
    deadline = time.monotonic() + LOCK_TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        try:
            acquired_lock = paths.create_lock().acquire(blocking=False)
        except TimeoutError:
            if address := paths.read_daemon_address():
                yield address
        else:
            with acquired_lock:
                # If the secondary lock is held, a daemon's lock file was deleted, and it is about to restore its files.
                if not is_lock_held(_create_secondary_lock(paths)):
                    # The address file is stale. On Windows another CLI may have it open; a later call then deletes it.
                    with suppress(OSError):
                        paths.daemon.unlink()
                    yield None
        time.sleep(0.01)
    raise LockTimeoutError(
        f"Timed out after {LOCK_TIMEOUT_SECONDS} s: another gloam process holds the lock on {paths.root}, "
        "and does not respond."
    )


class DaemonLock:
    """A context manager that holds the lock of the campaign at `paths`, and a secondary lock among the backups.

    The secondary lock excludes other processes if `git clean` deletes the campaign's lock file. Entering raises
    CommandRefusedError if another daemon serves the campaign, and LockTimeoutError if another process keeps the lock.
    """

    def __init__(self, paths: CampaignPaths) -> None:
        self._paths = paths
        self._lock = paths.create_lock()
        self._secondary_lock = _create_secondary_lock(paths)
        self._lock_file_identity: FileIdentity | None = None

    def __enter__(self) -> Self:
        for owner in poll_lock_owner(self._paths):
            if owner:
                location = f"at {owner.url} (process {owner.pid})"
                raise CommandRefusedError(
                    ErrorCode.SERVING, f"A daemon already serves this campaign {location}. `gloam stop` ends it."
                )
            # The daemon also runs without a writable backup directory. The first scheduled backup reports the error.
            with suppress(OSError):
                BackupStore(self._paths.journal, "").create_directory()
                self._secondary_lock.acquire()
            break
        self.acquire_lock(LOCK_TIMEOUT_SECONDS)
        return self

    def __exit__(self, *_: object) -> None:
        self._secondary_lock.release()
        self._lock.release()

    def is_lost(self) -> bool:
        """Return True if the campaign's lock is not held, or if its file was deleted or replaced."""
        return not self._lock.is_locked or get_file_identity(Path(self._lock.lock_file)) != self._lock_file_identity

    def acquire_lock(self, timeout_seconds: float) -> None:
        """Release the campaign's lock, and acquire it on the file that is now at its path.

        Raises:
            LockTimeoutError: If another process holds the lock for `timeout_seconds`.
        """
        self._lock.release()
        self._lock = self._paths.create_lock()
        try:
            self._lock.acquire(timeout=timeout_seconds, poll_interval=0.005)
        except TimeoutError:
            raise LockTimeoutError(f"Another gloam process holds the lock on {self._paths.root}.") from None
        self._lock_file_identity = get_file_identity(Path(self._lock.lock_file))


def create_restore_lock(paths: CampaignPaths) -> BaseFileLock:
    """Return the restore lock of `paths`, not acquired. A daemon stopped while it is held resumes on its release."""
    return _create_file_lock(paths.private / "restore.lock")


def is_campaign_locked(paths: CampaignPaths) -> bool:
    """Return True if a process has the campaign at `paths` open. No file is created."""
    return is_lock_held(_create_file_lock(paths.private / "lock"))


def is_lock_held(lock: BaseFileLock) -> bool:
    """Return True if another owner holds `lock`. A missing lock file is not created."""
    if not Path(lock.lock_file).exists():
        return False
    try:
        with lock.acquire(blocking=False):
            return False
    except OSError as error:
        return isinstance(error, TimeoutError)


def _create_secondary_lock(paths: CampaignPaths) -> BaseFileLock:
    return _create_file_lock(BackupStore(paths.journal, "").path_directory / "daemon.lock")


def _create_file_lock(path: Path) -> BaseFileLock:
    from filelock import FileLock  # Deferred: only a process that may open the journal needs it.

    return FileLock(path)
