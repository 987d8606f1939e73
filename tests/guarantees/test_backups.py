"""Backup scheduling, retention and restoration."""

import json
import os
import time
from contextlib import closing
from pathlib import Path

from gloaming.campaign.campaign import Campaign
from gloaming.engine.execution.inputs import GM
from gloaming.engine.verb import CommandEnvelope
from gloaming.rulesets import load_game
from gloaming.storage.backups import RETENTION_COUNTS, BackupStore
from gloaming.storage.journal.journal import Journal
from gloaming.workspace.backup_schedule import BackupSchedule
from gloaming.workspace.registry import get_campaign_verbs
from tests.support.journal_audit import ADVANCE_ONE_SECOND, SPEND, are_files_synchronized, list_backups, read_entries
from tests.support.processes import wait_until


def open_journal(tmp_path):
    """Create a Hexenstein journal under `tmp_path`, and return a context manager that closes it."""
    (tmp_path / ".gloam").mkdir()
    return closing(Journal(tmp_path / ".gloam" / "journal.sqlite", load_game("hexenstein")))


def test_backups_are_automatic_with_and_without_a_daemon(hexenstein_cli):
    hexenstein_cli("end session")
    hexenstein_cli.start_daemon()
    hexenstein_cli("end session")
    wait_until(lambda: len(list_backups(hexenstein_cli)) == 3)
    hexenstein_cli("spend ana 1 aether")
    hexenstein_cli("stop")
    backups = list_backups(hexenstein_cli)
    created_backups = [(backup["reason"], len(read_entries(backup["path"]))) for backup in backups]
    assert created_backups == [("stop", 4), ("session", 3), ("session", 2), ("daily", 1)]
    backup_directory = Path(backups[0]["path"]).parent
    assert not backup_directory.is_relative_to(hexenstein_cli.root)
    assert backup_directory.stat().st_mode & 0o077 == 0 or os.name == "nt"


def test_daily_backup_is_due_once_a_day_and_only_after_a_new_entry(tmp_path, monkeypatch):
    with open_journal(tmp_path) as journal:
        campaign, backups, start_time = (
            Campaign(load_game("hexenstein"), get_campaign_verbs(load_game("hexenstein")), journal),
            BackupStore(journal.path),
            time.time(),
        )
        schedule, created_backups = BackupSchedule(campaign, backups), []
        for hour, has_command in (
            (0, False),
            (1, True),
            (24, True),
            (26, False),
            (27, False),
            (99, False),
            (100, True),
        ):
            monkeypatch.setattr(time, "time", lambda hour=hour: start_time + hour * 3600)
            if has_command:
                campaign.execute_command(CommandEnvelope(command=ADVANCE_ONE_SECOND), GM)
            if reason := schedule.get_due_reason():
                created_backups.append((hour, backups.create_backup(reason).reason))
    assert created_backups == [(1, "daily"), (26, "daily"), (100, "daily")]


def test_backups_rotate_per_reason_in_creation_order_when_the_clock_goes_back(tmp_path, monkeypatch):
    with open_journal(tmp_path) as journal:
        backup_store = BackupStore(journal.path)
        other_backups = [backup_store.create_backup("session"), backup_store.create_backup("manual")]
        monkeypatch.setattr(time, "time", lambda: 1e9)
        stop_backups = [backup_store.create_backup("stop") for _ in range(RETENTION_COUNTS["stop"] + 2)]
    assert backup_store.list_backups() == [*other_backups, *stop_backups[2:]][::-1]
    assert len(list(backup_store.directory.iterdir())) == RETENTION_COUNTS["stop"] + 2


async def test_commands_are_answered_while_a_backup_is_blocked(hexenstein_cli):
    """The daemon's database copy is patched to block until the test creates `release_path`."""
    release_path = hexenstein_cli.root.parent / "release"
    (release_path.parent / "sitecustomize.py").write_text(
        f"""import os, time
from gloaming.storage.journal import sqlite_files
def copy_when_released(*arguments, copy=sqlite_files.copy_database):
    open({f"{release_path}-reached"!r}, "w").close()
    while not os.path.exists({str(release_path)!r}):
        time.sleep(0.01)
    return copy(*arguments)
sqlite_files.copy_database = copy_when_released""",
        encoding="utf-8",
    )
    hexenstein_cli.env["PYTHONPATH"] = str(release_path.parent)
    daemon = hexenstein_cli.start_daemon()
    async with daemon.connect_client() as client:
        await client.send_request({"type": "end", "boundary": "session"})
        wait_until(Path(f"{release_path}-reached").exists)
        assert (await client.send_request(SPEND))["entry"] == 3
    release_path.touch()
    wait_until(lambda: list_backups(hexenstein_cli, "session"))


def test_restore_reverts_files_and_settings_and_is_reversible(hexenstein_cli):
    (hexenstein_cli.root / "actors" / "ana.json").rename(renamed_path := hexenstein_cli.root / "actors" / "my-ana.json")
    hexenstein_cli("backup")
    export_before = hexenstein_cli("export")
    hexenstein_cli("run -", stdin="spend ana 2 aether\nremove bo\nnew Cy\nhouse long_rest 10m\nadvance 1h")
    export_after = hexenstein_cli("export")
    (hexenstein_cli.root / "actors" / "draft.json").write_text("{half written")
    assert "Would restore" in hexenstein_cli("restore -n")
    assert "no backup '9'" in hexenstein_cli.run_failing("restore 9")
    assert hexenstein_cli("export") == export_after

    restore_report = json.loads(hexenstein_cli("restore --json"))
    assert (hexenstein_cli("export"), hexenstein_cli.run_line("status").stderr) == (export_before, "")
    assert are_files_synchronized(hexenstein_cli)
    assert renamed_path.exists()
    assert '"10m"' not in (hexenstein_cli.root / "gloam.toml").read_text(encoding="utf-8")
    assert (Path(restore_report["as_found"]) / "actors" / "draft.json").read_text() == "{half written"

    hexenstein_cli(f"restore {Path(restore_report['replaced']['path']).name}")
    assert (hexenstein_cli("export"), hexenstein_cli.run_line("status").stderr) == (export_after, "")
    assert "10m" in hexenstein_cli("house long_rest")
    assert are_files_synchronized(hexenstein_cli)


def test_restore_rejects_a_file_that_is_not_a_backup_of_this_game(hexenstein_cli):
    hexenstein_cli("init pairs ../other")
    other_backup_path = json.loads(hexenstein_cli("-C ../other backup --json"))["path"]
    assert "this one plays Hexenstein" in hexenstein_cli.run_failing(f"restore '{other_backup_path}'")
    assert "cannot be restored" in hexenstein_cli.run_failing("restore gloam.toml")
    assert hexenstein_cli("get ana aether") == "4"


def test_foundry_resynchronizes_without_a_reload_after_either_side_is_restored(foundry_environment):
    gloam, world = foundry_environment.gloam, foundry_environment.world
    unpaired_backup_path = json.loads(gloam("backup --json"))["path"]
    gm_tab = foundry_environment.open_paired_tab()
    ana, bo = foundry_environment.wait_for_actor(gm_tab, "Ana"), foundry_environment.wait_for_actor(gm_tab, "Bo")
    gloam("backup")
    foundry_environment.run_script("spend ana 3 aether\nadvance 1h\napply bo hexed --custom")
    gm_tab.wait_until(
        lambda: (
            foundry_environment.get_meter_value(ana, "aether") == 1
            and foundry_environment.list_statuses(bo)
            and world.time == 3600
        )
    )
    gm_tab.wait_until("game.settings.get('gloaming', 'mark') === '3600'")
    world_snapshot = world.create_snapshot()

    gloam("restore")
    assert foundry_environment.daemon.process.poll() is None
    gm_tab.wait_until(
        lambda: foundry_environment.get_meter_value(ana, "aether") == 4 and not foundry_environment.list_statuses(bo)
    )
    gm_tab.wait_until(lambda: world.time == 0)
    assert len(world.list_documents("Actor")) == 2

    gloam("spend ana 1 aether")
    gm_tab.close()
    world.load_snapshot(world_snapshot)
    gm_tab = foundry_environment.open_tab("GM")
    gm_tab.wait_until(
        lambda: (
            foundry_environment.get_meter_value(ana, "aether") == 3
            and not foundry_environment.list_statuses(bo)
            and world.time == 0
        )
    )
    assert gloam("get ana aether") == "3"

    # Restoring a backup made before pairing preserves the links and the world's time.
    gloam("advance 2h")
    gm_tab.wait_until(lambda: world.time == 7200)
    gloam(f"restore '{unpaired_backup_path}'")
    gm_tab.wait_until(lambda: foundry_environment.get_meter_value(ana, "aether") == 4)
    assert (gloam("get table time"), world.time, len(world.list_documents("Actor"))) == ("02:00", 7200, 2)
