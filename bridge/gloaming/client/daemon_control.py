"""Finding and stopping a campaign's daemon."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from gloaming.client.daemon_connection import DaemonConnection, DaemonUnreachableError
from gloaming.protocol.messages import Stop
from gloaming.storage.locks import poll_lock_owner
from gloaming.storage.paths import CampaignPaths, DaemonAddress


def find_running_daemon(paths: CampaignPaths) -> DaemonAddress | None:
    """Return the address of the daemon of the campaign at `paths` once it responds, or None if none is running.

    Raises:
        LockTimeoutError: If the lock owner does not respond before the lock's timeout.
    """
    for address in poll_lock_owner(paths):
        if address is None:
            break
        with suppress(DaemonUnreachableError):
            DaemonConnection(paths, address).close()
            return address
    return None


@contextmanager
def acquire_exclusive_lock(paths: CampaignPaths) -> Iterator[bool]:
    """Stop any daemon of the campaign at `paths` and hold the campaign's lock. Yield whether a daemon was stopped.

    Raises:
        LockTimeoutError: If the lock is not released before its timeout.
    """
    has_stopped_daemon = False
    for address in poll_lock_owner(paths):
        if address is None:
            yield has_stopped_daemon
            return
        with suppress(DaemonUnreachableError), closing(DaemonConnection(paths, address)) as connection:
            connection.send_frame(Stop())
            has_stopped_daemon = True
