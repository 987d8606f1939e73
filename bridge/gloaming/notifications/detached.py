"""The process that sends notifications while no daemon runs, so that no command waits for a destination.

It holds the campaign's lock only to read and update the outbox. Run as `python -m MODULE ROOT`.
"""

import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from threading import Event, Thread

from gloaming.errors import GloamingError
from gloaming.notifications.sender import NotificationSender, create_sender_lock, get_retry_time, list_next_deliveries
from gloaming.storage.journal.journal import Journal
from gloaming.storage.locks import is_lock_held, poll_lock_owner
from gloaming.storage.paths import CampaignPaths

#: The process leaves a retry that is further away than this to a later command or a daemon.
MAX_WAIT_SECONDS = 20
#: How often it looks for the notifications of newer commands.
POLL_SECONDS = 1


def start_detached_sender(journal: Journal, paths: CampaignPaths) -> None:
    """Start the process for `paths` if a notification in `journal` is due. The caller holds the campaign's lock.

    Raises:
        StorageError: If the journal or the destinations cannot be used.
        OSError: If the process cannot be started.
    """
    is_due = any(get_retry_time(delivery) <= time.time() for delivery, _ in list_next_deliveries(journal, paths))
    if is_due and not is_lock_held(create_sender_lock(paths)):
        process = subprocess.Popen(
            # -P keeps the working directory off the module search path.
            [sys.executable, "-P", "-m", __name__, str(paths.root)],
            cwd=paths.root.anchor,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
        )
        Thread(target=process.wait, daemon=True).start()


def send_notifications(paths: CampaignPaths) -> None:
    """Send the notifications of the campaign at `paths` until none is due soon, or a daemon takes over.

    Raises:
        TimeoutError: If another process is sending them.
        GloamingError: If the campaign cannot be opened.
    """
    finished = Event()
    sender, lock = NotificationSender(paths, finished.set), create_sender_lock(paths)
    # Another command may be testing the lock at this moment.
    lock.acquire(timeout=POLL_SECONDS)
    while paths.journal.exists():
        finished.clear()
        with closing(poll_lock_owner(paths)) as lock_owners:
            if next(lock_owners) or not paths.journal.exists():
                return
            with closing(Journal(paths.journal, paths.load_game())) as journal:
                delay = sender.process_outbox(journal)
            if not sender.is_sending and (delay is None or delay > MAX_WAIT_SECONDS):
                # Released before the campaign's lock, so that the next command starts another process.
                lock.release()
                return
        finished.wait(min(delay or POLL_SECONDS, POLL_SECONDS))


if __name__ == "__main__":
    # The outbox keeps what was not sent, and the next command reports why.
    with suppress(GloamingError, OSError):
        send_notifications(CampaignPaths(Path(sys.argv[1])))
