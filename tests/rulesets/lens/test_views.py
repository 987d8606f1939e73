"""The buttons on the sheet, the panel and a roll's card."""

import pytest

from gloaming.engine.arguments import get_arguments
from gloaming.engine.execution.inputs import PUBLIC_AUDIENCE
from gloaming.engine.verb import CommandEnvelope
from gloaming.engine.views import build_actor_view
from gloaming.protocol.messages import Done
from tests.support.actions import iterate_actions
from tests.support.in_memory_campaign import InMemoryCampaign

FORM_VALUES = {"who": "mira", "pool": "body", "vs": "moderate", "amount": 1, "die": 1, "mod": 1, "dice": 1}
FORM_VALUES |= {"name": "Guild", "field": "body.power", "value": "1", "boost": 0}


@pytest.fixture
def in_memory_campaign():
    """A campaign with one PC that has one ability."""
    return InMemoryCampaign("lens", "new Mira --body 12 --mind 10 --spirit 14 --luck 8", "ability mira Lore mind")


def get_sheet_actions(in_memory_campaign):
    """Return the actions on the public view of Mira's sheet, by label."""
    with in_memory_campaign.campaign.open_view(PUBLIC_AUDIENCE) as play:
        return {
            action.label: action
            for action in iterate_actions(
                build_actor_view(play, play.get_actor(in_memory_campaign.get_actor_id("mira"))).sheet
            )
        }


def submit_action(in_memory_campaign, action, *, verb="", dry_run=False):
    """Send the command of `action`, or `verb` if given, with sample form values. Return the response."""
    form_values = {field: FORM_VALUES[field] for field in action.ask if field in FORM_VALUES}
    return in_memory_campaign.send_envelope(
        CommandEnvelope(command={"type": verb or action.verb, **action.preset, **form_values}, dry_run=dry_run)
    )


def test_every_button_sends_a_valid_command(in_memory_campaign):
    for line in ("set mira void 2", "award mira 1", "save mira body --vs 6 --dice 1,2,3"):
        in_memory_campaign.run_line(line)
    offer_actions = in_memory_campaign.run_line("hit mira 1 body --ask").story.actions
    with in_memory_campaign.campaign.open_view(PUBLIC_AUDIENCE) as play:
        panel = list(iterate_actions(play.game.panel(play)))
    buttons = [*get_sheet_actions(in_memory_campaign).values(), *panel, *offer_actions]
    assert {action.verb for action in buttons} >= {verb.get_tag() for verb in in_memory_campaign.game.own_verbs} - {
        "new",
        "odds",
        "save",
    }
    for action in buttons:
        assert set(action.ask) <= set(get_arguments(in_memory_campaign.game.verbs[action.verb]))
        assert not action.disabled
        assert isinstance(submit_action(in_memory_campaign, action, dry_run=True), Done), action.label


@pytest.mark.parametrize(("label", "dice"), [("Save", "d6,d6,d6"), ("Challenge", "d8"), ("Lore", "d8")])
def test_roll_form_uses_the_same_dice_for_odds_and_roll(in_memory_campaign, label, dice):
    action = get_sheet_actions(in_memory_campaign)[label]
    assert submit_action(in_memory_campaign, action, verb="odds").value["dice"] == dice
    submit_action(in_memory_campaign, action)
    assert in_memory_campaign.get_field("roll", "dice") == dice


def test_disabled_buttons_have_a_reason(in_memory_campaign):
    in_memory_campaign.run_line("apply mira stunned")
    reasons = {
        label: action.disabled for label, action in get_sheet_actions(in_memory_campaign).items() if action.disabled
    }
    stunned_reason = "Mira is Stunned: no Challenge until the scene ends, only Saves."
    assert reasons == {
        "Spend": "Mira is Stunned: no spending until the scene ends, only Saves.",
        "Lore": stunned_reason,
        "Challenge": stunned_reason,
        "Improve": "Mira has 0 XP, and a point costs 1.",
        "Karma": "Mira holds 0 Void, too little for 1 Karma.",
    }


def test_roll_prompts_only_tweaks_that_can_improve_the_outcome(in_memory_campaign):
    def get_prompt_labels(line):
        return [action.label for action in in_memory_campaign.run_line(line).story.actions]

    assert get_prompt_labels("save mira body --vs 4 --dice 4,5,6") == []
    assert get_prompt_labels("save mira body --vs 8 --dice 4,5,6") == ["Mira: add a modifier"]
    in_memory_campaign.run_line("set mira luck 0")
    in_memory_campaign.run_line("set mira void 1")
    assert get_prompt_labels("save mira body --vs 4 --dice 3,5,1")[1:] == [
        "Mira: die 3 to 6 for 1 Luck (Luck would Brace)",
        "Mira: die 3 to 6 for 1 Void",
    ]


def test_stale_button_does_not_tweak_a_newer_roll(in_memory_campaign):
    stale_action = in_memory_campaign.run_line("save mira body --vs 4 --dice 1,1,1").story.actions[1]
    in_memory_campaign.run_line("save mira body --vs 4 --dice 1,1,1")
    assert "rolled again" in submit_action(in_memory_campaign, stale_action).message
    assert in_memory_campaign.get_field("mira", "luck") == "8"


def test_roll_result_lists_tier_shifts_and_tweaks(in_memory_campaign):
    for line in ("apply mira wounded --stacks 2", "apply mira woe", "set mira karma 1"):
        in_memory_campaign.run_line(line)
    in_memory_campaign.run_line("roll mira body --vs 6 --talent d12 --training artisan --boost 2 --dice 7,5,1")
    (roll,) = in_memory_campaign.run_line("tweak mira 2 --mod 1").story.lines[0].rolls
    assert [(die.label, die.sides, die.face) for die in roll.dice] == [
        ("Talent", 8, 7),
        ("Training", 6, 5),
        ("Training", 6, 1),
    ]
    assert roll.notes == (
        "From d12,d10,d10: Boost 2 tiers up, Wounded 2 tiers down, Woe 1 tier down, Karma 1 tier down",
        "Die 2 tweaked 5→6 (Quality +1)",
        "2 of 3 dice at 6 or more",
    )
