"""The odds of a custom game equal the results of rolling every combination of faces."""

from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gloaming.engine.dice import list_faces
from tests.support.in_memory_campaign import InMemoryCampaign

MIGHT = 2


@st.composite
def generate_terms(draw):
    """Draw a dice term as (sign, count, sides, end, keep count)."""
    count = draw(st.integers(1, 3))
    sides, end = draw(st.sampled_from([1, 2, 4, 5, "F"])), draw(st.sampled_from(["", "kh", "kl"]))
    return draw(st.sampled_from("+-")), count, sides, end, draw(st.integers(1, count)) if end else count


def list_term_totals(sign, count, sides, end, keep_count):
    """Return the term's total for each combination of faces."""
    return [
        int(f"{sign}1") * sum(sorted(faces, reverse=end == "kh")[:keep_count])
        for faces in product(list_faces(sides), repeat=count)
    ]


@pytest.fixture(scope="module")
def harness():
    """The starter game, with a PC and a revealed NPC."""
    return InMemoryCampaign("custom", f"new Ana --set might={MIGHT}", "new Wolf --npc", "set wolf seen yes")


@settings(max_examples=60)
@given(terms=st.lists(generate_terms(), min_size=1, max_size=2), difficulty=st.integers(-8, 14))
def test_odds_equal_brute_force(harness, terms, difficulty):
    text = "might" + "".join(
        f"{sign}{count}d{sides}{end and f'{end}{keep}'}" for sign, count, sides, end, keep in terms
    )
    totals = [sum(parts) + MIGHT - 3 + 1 for parts in product(*(list_term_totals(*term) for term in terms))]

    def compute_chance(threshold):
        return Fraction(sum(total >= threshold for total in totals), len(totals))

    (result,) = harness.run_line(f"odds ana {text}-3 --mod 1 --vs {difficulty}").value
    assert Fraction(result["exact"]) == compute_chance(difficulty)
    assert result["mean"] == pytest.approx(sum(totals) / len(totals))
    (result,) = harness.run_line(f"odds ana {text}-3 --mod 1").value
    assert 1 <= len(result["at_least"]) <= 12
    assert result["at_least"] == {total: float(compute_chance(int(total))) for total in result["at_least"]}


def test_odds_equal_the_outcomes_of_the_roll_command(harness):
    outcomes = []
    for faces in product(range(1, 5), range(1, 5), range(1, 5), (-1, 0, 1)):
        harness.run_line(f"roll ana 3d4kh2-dF+might --vs 8 --dice {','.join(map(str, faces))}")
        outcomes.append(harness.get_field("roll", "success") == "yes")
    (result,) = harness.run_line("odds ana 3d4kh2-dF+might --vs 8").value
    assert Fraction(result["exact"]) == Fraction(sum(outcomes), len(outcomes))


def test_a_nearly_certain_roll_is_not_reported_as_certain(harness):
    assert harness.run_line("odds ana 60d2 --vs 61").value[0]["success"] < 1


def test_players_get_neither_the_odds_nor_the_expression_of_an_npc(harness):
    player = harness.create_player("Ana")
    assert harness.run_refused("odds wolf attack", player).code == "forbidden"
    harness.run_line("roll wolf 1d20+777 --vs 5")
    assert "777" not in repr(harness.run_line("log --limit 1", player).value[0].story)
