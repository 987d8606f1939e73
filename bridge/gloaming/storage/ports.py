"""A campaign's saved port numbers, so that its pairings and links survive a restart of the daemon."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from gloaming.storage.file_io import write_atomically
from gloaming.storage.paths import CampaignPaths

MAX_PORT = 65535


class Ports(Struct, frozen=True):
    """The TCP ports of one daemon."""

    loopback: Annotated[int, Meta(ge=1, le=MAX_PORT)]
    #: The TLS port for other devices. 0 if the campaign has not served any.
    public: Annotated[int, Meta(ge=0, le=MAX_PORT)] = 0


def read_ports(paths: CampaignPaths) -> Ports | None:
    """Return the ports saved for the campaign at `paths`, or None if the file is missing or unreadable."""
    try:
        return msgspec.json.decode(paths.ports.read_bytes(), type=Ports)
    except OSError, ValueError:
        return None


def write_ports(paths: CampaignPaths, ports: Ports) -> None:
    """Durably save `ports` for the campaign at `paths`. The caller holds the campaign's lock.

    Raises:
        OSError: If the file cannot be written.
    """
    if read_ports(paths) != ports:
        write_atomically(paths.ports, msgspec.json.encode(ports), synced=True)
