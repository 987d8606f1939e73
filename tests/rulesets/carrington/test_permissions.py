"""The commands that players are authorized to run, and the data that they can read."""

import msgspec
import pytest
from msgspec.structs import replace

from gloaming.engine.execution.inputs import GM, PUBLIC_AUDIENCE
from gloaming.engine.views import build_actor_view, build_table_view

UNPAIRED_GM = replace(GM, key="tab", secrets=False)


@pytest.mark.parametrize(
    "line",
    [
        "roll edith charm --vs good",
        "invoke edith proud",
        "invoke edith locket --narrative",
        "tag edith duelist",
        "spend edith 1 boxes",
        "compel edith proud --suggest",
        "compel edith proud --suggest --minor",
        "concede edith 'Over the wall'",
    ],
)
def test_owner_commands_require_ownership(in_memory_campaign, line):
    in_memory_campaign.run_line("roll edith charm --dice 1,5")
    assert in_memory_campaign.run_refused(line, in_memory_campaign.create_player("Osric")).code == "forbidden"
    assert in_memory_campaign.run_line(line, in_memory_campaign.create_player("Edith")).entry


@pytest.mark.parametrize(
    "line",
    [
        "compel edith proud",
        "compel edith proud --minor",
        "recover edith",
        "knack edith",
        "aspect add edith Lucky",
        "aspect reword edith proud Vain",
        "aspect swap edith proud Vain",
        "concede edith --cost 1",
        "roll edith charm --dice 6,1",
        "set edith ability.charm legendary",
        "end turn",
    ],
)
def test_gm_commands_are_forbidden_to_players(in_memory_campaign, line):
    assert in_memory_campaign.run_refused(line, in_memory_campaign.create_player("Edith")).code == "forbidden"
    in_memory_campaign.run_line(line)


def test_player_can_decline_but_not_accept_own_suggestion(in_memory_campaign):
    player = in_memory_campaign.create_player("Edith")
    grant, decline = in_memory_campaign.run_line("compel edith proud --suggest", player).story.actions
    assert (grant.actor, decline.actor) == ("", in_memory_campaign.get_actor_id("Edith"))
    assert in_memory_campaign.run_refused("accept edith", player).code == "forbidden"
    in_memory_campaign.run_line("decline edith", player)
    assert in_memory_campaign.run_refused("accept edith").code == "no-offer"


def test_suggestion_error_explains_how_to_select_another_offer(in_memory_campaign):
    player = in_memory_campaign.create_player("Edith")
    in_memory_campaign.run_line("compel edith proud --suggest", player)
    assert "another offer" not in in_memory_campaign.run_refused("accept edith", player).message
    in_memory_campaign.run_line("concede warden")
    assert "another offer" in in_memory_campaign.run_refused("accept edith", player).message
    assert in_memory_campaign.run_line("accept edith concede", player).entry


def test_only_gm_opens_vote_and_players_accept_only_own_ballot(in_memory_campaign):
    in_memory_campaign.run_line("set warden seen yes")
    assert (
        in_memory_campaign.run_refused("concede warden", in_memory_campaign.create_player("Warden")).code == "forbidden"
    )
    in_memory_campaign.run_refused("concede table", in_memory_campaign.create_player("Edith"))
    in_memory_campaign.run_line("concede warden")
    assert in_memory_campaign.run_refused("accept party", in_memory_campaign.create_player("Edith")).code == "forbidden"
    in_memory_campaign.run_line("accept edith", in_memory_campaign.create_player("Edith"))
    in_memory_campaign.run_line("accept osric", in_memory_campaign.create_player("Osric"))
    assert in_memory_campaign.get_field("warden", "out") == "1"


def test_public_npc_roll_contains_only_the_outcome(in_memory_campaign):
    in_memory_campaign.run_line("set warden seen yes")
    [line] = in_memory_campaign.run_line("roll warden menace --dice 4,2", UNPAIRED_GM).story.lines
    [roll] = line.rolls
    assert (roll.outcome, roll.dice, roll.modifiers, roll.total) == ("Good", (), (), None)


@pytest.mark.parametrize(
    "line",
    [
        "invoke warden two",
        "invoke warden one",
        "invoke warden can",
        "invoke warden nothing",
        "tag warden one",
        "roll warden cana",
        "roll warden canery",
        "odds warden menace",
        "odds warden",
        "aspect add warden 'canary one'",
        "aspect swap warden one Other",
        "show warden",
        "end scene",
    ],
)
def test_public_responses_and_views_omit_npc_sheet(in_memory_campaign, line):
    in_memory_campaign.run_line("roll warden menace --dice 1,5")
    in_memory_campaign.run_line("invoke warden one --dice 1")

    response = in_memory_campaign.send_envelope(in_memory_campaign.parse_line(line), UNPAIRED_GM)

    with in_memory_campaign.campaign.open_view(PUBLIC_AUDIENCE) as play:
        views = [build_table_view(play), [build_actor_view(play, actor) for actor in play.actors()]]
    assert b"canary" not in msgspec.json.encode([response, views]).lower()


def test_player_can_query_odds_for_pcs_but_not_npcs(in_memory_campaign):
    player = in_memory_campaign.create_player("Edith")
    assert in_memory_campaign.run_line("odds osric charm", player).value["success"] == 15 / 36
    assert in_memory_campaign.run_refused("odds warden menace", player).code == "unknown"
    in_memory_campaign.run_line("set warden seen yes")
    assert in_memory_campaign.run_refused("odds warden menace", player).code == "forbidden"
