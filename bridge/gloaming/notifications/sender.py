"""Draining the outbox of notifications, with retries. The daemon runs this, or with no daemon a detached process.

A row is deleted only after its destination has accepted it, so delivery is at least once. Each destination gets its
messages in order, one at a time, and waits for no other destination.
"""

import time
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread

from filelock import FileLock
from msgspec.structs import replace

from gloaming.campaign.deliveries import is_withdrawn
from gloaming.notifications.destinations import read_destinations
from gloaming.notifications.transport import send_message
from gloaming.storage.journal.journal import Journal
from gloaming.storage.journal.outbox import Delivery
from gloaming.storage.paths import CampaignPaths

#: A notification of this age is dropped at its next failure, or at once if its destination is missing.
EXPIRY_SECONDS = 24 * 3_600
MAX_RETRY_DELAY_SECONDS = 300


def create_sender_lock(paths: CampaignPaths) -> FileLock:
    """Return the lock, not acquired, of the one process that sends the notifications of the campaign at `paths`."""
    return FileLock(paths.private / "sender.lock")


def get_retry_time(delivery: Delivery) -> float:
    """Return the Unix time of the next attempt of `delivery`. The delay doubles with each failure, from 1 s."""
    # A failure in the future means that the system clock has been set back.
    if not delivery.failure_count or delivery.failed_at > time.time():
        return 0
    return delivery.failed_at + min(2.0 ** min(delivery.failure_count - 1, 16), MAX_RETRY_DELAY_SECONDS)


def list_next_deliveries(journal: Journal, paths: CampaignPaths) -> list[tuple[Delivery, str]]:
    """Return the oldest notification in `journal` for each destination at `paths`, with its URL.

    It deletes those that are withdrawn before their turn, and those that have expired with no destination.

    Raises:
        StorageError: If the journal or the destinations cannot be used.
    """
    deliveries = journal.outbox.list_deliveries("notify")
    urls = read_destinations(paths) if deliveries else {}
    next_deliveries: dict[str, Delivery] = {}
    for delivery in deliveries:
        if delivery.target in next_deliveries:
            continue
        if (delivery.target not in urls and _is_expired(delivery)) or is_withdrawn(journal, delivery):
            journal.outbox.delete_deliveries([delivery])
        else:
            next_deliveries[delivery.target] = delivery
    return [(delivery, urls[name]) for name, delivery in next_deliveries.items() if name in urls]


class NotificationSender:
    """Sends the notifications of the campaign at `paths` in threads. Each calls `on_finished` when it is done."""

    def __init__(self, paths: CampaignPaths, on_finished: Callable[[], None]) -> None:
        self._paths = paths
        self._on_finished = on_finished
        #: By destination, the delivery that is being sent, and the future of its error.
        self._attempts: dict[str, tuple[Delivery, Future[str]]] = {}

    @property
    def is_sending(self) -> bool:
        """True if the result of an attempt has yet to be recorded."""
        return bool(self._attempts)

    def process_outbox(self, journal: Journal) -> float | None:
        """Record the finished attempts in `journal`, and start those that are due. The caller holds the sender lock.

        Return the seconds until the next retry, or None if none is waiting.

        Raises:
            StorageError: If the journal or the destinations cannot be used.
        """
        for name, (delivery, future) in list(self._attempts.items()):
            if future.done():
                _record_attempt(journal, delivery, future.result())
                del self._attempts[name]
        delays = []
        for delivery, url in list_next_deliveries(journal, self._paths):
            if delivery.target in self._attempts:
                continue
            if (delay := get_retry_time(delivery) - time.time()) > 0:
                delays.append(delay)
            else:
                self._attempts[delivery.target] = delivery, (future := Future[str]())
                # A daemon thread, so that a destination which hangs does not delay the process's exit.
                Thread(target=self._send_delivery, args=(url, delivery.text, future), daemon=True).start()
        return min(delays, default=None)

    def _send_delivery(self, url: str, text: str, future: Future[str]) -> None:
        try:
            future.set_result(send_message(url, text))
        except Exception as error:
            # A plugin's own message may contain the URL.
            future.set_result(f"sending raised {type(error).__name__}")
        self._on_finished()


def _record_attempt(journal: Journal, delivery: Delivery, error: str) -> None:
    if error and not _is_expired(delivery):
        failure_count = delivery.failure_count + 1
        journal.outbox.store_delivery(
            replace(delivery, failure_count=failure_count, failed_at=time.time(), error=error)
        )
    else:
        journal.outbox.delete_deliveries([delivery])


def _is_expired(delivery: Delivery) -> bool:
    return time.time() - delivery.created_at > EXPIRY_SECONDS
