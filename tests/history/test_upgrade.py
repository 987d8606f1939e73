"""Campaigns of format 1, with their backups, files and Foundry links, opened by this version."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from gloaming.errors import HistoryError
from gloaming.storage.backups import BackupStore
from scripts.make_fixtures import FIXTURES
from tests.guarantees.test_formats import read_format_1_entries, unpack_fixture
from tests.support.git_clone import GitClone
from tests.support.journal_audit import list_backups, read_history_hashes


def execute_sql(campaign, statement, *parameters):
    """Execute `statement` with `parameters` on the closed journal of `campaign`, and return its rows."""
    with closing(sqlite3.connect(campaign.paths.journal, isolation_level=None)) as connection:
        return connection.execute(statement, parameters).fetchall()


def create_format_1_backup(campaign):
    """Copy the format 1 journal of `campaign` to where 0.1 kept its backups, and return the copy's path."""
    (directory := BackupStore(campaign.paths.journal).path_directory).mkdir(parents=True)
    entry_count = len(read_format_1_entries(campaign.paths.journal))
    return shutil.copy(campaign.paths.journal, directory / f"20260101T000000.000Z-manual-{entry_count}.sqlite")


@pytest.fixture
def released(tmp_path, monkeypatch):
    """A Hexenstein campaign as 0.1 left it, with Ana and Bo."""
    # Every copy of the fixture gets the same campaign id, so each needs its own backup directory.
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    paths = unpack_fixture(FIXTURES / "0.1-corrections" / "hexenstein", tmp_path / "desktop")
    for name in ("journal.sql", "state.json"):
        (paths.root / name).unlink()
    with GitClone(paths.root) as campaign:
        yield campaign


def test_first_command_writes_the_history_and_a_clone_has_all_of_it(released, tmp_path):
    entry_count = len(read_format_1_entries(released.paths.journal))
    assert released.get_warning_text() == ""
    assert (len(read_history_hashes(released.root)), released.read_document("ana")["format"]) == (entry_count, 2)
    clone = GitClone(released.clone_campaign(tmp_path / "clone").root)
    assert (clone.read_log(), clone.get_entities()) == (released.read_log(), released.get_entities())
    assert clone.run_line("amend 2 group ana spies").entry == entry_count + 1
    assert clone.gloam("check").endswith(" 0 failed")


def test_metadata_and_chat_card_ids_carry_over(released):
    links = json.dumps({"ana": {"uuid": "Actor.a"}}).encode()
    execute_sql(released, "INSERT INTO notes VALUES ('foundry.links', ?)", links)
    expected_ids = [
        f"{entry['number']} {entry['inputs']['at']}" for entry in read_format_1_entries(released.paths.journal)
    ]
    assert [entry["id"] for entry in released.read_log()] == expected_ids
    assert execute_sql(released, "SELECT body FROM notes WHERE key = 'foundry.links'") == [(links,)]


def test_files_of_format_1_are_edited_once_and_revert_nothing(released):
    old_document = released.read_document("ana")
    released.edit_document("ana", name="Anna")
    released.run_line("rename anna Ana")
    released.write_document("ana", old_document, name="Anna")
    assert released.get_field("all", "name") == "Ana,Bo"
    released.write_document("ana", old_document, name="Anna", profession="smith")
    assert [released.get_field("ana", field) for field in ("name", "profession")] == ["Ana", "smith"]


def test_stored_commands_keep_their_meaning_and_lose_machine_paths(released):
    entries = read_format_1_entries(released.paths.journal)
    ana = released.read_document("ana")
    old_ana = {key: value for key, value in ana.items() if key not in ("$schema", "rules", "format", "version")}
    old_ana["row"] = "actor"
    new_ana = old_ana | {"meters": ana["meters"] | {"aether": ana["meters"]["aether"] | {"value": 1}}}
    step = {"order": {"command": {"type": "set", "who": "ana", "field": "aether", "value": "+1"}}}
    command = {"type": "run", "steps": [step | {"place": "C:\\Users\\kim\\evening.play:1"}], "name": "evening.play"}
    entry = entries[0] | {"number": len(entries) + 1, "order": {"command": command}, "request": "", "events": []}
    entry |= {"inputs": {"at": 1.0}, "old": {ana["id"]: old_ana}, "new": {ana["id"]: new_ana}}
    execute_sql(released, "INSERT INTO entries VALUES (?, ?)", entry["number"], json.dumps(entry).encode())
    released.run_line("undo 2")
    assert released.get_field("ana", "aether") == "1"
    text = released.list_segments()[0].read_text(encoding="utf-8")
    assert ('"evening.play:1"' in text, "kim" in text) == (True, False)


@pytest.mark.parametrize("who", ["group:nope", "group:scout"])
def test_stored_group_selector_that_matched_nobody_still_does(released, who):
    entries = read_format_1_entries(released.paths.journal)
    command = {"type": "set", "who": who, "field": "aether", "value": "0"}
    entry = entries[0] | {"number": len(entries) + 1, "order": {"command": command}, "request": "", "events": []}
    entry |= {"inputs": {"at": 1.0}, "old": {}, "new": {}}
    execute_sql(released, "INSERT INTO entries VALUES (?, ?)", entry["number"], json.dumps(entry).encode())
    expected_aether = released.get_field("ana", "aether")
    released.run_line("amend 2 group ana scouts -m again")
    assert released.get_field("ana", "aether") == expected_aether != "0"


def test_backups_of_format_1_are_listed_and_restored_after_a_move(released):
    backup_path, expected_log = create_format_1_backup(released), released.read_log()
    released.run_line("new Cy")
    moved = GitClone(released.root.rename(released.root.with_name("moved")))
    assert [backup["reason"] for backup in list_backups(moved.gloam)] == ["upgrade", "manual"]
    assert "This takes back 1 entry:" in moved.gloam(f"restore {backup_path.name}")
    assert (moved.read_log(), moved.get_field("all", "name")) == (expected_log, "Ana,Bo")
    assert list_backups(GitClone(released.root, "hexenstein").gloam) == []


@pytest.mark.parametrize("runs_status_first", [False, True])
def test_backup_of_format_1_recovers_a_campaign_whose_journal_was_lost(released, runs_status_first):
    entry_count = len(read_format_1_entries(create_format_1_backup(released)))
    shutil.rmtree(released.paths.private)
    # This stands for play that is newer than the backup, under a version that the backup does not know.
    released.edit_document("ana", profession="smith", version="0123456789abcdef")
    if runs_status_first:
        assert "`gloam restore`" in released.gloam.run_line("status").stderr
    released.gloam("restore")
    assert (released.count_entries(), released.get_warning_text()) == (entry_count + 1, "")
    assert released.get_field("ana", "profession") == "smith"


def test_query_on_a_commit_from_before_the_upgrade_changes_no_file(released):
    old_bytes = released.paths.table.read_bytes()
    released.run_line("status")
    released.paths.table.write_bytes(old_bytes)
    assert (released.get_warning_text(), released.paths.table.read_bytes()) == ("", old_bytes)


@pytest.mark.parametrize("kept", ["local", "pulled"])
def test_clones_that_upgrade_separately_must_choose_a_history(released, tmp_path, kept):
    released.run_git("init", "--bare", "--initial-branch=main", "../origin.git")
    released.run_git("init", "--initial-branch=main")
    released.run_git("remote", "add", "origin", str(tmp_path / "origin.git"))
    (released.paths.private / ".gitignore").write_text("*\n")
    released.push_changes()
    laptop = released.clone_repository("laptop")
    laptop.run_line("new Cy")
    released.run_line("new Dee")
    released.push_changes()
    laptop.pull_changes()
    with pytest.raises(HistoryError, match=r"no history in common.*upgraded separately"):
        laptop.run_line("advance 1s")
    laptop.merge_histories(f"--keep {kept}")
    assert (laptop.get_field("all", "name"), laptop.get_warning_text()) == (
        f"Ana,Bo,{'Cy' if kept == 'local' else 'Dee'}",
        "",
    )
    laptop.push_changes()
    released.pull_changes()
    if kept == "local":
        released.merge_histories("--keep pulled")
    assert (released.read_log(), released.get_warning_text()) == (laptop.read_log(), "")
    assert released.gloam("check").endswith(" 0 failed")
