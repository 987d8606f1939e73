"""Advancing the game clock, and parsing durations."""

from contextlib import suppress
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gloaming.engine.execution.inputs import GM
from gloaming.engine.time import timer_queue
from gloaming.engine.time.durations import format_duration, parse_duration
from gloaming.engine.verb import CommandEnvelope
from gloaming.errors import CommandRefusedError
from gloaming.rulesets import list_game_names
from tests.support.in_memory_campaign import InMemoryCampaign
from tests.support.random_commands import generate_line, list_setup_lines

ADVANCE_STEP = {"order": {"command": {"type": "advance", "duration": "20m"}}}


@pytest.mark.parametrize("game", list_game_names())
@pytest.mark.parametrize("seed", range(6))
def test_one_long_jump_equals_many_short_steps(game, seed):
    """A step of 20 minutes skips no day, and at most a few periods of a repeating timer."""
    harness, choose = InMemoryCampaign(game, *list_setup_lines(game), seed=seed), Random(seed).choice
    for _ in range(40):
        with suppress(CommandRefusedError):
            harness.run_line(generate_line(game, choose))
    harness.run_line("advance 6d7h")
    expected_entities = harness.get_entities()
    harness.run_line("undo")
    harness.campaign.execute_command(CommandEnvelope(command={"type": "run", "steps": [ADVANCE_STEP] * 453}), GM)
    assert harness.get_entities() == expected_entities


@pytest.mark.parametrize("duration", ["7m", "13h", "2d"])
def test_repeating_timer_keeps_its_phase_across_skipped_days(duration):
    harness = InMemoryCampaign(
        "hexenstein", f"house long_rest {duration}", "new Ana --void 1", "rest ana --start", "advance 100y"
    )
    due = harness.get_entities()[harness.get_actor_id("Ana")].timers["long-rest"]
    assert (due - parse_duration("12h")) % parse_duration(duration) == 0
    assert 0 < due - harness.get_entities()[":table"].now <= parse_duration(duration)


def test_a_hundred_years_fire_no_more_timers_than_a_week(monkeypatch):
    harness = InMemoryCampaign(
        "hexenstein", "new Sleeper --void 1 --count 1000", "spend all 1 void", "rest all --start"
    )
    calls, fire_timer = [], timer_queue._fire_timer
    monkeypatch.setattr(timer_queue, "_fire_timer", lambda *arguments: calls.append(1) or fire_timer(*arguments))
    harness.run_line("advance 7d -n")
    week_call_count = len(calls)
    calls.clear()
    harness.run_line("advance 100y")
    assert 0 < len(calls) <= week_call_count
    assert harness.get_field("table", "day") == "36501"
    assert harness.get_field("sleeper 1000", "void") == "1"


def test_distant_timer_fires_within_a_skipped_interval():
    harness = InMemoryCampaign("hexenstein", "house psyche_recovery 40d", "new Ana", "hit ana 1 psyche")
    harness.run_line("advance 39d23h")
    assert harness.get_field("ana", "psyche") == "0"
    harness.run_line("undo")
    harness.run_line("advance 1y")
    assert harness.get_field("ana", "psyche") == "1"


def test_external_clock_creates_an_entry_only_when_an_event_fires():
    harness = InMemoryCampaign("hexenstein", "new Ana")
    campaign = harness.campaign
    campaign.clock = parse_duration("17h")
    assert campaign.commit_tick() is None
    assert harness.get_field("table", "time") == "17:00"
    assert harness.run_line("clear ana --all").entry is None
    campaign.clock = parse_duration("18h")
    assert harness.run_line("get ana gloom").story.headline == ""
    assert campaign.journal.get_entry(2).sender.key == "clock"
    assert harness.get_field("ana", "gloom") == "yes"


@pytest.mark.parametrize(("text", "duration"), [("90s", 90), ("1H 30M", 5400), ("1.5h", 5400), ("3d", 259200)])
def test_duration_parses_and_round_trips(text, duration):
    assert parse_duration(text) == duration == parse_duration(format_duration(duration))


@pytest.mark.parametrize("text", ["", "5", "-5m", "5mm", "0.5s", "soon", "1001y", "9" * 400 + "d"])
def test_invalid_duration_is_refused(text):
    with pytest.raises(CommandRefusedError):
        parse_duration(text)


@given(st.text("0123456789.smhdwy -+eµ", max_size=12) | st.text(max_size=6))
def test_arbitrary_duration_round_trips_or_is_refused(text):
    with suppress(CommandRefusedError):
        assert parse_duration(format_duration(parse_duration(text))) == parse_duration(text)
