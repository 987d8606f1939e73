"""Two-way synchronization of the actor files and table.json."""

import json

import pytest

from gloaming.engine.execution.inputs import GM
from gloaming.engine.text.summaries import filter_public_events
from gloaming.engine.verb import CommandEnvelope
from gloaming.workspace.sync import actor_files
from gloaming.workspace.workspace import open_workspace
from tests.support.on_disk_campaign import OnDiskCampaign


def get_modification_times(campaign):
    """Return the modification time of each document file of `campaign`, by file name."""
    return {path.name: path.stat().st_mtime_ns for path in (*campaign.paths.actors.iterdir(), campaign.paths.table)}


def test_only_changed_actor_file_is_rewritten(campaign):
    before = get_modification_times(campaign)
    campaign.run_line("spend ana 1 void")
    assert [name for name, modified_at in get_modification_times(campaign).items() if modified_at != before[name]] == [
        "ana.json"
    ]
    assert campaign.read_document("ana")["meters"]["void"] == {"value": 1, "max": 2}


def test_unchanged_file_is_not_read(campaign, monkeypatch):
    read_paths, real_read_bytes = [], actor_files.read_bytes
    monkeypatch.setattr(
        actor_files, "read_bytes", lambda path, label: read_paths.append(path) or real_read_bytes(path, label)
    )
    campaign.run_line("spend ana 1 void")
    campaign.edit_document("bo", gloom=True)
    campaign.run_line("status")
    campaign.run_line("status")
    assert read_paths == [str(campaign.get_document_path("bo"))]


def test_edit_creates_one_entry_that_undo_reverts(campaign):
    before = campaign.count_entries()
    campaign.edit_document("ana", meters__aether__value=1, name="Ana Reyes", groups=["mill"])
    assert campaign.get_field("group:mill", "name") == "Ana Reyes"
    assert (campaign.get_field("ana", "aether"), campaign.count_entries()) == ("1", before + 1)
    campaign.run_line(f"undo {before + 1}")
    assert campaign.read_document("ana")["meters"]["aether"]["value"] == 4


def test_correction_replays_edit(campaign):
    spent = campaign.run_line("spend ana 1 void").entry
    campaign.edit_document("ana", meters__aether__value=1)
    campaign.run_line(f"undo {spent}")
    assert (campaign.get_field("ana", "void"), campaign.get_field("ana", "aether")) == ("2", "1")


@pytest.mark.parametrize(
    ("edits", "line"),
    [
        ({"meters__vitality__value": 0}, "set ana vitality 0"),
        ({"meters__psyche__value": 0}, "set ana psyche 0"),
        ({"meters__aether__max": 2}, "set ana aether.max 2"),
        ({"conditions__unstable": 1}, "set ana unstable 1"),
        ({"resting": True}, "set ana resting yes"),
    ],
)
def test_edit_has_same_consequences_as_set(campaign, tmp_path, edits, line):
    reference = campaign.clone_campaign(tmp_path / "reference")
    campaign.edit_document("ana", **edits)
    reference.run_line(line)
    assert campaign.get_entities() == reference.get_entities()
    # The two versions name different entries.
    assert campaign.read_document("ana") | {"version": ""} == reference.read_document("ana") | {"version": ""}


def test_advancing_time_in_table_file_fires_timers(campaign):
    campaign.run_line("hit bo 9")
    campaign.edit_document("table", now=campaign.read_document("table")["now"] + 60, scene=4)
    assert (campaign.get_field("bo", "dead"), campaign.get_field("table", "scene")) == ("1", "4")


@pytest.mark.parametrize(
    ("edits", "expected_message"),
    [
        ({"meters__void__value": 9}, "meters.void.value: 9 is above the maximum of 2"),
        ({"meters__void__value": None}, "meters.void.value: Expected a whole number"),
        ({"meters__void": "2"}, "meters.void: Expected"),
        ({"meters__void": ...}, "meters.void: It is missing"),
        ({"meters__armor__max": 9}, "meters.vitality.max: Ana's Vitality 4 and Armor 9 make 13"),
        ({"conditions__unstabel": 1}, "conditions.unstabel: There is no condition called 'unstabel'. Did you mean"),
        ({"timers__tea": 5}, "timers.tea: There is no timer"),
        ({"glom": True}, "glom: There is no field called 'glom'. Did you mean gloom?"),
        ({"name": "bo"}, "name: Another character is called bo"),
        ({"name": "party"}, "name: 'party' cannot be a name"),
        ({"format": 3, "mood": 1}, "format: A newer Gloaming wrote this file"),
        ({"rules": "lens"}, "rules: This file is for lens"),
        ({"version": "0123", "gloom": True}, "version: This campaign did not write that version"),
    ],
)
def test_invalid_file_is_reported_and_neither_applied_nor_overwritten(campaign, edits, expected_message):
    valid_data, before = campaign.read_document("ana"), campaign.get_entities()
    campaign.edit_document("ana", **edits)
    saved_bytes = campaign.get_document_path("ana").read_bytes()
    assert f"actors/ana.json: {expected_message}" in campaign.get_warning_text()
    assert campaign.get_entities() == before
    campaign.run_line("spend ana 1 aether")
    assert campaign.get_document_path("ana").read_bytes() == saved_bytes

    campaign.write_document("ana", valid_data)
    assert campaign.get_warning_text() == ""
    assert campaign.read_document("ana")["meters"]["aether"]["value"] == 3


def test_malformed_json_is_reported_with_line_number(campaign):
    campaign.get_document_path("ana").write_text('{\n"name": "Ana",\n<<<<<<< HEAD\n', encoding="utf-8")
    assert "actors/ana.json:3: This is not valid JSON" in campaign.get_warning_text()


def test_stale_editor_buffer_does_not_revert_later_commands(campaign):
    buffer = campaign.read_document("ana")
    campaign.run_line("spend ana 2 aether", "spend ana 1 pattern")
    campaign.write_document("ana", buffer, meters__void__value=0, meters__pattern__value=1)
    assert (
        "meters.pattern.value: Play has changed this since the file was written, so it stays 2"
        in campaign.get_warning_text()
    )
    assert [campaign.get_field("ana", pool) for pool in ("aether", "pattern", "void")] == ["2", "2", "0"]


def test_each_stale_buffer_gets_its_own_base_from_a_shared_entry(campaign):
    campaign.run_line("set bo void.max 3", "set bo void 3")
    buffers = {name: campaign.read_document(name) for name in ("ana", "bo")}
    campaign.run_line("spend ana,bo 1 void")
    for name, buffer in buffers.items():
        campaign.write_document(name, buffer, origin=name)
    fields = [campaign.get_field(name, field) for name in buffers for field in ("origin", "void")]
    assert fields == ["ana", "1", "bo", "2"]


def test_resaved_editor_buffer_applies_only_new_changes(campaign):
    buffer = campaign.read_document("ana")
    campaign.write_document("ana", buffer, meters__aether__value=2, meters__void__value=0)
    campaign.run_line("heal ana 2 void")
    campaign.write_document("ana", buffer, meters__aether__value=3, meters__void__value=0)
    assert (campaign.get_field("ana", "aether"), campaign.get_field("ana", "void")) == ("3", "2")


def test_same_edit_applies_again_after_command_reverts_it(campaign):
    for _ in range(2):
        campaign.edit_document("ana", meters__void__value=0)
        assert campaign.get_field("ana", "void") == "0"
        campaign.run_line("heal ana 2 void")


def test_stale_or_missing_file_is_ignored_and_rewritten_after_next_change(campaign):
    old = campaign.get_document_path("ana").read_bytes()
    campaign.run_line("spend ana 2 aether")
    campaign.get_document_path("ana").write_bytes(old)
    campaign.get_document_path("bo").unlink()
    assert "is newer than actors/ana.json" in campaign.get_warning_text()
    assert "no file for Bo" in campaign.get_warning_text()
    assert (campaign.get_field("party", "aether"), campaign.get_document_path("ana").read_bytes()) == ("2,2", old)
    campaign.run_line("sunset")
    assert (
        campaign.read_document("ana")["meters"]["aether"]["value"],
        campaign.read_document("bo")["name"],
        campaign.get_warning_text(),
    ) == (
        2,
        "Bo",
        "",
    )


def test_crash_before_file_write_loses_no_change(campaign, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(actor_files.ActorFiles, "write_files", lambda *_: None)
        campaign.run_line("spend ana 2 aether")
    assert campaign.read_document("ana")["meters"]["aether"]["value"] == 4
    assert campaign.get_field("ana", "aether") == "2"
    assert campaign.read_document("ana")["meters"]["aether"]["value"] == 2


def test_edit_saved_before_pending_write_is_merged(campaign):
    with campaign.paths.create_lock(), open_workspace(campaign.paths) as workspace:
        workspace.campaign.execute_command(
            CommandEnvelope(command={"type": "spend", "who": "ana", "amount": 1, "pool": "void"}), GM
        )
        campaign.edit_document("ana", gloom=True)
    assert (campaign.read_document("ana")["gloom"], campaign.read_document("ana")["meters"]["void"]["value"]) == (
        True,
        1,
    )


def test_remove_deletes_file_and_stale_copy_does_not_restore_actor(campaign):
    old = campaign.read_document("bo")
    campaign.run_line("remove bo")
    assert not campaign.get_document_path("bo").exists()
    campaign.write_document("bo", old)
    assert "This character was removed" in campaign.get_warning_text()
    assert campaign.get_field("party", "name") == "Ana"
    campaign.run_line("undo")
    assert (campaign.get_field("party", "name"), campaign.get_warning_text()) == ("Ana,Bo", "")


def test_copied_file_is_refused_until_id_is_deleted(campaign):
    campaign.write_document("aa", campaign.read_document("wolf"), name="Cub")
    assert "actors/aa.json: id: actors/wolf.json has the same id" in campaign.get_warning_text()
    campaign.edit_document("aa", id=..., seen=..., version=...)
    assert (campaign.get_field("npcs", "name"), campaign.get_field("cub", "seen"), campaign.get_warning_text()) == (
        "Wolf,Cub",
        "no",
        "",
    )
    assert campaign.read_document("aa")["id"] == campaign.get_field("cub", "id")


def test_renamed_file_stays_synchronized(campaign):
    campaign.get_document_path("ana").rename(campaign.get_document_path("Heroine"))
    campaign.run_line("spend ana 1 void")
    assert (
        campaign.read_document("Heroine")["meters"]["void"]["value"],
        campaign.get_document_path("ana").exists(),
    ) == (1, False)


def test_import_applies_file_with_unknown_version(campaign):
    campaign.edit_document("ana", version="from-elsewhere", meters__vitality__value=0)
    assert campaign.get_field("ana", "vitality") == "4"
    campaign.import_files(campaign.get_document_path("ana"))
    assert (campaign.get_field("ana", "unstable"), campaign.get_warning_text()) == ("1", "")
    assert campaign.read_document("ana")["conditions"] == {"unstable": 1}


def test_clone_without_history_starts_one_and_imports_repaired_file(campaign, tmp_path):
    clone, exported = campaign.create_empty_copy(tmp_path / "clone"), campaign.export_actors()
    clone.paths.actors.mkdir()
    for document in (exported["table"], *exported["actors"]):
        clone.write_document(document.get("name", "table").lower(), document)
    valid_document = clone.read_document("bo")
    clone.get_document_path("bo").write_text("{", encoding="utf-8")
    assert "a new one starts from the campaign's 3 files" in clone.get_warning_text()
    assert clone.get_field("all", "name") == "Ana,Wolf"
    clone.write_document("bo", valid_document)
    assert clone.get_entities() == campaign.get_entities()


def test_hidden_aspect_edit_emits_no_public_event(tmp_path):
    campaign = OnDiskCampaign.create_with_actors(tmp_path / "campaign", "daggerheart")
    card = campaign.read_document("wolf")["pieces"][0]
    campaign.edit_document("ana", pieces=[card | {"id": "mine", "text": "CANARY"}])
    campaign.edit_document("wolf", pieces__0__text="CANARY too", motives="CANARY again", name="CANARY itself")
    with campaign.paths.create_lock(), open_workspace(campaign.paths) as workspace:
        events = [event for entry in workspace.campaign.journal.read_since(1) for event in entry.events]
    assert "CANARY" in repr(events)
    assert "CANARY" not in repr(filter_public_events(events))


def test_table_file_is_validated_against_game_limits(tmp_path):
    campaign = OnDiskCampaign.create_with_actors(tmp_path / "campaign", "daggerheart")
    campaign.edit_document("table", fear=13)
    assert "table.json: fear: Fear is at most 12" in campaign.get_warning_text()
    assert list(campaign.list_validation_issues()) == ["table.json"]
    campaign.edit_document("table", fear=7, pieces=[])
    assert (campaign.get_field("table", "fear"), campaign.get_field("table", "aspects")) == ("7", "0")


def test_commands_succeed_when_files_cannot_be_written(campaign):
    campaign.paths.actors.rename(campaign.root / "elsewhere")
    campaign.paths.actors.write_text(json.dumps("in the way"), encoding="utf-8")
    campaign.run_line("spend ana 1 void")
    campaign.paths.actors.unlink()
    assert campaign.get_field("ana", "void") == "1"
    assert campaign.read_document("ana")["meters"]["void"]["value"] == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    ("inserted_text", "expected_message"),
    [
        ('"value": 1, "value": 4', "meters.aether.value: It is written twice."),
        ('\n<<<<<<< HEAD\n"value": 1', "near '<<<<<<< HEAD'."),
        ('"value": 1 // spent', "// spent"),
    ],
)
def test_duplicate_key_conflict_marker_or_comment_is_reported_and_preserved(
    campaign, inserted_text, expected_message, encoding
):
    data = (
        campaign.get_document_path("ana")
        .read_text(encoding="utf-8")
        .replace('"value": 4', inserted_text, 1)
        .encode(encoding)
    )
    campaign.get_document_path("ana").write_bytes(data)
    campaign.run_line("spend ana 1 void")
    assert expected_message in campaign.get_warning_text()
    assert expected_message in campaign.list_validation_issues()["actors/ana.json"][0]
    assert campaign.get_document_path("ana").read_bytes() == data


def test_has_write_failure_is_true_until_write_succeeds(campaign):
    envelope = CommandEnvelope(command={"type": "spend", "who": "ana", "amount": 1, "pool": "void"})
    paths = campaign.paths
    with paths.create_lock(), open_workspace(paths) as workspace:
        workspace.campaign.execute_command(envelope, GM)
        moved_directory = paths.actors.rename(paths.root / "moved")
        paths.actors.touch()
        workspace.write_files()
        assert (workspace.has_write_failure, workspace.has_settings_error) == (True, False)
        paths.actors.unlink()
        moved_directory.rename(paths.actors)
        workspace.write_files()
        assert not workspace.has_write_failure


def test_invalid_new_file_warning_names_file_once(campaign):
    campaign.write_document("cub", campaign.read_document("wolf"), name="party", id=..., version=...)
    assert campaign.get_warning_text().startswith("actors/cub.json: name: 'party' cannot be a name")
