"""Lease liveness. A browser answers pings while its page is frozen, so only acknowledgements show that it runs."""

import asyncio
import time
from collections import deque
from collections.abc import Callable

from gloaming.engine.limits import LEASE_SECONDS


class LeaseTimer:
    """Calls `on_timeout` when a frame to the lease holder has gone unacknowledged for LEASE_SECONDS."""

    def __init__(self, on_timeout: Callable[[], None]) -> None:
        self._on_timeout = on_timeout
        #: The entry number and the monotonic deadline of each unacknowledged frame, oldest first.
        self._pending: deque[tuple[int, float]] = deque()
        self._timer: asyncio.TimerHandle | None = None

    @property
    def is_waiting(self) -> bool:
        """Whether any frame is unacknowledged."""
        return bool(self._pending)

    def expect_acknowledgement(self, entry_number: int) -> None:
        """Start the timeout of a frame that was just sent, and that an acknowledgement of `entry_number` covers."""
        self._pending.append((entry_number, time.monotonic() + LEASE_SECONDS))
        if len(self._pending) == 1:
            self._restart_timer()

    def acknowledge_frames(self, entry_number: int) -> None:
        """End the timeout of every frame up to `entry_number`."""
        while self._pending and self._pending[0][0] <= entry_number:
            self._pending.popleft()
        self._restart_timer()

    def cancel_timeouts(self) -> None:
        """End every timeout."""
        self._pending.clear()
        self._restart_timer()

    def _restart_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
        if self._pending:
            delay = self._pending[0][1] - time.monotonic()
            self._timer = asyncio.get_running_loop().call_later(delay, self._on_timeout)
