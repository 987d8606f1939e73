"""The installed `gloam` command and its daemon, as real processes."""

import inspect
import json
import os
import shlex
import shutil
import signal
import subprocess
import sysconfig
import time
from contextlib import asynccontextmanager
from itertools import count

from filelock import FileLock
from websockets.asyncio.client import connect

from gloaming.storage.locks import is_lock_held
from gloaming.storage.paths import CampaignPaths

GLOAM = shutil.which("gloam", path=sysconfig.get_path("scripts"))


def _describe_predicate(predicate):
    """Return the location and source of `predicate` if it is a function, or else its repr."""
    if not inspect.isfunction(predicate):
        return repr(predicate)
    code = predicate.__code__
    try:
        source = " ".join(inspect.getsource(predicate).split())
    except OSError:
        source = predicate.__qualname__
    return f"`{source}` ({code.co_filename}:{code.co_firstlineno})"


def wait_until(predicate, timeout_seconds=20):
    """Poll `predicate` and return its first truthy result. After `timeout_seconds`, fail and name it."""
    deadline = time.monotonic() + timeout_seconds
    while not (result := predicate()):
        assert time.monotonic() < deadline, (
            f"Timed out after {timeout_seconds} s waiting for {_describe_predicate(predicate)}"
        )
        time.sleep(0.02)
    return result


class GloamRunner:
    """Runs `gloam` in the directory `root`, with `home` as an isolated home directory."""

    def __init__(self, root, home):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)
        inherited_env = {
            key: value
            for key, value in os.environ.items()
            if not key.startswith(("GLOAM", "GITHUB", "XDG", "PYTHONDONT"))
        }
        data_env = dict.fromkeys(("XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"), str(home / "data"))
        # Default port 0 keeps parallel tests off any shared port.
        self.env = inherited_env | data_env | {"HOME": str(home), "COLUMNS": "100", "GLOAM_DEFAULT_PORT": "0"}
        #: Arguments that precede `gloam`, such as a program that drops a privilege.
        self.wrapper = []
        self.daemons = []
        self._processes = []
        self._test_directory = root.parent

    def run_line(self, line, stdin=None):
        """Run the command line `line` with the text `stdin`, and return the `CompletedProcess`."""
        arguments = [*self.wrapper, GLOAM, *shlex.split(line)]
        return subprocess.run(
            arguments,
            cwd=self.root,
            env=self.env,
            input=stdin or "",
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )

    def __call__(self, line, stdin=None):
        """Run `line` with the text `stdin`, assert that it succeeds, and return its stripped standard output."""
        result = self.run_line(line, stdin)
        assert result.returncode == 0, f"gloam {line}\n{result.stdout}{result.stderr}"
        return result.stdout.strip()

    def run_failing(self, line, code=1, stdin=None):
        """Run `line`, assert that it exits with `code` and no traceback, and return its stdout and stderr, joined."""
        result = self.run_line(line, stdin)
        assert result.returncode == code, f"gloam {line}\n{result.stdout}{result.stderr}"
        assert "Traceback" not in result.stderr
        return (result.stdout + result.stderr).strip()

    def start_line(self, line):
        """Start `line` in the background and return its `Popen`. Standard error is merged into `stdout`."""
        arguments = [*self.wrapper, GLOAM, *shlex.split(line)]
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        self._processes.append(subprocess.Popen(arguments, cwd=self.root, env=self.env, encoding="utf-8", **streams))
        return self._processes[-1]

    def start_daemon(self, port=0, options=""):
        """Start `gloam serve` on `port` with `options`, and return its `DaemonProcess` once it is listening."""
        self.daemons.append(DaemonProcess(self, port, options))
        return self.daemons[-1]

    def close(self):
        """Kill every process that this runner started."""
        for daemon in self.daemons:
            daemon.kill()
        for process in self._processes:
            with process:
                process.kill()
        self._kill_background_daemons()

    def _kill_background_daemons(self):
        """Kill the process that each `gloam start` left running, by the pid in its campaign's daemon.json."""
        for log_path in self._test_directory.glob("**/.gloam/daemon.log"):
            paths = CampaignPaths(log_path.parents[1])
            if is_lock_held(FileLock(paths.private / "lock")) and (address := paths.read_daemon_address()):
                os.kill(address.pid, signal.SIGKILL)


class DaemonProcess:
    """A `gloam serve` process, whose output goes to the file `log`."""

    def __init__(self, gloam, port, options):
        self.log = gloam.root.parent / f"{gloam.root.name}-daemon-{len(gloam.daemons)}.log"
        with self.log.open("wb") as log:
            arguments = [*gloam.wrapper, GLOAM, "serve", "--port", str(port), *shlex.split(options)]
            self.process = subprocess.Popen(arguments, cwd=gloam.root, env=gloam.env, stdout=log, stderr=log)
        address = wait_until(lambda: self._read_address(gloam.root / ".gloam" / "daemon.json"))
        self.url, self.token = address["url"], address["token"]
        self.port = int(self.url.rpartition(":")[2])

    def _read_address(self, path):
        """Return the address in the file `path`, or None if this process has not written it yet."""
        assert self.process.poll() is None, self.read_output()
        try:
            address = json.loads(path.read_bytes())
        except FileNotFoundError:
            return None
        return address if address["pid"] == self.process.pid else None

    def read_output(self):
        """Return everything that the daemon has printed."""
        return self.log.read_text(encoding="utf-8")

    def kill(self):
        """Kill the daemon and wait for it to exit."""
        self.process.kill()
        self.process.wait()

    @asynccontextmanager
    async def connect_client(self, token=None, **options):
        """Yield a `WireClient` that has sent a hello with `token`, or the daemon's own. `options` go to `connect`."""
        async with connect(self.url, proxy=None, max_size=None, **options) as socket:
            client = WireClient(socket)
            client.welcome = await client.exchange_frame({"type": "hello", "protocol": 1, "token": token or self.token})
            yield client


class WireClient:
    """Sends and receives JSON frames on the WebSocket `socket`."""

    ids = count()

    def __init__(self, socket):
        self.socket = socket

    async def receive_frame(self):
        """Return the next frame, decoded."""
        return json.loads(await self.socket.recv())

    async def exchange_frame(self, frame):
        """Send `frame`, encoded as JSON unless it is text or bytes, and return the next frame received."""
        await self.socket.send(frame if isinstance(frame, str | bytes) else json.dumps(frame))
        return await self.receive_frame()

    async def send_request(self, command, id=None, **options):
        """Send `command` with the request id `id`, or a new one, and the fields `options`. Return the next frame."""
        id = id or f"request-{next(self.ids)}"
        return await self.exchange_frame({"type": "request", "id": id, "command": command, **options})
