"""Gloaming: the rules, the campaign and the daemon that serves them.

`connect` opens a campaign for a program. `gloaming.testing` has a campaign for tests, and `gloaming.sdk` has what a
rule set needs. Only the errors are imported eagerly, so that `import gloaming` loads no third-party library.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from gloaming.errors import (
    CommandRefusedError,
    ErrorCode,
    GloamingError,
    HistoryError,
    JournalCorruptError,
    LockTimeoutError,
    StorageError,
    UsageError,
)

if TYPE_CHECKING:
    from gloaming.client.campaign_client import Client, connect
else:

    def __getattr__(name: str) -> object:
        """Import and return the lazy export or public submodule `name`."""
        if name in ("Client", "connect"):
            return getattr(import_module("gloaming.client.campaign_client"), name)
        if name in ("sdk", "testing"):
            return import_module(f"gloaming.{name}")
        raise AttributeError(f"module 'gloaming' has no attribute {name!r}")

    def __dir__() -> list[str]:
        """Return the module's attributes, including the lazy exports."""
        return sorted({*globals(), *__all__})


__all__ = [
    "Client",
    "CommandRefusedError",
    "ErrorCode",
    "GloamingError",
    "HistoryError",
    "JournalCorruptError",
    "LockTimeoutError",
    "StorageError",
    "UsageError",
    "connect",
]
