"""Runs every .play file under tests/scenarios."""

from pathlib import Path

import pytest

from gloaming.scenarios.parser import parse_script, read_script
from gloaming.scenarios.runner import run_scenarios

SCENARIO_DIRECTORY = Path(__file__).parent / "scenarios"


@pytest.mark.parametrize(
    "path", sorted(SCENARIO_DIRECTORY.rglob("*.play")), ids=lambda path: path.relative_to(SCENARIO_DIRECTORY).as_posix()
)
def test_scenarios_pass(path):
    results = list(run_scenarios(read_script(path), None))
    assert results
    assert [f"line {result.line}, {result.title}: {result.failure}" for result in results if result.failure] == []


def test_each_scenario_starts_from_the_history_and_the_dice_of_the_setup():
    setup = ["rules custom", "new Ana", "set ana note.a 1", "set ana note.b 1", "undo 2"]
    lines = ["refused undo 2", "redo", "undo 3", "log ana", "expect ana note.a 1", "roll ana attack --vs 12"]
    text = "\n".join([*setup, *(["scenario Same", *lines, "expect roll total 99"] * 3)])
    results = list(run_scenarios(parse_script(text, "same.play")))
    assert [result.line for result in results] == [13, 21, 29]
    assert len({result.failure for result in results}) == 1
