"""Declaring a game in gloam.toml, and changing it in the middle of a campaign."""

import json

import pytest

from gloaming.errors import CommandRefusedError
from gloaming.rulesets import load_game
from gloaming.workspace.sync.settings_toml import load_settings
from tests.support.in_memory_campaign import InMemoryCampaign
from tests.support.on_disk_campaign import OnDiskCampaign

FIRST_LINES = 'rules = "custom"\n[meters.hp]\nmax = 5\n[stats]\nmight = 0\n'
FATE_SETTINGS = '[meters.fate]\nmax = 3\n[stats]\nsneaky = 1\n[rolls]\nsneaky = "4dF+sneaky"'


@pytest.mark.parametrize(
    ("lines", "expected_message"),
    [
        ("hp = 1", "stats.hp: that name is already a meter"),
        ("party = 1", "stats.party: that name is already a selector"),
        ("name = 1", "stats.name: that name is already a field"),
        ("d6 = 1", "stats.d6: that name reads as dice"),
        ("half = 1", "stats.half: that name is already an amount"),
        ("Wits = 1", "stats.Wits: a name is up to 40 lower-case"),
        ('wits = "high"', "stats.wits: expected a whole number"),
        ("[meters]\nroll = { max = 1 }", "meters.roll: that name is already a selector"),
        ('[meters.mp]\nmax = "5"', "meters.mp.max: expected a whole number"),
        ("[meters.mp]\nmax = 5\nrefresh = { nap-rest = 1 }", "no moment called 'nap-rest'"),
        ("[meters.mp]\nmax = 5\nrefresh = { scene = 1.5 }", "meters.mp.refresh.scene: expected"),
        ('[meters.mp]\nmax = 5\nrefresh = { scene = "1d4+wits" }', "no stat called 'wits'"),
        ('[rests.nap]\nlasts = "a while"', "rests.nap.lasts: 'a while' is not a length of time"),
        ('[rests.nap]\nlast = "1h"', "rests.nap.last: "),
        ('[rolls]\nok = "1d6"\nattack = "1d20+mite"', "rolls.attack: There is no stat called 'mite'"),
        ('[rolls]\nattack = "1d20+"', "rolls.attack: '1d20+' is not a dice expression"),
        ('[rolls]\nfear = "d% <= sanity"', "rolls.fear: There is no stat or meter called 'sanity'"),
        ('[rolls]\nfear = "d% <= d20"', "rolls.fear: 'd20' is not a target"),
        ('[rolls]\nfear = "d% <="', "rolls.fear: '' is not a target"),
        ('[rolls]\nattack = "200d6"', "at most 100 dice"),
    ],
)
def test_an_invalid_declaration_is_reported_with_its_line(tmp_path, lines, expected_message):
    path, text = tmp_path / "gloam.toml", FIRST_LINES + lines
    path.write_text(text, encoding="utf-8")
    with pytest.raises(CommandRefusedError) as raised:
        load_settings(path, load_game("custom"))
    assert raised.value.message.startswith(f"gloam.toml:{len(text.splitlines())}: ")
    assert expected_message in raised.value.message


def test_replacing_and_restoring_the_declaration_loses_no_data():
    harness = InMemoryCampaign("custom", "new Ana --set might=3 --set hp=14", "hit ana 5", "roll ana attack")
    harness.apply_settings(FATE_SETTINGS)
    assert harness.run_refused("get ana might").code == harness.run_refused("hit ana 1 hp").code == "unknown"
    harness.run_line("roll ana sneaky --dice 1,1,0,0")
    assert harness.get_field("roll", "total") == "3"
    harness.run_line("new Bo")
    harness.apply_settings(harness.game.starter_settings.replace("might = 0", "might = 1"))
    assert [harness.get_field("party", field) for field in ("might", "hp", "hp.max")] == ["3,1", "9,10", "14,10"]


def test_a_stat_can_take_the_name_of_a_removed_meter():
    harness = InMemoryCampaign("custom", "new Ana")
    harness.apply_settings("[stats]\nluck = 5")
    harness.run_line("set ana luck -1")
    assert harness.get_field("ana", "luck") == "-1"


def test_a_stat_cannot_take_the_name_of_a_condition_in_use():
    harness = InMemoryCampaign("custom", "new Ana", "apply ana sneaky --custom")
    with pytest.raises(CommandRefusedError, match=r"stats\.sneaky: that name is already a condition"):
        harness.apply_settings(FATE_SETTINGS)


def test_a_refresh_can_add_a_stat():
    settings = '[meters.hp]\nmax = 20\nstart = 1\nrefresh = { nap-rest = "1d8+con" }\n[stats]\ncon = 2\n[rests.nap]'
    harness = InMemoryCampaign("custom", "new Ana", "rest ana --dice 4", settings=settings)
    assert (harness.get_field("ana", "hp"), harness.get_field("table", "time")) == ("7", "12:00")


def test_the_recap_has_the_title_and_the_play_but_not_the_declaration():
    recap = InMemoryCampaign("custom", "new Ana", "roll ana 2d6 --dice 3,4").run_line("recap").value
    assert recap.startswith("# Saltmarsh, session 1")
    assert "**Ana** rolls 2d6: 7" in recap and "gloam.toml" not in recap


def test_on_the_wall_clock_a_players_rest_takes_its_time():
    harness = InMemoryCampaign("custom", "new Ana", "hit ana 9")
    harness.apply_settings('clock = "wall"\ntimezone = "UTC"', keep_current=True)
    harness.run_line("rest ana long", harness.create_player("Ana"))
    harness.run_line("advance 7h")
    assert harness.get_field("ana", "hp") == "1"
    harness.run_line("advance 1h")
    assert harness.get_field("ana", "hp") == "10"


def test_undoing_a_declaration_rewrites_the_file(tmp_path):
    campaign = OnDiskCampaign(tmp_path / "campaign", "custom")
    campaign.run_line("new Ana --set might=3")
    campaign.paths.settings.write_text(f'rules = "custom"\n{FATE_SETTINGS}\n', encoding="utf-8")
    assert campaign.get_field("ana", "sneaky") == "1"
    campaign.run_line(f"undo {campaign.count_entries()}")
    assert campaign.get_field("ana", "might") == "3"
    assert "sneaky" not in campaign.paths.settings.read_text(encoding="utf-8")
    assert campaign.get_warning_text() == ""


def test_the_actor_schema_lists_the_declared_names(tmp_path):
    campaign = OnDiskCampaign(tmp_path / "campaign", "custom")
    campaign.run_line("new Ana")
    campaign.paths.settings.write_text(f'rules = "custom"\n{FATE_SETTINGS}\n', encoding="utf-8")
    campaign.run_line("status")
    properties = json.loads((campaign.paths.root / ".schemas/actor.json").read_bytes())["properties"]
    assert [list(properties[key]["properties"]) for key in ("meters", "stats")] == [["fate"], ["sneaky"]]


def test_help_and_completion_show_the_declared_names(gloam):
    gloam("init custom")
    (gloam.root / "gloam.toml").write_text(f'rules = "custom"\n{FATE_SETTINGS}\n', encoding="utf-8")
    assert "$ gloam spend ana 1 fate" in gloam("--help")
    assert "From gloam.toml: sneaky." in " ".join(gloam("roll --help").split())
    gloam.env |= {"_GLOAM_COMPLETE": "complete_bash", "COMP_WORDS": "gloam roll ana s", "COMP_CWORD": "3"}
    assert gloam("") == "sneaky"
