"""The text of Daggerheart's entries, which a scenario cannot read."""

import pytest

from tests.support.in_memory_campaign import InMemoryCampaign


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("hold ana --gm-invoke fog", "It is against Ana."),
        ("roll ana --gm-invoke fog --vs 10", "It is against Ana."),
        ("invoke wolf fog", "It is for Wolf."),
        ("roll wolf --invoke fog --against ana", "It is for Wolf, against Ana."),
    ],
)
def test_gm_invoke_says_whom_it_is_against(line, expected):
    campaign = InMemoryCampaign("daggerheart", "new Ana", "new Wolf --npc", "enter wolf", "aspect add Fog", line)
    entry = campaign.run_line("log", campaign.create_player("Ana")).value[-1]
    assert entry.story.headline.endswith(f"The GM invokes Fog for 1 Fear. {expected}")
