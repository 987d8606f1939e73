"""`log --as-test` exports entries as scenarios that pass."""

import shlex
from contextlib import suppress
from random import Random

import pytest

from gloaming.engine.execution.inputs import GM
from gloaming.engine.fields import get_actor_fields, get_table_fields
from gloaming.engine.values import format_value
from gloaming.engine.verb import CommandEnvelope
from gloaming.errors import CommandRefusedError
from gloaming.rulesets import list_game_names
from gloaming.scenarios.parser import parse_script
from gloaming.scenarios.runner import run_scenarios
from tests.campaign.history.reference_campaign import create_random_campaign, generate_envelope
from tests.support.in_memory_campaign import InMemoryCampaign
from tests.support.random_commands import list_setup_lines


def collect_failures(text):
    """Run the scenarios in `text`, and return a message for each failure."""
    results = list(run_scenarios(parse_script(text, "dispute.play"), None))
    assert results
    return [f"{result.line}: {result.failure}\n{text}" for result in results if result.failure]


def read_all_fields(harness):
    """Return the subject name and value of every actor and table field of `harness`, by subject id and field."""
    with harness.campaign.open_view(GM) as play:
        subjects = {actor.id: (actor.name, get_actor_fields(play, actor)) for actor in play.actors()}
        subjects[""] = "table", get_table_fields(play)
    return {
        (subject_id, key): (name, value)
        for subject_id, (name, fields) in subjects.items()
        for key, value in fields.items()
    }


def parse_expectations(text, number):
    """Return the selector, field and value of each expectation that `text` has for entry `number`."""
    (block,) = [block for block in text.split("\n\n") if block.startswith(f"# [{number}] ")]
    lines = [shlex.split(line) for line in block.splitlines() if line.startswith("expect ")]
    return {(selector, *pair) for _, selector, *pairs in lines for pair in zip(pairs[::2], pairs[1::2], strict=True)}


@pytest.mark.parametrize("game", list_game_names())
def test_the_export_expects_every_changed_field_and_passes(game):
    for seed in range(12):
        random, harness, changes = Random(seed), InMemoryCampaign(game, *list_setup_lines(game), seed=seed), {}
        for _ in range(40):
            before = read_all_fields(harness)
            if number := getattr(harness.send_envelope(generate_envelope(harness, random)), "entry", None):
                changes[number] = {
                    (name, key, format_value(value))
                    for (subject_id, key), (name, value) in read_all_fields(harness).items()
                    if key != "id" and (value != before[subject_id, key][1] if (subject_id, key) in before else value)
                }
        for after_number in (0, random.choice(list(changes)) - 1):
            text = harness.run_line(f"log --as-test --after {after_number}").value
            assert collect_failures(text) == []
            assert text.count("\nscenario ") == 1
            for number, changed_fields in changes.items():
                assert number <= after_number or changed_fields <= parse_expectations(text, number), (
                    f"seed {seed}: {number}"
                )


@pytest.mark.parametrize("game", list_game_names())
def test_the_export_of_a_corrected_history_passes(game):
    for seed in range(12):
        random = Random(seed)
        harness = create_random_campaign(game, random, 30)
        for _ in range(8):
            with suppress(CommandRefusedError):
                harness.run_line(f"undo {random.randint(4, harness.campaign.journal.latest_number)}")
        # A starter game's first entry is its declaration, which only a `given` line can repeat.
        text = harness.run_line(f"log --as-test --after {int(bool(harness.game.starter_settings))}").value
        assert collect_failures(text) == []
        assert "No command line" not in text


def test_the_export_fails_if_a_command_has_another_result():
    text = InMemoryCampaign("hexenstein", "new Ana --vitality 4", "hit ana 1").run_line("log --as-test").value
    assert "expected 3, actual 2" in collect_failures(text.replace("hit ana 1", "hit ana 2"))[0]


def test_ids_selections_external_time_and_quoted_names_export_as_command_lines():
    harness = InMemoryCampaign("hexenstein", """new --vitality 3 -- "-O'Neil, “Red”" """, "new Bo --vitality 3")
    harness.run_line(f"hit id:{harness.get_actor_id('bo')} 9")
    harness.campaign.selected, harness.campaign.clock = [harness.get_actor_id("-O'Neil, “Red”")], 13 * 3600
    harness.run_line("hit selected 1")
    text = harness.run_line("log --as-test").value
    assert collect_failures(text) == []
    assert text.count("\nscenario ") == 1
    assert "\nhit Bo 9\n" in text
    assert "\nadvance 3600s\n" in text


def test_a_script_exports_one_line_per_step_with_its_dice():
    harness = InMemoryCampaign("pairs", *list_setup_lines("pairs"))
    steps = [
        {"order": {"command": harness.parse_line(f"roll {selector} agility").command}} for selector in ("ana", "bo")
    ]
    harness.send_envelope(CommandEnvelope(command={"type": "run", "steps": steps}))
    text = harness.run_line("log --as-test --limit 1").value
    assert collect_failures(text) == []
    assert text.count("agility --dice ") == 2


def test_an_entry_with_no_command_line_starts_a_new_scenario():
    harness = InMemoryCampaign("hexenstein", "new Ana --vitality 4")
    harness.send_envelope(CommandEnvelope(command={"type": "configure", "edits": [[["meters", "grit", "max"], 3]]}))
    harness.run_line("spend ana 1 grit")
    text = harness.run_line("log --as-test").value
    assert collect_failures(text) == []
    assert text.count("\nscenario ") == 2
    assert "expect Ana grit 2" in text


def test_a_player_cannot_export_scenarios():
    harness = InMemoryCampaign("hexenstein", "new Ana")
    assert harness.run_refused("log --as-test", harness.create_player("ana")).code == "forbidden"
