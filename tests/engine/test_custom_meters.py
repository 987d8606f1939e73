"""The custom meters and conditions of gloam.toml."""

import pytest

from gloaming.errors import CommandRefusedError
from gloaming.rulesets import list_game_names
from tests.support.in_memory_campaign import InMemoryCampaign
from tests.support.random_commands import list_setup_lines

CUSTOM_SETTINGS = """
[meters.grit]
max = 3
refresh = ["long-rest", "session"]
[conditions.blessed]
ends = ["sunrise", "short-rest"]
stacks = true
[conditions.dazzled]
lasts = "30s"
[conditions.branded]
indefinite = true
"""


@pytest.fixture
def harness():
    """A Hexenstein campaign with CUSTOM_SETTINGS, one actor created before them and one after."""
    harness = InMemoryCampaign("hexenstein", "new Ana")
    harness.apply_settings(CUSTOM_SETTINGS)
    harness.run_line("new Bo")
    return harness


def test_custom_meter_refills_only_on_its_configured_events(harness):
    harness.run_line("spend party 2 grit")
    assert "has 1 Grit and needs 2" in harness.run_refused("spend ana 2 grit").message
    harness.run_line("rest party short")
    harness.run_line("end scene")
    harness.run_line("rest ana long")
    assert harness.get_field("party", "grit") == "3,1"
    harness.run_line("end session")
    assert harness.get_field("party", "grit") == "3,3"
    assert "Grit" in harness.run_line("status").widgets[1].columns


def test_custom_conditions_end_as_configured(harness):
    for line in ("apply party blessed", "apply ana blessed", "apply ana dazzled", "apply bo branded", "advance 29s"):
        harness.run_line(line)
    assert (harness.get_field("has:blessed", "blessed"), harness.get_field("ana", "dazzled")) == ("2,1", "1")
    harness.run_line("rest ana short")
    assert (harness.get_field("party", "blessed"), harness.get_field("ana", "dazzled")) == ("0,1", "0")
    harness.run_line("advance --to sunrise")
    assert harness.get_field("bo", "blessed") == "0"
    harness.run_line("clear party --all")
    assert harness.get_field("bo", "branded") == "1"


def test_removing_and_restoring_a_custom_meter_keeps_its_value(harness):
    harness.run_line("spend ana 2 grit")
    harness.apply_settings("")
    harness.run_refused("get ana grit")
    harness.apply_settings(CUSTOM_SETTINGS)
    assert harness.get_field("ana", "grit") == "1"


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("[meters.void]\nmax = 1", "meters.void: that name is already"),
        ("[conditions.gloom]", "conditions.gloom: that name is already"),
        ('[meters.grit]\nmax = 1\nrefresh = ["long rest"]', "Did you mean long-rest"),
        ('[conditions.x]\nlasts = "soon"', "not a length of time"),
        ("[house]\nlong_rests = 1", "Did you mean long_rest"),
        ('[house]\ngloom_refreshes = ["mana"]', "Choose from aether"),
        ('[sun]\nsunrise = "18:00"', "same time"),
        ('clock = "wall"', "timezone"),
        ('clock = "wall"\ntimezone = "../Mars"', "not a time zone"),
        ("[sun]\nlatitude = 1.0", "both a latitude and a longitude"),
    ],
)
def test_invalid_setting_is_refused_with_its_cause(harness, text, expected_message):
    expected_entities = harness.get_entities()
    with pytest.raises(CommandRefusedError, match=expected_message):
        harness.apply_settings(text)
    assert harness.get_entities() == expected_entities


@pytest.mark.parametrize("game", list_game_names())
def test_every_game_supports_custom_meters_and_conditions(game):
    harness = InMemoryCampaign(game, *list_setup_lines(game))
    harness.apply_settings('[meters.supplies]\nmax = 3\nrefresh = ["scene"]\n[conditions.soaked]\nends = ["scene"]')
    harness.run_line("spend party 2 supplies")
    harness.run_line("apply party soaked")
    assert set(harness.get_field("has:soaked", "supplies").split(",")) == {"1"}
    harness.run_line("end scene")
    assert set(harness.get_field("party", "supplies").split(",")) == {"3"}
    assert harness.run_line("who has:soaked").value == []


def test_custom_meter_does_not_refill_for_dead_hexenstein_actor(harness):
    harness.run_line("spend party 2 grit")
    harness.run_line("apply bo dead")
    harness.run_line("end session")
    assert harness.get_field("party", "grit") == "3,1"
