"""A correction gives the state of a reference campaign that omits the entry, or executes its replacement."""

from collections import Counter
from random import Random

import msgspec
import pytest
from msgspec.structs import replace

from gloaming.engine.state import State
from gloaming.engine.verb import CommandEnvelope
from gloaming.protocol.messages import Refused
from gloaming.rulesets import list_game_names
from tests.campaign.history.reference_campaign import (
    ReferenceCampaign,
    ReferenceMismatchError,
    ReplayConflictError,
    create_random_campaign,
    generate_envelope,
    normalize_ids,
)

SEED_COUNT = 40
CORRECTIONS_PER_SEED = 6


def predict_correction(harness, entries, target_number, replacement):
    """Return the correction to send, and its expected state or the number of the entry at which it must be refused."""
    reference = ReferenceCampaign(harness.game, entries)
    command = {"type": "undo", "entries": [target_number]}
    try:
        for entry in entries:
            if entry.number != target_number:
                reference.repeat_entry(entry)
            elif replacement:
                result = reference.execute_command(target_number, replacement)
                faces = tuple(face for _, face in result.inputs.dice) if hasattr(result, "inputs") else None
                nested_command = msgspec.to_builtins(replace(replacement, dice=faces))
                command = {"type": "amend", "entry": target_number, "command": nested_command}
                if isinstance(result, Refused):
                    raise ReferenceMismatchError if "dice" in result.code else ReplayConflictError(target_number)
    except ReplayConflictError as error:
        return CommandEnvelope(command=command), error.args[0]
    return CommandEnvelope(command=command), normalize_ids(reference.harness.get_entities())


@pytest.mark.parametrize("game", list_game_names())
def test_a_correction_matches_the_reference_campaign(game):
    outcome_counts = Counter()
    for seed in range(SEED_COUNT):
        random = Random(seed)
        harness = create_random_campaign(game, random, 30)
        journal, original_entities = harness.campaign.journal, harness.get_entities()
        entries = list(journal.read_since(1))
        for _ in range(CORRECTIONS_PER_SEED):
            target_number = random.choice(entries).number
            replacement = generate_envelope(harness, random) if random.random() < 0.5 else None
            try:
                envelope, expected = predict_correction(harness, entries, target_number, replacement)
            except ReferenceMismatchError:
                outcome_counts["skipped"] += 1
                continue
            case = f"seed {seed}: {envelope.command}"
            dry_run_response = harness.send_envelope(replace(envelope, dry_run=True))
            assert harness.get_entities() == original_entities, case
            response = harness.send_envelope(envelope)
            assert type(dry_run_response) is type(response), case
            outcome_counts[envelope.command["type"], type(response)] += 1
            if isinstance(expected, int):
                assert isinstance(response, Refused), f"{case} should stop at {expected}"
                assert expected == target_number or response.message.startswith(f"Entry {expected} "), case
            else:
                assert not isinstance(response, Refused), f"{case}: {response}"
                assert normalize_ids(harness.get_entities()) == expected, case
                corrected_entities = harness.get_entities()
                assert State(journal.load_entities()).entities == corrected_entities, case
                harness.run_line(f"undo {response.entry}")
                assert harness.get_entities() == original_entities, case
                harness.run_line("redo")
                assert harness.get_entities() == corrected_entities, case
                harness.run_line(f"undo {response.entry}")
            assert harness.get_entities() == original_entities, case
    assert outcome_counts.pop("skipped", 0) < SEED_COUNT * CORRECTIONS_PER_SEED / 20
    assert len(outcome_counts) == 4
    assert min(outcome_counts.values()) >= 10


@pytest.mark.parametrize("game", list_game_names())
def test_undoing_nested_corrections_in_reverse_restores_each_state(game):
    for seed in range(15):
        random = Random(seed)
        harness = create_random_campaign(game, random, 20)
        journal, checkpoints = harness.campaign.journal, []
        for _ in range(25):
            target_number = random.randint(1, journal.latest_number)
            nested_command = msgspec.to_builtins(generate_envelope(harness, random))
            amend = {"type": "amend", "entry": target_number, "command": nested_command}
            undo = {"type": "undo", "entries": [target_number]}
            entities_before = harness.get_entities()
            response = harness.send_envelope(
                CommandEnvelope(command=random.choice([amend, undo, undo, {"type": "redo"}, nested_command["command"]]))
            )
            if not isinstance(response, Refused) and response.entry:
                checkpoints.append((response.entry, entities_before))
        for number, entities_before in reversed(checkpoints):
            harness.run_line(f"undo {number}")
            assert harness.get_entities() == entities_before, f"seed {seed}: {number}"
