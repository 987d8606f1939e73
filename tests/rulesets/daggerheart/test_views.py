"""Daggerheart's buttons, event summaries and sheet validation."""

import pytest
from msgspec.structs import replace

from gloaming.engine.arguments import get_arguments
from gloaming.engine.execution.inputs import GM
from gloaming.engine.views import build_actor_view, build_table_view
from gloaming.rulesets.daggerheart.sheet import Experience
from tests.support.actions import iterate_actions
from tests.support.in_memory_campaign import InMemoryCampaign


@pytest.fixture
def in_memory_campaign():
    return InMemoryCampaign(
        "daggerheart",
        "new Wren --class Ranger --experience Climber:3 --background 'Raised by crows'",
        "new Ogre --npc --difficulty 14 --motives Smash",
        "aspect add Winded --on ogre --free 1",
        "end scene",
        "aspect add Fog",
        "aspect add Trapdoor --hidden",
        "spend wren 2 hope",
        "spend table 1 fear",
    )


def list_all_buttons(in_memory_campaign):
    """Return the GM's buttons on the tracker, the panel and every sheet."""
    with in_memory_campaign.campaign.open_view(GM) as play:
        view = build_table_view(play)
        sheets = [widget for actor in play.actors() for widget in build_actor_view(play, actor).sheet]
    return list(iterate_actions([*view.tracker, *view.panel, *sheets]))


def test_buttons_supply_required_arguments_and_odds_accepts_roll_arguments(in_memory_campaign):
    verbs = in_memory_campaign.campaign.verbs
    for button in list_all_buttons(in_memory_campaign):
        fields, given = get_arguments(verbs[button.verb]), {*button.preset, *button.ask}
        assert {name for name, field in fields.items() if field.required} <= given <= set(fields), button.label
    assert get_arguments(verbs["odds"]) == get_arguments(verbs["roll"])


def test_disabled_buttons_have_a_reason(in_memory_campaign):
    assert {button.label: button.disabled for button in list_all_buttons(in_memory_campaign) if button.disabled} == {
        "GM invoke": "The GM has no Fear.",
    }


def test_end_scene_reports_the_new_state_of_each_card(in_memory_campaign):
    in_memory_campaign.run_line("enter ogre")
    assert {line.name: line.parts for line in in_memory_campaign.run_line("end scene").story.lines} == {
        "Winded": ["dormant with 1 free invoke"],
        "Fog": ["cleared"],
        "Table": ["Scene 2→3"],
    }


def test_validation_rejects_npc_fields_on_a_pc_and_duplicate_experiences(in_memory_campaign):
    with in_memory_campaign.campaign.open_view(GM) as play:
        wren = replace(
            play.get_actor(in_memory_campaign.get_actor_id("Wren")),
            difficulty=0,
            experiences=(Experience("A"), Experience("a")),
        )
        assert [field for field, _ in in_memory_campaign.game.problems(play, wren)] == ["difficulty", "experiences"]
