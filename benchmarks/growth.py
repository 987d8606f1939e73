"""Operations on a large campaign, against one a tenth of its size."""

import json
import time
from contextlib import closing
from functools import partial
from itertools import count

from benchmarks.daemon import SPEND
from benchmarks.environment import stop_process
from benchmarks.results import build_rate_row, build_ratio_row, time_alternately, time_call
from benchmarks.verbs import ONE_ACTOR, WHOLE_CAMPAIGN
from benchmarks.wire_client import DaemonClient

SIZES = (1_000, 10_000), (10_000, 100_000)
#: Without a daemon, each call must look at every actor file for an edit.
NO_DAEMON = 1.3
EDIT_SECONDS = 0.5
REPLAYED_ENTRY_COUNT = 1_000

_unique_numbers = count()


def measure_scaling(bench):
    """Start-up, sync, files and history at 10,000 actors and 100,000 entries, against a tenth of that.

    The minimum time of each size is used, since the slow operations get few rounds.
    """
    campaigns = [bench.get_campaign(*size) for size in SIZES]
    rows = []

    def compare_sizes(limit, description, action, rounds, subjects=campaigns):
        timers = (partial(action, subject) for subject in subjects)
        times = time_alternately(*timers, rounds=bench.get_round_count(rounds), aggregate=min, warm_up=False)
        rows.append(
            build_ratio_row(limit, f"Ten times the size: {description}", times[1], "a tenth of the size", times[0])
        )
        return times[1]

    def compare_requests(limit, description, action, rounds, subjects=campaigns):
        return compare_sizes(limit, description, action, rounds, [bench.connect_client(gloam) for gloam in subjects])

    compare_sizes(NO_DAEMON, "`gloam spend`, no daemon", lambda gloam: time_call(gloam, SPEND), 15)
    compare_sizes(WHOLE_CAMPAIGN, "start-up, to the first answer", partial(_time_startup, bench), 2)
    for gloam in campaigns:
        bench.connect_client(gloam).wait_for_maintenance()
    compare_sizes(WHOLE_CAMPAIGN, "first sync", partial(_time_handshake, subscribe=True), 1)
    compare_sizes(WHOLE_CAMPAIGN, "reconnecting a screen", partial(_time_handshake, subscribe=True), 2)
    compare_sizes(ONE_ACTOR, "reconnecting a script", _time_handshake, 25)
    compare_sizes(WHOLE_CAMPAIGN, "`gloam status`", lambda gloam: time_call(gloam, "status"), 2)
    for line in ("log", "log ana", "why ana marked"):
        compare_requests(ONE_ACTOR, f"`{line}`", partial(DaemonClient.time_request, line=line), 40)
    compare_requests(ONE_ACTOR, "`undo`", partial(_time_correction, "undo {}", 0), 15)
    compare_requests(
        ONE_ACTOR, "`amend`, 10 entries back", partial(_time_correction, "amend {} spend ana 2 aether", 10), 9
    )
    correction_seconds = compare_requests(
        ONE_ACTOR,
        f"`undo`, {REPLAYED_ENTRY_COUNT:,} entries back",
        partial(_time_correction, "undo {}", REPLAYED_ENTRY_COUNT),
        2,
    )
    rows.append(build_rate_row(5_000, "Entries run again by a correction", REPLAYED_ENTRY_COUNT / correction_seconds))
    edit_seconds = compare_sizes(ONE_ACTOR, "a file edit, to a screen", _time_file_edit, 2)
    rows.append(build_ratio_row(1, "A file edit, to a screen, 10,000 actors", edit_seconds, "the limit", EDIT_SECONDS))
    compare_sizes(WHOLE_CAMPAIGN, "`gloam export`", _time_export, 1)
    compare_sizes(WHOLE_CAMPAIGN, "`gloam import`, no daemon", partial(_time_import, bench), 1)
    compare_requests(WHOLE_CAMPAIGN, "a jump of a year", _time_year_advance, 2)
    dice_campaigns = [bench.get_campaign(*size, "lens", "odds") for size in ((1_000, 0), (10_000, 0))]
    compare_requests(
        ONE_ACTOR, "`odds`", partial(DaemonClient.time_request, line="odds ana tracking --vs 4"), 40, dice_campaigns
    )
    return sorted(rows, key=lambda row: -row.goal_fraction)


def _time_startup(bench, gloam):
    seconds = time_call(lambda: bench.connect_client(gloam).wait_for_maintenance())
    stop_process(gloam.daemons[-1].process)
    return seconds


def _time_handshake(gloam, subscribe=False):
    start = time.perf_counter()
    with closing(DaemonClient(gloam.daemons[-1], gloam.game)) as client:
        if subscribe:
            client.time_subscription()
        return time.perf_counter() - start


def _time_correction(line, later_count, client):
    client.time_change(SPEND)
    entry = client.get_entry_number()
    for _ in range(later_count):
        client.time_change(SPEND)
    return client.time_change(line.format(entry))


def _time_year_advance(client):
    seconds = client.time_change("advance 365d")
    client.time_change("undo")
    client.wait_for_maintenance()
    return seconds


def _time_file_edit(gloam):
    path, name = gloam.root / "actors/bo.json", f"Edit {next(_unique_numbers)}"
    with closing(DaemonClient(gloam.daemons[-1], gloam.game)) as client:
        client.time_subscription()
        time.sleep(0.5)  # For the daemon to write back the edit before this one.
        path.write_text(json.dumps(json.loads(path.read_bytes()) | {"origin": name}))
        start = time.perf_counter()
        assert name.encode() in client.receive_frame(), "the update does not show the edit"
        return time.perf_counter() - start


def _time_export(gloam):
    return time_call(gloam, f"export ../{gloam.root.name}-export")


def _time_import(bench, gloam):
    empty = bench.create_runner(f"import-{next(_unique_numbers)}")
    empty("init hexenstein")
    return time_call(empty, f"import ../{gloam.root.name}-export")
