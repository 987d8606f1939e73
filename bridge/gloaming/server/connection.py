"""The protocol of one connection: the handshake, then requests and subscriptions."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress

import msgspec
from msgspec import Struct
from websockets import CloseCode, ConnectionClosed

from gloaming.campaign.request_handler import PendingQuery, RequestHandler
from gloaming.engine.decode_errors import convert_validation_error
from gloaming.engine.execution.inputs import Principal
from gloaming.engine.game import Game
from gloaming.engine.limits import HELLO_SECONDS
from gloaming.errors import CommandRefusedError, ErrorCode, GloamingError
from gloaming.foundry.gateway import FoundryGateway, Tab
from gloaming.protocol.foundry_messages import Inspect, TabFrame, TabHello
from gloaming.protocol.messages import (
    PROTOCOL,
    Audience,
    Done,
    Expand,
    Refused,
    Request,
    Response,
    Stop,
    Subscribe,
    Welcome,
)
from gloaming.server.auth import authenticate_token
from gloaming.server.client_socket import ClientSocket
from gloaming.server.progress_frames import send_progress
from gloaming.server.query_pool import QueryPool
from gloaming.server.rate_limiter import RateLimiter
from gloaming.server.subscriptions import Subscriptions
from gloaming.storage.tokens import Grant, TokenStore

_MAX_REQUEST_ID_LENGTH = 200

_encoder = msgspec.json.Encoder()
_hello_decoder = msgspec.json.Decoder(TabHello)
_frame_decoder = msgspec.json.Decoder(Request | Subscribe | Expand | Stop | Inspect | TabFrame)
_logger = logging.getLogger(__name__)


class ConnectionServices(Struct, frozen=True):
    """The parts of a daemon that its connections use."""

    game: Game
    cli_token: str
    tokens: TokenStore
    rate_limiter: RateLimiter
    request_handler: RequestHandler
    query_pool: QueryPool
    subscriptions: Subscriptions
    foundry: FoundryGateway
    request_stop: Callable[[], None]
    #: Called after each frame has been handled and its response sent.
    after_response: Callable[[], None]


class Connection:
    """One client, from its hello until its socket closes."""

    def __init__(self, services: ConnectionServices, socket: ClientSocket) -> None:
        self._services = services
        self._socket = socket
        self._grant: Grant | None = None
        self._tab: Tab | None = None
        self._query_tasks: set[asyncio.Task[None]] = set()

    async def serve_client(self) -> None:
        """Authenticate the client, then handle its frames until the socket closes."""
        services = self._services
        with suppress(ConnectionClosed):
            try:
                principal = await self._authenticate_client()
            except GloamingError as error:
                await self._send_frame(Refused("", error.code, error.message))
                await self._socket.close(CloseCode.POLICY_VIOLATION, error.code)
                return
            try:
                if self._tab:
                    services.foundry.attach_tab(self._tab)
                while True:
                    response = self._handle_frame(await self._socket.recv(decode=False), principal)
                    if isinstance(response, PendingQuery):
                        await self._start_query(response)
                    elif response:
                        await self._send_frame(response)
                    # Neither `recv` nor `send` yields while frames are queued, so one client could starve the rest.
                    await asyncio.sleep(0)
                    services.after_response()
            finally:
                services.subscriptions.remove_subscriber(self._socket)
                if self._tab:
                    services.foundry.detach_tab(self._tab)
                # No query may outlive the daemon, whose journal a restore closes.
                await asyncio.gather(*self._query_tasks)

    def abort_if_revoked(self, valid_grants: list[Grant]) -> None:
        """Abort the connection if it authenticated with a grant that is not among `valid_grants`."""
        if self._grant and self._grant not in valid_grants:
            self._socket.abort_connection()

    async def _authenticate_client(self) -> Principal:
        services, socket = self._services, self._socket
        try:
            data = await asyncio.wait_for(socket.recv(decode=False), HELLO_SECONDS)
        except TimeoutError:
            raise CommandRefusedError(
                ErrorCode.NO_HELLO, f"Send a hello frame within {HELLO_SECONDS} seconds of connecting."
            ) from None
        # The hello of another protocol version may have other fields, so the version is checked first.
        if (protocol := _read_field(data, "protocol")) not in (None, PROTOCOL):
            raise CommandRefusedError(
                ErrorCode.PROTOCOL, f"This daemon speaks protocol {PROTOCOL}, not {protocol}. Update the older side."
            )
        assert socket.request
        hello = _decode_frame(_hello_decoder, data)
        credentials = authenticate_token(hello.token, socket.request.headers, services.cli_token, services.tokens)
        principal, self._grant = credentials.principal, credentials.grant
        if self._grant and self._grant.role == "foundry":
            self._tab = services.foundry.authenticate_tab(socket, self._grant, hello.foundry)
            principal = self._tab.principal
        socket.apply_limits(credentials.principal)
        game = services.game
        await self._send_frame(
            Welcome(
                PROTOCOL,
                game.name,
                game.get_title(services.subscriptions.campaign.state.settings),
                principal.gm,
                principal.secrets,
                principal.owns,
            )
        )
        return principal

    def _handle_frame(self, data: bytes, principal: Principal) -> Response | PendingQuery | None:
        services = self._services
        try:
            services.rate_limiter.consume_token(principal)
            match _decode_frame(_frame_decoder, data):
                case Request(progress=False) as request:
                    return services.request_handler.handle_or_defer_request(request, principal)
                case Request() as request:
                    with send_progress(services.request_handler.campaign, self._socket, request.id):
                        return services.request_handler.handle_or_defer_request(request, principal)
                case Subscribe(audience, outlines):
                    if audience == "gm" and not principal.secrets:
                        raise CommandRefusedError(ErrorCode.FORBIDDEN, "This token gets only the table's view.")
                    default_audience: Audience = "gm" if principal.secrets else "table"
                    services.subscriptions.add_subscriber(
                        self._socket, audience or default_audience, with_outlines=outlines
                    )
                case Expand(ids) if principal.secrets:
                    services.subscriptions.expand_outlines(self._socket, ids)
                case Stop():
                    if self._grant:
                        raise CommandRefusedError(ErrorCode.FORBIDDEN, "Only `gloam stop` stops the daemon.")
                    services.request_stop()
                case Inspect(id, probe) if principal.secrets:
                    return Done(id, value=services.foundry.inspect_sync(probe=probe))
                case frame if self._tab and not isinstance(frame, Inspect | Expand):
                    return services.foundry.handle_frame(self._tab, frame)
                case _:
                    raise CommandRefusedError(ErrorCode.FORBIDDEN, "This token may not send that type of frame.")
        except GloamingError as error:
            return Refused(_read_request_id(data), error.code, error.message)
        except Exception:
            return _report_internal_error(_read_request_id(data))
        return None

    async def _start_query(self, query: PendingQuery) -> None:
        """Answer `query` before the next frame is read, except for a tab, whose frames come from every user."""
        if not self._tab:
            await self._answer_query(query)
            return
        task = asyncio.create_task(self._answer_query(query))
        self._query_tasks.add(task)
        task.add_done_callback(self._query_tasks.discard)

    async def _answer_query(self, query: PendingQuery) -> None:
        try:
            data = await self._services.query_pool.run_query(query, self._socket.is_disconnected)
        except Exception:
            data = _encoder.encode(_report_internal_error(query.request_id))
        if data:
            with suppress(ConnectionClosed):
                await self._socket.send_encoded_frame(data)

    async def _send_frame(self, frame: object) -> None:
        await self._socket.send_encoded_frame(_encoder.encode(frame))


def _report_internal_error(request_id: str) -> Refused:
    """Log the current exception, and return the response to `request_id`."""
    _logger.exception("A frame could not be handled")
    return Refused(
        request_id, ErrorCode.FAULT, "Gloaming had an internal error. The daemon's output has the traceback."
    )


def _decode_frame[T](decoder: msgspec.json.Decoder[T], data: bytes) -> T:
    try:
        return decoder.decode(data)
    except msgspec.ValidationError as error:
        raise CommandRefusedError(ErrorCode.BAD_FRAME, convert_validation_error(error, "Bad frame").message) from None
    except (ValueError, RecursionError) as error:
        raise CommandRefusedError(ErrorCode.BAD_FRAME, f"A frame is one JSON object. {error}.") from None


def _read_field(data: bytes, field: str) -> object:
    """Return `field` of the JSON object in `data`, or None if `data` is not one."""
    with suppress(ValueError, RecursionError):
        return msgspec.json.decode(data, type=dict[str, object]).get(field)
    return None


def _read_request_id(data: bytes) -> str:
    id = _read_field(data, "id")
    return id[:_MAX_REQUEST_ID_LENGTH] if isinstance(id, str) else ""
