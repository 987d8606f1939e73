"""Synchronization of the game clock with Foundry's world time."""

import math
from random import Random

import pytest

from tests.support.fake_tab import GM, NOON
from tests.support.processes import wait_until

HOUR, DAY = 3600, 86400


def list_verbs(tab):
    """Return the verb of every journal entry, queried through `tab`."""
    return [entry["verb"] for entry in tab.list_entries()]


def reconnect_tab(served_campaign, tab, seconds=0):
    """Close `tab`, and return a new tab whose world time is `seconds` later."""
    tab.socket.close()
    return served_campaign.connect_tab(time=tab.time + seconds, last_synced_time=tab.last_synced_time)


def test_pairing_adopts_the_world_date_and_fires_no_game_events(hexenstein):
    served_campaign = hexenstein()
    served_campaign.gloam("hit ana 4")
    tab = served_campaign.connect_tab(time=500_000 * DAY + 20 * HOUR)
    assert [tab.get_field(field) for field in ("table day", "table time", "ana unstable", "ana gloom")] == [
        500_001,
        "20:00",
        1,
        False,
    ]
    tab.run_line("undo")
    assert (tab.get_field("ana unstable"), tab.get_field("table day")) == (0, 500_001)


def test_tick_creates_an_entry_only_if_an_event_fires_and_no_event_fires_twice(hexenstein):
    tab = hexenstein().connect_tab()
    initial_verbs = list_verbs(tab)
    tab.move_clock(6 * HOUR - 1)
    assert (list_verbs(tab), tab.sync_frames[-1]["view"]["table"]["time"]) == (initial_verbs, "17:59")
    for seconds in (1, -HOUR, HOUR, 60):
        tab.move_clock(seconds)
        assert (list_verbs(tab), tab.get_field("table phase")) == ([*initial_verbs, "tick"], "night")
    assert not any(sync["time"] for sync in tab.sync_frames)


def test_undone_rest_stays_undone_after_ticks_and_a_reconnection(hexenstein):
    served_campaign = hexenstein()
    tab = served_campaign.connect_tab()
    tab.run_line("spend ana 2 aether")
    tab.run_line("rest party long")
    assert tab.time == NOON + 300
    for _ in range(100):
        tab.move_clock(1)
    stale_clock = {"time": tab.time + 1, "mark": tab.last_synced_time}
    tab.run_line("undo")
    tab.send_frame("clock", **stale_clock)
    tab = reconnect_tab(served_campaign, tab)
    assert (tab.time, tab.get_field("table time"), tab.get_field("ana aether")) == (NOON + 100, "12:01", 2)


def test_undoing_an_unrelated_entry_keeps_elapsed_world_time(hexenstein):
    tab = hexenstein().connect_tab()
    tab.run_line("spend ana 2 aether")
    tab.move_clock(HOUR)
    tab.run_line("undo")
    assert (tab.time, tab.get_field("table time")) == (NOON + HOUR, "13:00")


def test_clock_that_changed_while_disconnected_updates_the_other(hexenstein):
    served_campaign = hexenstein()
    tab = served_campaign.connect_tab()
    for line, seconds, time in (("advance 2h", 0, "14:00"), ("undo", 0, "12:00"), ("status", HOUR, "13:00")):
        tab.socket.close()
        served_campaign.gloam(line)
        tab = reconnect_tab(served_campaign, tab, seconds)
        assert (tab.get_field("table time"), f"{tab.time // HOUR}:00") == (time, time)


@pytest.mark.parametrize(
    ("seconds", "choice", "day", "gloom"),
    [
        (3 * DAY, "play", 4, True),
        (3 * DAY, "date", 4, False),
        (3 * DAY, "back", 1, False),
        (-2 * DAY, "date", -1, False),
    ],
)
def test_jump_of_more_than_a_day_prompts_the_gm(hexenstein, seconds, choice, day, gloom):
    served_campaign = hexenstein()
    tab = served_campaign.connect_tab()
    tab.move_clock(seconds)
    tab = reconnect_tab(served_campaign, tab)
    assert (tab.get_field("table day"), "play" in tab.sync_status["questions"][0]["choices"]) == (1, seconds > 0)
    tab.resolve_conflict(choice)
    assert (tab.get_field("table day"), tab.get_field("ana gloom"), tab.sync_status["questions"]) == (day, gloom, [])
    assert tab.time == (day - 1) * DAY + NOON


def test_jump_prompts_the_gm_if_it_would_kill_a_pc_but_not_an_npc(hexenstein):
    tab = hexenstein().connect_tab()
    tab.run_line("hit goblin 3")
    tab.move_clock(HOUR)
    tab.run_line("hit ana 4")
    tab.move_clock(HOUR)
    assert "Ana would die" in tab.sync_status["questions"][0]["text"]
    assert (tab.get_field("goblin dead"), tab.get_field("ana dead")) == (1, 0)
    tab.resolve_conflict("play")
    assert tab.get_field("ana dead") == 1


def test_jump_over_the_limit_is_rejected_and_can_be_reverted(hexenstein):
    tab = hexenstein().connect_tab()
    tab.move_clock(5000 * 365 * DAY)
    assert tab.resolve_conflict("play")["code"] == "limit"
    tab.run_line("spend ana 1 aether")
    tab.resolve_conflict("back")
    assert tab.time == NOON


def test_calendaria_sun_hours_set_the_phase_even_when_they_cross_the_current_time(hexenstein):
    tab = hexenstein('sun = "calendaria"').connect_tab(sun=[5.5, 20.25])
    tab.run_line("advance --to sunset")
    assert (tab.time, tab.get_field("table phase")) == (20.25 * HOUR, "night")
    tab.sun = [5.25, 20.5]
    tab.move_clock(9 * HOUR + 60)
    assert (tab.get_field("table time"), tab.get_field("table phase")) == ("05:16", "day")


def test_wall_clock_neither_reads_nor_writes_world_time(hexenstein):
    tab = hexenstein('clock = "wall"\ntimezone = "UTC"').connect_tab(time=900 * DAY)
    tab.move_clock(3 * DAY)
    tab.run_line("rest party long")
    assert (tab.get_field("table day") < 3, tab.sync_status["questions"], tab.time) == (True, [], 903 * DAY)


def test_undoing_a_rest_subtracts_only_its_own_duration(hexenstein):
    tab = hexenstein().connect_tab(time=8 * HOUR)
    tab.run_line("rest party long")
    tab.move_clock(9 * HOUR)
    summary = tab.run_line("undo")["story"]
    assert (tab.time, tab.get_field("table time")) == (17 * HOUR, "17:00")
    assert summary["lines"][-1]["parts"] == ["Time day 1 17:05→day 1 17:00"]
    tab.run_line("redo")
    assert (tab.time, tab.get_field("table time")) == (17 * HOUR + 300, "17:05")


def test_correcting_a_rest_shifts_the_world_time_recorded_in_later_entries(hexenstein):
    tab = hexenstein().connect_tab()
    rest_number = tab.run_line("rest party long")["entry"]
    for _ in range(2):
        tab.move_clock(4 * HOUR)
        tab.run_line("spend ana 1 aether")
    tab.run_line(f"amend {rest_number} rest party short")
    assert (tab.time, tab.get_field("table time")) == (20 * HOUR + 60, "20:01")
    tab.run_line(f"undo {rest_number}")
    assert (tab.time, tab.get_field("table time"), tab.get_field("table phase")) == (20 * HOUR, "20:00", "night")


def test_unjournalled_world_time_persists_after_a_kill_and_an_offline_undo(hexenstein):
    served_campaign = hexenstein()
    tab = served_campaign.connect_tab()
    tab.run_line("rest party long")
    tab.move_clock(HOUR)
    served_campaign.daemon.kill()
    assert served_campaign.gloam("get table time") == "13:05"
    served_campaign.gloam("undo")
    assert served_campaign.gloam("get table time") == "13:00"
    served_campaign.gloam("spend ana 1 aether")
    served_campaign.restart_daemon()
    tab = reconnect_tab(served_campaign, tab)
    assert (tab.time, tab.get_field("table time")) == (NOON + HOUR, "13:00")


def test_countdown_includes_unjournalled_world_time(hexenstein):
    served_campaign = hexenstein()
    tab, panel = served_campaign.connect_tab(), served_campaign.connect_cli()
    tab.run_line("rest ana --start")
    panel.send_frame("subscribe")
    tab.move_clock(HOUR + 70)
    served_campaign.restart_daemon()
    restarted_panel = served_campaign.connect_cli()
    restarted_panel.send_frame("subscribe")
    assert "Long Rest in 3m50s" in " ".join(served_campaign.gloam("status").split())
    for view in (tab.sync_frames[-1]["view"], restarted_panel.receive_frame()):
        (countdown,) = view["actors"][0]["countdowns"]
        assert (view["table"]["time"], countdown["due"] - view["table"]["now"]) == ("13:01", 230)


@pytest.mark.parametrize("is_connected", [True, False], ids=["connected", "disconnected"])
@pytest.mark.parametrize(("choice", "expected_days"), [("play", 3), ("date", 3), ("back", 0)])
def test_jump_and_its_prompt_persist_after_a_rest(hexenstein, is_connected, choice, expected_days):
    served_campaign = hexenstein()
    tab = served_campaign.connect_tab()
    tab.move_clock(3 * DAY)
    if is_connected:
        tab.run_line("rest ana long")
    else:
        served_campaign.restart_daemon()
        served_campaign.gloam("rest ana long")
        tab = reconnect_tab(served_campaign, tab)
    assert tab.time == NOON + 3 * DAY + 300
    assert tab.sync_status["questions"][0]["text"] == "Foundry's clock went forward 3d."
    tab.resolve_conflict(choice)
    assert (tab.time, tab.get_field("table day")) == (NOON + expected_days * DAY + 300, expected_days + 1)
    assert (tab.get_field("table time"), tab.sync_status["questions"]) == ("12:05", [])


def test_changes_to_both_clocks_while_disconnected_are_summed(hexenstein):
    served_campaign = hexenstein()
    tab = served_campaign.connect_tab()
    for line, expected_time in (("advance 2h", "15:00"), ("undo", "14:00")):
        tab.socket.close()
        served_campaign.gloam(line)
        tab = reconnect_tab(served_campaign, tab, HOUR)
        assert (tab.get_field("table time"), f"{tab.time // HOUR}:00") == (expected_time, expected_time)


def test_pairing_the_same_world_again_keeps_the_time_of_a_scripted_rest(hexenstein):
    served_campaign = hexenstein()
    tab = served_campaign.connect_tab()
    tab.socket.close()
    served_campaign.gloam("rest party long")
    served_campaign.issue_token()
    assert reconnect_tab(served_campaign, tab).time == NOON + 300


def test_declared_sunset_at_night_reports_no_change_of_phase(hexenstein):
    tab = hexenstein().connect_tab(time=0)
    assert tab.get_field("table phase") == "night"
    assert "→night" not in str(tab.run_line("sunset")["story"])
    assert (tab.get_field("table phase"), tab.get_field("ana gloom")) == ("night", True)
    assert "night→day" in str(tab.run_line("sunrise")["story"])


def test_calendaria_advance_to_sunset_always_reaches_night(hexenstein):
    tab, random = hexenstein('sun = "calendaria"').connect_tab(sun=[6, 18]), Random(19)
    for day in range(1, 41):
        tab.sun = [6, random.choice([18, 17.5, random.uniform(16, 21)])]
        start_second = random.randrange(7 * HOUR, 15 * HOUR, 60)
        tab.move_clock(day * DAY - tab.time)
        tab.move_clock(start_second)
        assert tab.get_field("table phase") == "day"
        start_hour = start_second // HOUR + start_second % HOUR // 60 / 60
        tab.move_clock(math.floor((tab.sun[1] - start_hour) * HOUR))
        assert tab.get_field("table phase") == "night", (start_hour, tab.sun)


def test_switching_from_the_wall_clock_adopts_the_world_date(hexenstein):
    served_campaign = hexenstein('clock = "wall"\ntimezone = "UTC"')
    tab = served_campaign.connect_tab(time=900 * DAY)
    (served_campaign.gloam.root / "gloam.toml").write_text('rules = "hexenstein"\n', encoding="utf-8")
    wait_until(lambda: tab.get_field("table day") == 901)
    assert tab.time == 900 * DAY


def test_same_world_at_another_origin_keeps_time_advanced_by_a_script(hexenstein):
    served_campaign = hexenstein()
    last_synced_time = served_campaign.connect_tab().last_synced_time
    served_campaign.close()
    served_campaign.gloam("advance 8h")
    served_campaign.issue_token()
    tab = served_campaign.open_connection("http://gm-laptop:30000", foundry={"world": "mill", "user": GM})
    tab.world_snapshot, tab.last_synced_time = {"documents": []}, last_synced_time
    tab.process_pending_frames()
    assert (tab.get_field("table time"), tab.time) == ("20:00", 20 * HOUR)


def test_lethal_jump_prompt_stays_open_after_the_pc_is_healed(hexenstein):
    tab = hexenstein().connect_tab()
    tab.run_line("hit ana 4")
    tab.move_clock(8 * HOUR)
    tab.run_line("heal ana 1")
    tab.run_line("rest ana short")
    tab.resolve_conflict("back")
    assert (tab.get_field("table time"), tab.time) == ("12:01", NOON + 60)


def test_offline_advance_equal_to_the_world_time_change_is_still_applied(hexenstein):
    served_campaign = hexenstein()
    tab = served_campaign.connect_tab()
    tab.socket.close()
    served_campaign.gloam("advance 1h")
    tab = reconnect_tab(served_campaign, tab, HOUR)
    assert tab.time == 14 * HOUR
    tab.socket.close()
    served_campaign.gloam("undo")
    served_campaign.gloam("spend ana 1 aether")
    tab = reconnect_tab(served_campaign, tab)
    assert (tab.get_field("table time"), tab.time) == ("13:00", 13 * HOUR)
