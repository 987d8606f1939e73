"""The CLI against a minimal Typer app, and `check` against two schema validators."""

import shutil
import sys
from functools import partial
from pathlib import Path

from benchmarks.competitors import install_npm_package, install_pypi_command
from benchmarks.daemon import SPEND
from benchmarks.results import build_rate_row, build_ratio_row, build_speedup_row, time_alternately
from gloaming.scenarios.parser import read_script
from tests.support.processes import GLOAM

BASELINE_APP = """
import typer

def spend(who: str, amount: int, pool: str):
    print(who, amount, pool)

typer.run(spend)
"""
SCENARIOS = Path(__file__).parents[1] / "tests/scenarios"
SCENARIO_COPIES = 5


def measure_cli(bench):
    """One call, with a daemon and without."""
    served, *unserved = bench.get_campaign(1_000, name="served"), bench.get_campaign(8), bench.get_campaign(1_000)
    bench.start_daemon(served)
    baseline_seconds, *times = time_alternately(
        partial(bench.time_program, sys.executable, "-c", BASELINE_APP, *SPEND.split()[1:]),
        *(partial(bench.time_program, GLOAM, *SPEND.split(), cwd=gloam.root) for gloam in (served, *unserved)),
        rounds=bench.get_round_count(11),
    )
    cases = (1.5, "daemon, 1,000"), (2, "no daemon, 8"), (2, "no daemon, 1,000")
    for (limit, case), seconds in zip(cases, times, strict=True):
        yield build_ratio_row(limit, f"A CLI call, {case} actors", seconds, "one-command Typer app", baseline_seconds)


def measure_check(bench):
    """10,000 actor files against two schema validators, and the whole campaign with its history."""
    root = bench.get_campaign(10_000, 100_000).root
    files = [str(path.relative_to(root)) for path in root.glob("actors/*.json")]
    assert len(files) == 10_000, f"the campaign has {len(files)} actor files"
    modules, ajv = install_npm_package(bench, "ajv-cli")
    schema = ".schemas/actor.json"
    seconds, ajv_seconds, check_jsonschema_seconds = time_alternately(
        partial(bench.time_program, GLOAM, "check", "actors", cwd=root),
        partial(
            bench.time_program, modules / ".bin/ajv", "--spec=draft2020", "-s", schema, "-d", "actors/*.json", cwd=root
        ),
        partial(
            bench.time_program,
            install_pypi_command(bench, "check-jsonschema"),
            "--schemafile",
            schema,
            *files,
            cwd=root,
        ),
        rounds=bench.get_round_count(3),
        aggregate=min,
    )
    yield build_speedup_row(2, "`check actors`, 10,000 files", seconds, ajv, ajv_seconds)
    yield build_speedup_row(10, "`check actors`, 10,000 files", seconds, "check-jsonschema", check_jsonschema_seconds)

    # Neither validator reads history/, so the whole campaign is compared with a smaller one.
    roots = root, bench.get_campaign(1_000, 10_000).root
    seconds, small_seconds = time_alternately(
        *(partial(bench.time_program, GLOAM, "check", cwd=cwd) for cwd in roots),
        rounds=bench.get_round_count(2),
        aggregate=min,
    )
    description = "`check`, 10,000 actor files and a history of 100,000 entries"
    yield build_ratio_row(12, description, seconds, "a tenth of the size", small_seconds)


def measure_scenarios(bench):
    """The project's own scenarios, start-up included. A set-up line runs once, and counts for each scenario."""
    copies = bench.root / "tests/scenarios"
    for number in range(bench.get_round_count(SCENARIO_COPIES)):
        shutil.copytree(SCENARIOS, copies / str(number))
    paths = sorted(copies.rglob("*.play"))
    line_count = sum(
        len(script.setup_lines) * (len(script.scenarios) or 1)
        + sum(len(scenario.lines) for scenario in script.scenarios)
        for script in map(read_script, paths)
    )
    (seconds,) = time_alternately(partial(bench.time_program, GLOAM, "check", copies), rounds=bench.get_round_count(3))
    yield build_rate_row(10_000, f"`check`, {line_count:,} scenario lines", line_count / seconds)
