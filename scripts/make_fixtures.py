"""Writes a small campaign of each game, in today's format, to fixtures/NAME. Every later version must open them.

    python -m scripts.make_fixtures NAME

Make a new set for each release that changes a stored format. Never remake a set that has been released.
"""

import json
import shutil
import sqlite3
import sys
from contextlib import closing
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from gloaming.rulesets import list_game_names, load_game
from tests.support.journal_audit import get_journal_path
from tests.support.processes import GloamRunner

FIXTURES = Path(__file__).parents[1] / "tests/guarantees/fixtures"


def play_demo(gloam, game):
    """Run the demo of `game`, and enough further commands to store a correction, a session and a token."""
    gloam(f"init {game}")
    for line in (files(type(load_game(game)).__module__) / "demo.play").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith(("#", "refused ")):
            gloam(line)
    for line in ("advance 1m", "undo", "why table time", "end session -m 'Until next week'", "pair --table"):
        gloam(line)


def dump_journal(journal):
    """Yield the SQL that rebuilds `journal`. Python's own dump would write the JSON in it as hexadecimal."""
    with closing(sqlite3.connect(journal)) as db:
        yield f"PRAGMA user_version = {db.execute('PRAGMA user_version').fetchone()[0]};"
        for kind, name, definition in db.execute("SELECT type, name, sql FROM sqlite_schema WHERE sql NOT NULL"):
            yield f"{definition};"
            for row in db.execute(f"SELECT * FROM {name}") if kind == "table" else ():
                yield f"INSERT INTO {name} VALUES ({', '.join(map(format_sql_literal, row))});"


def format_sql_literal(value):
    if value is None:
        return "NULL"
    if isinstance(value, bytes):
        return f"CAST({format_sql_literal(value.decode())} AS BLOB)"
    return "'" + value.replace("'", "''") + "'" if isinstance(value, str) else str(value)


def copy_fixture(gloam, output_directory):
    output_directory.mkdir(parents=True)
    for name in ("actors", "history"):
        shutil.copytree(gloam.root / name, output_directory / name)
    for name in ("gloam.toml", "table.json", ".gloam/rules", ".gloam/tokens.json"):
        shutil.copy(gloam.root / name, output_directory)
    (output_directory / "journal.sql").write_text(
        "\n".join(dump_journal(get_journal_path(gloam))) + "\n", encoding="utf-8"
    )
    exported = json.loads(gloam("export"))
    state = {"table": exported["table"], "actors": exported["actors"]}
    (output_directory / "state.json").write_text(json.dumps(state) + "\n", encoding="utf-8")


if __name__ == "__main__":
    (name,) = sys.argv[1:]
    for game in list_game_names():
        with TemporaryDirectory() as directory:
            gloam = GloamRunner(Path(directory) / "campaign", Path(directory) / "home")
            play_demo(gloam, game)
            shutil.rmtree(FIXTURES / name / game, ignore_errors=True)
            copy_fixture(gloam, FIXTURES / name / game)
