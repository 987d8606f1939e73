"""Time Gloaming against its baseline and its peers, and print one Markdown table.

A missed goal is only reported. The exit status is 1 when a section could not be measured.
"""

import argparse
import os
import platform
import signal
import sys
import time
import traceback
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.clicks import measure_board_clicks, measure_foundry_clicks
from benchmarks.clones import measure_clones
from benchmarks.commands import measure_check, measure_cli, measure_scenarios
from benchmarks.custom_game import measure_custom_game
from benchmarks.daemon import measure_bulk_commands, measure_footprint, measure_round_trip
from benchmarks.environment import BenchmarkEnvironment
from benchmarks.growth import measure_scaling
from benchmarks.history import measure_history
from benchmarks.imports import measure_imports
from benchmarks.long_history import measure_long_history
from benchmarks.python_api import measure_api
from benchmarks.queries import measure_queries
from benchmarks.reconnect import measure_reconnection
from benchmarks.results import TABLE_HEADER, ResultRow
from benchmarks.screens import measure_screens
from benchmarks.triggers import measure_triggers
from benchmarks.verbs import measure_verbs

SECTIONS = {
    "trip": measure_round_trip,
    "bulk": measure_bulk_commands,
    "cli": measure_cli,
    "api": measure_api,
    "check": measure_check,
    "scenarios": measure_scenarios,
    "footprint": measure_footprint,
    "foundry": measure_foundry_clicks,
    "reconnect": measure_reconnection,
    "board": measure_board_clicks,
    "screens": measure_screens,
    "history": measure_history,
    "queries": measure_queries,
    "long": measure_long_history,
    "clones": measure_clones,
    "growth": measure_scaling,
    "imports": measure_imports,
    "custom": measure_custom_game,
    "triggers": measure_triggers,
    "verbs": measure_verbs,
}


def main():
    parser = argparse.ArgumentParser(
        "python -m benchmarks",
        description=__doc__,
        epilog="\n".join(f"{name:10} {measure.__doc__.splitlines()[0]}" for name, measure in SECTIONS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("sections", nargs="*", choices=SECTIONS, metavar="SECTION", help="by default, all of them")
    parser.add_argument("--quick", action="store_true", help="one round of each, to see that it works")
    parser.add_argument("--every-verb", action="store_true", help="list every verb, not only the worst")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    print(TABLE_HEADER, flush=True)
    with TemporaryDirectory(prefix="gloaming-bench-") as root:
        bench = BenchmarkEnvironment(Path(root), options.quick, options.every_verb)
        os.environ["XDG_DATA_HOME"] = bench.default_runner.env["XDG_DATA_HOME"]
        successes = [_run_section(name, bench) for name in options.sections or SECTIONS]
    sys.exit(not all(successes))


def _run_section(name, bench):
    """Print the rows of the section `name`. Return whether it finished."""
    start = time.monotonic()
    with bench:
        try:
            for row in SECTIONS[name](bench):
                print(row, flush=True)
        except Exception:
            traceback.print_exc()
            print(ResultRow(f"The rest of `{name}`", "**not measured**"), flush=True)
            return False
    if not sys.stdout.isatty():
        print(f"{name} took {time.monotonic() - start:.0f} s", file=sys.stderr)
    return True


if __name__ == "__main__":
    main()
