"""Storage failures: a full disk, a read-only directory and a corrupt journal."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from gloaming.storage.journal.sqlite_files import describe_error
from tests.support.foundry_environment import run_macro_line
from tests.support.journal_audit import (
    ADVANCE_ONE_SECOND,
    SPEND,
    are_files_synchronized,
    get_elapsed_seconds,
    get_journal_path,
    list_backups,
    read_entries,
)
from tests.support.processes import wait_until

linux_only = pytest.mark.skipif(
    sys.platform != "linux", reason="Limiting another process requires Linux's prlimit and setpriv."
)


def set_file_size_limit(daemon, max_bytes):
    """Make each write by `daemon` past `max_bytes` of a file fail, as on a full disk, even for root. -1 is no limit."""
    import resource

    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (max_bytes, resource.RLIM_INFINITY))


@contextmanager
def make_read_only(root):
    """Remove write permission from `root` and its contents for the duration of the context."""
    paths = [root, *root.rglob("*")]
    subprocess.run(["chmod", "-R", "a-w", root], check=True)
    try:
        yield
    finally:
        for path in filter(Path.exists, paths):
            path.chmod(path.stat().st_mode | 0o200)


@pytest.fixture
def unprivileged_cli(hexenstein_cli):
    """The Hexenstein campaign's runner, without root's capability to bypass file permissions."""
    if os.getuid() == 0:
        hexenstein_cli.wrapper = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    return hexenstein_cli


@linux_only
async def test_full_disk_error_names_the_cause_and_commands_resume_once_space_is_free(hexenstein_cli):
    daemon, success_count = hexenstein_cli.start_daemon(), 0
    async with daemon.connect_client() as client:
        # The first limit interrupts a commit partway through, and the second prevents every write.
        for max_bytes in (Path(f"{get_journal_path(hexenstein_cli)}-wal").stat().st_size + 30_000, 0):
            set_file_size_limit(daemon, max_bytes)
            while (response := await client.send_request(ADVANCE_ONE_SECOND, id=f"{success_count}"))["type"] == "done":
                success_count += 1
                assert success_count < 100
            assert (response["code"], "full" in response["message"]) == ("storage", True)
        assert "Nothing changed" in hexenstein_cli.run_failing("spend ana 1 aether")
        assert (hexenstein_cli("get ana aether"), get_elapsed_seconds(hexenstein_cli)) == ("4", success_count)
        set_file_size_limit(daemon, -1)
        assert (await client.send_request(ADVANCE_ONE_SECOND, id=f"{success_count}"))["entry"] == success_count + 2
    wait_until(lambda: are_files_synchronized(hexenstein_cli))
    daemon.kill()
    assert (
        get_elapsed_seconds(hexenstein_cli)
        == success_count + 1
        == len(read_entries(get_journal_path(hexenstein_cli))) - 1
    )


@linux_only
def test_file_edit_and_new_tab_are_synchronized_once_space_is_free(foundry_environment):
    gloam, gm_tab = foundry_environment.gloam, foundry_environment.open_paired_tab()
    ana = foundry_environment.wait_for_actor(gm_tab, "Ana")
    gm_tab.close()
    wait_until(lambda: are_files_synchronized(gloam))
    set_file_size_limit(foundry_environment.daemon, 0)
    path = gloam.root / "actors" / "ana.json"
    document = json.loads(path.read_bytes())
    document["meters"]["aether"]["value"] = 1
    path.write_text(json.dumps(document))
    gm_tab = foundry_environment.open_tab("GM")
    assert run_macro_line(gm_tab, "spend bo 1 aether")["code"] == "storage"
    wait_until(lambda: "full" in gloam.run_line("status").stderr)
    set_file_size_limit(foundry_environment.daemon, -1)
    gm_tab.wait_until(lambda: foundry_environment.get_meter_value(ana, "aether") == 1)


@linux_only
def test_full_disk_without_a_daemon_fails_a_command_a_backup_and_a_restore(hexenstein_cli):
    hexenstein_cli("spend ana 1 aether")
    hexenstein_cli.wrapper = ["prlimit", "--fsize=1000"]
    for line in ("spend ana 1 aether", "backup", "restore"):
        assert "full" in hexenstein_cli.run_failing(line)
    hexenstein_cli.wrapper = []
    assert hexenstein_cli("spend ana 1 aether").startswith("[3]")
    assert (hexenstein_cli("get ana aether"), len(list_backups(hexenstein_cli))) == ("2", 1)


def test_sqlite_full_error_is_described_as_a_full_disk():
    with closing(sqlite3.connect(":memory:")) as connection, pytest.raises(sqlite3.Error) as raised:
        connection.executescript("PRAGMA max_page_count = 1; CREATE TABLE too_much (body)")
    assert describe_error(raised.value).startswith("the disk is full")


@linux_only
def test_read_only_directory_error_names_the_cause(unprivileged_cli):
    with make_read_only(unprivileged_cli.root):
        assert "Permission denied" in unprivileged_cli.run_failing("spend ana 1 aether")
        (unprivileged_cli.root / ".gloam" / "lock").chmod(0o600)
        assert "read-only" in unprivileged_cli.run_failing("spend ana 1 aether")
    assert unprivileged_cli("spend ana 1 aether").startswith("[2]")


@linux_only
async def test_daemon_accepts_commands_in_a_read_only_directory_and_writes_files_later(unprivileged_cli):
    daemon = unprivileged_cli.start_daemon()
    with make_read_only(unprivileged_cli.root):
        async with daemon.connect_client() as client:
            assert (await client.send_request(SPEND))["entry"] == 2
        wait_until(lambda: "Permission denied" in daemon.read_output())
    wait_until(
        lambda: (
            json.loads((unprivileged_cli.root / "actors" / "ana.json").read_bytes())["meters"]["aether"]["value"] == 3
        )
    )


def test_backup_write_failure_is_reported_and_does_not_block_commands(hexenstein_cli):
    data_directory = Path(hexenstein_cli.env["XDG_DATA_HOME"])
    shutil.rmtree(data_directory)
    data_directory.write_text("a file is in the way")
    result = hexenstein_cli.run_line("spend ana 1 aether")
    assert (result.returncode, "No backup can be written" in result.stderr) == (0, True)
    daemon = hexenstein_cli.start_daemon()
    wait_until(lambda: "No backup can be written" in daemon.read_output())
    assert hexenstein_cli("spend ana 1 aether").startswith("[3]")


def test_value_that_could_not_be_decoded_is_not_committed(hexenstein_cli):
    table_path = hexenstein_cli.root / "table.json"
    table_path.write_text(json.dumps(json.loads(table_path.read_bytes()) | {"scene": 1_000_000}))
    assert "at most 1000000" in hexenstein_cli.run_failing("end scene")
    (hexenstein_cli.root / "cast.csv").write_text("name,aether\nCy,2")
    assert "at most 2000 characters" in hexenstein_cli.run_failing(f"import cast.csv -m {'x' * 2001}")
    assert hexenstein_cli("get table scene") == "1000000"


CORRUPTIONS = {
    "emptied": lambda data: b"",
    "cut short": lambda data: data[: len(data) // 2],
    "no header": lambda data: b"x" * 100 + data[100:],
    "bad pages": lambda data: data[:4096] + b"\xff" * (len(data) - 4096),
    "bad entry": lambda data: data.replace(b'[2,{"command"', b'[2\xff{"command"'),
}


def test_corrupt_journal_is_unmodified_and_the_error_names_the_newest_valid_backup(hexenstein_cli):
    hexenstein_cli("spend ana 1 aether")
    hexenstein_cli("backup")
    hexenstein_cli("spend ana 1 aether")
    hexenstein_cli("backup")
    corrupt_backup, valid_backup, _ = (Path(backup["path"]) for backup in list_backups(hexenstein_cli))
    corrupt_backup.write_bytes(CORRUPTIONS["cut short"](corrupt_backup.read_bytes()))
    journal_path = get_journal_path(hexenstein_cli)
    valid_bytes = journal_path.read_bytes()
    for kind, corrupt_bytes in CORRUPTIONS.items():
        journal_path.write_bytes(damaged_bytes := corrupt_bytes(valid_bytes))
        message = hexenstein_cli.run_failing("spend ana 1 aether")
        assert ("is damaged" in message, str(valid_backup) in message, journal_path.read_bytes()) == (
            True,
            True,
            damaged_bytes,
        ), kind
    assert str(valid_backup) in hexenstein_cli.run_failing("serve --port 0")
    assert "damaged" in hexenstein_cli.run_failing("restore 1")
    archive_directory = Path(hexenstein_cli("restore").rpartition("kept in ")[2])
    assert (archive_directory / journal_path.name).read_bytes() == damaged_bytes
    # The backup has one spend, and history/ has both.
    assert hexenstein_cli("get ana aether") == "2"
    assert are_files_synchronized(hexenstein_cli)


async def test_journal_overwritten_while_a_daemon_runs_rejects_writes_until_restored(hexenstein_cli):
    daemon, journal_path = hexenstein_cli.start_daemon(), get_journal_path(hexenstein_cli)
    async with daemon.connect_client() as client:
        os.utime(journal_path)
        assert (await client.send_request(SPEND))["entry"] == 2
        hexenstein_cli("backup")
        journal_path.write_bytes(damaged_bytes := b"x" * 100_000)
        assert "is damaged" in (await client.send_request(SPEND))["message"]
    wait_until(lambda: "is damaged" in daemon.read_output())
    archive_directory = Path(hexenstein_cli("restore").rpartition("kept in ")[2])
    assert (archive_directory / journal_path.name).read_bytes() == damaged_bytes
    async with daemon.connect_client() as client:
        assert (await client.send_request(SPEND))["entry"] == 3
