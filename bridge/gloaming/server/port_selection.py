"""Selects a campaign's ports: the requested ones, the remembered ones, or the first that are free."""

import errno
import os
import socket
from contextlib import suppress

from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.server.listen_config import DEFAULT_PORT, LOOPBACK
from gloaming.storage.paths import CampaignPaths
from gloaming.storage.ports import MAX_PORT, Ports, read_ports, write_ports

DEFAULT_PORT_VARIABLE = "GLOAM_DEFAULT_PORT"
#: How many ports from the default up are tried before the operating system picks one. Its choice is the last resort,
#: since it comes from the range that outgoing connections also use.
CANDIDATE_COUNT = 20
RENEWAL_ADVICE = "If the port changes, renew the pairing and the board links with `gloam pair`."


class PortError(CommandRefusedError):
    """A port cannot be bound. The message names the fix."""

    def __init__(self, host: str, port: int, cause: OSError) -> None:
        """Describe the `cause` of a failure to bind `port` of `host`."""
        #: True if another port of the same host may work. Windows reports its reserved ports as EACCES.
        self.is_port_specific = cause.errno in (errno.EADDRINUSE, errno.EACCES)
        if cause.errno == errno.EADDRINUSE:
            problem = (
                "is in use. If another campaign's daemon has it, run `gloam stop` in that campaign. "
                "Otherwise close the program that has it, or choose"
            )
        else:
            problem = (
                f"cannot be opened ({cause.strerror}). {'Choose' if host == LOOPBACK else 'Check --host, or choose'}"
            )
        fix = "another with --port (0 picks a free one)."
        super().__init__(ErrorCode.PORT, f"Port {port} of {host} {problem} {fix} {RENEWAL_ADVICE}")


def list_candidate_ports(paths: CampaignPaths, requested_port: int | None) -> list[Ports]:
    """Return the ports to try for the campaign in `paths`, in order. In a candidate, 0 means any free port.

    There is only one candidate if `requested_port` is given, or if a pairing or link may hold the campaign's port.

    Raises:
        CommandRefusedError: If the default port is needed and GLOAM_DEFAULT_PORT is invalid.
    """
    if requested_port is not None:
        return [_pair_with_next_port(requested_port)]
    if remembered := read_ports(paths):
        return [remembered if remembered.public else _pair_with_next_port(remembered.loopback)]
    default_port = _get_default_port()
    # Version 0.1 stored no port, and printed the default one with its tokens.
    if not default_port or (paths.tokens.exists() and not paths.ports.exists()):
        return [_pair_with_next_port(default_port)]
    # The step of 2 leaves each campaign the next port up for TLS.
    ports = range(default_port, MAX_PORT, 2)[:CANDIDATE_COUNT]
    return [_pair_with_next_port(port) for port in (*ports, 0)]


def select_offline_port(paths: CampaignPaths) -> int:
    """Return the loopback port for a link to the campaign in `paths`, while no daemon serves it.

    Raises:
        CommandRefusedError: If the default port is needed and GLOAM_DEFAULT_PORT is invalid.
    """
    *preferred, last = list_candidate_ports(paths, None)
    for candidate in preferred:
        with suppress(OSError):
            return _probe_port(candidate.loopback)
    return last.loopback or _probe_port(0)


def save_ports(paths: CampaignPaths, ports: Ports) -> str | None:
    """Store `ports` for the campaign in `paths`. Return a warning if that fails or invalidates existing links.

    The remembered public port is kept if `ports` has none and its loopback port is unchanged.
    """
    previous = read_ports(paths)
    if previous and previous.loopback == ports.loopback and not ports.public:
        return None
    was_unreadable = previous is None and paths.ports.exists()
    try:
        write_ports(paths, ports)
    except OSError as error:
        consequence = f"so give --port {ports.loopback} each time that you start the daemon"
        return f"{paths.ports} cannot be written ({error.strerror}), {consequence}."
    if not paths.tokens.exists():
        return None
    if was_unreadable:
        return f"{paths.ports} was unreadable, and now holds port {ports.loopback}. {RENEWAL_ADVICE}"
    if previous:
        for old_port, new_port in ((previous.loopback, ports.loopback), (previous.public, ports.public)):
            if old_port not in (0, new_port):
                advice = "Renew the pairing and the board links with `gloam pair`."
                return f"The port changed from {old_port} to {new_port}. {advice}"
    return None


def _pair_with_next_port(port: int) -> Ports:
    return Ports(port, port + 1 if 0 < port < MAX_PORT else 0)


def _get_default_port() -> int:
    text = os.environ.get(DEFAULT_PORT_VARIABLE) or str(DEFAULT_PORT)
    if not (text.isdecimal() and len(text) <= len(str(MAX_PORT)) and int(text) <= MAX_PORT):
        raise CommandRefusedError(
            ErrorCode.PORT, f"{DEFAULT_PORT_VARIABLE} must be a port from 0 to {MAX_PORT}, and is {text!r}."
        )
    return int(text)


def _probe_port(port: int) -> int:
    with socket.create_server((LOOPBACK, port)) as listener:
        return int(listener.getsockname()[1])
