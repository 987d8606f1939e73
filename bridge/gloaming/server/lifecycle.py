"""The daemon's lifecycle: locking the campaign, serving it, pausing for a restore or a merge, and shutting down."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from gloaming.server.daemon import Daemon, LinePrinter
from gloaming.server.listen_config import ListenConfig
from gloaming.server.supervisor import StorageSupervisor
from gloaming.storage.locks import DaemonLock, create_restore_lock, is_lock_held
from gloaming.storage.paths import CampaignPaths, DaemonAddress
from gloaming.storage.progress import ProgressTracker, ignore_progress
from gloaming.workspace.workspace import open_workspace


def run_daemon(
    paths: CampaignPaths,
    listen_config: ListenConfig,
    print_line: LinePrinter,
    on_listening: Callable[[], None] = lambda: None,
    track_progress: ProgressTracker = ignore_progress,
) -> None:
    """Serve the campaign at `paths` as `listen_config` specifies, until a client or a signal stops the daemon.

    `print_line` prints a line of output. `on_listening` is called each time that
    the daemon starts to accept connections, which it does again after a restore. `track_progress` reports
    the reading of a long history.

    Raises:
        GloamingError: If another daemon serves the campaign, or its journal, a port or the certificate is unusable.
    """

    def try_print_line(text: str) -> None:
        """Print `text` unless that fails, as it does if the output is a file on a full disk."""
        with suppress(OSError):
            print_line(text)

    address: DaemonAddress | None = None
    while True:
        with DaemonLock(paths) as lock, open_workspace(paths, track_progress) as workspace:
            daemon = Daemon(workspace, try_print_line, address)
            address = asyncio.run(_serve_campaign(daemon, StorageSupervisor(daemon, lock), listen_config, on_listening))
        if address is None:
            return
        # Clients reconnect and start from a snapshot, so they keep none of the old state.
        try_print_line("Paused for `gloam restore` or `gloam merge`.")
        with create_restore_lock(paths):
            pass


async def _serve_campaign(
    daemon: Daemon, supervisor: StorageSupervisor, listen_config: ListenConfig, on_listening: Callable[[], None]
) -> DaemonAddress | None:
    """Run `daemon` and `supervisor`. Return the daemon's address if it stopped for a restore, and otherwise None."""
    paths, tasks, address = daemon.workspace.paths, supervisor.start_tasks(), None
    try:
        address = await daemon.serve_clients(listen_config, on_listening)
    except FileNotFoundError:
        if not daemon.workspace.is_root_gone():
            raise
    finally:
        for task in tasks:
            task.cancel()
    # A running backup must finish before the final one, or it would be taken for the newest.
    await asyncio.get_running_loop().shutdown_default_executor()
    is_restoring = not daemon.workspace.is_root_gone() and is_lock_held(create_restore_lock(paths))
    supervisor.stop_supervising(create_backup=not is_restoring)
    return address if is_restoring else None
