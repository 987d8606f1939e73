"""Importing workbooks, YAML, NeDB files and Adventures, in any encoding, and the limits on each."""

import json
import subprocess

import pytest

from gloaming.engine import limits
from gloaming.errors import GloamingError
from gloaming.workspace.transfer.import_options import ImportOptions
from gloaming.workspace.transfer.yaml_format import decode_yaml
from tests.support.import_files import SAMPLE_DIRECTORY, build_foundry_actor, build_ods, build_xlsx
from tests.support.processes import GLOAM

CAST_ROWS = [["Spring event"], [], ["Name", "Group", "Aether", "NPC"], ["Zoë", "mill", 4.0, "no"], ["007", "", 3, "x"]]


@pytest.mark.parametrize("name", ["actor.yml", "adventure.json"])
def test_yaml_and_adventure_import_their_actors(create_campaign, name):
    campaign = create_campaign("daggerheart")
    campaign.import_files(SAMPLE_DIRECTORY / name)
    campaign.run_line('expect npcs name "Reed Lurker" difficulty 12')


def test_nedb_file_imports_the_latest_version_of_each_actor(create_campaign):
    campaign = create_campaign("pairs")
    campaign.import_files(SAMPLE_DIRECTORY / "actors.db")
    assert campaign.get_field("party", "name") == "Wren Tully,Hob Garrick"
    old_actor = {"_id": "a", "name": "Old", "type": "npc", "data": {"abilities": {"str": {"value": 8}}}, "token": {}}
    lines = [old_actor, old_actor | {"_id": "b", "name": "Gone"}, {"$$indexCreated": {"fieldName": "name"}}]
    lines += [old_actor | {"name": "Latest"}, {"$$deleted": True, "_id": "b"}]
    assert campaign.import_text("\r\n\r\n".join(map(json.dumps, lines)), "actors.db").warnings == []
    campaign.run_line("expect npcs name Latest str 8")
    with pytest.raises(GloamingError, match=r"actors\.db:2: This is not valid JSON"):
        campaign.import_text('{}\n{"name": ', "actors.db")


@pytest.mark.parametrize(
    ("name", "data"),
    [("cast.xlsx", build_xlsx({"Cast": CAST_ROWS})), ("cast.ods", build_ods(CAST_ROWS))],
    ids=["xlsx", "ods"],
)
def test_workbook_imports_like_a_csv_file(create_campaign, name, data):
    campaign = create_campaign("hexenstein")
    campaign.import_text(data, name)
    campaign.run_line("expect party name Zoë aether 4 groups mill", "expect npcs name 007 aether 3")


def test_workbook_imports_each_visible_cast_list_and_names_the_other_sheets(create_campaign):
    sheets = {
        "Party": [["Name", "Group", "Aether", "NPC"], ["Ana", "mill", 0.1 * 3 * 10, False], ["Bo", "", 2, True]],
        "Extras": [["Name", "Void"], ["Cy", 1]],
        "Props": [["Name", "Price"], ["Lantern", 3]],
        "Notes": [["Bring candles"]],
        "Old": [["Name", "Void"], ["Dee", 1]],
    }
    campaign = create_campaign("hexenstein")
    (warning,) = campaign.import_text(build_xlsx(sheets, hidden=["Old"], merged=["B2:B3"]), "cast.xlsx").warnings
    assert (campaign.get_field("all", "name"), campaign.get_field("group:mill", "aether")) == ("Ana,Bo,Cy", "3,2")
    assert campaign.get_field("npcs", "name") == "Bo"
    assert all(f"cast.xlsx[{name}]" in warning for name in ("Props", "Notes", "Old"))


HEADER_XML = '<row><c t="inlineStr"><is><t>Name</t></is></c><c t="inlineStr"><is><t>Void</t></is></c></row>'


@pytest.mark.parametrize(
    ("data", "expected_message"),
    [
        (build_xlsx({"A": [["Name", "Group"], ["Ana", "#REF!"]]}), "cast.xlsx:2: group: The spreadsheet has the error"),
        (
            build_xlsx({"A": [["Name", "Void"], [], ["Ana", 1.5]], "B": []}),
            "cast.xlsx[A]:3: void: It is a whole number",
        ),
        (
            build_xlsx({"A": HEADER_XML + '<row r="2"><c r="A2"><v>7</v></c><c r="B2"><f>1+1</f><v/></c></row>'}),
            "cast.xlsx:2: void: This formula has no stored result",
        ),
        (build_xlsx({"A": [["Who"], ["Ana"]]}), "cast.xlsx has no column called name"),
        (build_xlsx({"A": CAST_ROWS})[:-100], "cast.xlsx is not a readable workbook"),
    ],
    ids=["error value", "fraction", "formula without result", "no name", "truncated"],
)
def test_invalid_workbook_is_refused_with_its_location(create_campaign, data, expected_message):
    campaign = create_campaign("hexenstein")
    with pytest.raises(GloamingError) as error_info:
        campaign.import_text(data, "cast.xlsx")
    assert (expected_message in error_info.value.message, campaign.count_entries()) == (True, 0)


def build_alias_chain(depth):
    """Return YAML in which each of `depth` lists repeats the previous one nine times."""
    return "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(depth))


REPEATED_ODS_ROW = (
    '<table:table-row table:number-rows-repeated="5000"><table:table-cell table:number-columns-repeated="10000" '
    'office:value-type="float" office:value="1"/></table:table-row>'
)
OVERSIZED_FILES = {
    "padded.xlsx": (lambda: build_xlsx({"A": " " * limits.WORKBOOK_UNPACKED_BYTES}), "limit of 256 MB"),
    "sparse.xlsx": (
        lambda: build_xlsx({"A": HEADER_XML + '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'}),
        "limit of 10,000,000 cells",
    ),
    "repeated.ods": (lambda: build_ods(REPEATED_ODS_ROW), "limit of 10,000,000 cells"),
    "wide.csv": (lambda: b"name" + b",a" * limits.COLUMNS, "limit of 16,384 columns"),
    "aliases.yml": (lambda: build_alias_chain(20).encode(), "limit of 16 MB"),
    "cycle.yml": (lambda: b"&a [*a]", "limit of 16 MB"),
    "deep.yml": (lambda: b"- " * 200_000, "nested too deeply"),
}


@pytest.mark.parametrize("name", OVERSIZED_FILES)
def test_file_past_a_limit_is_refused_under_a_memory_cap(create_campaign, tmp_path, name):
    campaign, (build_data, expected_text) = create_campaign("hexenstein"), OVERSIZED_FILES[name]
    (tmp_path / name).write_bytes(build_data())
    command = ["sh", "-c", 'ulimit -d 524288 && ulimit -t 20 && exec "$@"', "sh", GLOAM, "import", tmp_path / name]
    result = subprocess.run(command, cwd=campaign.root, capture_output=True, text=True, check=False)
    assert (result.returncode, expected_text in result.stderr, campaign.count_entries()) == (1, True, 0), result.stderr


def test_yaml_scalars_mean_what_they_mean_in_json():
    text = "a: &x {name: No, id: 1234e56, n: 012, day: 2020-01-02}\nb: {<<: *x, n: -3, on: true, 2: ~}"
    expected = {"name": "No", "id": "1234e56", "n": "012", "day": "2020-01-02"}
    assert decode_yaml(text) == {"a": expected, "b": expected | {"n": -3, "on": True, "2": None}}


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("name: !!python/object/apply:os.getcwd []", "a.yml:1: This is not valid YAML: could not determine"),
        ("name: A\nname: B", "a.yml:2: name is written twice"),
        ("name: !!int x", "a.yml: This is not valid YAML"),
        ("# nothing", "a.yml: This file is empty"),
    ],
)
def test_invalid_yaml_is_refused(campaign, text, expected_message):
    with pytest.raises(GloamingError) as error_info:
        campaign.import_text(text, "a.yml")
    assert error_info.value.message.startswith(expected_message)


@pytest.mark.parametrize(
    ("name", "expected_names"), [("cast-cp1251.csv", "Иван Петров,Мария"), ("cast-mac-roman.csv", "Zoë Müller,Renée")]
)
def test_legacy_encoding_is_detected_and_reported(create_campaign, name, expected_names):
    campaign = create_campaign("hexenstein")
    (warning,) = campaign.import_files(SAMPLE_DIRECTORY / name).warnings
    assert (campaign.get_field("all", "name"), "--encoding" in warning) == (expected_names, True)


def test_encoding_option_overrides_detection_in_every_text_format(create_campaign):
    campaign, options = create_campaign("hexenstein"), ImportOptions(encoding="iso8859-5")
    assert campaign.import_text("name\nЯ".encode("iso8859-5"), options=options).warnings == []
    actor = json.dumps(build_foundry_actor({}, name="Ю"), ensure_ascii=False)
    campaign.import_text(actor.encode("iso8859-5"), "a.json", options=options)
    assert campaign.get_field("all", "name") == "Я,Ю"
    with pytest.raises(GloamingError, match=r"cast\.csv is not utf-8 text"):
        campaign.import_text("name\nZoë".encode("cp1252"), options=ImportOptions(encoding="utf-8"))


def test_directory_import_leaves_out_lock_files_and_other_databases(create_campaign, tmp_path):
    directory = tmp_path / "event"
    directory.mkdir()
    for name, data in {"cast.csv": b"name\nAna", "~$cast.xlsx": b"\5", "Thumbs.db": b"\0\1", "5.ldb": b""}.items():
        (directory / name).write_bytes(data)
    (warning,) = create_campaign("hexenstein").import_files(directory).warnings
    assert "event/Thumbs.db (not a NeDB file)" in warning and "fvtt package unpack" in warning


def test_stored_import_holds_no_local_path_and_no_ignored_cell(create_campaign, tmp_path):
    campaign = create_campaign("hexenstein")
    entry_number = campaign.import_text("name,phone\nAna,555-0100").entry
    with campaign.open_campaign() as opened:
        stored_text = repr(opened.journal.get_original_entry(entry_number))
    assert ("cast.csv:2" in stored_text, tmp_path.name in stored_text, "555-0100" in stored_text) == (
        True,
        False,
        False,
    )
