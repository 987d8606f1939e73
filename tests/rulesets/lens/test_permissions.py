"""The commands that players are authorized to run, and the data that they can read."""

import msgspec
import pytest

from gloaming.engine.execution.inputs import Principal
from gloaming.engine.widgets import RollResult
from tests.support.in_memory_campaign import InMemoryCampaign

#: A GM whose connection players can read, and who therefore receives no secrets.
UNPAIRED_GM = Principal("tab", "GM", gm=True)


@pytest.fixture
def in_memory_campaign():
    """A campaign with an unrevealed NPC, and two PCs that each have a roll and pending damage."""
    return InMemoryCampaign(
        "lens",
        "new Mira --body 12 --mind 10 --spirit 14 --luck 8",
        "new Tam --like mira",
        "new Ogre --npc --body 731",
        "ability mira Climbing body --training novice",
        "ability ogre Canary mind --training master",
        "set mira body.precision 2",
        "set all void 57",
        "award party 1",
        "save party body --vs 6 --dice 1,2,3,1,2,3",
        "hit party 2 body --ask",
    )


@pytest.mark.parametrize(
    "line",
    [
        "roll {} climbing --vs 4 --boost 1",
        "save {} mind --vs 4 --boost 2 --void 1",
        "tweak {} 1 --luck",
        "tweak {} 1 --mod 2",
        "spend {} 1 spirit",
        "accept {} --luck 2",
        "improve {} 1 body",
        "rest {}",
    ],
)
def test_owner_commands_require_ownership(in_memory_campaign, line):
    assert (
        in_memory_campaign.run_refused(line.format("mira"), in_memory_campaign.create_player("tam")).code == "forbidden"
    )
    assert in_memory_campaign.run_line(line.format("mira"), in_memory_campaign.create_player("mira")).entry


@pytest.mark.parametrize(
    "line",
    [
        "roll mira body --vs 4 --talent d12",
        "roll mira climbing --vs 4 --training master",
        "save mira body --vs 4 --dice 6,6,6",
        "tweak mira 1 --mod 1 --tool",
        "ability mira Flying body --training journeyman",
        "faction mira Guild 1",
        "heal mira 1 body",
        "hit mira 1 body",
        "award mira 1",
        "karma mira 1",
        "set mira trauma 0",
    ],
)
def test_gm_commands_and_options_are_forbidden_to_players(in_memory_campaign, line):
    assert in_memory_campaign.run_refused(line, in_memory_campaign.create_player("mira")).code == "forbidden"


def test_player_is_limited_to_one_modifier_within_quality(in_memory_campaign):
    player = in_memory_campaign.create_player("mira")
    assert "no Body Quality above +2" in in_memory_campaign.run_refused("tweak mira 1 --mod 3", player).message
    in_memory_campaign.run_line("tweak mira 1 --mod 2", player)
    assert "the GM's to give" in in_memory_campaign.run_refused("tweak mira 2 --mod 1", player).message


def test_public_npc_roll_contains_only_the_outcome(in_memory_campaign):
    in_memory_campaign.run_line("set ogre seen yes")
    summary = in_memory_campaign.run_line("save ogre body --vs 5 --boost 1 --dice 8,7,1", UNPAIRED_GM).story
    (line,) = summary.lines
    assert line.rolls == (RollResult("Body Save", outcome="Success", success=True),)
    assert (line.parts, summary.actions) == ([], [])


@pytest.mark.parametrize("line", ["rest ogre", "hit ogre 1 body --ask", "new Troll --npc --roll", "karma ogre 1"])
def test_public_summary_omits_npc_values(in_memory_campaign, line):
    in_memory_campaign.run_line("hit ogre 5 body")
    assert [
        summary_line
        for summary_line in in_memory_campaign.run_line(line, UNPAIRED_GM).story.lines
        if summary_line.subject
    ] == []


@pytest.mark.parametrize(
    "line", ["odds ogre body --vs 4", "roll ogre canery --vs 4", "karma ogre 40", "karma ogre 99", "spend ogre 99 void"]
)
def test_error_messages_omit_npc_secrets(in_memory_campaign, line):
    in_memory_campaign.run_line("set ogre seen yes")
    message = in_memory_campaign.run_refused(line, UNPAIRED_GM).message
    assert not [secret for secret in ("Canary", "57", "29") if secret in message]


def test_player_can_query_odds_for_pcs_but_not_npcs(in_memory_campaign):
    player = in_memory_campaign.create_player("mira")
    assert in_memory_campaign.run_line("odds tam body --vs 4 --save", player).value["success"] == 0.5
    assert in_memory_campaign.run_refused("odds ogre body --vs 4", player).code == "unknown"
    in_memory_campaign.run_line("set ogre seen yes")
    assert in_memory_campaign.run_refused("odds ogre body --vs 4", player).code == "forbidden"
    assert b"Canary" not in msgspec.json.encode(in_memory_campaign.run_line("show ogre", player))


def test_void_tweak_error_gives_available_and_required_points(in_memory_campaign):
    in_memory_campaign.run_line("set mira void 0")
    assert (
        "has 0 Void and needs 1."
        in in_memory_campaign.run_refused("tweak mira 1 --void", in_memory_campaign.create_player("mira")).message
    )
