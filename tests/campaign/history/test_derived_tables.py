"""Snapshots, excerpts, bulk keys and compressed revisions make a query faster, and never change its result."""

import re
from random import Random

import msgspec
import pytest
from msgspec.structs import replace

from gloaming.engine.execution.inputs import GM
from gloaming.rulesets import list_game_names
from gloaming.storage.journal import excerpts, revision_buffer, schema, search_index, snapshots
from tests.campaign.history.reference_campaign import generate_envelope
from tests.support.in_memory_campaign import InMemoryCampaign
from tests.support.random_commands import list_setup_lines

#: With these values, a campaign of a few actors and entries uses every derived table.
SMALL_THRESHOLDS = [
    (snapshots, "MIN_INTERVAL", 7),
    (search_index, "_MAX_KEY_ROWS", 2),
    (excerpts, "_MAX_SUBJECT_COUNT", 1),
    (revision_buffer, "_BATCH_BYTES", 1),
    (schema, "_MAX_READ_CORRECTION_BYTES", 1),
]
ID_OR_TIMESTAMP = re.compile(r"\b\d{10}\.\d+|[0-9a-f]{16,}")
DERIVED_ROW_QUERIES = [
    "SELECT count(*) FROM snapshots",
    "SELECT count(*) FROM bulk_keys",
    "SELECT count(*) FROM excerpts",
    "SELECT count(short_body) FROM entries",
]


def list_query_lines(harness, random):
    """Return lines that query the history of `harness`: each session, and a few fields of each subject."""
    state = harness.campaign.state
    lines = ["log --limit 1000", "log party --limit 1000", "why table time", "why table scene"]
    for session in range(1, state.table.session + 1):
        lines += [f"{verb} --session {session}" for verb in ("recap", "chart", "replay", "log")]
    for actor in map(state.entities.get, state.list_ids("all")):
        fields = ["marked", *random.sample(sorted(actor.meters), min(len(actor.meters), 2))]
        lines += [f'log "{actor.name}" --limit 1000', *(f'why "{actor.name}" {field}' for field in fields)]
    return lines


def record_responses(game, seed):
    """Play and correct a random campaign of `game`. Return it, and each query with its response, as JSON."""
    random, responses = Random(seed), []
    harness = InMemoryCampaign(game, *list_setup_lines(game), seed=seed)
    journal = harness.campaign.journal
    for step in range(1, 121):
        harness.send_envelope(generate_envelope(harness, random))
        if step % 25 == 0:
            harness.send_envelope(harness.parse_line("end session"))
        if step % 10 == 0:
            harness.send_envelope(harness.parse_line(f"undo {random.randint(1, journal.latest_number)}"))
        harness.campaign.run_maintenance()
        if step % 40 == 0:
            player = replace(harness.create_player(), owns=tuple(harness.campaign.state.index["party"]))
            for line in list_query_lines(harness, random):
                for principal in (GM, player):
                    response = replace(harness.send_envelope(harness.parse_line(line), principal), id="")
                    responses.append((line, ID_OR_TIMESTAMP.sub("", msgspec.json.encode(response).decode())))
    return harness, responses


@pytest.mark.parametrize("game", list_game_names())
def test_queries_are_the_same_with_and_without_derived_rows(game, monkeypatch):
    plain_harness, expected_responses = record_responses(game, seed=1)
    for module, name, value in SMALL_THRESHOLDS:
        monkeypatch.setattr(module, name, value)
    harness, responses = record_responses(game, seed=1)
    assert not any(map(plain_harness.campaign.journal.database.fetch_value, DERIVED_ROW_QUERIES))
    assert all(map(harness.campaign.journal.database.fetch_value, DERIVED_ROW_QUERIES))
    for response, expected_response in zip(responses, expected_responses, strict=True):
        assert response == expected_response
