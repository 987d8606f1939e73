"""The wall clock, with the system time mocked."""

import json
import sqlite3
import time
from contextlib import closing
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from gloaming.campaign.request_handler import RequestHandler
from gloaming.engine.execution.inputs import GM
from gloaming.engine.verb import CommandEnvelope
from gloaming.rulesets import load_game
from gloaming.workspace.workspace import create_campaign, open_workspace
from tests.support.in_memory_campaign import InMemoryCampaign
from tests.support.processes import wait_until

BOSTON = "America/New_York", "[sun]\nlatitude = 42.36\nlongitude = -71.06"
SVALBARD = "Arctic/Longyearbyen", "[sun]\nlatitude = 78.22\nlongitude = 15.65"


class WallClockCampaign:
    """An on-disk campaign on the wall clock. Each command reopens it, as after a restart."""

    def __init__(self, root, monkeypatch, location, start):
        self.monkeypatch, self.zone = monkeypatch, ZoneInfo(location[0])
        self.set_system_time(start)
        self.paths = create_campaign(root, load_game("hexenstein"))
        self.paths.settings.write_text(
            f'rules = "hexenstein"\nclock = "wall"\ntimezone = "{location[0]}"\n{location[1]}'
        )
        self.call_harness("run_line", "new Ana --void 1 --aether 1")

    def set_system_time(self, local_time):
        """Make `time.time` return the ISO 8601 `local_time` in the campaign's time zone."""
        self.monkeypatch.setattr(time, "time", datetime.fromisoformat(local_time).replace(tzinfo=self.zone).timestamp)

    def call_harness(self, method, *arguments):
        """Open the campaign, and return the result of the InMemoryCampaign `method` called with `arguments`."""
        harness = InMemoryCampaign("hexenstein")
        with self.paths.create_lock(), open_workspace(self.paths) as workspace:
            harness.request_handler = RequestHandler(workspace.campaign)
            return getattr(harness, method)(*arguments)

    def get_fields(self, who, *fields):
        """Return the value of each of `fields` for the selector `who`."""
        return [self.call_harness("get_field", who, field) for field in fields]


@pytest.fixture
def create_wall_clock_campaign(tmp_path, monkeypatch):
    """A factory that takes a (time zone, sun settings) location and a start time."""
    return lambda location, start: WallClockCampaign(tmp_path, monkeypatch, location, start)


def test_gloom_arms_at_the_astronomical_sunset(create_wall_clock_campaign):
    # At midsummer the sun sets on Boston at about 20:25.
    campaign = create_wall_clock_campaign(BOSTON, "2027-06-21 15:00")
    campaign.set_system_time("2027-06-21 20:22")
    assert campaign.get_fields("table", "time", "phase") + campaign.get_fields("ana", "gloom") == ["20:22", "day", "no"]
    campaign.set_system_time("2027-06-21 20:27")
    assert campaign.get_fields("table", "phase") + campaign.get_fields("ana", "gloom") == ["night", "yes"]


def test_a_rest_moves_no_clock_and_advance_is_refused(create_wall_clock_campaign):
    campaign = create_wall_clock_campaign(BOSTON, "2027-06-21 15:00")
    campaign.call_harness("run_line", "spend ana 1 aether")
    campaign.call_harness("run_line", "rest ana long")
    assert campaign.get_fields("ana", "aether") + campaign.get_fields("table", "time") == ["1", "15:00"]
    assert "real time" in campaign.call_harness("run_refused", "advance 5m").message


def test_timers_count_elapsed_seconds_across_a_daylight_saving_change(create_wall_clock_campaign):
    campaign = create_wall_clock_campaign(("America/New_York", ""), "2027-03-14 01:58")
    campaign.call_harness("run_line", "hit ana 1 psyche")
    campaign.set_system_time("2027-03-14 03:02")
    assert campaign.get_fields("ana", "psyche") + campaign.get_fields("table", "time") == ["0", "03:02"]
    campaign.set_system_time("2027-03-14 03:03")
    assert campaign.get_fields("ana", "psyche") == ["1"]
    campaign.set_system_time("2027-03-14 05:59")
    assert campaign.get_fields("table", "phase") == ["night"]
    campaign.set_system_time("2027-03-14 06:00")
    assert campaign.get_fields("table", "phase") == ["day"]


def test_long_downtime_fires_all_due_events_in_order(create_wall_clock_campaign):
    campaign = create_wall_clock_campaign(BOSTON, "2027-06-21 15:00")
    campaign.call_harness("run_line", "spend ana 1 void")
    campaign.call_harness("run_line", "rest ana --start")
    campaign.set_system_time("2027-06-30 09:00")
    assert campaign.get_fields("ana", "void", "gloom") + campaign.get_fields("table", "day", "phase") == [
        "1",
        "no",
        "10",
        "day",
    ]


def test_gloom_does_not_arm_until_the_polar_day_ends(create_wall_clock_campaign):
    campaign = create_wall_clock_campaign(SVALBARD, "2027-06-21 23:30")
    campaign.set_system_time("2027-08-15 00:30")
    assert campaign.get_fields("table", "phase") + campaign.get_fields("ana", "gloom") == ["day", "no"]
    campaign.set_system_time("2027-12-21 12:00")
    assert campaign.get_fields("table", "phase") + campaign.get_fields("ana", "gloom") == ["night", "yes"]


def test_undo_keeps_the_time_of_a_corrected_system_clock(create_wall_clock_campaign):
    campaign = create_wall_clock_campaign(BOSTON, "2027-06-21 15:00")
    campaign.set_system_time("2027-06-21 16:00")
    campaign.call_harness("run_line", "spend ana 1 void")
    campaign.set_system_time("2027-06-21 15:30")
    campaign.call_harness("run_line", "undo")
    assert campaign.get_fields("table", "time") + campaign.get_fields("ana", "void") == ["15:30", "1"]


@pytest.mark.parametrize("wrong_time", ["2026-06-01T13:00", "2027-06-01T12:00", "2099-01-01T00:00", "1970-01-02T00:00"])
def test_timers_take_real_time_after_a_wrong_system_clock_is_corrected(create_wall_clock_campaign, wrong_time):
    campaign = create_wall_clock_campaign(BOSTON, "2026-06-01T12:00")
    campaign.set_system_time(wrong_time)
    campaign.call_harness("run_line", "spend ana 1 void")
    campaign.set_system_time("2026-06-01T12:01")
    campaign.call_harness("run_line", "set ana vitality.max 1")
    campaign.call_harness("run_line", "hit ana 4")
    assert campaign.get_fields("table", "day", "time") == ["1", "12:01"]
    for local_time, expected in (("2026-06-01T12:01:59", "0"), ("2026-06-01T12:02", "1")):
        campaign.set_system_time(local_time)
        assert campaign.get_fields("ana", "dead") == [expected]


def test_play_goes_on_after_the_wall_clock_was_started_in_1970(create_wall_clock_campaign):
    campaign = create_wall_clock_campaign(BOSTON, "1970-01-01T12:00")
    campaign.set_system_time("2026-06-01T15:00")
    campaign.call_harness("run_line", "spend ana 1 aether")
    assert campaign.get_fields("table", "day", "time") == ["1", "15:00"]


def test_undone_tick_leaves_a_timer_the_time_that_the_undo_reports(create_wall_clock_campaign):
    campaign = create_wall_clock_campaign(BOSTON, "2026-06-01T12:00")
    campaign.call_harness("run_line", "set ana vitality.max 1")
    campaign.call_harness("run_line", "hit ana 4")
    campaign.set_system_time("2026-06-01T12:00:01")
    tick_number = campaign.call_harness("run_line", "group ana mill").entry + 1
    campaign.set_system_time("2026-06-01T12:01:30")
    assert campaign.get_fields("ana", "dead") == ["1"]
    campaign.set_system_time("2026-06-01T12:03")
    campaign.call_harness("run_line", "new Bo")
    campaign.set_system_time("2026-06-01T12:05")
    assert "59s left" in repr(campaign.call_harness("run_line", f"undo {tick_number}").story)
    for local_time, expected in (("2026-06-01T12:05:58", "0"), ("2026-06-01T12:05:59", "1")):
        campaign.set_system_time(local_time)
        assert campaign.get_fields("ana", "dead") == [expected]


def test_switching_to_the_game_clock_keeps_the_time_of_day(create_wall_clock_campaign):
    campaign = create_wall_clock_campaign(BOSTON, "2027-06-21 21:00")
    campaign.paths.settings.write_text('rules = "hexenstein"')
    campaign.call_harness("run_line", "advance 5m")
    assert campaign.get_fields("table", "time", "day") == ["21:05", "1"]


def test_a_scenario_on_the_wall_clock_starts_at_noon_and_can_advance():
    harness = InMemoryCampaign("hexenstein")
    edits = [[["clock"], "wall"], [["timezone"], "Asia/Tokyo"]]
    harness.campaign.execute_command(CommandEnvelope(command={"type": "configure", "edits": edits}), GM)
    harness.run_line("advance --to sunset")
    assert harness.get_field("table", "time") == "18:00"


def test_daemon_fires_a_timer_without_a_client_request(hexenstein_cli):
    settings = 'rules = "hexenstein"\nclock = "wall"\ntimezone = "UTC"\nsun = "manual"\n[house]\ndeath_count = "1s"'
    (hexenstein_cli.root / "gloam.toml").write_text(settings)
    hexenstein_cli.start_daemon()
    hit_entry_number = json.loads(hexenstein_cli("hit bo 2 --json"))["entry"]
    with closing(sqlite3.connect(hexenstein_cli.root / ".gloam" / "journal.sqlite")) as journal:
        wait_until(lambda: journal.execute("SELECT 1 FROM entries WHERE number > ?", (hit_entry_number,)).fetchone())
    assert "The clock" in hexenstein_cli("log --limit 1")
    assert hexenstein_cli("get bo dead") == "1"
