"""Exclusive access to a campaign, for which a running daemon pauses."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from gloaming.client.daemon_control import acquire_exclusive_lock
from gloaming.storage.locks import create_restore_lock
from gloaming.storage.paths import CampaignPaths
from gloaming_cli.output.terminal import write_line

#: The timeout for a daemon that has paused to listen again.
DAEMON_RESUME_TIMEOUT_SECONDS = 30


@contextmanager
def pause_daemon(paths: CampaignPaths) -> Iterator[None]:
    """Hold the lock of the campaign at `paths` during the block. A daemon pauses, and is listening again on exit."""
    paths.create_lock()  # Creates .gloam with its permissions and .gitignore.
    has_stopped_daemon = False
    try:
        with create_restore_lock(paths), acquire_exclusive_lock(paths) as has_stopped_daemon:
            yield
    finally:
        if has_stopped_daemon:
            _wait_for_daemon(paths)


def _wait_for_daemon(paths: CampaignPaths) -> None:
    """Wait until the daemon of the campaign at `paths` listens again, or print a warning at the timeout."""
    deadline = time.monotonic() + DAEMON_RESUME_TIMEOUT_SECONDS
    while not paths.read_daemon_address():
        if time.monotonic() > deadline:
            write_line("The daemon has not resumed. Start it with `gloam start`.", err=True)
            return
        time.sleep(0.02)
