"""Entries that were stored without the details of today's events are not corrected by a replay."""

from gloaming.engine.events import strip_event_details
from gloaming.engine.play import Play
from tests.support.in_memory_campaign import InMemoryCampaign


def test_entry_without_details_is_not_corrected(monkeypatch):
    campaign = InMemoryCampaign("daggerheart", "new Ana", "aspect add Fog", "aspect add Rain")
    with monkeypatch.context() as patch:
        patch.setattr(Play, "emit_event", lambda play, event: play.emit_events(strip_event_details([event])))
        assert "against" not in campaign.run_line("hold ana --gm-invoke fog").story.headline
        campaign.run_line('apply ana "HP Loss" --custom')
    campaign.run_line("undo 3")
    assert [entry.corrected for entry in campaign.run_line("log --after 3").value] == [False] * 3
