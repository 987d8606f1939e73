"""Matching a cast list's headings as people write them, `--map`, `--npc`, stat blocks and transposed lists."""

import pytest

from gloaming.errors import GloamingError
from gloaming.workspace.transfer.import_options import ImportOptions
from tests.support.import_files import SAMPLE_DIRECTORY, read_csv_rows


@pytest.mark.parametrize(
    ("game", "heading", "cell", "expected"),
    [
        ("hexenstein", "Armour", "2", {"armor": 2}),
        ("hexenstein", "Aether (pts)", "4.00E+00", {"aether": 4}),
        ("hexenstein", "Max. Vitality", "5", {"vitality": 5}),
        ("hexenstein", "Current Vitality", "2", {"vitality": "2"}),
        ("hexenstein", "NPC?", "PC", {"npc": False}),
        ("hexenstein", "Type", "NPC", {"npc": True}),
        ("daggerheart", "Motives & Tactics", "Wait", {"motives": "Wait"}),
        ("daggerheart", "motivesAndTactics", "Wait", {"motives": "Wait"}),
        ("daggerheart", "Hope (max)", "5", {"hope.max": "5"}),
        ("daggerheart", "Stress Slots", "7", {"stress.max": "7"}),
        ("daggerheart", "Experience(s)", "None", {}),
        ("daggerheart", "Difficulty", "Special (see below)", {}),
        ("daggerheart", "Class", "—", {}),
        ("carrington", "Tragic Flaw", "Proud", {"flaw": "Proud"}),
        ("carrington", "Supporting Aspect #2", "Rich", {"aspect": ["Rich"]}),
        ("carrington", "Aspect.1", "Rich", {"aspect.1": "Rich"}),
        ("pairs", "Strength", "15", {"str": 15}),
        ("pairs", "Action Point Bonus", "2", {"action_bonus": 2}),
        ("lens", "Body Power", "+1", {"body.power": "+1"}),
        ("lens", "Factions", "Guild 1d6, Mill 2d6", {"faction": ["Guild 1d6", "Mill 2d6"]}),
        ("lens", "Abilities", "Run (body, d8), Lie (mind)", {"ability": ["Run (body, d8)", "Lie (mind)"]}),
    ],
)
def test_heading_matches_its_field(game, heading, cell, expected):
    (row,) = read_csv_rows(game, f'Name,{heading}\nAna,"{cell}"')
    assert row.new | row.columns == {"name": "Ana"} | expected


def test_pool_beside_its_maximum_is_the_current_value(campaign):
    campaign.import_text("Name,Vitality,Max Vitality\nCy,2,5")
    campaign.run_line("expect cy vitality 2 vitality.max 5")


def test_stat_blocks_become_npcs_with_unmarked_stress(create_campaign):
    campaign = create_campaign("daggerheart")
    assert campaign.import_files(SAMPLE_DIRECTORY / "stat-blocks.csv").value["ignored_columns"] == ["tier", "hp"]
    campaign.run_line(
        'expect bog npc yes motives "Lure, sink, wait" stress 0 stress.max 3 difficulty 14 experiences "Mud Sense:2"',
        'expect reed npc yes motives "Loom, uproot" stress 0 stress.max 8',
    )
    campaign.import_text("Name,Stress\nBog Warden,0\nAna,2", "edit.csv")
    campaign.import_text("Name,Stress\nBog Warden,4", "edit.csv")
    campaign.run_line("expect bog stress 0 stress.max 4", "expect ana npc no stress 2 stress.max 6")


def test_stat_block_inference_spares_the_pcs_of_a_mixed_list(create_campaign):
    campaign = create_campaign("daggerheart")
    campaign.import_text("Name,Class,Difficulty\nAna,Bard,\nRat,,9")
    campaign.import_text("Name,Difficulty\nBat,8\nFog,", "more.csv")
    assert campaign.get_field("npcs", "name") == "Rat,Bat,Fog"
    with pytest.raises(GloamingError, match="Ana is a PC"):
        campaign.import_text("Name,Difficulty\nAna,12", "mistake.csv")


def test_npc_option_applies_unless_a_row_says_otherwise(campaign):
    campaign.import_text("name,npc\nRat,\nCy,no", options=ImportOptions(npc=True))
    assert campaign.get_field("rat,cy", "npc") == "yes,no"


def test_ignored_column_is_listed_with_its_nearest_field_and_can_be_mapped(campaign):
    text = "Who,Team,Armour,Pattren,Player,Void\nCy,mill,2,3,Carl,1"
    response = campaign.import_text(text, options=ImportOptions(mappings={"who": "name"}), dry_run=True)
    assert response.value["suggestions"] == {"team": "group", "pattren": "pattern"}
    assert "columns team, pattren and player. Did you mean --map team=group and" in response.story.headline
    mappings = {"Who": "name", "TEAM": "group", "Pattren": "pattern.max", "Void": ""}
    response = campaign.import_text(text, options=ImportOptions(mappings=mappings))
    assert response.value["ignored_columns"] == ["player", "void"]
    campaign.run_line("expect group:mill name Cy armor 2 pattern 3 void 0")


@pytest.mark.parametrize(
    ("text", "mappings", "expected_message"),
    [
        ("name,team\nCy,a", {"Teem": "group"}, "--map names 'Teem', but no column has that heading"),
        ("name,team\nCy,a", {"Team": "grup"}, "There is no field called 'grup'. Did you mean group?"),
        ("name,team\nCy,1", {"Team": "void.min"}, "There is no field 'void.min' that can be set"),
        ("name,Armor,Armour\nCy,1,2", {}, "cast.csv:1: There are two columns for armor: Armor and Armour"),
        (
            "name,Ila,Tor\nAether,1,2\nPlayer,A,B",
            {},
            "cast.csv:2: 'Aether' is a field, so each character may be a column",
        ),
        ("name,Ila,Tor\nAether,1,x", {}, "cast.csv, column 3: aether: It is a whole number"),
    ],
)
def test_ambiguous_headings_are_refused(campaign, text, mappings, expected_message):
    expected_count = campaign.count_entries()
    with pytest.raises(GloamingError) as error_info:
        campaign.import_text(text, options=ImportOptions(mappings=mappings))
    assert (expected_message in error_info.value.message, campaign.count_entries()) == (True, expected_count)


def test_map_settles_whether_characters_are_rows_or_columns():
    def read_names(text):
        return [row.new["name"] for row in read_csv_rows("hexenstein", text, mappings={"Player": ""})]

    assert read_names("name,Ila,Tor\nAether,1,2\nPlayer,A,B") == ["Ila", "Tor"]
    assert read_names("name,Player\nVoid,A\nBo,B") == ["Void", "Bo"]


def test_transposed_list_imports_a_character_for_each_column(create_campaign):
    campaign = create_campaign("daggerheart")
    campaign.import_files(SAMPLE_DIRECTORY / "transposed.csv")
    assert [campaign.get_field("party", field) for field in ("name", "class")] == ["Ila,Tor", "Bard,Rogue"]


@pytest.mark.parametrize(
    ("name", "is_similar"),
    [
        *((name, True) for name in ("Zoe Muller", "Zoë Miller", "Zoë Mülller", "Müller, Zoë", "Zoë")),
        *((name, False) for name in ("Zoë Baker", "Zoë Müller 2", "Cy")),
    ],
)
def test_respelled_name_is_pointed_out(campaign, name, is_similar):
    campaign.run_line('new "Zoë Müller"')
    response = campaign.import_text(f'name\n"{name}"')
    assert response.value["similar"] == ({name: "Zoë Müller"} if is_similar else {})
    assert ("close to Zoë Müller" in response.story.headline) == is_similar


def test_trailing_separators_are_not_columns(campaign):
    lines = ["name,aether", *(f"Extra {number},1" for number in range(20))]
    response = campaign.import_text("".join(line + "," * 16_384 + "\n" for line in lines))
    assert (response.value["new"], response.value["ignored_columns"]) == (20, [])


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("Thief (+3), Sailor [4], Cook+3, Spy: +1", "Thief:3 | Sailor:4 | Cook:3 | Spy:1"),
        ("+3 Hunter, (+4) Poet", "Hunter:3 | Poet:4"),
        ("Area 51; Veteran (1066); Cook+3:2", "Area 51:2 | Veteran (1066):2 | Cook+3:2"),
    ],
)
def test_experience_cell_keeps_its_bonus_in_any_notation(create_campaign, cell, expected):
    campaign = create_campaign("daggerheart")
    campaign.import_text(f'Name,Experiences\nAna,"{cell}"')
    assert campaign.get_field("ana", "experiences") == expected
