"""The cost of triggers: those that do not fire, and many firings in one jump."""

import json
from functools import partial

from benchmarks.competitors import connect_baseline
from benchmarks.daemon import SPEND
from benchmarks.results import ResultRow, build_ratio_row, format_milliseconds, time_alternately, time_call
from tests.support.triggers import format_trigger

IDLE_TRIGGER_COUNT, TYPICAL_TRIGGER_COUNT = 100, 20
YEAR_GOAL_SECONDS = 0.1
#: None of these occurs in the timed commands, which spend Aether and pass less than an hour from noon.
IDLE_EVENTS = (
    "sunrise",
    "scene",
    "long-rest",
    "gained:dead",
    "lost:stable",
    "empty:aether",
    "at:03:{:02}",
    "every:{}d",
)
DAWN = format_trigger("dawn", on="sunrise", run=["spend party 1 supplies", "rest party long"])


def measure_triggers(bench):
    """Triggers that do not fire, and a year of a daily one."""
    idle_gloam, plain_gloam = (
        _create_campaign(bench, f"idle-{count}", _format_idle_triggers(count)) for count in (IDLE_TRIGGER_COUNT, 0)
    )
    for line in (SPEND, "advance 1s"):
        with_triggers, without = bench.time_fresh_servers(
            *(partial(_start_daemon_timer, bench, gloam, line) for gloam in (idle_gloam, plain_gloam))
        )
        description = f"`{line.split()[0]}`, {IDLE_TRIGGER_COUNT} triggers that do not fire"
        yield build_ratio_row(1.05, description, with_triggers, "no triggers", without)

    gloam = _create_campaign(bench, "typical", _format_idle_triggers(TYPICAL_TRIGGER_COUNT))
    seconds, baseline_seconds = bench.time_fresh_servers(
        partial(_start_daemon_timer, bench, gloam, SPEND), partial(_start_baseline_timer, bench, gloam)
    )
    description = f"Round trip, with history files and {TYPICAL_TRIGGER_COUNT} triggers"
    yield build_ratio_row(1.2, description, seconds, "baseline", baseline_seconds)

    client = bench.connect_client(_create_campaign(bench, "daily", f"[meters.supplies]\nmax = 1_000_000\n{DAWN}"))
    client.time_change("remove all,not:ana")
    client.time_change("new Hero --like ana --count 7")

    def time_jump(year_count):
        seconds = client.time_change(f"advance {year_count}y")
        assert f"dawn ×{365 * year_count} fired".encode() in client.response and b"refused" not in client.response
        client.wait_for_maintenance()
        return seconds

    year, decade = time_alternately(partial(time_jump, 1), partial(time_jump, 10), rounds=bench.get_round_count(9))
    description = "A jump of a year, with a daily trigger that spends and rests for 8 characters"
    yield ResultRow(description, format_milliseconds(year), "", "", "under 100 ms", year / YEAR_GOAL_SECONDS)
    yield build_ratio_row(12, "The same for ten years", decade, "one year", year)


def _format_idle_triggers(count):
    return "".join(
        format_trigger(f"t{index}", on=IDLE_EVENTS[index % 8].format(1 + index // 2), run=["rest party long"])
        for index in range(count)
    )


def _start_daemon_timer(bench, gloam, line):
    return partial(bench.connect_client(gloam).time_change, line)


def _start_baseline_timer(bench, gloam):
    baseline, client = connect_baseline(bench), bench.connect_client(gloam)
    return lambda: time_call(baseline.exchange_frame, client.encode_request(SPEND), b"{")


def _create_campaign(bench, name, settings):
    """Return a runner for the new campaign `name`, which has 8 actors and the TOML tables `settings`."""
    gloam = bench.get_campaign(8, name=f"triggers-{name}")
    with (gloam.root / "gloam.toml").open("a", encoding="utf-8") as file:
        file.write(settings)
    assert len(json.loads(gloam("triggers --json"))["value"]) == settings.count("[triggers.")
    return gloam
