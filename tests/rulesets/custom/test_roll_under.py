"""Rolls that succeed at or under a target, and percentile notation."""

from fractions import Fraction
from itertools import product

import pytest

from gloaming.engine.execution.inputs import GM
from gloaming.engine.widgets import Grid
from gloaming.rulesets.custom.views import build_sheet
from tests.support.in_memory_campaign import InMemoryCampaign

SETTINGS = """
[meters.sanity]
max = 60
[stats]
brawl = 25
[rolls]
brawl = "d% <= brawl"
sanity = "D100≤Sanity"
damage = "1d6"
"""


@pytest.fixture
def harness():
    """A percentile game in which Tom has Brawl 50 and Sanity 55 of 60."""
    harness = InMemoryCampaign("custom")
    harness.apply_settings(SETTINGS)
    for line in ("new Tom --set brawl=50%", "hit tom 5 sanity"):
        harness.run_line(line)
    return harness


@pytest.mark.parametrize(
    ("arguments", "target"),
    [("brawl", 50), ("sanity", 55), ("brawl --mod 10", 60), ("brawl --under 7", 7), ("d% --under sanity-brawl+1", 6)],
)
def test_a_roll_succeeds_at_or_under_its_target(harness, arguments, target):
    for face, success in ((target, "yes"), (target + 1, "no")):
        harness.run_line(f"roll tom {arguments} --dice {face}")
        fields = [harness.get_field("roll", field) for field in ("total", "under", "margin", "success")]
        assert fields == [str(face), str(target), str(target - face), success]
    assert Fraction(harness.run_line(f"odds tom {arguments}").value[0]["exact"]) == Fraction(target, 100)


@pytest.mark.parametrize("target", [0, 2, 5, 9])
def test_odds_equal_brute_force(harness, target):
    outcomes = [sum(sorted(faces)[:2]) + 1 <= target for faces in product(range(1, 5), repeat=3)]
    (result,) = harness.run_line(f"odds tom 3d4kl2+1 --under {target}").value
    assert Fraction(result["exact"]) == Fraction(sum(outcomes), len(outcomes))


def test_double_zero_is_100_only_on_a_d100(harness):
    harness.run_line("roll tom d%+dF --dice 00,0")
    assert harness.get_field("roll", "faces") == "100,0"
    assert harness.run_refused("roll tom damage --dice 00").code == "dice"


@pytest.mark.parametrize("arguments", ["brawl --vs 5", "d% --vs 5 --under 5", "d% --under d6", "d%<=5<=6"])
def test_a_contradictory_or_malformed_target_is_refused(harness, arguments):
    assert harness.run_refused(f"roll tom {arguments}").code == "invalid"


def test_players_do_not_see_the_target_of_an_npc(harness):
    harness.run_line("new Ghoul --npc --set brawl=777")
    harness.run_line("set ghoul seen yes")
    harness.run_line("roll ghoul brawl")
    story = repr(harness.run_line("log --limit 1", harness.create_player("Tom")).value[0].story)
    assert "success" in story
    assert "777" not in story


def test_the_sheet_lists_every_roll_and_a_roll_under_opens_no_form(harness):
    with harness.campaign.open_view(GM) as play:
        (grid,) = build_sheet(play, play.actors()[0])[-1].widgets
    assert isinstance(grid, Grid)
    assert [row[0] for row in grid.rows] == ["Brawl", "Sanity", "Damage"]
    assert [action.ask for action in grid.actions] == [(), (), ("vs", "mod")]
