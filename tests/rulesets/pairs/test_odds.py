"""The results of `odds`, compared with running `roll` on every combination of faces."""

from fractions import Fraction
from itertools import product

import pytest
from msgspec.structs import replace

from gloaming.engine.events import RollEvent
from gloaming.engine.execution.inputs import GM
from tests.support.in_memory_campaign import InMemoryCampaign

KIT = "new Kit --str 15 --dex 13 --con 13 --int 8 --wis 10 --cha 9"


def enumerate_results(in_memory_campaign, arguments):
    """Return the result of a dry run of `roll` with `arguments` for every combination of faces."""

    def roll_faces(faces):
        events = in_memory_campaign.campaign.execute_command(replace(envelope, dice=faces), GM).play.events
        return next(event.roll for event in events if isinstance(event, RollEvent))

    envelope = in_memory_campaign.parse_line(f"roll kit {arguments} --dry-run")
    return [roll_faces(faces) for faces in product(*(range(1, die.sides + 1) for die in roll_faces(None).dice))]


def count_success_fraction(in_memory_campaign, arguments):
    """Return the fraction of face combinations on which `roll` with `arguments` succeeds."""
    results = enumerate_results(in_memory_campaign, arguments)
    return Fraction(sum(result.success for result in results), len(results))


@pytest.mark.parametrize("dice", ["d4", "d20"])
@pytest.mark.parametrize(
    ("arguments", "advantage", "disadvantage"),
    [
        ("resilience --vs 6", 0, 0),
        ("resilience --vs 9 --attempt", 2, 1),
        ("agility --vs moderate", 0, 2),
        ("agility --vs 7 --action", 0, 0),
        ("tact --vs 3", 1, 0),
        ("tact --vs 1", 0, 0),
        ("resilience --vs 21", 0, 1),
    ],
)
def test_each_probability_matches_enumeration(dice, arguments, advantage, disadvantage):
    def format_arguments(extra_advantage=0, extra_disadvantage=0):
        return (
            f"{arguments} --advantage {advantage + extra_advantage} --disadvantage {disadvantage + extra_disadvantage}"
        )

    in_memory_campaign = InMemoryCampaign("pairs", KIT, "set kit load 2", f"house dice {dice}")
    response = in_memory_campaign.run_line(f"odds kit {format_arguments()}")
    (odds,), (widget,) = response.value, response.widgets
    expected = [
        count_success_fraction(in_memory_campaign, format_arguments(*variant))
        for variant in ((0, 0), (1, 0), (2, 0), (0, 1))
    ]
    assert Fraction(odds["exact"]) == expected[0]
    assert (
        [odds["success"], *odds["next"].values()]
        == [probability for _, probability in widget.rows]
        == list(map(float, expected))
    )


def test_odds_without_difficulty_cover_every_named_difficulty():
    in_memory_campaign = InMemoryCampaign("pairs", KIT)
    (odds,) = in_memory_campaign.run_line("odds kit agility").value
    for probabilities, option in ((odds["difficulties"], ""), (odds["next"]["1 more advantage"], "--advantage 1")):
        totals = [result.total for result in enumerate_results(in_memory_campaign, f"agility {option}")]
        assert list(probabilities.values()) == [
            sum(total >= vs for total in totals) / len(totals) for vs in range(4, 21, 4)
        ]


def test_largest_pool_is_exact_and_never_rounds_to_one():
    (odds,) = (
        InMemoryCampaign("pairs", "new Titan --str 30 --dex 30")
        .run_line("odds titan agility --advantage 100 --vs 121")
        .value
    )
    assert Fraction(odds["exact"]) == 1 - Fraction(1, 4**120)
    assert odds["success"] < 1 == odds["next"]["1 more advantage"]


@pytest.mark.parametrize("arguments", ["tact --attempt", "tact --action", "agility --cost 2", "con"])
def test_odds_and_roll_refuse_with_the_same_message(arguments):
    in_memory_campaign = InMemoryCampaign("pairs", KIT)
    assert (
        in_memory_campaign.run_refused(f"odds kit {arguments}").message
        == in_memory_campaign.run_refused(f"roll kit {arguments}").message
    )
