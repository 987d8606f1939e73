"""The conversion of stored commands from format 1 to format 2."""

from copy import deepcopy

import pytest

from gloaming import CommandRefusedError
from gloaming.storage.journal.command_upgrade import upgrade_format_1_command
from gloaming.testing import InMemoryCampaign


def build_set(field, value):
    return {"command": {"type": "set", "who": "ana", "field": field, "value": value}}


def build_script(*steps):
    return {"command": {"type": "run", "steps": list(steps)}, "note": "setup"}


@pytest.fixture
def campaign():
    campaign = InMemoryCampaign("hexenstein")
    campaign.run_line("new Ana --vitality 4")
    campaign.run_line("set ana vitality 3")
    return campaign


@pytest.mark.parametrize(
    ("field", "value", "expected"),
    [
        ("vitality", "+1", 1),
        ("vitality", " +2 ", 2),
        ("vitality", "-0", 0),
        ("vitality.max", "+5", 5),
        ("name", "+1", "+1"),
    ],
)
def test_signed_value_stays_absolute(campaign, field, value, expected):
    campaign.send_command(upgrade_format_1_command(build_set(field, value))["command"])
    assert campaign.get_field(expected if field == "name" else "ana", field) == expected


def test_script_steps_keep_their_results(campaign):
    script = build_script(
        {"order": build_set("vitality", "-1"), "refused": True},
        {"order": build_set("vitality", -1), "refused": True},
        {"order": build_set("vitality", "+2"), "place": "setup.play:4"},
    )
    original = deepcopy(script)
    with pytest.raises(CommandRefusedError, match="should be refused"):
        campaign.send_command(script["command"])
    upgraded = upgrade_format_1_command(script)
    campaign.send_command(upgraded["command"])
    assert campaign.get_field("ana", "vitality") == 2
    assert upgraded["note"] == "setup"
    assert script == original


def test_amendment_is_upgraded(campaign):
    replacement = build_script({"order": build_set("vitality", "+1")})
    amendment = {"command": {"type": "amend", "entry": 2, "command": replacement}}
    campaign.send_command(upgrade_format_1_command(amendment)["command"])
    assert campaign.get_field("ana", "vitality") == 1


@pytest.mark.parametrize(
    "envelope",
    [build_set("vitality", "1"), build_set("gloom", True), {"command": {"type": "rename", "who": "ana", "name": "+1"}}],
)
def test_other_commands_are_unchanged(envelope):
    assert upgrade_format_1_command(deepcopy(envelope)) == envelope
