"""A blocking WebSocket connection to a campaign's daemon."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import msgspec

from gloaming.engine import limits
from gloaming.errors import CommandRefusedError, ErrorCode, build_error
from gloaming.protocol.messages import PROTOCOL, Done, Hello, Progress, Refused, Response, Welcome
from gloaming.storage.paths import CampaignPaths, DaemonAddress
from gloaming.storage.progress import ProgressTracker, ignore_progress

# Without a handler, `logging` would print the errors that websockets logs for a lost connection.
_logger = logging.getLogger(__name__)
_logger.addHandler(logging.NullHandler())
_frame_decoder = msgspec.json.Decoder(Done | Refused | Progress)


class DaemonUnreachableError(Exception):
    """The daemon is starting, is stopping or has exited."""


class DaemonConnection:
    """An authenticated connection. Any I/O failure closes it and raises DaemonUnreachableError."""

    def __init__(self, paths: CampaignPaths, address: DaemonAddress) -> None:
        """Connect to the daemon at `address`, which serves the campaign at `paths`, and complete the handshake.

        Raises:
            GloamingError: If the daemon rejects the token or the protocol version.
        """
        # Only calls that reach a daemon pay for this import.
        from websockets.sync.client import connect

        self._exit_stack = ExitStack()
        with self._close_on_error():
            self._socket = self._exit_stack.enter_context(
                connect(address.url, proxy=None, compression=None, max_size=None, close_timeout=1, logger=_logger)
            )
            self.send_frame(Hello(PROTOCOL, address.token))
            response = msgspec.json.decode(self._socket.recv(decode=False), type=Welcome | Refused)
            if isinstance(response, Refused):
                if paths.read_daemon_address() != address:
                    raise DaemonUnreachableError
                raise build_error(response.code, f"The daemon at {address.url} refused us. {response.message}")

    def close(self) -> None:
        """Close the socket. A repeated call does nothing."""
        self._exit_stack.close()

    def send_frame(self, frame: msgspec.Struct) -> None:
        """Send `frame`. Raise CommandRefusedError if it exceeds the daemon's frame size limit."""
        data = msgspec.json.encode(frame)
        if len(data) > limits.FRAME_BYTES:
            raise CommandRefusedError(
                ErrorCode.LIMIT,
                f"The daemon takes at most {limits.FRAME_BYTES // 2**20} MB at once. Run `gloam stop`, then try again.",
            )
        with self._close_on_error():
            self._socket.send(data, text=True)

    def exchange_frame(
        self,
        frame: msgspec.Struct,
        timeout_seconds: float | None = None,
        track_progress: ProgressTracker = ignore_progress,
    ) -> Response:
        """Send `frame` and return its response, waiting at most `timeout_seconds` if that is given.

        `track_progress` shows the `progress` frames that precede the response.
        """
        with self._close_on_error():
            self.send_frame(frame)
            received = self._receive_frame(timeout_seconds)
            while isinstance(first := received, Progress):
                for index in track_progress(range(first.total), first.description):
                    if isinstance(received, Progress) and received.done <= index:
                        received = self._receive_frame(timeout_seconds)
                    if not isinstance(received, Progress) or received.description != first.description:
                        break
            return first

    def _receive_frame(self, timeout_seconds: float | None) -> Response | Progress:
        frame: Response | Progress = _frame_decoder.decode(self._socket.recv(timeout_seconds, False))
        return frame

    @contextmanager
    def _close_on_error(self) -> Iterator[None]:
        """Close the socket on any exception, so that a late response is never paired with the next request."""
        from websockets import WebSocketException

        try:
            yield
        except BaseException as error:
            self.close()
            if isinstance(error, WebSocketException | OSError):
                raise DaemonUnreachableError from error
            raise
