"""Rolls made on the host system's own sheet."""

import pytest

from gloaming.engine.events import ActionPromptEvent, RollEvent
from gloaming.engine.execution.inputs import GM, PUBLIC_AUDIENCE
from gloaming.engine.verb import CommandEnvelope
from gloaming.engine.views import build_actor_view
from gloaming.engine.widgets import Modifier, RollResult
from gloaming.protocol.messages import Refused, Request
from tests.support.in_memory_campaign import InMemoryCampaign

CLIMBER = [{"source": "Climber", "amount": 3}]


@pytest.fixture
def in_memory_campaign():
    return InMemoryCampaign(
        "daggerheart",
        "new Wren --experience Climber:3",
        "new Ogre --npc --experience Reach:3",
        "aspect add Fog",
        "aspect add Scree",
        "set wren stress 2",
        "set table fear 3",
    )


def build_report_command(*faces, who="wren", sides=12, **fields):
    """Return a `report` command for `who` with `fields`, whose dice have `sides` sides and show `faces`."""
    return {"type": "report", "who": who, "dice": [{"sides": sides, "face": face} for face in faces], **fields}


def send_report(in_memory_campaign, *faces, principal=None, **fields):
    """Send a report of `faces` with `fields` as `principal`, by default Wren's player, and return the response."""
    return in_memory_campaign.send_envelope(
        CommandEnvelope(command=build_report_command(*faces, **fields)),
        principal or in_memory_campaign.create_player("Wren"),
    )


def get_pool_values(in_memory_campaign):
    """Return Wren's Hope, Wren's Stress and the table's Fear."""
    return tuple(
        int(in_memory_campaign.get_field(*subject_and_field))
        for subject_and_field in (("wren", "hope"), ("wren", "stress"), ("table", "fear"))
    )


def list_held_widgets(in_memory_campaign):
    """Return the widgets for held bonuses on Wren's public sheet."""
    with in_memory_campaign.campaign.open_view(PUBLIC_AUDIENCE) as play:
        return [
            widget
            for widget in build_actor_view(play, play.get_actor(in_memory_campaign.get_actor_id("Wren"))).sheet
            if type(widget) is RollResult
        ]


@pytest.mark.parametrize(
    ("faces", "fields", "expected_pools"),
    [
        ((9, 2), {}, (3, 2, 3)),
        ((2, 9), {}, (2, 2, 4)),
        ((5, 5), {}, (3, 1, 3)),
        ((9, 2), {"moved": ["hope"]}, (2, 2, 3)),
        ((2, 9), {"moved": ["fear"]}, (2, 2, 3)),
        ((5, 5), {"moved": ["hope"]}, (2, 1, 3)),
        ((5, 5), {"moved": ["hope", "fear", "stress"]}, (2, 2, 3)),
        ((5, 5), {"reaction": True}, (2, 2, 3)),
        ((2, 9), {"experiences": CLIMBER}, (1, 2, 4)),
    ],
)
def test_each_pool_is_updated_unless_the_sheet_updated_it(in_memory_campaign, faces, fields, expected_pools):
    send_report(in_memory_campaign, *faces, **fields)
    assert get_pool_values(in_memory_campaign) == expected_pools


def test_view_lists_held_bonuses_and_report_consumes_them(in_memory_campaign):
    in_memory_campaign.run_line("hold wren --invoke fog --gm-invoke scree --create Foothold")
    assert [widget.modifiers for widget in list_held_widgets(in_memory_campaign)] == [(Modifier("Fog", 2),)]
    response = send_report(
        in_memory_campaign, 4, 3, modifiers=[{"source": "Agility", "amount": 1}], experiences=CLIMBER, difficulty=11
    )
    [roll] = [event.roll for event in response.events if isinstance(event, RollEvent)]
    assert roll.modifiers == (Modifier("Agility", 1), Modifier("Climber", 3), Modifier("Fog", 2))
    assert (roll.total, roll.success, roll.against, in_memory_campaign.get_field("roll", "difficulty")) == (
        13,
        True,
        "",
        "13",
    )
    assert (in_memory_campaign.get_field("aspect:foothold", "free"), list_held_widgets(in_memory_campaign)) == ("1", [])


def test_an_experience_both_held_and_ticked_counts_once(in_memory_campaign):
    in_memory_campaign.run_line("invoke wren climber")
    send_report(in_memory_campaign, 2, 9, experiences=CLIMBER)
    assert (in_memory_campaign.get_field("roll", "total"), in_memory_campaign.get_field("wren", "hope")) == ("14", "1")


def test_report_with_insufficient_hope_is_still_recorded(in_memory_campaign):
    in_memory_campaign.run_line("set wren hope 0")
    response = send_report(in_memory_campaign, 2, 9, experiences=CLIMBER)
    assert "was 1 Hope short for the ticked Experiences" in response.story.lines[0].parts


@pytest.mark.parametrize(("aim", "expected_card_count"), [("--overturn fog", "1"), ("--create Foothold", "3")])
def test_aim_without_difficulty_prompts_the_gm(in_memory_campaign, aim, expected_card_count):
    in_memory_campaign.run_line(f"hold wren {aim}")
    [button] = [
        event.action for event in send_report(in_memory_campaign, 9, 2).events if isinstance(event, ActionPromptEvent)
    ]
    assert in_memory_campaign.get_field("table", "aspects") == "2"
    in_memory_campaign.send_envelope(CommandEnvelope(command={"type": button.verb, **button.preset}))
    assert in_memory_campaign.get_field("table", "aspects") == expected_card_count


def test_repeated_report_request_is_idempotent(in_memory_campaign):
    for _ in range(2):
        in_memory_campaign.request_handler.handle_request(
            Request(id="message", command=build_report_command(2, 9)), in_memory_campaign.create_player("Wren")
        )
    assert get_pool_values(in_memory_campaign) == (2, 2, 4)


def test_an_adversarys_ticked_experience_costs_fear(in_memory_campaign):
    in_memory_campaign.run_line("invoke ogre fog")
    send_report(
        in_memory_campaign, 10, who="ogre", sides=20, experiences=[{"source": "Reach", "amount": 3}], principal=GM
    )
    assert (in_memory_campaign.get_field("roll", "total"), in_memory_campaign.get_field("table", "fear")) == ("15", "1")


@pytest.mark.parametrize(("signs", "success"), [((1, 0), "yes"), ((0, 1), "no")])
def test_an_adversarys_20_is_a_critical_if_it_was_the_die_kept(in_memory_campaign, signs, success):
    dice = [{"sides": 20, "face": face, "sign": sign} for face, sign in zip((20, 19), signs, strict=True)]
    send_report(in_memory_campaign, who="ogre", dice=dice, difficulty=25, principal=GM)
    assert in_memory_campaign.get_field("roll", "success") == success


@pytest.mark.parametrize(("faces", "who"), [((13, 2), "wren"), ((0, 2), "wren"), ((9,), "wren"), ((9,), "ogre")])
def test_invalid_report_changes_no_state(in_memory_campaign, faces, who):
    in_memory_campaign.run_line("enter ogre")
    before = in_memory_campaign.get_entities()
    assert isinstance(
        send_report(in_memory_campaign, *faces, who=who, principal=in_memory_campaign.create_player("Wren", "Ogre")),
        Refused,
    )
    assert in_memory_campaign.get_entities() == before
