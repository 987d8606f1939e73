"""Compare `odds` with a brute-force enumeration of the dice through `roll`."""

from collections import Counter
from itertools import product

import pytest
from msgspec.structs import replace

from gloaming.engine.widgets import Chances
from tests.support.in_memory_campaign import InMemoryCampaign

CREATE_MIRA_LINE = "new Mira --body 12 --mind 10 --spirit 14 --luck 8"


def enumerate_outcomes(in_memory_campaign, arguments, dice):
    """Return each outcome's frequency over all face combinations of `dice`, in dry runs of `roll` with `arguments`."""
    envelope = in_memory_campaign.parse_line(f"roll {arguments} --dry-run")
    face_combinations = list(product(*(range(1, int(die[1:]) + 1) for die in dice.split(","))))
    rolls = [
        in_memory_campaign.send_envelope(replace(envelope, dice=faces)).story.lines[0].rolls[0]
        for faces in face_combinations
    ]
    assert {",".join(f"d{die.sides}" for die in roll.dice) for roll in rolls} == {dice}
    counts = Counter(roll.outcome.lower() for roll in rolls)
    return {
        outcome: counts[outcome] / len(face_combinations) for outcome in ("botch", "sacrifice", "success", "triumph")
    }


@pytest.mark.parametrize(
    ("setup_lines", "arguments", "expected_boosts"),
    [
        ([], "mira body --vs 4", [0]),
        (["ability mira Lore mind --talent d6 --training novice"], "mira lore --vs tricky", [0, 1, 2]),
        (["house campaign doomed"], "mira spirit --vs 2 --save", [0, 1, 2, 3, 4]),
        (["apply mira wounded --stacks 3", "apply mira woe"], "mira body --vs 3 --save", [0, 3, 4]),
        (["set mira karma 2"], "mira mind --vs 5 --talent d12 --training novice", [0, 1, 2]),
        (["apply mira calamity"], "mira body --vs 7 --save", [0]),
    ],
)
def test_odds_match_brute_force_enumeration(setup_lines, arguments, expected_boosts):
    in_memory_campaign = InMemoryCampaign("lens", CREATE_MIRA_LINE, *setup_lines)
    odds = in_memory_campaign.run_line(f"odds {arguments}").value
    odds_per_boost = [odds, *odds["further"]]
    assert [boost_odds["boost"] for boost_odds in odds_per_boost] == expected_boosts
    for boost_odds in odds_per_boost:
        expected_outcomes = enumerate_outcomes(
            in_memory_campaign, f"{arguments} --boost {boost_odds['boost']}", boost_odds["dice"]
        )
        assert boost_odds["outcomes"] == expected_outcomes
        assert boost_odds["success"] == pytest.approx(expected_outcomes["success"] + expected_outcomes["triumph"])


def test_odds_show_boost_gain_and_strain_without_changing_state():
    in_memory_campaign = InMemoryCampaign("lens", CREATE_MIRA_LINE, "set mira body 2", "set mira karma 1")
    expected_entities = in_memory_campaign.get_entities()
    outcomes, boosts = (
        widget
        for widget in in_memory_campaign.run_line("odds mira body --vs 4 --save --boost 1").widgets
        if isinstance(widget, Chances)
    )
    assert outcomes.rows == (("Botch", 1 / 8), ("Sacrifice", 3 / 8), ("Success", 3 / 8), ("Triumph", 1 / 8))
    assert [label for label, _ in boosts.rows] == [
        "Boost 1: d6,d6,d6",
        "Boost 2: d8,d8,d8 (+18.4%)",
        "Boost 3: d10,d10,d10 (+28.4%; Body would Brace)",
        "Boost 4: d12,d12,d12 (+34.4%; Body would Brace)",
    ]
    assert in_memory_campaign.get_entities() == expected_entities


@pytest.mark.parametrize(
    "arguments",
    ["body --vs 4 --boost 1", "body --vs 4 --save --boost 1 --void 1", "body --vs 4 --save --talent d6", "x --vs 4"],
)
def test_odds_and_roll_are_refused_with_the_same_error(arguments):
    in_memory_campaign = InMemoryCampaign("lens", CREATE_MIRA_LINE)
    assert (
        in_memory_campaign.run_refused(f"odds mira {arguments}").message
        == in_memory_campaign.run_refused(f"roll mira {arguments}").message
    )


def test_group_odds_have_one_row_per_actor():
    in_memory_campaign = InMemoryCampaign("lens", CREATE_MIRA_LINE, "new Tam --like mira", "apply tam wounded")
    (chart,) = in_memory_campaign.run_line("odds party body --vs 4 --save").widgets
    assert chart.rows == (("Mira: d6,d6,d6", 1 / 2), ("Tam: d4,d4,d4", 10 / 64))
