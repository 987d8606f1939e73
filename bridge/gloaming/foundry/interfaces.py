"""What the Foundry gateway requires of the server."""

from collections.abc import Callable, Collection
from typing import Protocol

from gloaming.protocol.messages import Audience, Snapshot, Update

#: Called with each public update, and the ids of the actors that changed, unseen ones included. After a
#: pull has replaced the state, it is called with a snapshot.
type UpdateListener = Callable[[Snapshot | Update, Collection[str]], None]


class Publisher(Protocol):
    """The source of snapshots and updates."""

    update_listener: UpdateListener | None

    def build_snapshot(self, audience: Audience) -> Snapshot:
        """Return everything that `audience` may see."""

    def request_update(self) -> None:
        """Schedule an update although no entry was made."""

    def publish_update(self) -> None:
        """Send the scheduled update now, if there is one."""


class TabSocket(Protocol):
    """The connection to a tab."""

    @property
    def origin(self) -> str:
        """The origin of the tab's page."""

    def push_frame(self, frame: object) -> None:
        """Send `frame` without waiting for the tab."""

    def abort_connection(self) -> None:
        """Close the connection at once."""
