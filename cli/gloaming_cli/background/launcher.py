"""Starts a campaign's daemon as a detached process, and waits until it answers."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from threading import Timer

import msgspec
from filelock import FileLock, Timeout
from msgspec import Struct

from gloaming.client.daemon_control import find_running_daemon
from gloaming.errors import CommandRefusedError, ErrorCode, LockTimeoutError, build_error
from gloaming.server.listen_config import ListenConfig
from gloaming.storage.paths import CampaignPaths, DaemonAddress
from gloaming_cli.background.messages import Failed, Started

#: Longer than the daemon's own timeouts for the campaign's lock, whose errors are more specific.
START_TIMEOUT_SECONDS = 180


class StartResult(Struct, frozen=True):
    """The daemon that serves a campaign after `start_daemon`."""

    address: DaemonAddress
    #: What the new daemon printed while it started. None if a daemon was already running.
    output_lines: list[str] | None = None


def start_daemon(paths: CampaignPaths, listen_config: ListenConfig) -> StartResult:
    """Return the daemon of the campaign at `paths`, after starting one with `listen_config` if none is running.

    Raises:
        GloamingError: With the daemon's own error if it fails to start, or if START_TIMEOUT_SECONDS elapse.
    """
    paths.create_lock()  # Creates .gloam with its permissions and .gitignore.
    try:
        with FileLock(paths.private / "start.lock", timeout=START_TIMEOUT_SECONDS):
            if address := find_running_daemon(paths):
                return StartResult(address)
            return _wait_for_daemon(paths, _spawn_daemon(paths, listen_config))
    except Timeout:
        raise LockTimeoutError(f"Another `gloam start` has not finished after {START_TIMEOUT_SECONDS} s.") from None


def _spawn_daemon(paths: CampaignPaths, listen_config: ListenConfig) -> subprocess.Popen[bytes]:
    """Start a detached process that serves the campaign at `paths` with `listen_config`, and return it."""
    options_json = msgspec.json.encode(listen_config, enc_hook=lambda path: str(Path.absolute(path))).decode()
    creation_flags = 0
    if sys.platform == "win32":
        # With DETACHED_PROCESS, a virtual environment's launcher would open a console window for the interpreter.
        creation_flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    return subprocess.Popen(
        # -P keeps the campaign directory, which may come from someone else's repository, out of sys.path.
        [sys.executable, "-P", "-m", "gloaming_cli.background", str(paths.root), options_json],
        cwd=paths.root,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=sys.platform != "win32",
        creationflags=creation_flags,
    )


def _wait_for_daemon(paths: CampaignPaths, process: subprocess.Popen[bytes]) -> StartResult:
    """Read the reports of `process` until it serves the campaign at `paths`. Raise GloamingError if it fails."""
    assert process.stdout
    watchdog = Timer(START_TIMEOUT_SECONDS, process.kill)
    watchdog.start()
    interpreter_error = ""
    try:
        for line in process.stdout:
            match _decode_report(line):
                case Started(output_lines):
                    if address := find_running_daemon(paths):
                        return StartResult(address, output_lines)
                case Failed(code, message):
                    process.wait()
                    # A `gloam serve` may have taken the campaign since the caller's check.
                    if code == ErrorCode.SERVING and (address := find_running_daemon(paths)):
                        return StartResult(address)
                    raise build_error(code, message)
                case None:
                    interpreter_error = line.decode(errors="replace").strip() or interpreter_error
        exit_code = process.wait()
        timed_out = watchdog.finished.is_set()
    finally:
        watchdog.cancel()
        process.stdout.close()
    problem = f"did not answer in {START_TIMEOUT_SECONDS} s" if timed_out else f"exited with code {exit_code}"
    detail = f" ({interpreter_error})" if interpreter_error else ""
    raise CommandRefusedError(
        ErrorCode.FAULT, f"The daemon {problem}{detail}. `gloam serve` runs it in this terminal, with its output."
    )


def _decode_report(line: bytes) -> Started | Failed | None:
    """Return the report in `line`, or None if it is other output."""
    with suppress(ValueError):
        report: Started | Failed = msgspec.json.decode(line, type=Started | Failed)
        return report
    return None
