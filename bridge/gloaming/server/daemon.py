"""The daemon, which serves an open campaign and watches its files."""

import asyncio
import os
import secrets
import sys
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from functools import partial
from pathlib import Path
from ssl import SSLContext
from urllib.parse import urlsplit

import msgspec
from websockets.asyncio.server import ServerConnection, serve

from gloaming.campaign.request_handler import RequestHandler
from gloaming.errors import StorageError
from gloaming.foundry.gateway import FoundryGateway
from gloaming.server.client_socket import SERVE_OPTIONS, ClientSocket
from gloaming.server.clock_task import run_wall_clock
from gloaming.server.connection import Connection, ConnectionServices
from gloaming.server.file_watcher import watch_files
from gloaming.server.listen_config import LOOPBACK, ListenConfig
from gloaming.server.notification_task import run_notification_sender
from gloaming.server.port_selection import PortError, list_candidate_ports, save_ports
from gloaming.server.query_pool import SWITCH_INTERVAL_SECONDS, QueryPool
from gloaming.server.rate_limiter import RateLimiter
from gloaming.server.signals import handle_stop_signals
from gloaming.server.static_files import handle_http_request
from gloaming.server.subscriptions import Subscriptions
from gloaming.storage.file_io import write_atomically
from gloaming.storage.paths import DaemonAddress
from gloaming.storage.ports import Ports
from gloaming.storage.tokens import TokenStore
from gloaming.workspace.workspace import Workspace

#: Files are written once no entry has been committed for this long.
WRITE_DEBOUNCE_SECONDS = 0.2

type LinePrinter = Callable[[str], None]


class Daemon:
    """The websocket server of one campaign.

    Args:
        workspace: The open campaign and its files.
        print_line: Prints one line of the daemon's output.
        previous_address: After a restore, the address whose ports and token are kept.
    """

    def __init__(
        self, workspace: Workspace, print_line: LinePrinter, previous_address: DaemonAddress | None = None
    ) -> None:
        self.workspace = workspace
        self.campaign = campaign = workspace.campaign
        self.print_line = print_line
        #: None unless it is listening.
        self.address: DaemonAddress | None = None
        self.tokens = TokenStore(workspace.paths)
        self.subscriptions = Subscriptions(campaign)
        self.stopping = asyncio.Event()
        rate_limiter = RateLimiter()
        request_handler = RequestHandler(campaign, self._is_sync_deferred, self._read_pulled_history)
        self.foundry = FoundryGateway(request_handler, self.subscriptions, self.tokens, rate_limiter.consume_token)
        self._services = ConnectionServices(
            campaign.game,
            previous_address.token if previous_address else secrets.token_urlsafe(32),
            self.tokens,
            rate_limiter,
            request_handler,
            QueryPool(request_handler),
            self.subscriptions,
            self.foundry,
            request_stop=self.stopping.set,
            after_response=self._run_deferred_work,
        )
        self._previous_address = previous_address
        self._connections: set[Connection] = set()
        self._write_timer: asyncio.TimerHandle | None = None
        self._printed_warnings: set[str] = set()

    async def serve_clients(
        self, listen_config: ListenConfig, on_listening: Callable[[], None] = lambda: None
    ) -> DaemonAddress:
        """Serve as `listen_config` specifies until `stopping` is set, and return the address that was served.

        `on_listening` is called once the daemon accepts connections.

        Raises:
            CommandRefusedError: If a port or the certificate is unusable.
        """
        sys.setswitchinterval(SWITCH_INTERVAL_SECONDS)
        loop, root = asyncio.get_running_loop(), self.workspace.paths.root
        async with AsyncExitStack() as stack:
            stack.enter_context(handle_stop_signals(partial(loop.call_soon_threadsafe, self.stopping.set)))
            url, public_url = await self._bind_ports(stack, listen_config)
            cert, key = (str(path.resolve()) if path else "" for path in (listen_config.cert, listen_config.key))
            self.address = address = DaemonAddress(url, self._services.cli_token, os.getpid(), public_url, cert, key)
            port_warning = self.write_address()
            stack.callback(self._remove_address)
            stack.callback(asyncio.create_task(run_wall_clock(self.campaign, self._handle_tick)).cancel)
            stack.callback(asyncio.create_task(run_notification_sender(self.workspace, self.print_warnings)).cancel)
            urls = f"{url} and {public_url}" if public_url else url
            title = self.campaign.game.get_title(self.campaign.state.settings)
            self.print_line(f"Serving {title} from {root} at {urls}. `gloam stop` ends it.")
            if port_warning:
                self.print_line(port_warning)
            on_listening()
            await watch_files(self.workspace, self.read_files, self.stopping)
        return address

    def write_address(self) -> str | None:
        """Write the remembered ports and daemon.json, if listening. Return the warning of `save_ports`, if any.

        Raises:
            OSError: If daemon.json cannot be written.
        """
        if not self.address:
            return None
        port_warning = save_ports(self.workspace.paths, _get_ports(self.address))
        write_atomically(self.workspace.paths.daemon, msgspec.json.encode(self.address), 0o600)
        return port_warning

    def read_files(self, changed_paths: set[Path] | None) -> None:
        """Apply the edits in `changed_paths`, or in every campaign file if that is None."""
        self.workspace.read_files(changed_paths)
        self.print_warnings()
        self._run_deferred_work()

    def print_warnings(self) -> None:
        """Print each of the campaign's warnings that is new since the last call."""
        warnings = set(self.campaign.warnings.values())
        for warning in sorted(warnings - self._printed_warnings):
            self.print_line(warning)
        self._printed_warnings = warnings

    def _read_pulled_history(self) -> None:
        """Read the files now if a pull has just changed them, or may have ended a problem. The watcher reports late."""
        if self.workspace.history.is_directory_changed() or self.workspace.history_problem:
            self.read_files(None)

    def _is_sync_deferred(self) -> bool:
        return self.foundry.is_sync_deferred()

    def _remove_address(self) -> None:
        self.address = None
        # In a read-only directory, or while a CLI on Windows has it open, the next holder of the lock deletes it.
        with suppress(OSError):
            if not self.workspace.is_root_gone():
                self.workspace.paths.daemon.unlink()

    def _run_deferred_work(self) -> None:
        """Do the maintenance that a response does not wait for."""
        if self.campaign.journal.is_maintenance_overdue():
            self.campaign.run_maintenance()
            self.workspace.write_history()
        if self._write_timer is None:
            self._write_files_when_idle(None)

    def _write_files_when_idle(self, previous_entry: int | None) -> None:
        """Only new entries postpone the write. If requests did, a polling script would postpone it forever."""
        if (latest_entry := self.campaign.journal.latest_number) != previous_entry:
            loop = asyncio.get_running_loop()
            self._write_timer = loop.call_later(WRITE_DEBOUNCE_SECONDS, self._write_files_when_idle, latest_entry)
        else:
            self._write_timer = None
            self.workspace.write_files()
            self.print_warnings()

    async def _bind_ports(self, stack: AsyncExitStack, listen_config: ListenConfig) -> tuple[str, str]:
        """Listen on the first free candidate until `stack` closes. Return the loopback and public URLs."""
        tls = listen_config.create_tls_context()
        if self._previous_address:
            candidates = [_get_ports(self._previous_address)]
        else:
            candidates = list_candidate_ports(self.workspace.paths, listen_config.port)
        while True:
            ports = candidates.pop(0)
            try:
                async with AsyncExitStack() as servers:
                    url = await self._start_server(servers, LOOPBACK, ports.loopback, None)
                    public_url = await self._start_server(servers, listen_config.host, ports.public, tls) if tls else ""
                    stack.push_async_exit(servers.pop_all())
                    return url, public_url
            except PortError as error:
                if not (candidates and error.is_port_specific):
                    raise

    async def _start_server(self, stack: AsyncExitStack, host: str, port: int, tls: SSLContext | None) -> str:
        process_request = partial(handle_http_request, hosts=(host,))
        try:
            server = await stack.enter_async_context(
                serve(self._handle_connection, host, port, ssl=tls, process_request=process_request, **SERVE_OPTIONS)
            )
        except OSError as error:
            raise PortError(host, port, error) from None
        url_host = f"[{host}]" if ":" in host else host
        return f"{'wss' if tls else 'ws'}://{url_host}:{next(iter(server.sockets)).getsockname()[1]}"

    async def _handle_connection(self, socket: ServerConnection) -> None:
        assert isinstance(socket, ClientSocket)
        self._abort_revoked_connections()
        connection = Connection(self._services, socket)
        self._connections.add(connection)
        try:
            await connection.serve_client()
        finally:
            self._connections.remove(connection)

    def _abort_revoked_connections(self) -> None:
        """Abort each connection whose grant was revoked. `gloam pair` connects after each change, which runs this."""
        with suppress(StorageError, OSError):
            grants = self.tokens.list_grants()
            for connection in self._connections:
                connection.abort_if_revoked(grants)

    def _handle_tick(self) -> None:
        self.subscriptions.request_update()
        self._run_deferred_work()


def _get_ports(address: DaemonAddress) -> Ports:
    return Ports(*(urlsplit(url).port or 0 for url in (address.url, address.public)))
