"""The Python API against a bare websocket client, and with no daemon."""

from functools import partial

import gloaming
from benchmarks.daemon import SPEND
from benchmarks.results import build_ratio_row, time_alternately, time_call

#: The number of rounds, by command line. The log's latest entries are those of the preceding line.
LINES = {SPEND: 200, "log": 50, "spend all 1 aether": 9, "log --limit 10": 9, "status all": 9}


def measure_api(bench):
    """`Client.run_line` with 1,000 actors, with a daemon and without."""
    served = bench.get_campaign(1_000, name="api")
    bench.execute_lines(served, ["set all aether.max 1000 --force", "set all aether 1000 --force"])
    wire_client, client = bench.connect_client(served), bench.enter_context(gloaming.connect(served.root))
    for line, round_count in LINES.items():
        seconds, wire_seconds = time_alternately(
            partial(time_call, client.run_line, line),
            partial(wire_client.time_request, line),
            rounds=bench.get_round_count(round_count),
        )
        yield build_ratio_row(None, f"Python API, `{line}`, daemon", seconds, "undecoded, by wire", wire_seconds)

    clients = [bench.enter_context(gloaming.connect(bench.get_campaign(count).root)) for count in (1_000, 8)]
    large, small = time_alternately(
        *(partial(time_call, client.run_line, SPEND) for client in clients), rounds=bench.get_round_count(20)
    )
    yield build_ratio_row(None, f"Python API, `{SPEND}`, no daemon", large, "8 actors", small)
