"""The daemon against the baseline and boardgame.io."""

import time
from functools import partial
from pathlib import Path

from benchmarks.competitors import BoardgameClient, connect_baseline
from benchmarks.results import ResultRow, build_ratio_row, build_speedup_row, time_alternately, time_call

SPEND = "spend ana 1 aether"
IDLE_SECONDS = 5
#: The fraction of one core below which a process counts as idle.
IDLE_CPU_FRACTION = 0.001


def measure_round_trip(bench):
    """One command's round trip."""
    sizes = (8, 0), (1_000, 0), (10_000, 100_000)
    campaigns = [bench.get_campaign(*size) for size in sizes]
    for gloam in campaigns:
        bench.start_daemon(gloam)
    clients, baseline = [bench.connect_client(gloam) for gloam in campaigns], connect_baseline(bench)
    small, gloaming_value, large, baseline_seconds = time_alternately(
        *(partial(client.time_change, SPEND) for client in clients),
        lambda: time_call(baseline.exchange_frame, clients[0].encode_request(SPEND), b"{"),
        rounds=bench.get_round_count(60),
        batch_size=25,
    )
    yield build_ratio_row(2, "Round trip, 8 actors", small, "baseline", baseline_seconds)
    yield build_ratio_row(2, "Round trip, 1,000 actors", gloaming_value, "baseline", baseline_seconds)
    yield build_ratio_row(1.2, "Round trip, 10,000 actors and 100,000 entries", large, "8 actors", small)

    peer = BoardgameClient(bench, 1_000)
    client, move = bench.connect_client(campaigns[1]), partial(peer.time_move, "spend")
    gloaming_value, peer_value = time_alternately(
        partial(client.time_change, SPEND), move, rounds=bench.get_round_count(10), batch_size=20
    )
    yield build_speedup_row(10, "Round trip, 1,000 actors", gloaming_value, f"{peer.name} in memory", peer_value)

    # boardgame.io's response is the new state, and Gloaming's update follows its response, so this is fairer.
    client.time_subscription()
    gloaming_value, peer_value = time_alternately(
        partial(_time_spend_and_update, client), move, rounds=bench.get_round_count(10), batch_size=20
    )
    yield build_speedup_row(
        10, "Round trip and the new view, 1,000 actors", gloaming_value, f"{peer.name} in memory", peer_value
    )


def measure_bulk_commands(bench):
    """A Long Rest and a clear of 1,000 actors."""
    gloam = bench.get_campaign(1_000, name="bulk")
    peer, client = BoardgameClient(bench, 1_000), bench.connect_client(gloam)

    def time_after_setup(setup_line, line):
        client.time_change(setup_line)
        client.wait_for_maintenance()
        seconds = client.time_change(line)
        client.wait_for_maintenance()
        return seconds

    rest, clear, peer_value = time_alternately(
        partial(time_after_setup, "spend all 1 aether", "rest all long"),
        partial(time_after_setup, "apply all marked --custom", "clear all --all"),
        lambda: peer.time_move("bulk", peer.move_count % 4),
        rounds=bench.get_round_count(25),
    )
    yield build_speedup_row(2, "Long Rest of 1,000 actors", rest, f"{peer.name} in memory", peer_value)
    yield build_speedup_row(2, "Clear of 1,000 actors", clear, f"{peer.name} in memory", peer_value)


def measure_footprint(bench):
    """Memory after some play, and idle CPU use. It reads Linux's /proc."""
    gloam = bench.get_campaign(1_000)
    peer = BoardgameClient(bench, 1_000, files=True)
    client = bench.connect_client(gloam)
    client.time_subscription()
    time_alternately(
        partial(_time_spend_and_update, client), partial(peer.time_move, "spend"), rounds=bench.get_round_count(100)
    )
    pids = gloam.daemons[-1].process.pid, peer.process.pid
    gloaming_value, peer_value = (read_status_kilobytes(pid, "VmRSS") for pid in pids)
    yield build_ratio_row(
        0.5,
        "Memory, 1,000 actors",
        gloaming_value,
        f"{peer.name} with files",
        peer_value,
        lambda kb: f"{kb / 1024:.0f} MB",
    )

    time.sleep(1)  # The files are written once the daemon is idle.
    before = list(map(_read_cpu_seconds, pids))
    time.sleep(IDLE_SECONDS)
    gloaming_value, peer_value = (
        (_read_cpu_seconds(pid) - initial_seconds) / IDLE_SECONDS
        for pid, initial_seconds in zip(pids, before, strict=True)
    )
    goal = f"under {IDLE_CPU_FRACTION:.1%}"
    yield ResultRow(
        "An idle daemon",
        f"{gloaming_value:.2%} of a core",
        f"{peer.name} {peer_value:.2%}",
        "",
        goal,
        gloaming_value / IDLE_CPU_FRACTION,
    )


def _time_spend_and_update(client):
    return client.time_change(SPEND) + time_call(client.receive_frame)


def read_status_kilobytes(pid, field):
    return int(Path(f"/proc/{pid}/status").read_text().partition(f"{field}:")[2].split()[0])


def _read_cpu_seconds(pid):
    return sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9
