"""An HTTP and WebSocket server on loopback for the client, the packages' files and each world's socket."""

import logging
import threading
from http import HTTPStatus
from pathlib import Path
from urllib.parse import unquote, urlsplit

from websockets import Headers, Response
from websockets.sync.server import serve

CLIENT_DIRECTORY = Path(__file__).parent / "client"
CONTENT_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css",
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".json": "application/json",
    ".svg": "image/svg+xml",
}

# Chromium opens speculative connections and closes them unused, and websockets logs each as a failed handshake.
logger = logging.getLogger(__name__)
logger.addFilter(lambda record: record.levelno >= logging.ERROR and "handshake" not in record.getMessage())


class Server:
    """Serves `worlds` at `origin`. It uses threads, since Playwright's sync API owns the test thread's event loop."""

    def __init__(self):
        self.worlds = {}
        self._server = serve(
            self._handle_connection,
            "127.0.0.1",
            0,
            process_request=self._serve_file,
            compression=None,
            max_size=None,
            ping_interval=None,
            close_timeout=1,
            logger=logger,
        )
        self.origin = f"http://127.0.0.1:{self._server.socket.getsockname()[1]}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def close(self):
        """Stop the server."""
        self._server.shutdown()

    def _handle_connection(self, socket):
        world_id, user_id = socket.request.path.removeprefix("/socket/").split("/")
        self.worlds[world_id].serve_client(socket, user_id)

    def _serve_file(self, connection, request):
        """Return the HTTP response to `request`, or None to continue with a WebSocket handshake."""
        if request.path.startswith("/socket/"):
            return None
        file = self._resolve_path(unquote(urlsplit(request.path).path))
        if file is None or not file.is_file():
            return connection.respond(HTTPStatus.NOT_FOUND, "Not found\n")
        body = file.read_bytes()
        content_type = CONTENT_TYPES.get(file.suffix, "application/octet-stream")
        headers = Headers({"Content-Type": content_type, "Content-Length": str(len(body)), "Connection": "close"})
        return Response(HTTPStatus.OK, "OK", headers, body)

    def _resolve_path(self, path):
        """Return the file that the URL `path` maps to, or None."""
        module_directories = {
            module: directory
            for world in self.worlds.values()
            for module, directory in world.module_directories.items()
        }
        system_directories = {world.system.id: world.system.directory for world in self.worlds.values()}
        match path.split("/")[1:]:
            case parts if ".." in parts:
                return None
            case ["game"]:
                return CLIENT_DIRECTORY / "game.html"
            case ["host", name]:
                return CLIENT_DIRECTORY / name
            case ["icons", *_]:
                return CLIENT_DIRECTORY / "icon.svg"
            case ["modules", module, *parts] if module in module_directories:
                return module_directories[module].joinpath(*parts)
            case ["systems", system, *parts] if system_directories.get(system):
                return system_directories[system].joinpath(*parts)
        return None
