"""The history verbs on a long journal, inside one process."""

import time
from itertools import cycle, islice
from random import Random
from statistics import median

from benchmarks.results import ResultRow, build_rate_row, format_milliseconds
from gloaming.campaign.campaign import Campaign
from gloaming.engine.command_line.parser import parse_line
from gloaming.engine.execution.inputs import GM
from gloaming.rulesets import load_game
from gloaming.storage.journal.journal import Journal
from gloaming.workspace.registry import get_campaign_verbs

ENTRY_COUNT = 100_000
SESSION_LENGTH = 500
SETUP_LINES = (
    "new Ana --aether 4 --vitality 4 --flux 1000000",
    "new Bo --vitality 4",
    "new Cy",
    "apply ana shy --custom",
)
REPEATED_LINES = ("spend ana 1 aether", "hit ana,bo 1", "rest ana short", "heal ana,bo 1", "spend ana 1 flux")
QUERIES = (
    "why ana vitality",
    "why ana shy",
    "why ana gloom",
    "why table phase",
    "log",
    "log cy",
    "log party",
    "log ana --verb apply",
    "log bo --verb spend",
    "log --sender gm --session 3",
    "log --before 50000",
    "chart",
    "recap",
    "recap --session 3",
    "replay --house short_rest=2m",
)


def measure_history(bench):
    """Queries and corrections at 100,000 entries, in sessions of 500."""
    game = load_game("hexenstein")
    campaign = Campaign(game, get_campaign_verbs(game), Journal(bench.root / "history.sqlite", game), Random(0))
    bench.callback(campaign.journal.close)

    def parse_command(line):
        return parse_line(campaign.verbs, line)

    def time_line(line):
        start = time.perf_counter()
        campaign.execute_command(parse_command(line), GM)
        return time.perf_counter() - start

    campaign.journal.file.connection.execute("PRAGMA synchronous = OFF")
    session = [
        *map(parse_command, REPEATED_LINES * (SESSION_LENGTH // len(REPEATED_LINES))),
        parse_command("end session"),
    ]
    for envelope in (*map(parse_command, SETUP_LINES), *islice(cycle(session), ENTRY_COUNT - len(SETUP_LINES))):
        campaign.execute_command(envelope, GM)
        campaign.run_maintenance()
    campaign.journal.file.connection.execute("PRAGMA synchronous = FULL")
    for line in QUERIES:
        yield ResultRow(
            f"100,000 entries: `{line}`",
            format_milliseconds(median(time_line(line) for _ in range(bench.get_round_count(5)))),
        )
    # Each of these changes an entity that most later entries hold, so most of them are stored again.
    for later_count in (100, 10_000, ENTRY_COUNT - 10):
        entries = campaign.journal.read_since(ENTRY_COUNT - later_count)
        number = next(entry.number for entry in entries if entry.order.command.get("pool") == "flux")
        seconds = time_line(f"undo {number}")
        yield build_rate_row(
            5_000,
            f"`undo` with {later_count:,} entries after it",
            later_count / seconds,
            f"in all {format_milliseconds(seconds)}",
        )
