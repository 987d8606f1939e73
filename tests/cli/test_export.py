"""`gloam export`: round trips, and protection against overwriting other files."""

import pytest


def read_export(path):
    """Return the name and bytes of the file `path`, or of each JSON file under the directory `path`."""
    files = [path] if path.is_file() else sorted(path.rglob("*.json"))
    return [(file.name, file.read_bytes()) for file in files]


@pytest.mark.parametrize("name", ["files", "all.json", "cast.csv"])
def test_export_import_export_is_equal(hexenstein_cli, name):
    hexenstein_cli(
        "run -", stdin='new "=Zoë: <CON>?" --npc --group mill\napply ana marked --custom\nadvance 1h\nhit bo 9'
    )
    assert hexenstein_cli(f"export ../first/{name}") == f"Wrote 3 characters to ../first/{name}."
    hexenstein_cli("init hexenstein ../empty")
    hexenstein_cli(f"-C ../empty import ../first/{name}")
    hexenstein_cli(f"-C ../empty export ../second/{name}")
    first_export = read_export(hexenstein_cli.root.parent / "first" / name)
    assert first_export and first_export == read_export(hexenstein_cli.root.parent / "second" / name)


def test_export_without_a_path_prints_to_standard_output(hexenstein_cli):
    assert hexenstein_cli("export -") == hexenstein_cli("export")
    assert hexenstein_cli("export --csv --who bo").splitlines()[1].startswith("Bo,no,,2,1,1,1,")


def test_export_overwrites_only_an_earlier_export(hexenstein_cli):
    assert "synchronized already" in hexenstein_cli.run_failing("export actors")
    (hexenstein_cli.root / "notes").mkdir()
    (hexenstein_cli.root / "notes/Ana.json").write_text("{}", encoding="utf-8")
    assert "is in the way" in hexenstein_cli.run_failing("export notes")
    assert "is in the way" in hexenstein_cli.run_failing("export notes --dry-run")
    assert "where the journal is kept" in hexenstein_cli.run_failing("export .gloam/daemon.json")
    hexenstein_cli("export out --dry-run")
    assert not (hexenstein_cli.root / "out").exists()
    assert hexenstein_cli("export out") == hexenstein_cli("export out")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("cast.csv", "name,aether\nCy,1"),
        ("cast.csv", "name,phone,id\nAna,555,ana"),
        ("cast.csv", "name,gloom,id\nAna,yes,ana"),
        ("notes.json", '{"mine": 1}'),
    ],
)
def test_file_is_overwritten_only_if_it_is_an_export(hexenstein_cli, name, text):
    hexenstein_cli(f"export {name}")
    hexenstein_cli(f"export {name} --who bo")
    assert b"Ana" not in (hexenstein_cli.root / name).read_bytes()
    (hexenstein_cli.root / name).write_text(text, encoding="utf-8")
    assert "is in the way" in hexenstein_cli.run_failing(f"export {name}")
    assert (hexenstein_cli.root / name).read_text(encoding="utf-8") == text


def test_stale_files_of_an_earlier_export_are_reported(hexenstein_cli):
    hexenstein_cli("export out")
    hexenstein_cli("remove bo")
    assert "out also holds bo.json," in hexenstein_cli.run_line("export out").stderr


@pytest.mark.parametrize("name", ["cast.xlsx", "cards.PDF", "cast.yml"])
def test_unknown_format_is_refused_with_the_formats(hexenstein_cli, name):
    assert "End the name in .csv, which a spreadsheet opens, in .json" in hexenstein_cli.run_failing(f"export {name}")
    assert not (hexenstein_cli.root / name).exists()


@pytest.mark.parametrize("name", ["session-1.5", "cast.old/"])
def test_directory_name_may_have_a_dot(hexenstein_cli, name):
    hexenstein_cli(f"export {name}")
    hexenstein_cli(f"export {name.rstrip('/')}")
    assert (hexenstein_cli.root / name / "ana.json").exists()


def test_directory_export_replaces_the_settings_of_an_earlier_one(hexenstein_cli):
    for duration in ("10m", "5m"):
        hexenstein_cli(f"house long_rest {duration}")
        hexenstein_cli("export out")
        assert ("10m" in (hexenstein_cli.root / "out/settings.json").read_text("utf-8")) == (duration == "10m")
