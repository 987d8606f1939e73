"""Where the daemon listens: always on loopback, and on another host only on request and over TLS."""

from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from gloaming.errors import CommandRefusedError, ErrorCode

if TYPE_CHECKING:
    from ssl import SSLContext

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 7117


class ListenConfig(Struct, frozen=True):
    """The listening options of `gloam serve` and `gloam start`."""

    #: None selects the campaign's remembered port, and 0 any free port.
    port: int | None = None
    #: The name or address by which other devices reach this machine, on the next port up.
    host: str = ""
    cert: Path | None = None
    key: Path | None = None

    def create_tls_context(self) -> SSLContext | None:
        """Return the TLS context for `host`, or None if only loopback is served.

        Raises:
            CommandRefusedError: If `host` or `cert` is missing, or the certificate cannot be loaded.
        """
        import ssl

        if not (self.host or self.cert or self.key):
            return None
        if not (self.host and self.cert):
            raise CommandRefusedError(
                ErrorCode.TLS, "Serving other devices needs both --host and --cert, so that tokens travel encrypted."
            )
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        try:
            context.load_cert_chain(self.cert, self.key, password="")
        except OSError as error:
            raise CommandRefusedError(
                ErrorCode.TLS, f"{self.cert} and its key cannot be used as a PEM certificate: {error}."
            ) from None
        return context
