"""The time and memory of an old session's recap and of an early undo, with a long history after them."""

import subprocess
import time
from contextlib import suppress
from functools import partial
from itertools import cycle, islice

from benchmarks.daemon import read_status_kilobytes
from benchmarks.history import REPEATED_LINES, SESSION_LENGTH
from benchmarks.results import ResultRow, build_ratio_row, format_milliseconds
from tests.support.processes import GLOAM

ENTRY_COUNT = 200_000
MEMORY_GOAL_MEGABYTES = 200
SETUP_LINES = ("set ana flux.max 1000000 --force", "set ana flux 1000000 --force")
SPEND_FLUX = "spend ana 1 flux"
RECAP = "recap --session 1"


def measure_long_history(bench):
    """A recap and an undo at the start of 200,000 entries. It reads Linux's /proc."""
    session = [*REPEATED_LINES * (SESSION_LENGTH // len(REPEATED_LINES)), "end session"]
    campaigns = [_create_campaign(bench, "recap", session, count) for count in (ENTRY_COUNT, ENTRY_COUNT // 10)]
    large, small = bench.time_fresh_servers(
        *(partial(bench.start_request_timer, gloam, RECAP) for gloam in campaigns), rounds=5, batch_size=1
    )
    yield build_ratio_row(1.3, f"`{RECAP}` of {ENTRY_COUNT:,} entries", large, "a tenth of them", small)
    for gloam in campaigns:
        bench.connect_client(gloam).time_request(RECAP)
    large, small = (_read_peak_megabytes(gloam) for gloam in campaigns)
    yield build_ratio_row(1.3, "The daemon's peak memory after that", large, "the same", small, "{:.0f} MB".format)

    gloam = _create_campaign(bench, "undo", [SPEND_FLUX], 1 + ENTRY_COUNT)
    seconds = bench.connect_client(gloam).time_change(f"undo {gloam.first_number}")
    description = f"`undo` that changes each of {ENTRY_COUNT:,} later entries"
    # The daemon writes history/ and a backup before it exits.
    gloam.daemons[-1].process.terminate()
    yield _build_memory_row(f"{description}, daemon", gloam.daemons[-1].process, seconds)
    process = subprocess.Popen([GLOAM, "redo"], cwd=gloam.root, env=gloam.env, stdout=subprocess.DEVNULL)
    yield _build_memory_row("Its `redo`, no daemon", process)


def _create_campaign(bench, name, lines, entry_count):
    """Return the runner of a campaign that repeats `lines` for `entry_count` entries, from its `first_number`."""
    gloam = bench.get_campaign(8, name=f"{name}-{entry_count}")
    gloam.first_number = bench.execute_lines(gloam, SETUP_LINES) + 1
    bench.execute_lines(gloam, islice(cycle(lines), entry_count))
    return gloam


def _read_peak_megabytes(gloam):
    return read_status_kilobytes(gloam.daemons[-1].process.pid, "VmHWM") / 1024


def _build_memory_row(description, process, seconds=None):
    """Wait for `process`, and return the row for its peak memory. `seconds` defaults to the time of that wait."""
    start, megabytes, goal = time.perf_counter(), 0, f"under {MEMORY_GOAL_MEGABYTES} MB"
    # The peak that `wait4` reports would include this process's own.
    while process.poll() is None:
        with suppress(IndexError, ProcessLookupError):
            megabytes = read_status_kilobytes(process.pid, "VmHWM") / 1024
        time.sleep(0.005)
    assert process.returncode == 0
    duration = format_milliseconds(seconds or time.perf_counter() - start)
    return ResultRow(description, f"{megabytes:.0f} MB", f"in {duration}", "", goal, megabytes / MEMORY_GOAL_MEGABYTES)
