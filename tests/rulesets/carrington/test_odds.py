"""Compare `odds` with a brute-force enumeration of the dice through the real commands."""

from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

from gloaming.engine.execution.inputs import GM
from gloaming.engine.execution.pipeline import apply_command
from gloaming.engine.fields import get_roll_fields
from gloaming.engine.verb import CommandEnvelope, decode_verb
from gloaming.engine.widgets import Chances, Text
from gloaming.errors import GloamingError

D6 = range(1, 7)
ACCEPT_COMPEL_LINES = ("compel edith proud", "accept edith")


def enumerate_rolls(in_memory_campaign, play, steps, weight, distributions):
    """Apply `steps`, each a command and its dice, for every combination of faces.

    Add each branch's share of `weight` to the resulting rank in the step's item of `distributions`.
    """
    if not steps:
        return
    command, dice = steps[0]
    face_combinations = list(product(*dice))
    for faces in face_combinations:
        with play.discard_changes():
            try:
                apply_command(
                    play,
                    CommandEnvelope(command=command, dice=faces),
                    decode_verb(in_memory_campaign.game.verbs, command),
                )
            except GloamingError as error:
                assert error.rule in ("fate-dice", "failed-roll")
            distributions[0][get_roll_fields(play)["rank"]] += weight / len(face_combinations)
            enumerate_rolls(in_memory_campaign, play, steps[1:], weight / len(face_combinations), distributions[1:])


def compute_reference_distributions(in_memory_campaign, lines):
    """Return the exact rank distribution after each of `lines`, which are (command line, dice) pairs."""
    steps = [(in_memory_campaign.parse_line(line).command, dice) for line, dice in lines]
    distributions = [Counter() for _ in steps]
    with in_memory_campaign.campaign.open_view(GM) as play:
        enumerate_rolls(in_memory_campaign, play, steps, Fraction(1), distributions)
    return distributions


def assert_distributions_equal(stages, distributions):
    """Assert that `stages` match the reference `distributions`.

    `odds` omits the invokes that would change nothing, so its last stage is compared with all remaining ones.
    """
    for index, distribution in enumerate(distributions):
        stage = stages[min(index, len(stages) - 1)]
        assert {rank: probability for rank, probability in stage["ranks"].items() if probability} == {
            rank: float(probability) for rank, probability in distribution.items()
        }
        assert stage["success"] == float(1 - distribution["poor"] - distribution["terrible"])


@pytest.mark.parametrize("dice", ["2d6", "4df"])
@pytest.mark.parametrize(
    ("bonus", "arguments", "setup_lines"),
    [
        ("1d6", "stealth --vs good", ()),
        ("1d6", "charm --vs superb --compelled", (*ACCEPT_COMPEL_LINES, "spend edith 4 boxes")),
        ("1", "charm", ()),
        ("1", "stealth --vs legendary", ()),
        ("1", "charm --compelled", ACCEPT_COMPEL_LINES),
        ("2", "stealth --vs poor", ()),
        ("3", "charm --vs great --compelled --conflict", ACCEPT_COMPEL_LINES),
        ("4", "charm --vs legendary", ()),
        ("2", "charm", ("compel edith proud --minor", "accept edith")),
    ],
)
def test_odds_match_brute_force_enumeration(in_memory_campaign, dice, bonus, arguments, setup_lines):
    for line in (f"house dice {dice}", f"house bonus {bonus}", *setup_lines):
        in_memory_campaign.run_line(line)
    bonus_die = [D6] if bonus == "1d6" else []
    rolled_dice = ([D6] * 2 if dice == "2d6" else [(-1, 0, 1)] * 4) + (bonus_die if "--compelled" in arguments else [])
    aspects = ["duelist", "locket", "proud"][
        : min(int(in_memory_campaign.get_field("edith", "boxes")), 3 - len(bonus_die))
    ]
    lines = [(f"roll edith {arguments}", rolled_dice), *((f"invoke edith {aspect}", bonus_die) for aspect in aspects)]

    odds = in_memory_campaign.run_line(f"odds edith {arguments}").value

    assert_distributions_equal([odds, *odds["invokes"]], compute_reference_distributions(in_memory_campaign, lines))


def test_open_roll_odds_match_enumeration_of_bonus_dice(in_memory_campaign):
    in_memory_campaign.run_line("roll edith charm --vs great --dice 1,4")
    in_memory_campaign.run_line("invoke edith proud --dice 1")

    odds = in_memory_campaign.run_line("odds edith").value

    assert (odds["success"], len(odds["invokes"])) == (0, 2)
    assert_distributions_equal(
        odds["invokes"],
        compute_reference_distributions(
            in_memory_campaign, [("invoke edith duelist", [D6]), ("invoke edith locket", [D6])]
        ),
    )


def test_success_chart_shows_increase_per_invoke(in_memory_campaign):
    in_memory_campaign.run_line("house bonus 2")
    ranks, success = in_memory_campaign.run_line("odds edith charm").widgets

    assert ranks.label == "Edith: Charm (Good) against Fair"
    assert ranks.rows[0] == ("Legendary", 1 / 36)
    assert success == Chances(
        "Success: Fair or better",
        (("No invoke", 26 / 36), ("1 invoke (+19.4%)", 33 / 36), ("2 invokes (+8.3%)", 1)),
        (("to succeed", 26 / 36), ("with an invoke", 33 / 36)),
    )


def test_odds_include_only_affordable_invokes(in_memory_campaign):
    in_memory_campaign.run_line("spend edith 4 boxes")
    assert len(in_memory_campaign.run_line("odds edith charm").value["invokes"]) == 1
    in_memory_campaign.run_line("spend edith 1 boxes")
    assert in_memory_campaign.run_line("odds edith charm").widgets[-1] == Text("No invoke is left.")


def test_odds_accept_the_same_arguments_as_roll(in_memory_campaign):
    verbs = in_memory_campaign.game.verbs
    assert verbs["odds"].__struct_fields__ == verbs["roll"].__struct_fields__
    assert in_memory_campaign.run_refused("odds edith").rule == "open-roll"
    assert in_memory_campaign.run_refused("odds edith charm --compelled").rule == "free-bonus"
