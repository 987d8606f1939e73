"""With random triggers, time is independent of its step size, and a correction equals a fresh campaign."""

from random import Random

import pytest

from gloaming.engine.events import TriggerEvent
from gloaming.engine.state import State
from gloaming.engine.time.durations import DAY
from gloaming.protocol.messages import Refused
from gloaming.rulesets import list_game_names
from gloaming.storage.journal.changes import AFTER, list_exclusive_entities
from tests.campaign.history.reference_campaign import generate_envelope, normalize_ids
from tests.support.triggers import create_triggered_campaign, generate_triggers


class MiddleDice(Random):
    """Rolls the middle face of every die, so that two campaigns agree whatever the order of their rolls."""

    def choice(self, faces):
        return faces[len(faces) // 2]


def list_firings(harness):
    """Return the trigger, the game time and the refusal of each firing in the entries that stand."""
    entries = (entry for entry in harness.campaign.journal.read_since(1) if not entry.undone)
    events = (event for entry in entries for event in entry.events if isinstance(event, TriggerEvent))
    return [(event.trigger, event.time, bool(event.refusal)) for event in events]


@pytest.mark.parametrize("game", list_game_names())
def test_one_jump_equals_random_small_steps(game):
    firing_count = 0
    for seed in range(12):
        random = Random(seed)
        text = generate_triggers(game, random)
        jumping, stepping = (create_triggered_campaign(game, text, seed) for _ in range(2))
        for _ in range(12):
            envelope = generate_envelope(jumping, random)
            jumping.send_envelope(envelope)
            stepping.send_envelope(envelope)
        previous_count, remaining_seconds = len(list_firings(jumping)), random.randint(DAY, 12 * DAY)
        jumping.run_line(f"advance {remaining_seconds}s")
        while remaining_seconds:
            seconds = min(remaining_seconds, random.randint(1, random.choice([60, 3_600, DAY, 2 * DAY])))
            stepping.run_line(f"advance {seconds}s")
            remaining_seconds -= seconds
        assert list_firings(jumping) == list_firings(stepping), f"seed {seed}: {text}"
        assert normalize_ids(jumping.get_entities()) == normalize_ids(stepping.get_entities()), f"seed {seed}: {text}"
        firing_count += sum(not is_refused for *_, is_refused in list_firings(jumping)[previous_count:])
    assert firing_count > 100


def play_commands(game, text, envelopes):
    """Return a campaign with fixed dice that was sent `envelopes`, and its response to each."""
    harness = create_triggered_campaign(game, text)
    harness.campaign.dice = MiddleDice()
    return harness, [harness.send_envelope(envelope) for envelope in envelopes]


def list_name_bindings(harness):
    """Return the first name of each character that a `remove` or a `rename` in effect in `harness` has named."""
    entries = [entry for entry in harness.campaign.journal.read_since(1) if not (entry.undone or entry.corrects)]
    created = [entity for entry in entries for entity in list_exclusive_entities(entry.changes, AFTER)]
    first_names = {entity.id: getattr(entity, "name", "") for entity in created}
    return [
        first_names.get(actor_id)
        for entry in entries
        if entry.verb in ("remove", "rename") and entry.changes
        for actor_ids in entry.inputs.names.values()
        for actor_id in actor_ids
    ]


@pytest.mark.parametrize("game", list_game_names())
def test_a_correction_equals_a_fresh_campaign(game):
    changed_count = 0
    for seed in range(15):
        random = Random(seed)
        text = generate_triggers(game, random)
        harness = create_triggered_campaign(game, text)
        envelopes = [generate_envelope(harness, random) for _ in range(12)]
        envelopes += map(harness.parse_line, ("advance 20h", "set all verve 0", "apply party chilled", "end chapter"))
        random.shuffle(envelopes)
        harness, responses = play_commands(game, text, envelopes)
        original_entities, original_firings = harness.get_entities(), list_firings(harness)
        for index in random.sample(range(len(envelopes)), 4):
            if not (number := getattr(responses[index], "entry", None)):
                continue
            line = random.choice([None, "advance 31h", "apply all marked"])
            replacement = [harness.parse_line(line)] if line else []
            kept = [
                [envelope] if getattr(done, "entry", None) else []
                for envelope, done in zip(envelopes, responses, strict=True)
            ]
            kept[index] = replacement
            fresh, fresh_responses = play_commands(game, text, [envelope for group in kept for envelope in group])
            response = harness.send_envelope(harness.parse_line(f"amend {number} {line}" if line else f"undo {number}"))
            case = f"seed {seed}, entry {number}, {line}: {text}"
            if isinstance(response, Refused):
                is_refused_afresh = any(isinstance(fresh_response, Refused) for fresh_response in fresh_responses)
                assert is_refused_afresh or "dice" in response.message or "no longer there" in response.message, case
                continue
            # A correction keeps each typed name bound to its character, so the two compare only if the bindings do.
            if list_name_bindings(harness) == list_name_bindings(fresh):
                assert normalize_ids(harness.get_entities()) == normalize_ids(fresh.get_entities()), case
                assert list_firings(harness) == list_firings(fresh), case
                changed_count += list_firings(fresh) != original_firings
            assert State(harness.campaign.journal.load_entities()).entities == harness.get_entities(), case
            harness.run_line(f"undo {response.entry}")
            assert normalize_ids(harness.get_entities()) == normalize_ids(original_entities), case
    assert changed_count >= 10
