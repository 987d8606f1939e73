"""The `start` and `refresh` settings of custom meters, and the `refresh` command."""

import pytest

from gloaming.errors import CommandRefusedError
from tests.support.in_memory_campaign import InMemoryCampaign


def create_campaign(meter_settings):
    """Return a Hexenstein campaign with Ana, and a meter Grit that has a maximum of 9 and `meter_settings`."""
    harness = InMemoryCampaign("hexenstein", "new Ana --void 2")
    harness.apply_settings(f"[meters.grit]\nmax = 9\n{meter_settings}")
    return harness


@pytest.mark.parametrize(
    ("amount", "options", "expected"),
    [
        ('"full"', "", "9"),
        ('"empty"', "", "0"),
        ('"half"', "", "8"),
        ("2", "", "5"),
        ('"+2"', "", "5"),
        ("-7", "", "0"),
        ('"2d6+1"', "--dice 1,3", "8"),
        ('"2d6+1"', "--dice 6,6", "9"),
        ('"-1d4"', "--dice 2", "1"),
    ],
)
def test_refresh_amount(amount, options, expected):
    harness = create_campaign(f"start = 3\nrefresh = {{ scene = {amount} }}")
    harness.run_line("end session")
    assert harness.get_field("ana", "grit") == "3"
    harness.run_line(f"end scene {options}")
    assert harness.get_field("ana", "grit") == expected


def test_a_roll_for_a_full_meter_is_reported():
    harness = create_campaign('refresh = { scene = "1d6" }')
    assert harness.run_line("end scene --dice 3 --dry-run").story.lines[0].parts == ["rolls 3 on 1d6 for Grit"]


def test_start_applies_to_existing_and_new_actors():
    harness = create_campaign("start = 2")
    harness.run_line("new Bo")
    assert (harness.get_field("party", "grit"), harness.get_field("party", "grit.max")) == ("2,2", "9,9")


def test_undoing_a_spend_keeps_the_dice_of_a_later_refresh():
    harness = create_campaign('refresh = { sunrise = "1d4" }')
    spend_entry = harness.run_line("spend ana 8 grit").entry
    harness.run_line("advance 1d --dice 3")
    assert harness.get_field("ana", "grit") == "4"
    harness.run_line(f"undo {spend_entry}")
    assert harness.get_field("ana", "grit") == "9"


def test_a_long_jump_skips_no_day_whose_dice_matter():
    harness = create_campaign('start = 0\nrefresh = { sunrise = "1d2-1" }')
    harness.run_line("advance 10d --dice 1,1,1,2,1,1,1,1,2,1")
    assert harness.get_field("ana", "grit") == "2"
    entry = harness.run_line("advance 900y").entry
    assert harness.get_field("ana", "grit") == "9"
    assert len(harness.campaign.journal.get_entry(entry).inputs.dice) < 100


@pytest.mark.parametrize(
    ("meter_settings", "expected_message"),
    [
        ("start = 10", "meters.grit.start: 10 is above the maximum of 9"),
        ("refresh = { dawn = 1 }", "meters.grit.refresh: .*moment"),
        ('refresh = { scene = "lots" }', "meters.grit.refresh.scene: 'lots' is not a dice expression"),
        ('refresh = { scene = "101d6" }', "at most 100 dice"),
    ],
)
def test_invalid_meter_setting_is_refused(meter_settings, expected_message):
    with pytest.raises(CommandRefusedError, match=expected_message):
        create_campaign(meter_settings)


def test_refresh_command_fills_pools_and_empties_tracks():
    harness = create_campaign("start = 0")
    for line in ("set ana grit 4", "spend ana 2 void", "hit ana 1", "refresh ana void"):
        harness.run_line(line)
    assert [harness.get_field("ana", field) for field in ("void", "grit", "unstable")] == ["2", "4", "1"]
    harness.run_line("refresh party")
    assert [harness.get_field("ana", field) for field in ("vitality", "grit", "unstable")] == ["1", "0", "0"]
    assert harness.run_refused("refresh ana luck").code == "unknown"


def test_refresh_command_clears_stress_and_its_consequence():
    harness = InMemoryCampaign("daggerheart", "new Ana", "set ana stress +99", "refresh ana stress")
    assert [harness.get_field("ana", field) for field in ("stress", "vulnerable", "hope")] == ["0", "0", "2"]
