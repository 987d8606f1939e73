"""A webhook on the loopback interface, as the destination of notifications."""

import json
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

#: The part of the URL that must never leave .gloam/.
URL_SECRET = "zqxhooksecret"


class Webhook(ThreadingHTTPServer):
    """Records the text of each request in `attempts`, and of each that it accepts in `messages`.

    `mode` is "accept", "fail" for status 500, or "hang" to respond only when the server closes.
    """

    def __init__(self, mode):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.mode, self.attempts, self.messages, self.closing = mode, [], [], Event()
        self.url = f"json://127.0.0.1:{self.server_port}/{URL_SECRET}"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        webhook, mode = self.server, self.server.mode
        # A sender may be killed in the middle of a request.
        with suppress(OSError, ValueError):
            text = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))))["message"]
            webhook.attempts.append(text)
            if mode == "hang":
                webhook.closing.wait()
            elif mode == "accept":
                webhook.messages.append(text)
            self.send_response(200 if mode == "accept" else 500)
            self.end_headers()

    def log_message(self, *arguments):
        """Print nothing."""


@contextmanager
def serve_webhook(mode="accept"):
    """Yield a running Webhook in `mode`."""
    with Webhook(mode) as webhook:
        Thread(target=webhook.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield webhook
        finally:
            webhook.closing.set()
            webhook.shutdown()
