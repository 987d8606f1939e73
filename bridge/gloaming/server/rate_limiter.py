"""The limit on the request rate of players."""

import time

from gloaming.engine import limits
from gloaming.engine.execution.inputs import Principal
from gloaming.errors import CommandRefusedError, ErrorCode


class RateLimiter:
    """One token bucket for each principal, shared by all of its connections. The GM has no limit."""

    def __init__(self) -> None:
        #: The token count and the monotonic time of its last update, by principal key.
        self._buckets: dict[str, tuple[float, float]] = {}

    def consume_token(self, principal: Principal) -> None:
        """Count one request of `principal`.

        Raises:
            CommandRefusedError: If its bucket is empty.
        """
        if principal.gm:
            return
        now = time.monotonic()
        previous_count, updated_at = self._buckets.get(principal.key, (limits.PLAYER_BURST, now))
        token_count = min(previous_count + (now - updated_at) * limits.PLAYER_RATE, limits.PLAYER_BURST)
        if token_count < 1:
            raise CommandRefusedError(
                ErrorCode.TOO_FAST, f"A player may send {limits.PLAYER_RATE} requests a second. Wait, and try again."
            )
        self._buckets[principal.key] = token_count - 1, now
