"""Campaigns in which version 0.1 corrected actors, offers, cards and rolls replay to the same events and ids.

Each fixture also has a `sunrise` declared at noon, and entries that recorded an external clock.
"""

import json
import shutil
import sqlite3
from contextlib import closing

import msgspec
import pytest

from gloaming.engine.execution.inputs import GM
from gloaming.engine.verb import CommandEnvelope
from gloaming.storage.journal.changes import BEFORE
from gloaming.storage.paths import CampaignPaths
from gloaming.workspace.workspace import open_workspace
from scripts.make_fixtures import FIXTURES

#: The class names in the `made:` keys that each game's fixture stores. NoneType is an id that names no entity.
STORED_CLASS_NAMES = {
    "carrington": {"Character", "CompelOffer", "Ballot", "NoneType"},
    "daggerheart": {"Character", "CompelOffer", "AspectCard"},
    "hexenstein": {"Character"},
    "lens": {"Character", "Blow", "NoneType"},
    "pairs": {"Character", "CalledRoll"},
}

#: The number of the entry `group ana scouts`, on which no later entry depends.
INDEPENDENT_ENTRY_NUMBER = 2


@pytest.fixture(params=STORED_CLASS_NAMES)
def fixture_directory(request):
    return FIXTURES / "0.1-corrections" / request.param


@pytest.fixture
def campaign(fixture_directory, tmp_path):
    """An open copy of the campaign in `fixture_directory`."""
    paths = CampaignPaths(shutil.copytree(fixture_directory, tmp_path / "campaign"))
    paths.private.mkdir()
    (paths.root / "rules").rename(paths.rules)
    with closing(sqlite3.connect(paths.journal)) as connection:
        connection.executescript(f"BEGIN; {(paths.root / 'journal.sql').read_text(encoding='utf-8')} COMMIT")
    with paths.create_lock(), open_workspace(paths) as workspace:
        yield workspace.campaign


def execute_command(campaign, **command):
    return campaign.execute_command(CommandEnvelope(command=command), GM)


def list_entries(campaign):
    return list(campaign.journal.read_since(1))


def test_the_exported_state_equals_the_released_export(campaign, fixture_directory):
    expected = json.loads((fixture_directory / "state.json").read_bytes().replace(b'"format": 1', b'"format": 2'))
    exported = json.loads(msgspec.json.encode(execute_command(campaign, type="export").play.value))
    assert campaign.warnings == {}
    assert {key: exported[key] for key in expected} == expected


def test_entity_classes_keep_the_names_that_corrections_stored(campaign):
    game = campaign.game
    keys = [
        key for entry in list_entries(campaign) for stored in entry.corrects.values() for key in stored.inputs.names
    ]
    class_names = {key.split(":")[1] for key in keys if key.startswith("made:")}
    assert class_names == STORED_CLASS_NAMES[game.name]
    assert class_names - {"NoneType"} <= {entity_type.__name__ for entity_type in (game.actor_type, *game.piece_types)}


@pytest.mark.parametrize("session", [1, 2])
def test_replay_reports_no_changed_entry(campaign, session):
    report = execute_command(campaign, type="replay", session=session).play.value
    assert report == {"session": session, "changed": [], "stops": None}


def test_undo_and_redo_of_an_early_entry_revise_no_later_entry(campaign):
    def get_outcomes(entries):
        return [(entry.events, entry.revised, entry.retold, entry.inputs.ids) for entry in entries]

    expected_entities, stored_entries = dict(campaign.state.entities), list_entries(campaign)
    assert stored_entries[INDEPENDENT_ENTRY_NUMBER - 1].verb == "group"
    for command in ({"type": "undo", "entries": [INDEPENDENT_ENTRY_NUMBER]}, {"type": "redo"}):
        assert INDEPENDENT_ENTRY_NUMBER in execute_command(campaign, **command).entry.corrects
        assert get_outcomes(list_entries(campaign)[: len(stored_entries)]) == get_outcomes(stored_entries)
    assert campaign.state.entities == expected_entities


def test_undoing_every_entry_in_reverse_restores_each_earlier_state(campaign):
    originals = [campaign.journal.get_original_entry(entry.number) for entry in list_entries(campaign)]
    assert {"undo", "redo", "amend"} <= {entry.verb for entry in originals}

    def exclude_table_state(entities):
        # Undoing a command keeps the external time that preceded it, so only the table may differ.
        return {entity_id: entity for entity_id, entity in entities.items() if entity and entity_id != table_id}

    expected_entities, table_id = dict(campaign.state.entities), campaign.state.table.id
    for entry in reversed(originals):
        assert entry.number in execute_command(campaign, type="undo", entries=[entry.number]).entry.corrects
        expected_entities |= campaign.journal.patch_entities(expected_entities, [entry.changes], BEFORE)
        assert exclude_table_state(campaign.state.entities) == exclude_table_state(expected_entities), entry.number
