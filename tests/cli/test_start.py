"""`gloam start`, with real background processes. `GloamRunner.close` kills those that a test leaves running."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest
import trustme

from gloaming.server.listen_config import ListenConfig
from gloaming.storage.paths import CampaignPaths
from gloaming_cli.background import launcher
from gloaming_cli.background.log_file import MAX_LOG_BYTES
from tests.support.doctor import get_states, run_doctor
from tests.support.processes import GLOAM, wait_until


def get_address(gloam):
    """Return the daemon address of the campaign of `gloam`, or None if there is none."""
    return CampaignPaths(gloam.root).read_daemon_address()


def read_log(gloam):
    """Return the background daemon's log in the campaign of `gloam`, or "" if there is none."""
    log_path = CampaignPaths(gloam.root).daemon_log
    return log_path.read_text(encoding="utf-8") if log_path.exists() else ""


def test_start_returns_once_the_daemon_answers_and_stop_ends_it(hexenstein_cli):
    output = hexenstein_cli("start")
    address = get_address(hexenstein_cli)
    assert output.startswith(f"Serving Hexenstein from {hexenstein_cli.root} at {address.url}.")
    assert f"process {address.pid}, and logs to {hexenstein_cli.root / '.gloam/daemon.log'}" in output
    assert get_states(run_doctor(hexenstein_cli), "daemon") == ["ok"]
    assert hexenstein_cli("stop") == "The daemon has stopped."
    wait_until(lambda: "The daemon has stopped." in read_log(hexenstein_cli))
    assert f"at {address.url}" in read_log(hexenstein_cli)
    assert address.token not in output + read_log(hexenstein_cli)


def test_daemon_holds_no_pipe_of_the_caller_and_survives_its_hangup(hexenstein_cli):
    # Descriptor 3 is one more pipe to this test. The shell then sends SIGHUP to its own process group.
    script = f'output=$("{GLOAM}" start 3>&1); echo "$output"; kill -HUP 0'
    result = subprocess.run(
        ["bash", "-c", script],
        cwd=hexenstein_cli.root,
        env=hexenstein_cli.env,
        capture_output=True,
        start_new_session=True,
        timeout=60,
    )
    assert (result.returncode, result.stdout[:7]) == (-signal.SIGHUP, b"Serving")
    daemon_pid = get_address(hexenstein_cli).pid
    assert os.getsid(daemon_pid) == daemon_pid
    assert get_states(run_doctor(hexenstein_cli), "daemon") == ["ok"]


def test_start_succeeds_with_a_running_daemon_and_names_options_that_differ(hexenstein_cli):
    daemon = hexenstein_cli.start_daemon()
    for options in ("", "--port 0", f"--port {daemon.port}"):
        result = hexenstein_cli.run_line(f"start {options}")
        assert (result.returncode, result.stderr) == (0, "")
        assert f"already running at {daemon.url} (process {daemon.process.pid})" in result.stdout
    result = hexenstein_cli.run_line(f"start --port {daemon.port - 1} --host localhost")
    assert result.returncode == 0
    assert f"--port {daemon.port} instead of --port {daemon.port - 1}; no --host instead of --host" in result.stderr
    assert "`gloam stop`" in result.stderr


def test_tls_options_are_relative_to_the_caller_and_the_public_port_is_remembered(hexenstein_cli, tmp_path):
    trustme.CA().issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "table.pem")
    paths, hexenstein_cli.root = CampaignPaths(hexenstein_cli.root), tmp_path
    start_line = "-C campaign start --host 127.0.0.1 --cert table.pem"
    hexenstein_cli(f"{start_line} --port 0")
    public_url = paths.read_daemon_address().public
    assert public_url.startswith("wss://")
    assert hexenstein_cli.run_line(start_line).stderr == ""
    assert "instead of --cert" in hexenstein_cli.run_line(start_line.replace("table.pem", "other.pem")).stderr
    for line in ("-C campaign start", start_line):
        hexenstein_cli("-C campaign stop")
        hexenstein_cli(line)
    assert paths.read_daemon_address().public == public_url


def test_concurrent_starts_share_one_daemon(hexenstein_cli):
    processes = [hexenstein_cli.start_line("start") for _ in range(3)]
    outputs = [process.communicate(timeout=60)[0] for process in processes]
    assert [process.returncode for process in processes] == [0, 0, 0], outputs
    assert sorted("already running" in output for output in outputs) == [False, True, True]
    assert all(f"process {get_address(hexenstein_cli).pid}" in output for output in outputs)
    assert read_log(hexenstein_cli).count("Serving") == 1


def test_start_replaces_a_killed_daemon(hexenstein_cli):
    daemon = hexenstein_cli.start_daemon()
    daemon.kill()
    assert f"Serving Hexenstein from {hexenstein_cli.root} at {daemon.url}" in hexenstein_cli("start")


def test_start_reports_the_error_of_the_daemon(hexenstein_cli):
    assert hexenstein_cli.run_failing("start --host localhost") == hexenstein_cli.run_failing("serve --host localhost")
    assert "--port" in hexenstein_cli.run_failing("start --port 65536", code=2)
    CampaignPaths(hexenstein_cli.root).journal.write_bytes(b"not a database" * 100)
    assert "is damaged" in hexenstein_cli.run_failing("start")
    assert "is damaged" in read_log(hexenstein_cli)
    assert get_address(hexenstein_cli) is None


def test_start_reports_a_crash_of_the_interpreter(hexenstein_cli, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/watchfiles.py").write_text("raise ImportError('broken installation')")
    hexenstein_cli.env["PYTHONPATH"] = str(tmp_path / "site")
    assert "exited with code 1 (ImportError: broken installation)" in hexenstein_cli.run_failing("start")


def test_daemon_imports_nothing_from_the_campaign_directory(hexenstein_cli):
    (hexenstein_cli.root / "watchfiles.py").write_text("raise ImportError('imported from the campaign')")
    assert hexenstein_cli("start").startswith("Serving")


def test_log_is_rotated_at_its_size_limit(hexenstein_cli):
    log_path = CampaignPaths(hexenstein_cli.root).daemon_log
    for content in (b"1" * MAX_LOG_BYTES, b"2" * MAX_LOG_BYTES):
        log_path.write_bytes(content)
        hexenstein_cli("start")
        assert (log_path.with_suffix(".log.1").read_bytes(), "Serving" in read_log(hexenstein_cli)) == (content, True)
        hexenstein_cli("stop")
        wait_until(lambda: "The daemon has stopped." in read_log(hexenstein_cli))
    assert sorted(path.name for path in log_path.parent.glob("daemon.log*")) == ["daemon.log", "daemon.log.1"]


def test_log_and_port_return_after_their_directory_is_deleted(hexenstein_cli):
    hexenstein_cli("start")
    paths, address = CampaignPaths(hexenstein_cli.root), get_address(hexenstein_cli)
    shutil.rmtree(paths.private)
    wait_until(lambda: get_address(hexenstein_cli))
    assert "The journal was deleted" in read_log(hexenstein_cli)
    hexenstein_cli("stop")
    assert address.url in hexenstein_cli("start")


def test_background_daemon_serves_again_after_a_restore(hexenstein_cli):
    hexenstein_cli("start")
    address = get_address(hexenstein_cli)
    hexenstein_cli("backup")
    hexenstein_cli("spend ana 1 aether")
    hexenstein_cli("restore")
    assert (get_address(hexenstein_cli), hexenstein_cli("get ana aether")) == (address, "4")


@pytest.mark.parametrize(("platform", "new_session", "flags"), [("win32", False, 0x08000200), ("darwin", True, 0)])
def test_each_platform_detaches_the_process(monkeypatch, tmp_path, platform, new_session, flags):
    fake_subprocess = Mock(CREATE_NO_WINDOW=0x08000000, CREATE_NEW_PROCESS_GROUP=0x200)
    monkeypatch.setattr(launcher, "subprocess", fake_subprocess)
    monkeypatch.setattr(launcher, "sys", Mock(platform=platform, executable=sys.executable))
    launcher._spawn_daemon(CampaignPaths(tmp_path), ListenConfig(cert=Path("table.pem")))
    (arguments,), options = fake_subprocess.Popen.call_args
    assert (options["start_new_session"], options["creationflags"]) == (new_session, flags)
    assert json.loads(arguments[-1])["cert"] == str(Path.cwd() / "table.pem")
