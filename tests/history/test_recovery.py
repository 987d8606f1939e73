"""`gloam restore` with a history in git, and backups that follow their campaign."""

import json
import os
import shutil
import sys
import time
from pathlib import Path

import pytest

from gloaming.storage import backup_retention
from gloaming.storage.backups import BackupStore
from tests.support.git_clone import GitClone
from tests.support.journal_audit import SPEND, are_files_synchronized, list_backups

posix_only = pytest.mark.skipif(os.name == "nt", reason="Windows cannot move a directory whose files are open.")


@pytest.mark.parametrize("runs_status_first", [False, True])
def test_restore_after_git_clean_keeps_all_committed_play(desktop, runs_status_first):
    desktop.gloam("backup")
    desktop.run_line("new Cy --aether 3", "spend cy 1 aether")
    desktop.commit_changes()
    expected_log = desktop.read_log()
    desktop.run_git("clean", "-xdf")
    assert desktop.gloam("restore --dry-run").startswith("Would recover the history up to entry 4")
    assert not desktop.paths.journal.exists()
    if runs_status_first:
        desktop.gloam("status")
    assert desktop.gloam("restore").startswith("Recovered the history up to entry 4")
    assert (desktop.read_log(), desktop.get_field("cy", "aether"), desktop.list_changed_paths()) == (
        expected_log,
        "2",
        [],
    )


@pytest.mark.parametrize("runs_status_first", [False, True])
def test_restore_recovers_the_newest_state_from_a_backup_and_from_the_files(laptop, runs_status_first):
    laptop.run_line("spend ana 1 aether -m saved")
    laptop.gloam("backup")
    laptop.run_line("spend bo 1 aether", "advance 1h", "house long_rest 10m")
    # This deletes the journal and the laptop's only segment, and leaves the changed files that git tracks.
    laptop.run_git("clean", "-xdf")
    if runs_status_first:
        assert "`gloam restore`" in laptop.gloam.run_line("status").stderr
    laptop.gloam("restore")
    assert (laptop.get_field("all", "aether"), laptop.get_field("table", "time")) == ("3,1", "13:00")
    assert (laptop.read_log()[2]["note"], laptop.get_warning_text()) == ("saved", "")
    assert "10m" in laptop.gloam("house long_rest")
    assert laptop.gloam("check").endswith(" 0 failed")


def test_clone_whose_history_was_never_added_starts_from_its_files_on_request(desktop):
    expected_entities = desktop.get_entities()
    desktop.run_git("rm", "-r", "--cached", "history")
    desktop.run_git("commit", "--message", "No history")
    desktop.run_git("push")
    fresh = desktop.clone_repository("fresh")
    assert "never added to git" in fresh.gloam.run_failing("spend ana 1 aether")
    assert fresh.list_changed_paths() == []
    fresh.gloam("restore")
    assert (fresh.get_entities(), fresh.get_warning_text()) == (expected_entities, "")


@pytest.mark.parametrize("replacement", ["noise", "older copy"])
async def test_restore_keeps_all_play_after_the_journal_is_overwritten_under_a_daemon(desktop, replacement):
    older_bytes = desktop.paths.journal.read_bytes()
    desktop.gloam("backup")
    daemon = desktop.gloam.start_daemon()
    async with daemon.connect_client() as client:
        for _ in range(4):
            await client.send_request(SPEND)
        desktop.paths.journal.write_bytes(b"x" * 100_000 if replacement == "noise" else older_bytes[:-1] + b"\1")
        os.truncate(f"{desktop.paths.journal}-wal", 0)
    desktop.gloam("restore")
    assert (desktop.gloam("get ana aether"), len(desktop.read_log())) == ("0", 6)


def test_going_back_lists_the_entries_and_no_pull_undoes_it(desktop, laptop):
    desktop.gloam("backup")
    desktop.run_line("remove bo", "spend ana 1 aether")
    desktop.push_changes()
    laptop.pull_changes()
    laptop.run_line("status")
    assert desktop.gloam("restore").splitlines()[1:4] == [
        "This takes back 2 entries:",
        *desktop.gloam.run_line(f"-C {laptop.root} log --after 2").stdout.splitlines(),
    ]
    desktop.run_git("stash", "--include-untracked")
    assert desktop.count_entries() == 2
    desktop.run_git("stash", "pop")
    desktop.push_changes()
    laptop.pull_changes()
    assert (laptop.get_field("all", "aether"), laptop.count_entries(), laptop.list_changed_paths()) == ("4,2", 2, [])
    assert desktop.clone_repository("fresh").count_entries() == 2


@pytest.mark.parametrize("restoring_index", [0, 1])
def test_merge_keeps_a_restore_and_the_other_clones_later_play(clones, restoring_index):
    restoring, playing = clones[restoring_index], clones[1 - restoring_index]
    restoring.gloam("backup")
    restoring.run_line("spend ana 3 aether")
    restoring.push_changes()
    playing.pull_changes()
    playing.run_line("spend bo 1 aether")
    restoring.gloam("restore")
    clones[0].push_changes()
    clones[1].pull_changes()
    clones[1].merge_histories()
    assert (clones[1].get_field("all", "aether"), clones[1].count_entries()) == ("4,1", 3)


def test_going_back_while_diverged_keeps_the_other_clones_play(desktop, laptop):
    desktop.gloam("backup")
    laptop.run_line("spend bo 1 aether", "new Cy")
    laptop.push_changes()
    desktop.run_line("hit ana 1")
    desktop.pull_changes()
    assert "This takes back 1 entry:" in desktop.gloam("restore")
    assert (desktop.get_field("all", "name"), desktop.get_field("ana", "vitality")) == ("Ana,Bo,Cy", "4")
    assert (desktop.read_log(), desktop.get_warning_text()) == (laptop.read_log(), "")


def test_backups_follow_a_moved_campaign_and_not_its_old_path(desktop):
    desktop.gloam("backup")
    moved = GitClone(desktop.root.rename(desktop.root.with_name("moved")))
    newcomer = GitClone(desktop.root, "hexenstein")
    assert list_backups(newcomer.gloam) == []
    assert "no good backup" in newcomer.gloam.run_failing("restore")
    assert [backup["own"] for backup in list_backups(moved.gloam, "manual")] == [True]
    moved.run_line("spend ana 1 aether")
    moved.gloam("backup")
    moved.run_git("reset", "--hard")
    moved.run_git("clean", "-xdf")
    moved.gloam("restore")
    assert moved.get_field("ana", "aether") == "3"


def test_bare_restore_never_takes_the_backup_of_another_clone(desktop, laptop):
    desktop.gloam("backup")
    laptop.run_line("remove bo")
    laptop.gloam("backup")
    assert "by another clone" in desktop.gloam("restore --list")
    desktop.run_git("clean", "-xdf")
    for _ in range(2):
        desktop.gloam("restore")
        assert desktop.get_field("all", "name") == "Ana,Bo"


@posix_only
@pytest.mark.parametrize("is_path_reused", [False, True])
async def test_daemon_stops_and_recreates_nothing_when_its_campaign_is_moved(desktop, is_path_reused):
    daemon = desktop.gloam.start_daemon()
    async with daemon.connect_client() as client:
        await client.send_request(SPEND)
        moved_root = desktop.root.rename(desktop.root.with_name("moved"))
        if is_path_reused:
            desktop.root.mkdir()
    assert daemon.process.wait(20) == 0, daemon.read_output()
    assert (list(desktop.root.iterdir()) == []) if is_path_reused else not desktop.root.exists()
    moved = GitClone(moved_root)
    assert (moved.get_field("ana", "aether"), are_files_synchronized(moved.gloam)) == ("3", True)


@pytest.mark.skipif(os.name == "nt", reason="Windows has neither these permissions nor unprivileged links.")
@pytest.mark.parametrize(
    ("name", "line"), [("actors/ana.json", "spend ana 1 aether"), ("gloam.toml", "house long_rest 1m")]
)
def test_rewritten_file_keeps_its_link_and_its_permissions(desktop, tmp_path, name, line):
    link_path = desktop.root / name
    target_path = link_path.rename(tmp_path / link_path.name)
    link_path.symlink_to(target_path)
    for mode in (0o600, 0o666):
        target_path.chmod(mode)
        previous_bytes = target_path.read_bytes()
        desktop.run_line(line if mode == 0o600 else "undo")
        assert (link_path.is_symlink(), target_path.stat().st_mode & 0o777) == (True, mode)
        assert target_path.read_bytes() != previous_bytes


def test_daily_backups_go_on_after_one_under_a_wrong_date(desktop, monkeypatch):
    desktop._creates_backups, start_time = True, time.time()
    for day in (365, 1, 2):
        monkeypatch.setattr(time, "time", lambda day=day: start_time + day * 86_400 + day)
        desktop.run_line("spend ana 1 aether")
        desktop.close()
    assert [backup.entry for backup in BackupStore(desktop.paths.journal).list_backups()] == [5, 4, 3]


def test_backups_are_compressed_and_their_total_size_is_bounded(desktop, monkeypatch):
    store = BackupStore(desktop.paths.journal)
    manual_backup = store.create_backup("manual")
    size = manual_backup.path.stat().st_size
    assert size < desktop.paths.journal.stat().st_size / 4
    monkeypatch.setattr(backup_retention, "MAX_TOTAL_BYTES", int(size * 3.5))
    for _ in range(10):
        store.archive_files([desktop.paths.actors])
        store.create_backup("session")
    assert [backup.sequence for backup in store.list_backups()] == [11, 10, 9, 8, 7, 1]
    assert 1 <= len(list(store.directory.glob("*-as-found"))) < 4


KILL_SCRIPT = """import os, pathlib, signal
remaining = int(os.environ.get("KILL_AT_RENAME", "-1"))
def replace_or_kill(path, target, replace=pathlib.Path.replace):
    global remaining
    remaining -= 1
    if remaining == -1:
        os.kill(os.getpid(), signal.SIGKILL)
    return replace(path, target)
pathlib.Path.replace = replace_or_kill
"""


@pytest.mark.skipif(os.name == "nt", reason="The script sends SIGKILL.")
@pytest.mark.parametrize("line", ["restore", "import ../cast.csv"])
def test_next_command_finishes_or_cleans_up_after_a_kill_at_any_file_write(desktop, tmp_path, line):
    (tmp_path / "sitecustomize.py").write_text(KILL_SCRIPT, encoding="utf-8")
    (tmp_path / "cast.csv").write_text("name,aether\nDee,2\nAna,5\n", encoding="utf-8")
    backup_path = json.loads(desktop.gloam("backup --json"))["path"]
    desktop.run_line("new Cy", "remove bo", "house long_rest 10m")
    for rename_index in range(30):
        clone = GitClone(shutil.copytree(desktop.root, tmp_path / f"copy-{rename_index}"))
        clone.run_line("status")
        clone.gloam.env |= {"PYTHONPATH": str(tmp_path), "KILL_AT_RENAME": str(rename_index)}
        return_code = clone.gloam.run_line(f"restore {backup_path}" if line == "restore" else line).returncode
        clone.edit_document("ana", profession="smith")
        assert clone.get_field("ana", "profession") == "smith"
        assert clone.get_field("all", "name") in ("Ana,Cy", "Ana,Bo" if line == "restore" else "Ana,Cy,Dee")
        assert (clone.get_warning_text(), clone.list_validation_issues()) == ("", {})
        stems = sorted(path.name.removesuffix(".json") for path in clone.paths.actors.iterdir())
        assert stems == clone.get_field("all", "name").lower().split(",")
        assert ("10m" in clone.paths.settings.read_text(encoding="utf-8")) == ("cy" in stems)
        assert not [path for path in clone.list_changed_paths() if path.endswith(".tmp")]
        if return_code == 0:
            break
    assert 3 < rename_index < 29


@pytest.mark.skipif(sys.platform != "linux", reason="Limiting another process requires Linux's prlimit.")
@pytest.mark.parametrize("max_bytes", [0, 2_000])
def test_init_on_a_full_disk_leaves_nothing_that_blocks_the_next_command(gloam, max_bytes):
    gloam.wrapper = ["prlimit", f"--fsize={max_bytes}"]
    gloam.run_failing("init hexenstein")
    gloam.wrapper = []
    if not (gloam.root / "gloam.toml").exists():
        gloam("init hexenstein")
    assert gloam("new Ana").startswith("[1]")
    assert (gloam("check").endswith(" 0 failed"), list(Path(gloam.root).rglob("*.tmp"))) == (True, [])
