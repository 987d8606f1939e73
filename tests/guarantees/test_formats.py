"""Every stored format is versioned. Older versions open without loss, and newer ones are rejected unmodified."""

import json
import re
import shutil
import sqlite3
from contextlib import closing

import msgspec
import pytest

from gloaming.engine import events
from gloaming.engine.execution.inputs import GM, Principal
from gloaming.engine.verb import CommandEnvelope
from gloaming.errors import GloamingError
from gloaming.rulesets import list_game_names
from gloaming.storage.backups import BackupStore
from gloaming.storage.journal.changes import AFTER
from gloaming.storage.journal.journal import Journal
from gloaming.storage.journal.sqlite_files import read_format_version
from gloaming.storage.paths import CampaignPaths
from gloaming.storage.tokens import TokenStore
from gloaming.workspace.workspace import open_workspace
from scripts.make_fixtures import FIXTURES
from tests.support.journal_audit import connect_read_only, get_journal_path, list_backups, read_entries
from tests.support.on_disk_campaign import OnDiskCampaign

CAMPAIGNS = sorted(FIXTURES.glob("0.1*/*"))
FORMAT_2_CAMPAIGNS = sorted(FIXTURES.glob("0.2/*"))


def unpack_fixture(fixture, root):
    """Build a campaign in `root` from the directory `fixture`, and return its `CampaignPaths`."""
    paths = CampaignPaths(shutil.copytree(fixture, root))
    paths.private.mkdir()
    for name in ("rules", "tokens.json"):
        (root / name).rename(paths.private / name)
    with closing(sqlite3.connect(paths.journal)) as connection:
        connection.executescript(f"BEGIN; {(root / 'journal.sql').read_text(encoding='utf-8')} COMMIT")
    return paths


def is_preserved(actual, expected):
    """Return True if `actual` has every value of `expected`. It may have more keys, and other version numbers."""
    if isinstance(expected, dict):
        compared_keys = expected.keys() - {"version", "format"}
        return isinstance(actual, dict) and all(
            key in actual and is_preserved(actual[key], expected[key]) for key in compared_keys
        )
    if isinstance(expected, list):
        return len(actual) == len(expected) and all(map(is_preserved, actual, expected, strict=True))
    return actual == expected


def read_format_1_entries(path):
    """Return the original entries of the format 1 journal at `path`, as JSON data."""
    with connect_read_only(path) as connection:
        assert read_format_version(connection) == 1
        return [json.loads(body) for (body,) in connection.execute("SELECT body FROM entries ORDER BY number")]


def rebuild_format_1_entries(journal):
    """Return the original entries of `journal` as JSON data, each with the whole entities before and after it."""
    entities, results = {entity.id: entity for entity in journal.game.first_rows()}, []
    for entry in map(journal.get_original_entry, range(1, journal.latest_number + 1)):
        old = {entity_id: entities.get(entity_id) for entity_id in entry.changes}
        new = journal.patch_entities(entities, [entry.changes], AFTER)
        results.append(convert_to_json(entry) | convert_to_json({"old": old, "new": new}))
        entities |= new
    return results


def convert_to_json(value):
    """Return `value` as decoded JSON."""
    return json.loads(msgspec.json.encode(value))


def test_every_game_has_a_fixture():
    assert {"carrington", "daggerheart", "hexenstein", "lens", "pairs"} <= {fixture.name for fixture in CAMPAIGNS}
    assert set(list_game_names()) <= {fixture.name for fixture in FORMAT_2_CAMPAIGNS}


@pytest.mark.parametrize("fixture", CAMPAIGNS, ids=lambda path: f"{path.parent.name}-{path.name}")
def test_campaign_of_an_earlier_version_opens_without_loss(fixture, tmp_path):
    paths = unpack_fixture(fixture, tmp_path / "campaign")
    stored_entries = read_format_1_entries(paths.journal)
    with paths.create_lock(), open_workspace(paths) as workspace:
        campaign = workspace.campaign

        def execute_command(**command):
            return campaign.execute_command(CommandEnvelope(command=command), GM)

        assert (campaign.warnings, campaign.journal.latest_number) == ({}, len(stored_entries))
        assert is_preserved(
            convert_to_json(execute_command(type="export").play.value),
            json.loads((fixture / "state.json").read_bytes()),
        )
        assert is_preserved(rebuild_format_1_entries(campaign.journal), stored_entries)
        assert len(execute_command(type="log", limit=1000).play.value) == len(stored_entries)
        assert campaign.journal.find_request_entry(GM.key, stored_entries[0]["request"]).number == 1
        assert execute_command(type="undo").entry.corrects.keys() == {len(stored_entries)}
    assert [grant.role for grant in TokenStore(paths).list_grants()] == ["table"]


@pytest.mark.parametrize("has_journal", [True, False])
@pytest.mark.parametrize("fixture", FORMAT_2_CAMPAIGNS, ids=lambda path: path.name)
def test_campaign_of_format_2_opens_from_its_journal_or_its_history(fixture, tmp_path, has_journal):
    paths = unpack_fixture(fixture, tmp_path / "campaign")
    entry_count = len(read_entries(paths.journal))
    if not has_journal:
        shutil.rmtree(paths.private)
    campaign = OnDiskCampaign(paths.root)
    assert (campaign.get_warning_text(), campaign.count_entries()) == ("", entry_count)
    assert is_preserved(convert_to_json(campaign.export_actors()), json.loads((fixture / "state.json").read_bytes()))
    assert campaign.run_line("replay --session 1").value["changed"] == []


def test_migration_is_atomic_and_preceded_by_a_backup(tmp_path):
    paths = unpack_fixture(CAMPAIGNS[0], tmp_path / "campaign")
    stored_entries = read_format_1_entries(paths.journal)
    with closing(sqlite3.connect(paths.journal, isolation_level=None)) as connection:
        # This is valid JSON, so the backup succeeds, and the migration fails at its last entry.
        connection.execute(
            'INSERT INTO entries VALUES (?, CAST(\'{"old":{},"new":{}}\' AS BLOB))', (len(stored_entries) + 1,)
        )
        expected_dump = list(connection.iterdump())
        with pytest.raises(GloamingError):
            Journal(paths.journal, paths.load_game())
        assert (list(connection.iterdump()), read_format_version(connection)) == (expected_dump, 1)
        connection.execute("DELETE FROM entries WHERE number > ?", (len(stored_entries),))
    Journal(paths.journal, paths.load_game()).close()
    backup = BackupStore(paths.journal).list_backups()[0]
    assert (backup.reason, read_format_1_entries(backup.path)) == ("upgrade", stored_entries)
    assert len(read_entries(paths.journal)) == len(stored_entries)


def test_stored_arrays_keep_the_order_of_their_fields():
    """A new field goes at the end of its class, and a ChangeEvent has none, since a subclass continues its array."""
    stored_fields = {
        Principal: "key name gm secrets owns person can_edit_meters",
        events.HeadlineEvent: "text secret",
        events.StacksChangedEvent: "subject name field before after rule secret label",
        events.MessageEvent: "subject name text rule secret detail",
        events.RollEvent: "subject name roll rule secret shown",
        events.ActionPromptEvent: "action secret",
    }
    for struct_type, names in stored_fields.items():
        assert " ".join(struct_type.__struct_fields__).startswith(names)


def test_newer_journal_or_backup_is_rejected_unmodified(hexenstein_cli):
    journal_path, backup_path = get_journal_path(hexenstein_cli), list_backups(hexenstein_cli)[0]["path"]
    with closing(sqlite3.connect(journal_path)) as connection:
        connection.execute("PRAGMA user_version = 999")
    expected_bytes = journal_path.read_bytes()
    for line in ("spend ana 1 aether", "serve --port 0", "restore"):
        assert "newer Gloaming" in hexenstein_cli.run_failing(line)
    assert journal_path.read_bytes() == expected_bytes
    journal_path.rename(hexenstein_cli.root / "newer.sqlite")
    hexenstein_cli(f"restore '{backup_path}'")
    assert "newer Gloaming" in hexenstein_cli.run_failing("restore newer.sqlite")


def test_newer_tokens_and_files_are_rejected_unmodified(hexenstein_cli):
    hexenstein_cli("pair --table")
    paths = [hexenstein_cli.root / name for name in (".gloam/tokens.json", "actors/ana.json", "table.json")]
    for path in paths:
        data = json.loads(path.read_bytes())
        path.write_text(json.dumps(data | {"format": data["format"] + 1, "grants": "of a new kind"}))
    settings_path = hexenstein_cli.root / "gloam.toml"
    text, replacement_count = re.subn(
        r"(?m)^format = \d+", "format = 999\nnovelty = 1", settings_path.read_text(encoding="utf-8")
    )
    assert replacement_count == 1
    settings_path.write_text(text, encoding="utf-8")
    expected_contents = [path.read_bytes() for path in (*paths, settings_path)]
    assert "newer Gloaming" in hexenstein_cli.run_failing("pair --board")
    result = hexenstein_cli.run_line("run -", stdin="spend ana 1 aether\nadvance 1h\nhouse long_rest 10m")
    assert (result.returncode, result.stderr.count("newer Gloaming")) == (0, 3)
    assert [path.read_bytes() for path in (*paths, settings_path)] == expected_contents
