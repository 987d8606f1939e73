"""A client's websocket, with the limits on frame size, connection count and unsent data."""

import asyncio
import logging
import math
from collections.abc import Collection
from contextlib import suppress
from typing import Any, ClassVar

import msgspec
from websockets import ConnectionClosed, State
from websockets.asyncio.server import ServerConnection, broadcast

from gloaming.engine import limits
from gloaming.engine.execution.inputs import Principal

_PING_INTERVAL_SECONDS, _PING_TIMEOUT_SECONDS = 5, 10
#: For this long, the frame that filled a socket's buffer does not count as unsent: a healthy client is reading it.
_GRACE_SECONDS = 2


class ClientSocket(ServerConnection):
    """A websocket that has the limits of an unauthenticated client until `apply_limits` is called."""

    #: The open sockets, oldest first, by principal key. The key of unauthenticated sockets is "".
    _pools: ClassVar[dict[str, dict[ClientSocket, None]]] = {}
    #: Those of them whose write buffer is above its high-water mark.
    _slow_sockets: ClassVar[dict[str, set[ClientSocket]]] = {}
    _pool_key = ""
    #: The unsent bytes that do not count until `_grace_timer` fires.
    _grace_bytes = 0
    _grace_timer: asyncio.TimerHandle | None = None
    _ping_task: asyncio.Task[None] | None = None

    @property
    def origin(self) -> str:
        """The handshake's Origin header, or ""."""
        assert self.request
        return self.request.headers.get("Origin", "")

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._join_pool("", limits.UNGREETED_CONNECTIONS)

    def connection_lost(self, exc: Exception | None) -> None:
        self._leave_pool()
        if self._ping_task:
            self._ping_task.cancel()
        super().connection_lost(exc)

    def pause_writing(self) -> None:
        super().pause_writing()
        if self._grace_timer:
            self._grace_timer.cancel()
        self._grace_bytes = self.transport.get_write_buffer_size()
        self._grace_timer = self.loop.call_later(_GRACE_SECONDS, self._end_grace_period)
        self._slow_sockets.setdefault(self._pool_key, set()).add(self)

    def resume_writing(self) -> None:
        super().resume_writing()
        self._slow_sockets.get(self._pool_key, set()).discard(self)

    def apply_limits(self, principal: Principal) -> None:
        """Replace the limits of an unauthenticated client with those of `principal`, which its token stands for."""
        self._leave_pool()
        if principal.gm:
            self.protocol.max_message_size = limits.FRAME_BYTES
        if not self.transport.is_closing():
            self._join_pool(principal.key, math.inf if principal.gm else limits.PLAYER_CONNECTIONS)
            self._ping_task = asyncio.create_task(self._run_pings())

    def is_disconnected(self) -> bool:
        """Return True if no more frames can be sent."""
        return self.state is not State.OPEN

    async def send_encoded_frame(self, data: bytes) -> None:
        """Send the encoded frame `data`, and wait while the client is slow to read."""
        self.limit_unsent_bytes()
        await self.send(data, text=True)

    def push_frame(self, frame: object) -> None:
        """Send `frame` without waiting for the client."""
        broadcast_frame([self], frame)

    def abort_connection(self) -> None:
        """Close the connection at once, and discard its unsent and unread frames."""
        self.transport.abort()

    def _join_pool(self, key: str, max_size: float) -> None:
        """Join the pool `key`. Past `max_size` its oldest socket is evicted, so idle sockets cannot block new ones."""
        self._pool_key, pool = key, self._pools.setdefault(key, {})
        pool[self] = None
        if len(pool) > max_size:
            oldest = next(iter(pool))
            oldest._leave_pool()
            oldest.abort_connection()

    def limit_unsent_bytes(self) -> None:
        """Abort the sockets of this pool with the most unsent bytes, until the rest have at most UNSENT_BYTES."""
        if not (slow_sockets := self._slow_sockets.get(self._pool_key)):
            return
        sizes = {
            socket: max(socket.transport.get_write_buffer_size() - socket._grace_bytes, 0) for socket in slow_sockets
        }
        while sum(sizes.values()) > limits.UNSENT_BYTES:
            slowest = max(sizes, key=sizes.__getitem__)
            del sizes[slowest]
            slowest.abort_connection()

    def _end_grace_period(self) -> None:
        self._grace_bytes = 0
        self.limit_unsent_bytes()

    async def _run_pings(self) -> None:
        """Abort the connection when a ping times out.

        The library's keepalive would also time out while the pong is behind requests that are still unread.
        """
        with suppress(ConnectionClosed):
            while True:
                await asyncio.sleep(_PING_INTERVAL_SECONDS)
                pong = asyncio.ensure_future(await self.ping())
                while not pong.done():
                    await asyncio.wait([pong], timeout=_PING_TIMEOUT_SECONDS)
                    if not pong.done() and (self.transport.is_reading() or self.transport.get_write_buffer_size()):
                        self.abort_connection()
                        return

    def _leave_pool(self) -> None:
        self._pools.get(self._pool_key, {}).pop(self, None)
        self._slow_sockets.get(self._pool_key, set()).discard(self)


def broadcast_frame(sockets: Collection[ClientSocket], frame: object) -> None:
    """Send `frame` to `sockets` without waiting, so that a slow client delays no other."""
    data = msgspec.json.encode(frame)
    for socket in sockets:
        socket.limit_unsent_bytes()
        if not socket.transport.is_closing():
            broadcast([socket], data, text=True)


# The library logs a bad handshake by quoting it, and it may contain a token or an escape code.
_logger = logging.getLogger(__name__)
_logger.addFilter(lambda record: record.msg == "connection handler failed")

#: The keyword arguments of `websockets.serve` that apply the limits.
SERVE_OPTIONS: dict[str, Any] = {
    "create_connection": ClientSocket,
    "max_size": limits.SMALL_FRAME_BYTES,
    "logger": _logger,
    "compression": None,
    # The frames of a client that reads no responses stay in its own socket buffer, and not in the daemon's memory.
    "max_queue": 2,
    "open_timeout": 5,
    "close_timeout": 1,
    "ping_interval": None,
}
