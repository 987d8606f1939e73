"""The `gloam doctor` checks that need no browser. Those from pairing onward are in tests/e2e/foundry/test_doctor.py."""

import json
import os
import socket
import sqlite3
from contextlib import closing
from importlib.metadata import version

import pytest

from scripts.make_fixtures import FIXTURES
from tests.guarantees.test_formats import unpack_fixture
from tests.support.doctor import get_states, run_doctor
from tests.support.fake_tab import GM, ServedCampaign


def test_module_is_checked_without_a_campaign(gloam):
    checks = run_doctor(gloam)
    assert get_states(checks, "campaign", "daemon", "module") == ["broken", "unknown", "note"]
    assert "gloam init" in checks["campaign"]["text"]


def test_each_missing_setup_step_is_reported_in_order(hexenstein_cli):
    output = hexenstein_cli.run_failing("doctor")
    assert "gloam start" in output
    assert output.endswith("2 links are broken.")
    assert get_states(run_doctor(hexenstein_cli), "settings", "files", "journal", "daemon") == [
        "ok",
        "ok",
        "ok",
        "broken",
    ]
    daemon = hexenstein_cli.start_daemon()
    checks = run_doctor(hexenstein_cli)
    assert get_states(checks, "daemon", "pairing", "lease") == ["ok", "broken", "unknown"]
    assert "gloam pair" in checks["pairing"]["fix"]
    token = hexenstein_cli("pair").partition("=")[2]
    checks = run_doctor(hexenstein_cli)
    assert "no world has used it" in checks["pairing"]["text"]
    assert token not in json.dumps(checks)
    assert daemon.token not in json.dumps(checks)
    daemon.kill()
    assert get_states(run_doctor(hexenstein_cli), "daemon", "pairing") == ["broken", "unknown"]


def test_invalid_setting_and_file_are_reported_with_their_locations(hexenstein_cli):
    with (hexenstein_cli.root / "gloam.toml").open("a") as file:
        file.write('\n[mirror]\nvitality = "health"\n')
    actor_path = next((hexenstein_cli.root / "actors").glob("ana*"))
    actor_path.write_text("{")
    checks = run_doctor(hexenstein_cli)
    assert get_states(checks, "settings", "files", "journal") == ["broken", "broken", "ok"]
    assert "mirror.vitality" in checks["settings"]["text"]
    assert checks["files"]["details"][0].startswith(f"actors/{actor_path.name}")
    assert actor_path.read_text() == "{"


def test_corrupt_journal_is_detected_and_a_missing_one_is_not_created(hexenstein_cli):
    journal_path = hexenstein_cli.root / ".gloam/journal.sqlite"
    with closing(sqlite3.connect(journal_path)) as connection:
        (page_number,) = connection.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'revisions'").fetchone()
        (page_size,) = connection.execute("PRAGMA page_size").fetchone()
    with journal_path.open("r+b") as file:
        file.seek((page_number - 1) * page_size)
        file.write(b"\xff" * page_size)
    assert get_states(run_doctor(hexenstein_cli), "journal") == ["broken"]
    journal_path.write_bytes(b"not a database" * 100)
    assert get_states(run_doctor(hexenstein_cli), "journal") == ["broken"]
    journal_path.unlink()
    assert get_states(run_doctor(hexenstein_cli), "journal") == ["note"]
    assert not journal_path.exists()


def test_journal_that_an_earlier_daemon_serves_is_not_migrated(gloam):
    paths = unpack_fixture(FIXTURES / "0.1-corrections" / "hexenstein", gloam.root / "released")
    gloam.root, expected_content = paths.root, paths.journal.read_bytes()
    with paths.create_lock(), socket.socket() as unused_socket:
        unused_socket.bind(("127.0.0.1", 0))
        url = f"ws://127.0.0.1:{unused_socket.getsockname()[1]}"
        paths.daemon.write_text(json.dumps({"url": url, "token": "unused", "pid": os.getpid()}))
        checks = run_doctor(gloam)
    assert get_states(checks, "journal", "daemon") == ["note", "broken"]
    assert "earlier version" in checks["daemon"]["text"]
    assert paths.journal.read_bytes() == expected_content


def test_installed_module_is_compared_with_the_bundled_one(gloam, tmp_path):
    (tmp_path / "Data").mkdir()
    option, module_directory = f"--data {tmp_path}", tmp_path / "Data/modules/gloaming"
    assert "not installed" in run_doctor(gloam, option)["module"]["text"]
    gloam(f"module install {option}")
    assert get_states(run_doctor(gloam, option), "module") == ["ok"]
    (module_directory / "gloaming.js").unlink()
    assert run_doctor(gloam, option)["module"]["details"] == ["gloaming.js"]
    (module_directory / "module.json").write_text('{"id": "gloaming", "version": "0.0.1"}')
    finding = run_doctor(gloam, option)["module"]
    assert finding["state"] == "broken"
    assert "0.0.1" in finding["text"]
    assert "gloam module install" in finding["fix"]


def test_missing_or_stale_system_is_a_note_while_no_tab_is_connected(gloam, tmp_path):
    (tmp_path / "Data").mkdir()
    option, system_directory = f"--data {tmp_path}", tmp_path / "Data/systems/gloaming-system"
    assert get_states(run_doctor(gloam, option), "module", "system") == ["broken", "note"]
    gloam(f"module install {option}")
    assert get_states(run_doctor(gloam, option), "module", "system") == ["ok", "ok"]
    (system_directory / "gloaming-system.js").write_text("")
    finding = run_doctor(gloam, option)["system"]
    assert (finding["state"], finding["details"]) == ("note", ["gloaming-system.js"])
    assert "gloam module install" in finding["fix"]


@pytest.mark.parametrize(
    ("system_id", "system_version", "expected_state", "expected_text"),
    [
        ("gloaming-system", version("gloaming"), "ok", "Foundry runs version"),
        ("gloaming-system", "0.0.1", "broken", "Foundry runs version 0.0.1"),
        ("dnd5e", "5.3.3", "ok", "The world runs dnd5e"),
    ],
)
def test_system_check_follows_the_connected_tab(
    gloam, tmp_path, system_id, system_version, expected_state, expected_text
):
    (tmp_path / "Data").mkdir()
    with closing(ServedCampaign(gloam, "hexenstein", "new Ana")) as served_campaign:
        served_campaign.open_connection(
            foundry={"world": "mill", "user": GM, "system": system_id, "system_version": system_version}
        )
        finding = run_doctor(gloam, f"--data {tmp_path}")["system"]
    assert finding["state"] == expected_state
    assert finding["text"].startswith(expected_text)
