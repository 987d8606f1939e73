"""Results, sheets and buttons."""

import pytest

from gloaming.engine.dice import Die
from gloaming.engine.execution.inputs import GM
from gloaming.engine.verb import CommandEnvelope
from gloaming.engine.views import build_actor_view
from gloaming.engine.widgets import Boxes, Gauge, Modifier
from gloaming.protocol.messages import Done
from tests.support.actions import iterate_actions

#: Sample values for the required fields of a form.
FORM_VALUES = {"text": "Something", "amount": 1, "ability": "charm", "field": "ability.charm", "value": "great"}


def get_actor_view(in_memory_campaign, name="Edith"):
    """Return the GM's view of the actor called `name`."""
    with in_memory_campaign.campaign.open_view(GM) as play:
        return build_actor_view(play, play.get_actor(in_memory_campaign.get_actor_id(name)))


def submit_action(in_memory_campaign, action, **options):
    """Send the command of `action` with sample form values and the envelope `options`. Return the response."""
    form_values = {name: FORM_VALUES[name] for name in action.ask if name in FORM_VALUES}
    form_values |= {name: choices[0] for name, choices in action.choices.items() if name == "aspect" and choices}
    return in_memory_campaign.send_envelope(
        CommandEnvelope(command={"type": action.verb, **action.preset, **form_values}, **options)
    )


def test_roll_result_labels_every_die_and_modifier(in_memory_campaign):
    in_memory_campaign.run_line("compel edith proud")
    in_memory_campaign.run_line("accept edith")
    in_memory_campaign.run_line("roll edith charm --vs superb --compelled --dice 1,4,2")
    in_memory_campaign.run_line("house bonus 3")

    [roll] = in_memory_campaign.run_line("invoke edith locket").story.lines[0].rolls

    assert roll.dice == (Die(6, 1), Die(6, 4, sign=-1), Die(6, 2, "Compel"))
    assert roll.modifiers == (Modifier("Charm (Good)", 1), Modifier("difficulty", -3), Modifier("Locket", 3))
    assert (roll.total, roll.against, roll.outcome) == (0, "Superb", "Fair")


def test_roll_result_lists_turned_fate_dice(in_memory_campaign):
    in_memory_campaign.run_line("house dice 4df")
    in_memory_campaign.run_line("roll edith charm --dice 0,-1,1,0")
    [roll] = in_memory_campaign.run_line("invoke edith proud --dice 4").story.lines[0].rolls
    assert roll.notes == ("Proud: +4 turns −1 and 0 to plus",)
    assert roll.modifiers[-1] == Modifier("Proud", 3)


def test_misspelled_ability_reports_closest_match(in_memory_campaign):
    assert in_memory_campaign.run_line("roll edith chram").story.lines[0].parts == ["rolled untrained, but has Charm"]


def test_roll_prompts_only_invokes_that_can_change_the_result(in_memory_campaign):
    actions = in_memory_campaign.run_line("roll edith charm --dice 1,5").story.actions
    assert [action.label for action in actions] == ["Invoke Duelist", "Invoke Locket", "Invoke Proud"]
    remaining_actions = submit_action(in_memory_campaign, actions[1], dice=(1,)).story.actions
    assert [action.label for action in remaining_actions] == ["Invoke Duelist", "Invoke Proud"]
    assert in_memory_campaign.run_line("roll edith charm --dice 5,1").story.actions == []
    bulk_actions = in_memory_campaign.run_line("roll party charm --dice 1,3,1,3").story.actions
    assert [action.label for action in bulk_actions] == ["Invoke for Edith", "Invoke for Osric"]


@pytest.mark.parametrize("name", ["Edith", "Warden"])
@pytest.mark.parametrize(
    "lines",
    [
        (),
        ("roll all charm", "invoke edith proud --narrative", "compel edith proud --suggest"),
        ("roll all charm", "spend all 5 boxes", "aspect add all Tall", "aspect add all Thin"),
        ("compel edith proud", "accept edith", "roll edith charm", "compel edith proud --minor", "accept edith"),
        ("concede edith", "apply warden out", "house minor_compel_limit 0"),
    ],
)
def test_button_is_disabled_if_and_only_if_command_has_no_effect(in_memory_campaign, name, lines):
    for line in lines:
        in_memory_campaign.run_line(line)
    for action in iterate_actions(get_actor_view(in_memory_campaign, name).sheet):
        response = submit_action(in_memory_campaign, action, dry_run=True)
        has_effect = isinstance(response, Done) and "Nothing to do" not in response.story.headline
        assert has_effect != bool(action.disabled), (action, response)


def test_boundaries_report_the_reset_fields(in_memory_campaign):
    for line in ("compel edith proud", "accept edith", "roll edith charm --compelled --conflict"):
        in_memory_campaign.run_line(line)
    in_memory_campaign.run_line("invoke edith locket --narrative")

    summaries = [
        in_memory_campaign.run_line(f"end {boundary}").story.lines[0].parts for boundary in ("turn", "scene", "chapter")
    ]

    assert summaries == [
        ["free bonus over"],
        ["can invoke Locket again", "roll closed"],
        ["Boxes 4→5", "Compel box cleared"],
    ]


def test_status_column_tracks_compel_state(in_memory_campaign):
    states = [get_actor_view(in_memory_campaign).glance["Compel"]]
    for line in ("compel edith proud", "accept edith"):
        in_memory_campaign.run_line(line)
        states.append(get_actor_view(in_memory_campaign).glance["Compel"])
    assert states == ["due", "offered", "checked"]


def test_custom_meter_is_spent_and_refilled_independently_of_boxes(in_memory_campaign):
    edits = [(("meters", "grit", "max"), 3), (("meters", "grit", "refresh"), ["turn"])]
    in_memory_campaign.send_envelope(CommandEnvelope(command={"type": "configure", "edits": edits}))
    in_memory_campaign.run_line("spend edith 2 grit", in_memory_campaign.create_player("Edith"))
    assert get_actor_view(in_memory_campaign).meters == (Boxes("boxes", "Boxes", 5, 5), Gauge("grit", "Grit", 1, 3))
    assert in_memory_campaign.run_refused("spend edith 2 grit").rule == "additions"
    in_memory_campaign.run_line("end turn")
    assert in_memory_campaign.get_field("edith", "grit") == "3"
