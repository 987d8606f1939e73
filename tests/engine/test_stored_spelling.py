"""Names keep the spelling with which they were stored."""

import pytest
from msgspec.structs import replace

from tests.support.in_memory_campaign import InMemoryCampaign


@pytest.mark.parametrize(("name", "label"), [("HP Löss", "HP Löss"), ("half-blind", "Half-blind"), ("hexed", "Hexed")])
def test_custom_condition_is_shown_as_typed(name, label):
    campaign = InMemoryCampaign("hexenstein", "new Ana")
    assert campaign.run_line(f'apply ana "{name}" --custom').story.lines[0].parts == [f"now {label}"]
    assert campaign.run_line("status").widgets[1].rows[0][-1] == label
    assert campaign.run_line(f'clear ana "{name.upper()}"').story.lines[0].parts == [f"no longer {label}"]
    assert campaign.run_line("undo").story.lines[-1].parts == [f"now {label}"]


def test_ability_stored_with_a_typographic_apostrophe_keeps_its_rank():
    campaign = InMemoryCampaign("carrington", "new Ana --npc")
    state, actor_id = campaign.campaign.state, campaign.get_actor_id("Ana")
    state.put_entity(actor_id, replace(state.entities[actor_id], abilities={"thieves’": "great"}))
    assert campaign.get_field("ana", "ability.thieves’") == "great"
    campaign.run_line("set ana ability.thieves’ good")
    assert state.entities[actor_id].abilities == {"thieves’": "good"}
