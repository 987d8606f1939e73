"""The size of a stored entry, and opening a clone that has only history/."""

import os
import shutil

from benchmarks.results import ResultRow, build_ratio_row, format_milliseconds, time_alternately, time_call
from benchmarks.wire_client import parse_game_line
from gloaming.engine.execution.inputs import GM
from gloaming.storage.paths import CampaignPaths
from gloaming.workspace.workspace import open_workspace
from tests.support.processes import GloamRunner

SPEND_COUNT = 10_000
CLONE_TIMEOUT_SECONDS = 10


def measure_clones(bench):
    """Bytes for each spend, and a fresh clone, a pull and a merge at 100,000 entries."""
    yield from _measure_entry_size(bench)
    small, large = (bench.get_campaign(100, entry_count, name="clones") for entry_count in (10_000, 100_000))

    def create_clone(source):
        root = source.root.with_name(f"{source.root.name}-clone")
        shutil.rmtree(root, ignore_errors=True)
        shutil.copytree(source.root, root, ignore=shutil.ignore_patterns(".gloam"))
        return GloamRunner(root, bench.root / "home")

    timers = (lambda source=source: time_call(create_clone(source), "get ana aether") for source in (small, large))
    small_seconds, large_seconds = time_alternately(*timers, rounds=bench.get_round_count(3), warm_up=False)
    description = "The first command in a fresh clone, 100,000 entries"
    goal = f"under {CLONE_TIMEOUT_SECONDS} s"
    yield ResultRow(
        description, format_milliseconds(large_seconds), "", "", goal, large_seconds / CLONE_TIMEOUT_SECONDS
    )
    yield build_ratio_row(12, "The same", large_seconds, "10,000 entries", small_seconds)

    clones = [
        GloamRunner(source.root.with_name(f"{source.root.name}-clone"), bench.root / "home")
        for source in (small, large)
    ]
    timers = (lambda clone=clone: time_call(clone, "spend ana 1 aether") for clone in clones)
    small_seconds, large_seconds = time_alternately(*timers, rounds=bench.get_round_count(9))
    yield build_ratio_row(
        1.2, "`gloam spend`, no daemon, 100,000 entries", large_seconds, "10,000 entries", small_seconds
    )

    def pull_segments():
        for path in (clones[1].root / "history").iterdir():
            if (
                not (target := large.root / "history" / path.name).exists()
                or target.stat().st_size < path.stat().st_size
            ):
                shutil.copy(path, target)

    pull_segments()
    yield ResultRow(
        "The first command after a pull, 100,000 entries", format_milliseconds(time_call(large, "get ana aether"))
    )
    for runner in (large, clones[1]):
        runner("spend ana 1 aether")
    pull_segments()
    yield ResultRow("`gloam merge` with its backup, 100,000 entries", format_milliseconds(time_call(large, "merge")))


def _measure_entry_size(bench):
    gloam = bench.get_campaign(8, name="sizes")
    paths, envelope = CampaignPaths(gloam.root), parse_game_line(gloam.game, "spend ana 1 aether")

    def read_sizes():
        return paths.journal.stat().st_size, sum(path.stat().st_size for path in paths.history.iterdir())

    initial_sizes = read_sizes()
    with paths.create_lock(), open_workspace(paths) as workspace:
        workspace.campaign.journal.file.connection.execute("PRAGMA synchronous = OFF")
        for _ in range(SPEND_COUNT):
            workspace.campaign.execute_command(envelope, GM, os.urandom(12).hex())
            workspace.campaign.run_maintenance()
        workspace.campaign.journal.flush_indexes()
    rows = zip(("the journal, with its indexes", "history/"), initial_sizes, read_sizes(), (700, 400), strict=True)
    for name, initial_size, size, limit in rows:
        byte_count = (size - initial_size) / SPEND_COUNT
        yield ResultRow(f"A spend in {name}", f"{byte_count:.0f} bytes", "", "", f"at most {limit}", byte_count / limit)
