"""The baseline server and the peers. Peers are installed into the temporary directory."""

import json
import sys
from contextlib import closing
from pathlib import Path
from uuid import uuid4

from benchmarks.results import time_call
from benchmarks.wire_client import BlockingClient

BENCHMARK_DIRECTORY = Path(__file__).parent


def start_baseline_server(bench):
    return bench.start_server(
        sys.executable, BENCHMARK_DIRECTORY / "baseline.py", bench.root / f"baseline-{uuid4()}.sqlite"
    )[1]


def connect_baseline(bench):
    return bench.enter_context(closing(BlockingClient(start_baseline_server(bench))))


def install_npm_package(bench, name, *extras):
    """Install `name` and `extras`. Return the node_modules directory, and the name with its version."""
    modules = bench.root / f"npm-{name}" / "node_modules"
    if not modules.exists():
        # The user's own home has npm's settings.
        arguments = "npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", modules.parent
        bench.time_program(*arguments, name, *extras, HOME=str(Path.home()))
    return modules, f"{name} {json.loads((modules / name / 'package.json').read_bytes())['version']}"


def install_pypi_command(bench, name):
    """Install `name` in a new virtual environment, and return the path of its command."""
    root = bench.root / f"pypi-{name}"
    bench.time_program(sys.executable, "-m", "venv", root)
    bench.time_program(root / "bin/pip", "install", name, HOME=str(Path.home()))
    return root / "bin" / name


class BoardgameClient(BlockingClient):
    """A client of a boardgame.io server. It sends Socket.IO frames directly, so the library's client is not timed."""

    def __init__(self, bench, actor_count, *, files=False):
        # boardgame.io is built for node-persist 3. Version 4 holds each write in a queue for up to a second.
        modules, self.name = install_npm_package(bench, "boardgame.io", "node-persist@3.1.0")
        storage = [bench.root / f"matches-{uuid4()}"] if files else []
        arguments = "node", BENCHMARK_DIRECTORY / "boardgame.cjs", str(actor_count), *storage
        self.process, url = bench.start_server(*arguments, NODE_PATH=str(modules), NODE_ENV="production")
        super().__init__(url)
        bench.callback(self.close)
        self.move_count = 0
        self.receive_frame()
        self.exchange_frame(b"40/table,", b"40/table,")
        self.exchange_frame(_encode_event("sync", "match", "0", None, 1), b'42/table,["sync"')

    def time_move(self, name, *args):
        action = {"type": "MAKE_MOVE", "payload": {"type": name, "args": args, "playerID": "0"}}
        frame = _encode_event("update", action, self.move_count, "match", "0")
        self.move_count += 1
        return time_call(self.exchange_frame, frame, b'42/table,["update"')

    def receive_frame(self):
        while (frame := super().receive_frame()) == b"2" or frame.startswith(b'42/table,["matchData"'):
            if frame == b"2":
                self.send_frames(b"3")  # Socket.IO's ping and pong.
        return frame


def _encode_event(*parts):
    return f"42/table,{json.dumps(parts)}".encode()
