"""Triggers in gloam.toml: their errors and order, and their firing from files, scenarios and the wall clock."""

import json
import re
import time
import tomllib
from datetime import datetime
from zoneinfo import ZoneInfo

import jsonschema
import pytest

from gloaming.engine.events import TriggerEvent
from gloaming.rulesets import list_game_names
from gloaming.scenarios.parser import parse_script
from gloaming.scenarios.runner import run_scenarios
from tests.support.on_disk_campaign import OnDiskCampaign
from tests.support.processes import wait_until
from tests.support.triggers import create_triggered_campaign, format_trigger, list_fired_names

HEADER = 'rules = "hexenstein"\n[conditions.marked]\nstacks = true\n'
DAWN = format_trigger("dawn", on="sunrise", run=["apply party marked"])


@pytest.fixture
def campaign(gloam):
    """A Hexenstein campaign with Ana, and the trigger DAWN."""
    with OnDiskCampaign(gloam.root, "hexenstein") as harness:
        harness.paths.settings.write_text(HEADER + DAWN, encoding="utf-8")
        harness.run_line("new Ana --vitality 4 --psyche 3")
        yield harness


@pytest.mark.parametrize(
    ("table", "line_number", "expected"),
    [
        ('on = "sunrize"', 9, "There is no event called 'sunrize'. Did you mean sunrise"),
        ('on = "gained:unstabel"', 9, "Did you mean unstable"),
        ('on = "empty:mana"', 9, "There is no meter called 'mana'"),
        ('on = "at:25:00"', 9, "is not a time of day"),
        ('on = "every:0s"', 9, "at least 1s"),
        ("run = []", 8, "the field `on` is missing"),
        ('on = "scene"\nnotfy = "staff"', 10, "notfy"),
        ('on = "scene"\nnotify = "json://127.0.0.1/secret"', 10, "A URL is a secret"),
        ('on = "scene"\nwho = "selected"', 10, "cannot select 'selected'"),
        ('on = "scene"\nrun = "sunset"', 10, "expected a list"),
        ('on = "scene"\nrun = [\n"sunset",\n"reest party long",\n]', 12, "Did you mean rest"),
        ('on = "scene"\nrun = ["advance 1h"]', 10, "never moves the clock"),
        ('on = "scene"\nrun = ["undo"]', 10, "cannot use `undo`"),
        ('on = "scene"\nrun = ["import cast.csv"]', 10, "cannot use `import`"),
        ('on = "scene"\nrun = ["status"]', 10, "changes nothing"),
        ('on = "scene"\nrun = ["sunset --dice 1"]', 10, "neither --dice"),
        ('on = "scene"\nrun = ["clear party chiled"]', 10, "There is no condition called 'chiled'"),
        ('on = "scene"\nrun = ["hit has:chiled 1"]', 10, "There is no condition called 'chiled'"),
        ('on = "scene"\nrun = ["spend party 1 mana"]', 10, "There is no meter called 'mana'"),
    ],
)
def test_an_invalid_trigger_is_reported_by_line_and_the_last_settings_stay(campaign, table, line_number, expected):
    campaign.paths.settings.write_text(f"{HEADER}{DAWN}[triggers.other]\n{table}\n", encoding="utf-8")
    response = campaign.run_line("advance 1d")
    assert re.match(rf"gloam.toml:{line_number}: triggers.other.*{re.escape(expected)}", response.warnings[0])
    assert list_fired_names(response) == ["dawn"]


def test_file_order_survives_an_insertion_a_move_and_an_undo(campaign):
    tables = {name: format_trigger(name, on="scene") for name in "abc"}
    for names in ("ac", "abc", "cab", "cb"):
        campaign.paths.settings.write_text(HEADER + "".join(map(tables.get, names)), encoding="utf-8")
        response = campaign.run_line("end scene")
        assert list_fired_names(response) == list(names)
    entry_count = campaign.run_line(f"undo {response.entry - 1}").entry
    assert list(tomllib.loads(campaign.paths.settings.read_text(encoding="utf-8"))["triggers"]) == list("cab")
    with campaign.paths.settings.open("a", encoding="utf-8") as file:
        file.write("# A comment\n")
    response = campaign.run_line("end scene")
    assert (list_fired_names(response), response.entry) == (list("cab"), entry_count + 1)


def test_a_file_edit_fires_triggers_and_an_import_does_not(campaign):
    medic = format_trigger("medic", on="gained:unstable", run=["hit event:who 1 psyche"])
    campaign.paths.settings.write_text(HEADER + DAWN + medic, encoding="utf-8")
    campaign.edit_document("table", now=2 * 86_400)
    assert campaign.get_field("ana", "marked") == "1"
    campaign.edit_document("ana", meters__vitality__value=0)
    assert campaign.run_line("why ana psyche").value["entries"][-1].triggers == ["medic"]
    exported_text = json.dumps(campaign.export_actors())
    campaign.run_line("heal ana 1")
    campaign.import_text(exported_text, "export.json")
    assert (campaign.get_field("ana", "unstable"), campaign.get_field("ana", "psyche")) == ("1", "2")


@pytest.mark.parametrize("game", list_game_names())
def test_the_commented_example_is_valid_and_matches_the_schema(tmp_path, game):
    campaign = OnDiskCampaign(tmp_path, game)
    text = re.sub(r"(?m)^# (\[triggers|on =|run =)", r"\1", campaign.paths.settings.read_text(encoding="utf-8"))
    campaign.paths.settings.write_text(text, encoding="utf-8")
    assert list_fired_names(campaign.run_line("end session")) == ["tidy-up"]
    jsonschema.validate(tomllib.loads(text), json.loads((tmp_path / ".schemas/settings.json").read_bytes()))


def test_check_reports_an_invalid_trigger_and_lists_unexercised_ones(campaign, gloam):
    (campaign.paths.tests / "dawn.play").write_text("cast\nadvance 1d\nexpect ana marked 1\n", encoding="utf-8")
    campaign.paths.settings.write_text(HEADER + DAWN + format_trigger("rare", on="lost:dead"), encoding="utf-8")
    assert "No scenario fired these triggers of gloam.toml: rare\n" in gloam("check --unexercised")
    campaign.paths.settings.write_text(HEADER + format_trigger("dawn", on="dusk"), encoding="utf-8")
    assert "gloam.toml:6: triggers.dawn.on: There is no event called 'dusk'" in gloam.run_failing("check")


def test_an_exported_scenario_repeats_the_dice_of_triggers():
    harness = create_triggered_campaign("lens", format_trigger("dawn", on="sunrise", run=["rest party"]), seed=5)
    first_number = harness.run_line("set party body 0").entry
    for line in ("advance 1d", "set party mind 0", "rest ana", "advance 2d"):
        harness.run_line(line)
    text = "\n".join(widget.text for widget in harness.run_line(f"log --as-test --after {first_number - 1}").widgets)
    assert (text.count("\nscenario "), text.count("\ntrigger-dice "), "No command line" in text) == (1, 2, False)
    assert [result.failure for result in run_scenarios(parse_script(text, "log.play"))] == [""]
    for faces, expected in (("99,", "gave 99 to a die that lacks it"), ("1," * 200, "rolled fewer dice")):
        script = parse_script(text.replace("trigger-dice ", f"trigger-dice {faces}", 1), "log.play")
        assert expected in next(run_scenarios(script)).failure


def list_firing_times(campaign, name):
    """Return the local time in Berlin of each firing of the trigger `name` in `campaign`."""
    with campaign.open_campaign() as opened:
        events = [event for entry in opened.journal.read_since(1) for event in entry.events]
        times = [event.time for event in events if isinstance(event, TriggerEvent) and event.trigger == name]
        epoch = opened.state.table.epoch
    return [f"{datetime.fromtimestamp(epoch + second, ZoneInfo('Europe/Berlin')):%d %H:%M}" for second in times]


def test_on_the_wall_clock_a_time_of_day_is_local_and_an_interval_counts_from_midnight(campaign, monkeypatch):
    start = datetime(2027, 3, 26, 14, 37, tzinfo=ZoneInfo("Europe/Berlin")).timestamp()
    monkeypatch.setattr(time, "time", lambda: start)
    triggers = format_trigger("bell", on="at:09:00") + format_trigger("watch", on="every:18h")
    campaign.paths.settings.write_text(f'clock = "wall"\ntimezone = "Europe/Berlin"\n{HEADER}{triggers}', "utf-8")
    campaign.run_line("status")
    monkeypatch.setattr(time, "time", lambda: start + 2 * 86_400)
    campaign.run_line("status")
    assert list_firing_times(campaign, "bell") == ["27 09:00", "28 09:00"]
    assert list_firing_times(campaign, "watch") == ["26 18:00", "27 12:00", "28 07:00"]


def test_a_daemon_on_the_wall_clock_fires_an_interval_by_itself(campaign, gloam):
    trigger = format_trigger("pulse", on="every:1s", run=["apply ana marked"])
    campaign.paths.settings.write_text(f'clock = "wall"\ntimezone = "UTC"\n{HEADER}{trigger}', encoding="utf-8")
    gloam.start_daemon()
    wait_until(lambda: campaign.read_document("ana")["conditions"].get("marked", 0) >= 3)
