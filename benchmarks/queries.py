"""How long a command waits while another client runs a long query, and how queries scale."""

import select
from functools import partial
from statistics import median

from benchmarks.daemon import SPEND
from benchmarks.results import ResultRow, build_ratio_row, format_milliseconds

#: A command may wait for this fraction of a query's time, or else for MAX_WAIT_SECONDS.
MAX_WAIT_FRACTION, MAX_WAIT_SECONDS = 0.1, 0.01
QUERIES = {
    "log --limit 10000": "log --limit 10000",
    "recap": "recap --session 3",
    "replay": "replay --session 3 --house short_rest=2m",
    "chart": "chart --session 3",
    "status": "status all",
    "export": {"type": "export"},
}
BULK_ENTRY_COUNT = 25


def measure_queries(bench):
    """A command's longest wait during another client's query, and `why` after bulk commands."""
    gloam = bench.get_campaign(10_000, 100_000)
    # Otherwise the daemon would start with its daily backup, which occupies a core.
    gloam("backup")
    query_client, command_client = bench.connect_client(gloam), bench.connect_client(gloam)
    for name, query in QUERIES.items():
        yield _measure_wait(bench, name, query_client, lambda _, query=query: query, command_client, SPEND)

    gloam = bench.get_campaign(8, game="custom", name="odds")
    query_client, command_client = bench.connect_client(gloam), bench.connect_client(gloam)
    # Each expression is new, so that no result is cached.
    yield _measure_wait(
        bench,
        "odds",
        query_client,
        lambda index: f"odds ana {50 - index}d10kh40 --vs 200",
        command_client,
        "advance 1s",
    )

    campaigns = [_create_bulk_campaign(bench, actor_count) for actor_count in (10_000, 1_000)]
    for line in ("why table time", "why ana aether"):
        large, small = bench.time_fresh_servers(
            *(partial(bench.start_request_timer, gloam, line) for gloam in campaigns), rounds=30, batch_size=1
        )
        description = f"`{line}`, after {2 * BULK_ENTRY_COUNT} commands on 10,000 actors"
        yield build_ratio_row(1.2, description, large, "1,000 actors", small)


def _measure_wait(bench, name, query_client, get_query, command_client, command_line):
    """Return the row for the median of each run's longest wait, against the time that the query takes alone."""
    query_times, waits = [], []
    for index in range(bench.get_round_count(5)):
        query_times.append(query_client.time_request(get_query(2 * index)))
        query_client.send_frames(query_client.encode_request(get_query(2 * index + 1)))
        command_times = [command_client.time_change(command_line)]
        # A table sends far fewer commands than this.
        while not select.select([query_client.socket], [], [], 0.01)[0]:
            command_times.append(command_client.time_change(command_line))
        command_times.append(command_client.time_change(command_line))
        assert query_client.receive_frame().startswith(query_client.DONE)
        waits.append(max(command_times))
    wait, query_time = median(waits), median(query_times)
    return ResultRow(
        f"A command's longest wait during `{name}`",
        format_milliseconds(wait),
        f"the query {format_milliseconds(query_time)}",
        f"{wait / query_time:.2f}×",
        "a tenth, or 10 ms",
        wait / max(query_time * MAX_WAIT_FRACTION, MAX_WAIT_SECONDS),
    )


def _create_bulk_campaign(bench, actor_count):
    gloam = bench.get_campaign(actor_count, name="why")
    bench.execute_lines(gloam, ("spend all 1 aether", "rest all long") * BULK_ENTRY_COUNT)
    return gloam
