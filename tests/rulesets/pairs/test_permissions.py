"""Player permissions and visibility in Pairs."""

import msgspec
import pytest

from gloaming.engine.execution.inputs import GM, PUBLIC_AUDIENCE
from gloaming.engine.verb import CommandEnvelope
from gloaming.engine.views import build_actor_view
from gloaming.protocol.messages import Refused
from tests.support.actions import iterate_actions
from tests.support.in_memory_campaign import InMemoryCampaign


@pytest.fixture
def in_memory_campaign():
    return InMemoryCampaign(
        "pairs",
        "new Kit --str 15 --dex 13 --con 13 --int 8 --wis 10 --cha 9",
        "new Jo",
        "new Canary --npc --str 29 --dex 27 --int 1",
    )


def get_actor_view(in_memory_campaign, name, principal=PUBLIC_AUDIENCE):
    """Return the view of the actor `name` that `principal` receives."""
    with in_memory_campaign.campaign.open_view(principal) as play:
        return build_actor_view(play, play.get_actor(in_memory_campaign.get_actor_id(name)))


def send_action(in_memory_campaign, action, principal, **arguments):
    """Send the command of `action` with the form `arguments` as `principal`, and return the response."""
    return in_memory_campaign.send_envelope(
        CommandEnvelope(command={"type": action.verb, **action.preset, **arguments}), principal
    )


def test_player_initiated_roll_is_an_attempt(in_memory_campaign):
    alice = in_memory_campaign.create_player("kit")
    assert in_memory_campaign.run_refused("roll kit tact", alice).rule == "attempt"
    assert in_memory_campaign.run_refused("odds kit tact", alice).rule == "attempt"
    in_memory_campaign.run_line("roll kit agility --vs hard", alice)
    assert in_memory_campaign.get_field("roll", "kind") == "attempt"


@pytest.mark.parametrize(
    "line",
    [
        "roll jo agility",
        "roll party agility",
        "roll kit agility --dice 4,4,4,4",
        "roll kit tact --force",
        "ask kit tact",
        "turn kit",
        "set kit load -5",
        "new Ringer --str 30",
        "house dice d20",
        "accept jo --aspect grit",
    ],
)
def test_gm_only_commands_are_forbidden_to_players(in_memory_campaign, line):
    in_memory_campaign.run_line("ask jo tact")
    assert in_memory_campaign.run_refused(line, in_memory_campaign.create_player("kit")).code == "forbidden"


def test_player_can_accept_a_called_roll_with_aspect_below_one(in_memory_campaign):
    in_memory_campaign.run_line("ask kit tact --vs 4")
    in_memory_campaign.run_line("accept kit --aspect int+cha", in_memory_campaign.create_player("kit"))
    assert [in_memory_campaign.get_field("roll", field) for field in ("aspect", "kind", "dice")] == [
        "Tact",
        "called",
        "d4",
    ]


def test_player_can_query_odds_of_a_called_roll_with_aspect_below_one(in_memory_campaign):
    alice = in_memory_campaign.create_player("kit")
    in_memory_campaign.run_line("ask kit tact --vs 4")
    assert in_memory_campaign.run_line("odds kit tact --vs 4", alice).value[0]["exact"] == "1/4"
    assert in_memory_campaign.run_refused("odds kit tact --attempt", alice).rule == "attempt"
    assert in_memory_campaign.run_refused("odds kit tact --action", alice).rule == "action"


def test_proposed_aspect_requires_gm_approval(in_memory_campaign):
    alice = in_memory_campaign.create_player("kit")
    in_memory_campaign.run_line("ask kit tact --vs 6")
    in_memory_campaign.run_line("accept kit --aspect presence", alice)
    in_memory_campaign.run_line("accept kit --aspect presence", alice)
    assert in_memory_campaign.run_refused("get roll total").code == "unknown"
    (card,) = get_actor_view(in_memory_campaign, "kit").offers
    assert card.text == "Roll Tact against 6; Presence proposed"

    (allow,) = [action for action in card.actions if not action.actor]
    send_action(in_memory_campaign, allow, alice)
    assert get_actor_view(in_memory_campaign, "kit").offers == (card,)
    send_action(in_memory_campaign, allow, GM)
    assert [in_memory_campaign.get_field("roll", field) for field in ("aspect", "vs")] == ["Presence", "6"]
    assert get_actor_view(in_memory_campaign, "kit").offers == ()


def test_accepting_the_called_roll_discards_the_proposal(in_memory_campaign):
    alice = in_memory_campaign.create_player("kit")
    in_memory_campaign.run_line("ask kit tact")
    in_memory_campaign.run_line("accept kit --aspect agility", alice)
    in_memory_campaign.run_line("accept kit", alice)
    assert in_memory_campaign.get_field("roll", "aspect") == "Tact"


@pytest.mark.parametrize("load", [-1, 2, 4])
def test_button_is_disabled_exactly_when_its_command_is_refused(in_memory_campaign, load):
    alice = in_memory_campaign.create_player("kit")
    attempt_buttons = [
        action
        for action in iterate_actions(get_actor_view(in_memory_campaign, "kit").sheet)
        if "attempt" in action.preset
    ]
    assert len(attempt_buttons) == 15
    for action in attempt_buttons:
        response = send_action(in_memory_campaign, action, alice)
        assert action.disabled == (response.message if isinstance(response, Refused) else "")

    in_memory_campaign.run_line(f"set kit load {load}")
    (action_button,) = [
        action
        for action in iterate_actions(get_actor_view(in_memory_campaign, "kit").sheet)
        if "action" in action.preset
    ]
    allowed = [
        button.label
        for button in attempt_buttons
        if not isinstance(send_action(in_memory_campaign, action_button, alice, aspect=button.label, cost=0), Refused)
    ]
    assert list(action_button.choices["aspect"]) == allowed
    assert bool(action_button.disabled) == (load == 4) == (not allowed)


def test_odds_and_creation_do_not_reveal_an_npc(in_memory_campaign):
    in_memory_campaign.run_line("odds canary agility")
    in_memory_campaign.run_line("new Canary --npc --roll")
    in_memory_campaign.run_line("remove jo")
    alice = in_memory_campaign.create_player("kit")
    assert "Canary" not in in_memory_campaign.run_refused("odds canar agility", alice).message
    assert b"Canary" not in msgspec.json.encode(
        [in_memory_campaign.run_line(line, alice) for line in ("log", "status", "odds all agility")]
    )


def test_players_see_npc_outcome_without_its_numbers(in_memory_campaign):
    alice = in_memory_campaign.create_player("kit")
    for line in ("turn canary", "roll canary agility --vs 13 --action", "ask canary grit --vs 77", "set canary str 28"):
        in_memory_campaign.run_line(line)
    lines = [
        line
        for entry in in_memory_campaign.run_line("log", alice).value
        for line in entry.story.lines
        if line.name == "Canary"
    ]
    assert sorted(part for line in lines for part in line.parts) == ["appears", "starts a turn"]
    (roll,) = [roll for line in lines for roll in line.rolls]
    assert msgspec.to_builtins(roll) == {"widget": "roll", "title": "Agility", "outcome": "success", "success": True}
    assert (
        get_actor_view(in_memory_campaign, "canary").sheet == get_actor_view(in_memory_campaign, "canary").offers == ()
    )
    for line in ("get canary agility", "get canary str+dex", "get roll total", "odds canary agility"):
        in_memory_campaign.run_refused(line, alice)


@pytest.mark.parametrize("line", ["roll canary insight", "roll canary insight --action"])
def test_error_for_player_owned_npc_contains_no_numbers(in_memory_campaign, line):
    in_memory_campaign.run_line("set canary seen yes")
    assert not any(
        map(str.isdigit, in_memory_campaign.run_refused(line, in_memory_campaign.create_player("canary")).message)
    )
