"""The task that sends the notifications of triggers while the daemon runs."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from gloaming.campaign.campaign import Commit
from gloaming.errors import StorageError
from gloaming.notifications.sender import NotificationSender, create_sender_lock
from gloaming.notifications.status import update_notification_warnings
from gloaming.workspace.workspace import Workspace

#: While notifications wait, it looks this often for a new destination, a free sender lock or a usable journal.
POLL_SECONDS = 1


async def run_notification_sender(workspace: Workspace, on_progress: Callable[[], None]) -> None:
    """Send the notifications of `workspace` until cancelled. `on_progress` is called when warnings may have changed."""
    campaign, paths, loop, wakeup = workspace.campaign, workspace.paths, asyncio.get_running_loop(), asyncio.Event()

    def handle_commit(commit: Commit) -> None:
        if commit.deliveries:
            wakeup.set()

    def handle_finished_attempt() -> None:
        with suppress(RuntimeError):  # The loop has closed, and the next daemon repeats the attempt.
            loop.call_soon_threadsafe(wakeup.set)

    campaign.listeners.append(handle_commit)
    sender, lock = NotificationSender(paths, handle_finished_attempt), create_sender_lock(paths)
    try:
        while True:
            wakeup.clear()
            is_idle = False
            # A detached sender may hold the lock until it notices this daemon. TimeoutError is an OSError.
            with suppress(StorageError, OSError):
                is_idle = not (sender.is_sending or campaign.journal.outbox.list_deliveries("notify"))
                if not (is_idle or workspace.is_root_gone()):
                    if not lock.is_locked:
                        lock.acquire(blocking=False)
                    sender.process_outbox(campaign.journal)
            update_notification_warnings(campaign, paths)
            on_progress()
            with suppress(TimeoutError):
                await asyncio.wait_for(wakeup.wait(), None if is_idle else POLL_SECONDS)
    finally:
        lock.release()
