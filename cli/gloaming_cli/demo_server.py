"""Serving the demo's campaign for as long as a board page is connected."""

import asyncio
import time
import webbrowser
from threading import Thread

from gloaming.server.daemon import Daemon
from gloaming.server.listen_config import ListenConfig
from gloaming.storage.paths import CampaignPaths
from gloaming.workspace.workspace import open_workspace
from gloaming_cli.commands.pair import format_board_link
from gloaming_cli.output.terminal import write_line

#: The timeout for the browser's first connection.
FIRST_CONNECTION_TIMEOUT_SECONDS = 30
#: The timeout for a reloaded page to connect again.
RECONNECT_TIMEOUT_SECONDS = 3


def show_board(paths: CampaignPaths) -> None:
    """Serve the campaign at `paths` and open its board page in a browser. Return when the page is closed."""
    with paths.create_lock(), open_workspace(paths) as workspace:
        asyncio.run(_serve_board(Daemon(workspace, lambda _: None), paths))


async def _serve_board(daemon: Daemon, paths: CampaignPaths) -> None:
    """Run `daemon` on a free port until the browser disconnects."""
    monitor_task = asyncio.create_task(_monitor_browser(daemon, paths))
    try:
        await daemon.serve_clients(ListenConfig(port=0))
    finally:
        monitor_task.cancel()


async def _monitor_browser(daemon: Daemon, paths: CampaignPaths) -> None:
    """Open the board page once `daemon` listens, and stop `daemon` when it has had no subscriber for a timeout."""
    try:
        while not (address := paths.read_daemon_address()):
            await asyncio.sleep(0.02)
        link = format_board_link(address.url, daemon.tokens.issue_token("gm", "GM"))
        write_line(f"Play on as the GM at {link}")
        write_line(
            "Close the page or press Ctrl+C to finish. "
            f"If no page opens, this ends in {FIRST_CONNECTION_TIMEOUT_SECONDS} seconds."
        )
        # With some browsers, `webbrowser.open` blocks until they exit.
        Thread(target=webbrowser.open, args=(link,), daemon=True).start()
        deadline = time.monotonic() + FIRST_CONNECTION_TIMEOUT_SECONDS
        while time.monotonic() < deadline:
            await asyncio.sleep(0.1)
            if any(daemon.subscriptions.subscribers.values()):
                deadline = time.monotonic() + RECONNECT_TIMEOUT_SECONDS
    finally:
        daemon.stopping.set()
