"""One client for every server. It has no thread and no event loop, so that little of each time is its own.

It answers pings only while it reads, so connect just before the timing starts.
"""

import json
import socket
from collections import deque
from uuid import uuid4

import msgspec
from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.uri import parse_uri

from benchmarks.results import time_call
from gloaming.engine.command_line.parser import parse_line
from gloaming.engine.verb import CommandEnvelope
from gloaming.protocol.messages import PROTOCOL, Hello, Request
from gloaming.workspace.registry import get_campaign_verbs

TIMEOUT_SECONDS = 60


class BlockingClient:
    def __init__(self, url):
        uri = parse_uri(url)
        self.socket = socket.create_connection((uri.host, uri.port), TIMEOUT_SECONDS)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self.protocol = ClientProtocol(uri, max_size=None)
        self.frames = deque()
        self.protocol.send_request(self.protocol.connect())
        self._flush_output()
        self._read_socket()

    def send_frames(self, *frames):
        for frame in frames:
            self.protocol.send_text(frame)
        self._flush_output()

    def receive_frame(self):
        while not self.frames:
            self._read_socket()
        return self.frames.popleft()

    def exchange_frame(self, frame, expected_prefix):
        """Send `frame` and read the response. It is not parsed, but must start with `expected_prefix`."""
        self.send_frames(frame)
        self.response = self.receive_frame()
        assert self.response.startswith(expected_prefix), f"{frame[:200]} got {self.response[:400]}"

    def close(self):
        self.socket.close()

    def _read_socket(self):
        data = self.socket.recv(2**18)
        assert data, "the server closed the connection"
        self.protocol.receive_data(data)
        events = self.protocol.events_received()
        self.frames += (event.data for event in events if isinstance(event, Frame) and event.opcode is Opcode.TEXT)
        self._flush_output()

    def _flush_output(self):
        if data := b"".join(self.protocol.data_to_send()):
            self.socket.sendall(data)


class DaemonClient(BlockingClient):
    """The GM's connection to a daemon."""

    DONE = b'{"type":"done"'

    def __init__(self, daemon, game):
        super().__init__(daemon.url)
        self.game = game
        self.exchange_frame(msgspec.json.encode(Hello(PROTOCOL, daemon.token)), b'{"type":"welcome"')

    def encode_request(self, line):
        """Return the request frame for `line`, which is a command line, a command or an envelope."""
        if isinstance(line, dict):
            line = CommandEnvelope(command=line)
        envelope = parse_game_line(self.game, line) if isinstance(line, str) else line
        return msgspec.json.encode(Request(id=uuid4().hex, **msgspec.structs.asdict(envelope)))

    def time_request(self, line):
        return time_call(self.exchange_frame, self.encode_request(line), self.DONE)

    def time_change(self, line):
        """Return the seconds that `line` takes, and assert that it made an entry."""
        seconds = self.time_request(line)
        assert b'"entry":null' not in self.response[:100], f"`{line}` changed nothing"
        return seconds

    def wait_for_maintenance(self):
        """Wait for the maintenance that follows a response, so that it is not timed with the next command."""
        self.time_request("get table time")

    def get_entry_number(self):
        return json.loads(self.response)["entry"]

    def time_subscription(self):
        return time_call(self.exchange_frame, b'{"type":"subscribe"}', b'{"type":"snapshot"')


def parse_game_line(game, line):
    return parse_line(get_campaign_verbs(game), line)
