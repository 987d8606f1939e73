"""`gloam import`: undo, invalid files, table state and the progress bar."""

import json
import os
import subprocess
from contextlib import suppress

import pytest

from tests.support.processes import GLOAM


def test_import_through_a_daemon_is_reverted_by_one_undo(hexenstein_cli):
    (hexenstein_cli.root / "cast.csv").write_text("name,aether,player\nAna,6,Alice\nCy,1,Carl", encoding="utf-8")
    hexenstein_cli.start_daemon()
    assert hexenstein_cli("import cast.csv --dry-run").startswith("[dry run] Imported. 2 characters: 1 new, 1 updated.")
    response = json.loads(hexenstein_cli("import cast.csv --json"))
    assert (response["value"]["new"], response["value"]["ignored_columns"]) == (1, ["player"])
    hexenstein_cli("undo")
    assert hexenstein_cli("get party aether.max").split() == ["4", "2"]


def test_options_set_columns_kind_and_encoding(hexenstein_cli):
    (hexenstein_cli.root / "cast.csv").write_bytes("Name,Team\nЯ,mill".encode("koi8-r"))
    hexenstein_cli("import cast.csv --map Team=group --npc --encoding koi8-r")
    hexenstein_cli("run -", stdin="expect group:mill name Я npc yes")
    for option in ("--map group", "--map a=group --map a=void", "--encoding base64"):
        result = hexenstein_cli.run_line(f"import cast.csv {option}")
        assert (result.returncode, option.split()[0] in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("name", "text", "expected_text"),
    [
        ("cast.xlsx", "PK", "Save the sheet as CSV"),
        ("cast.csv", "who,aether\nAna,1", "no column called name"),
        ("cast.csv", "name\n", "no character to import"),
        ("a.json", '{"hello": 1}', "Ignored a.json (no actor)"),
        ("a.json", '{"name": "Cy",\n"npc": tru}', "a.json:2: This is not valid JSON"),
        ("a.json", '{"name": "Cy", "npc": true}', "a.json: meters.aether: It is missing"),
    ],
)
def test_invalid_import_file_is_rejected_with_the_reason(hexenstein_cli, name, text, expected_text):
    (hexenstein_cli.root / name).write_text(text, encoding="utf-8")
    assert expected_text in hexenstein_cli.run_failing(f"import {name}")


def test_import_preserves_table_state_by_default_and_remaining_timer_durations(hexenstein_cli):
    hexenstein_cli("hit bo 9")
    hexenstein_cli("export ../kept --who bo")
    hexenstein_cli("run -", stdin="remove bo\nadvance 2h")
    assert "The table stays as it is" in hexenstein_cli("import ../kept")
    hexenstein_cli(
        "run -", stdin="advance 59s\nexpect bo dead 0\nadvance 1s\nexpect bo dead 1\nexpect table time 14:01"
    )
    hexenstein_cli("import ../kept --table")
    assert (hexenstein_cli("get table time"), hexenstein_cli("get bo unstable")) == ("12:00", "1")


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="Windows has no pseudo-terminals")
def test_progress_bar_is_shown_on_a_terminal(hexenstein_cli):
    master_fd, slave_fd = os.openpty()
    environment, output = hexenstein_cli.env | {"TERM": "xterm"}, b""
    with subprocess.Popen(
        [GLOAM, "import", "actors"], cwd=hexenstein_cli.root, env=environment, stderr=slave_fd
    ) as process:
        os.close(slave_fd)
        with suppress(OSError):
            while chunk := os.read(master_fd, 4096):
                output += chunk
    os.close(master_fd)
    assert (process.returncode, b"Reading" in output) == (0, True)
