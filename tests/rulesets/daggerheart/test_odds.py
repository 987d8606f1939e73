"""The results of `odds`, compared with running `roll` on every combination of faces."""

from collections import Counter
from itertools import product

import pytest
from msgspec.structs import replace

from gloaming.engine.events import RollEvent
from tests.support.in_memory_campaign import InMemoryCampaign


@pytest.fixture(scope="module")
def in_memory_campaign():
    return InMemoryCampaign(
        "daggerheart",
        'new Wren --experience "Cliff Climber:3"',
        "new Moss",
        'new Ogre --npc --difficulty 17 --experience "Huge Reach:3"',
        "new Shade --npc --difficulty 11",
        "aspect add Fog",
        "aspect add Scree --free 1",
        "apply ogre vulnerable",
        "apply shade hidden",
        "set table fear 4",
        "hold moss --invoke fog --gm-invoke reach --vs 12",
    )


def enumerate_probabilities(in_memory_campaign, arguments, sides):
    """Return the success rate and outcome rates of `roll` with `arguments`, over all faces of dice with `sides`."""
    envelope, results = in_memory_campaign.parse_line(f"roll {arguments} -n"), []
    for dice in product(*(range(1, side_count + 1) for side_count in sides)):
        events = in_memory_campaign.send_envelope(replace(envelope, dice=dice)).events
        results += [event.roll for event in events if isinstance(event, RollEvent)]
    outcomes = {name: count / len(results) for name, count in Counter(result.outcome for result in results).items()}
    return sum(bool(result.success) for result in results) / len(results), outcomes


@pytest.mark.parametrize(
    ("arguments", "sides"),
    [
        ("wren --vs 13", (12, 12)),
        ("wren --vs 40 --reaction", (12, 12)),
        ("wren --vs 0 --mod -3", (12, 12)),
        ("wren --against ogre --invoke climber --gm-invoke reach", (12, 12, 6)),
        ("wren --against shade --invoke scree --create Cornered", (12, 12, 6)),
        ("wren --against shade --advantage", (12, 12)),
        ("moss", (12, 12)),
        ("ogre --vs 15 --invoke reach", (20,)),
        ("ogre --vs 15 --advantage --mod 1", (20, 20)),
        ("ogre --against shade", (20, 20)),
        ("ogre --vs 30 --advantage", (20, 20)),
    ],
)
def test_odds_match_enumeration(in_memory_campaign, arguments, sides):
    success, outcomes = enumerate_probabilities(in_memory_campaign, arguments, sides)
    odds = in_memory_campaign.run_line(f"odds {arguments}").value
    assert odds["success"] == pytest.approx(success)
    assert odds["outcomes"] == pytest.approx(outcomes)


@pytest.mark.parametrize(
    ("label", "options", "sides"),
    [
        ("One more invoke (+2)", "--invoke fog", (12, 12)),
        ("Two more invokes (+4)", "--invoke fog --invoke scree", (12, 12)),
        ("Cliff Climber (+3)", "--invoke climber", (12, 12)),
        ("Advantage", "--advantage", (12, 12, 6)),
        ("A GM invoke", "--gm-invoke fog", (12, 12)),
    ],
)
def test_each_variant_matches_enumeration(in_memory_campaign, label, options, sides):
    success, _ = enumerate_probabilities(in_memory_campaign, f"wren --vs 15 {options}", sides)
    assert in_memory_campaign.run_line("odds wren --vs 15").value["next"][label] == pytest.approx(success)


def test_odds_without_difficulty_cover_sample_difficulties(in_memory_campaign):
    success, _ = enumerate_probabilities(in_memory_campaign, "wren --mod 1 --vs 20", (12, 12))
    odds = in_memory_campaign.run_line("odds wren --mod 1").value
    assert odds["success"] is None
    assert odds["ladder"]["As it stands"]["Difficulty 20"] == pytest.approx(success)


def test_odds_changes_no_state_and_emits_no_events(in_memory_campaign):
    before = in_memory_campaign.get_entities()
    response = in_memory_campaign.run_line("odds wren --against ogre --invoke scree --invoke fog --gm-invoke reach")
    assert (in_memory_campaign.get_entities(), response.events, response.entry) == (before, [], None)
