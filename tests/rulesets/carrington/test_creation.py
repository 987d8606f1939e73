"""Validation and export of the sheets that actor files and CSV files describe."""

import pytest
from msgspec.structs import replace

from gloaming.engine.execution.inputs import GM
from gloaming.engine.rows import Meter
from gloaming.engine.verb import CommandEnvelope
from gloaming.rulesets.carrington.sheet import Aspect

CORE_ASPECTS = (Aspect("archetype", "A"), Aspect("mystery", "B"), Aspect("flaw", "C"))


@pytest.mark.parametrize(
    ("changes", "expected_field", "expected_text"),
    [
        ({"aspects": CORE_ASPECTS[:2]}, "aspects", "Tragic Flaw"),
        ({"aspects": (*CORE_ASPECTS, Aspect("flaw", "D"))}, "aspects", "only one Tragic Flaw"),
        ({"aspects": (*CORE_ASPECTS, Aspect("supporting", "a"))}, "aspects", "twice"),
        ({"aspects": (*CORE_ASPECTS, Aspect("supporting", " "))}, "aspects", "blank"),
        ({"meters": {"boxes": Meter(2, 2)}}, "aspects", "3 aspects in 2 slots"),
        ({"meters": {"boxes": Meter(2, 101)}}, "meters.boxes.max", "at most 100"),
        ({"abilities": {"Charm": "good"}}, "abilities.Charm", "lower case"),
    ],
)
def test_validation_reports_the_invalid_field(in_memory_campaign, changes, expected_field, expected_text):
    with in_memory_campaign.campaign.open_view(GM) as play:
        [(actual_field, message)] = in_memory_campaign.game.problems(
            play, replace(play.get_actor(in_memory_campaign.get_actor_id("Edith")), **changes)
        )
    assert actual_field == expected_field
    assert expected_text in message


def test_creation_arguments_round_trip_a_sheet(in_memory_campaign):
    for line in ("aspect add edith Tall", "aspect add edith Thin", "knack edith Rich", "set edith ability.a=b 3"):
        in_memory_campaign.run_line(line)
    with in_memory_campaign.campaign.open_view(GM) as play:
        edith = play.get_actor(in_memory_campaign.get_actor_id("Edith"))
        fields = in_memory_campaign.game.as_new(play, edith)

    in_memory_campaign.send_envelope(CommandEnvelope(command={"type": "new", "name": "Again", **fields}))

    assert (
        replace(in_memory_campaign.get_entities()[in_memory_campaign.get_actor_id("Again")], id=edith.id, name="Edith")
        == edith
    )


@pytest.mark.parametrize("ability", ["charm", "=good", "charm=", "charm=9"])
def test_ability_option_requires_name_and_rank(in_memory_campaign, ability):
    in_memory_campaign.run_refused(f"new Thug --npc --ability {ability}")
