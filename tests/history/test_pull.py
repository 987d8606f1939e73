"""A history that is equal to the journal, behind it or ahead of it."""

import asyncio
import json
import os
import shutil
import subprocess
import threading

import pytest

from gloaming.engine.execution.inputs import GM
from gloaming.engine.verb import CommandEnvelope
from gloaming.errors import HistoryError
from gloaming.storage.history import segment_writer, stored_history
from tests.support.git_clone import GitClone
from tests.support.journal_audit import ADVANCE_ONE_SECOND, SPEND, read_history_hashes
from tests.support.processes import GLOAM, wait_until


def test_fresh_clone_has_the_whole_history_and_changes_no_file(desktop):
    desktop.run_line("hit ana 3 -m ambush", "end session", "spend bo 1 aether", "amend 3 hit ana 1")
    desktop.push_changes()
    clone = desktop.clone_repository("fresh")
    for line in ("log", "why ana vitality", "recap --session 1", "chart --session 1"):
        assert clone.run_line(line).value == desktop.run_line(line).value
    assert (clone.get_entities(), clone.list_changed_paths()) == (desktop.get_entities(), [])
    assert clone.get_warning_text() == ""
    clone.run_line("undo 6")
    assert clone.get_field("ana", "vitality") == "1"


@pytest.mark.skipif(os.name == "nt", reason="Windows has no pseudo-terminal module.")
def test_fresh_clone_of_a_long_history_shows_a_progress_bar_on_a_terminal(desktop, tmp_path):
    with desktop.open_campaign() as campaign:
        campaign.journal.file.connection.execute("PRAGMA synchronous = OFF")
        for _ in range(1_500):
            campaign.execute_command(CommandEnvelope(command=ADVANCE_ONE_SECOND), GM)
    clone = GitClone(desktop.clone_campaign(tmp_path / "fresh").root)
    terminal, device = os.openpty()
    with os.fdopen(terminal, "rb", buffering=0) as reader, os.fdopen(device, "wb") as writer:
        options = {"cwd": clone.root, "env": clone.gloam.env | {"TERM": "xterm"}, "check": True}
        output = subprocess.run(
            [GLOAM, "get", "table", "time"], stdout=subprocess.PIPE, stderr=writer, **options
        ).stdout
        assert (output, b"Reading the history" in reader.read(10_000)) == (b"12:25\n", True)


def test_play_continues_from_the_pulled_state(desktop, laptop):
    laptop.run_line("spend ana 1 aether")
    laptop.push_changes()
    assert desktop.pull_changes() == []
    response = desktop.run_line("spend ana 1 aether")
    assert (response.entry, response.warnings, desktop.get_field("ana", "aether")) == (4, [], "2")
    assert "actors/ana.json" in desktop.list_changed_paths()


def test_pulled_return_to_an_earlier_state_is_not_an_old_copy(desktop, laptop):
    desktop.run_line("spend ana 3 aether")
    desktop.push_changes()
    laptop.pull_changes()
    laptop.run_line("heal ana 3 aether")
    laptop.push_changes()
    desktop.pull_changes()
    desktop.run_line("spend bo 1 aether")
    assert desktop.get_field("ana", "aether") == "4"


def test_pulled_removal_and_settings_apply_with_no_local_entry(desktop, laptop):
    laptop.run_line("remove bo", "house long_rest 10m")
    laptop.push_changes()
    desktop.pull_changes()
    assert (desktop.get_field("all", "name"), desktop.read_log()) == ("Ana", laptop.read_log())
    assert (desktop.list_changed_paths(), desktop.get_warning_text()) == ([], "")


@pytest.mark.parametrize("git_arguments", [("stash",), ("checkout", "."), ("reset", "--hard")])
def test_hand_edit_that_git_brings_back_is_not_applied_again(desktop, git_arguments):
    desktop.edit_document("ana", meters__aether__value=1)
    desktop.commit_changes()
    desktop.run_line("rest ana short")
    desktop.run_git(*git_arguments)
    assert (desktop.get_field("ana", "aether"), desktop.list_changed_paths()) == ("4", [])
    desktop.run_line("spend bo 1 aether")
    assert desktop.read_document("ana")["meters"]["aether"]["value"] == 4
    desktop.push_changes()
    assert desktop.clone_repository("fresh").read_log() == desktop.read_log()


@pytest.mark.parametrize("keeps_id", [False, True])
def test_handwritten_file_that_git_brings_back_makes_no_second_character(desktop, keeps_id):
    desktop.write_document("cy", desktop.read_document("bo"), name="Cy", version=..., id="cy" if keeps_id else ...)
    desktop.commit_changes()
    desktop.run_line("rename cy Cyril")
    desktop.run_git("checkout", ".")
    assert desktop.get_field("all", "name") == "Ana,Bo,Cyril"
    desktop.run_line("sunset")
    assert (desktop.read_document("cy")["name"], desktop.get_warning_text()) == ("Cyril", "")


def test_stash_pop_after_more_play_has_no_conflict_in_the_history(desktop):
    desktop.run_line("spend ana 1 aether")
    desktop.run_git("stash")
    desktop.run_line("spend bo 1 aether")
    desktop.commit_changes()
    desktop.run_git("stash", "pop", check=False)
    assert not [
        path for path in desktop.run_git("diff", "--name-only", "--diff-filter=U").stdout.split() if "history" in path
    ]
    assert desktop.get_field("all", "aether") == "3,1"


def test_settings_that_git_reverts_apply_and_are_reported(desktop):
    desktop.run_line("house long_rest 10m")
    desktop.run_git("checkout", ".")
    response = desktop.run_line("rest ana long")
    assert "5m" in response.story.headline
    assert any(warning.startswith("[4] gloam.toml changed.") and "10m→5m" in warning for warning in response.warnings)


def test_files_without_their_history_stop_play_until_it_arrives(desktop):
    laptop = desktop.clone_repository("careless")
    laptop.run_line("spend ana 3 aether", "house long_rest 10m")
    laptop.run_git("commit", "--all", "--message", "Only the tracked files")
    laptop.run_git("push")
    desktop.pull_changes()
    with pytest.raises(HistoryError, match=r"actors/ana\.json is missing.*never added to git"):
        desktop.run_line("spend bo 1 aether")
    assert (desktop.count_entries(), desktop.list_changed_paths()) == (2, [])
    assert "never added to git" in desktop.gloam.run_failing("check")
    laptop.push_changes()
    desktop.pull_changes()
    assert (desktop.run_line("spend ana 1 aether").entry, desktop.get_field("ana", "aether")) == (5, "0")


def test_import_adopts_files_without_their_history(desktop, laptop):
    laptop.run_line("spend ana 3 aether", "advance 1h")
    for name in ("ana", "table"):
        shutil.copy(laptop.get_document_path(name), desktop.get_document_path(name))
    desktop.gloam("import actors table.json")
    response = desktop.run_line("spend ana 1 aether")
    assert (response.warnings, desktop.get_field("ana", "aether"), desktop.get_field("table", "time")) == (
        [],
        "0",
        "13:00",
    )


def test_copied_directory_is_a_clone_with_its_own_segments(desktop):
    copy = GitClone(shutil.copytree(desktop.root, desktop.root.with_name("copy")))
    desktop.run_line("spend ana 1 aether")
    copy.run_line("spend bo 1 aether")
    desktop.push_changes()
    assert copy.pull_changes() == []
    copy.merge_histories()
    assert copy.get_field("all", "aether") == "3,1"


def test_history_survives_line_ending_conversion(desktop):
    windows = desktop.clone_repository("windows", "--config", "core.autocrlf=true")
    assert b"\r\n" in windows.list_segments()[0].read_bytes()
    windows.run_line("spend ana 1 aether")
    windows.push_changes()
    windows.list_segments()[-1].unlink()
    windows.run_git("checkout", ".")
    windows.run_line("spend ana 1 aether")
    windows.push_changes()
    desktop.pull_changes()
    assert (desktop.read_log(), desktop.get_warning_text()) == (windows.read_log(), "")
    assert windows.gloam("check").endswith("0 failed")


def test_history_has_no_token_url_or_machine_path(desktop, tmp_path):
    (tmp_path / "evening.play").write_text("spend ana 1 aether\n", encoding="utf-8")
    (tmp_path / "cast.csv").write_text("name,aether\nCy,2\n", encoding="utf-8")
    daemon = desktop.gloam.start_daemon()
    token = desktop.gloam("pair --board").rpartition("=")[2]
    desktop.gloam(f"run {tmp_path / 'evening.play'}")
    desktop.gloam(f"import {tmp_path / 'cast.csv'}")

    async def send_spend():
        async with daemon.connect_client(token) as client:
            assert (await client.send_request(SPEND))["entry"] == 5

    asyncio.run(send_spend())
    desktop.gloam("stop")
    text = "".join(path.read_text(encoding="utf-8") for path in desktop.list_segments())
    assert len(read_history_hashes(desktop.root)) == 5
    assert [secret for secret in (token, daemon.token, "://", str(tmp_path)) if secret in text] == []


def test_commands_read_no_segment_unless_one_has_changed(desktop, monkeypatch):
    monkeypatch.setattr(segment_writer, "SEGMENT_BYTES", 1_000)
    monkeypatch.setattr(stored_history, "read_segment", lambda path: pytest.fail(f"{path} was read"))
    desktop.run_line(*["spend ana 1 flux"] * 10)
    assert len(desktop.list_segments()) > 3
    assert len(set(read_history_hashes(desktop.root))) == len(read_history_hashes(desktop.root)) == 12


def test_files_are_not_read_while_git_is_writing(desktop, laptop):
    laptop.run_line("house long_rest 10m", "house long_rest 20m")
    lock_path = desktop.root / ".git" / "index.lock"
    lock_path.touch()
    shutil.copy(laptop.paths.settings, desktop.paths.settings)

    def finish_checkout():
        shutil.copy(laptop.list_segments()[-1], desktop.paths.history)
        lock_path.unlink()

    timer = threading.Timer(0.3, finish_checkout)
    timer.start()
    assert desktop.read_log() == laptop.read_log()
    timer.join()


async def test_daemon_fast_forwards_at_once_and_sends_subscribers_a_snapshot(desktop, laptop):
    daemon = desktop.gloam.start_daemon()
    async with daemon.connect_client() as page, daemon.connect_client() as client:
        assert (await page.exchange_frame({"type": "subscribe"}))["entry"] == 2
        laptop.run_line("remove bo", "spend ana 1 aether")
        laptop.push_changes()
        desktop.pull_changes()
        frame = await asyncio.wait_for(page.receive_frame(), 20)
        assert (frame["type"], frame["entry"], [actor["name"] for actor in frame["actors"]]) == ("snapshot", 4, ["Ana"])
        # A command that is sent before the file watcher reports the next pull must follow it too.
        laptop.run_line("spend ana 1 aether")
        laptop.push_changes()
        desktop.pull_changes()
        assert (await client.send_request(SPEND))["entry"] == 6
    wait_until(lambda: json.loads(desktop.get_document_path("ana").read_bytes())["meters"]["aether"]["value"] == 1)
    assert desktop.get_warning_text() == ""
