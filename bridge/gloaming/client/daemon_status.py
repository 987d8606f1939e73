"""Querying a running daemon for its warnings and the state of its Foundry sync."""

import time
from contextlib import closing

import msgspec
from msgspec import Struct

from gloaming.client.base_client import unwrap_response
from gloaming.client.daemon_connection import DaemonConnection
from gloaming.protocol.foundry_messages import Inspect, SyncStatus
from gloaming.protocol.messages import Request
from gloaming.storage.paths import CampaignPaths, DaemonAddress

RESPONSE_TIMEOUT_SECONDS = 10
#: How long the lease holder has to acknowledge a sync before it counts as stalled.
ACKNOWLEDGEMENT_TIMEOUT_SECONDS = 3

_REQUEST_ID = "doctor"


class DaemonStatus(Struct, frozen=True):
    """A daemon's current `warnings` for the GM, and its `sync_status` with Foundry."""

    warnings: list[str]
    sync_status: SyncStatus


def fetch_daemon_status(paths: CampaignPaths, address: DaemonAddress) -> DaemonStatus:
    """Return the status of the daemon at `address`, which serves the campaign at `paths`.

    Raises:
        DaemonUnreachableError: If the daemon does not respond within RESPONSE_TIMEOUT_SECONDS.
        GloamingError: If it refuses the connection or a query.
    """
    with closing(DaemonConnection(paths, address)) as connection:
        # Every response to the GM includes the current warnings.
        request = Request(id=_REQUEST_ID, command={"type": "log", "limit": 1})
        warnings = unwrap_response(connection.exchange_frame(request, RESPONSE_TIMEOUT_SECONDS)).warnings
        return DaemonStatus(warnings, _probe_lease_holder(connection))


def _probe_lease_holder(connection: DaemonConnection) -> SyncStatus:
    """Return the sync status once the lease holder has acknowledged all that it was sent, or at the timeout."""
    deadline = time.monotonic() + ACKNOWLEDGEMENT_TIMEOUT_SECONDS
    should_probe = True
    while True:
        response = connection.exchange_frame(Inspect(_REQUEST_ID, should_probe), RESPONSE_TIMEOUT_SECONDS)
        status = msgspec.convert(unwrap_response(response).value, SyncStatus)
        if not (status.progress and status.progress.is_waiting) or time.monotonic() > deadline:
            return status
        should_probe = False
        time.sleep(0.02)
