"""Player permissions in Daggerheart, and commands sent concurrently from the same view."""

import pytest
from msgspec.structs import replace

from gloaming.engine.execution.inputs import GM, PUBLIC_AUDIENCE
from gloaming.engine.text.summaries import filter_public_events
from gloaming.engine.verb import CommandEnvelope
from gloaming.engine.views import build_table_view
from gloaming.engine.widgets import Group
from gloaming.protocol.messages import Refused
from tests.support.in_memory_campaign import InMemoryCampaign


@pytest.fixture
def in_memory_campaign():
    return InMemoryCampaign(
        "daggerheart",
        "new Wren --experience Climber",
        "new Moss",
        "new Hound --npc --difficulty 10",
        "aspect add Winded --on hound --free 1",
    )


@pytest.mark.parametrize(
    "line",
    [
        "set table fear 0",
        "spend table 1 fear",
        "gain wren 1 hope",
        "roll moss",
        "roll wren --dice 12,12",
        "roll wren --vs 9 --gm-invoke winded",
        "odds wren --vs 9 --gm-invoke winded",
        "hold wren --gm-invoke winded",
        "roll hound --invoke winded",
        "invoke moss winded",
        "release moss",
        "aspect add Lucky --free 9",
        "aspect clear winded",
        "aspect reword winded Dead",
        "enter hound",
        "experience wren Climber 9",
        "compel wren climber",
    ],
)
def test_unauthorized_player_command_is_refused(in_memory_campaign, line):
    in_memory_campaign.run_refused(line, in_memory_campaign.create_player("Wren", "Hound"))


def test_a_character_whose_name_starts_with_table_cannot_spend_fear(in_memory_campaign):
    in_memory_campaign.run_line("new Tableau")
    assert (
        in_memory_campaign.run_refused("spend table 1 fear", in_memory_campaign.create_player("Tableau")).code
        == "forbidden"
    )


def test_player_rolls_with_fear_increase_fear(in_memory_campaign):
    player, sides = in_memory_campaign.create_player("Wren"), []
    for _ in range(10):
        in_memory_campaign.run_line("roll wren", player)
        sides.append(in_memory_campaign.get_field("roll", "with"))
    assert int(in_memory_campaign.get_field("table", "fear")) == 2 + sides.count("fear") > 2


def test_a_player_releases_their_own_invokes_but_not_the_gms(in_memory_campaign):
    player = in_memory_campaign.create_player("Wren")
    in_memory_campaign.run_line("invoke wren climber", player)
    in_memory_campaign.run_line("hold wren --gm-invoke winded")
    in_memory_campaign.run_line("release wren", player)
    in_memory_campaign.run_line("roll wren --vs 10 --reaction", player)
    assert [
        in_memory_campaign.get_field(*subject_and_field)
        for subject_and_field in (("wren", "hope"), ("table", "fear"), ("roll", "difficulty"))
    ] == [
        "2",
        "1",
        "12",
    ]


def get_public_view(in_memory_campaign):
    """Return the table view that the public audience receives."""
    with in_memory_campaign.campaign.open_view(PUBLIC_AUDIENCE) as play:
        return build_table_view(play)


def send_action(in_memory_campaign, action, principal=GM, **arguments):
    """Send the command of `action` with the form `arguments` as `principal`, and return the response."""
    return in_memory_campaign.send_envelope(
        CommandEnvelope(command={"type": action.verb, **action.preset, **arguments}), principal
    )


def test_two_gms_each_add_a_fear_from_the_same_view(in_memory_campaign):
    (gain,) = get_public_view(in_memory_campaign).steppers["fear"].increase
    send_action(in_memory_campaign, gain, who="table")
    send_action(in_memory_campaign, gain, replace(GM, key="other"), who="table")
    assert in_memory_campaign.get_field("table", "fear") == "4"


def test_loser_of_race_for_last_free_invoke_is_not_charged(in_memory_campaign):
    public_view = get_public_view(in_memory_campaign)
    card = next(widget for widget in public_view.tracker if isinstance(widget, Group)).widgets[0]
    send_action(in_memory_campaign, card.actions[0], in_memory_campaign.create_player("Wren"), who="wren")
    moss = in_memory_campaign.create_player("Moss")
    second_response = send_action(in_memory_campaign, card.actions[0], moss, who="moss")
    assert isinstance(second_response, Refused)
    assert "no free invoke left" in second_response.message
    assert (
        in_memory_campaign.run_refused(f"roll moss --invoke '{next(iter(public_view.choices['invoke']))}'", moss).code
        == "no-free-invoke"
    )
    assert (in_memory_campaign.get_field("party", "hope"), in_memory_campaign.get_field("party", "held")) == (
        "2,2",
        "2,0",
    )


def test_an_invoke_keeps_its_card_when_an_earlier_rewording_is_undone(in_memory_campaign):
    reworded = in_memory_campaign.run_line('aspect reword winded "Dr. Vale\'s Bad Step"').entry
    in_memory_campaign.run_line("invoke wren vale", in_memory_campaign.create_player("Wren"))
    in_memory_campaign.run_line(f"undo {reworded}")
    assert (
        in_memory_campaign.get_field("aspect:winded", "free"),
        in_memory_campaign.get_field("table", "aspects"),
    ) == ("0", "1")


def has_soft_cap_warning(in_memory_campaign, line):
    """Run `line` and return whether it emitted a soft cap warning, after asserting that none is public."""
    events = in_memory_campaign.run_line(line).events
    assert not [event for event in filter_public_events(events) if getattr(event, "rule", "") == "soft-cap"]
    return any(getattr(event, "rule", "") == "soft-cap" for event in events)


def test_only_gm_is_warned_when_improvised_aspects_exceed_soft_cap(in_memory_campaign):
    uncounted = ["aspect add Plot --hidden", "aspect reveal plot", "roll wren --vs 0 --create Cover"]
    lines = [*uncounted, "aspect add A", "aspect add B --on wren --pin", "aspect add C"]
    assert not any(has_soft_cap_warning(in_memory_campaign, line) for line in lines)
    assert has_soft_cap_warning(in_memory_campaign, "aspect add D")
    in_memory_campaign.run_line("end scene")
    in_memory_campaign.run_line("house soft_cap 1")
    assert [has_soft_cap_warning(in_memory_campaign, f"aspect add {text}") for text in "EF"] == [False, True]


def test_player_can_spend_a_custom_meter(in_memory_campaign):
    in_memory_campaign.send_envelope(
        CommandEnvelope(
            command={"type": "configure", "edits": [[["meters", "armor"], {"max": 3, "refresh": ["scene"]}]]}
        )
    )
    in_memory_campaign.run_line("spend wren 2 armor", in_memory_campaign.create_player("Wren"))
    assert in_memory_campaign.get_field("wren", "armor") == "1"
    in_memory_campaign.run_line("end scene")
    assert in_memory_campaign.get_field("wren", "armor") == "3"


def test_player_can_invoke_only_public_aspects_of_other_sheets(in_memory_campaign):
    for line in ("experience moss Sailor 3", "experience hound Tracker 4", "apply hound restrained", "set wren hope 3"):
        in_memory_campaign.run_line(line)
    player = in_memory_campaign.create_player("Wren")
    in_memory_campaign.run_line("hold wren --invoke sailor --invoke hound:restrained", player)
    assert in_memory_campaign.get_field("wren", "held") == "5"
    assert in_memory_campaign.run_refused("invoke wren hound:tracker", player).code == "unknown"


def test_error_for_held_aim_without_difficulty_suggests_release():
    in_memory_campaign = InMemoryCampaign("daggerheart", "new Wren", "hold wren --create Foothold")
    wren = in_memory_campaign.create_player("Wren")
    assert "`release`" in in_memory_campaign.run_refused("roll wren", wren).message
    in_memory_campaign.run_line("release wren", wren)
    assert in_memory_campaign.run_line("roll wren", wren).entry
    assert "`release`" not in in_memory_campaign.run_refused("roll wren --create Foothold", wren).message
