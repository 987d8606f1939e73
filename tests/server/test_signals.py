"""Signals that stop the daemon, and a terminal that closes under it."""

import json
import os
import pty
import runpy
import signal
import subprocess
import sys
import time

import pytest

from gloaming.server import signals
from gloaming.storage.paths import CampaignPaths
from tests.support.doctor import get_states, run_doctor
from tests.support.processes import GLOAM, wait_until

#: Makes standard input the controlling terminal, as a terminal emulator does, and executes its arguments.
LOGIN_SCRIPT = "import os, sys; os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])"


def assert_clean_stop(gloam, process):
    assert process.wait(20) == 0
    assert not CampaignPaths(gloam.root).daemon.exists()
    assert json.loads(gloam("restore --list --json"))[0]["reason"] == "stop"


@pytest.fixture
def serve_on_terminal(hexenstein_cli):
    """A function that runs `gloam serve` on a pseudoterminal, and returns the process and the master descriptor."""
    processes = []

    def start_process(*wrapper):
        master, slave = pty.openpty()
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), slave)
        environment = {name: value for name, value in hexenstein_cli.env.items() if name != "PYTHONUNBUFFERED"}
        processes.append(
            subprocess.Popen([*wrapper, GLOAM, "serve"], cwd=hexenstein_cli.root, env=environment, **streams)
        )
        os.close(slave)
        wait_until(CampaignPaths(hexenstein_cli.root).read_daemon_address)
        hexenstein_cli("spend ana 1 aether")
        return processes[-1], master

    yield start_process
    for process in processes:
        process.kill()
        process.wait()


@pytest.mark.parametrize("stop_signal", [signal.SIGHUP, signal.SIGTERM, signal.SIGINT], ids=lambda number: number.name)
def test_stop_signal_takes_a_backup_and_removes_the_address(hexenstein_cli, stop_signal):
    daemon = hexenstein_cli.start_daemon()
    hexenstein_cli("spend ana 1 aether")
    daemon.process.send_signal(stop_signal)
    assert_clean_stop(hexenstein_cli, daemon.process)


def test_closing_the_terminal_stops_the_daemon_cleanly(hexenstein_cli, serve_on_terminal):
    process, master = serve_on_terminal(sys.executable, "-c", LOGIN_SCRIPT)
    os.close(master)
    assert_clean_stop(hexenstein_cli, process)


def test_hangup_after_a_failed_write_to_the_terminal_stops_cleanly(hexenstein_cli, serve_on_terminal):
    process, master = serve_on_terminal()
    os.close(master)
    (hexenstein_cli.root / "gloam.toml").write_text('rules = "hexenstein"\n[house]\nlong_rest = 20m\n')
    wait_until(lambda: "gloam.toml:3" in hexenstein_cli.run_line("status").stderr)
    process.send_signal(signal.SIGHUP)
    assert_clean_stop(hexenstein_cli, process)


def test_repeated_hangups_do_not_interrupt_the_shutdown(hexenstein_cli):
    daemon = hexenstein_cli.start_daemon()
    hexenstein_cli("spend ana 1 aether")
    deadline = time.monotonic() + 20
    while daemon.process.poll() is None and time.monotonic() < deadline:
        daemon.process.send_signal(signal.SIGHUP)
        time.sleep(0.001)
    assert_clean_stop(hexenstein_cli, daemon.process)


def test_hangup_stays_ignored_under_nohup(hexenstein_cli):
    hexenstein_cli.wrapper = ["nohup"]
    daemon = hexenstein_cli.start_daemon()
    daemon.process.send_signal(signal.SIGHUP)
    hexenstein_cli("spend ana 1 aether")
    assert get_states(run_doctor(hexenstein_cli), "daemon") == ["ok"]
    daemon.process.terminate()
    assert_clean_stop(hexenstein_cli, daemon.process)


def test_windows_stops_on_sigbreak(monkeypatch):
    with monkeypatch.context() as windows:
        windows.setattr(sys, "platform", "win32")
        windows.setattr(signal, "SIGBREAK", signal.SIGUSR1, raising=False)
        handle_stop_signals = runpy.run_path(signals.__file__)["handle_stop_signals"]
    stop_requests, previous_handler = [], signal.signal(signal.SIGUSR1, lambda *_: None)
    try:
        with handle_stop_signals(lambda: stop_requests.append("stop")):
            signal.raise_signal(signal.SIGUSR1)
    finally:
        signal.signal(signal.SIGUSR1, previous_handler)
    assert stop_requests == ["stop"]
