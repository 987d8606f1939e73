"""`gloam check`: file validation, scenarios and CI reports."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest


def write_file(gloam, name, text):
    """Write `text` to the path `name`, relative to the directory of `gloam`."""
    path = gloam.root / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")


def overwrite_meters(gloam, name, **meters):
    """Merge `meters` into the actor file `name`, and return the file's new lines."""
    path = gloam.root / "actors" / name
    document = json.loads(path.read_bytes())
    document["meters"] |= meters
    path.write_text(json.dumps(document, indent=2), encoding="utf-8")
    return path.read_text(encoding="utf-8").splitlines()


def test_every_issue_is_reported_with_its_location_and_nothing_is_written(hexenstein_cli):
    ana_lines = overwrite_meters(hexenstein_cli, "ana.json", void={"value": 9, "max": 2}, armor={"value": 1, "max": 9})
    overwrite_meters(hexenstein_cli, "bo.json", void=None, flux={"value": True, "max": 1})
    write_file(hexenstein_cli, "gloam.toml", 'rules = "hexenstein"\n[house]\nlong_rest = "soon"\n')
    write_file(hexenstein_cli, "tests/example.play", "rules hexenstein\nnew Ana\nscenario Rich\nexpect ana void 3\n")
    expected_mtimes = {path: path.stat().st_mtime_ns for path in hexenstein_cli.root.rglob("*")}
    output = hexenstein_cli.run_failing("check")
    for expected_text in (
        "gloam.toml:3: house.long_rest",
        f"actors/ana.json:{ana_lines.index('      "value": 9,') + 1}: meters.void.value: 9 is above the maximum of 2",
        "meters.vitality.max: Ana's Vitality 4 and Armor 9 make 13",
        "meters.void: Expected",
        "meters.flux.value: Expected a whole number",
        "tests/example.play:4: Rich: Ana void: expected 3, actual 0",
    ):
        assert expected_text in output
    assert output.endswith("0 passed, 4 failed")
    assert {path: path.stat().st_mtime_ns for path in hexenstein_cli.root.rglob("*")} == expected_mtimes


def test_a_copied_file_and_a_setting_that_cannot_take_effect_fail(hexenstein_cli):
    write_file(
        hexenstein_cli, "actors/copy.json", (hexenstein_cli.root / "actors/ana.json").read_text(encoding="utf-8")
    )
    write_file(hexenstein_cli, "gloam.toml", 'rules = "hexenstein"\n[meters.void]\nmax = 1\n')
    output = hexenstein_cli.run_failing("check")
    assert "id: actors/ana.json has the same id" in output
    assert "gloam.toml:2: meters.void: that name is already a field" in output


def test_scenarios_are_isolated_start_from_the_actor_files_and_run_scripts(hexenstein_cli):
    hexenstein_cli("spend ana 1 void")
    write_file(hexenstein_cli, "dawn.play", "sunrise\nrest party long\n")
    lines = ["cast", "scenario Dawn", "run dawn.play", "expect ana void 2", "remove bo", "undo", "remove bo"]
    write_file(
        hexenstein_cli,
        "tests/cast.play",
        "\n".join([*lines, "scenario Before it", "expect party void 1", "get bo name"]),
    )
    assert hexenstein_cli("check").endswith("4 passed, 0 failed")
    assert hexenstein_cli("get ana void") == "1"
    overwrite_meters(hexenstein_cli, "bo.json", void=None)
    assert "tests/cast.play:1: `cast` needs valid files. Fix actors/bo.json first." in hexenstein_cli.run_failing(
        "check tests"
    )


@pytest.mark.parametrize("path", ["empty", "missing.play", "missing.json", "blank.play", "titled.play"])
def test_a_path_with_nothing_to_check_fails(hexenstein_cli, path):
    (hexenstein_cli.root / "empty").mkdir()
    write_file(hexenstein_cli, "blank.play", "# Soon\n")
    write_file(hexenstein_cli, "titled.play", "scenario Soon\n")
    assert hexenstein_cli.run_failing(f"check {path}").endswith("0 passed, 1 failed")


def test_a_path_may_be_an_actor_file_the_settings_or_a_campaign(hexenstein_cli):
    overwrite_meters(hexenstein_cli, "bo.json", void=None)
    assert hexenstein_cli("check actors/ana.json gloam.toml table.json").startswith("3 valid files")
    assert "actors/bo.json" in hexenstein_cli.run_failing("check actors")
    hexenstein_cli.root = hexenstein_cli.root.parent
    assert hexenstein_cli.run_failing("check campaign").endswith("2 passed, 1 failed")


def test_actor_files_listed_individually_are_checked_against_each_other(hexenstein_cli):
    write_file(
        hexenstein_cli, "actors/copy.json", (hexenstein_cli.root / "actors/ana.json").read_text(encoding="utf-8")
    )
    assert "ana.json has the same id" in hexenstein_cli.run_failing("check actors/ana.json actors/copy.json")


def test_a_directory_is_searched_recursively_without_its_hidden_files(hexenstein_cli):
    drafts = hexenstein_cli.root / "drafts"
    for name in ("a.json", "nested/B.JSON", "nested/.c.json", ".hidden/d.json"):
        (drafts / name).parent.mkdir(parents=True, exist_ok=True)
        (drafts / name).write_bytes((hexenstein_cli.root / "actors/ana.json").read_bytes())
    report = json.loads(hexenstein_cli.run_failing("check drafts --json"))
    assert report["valid_files"] == 1
    assert {result["file"] for result in report["results"]} == {str(Path("drafts/a.json"))}


def test_parent_directory_argument_checks_the_whole_campaign(hexenstein_cli):
    overwrite_meters(hexenstein_cli, "bo.json", void=None)
    hexenstein_cli.root = hexenstein_cli.root.parent
    write_file(hexenstein_cli, "loose.play", "rules lens\nadvance 1h\n")
    output = hexenstein_cli.run_failing("check .")
    assert "actors/bo.json" in output
    assert output.endswith("3 passed, 1 failed")


def test_junit_report_does_not_overwrite_a_scenario(hexenstein_cli):
    expected_bytes = (hexenstein_cli.root / "tests/example.play").read_bytes()
    assert hexenstein_cli.run_line("check --junit tests/example.play").returncode == 2
    assert (hexenstein_cli.root / "tests/example.play").read_bytes() == expected_bytes


def test_user_text_is_escaped_in_junit_and_annotations(gloam):
    title = "<b>&\x1b[31m 100%, a::b ##[error]"
    write_file(gloam, "::a.play", f"rules hexenstein\nscenario Fine\nnew Ana\nscenario {title}\nexpect ana void 1\n")
    gloam.env |= {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": str(gloam.root.parent)}
    output = gloam.run_failing("check ::a.play --junit out/report.xml")
    (command,) = [line for line in output.splitlines() if line.startswith("::")]
    assert command.startswith("::error file=campaign/%3A%3Aa.play,line=5,title=<b>&")
    assert "100%25%2C a%3A%3Ab" in command
    assert "\x1b" not in output and "##[" not in output

    report = ElementTree.parse(gloam.root / "out/report.xml").getroot()
    assert (report.get("tests"), report.get("failures")) == ("2", "1")
    assert report.find(".//testcase[failure]").get("name").startswith("<b>&")


def test_json_report_lists_counts_and_unexercised_rules(hexenstein_cli):
    write_file(
        hexenstein_cli, "tests/example.play", "cast\nspend ana 1 aether\nrest ana short\nrefused spend bo 9 void\n"
    )
    response = json.loads(hexenstein_cli("check --json"))
    assert (response["passed"], response["failed"], response["valid_files"]) == (1, 0, 4)
    assert "gloom" in response["unexercised"]["hexenstein"]
    assert "short-rest" not in response["unexercised"]["hexenstein"]
    assert "gloom" in hexenstein_cli("check --unexercised")


def test_scenarios_that_fail_at_the_same_setup_line_each_count(hexenstein_cli):
    write_file(hexenstein_cli, "a.play", "rules hexenstein\nhit nobody 1\nscenario A\nnew Ana\nscenario B\nnew Bo\n")
    assert hexenstein_cli.run_failing("check a.play").endswith("0 passed, 2 failed")
