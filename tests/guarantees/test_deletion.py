"""Recovery after git or a user deletes or replaces a campaign's files."""

import asyncio
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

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

posix_only = pytest.mark.skipif(os.name == "nt", reason="Windows does not allow deleting an open file.")


def run_git(gloam, *arguments):
    """Run git with `arguments` in the campaign directory of `gloam`."""
    identity_options = ("-c", "user.name=GM", "-c", "user.email=gm@example.com")
    subprocess.run(
        ["git", *identity_options, *arguments], cwd=gloam.root, env=gloam.env, check=True, capture_output=True
    )


@pytest.fixture
def git_campaign(hexenstein_cli):
    """The Hexenstein campaign, committed to a new git repository."""
    for arguments in (["init"], ["add", "."], ["commit", "-m", "The cast"]):
        run_git(hexenstein_cli, *arguments)
    return hexenstein_cli


def test_restore_recovers_the_history_after_git_clean(git_campaign):
    git_campaign.start_daemon()
    git_campaign("spend ana 3 aether -m ambush")
    git_campaign("stop")
    run_git(git_campaign, "reset", "--hard")
    run_git(git_campaign, "clean", "-xdf")
    assert not get_journal_path(git_campaign).exists()
    # The journal that this command creates from the files must not supersede the backup.
    assert "gloam restore" in git_campaign.run_line("status").stderr
    git_campaign.start_daemon()
    git_campaign("stop")
    git_campaign("restore")
    assert "ambush" in git_campaign("log")
    git_campaign("undo")
    assert git_campaign("get ana aether") == "4"


def test_fully_deleted_campaign_is_restored_with_its_house_rules(hexenstein_cli):
    hexenstein_cli("house long_rest 10m")
    hexenstein_cli("end session")
    run_git(hexenstein_cli, "init")
    run_git(hexenstein_cli, "clean", "-xdf")
    assert [path.name for path in hexenstein_cli.root.iterdir()] == [".git"]
    hexenstein_cli("restore")
    assert 'long_rest = "10m"' in (hexenstein_cli.root / "gloam.toml").read_text(encoding="utf-8")
    assert len(read_entries(get_journal_path(hexenstein_cli))) == 3
    assert are_files_synchronized(hexenstein_cli)


@posix_only
async def test_git_clean_with_a_running_daemon_preserves_entries_tokens_and_the_lock(git_campaign):
    daemon = git_campaign.start_daemon()
    token, revoked_token = (git_campaign("pair --board").rpartition("=")[2] for _ in range(2))
    git_campaign(f"pair --revoke {git_campaign('pair --list').splitlines()[2].split()[0]}")
    git_campaign("spend ana 1 aether")
    # Suspend the daemon, so that it cannot restore any file before the next command finds them missing.
    daemon.process.send_signal(signal.SIGSTOP)
    run_git(git_campaign, "clean", "-xdf")
    waiting_process = git_campaign.start_line("spend ana 1 aether")
    wait_until((git_campaign.root / ".gloam" / "lock").exists)
    await asyncio.sleep(0.3)
    assert not get_journal_path(git_campaign).exists()
    daemon.process.send_signal(signal.SIGCONT)
    assert waiting_process.communicate(timeout=60)[0].startswith("[3]")
    assert "The journal was deleted" in daemon.read_output()
    assert str(daemon.process.pid) in git_campaign.run_failing("serve --port 0")
    daemon.kill()
    daemon = git_campaign.start_daemon()
    async with daemon.connect_client(token) as board, daemon.connect_client(revoked_token) as revoked_client:
        assert ((await board.send_request(SPEND))["entry"], revoked_client.welcome["code"]) == (4, "bad-token")
    assert (git_campaign.root / ".gloam").stat().st_mode & 0o077 == 0


@posix_only
async def test_command_acknowledged_after_a_deletion_survives_a_kill(hexenstein_cli):
    daemon = hexenstein_cli.start_daemon()
    async with daemon.connect_client() as client:
        for name in ("journal.sqlite-wal", "journal.sqlite-shm", "lock", "journal.sqlite"):
            await client.send_request(ADVANCE_ONE_SECOND)
            (hexenstein_cli.root / ".gloam" / name).unlink()
            if name.endswith("wal"):
                wait_until(lambda: "The journal was deleted" in daemon.read_output())
        assert (await client.send_request(ADVANCE_ONE_SECOND))["entry"] == 6
        daemon.kill()
    assert (get_elapsed_seconds(hexenstein_cli), len(read_entries(get_journal_path(hexenstein_cli)))) == (5, 6)


@posix_only
async def test_replacement_journal_is_archived(hexenstein_cli):
    daemon = hexenstein_cli.start_daemon()
    backup_path = Path(list_backups(hexenstein_cli)[0]["path"])
    async with daemon.connect_client() as client:
        await client.send_request(SPEND)
        Path(shutil.copy(backup_path, hexenstein_cli.root / "older")).replace(get_journal_path(hexenstein_cli))
        assert (await client.send_request(SPEND))["entry"] == 3
    (archived_path,) = backup_path.parent.glob("*-as-found/journal.sqlite")
    assert (archived_path.read_bytes(), str(archived_path) in daemon.read_output()) == (backup_path.read_bytes(), True)
    daemon.kill()
    assert hexenstein_cli("get ana aether") == "2"


@posix_only
async def test_daemon_backs_up_and_exits_when_the_campaign_directory_is_deleted(hexenstein_cli):
    daemon = hexenstein_cli.start_daemon()
    async with daemon.connect_client() as client:
        await client.send_request(SPEND)
    wait_until(lambda: are_files_synchronized(hexenstein_cli))
    shutil.rmtree(hexenstein_cli.root)
    assert daemon.process.wait(20) == 0, daemon.read_output()
    assert "Traceback" not in daemon.read_output()
    hexenstein_cli.root.mkdir()
    hexenstein_cli("restore")
    assert hexenstein_cli("get ana aether") == "3"
