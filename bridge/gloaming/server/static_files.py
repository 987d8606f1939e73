"""Plain HTTP on the daemon's port: the board page, which holds no data until its script is given a token."""

import re
from collections.abc import Collection
from functools import cache
from http import HTTPStatus
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import PurePosixPath

from websockets.asyncio.server import ServerConnection
from websockets.datastructures import Headers
from websockets.http11 import Request, Response

_LOOPBACK_NAMES = ("127.0.0.1", "localhost", "::1")
_HOST_PATTERN = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?", re.ASCII)

_MEDIA_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".json": "application/json",
    ".svg": "image/svg+xml",
}
_CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self' {socket}; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)


def handle_http_request(connection: ServerConnection, request: Request, hosts: Collection[str] = ()) -> Response | None:
    """Return the response to `request` on `connection`, or None to continue a websocket handshake.

    `hosts` are the host names that are accepted besides those of loopback.
    """
    host = ", ".join(request.headers.get_all("Host")).lower()
    match = _HOST_PATTERN.fullmatch(host)
    # A site that points its own name at this machine (DNS rebinding) still arrives under that name.
    if not match or (match[1] or match[2]) not in (*_LOOPBACK_NAMES, *(name.lower() for name in hosts)):
        message = "Gloaming does not serve that host name. Use 127.0.0.1, or the name given to `gloam start --host`.\n"
        return connection.respond(HTTPStatus.FORBIDDEN, message)
    if "Upgrade" in request.headers:
        return None
    file = _list_static_files().get(request.path.partition("?")[0])
    if file is None:
        return connection.respond(HTTPStatus.NOT_FOUND, "There is no such page. The board is at /.\n")
    body = file.read_bytes()
    scheme = "wss" if connection.transport.get_extra_info("sslcontext") else "ws"
    headers = {
        "Content-Type": f"{_MEDIA_TYPES[PurePosixPath(file.name).suffix]}; charset=utf-8",
        "Content-Length": str(len(body)),
        "Connection": "close",
        "Cache-Control": "no-cache",
        "Content-Security-Policy": _CONTENT_SECURITY_POLICY.format(socket=f"{scheme}://{host}"),
        "Cross-Origin-Opener-Policy": "same-origin",
        "Cross-Origin-Resource-Policy": "same-origin",
        "Referrer-Policy": "no-referrer",
        "X-Content-Type-Options": "nosniff",
    }
    return Response(HTTPStatus.OK, HTTPStatus.OK.phrase, Headers(headers), body)


@cache
def _list_static_files() -> dict[str, Traversable]:
    """Return every file that is served, by URL path. A request's path is only a key, and never reaches the disk."""
    package = files("gloaming_foundry")
    table = {
        f"/{directory}/{file.name}": file
        for directory in ("board", "client", "views")
        for file in (package / directory).iterdir()
        if PurePosixPath(file.name).suffix in _MEDIA_TYPES
    }
    shared = {f"/{path}": package / path for path in ("styles/views.css", "lang/views.en.json")}
    return table | shared | {"/": table["/board/index.html"]}
