"""Actor file validation, and custom meters and conditions."""

import pytest
from msgspec.structs import replace

from gloaming.engine.execution.inputs import GM
from gloaming.engine.rows import Meter
from gloaming.engine.verb import CommandEnvelope
from gloaming.rulesets.lens.sheet import Ability
from tests.support.in_memory_campaign import InMemoryCampaign


@pytest.fixture
def in_memory_campaign():
    """A campaign with one PC."""
    return InMemoryCampaign("lens", "new Mira --body 12 --mind 10 --spirit 14 --luck 8")


def test_validation_reports_the_invalid_fields(in_memory_campaign):
    with in_memory_campaign.campaign.open_view(GM) as play:
        (mira,) = play.actors()
        abilities = dict.fromkeys(("Lore", "lore", "Body"), Ability("mind"))
        edited = replace(mira, meters=mira.meters | {"luck": Meter(0, 0)}, abilities=abilities, factions={" ": 1})
        fields = [field for field, _ in play.game.problems(play, edited)]
    assert fields == ["meters.luck.max", "abilities.lore", "abilities.Body", "factions. "]


def test_custom_meters_are_spent_healed_and_refilled(in_memory_campaign):
    edits = [(("meters", name, "max"), 3) for name in ("grit", "calm")]
    edits += [(("meters", "grit", "refresh"), ["rest"]), (("meters", "calm", "refresh"), ["undisturbed-rest"])]
    in_memory_campaign.send_envelope(CommandEnvelope(command={"type": "configure", "edits": edits}))
    for line in ("spend mira 2 grit", "hit mira 9 calm", "heal mira 1 calm"):
        in_memory_campaign.run_line(line)
    assert "has 1 Grit and needs 2" in in_memory_campaign.run_refused("spend mira 2 grit").message
    assert in_memory_campaign.run_refused("spend mira 1 grit --luck 1").rule == "luck"
    in_memory_campaign.run_line("rest mira --disturbed mira")
    assert (in_memory_campaign.get_field("mira", "grit"), in_memory_campaign.get_field("mira", "calm")) == ("3", "1")
    in_memory_campaign.run_line("rest mira")
    assert in_memory_campaign.get_field("mira", "calm") == "3"


def test_replacing_affliction_restores_old_pool_and_starts_new_timer(in_memory_campaign):
    in_memory_campaign.run_line("apply mira haunted")
    in_memory_campaign.run_line("advance 2d")
    with in_memory_campaign.campaign.open_view(GM) as play:
        (before,) = play.actors()
        play.game.overridden(play, before, play.update(before, conditions={"amnesiac": 1}))
        (after,) = play.actors()
    assert (after.meters["spirit"], list(after.timers)) == (Meter(12, 14), ["wither-mind"])
