"""Importing actor CSV files as users and spreadsheets save them."""

import csv
import io

import pytest

from gloaming.engine import limits
from gloaming.errors import GloamingError
from gloaming.workspace.transfer.csv_format import format_actor_csv
from tests.support.import_files import read_csv_rows
from tests.support.on_disk_campaign import OnDiskCampaign

CLEAN_CSV = """name,group,origin,path,profession,aether,pattern,flux,void,armor
Ana Reyes,mill,Martial,Chalice,Soldier,4,3,2,1,2
Zoë Müller,mill,Scholar,Dagger,Warlock,5,2,3,2,0
"Bo, the Younger",tavern,Noble,Banner,Hunter,3,3,3,1,3
"""
SPREADSHEET_CSV = """Spring event cast list;;;;;;;;;

Name;Group;Origin;Path;Profession;Aether;Pattern;Flux;Void;Armor
Ana Reyes ;mill;MARTIAL;chalice;Soldier;4,0;3;2;1;2
;;;;;;;;;
Zoë Müller;mill;Scholar;Dagger;Warlock;5;2;3;2;
Bo, the Younger;tavern;Noble;Banner;Hunter;3;3;3;1;3
"""


@pytest.fixture
def empty_campaign(tmp_path):
    """A Hexenstein campaign on disk, with no actors."""
    return OnDiskCampaign(tmp_path / "campaign", "hexenstein")


def export_sheets(campaign):
    """Return the exported actors of `campaign`, without their ids and versions."""
    return [
        {key: value for key, value in actor.items() if key not in ("id", "version")}
        for actor in campaign.export_actors()["actors"]
    ]


@pytest.mark.parametrize(
    "data",
    [
        SPREADSHEET_CSV.replace("\n", "\r\n").encode("utf-8-sig"),
        SPREADSHEET_CSV.replace("\n", "\r").encode("cp1252"),
        SPREADSHEET_CSV.replace(";", "\t").encode("utf-16"),
        SPREADSHEET_CSV.encode("utf-16-le"),
        ("sep=;\n" + SPREADSHEET_CSV).encode(),
        "[Draft] Cast\n" + CLEAN_CSV,
        '"Spring" event\n' + CLEAN_CSV,
        "Name:,Spring event\nDate:,5 May\n" + CLEAN_CSV,
        "Character,,,,,Pools,,,,\n" + CLEAN_CSV,
        "Character\n" + SPREADSHEET_CSV.partition("\n")[2],
        f"```csv\n{CLEAN_CSV}```\n",
        CLEAN_CSV.replace("armor\n", "armor\n" + "---," * 9 + ":--\n"),
        CLEAN_CSV.replace("Zoë", "Subtotal,,,,,4,3,2,1,2\nZoë"),
        CLEAN_CSV.replace('"Bo', "\ufeff" + CLEAN_CSV.partition("\n")[0] + '\n"Bo'),
        CLEAN_CSV.partition('"Bo')[0]
        + "name,armor,void,flux,pattern,aether,group,origin,path,profession\n"
        + '"Bo, the Younger",3,1,3,3,3,tavern,Noble,Banner,Hunter',
    ],
    ids=[
        *(
            "excel",
            "old windows",
            "unicode text",
            "no byte order mark",
            "sep line",
            "title in brackets",
            "title in quotes",
            "title as a form",
        ),
        *("two rows of headings", "one-word title", "fenced", "ruled", "subtotal", "joined", "joined in another order"),
    ],
)
def test_spreadsheet_variants_import_same_actors_as_clean_csv(empty_campaign, tmp_path, data):
    reference = OnDiskCampaign(tmp_path / "clean", "hexenstein")
    reference.import_text(CLEAN_CSV)
    empty_campaign.import_text(data)
    assert export_sheets(empty_campaign) == export_sheets(reference)
    assert empty_campaign.get_field("all", "vitality") == "5,1,4"


def test_reimport_updates_sheets_and_preserves_spent_points(empty_campaign):
    empty_campaign.import_text(CLEAN_CSV)
    empty_campaign.run_line("spend ana 3 aether", "hit ana 3", "set ana psyche.max 5", "sunset")
    assert empty_campaign.import_text(CLEAN_CSV).entry is None
    response = empty_campaign.import_text("NAME,Aether,Flux,Gloom\nana reyes,6,4,no\nCy,1,,yes")
    assert response.story.headline == "Imported. 2 characters: 1 new, 1 updated."
    empty_campaign.run_line(
        "expect ana aether 1 aether.max 6 flux 4 vitality 4 armor 0 psyche.max 5 gloom yes", "expect cy gloom yes"
    )


def test_changed_choice_updates_maximums_unless_row_overrides_them(empty_campaign):
    empty_campaign.import_text(CLEAN_CSV)
    empty_campaign.import_text("name,origin,vitality\nAna Reyes,Clergy,\nZoë Müller,,3\nCy,Martial,6")
    assert (empty_campaign.get_field("ana,zoë,cy", "vitality"), empty_campaign.get_field("ana,zoë,cy", "psyche")) == (
        "3,3,6",
        "5,7,1",
    )


def test_columns_accept_spreadsheet_number_and_boolean_formats(empty_campaign):
    response = empty_campaign.import_text('Name,Void.max,Gloom:,Gloom\nAna,"3,00",x,no')
    empty_campaign.run_line("expect ana void 3 gloom yes")
    assert response.value["ignored_columns"] == ["gloom (number 4)"]


@pytest.mark.parametrize(
    ("game", "heading", "cell", "expected"),
    [
        ("daggerheart", "Experience", "Ambusher +3, Keen Senses +2", ["Ambusher +3", "Keen Senses +2"]),
        ("daggerheart", "Experiences", "Slow, but sure +2, Pilot; Cook", ["Slow, but sure +2", "Pilot", "Cook"]),
        ("daggerheart", "Experience 1", "Agent +1, retired:2", ["Agent +1, retired:2"]),
        ("carrington", "Abilities", "charm=good, guile=fair", ["charm=good", "guile=fair"]),
        ("carrington", "Aspects:", "Rich, once; Lucky", ["Rich, once", "Lucky"]),
        ("carrington", "Groups", "mill; inn, docks", ["mill", "inn", "docks"]),
    ],
)
def test_cell_is_split_into_multiple_values(game, heading, cell, expected):
    (row,) = read_csv_rows(game, f'name,{heading}\nAna,"{cell}"')
    assert list(row.new.values()) == ["Ana", expected]


def test_matching_id_renames_actor(empty_campaign):
    empty_campaign.import_text("name,id\nAna,player-7")
    empty_campaign.import_text("name,id\nAnna,player-7")
    assert empty_campaign.get_field("all", "name") == "Anna"


def test_ignored_columns_and_totals_rows_are_reported(empty_campaign):
    response = empty_campaign.import_text("Name,Player,Aether,Dietary needs\nAna,Alice,4,none\nTotal,,4,")
    assert (
        empty_campaign.get_field("all", "name"),
        response.warnings[0].endswith("cast.csv:3 (a row of totals)."),
    ) == ("Ana", True)
    assert "Ignored the columns player and dietary needs." in response.story.headline


def test_name_only_row_warns_if_other_rows_have_fields(empty_campaign):
    (warning,) = empty_campaign.import_text("name,aether\nAna,4\nPrinted on Monday,").warnings
    assert "fields for Printed on Monday (" in warning and "cast.csv:3)" in warning
    assert empty_campaign.import_text("name\nBo\nCy").warnings == []


def test_actor_named_character_is_not_parsed_as_header(empty_campaign):
    empty_campaign.import_text("name,type,aether\nCharacter,,1\nVoid,Character,2")
    assert empty_campaign.get_field("all", "aether") == "1,2"


def test_missing_header_error_quotes_first_line(empty_campaign):
    with pytest.raises(GloamingError, match=r"It starts 'n\\x00a.*save it as UTF-8"):
        empty_campaign.import_text("name\nAna".encode("utf-16-le"))


@pytest.mark.parametrize(
    ("rows", "expected_message"),
    [
        ("Cy,four,1", "cast.csv:3: aether: It is a whole number, not 'four'"),
        ("Cy,1.000,1", "cast.csv:3: aether: It is a whole number"),
        ("Cy,-1,1", "cast.csv:3: new aether: expected a whole number of at least 0"),
        ("Cy,1,10", "cast.csv:3: armor.max: Cy's Vitality 1 and Armor 10 make 11"),
        (",1,1", "cast.csv:3: name: It is blank"),
        ("ANA,1,1", "cast.csv:2 is also called ANA"),
        ("Bo, the Younger,1,1", "cast.csv:3: This row has 4 cells under 3 headings"),
        ('"Cy,1,1\nDee,1,1', "cast.csv:3: This is not readable CSV"),
        ('Cy,1,1\n"Red" Meg,1,1', "cast.csv:4: This is not readable CSV"),
    ],
)
def test_invalid_row_aborts_whole_import(empty_campaign, rows, expected_message):
    with pytest.raises(GloamingError) as error_info:
        empty_campaign.import_text(f"name,aether,armor\nAna,4,0\n{rows}")
    assert expected_message in error_info.value.message
    assert empty_campaign.count_entries() == 0


def test_replayed_import_keeps_actor_ids(empty_campaign):
    earlier_entry = empty_campaign.run_line("sunset").entry
    empty_campaign.import_text("name,id\nAna,\nBo,player-7\nCy,")
    ids = empty_campaign.get_field("ana,bo,cy", "id")
    empty_campaign.run_line("rename cy Dee", f"undo {earlier_entry}")
    assert empty_campaign.get_field("ana,bo,dee", "id") == ids


def test_creation_limits_apply_only_to_rows_without_id(empty_campaign, tmp_path):
    lens = OnDiskCampaign(tmp_path / "lens", "lens")
    with pytest.raises(GloamingError, match="44"):
        lens.import_text("name,body,mind,spirit,luck\nAna,20,12,16,2")
    assert "Forced" not in lens.import_text("name,body,mind,spirit,luck,id\nAna,20,12,16,2,ana").story.headline
    with pytest.raises(GloamingError, match="cap is 10"):
        empty_campaign.import_text("name,vitality,armor,id\nAna,9,9,ana")
    assert "Forced past" in empty_campaign.import_text("name,vitality,armor,id\nAna,9,9,ana", force=True).story.headline


def test_duplicate_name_across_files_is_refused(campaign):
    (campaign.root / "cast.csv").write_text("name\nAna", encoding="utf-8")
    with pytest.raises(GloamingError, match=r"ana\.json is also called Ana"):
        campaign.import_files(campaign.root)


def test_import_creates_one_entry_and_dry_run_creates_none(empty_campaign):
    assert "3 new" in empty_campaign.import_text(CLEAN_CSV, dry_run=True).story.headline
    assert empty_campaign.count_entries() == 0
    empty_campaign.import_text(CLEAN_CSV)
    empty_campaign.run_line("undo")
    assert list(empty_campaign.paths.actors.iterdir()) == []
    empty_campaign.run_line("redo")
    assert empty_campaign.get_field("group:mill", "aether") == "4,5"


@pytest.mark.parametrize(
    ("game", "text", "replacement", "command_line", "expected"),
    [
        (
            "lens",
            "Name,Body,Mind,Spirit,Luck,body.persistence\nAna,14,12,16,2,1",
            ("14,12", "15,11"),
            "hit ana 4 body",
            "body 10 body.max 15 mind 11 body.persistence 1",
        ),
        (
            "pairs",
            "Name,STR,DEX,CON,INT,WIS,CHA,Body Type\nAna,15,14,13,12,10,8,powerful",
            ("15", "16"),
            "set ana load 2",
            "str 17 int 11 load 2",
        ),
        (
            "carrington",
            "Name,Archetype,Mystery,Flaw,Aspects,Abilities\nAna,Duelist,Locket,Proud,Lucky; Rich,charm=good",
            ("=good", "=great"),
            "spend ana 2 boxes",
            "boxes 3 ability.charm great",
        ),
        (
            "daggerheart",
            "Name,Class,Experience 1,Experience 2,Hope\nAna,Bard,Juggler:2,Ferry Pilot +3,4",
            ("Bard", "Rogue"),
            "spend ana 3 hope",
            'hope 1 class Rogue experiences "Juggler:2 | Ferry Pilot:3"',
        ),
    ],
)
def test_every_game_imports_and_updates_actor_csv(tmp_path, game, text, replacement, command_line, expected):
    campaign = OnDiskCampaign(tmp_path / "campaign", game)
    assert campaign.import_text(text).value["ignored_columns"] == []
    campaign.run_line(command_line)
    campaign.import_text(text.replace(*replacement))
    campaign.run_line(f"expect ana {expected}")


@pytest.mark.parametrize("name", ["=1+1", "+Ana", "-Ana", "@Ana", "'=Ana", "'Tis Bo", 'Bo "the Bold", Jr.'])
def test_formula_like_name_is_escaped_and_round_trips(name):
    text = format_actor_csv([{"name": name, "aether": 1}])
    assert list(csv.reader(io.StringIO(text)))[1][0][0] not in "=+-@"
    assert read_csv_rows("hexenstein", text)[0].new == {"name": name, "aether": 1}


def test_row_and_size_limit_errors_state_the_limit(empty_campaign):
    with pytest.raises(GloamingError, match=r"cast\.csv has more than the limit of 100,000"):
        empty_campaign.import_text("name\n" + "a\n" * (limits.ACTORS + 1))
    with pytest.raises(GloamingError, match=r"cast\.csv is larger than the limit of 16 MB"):
        empty_campaign.import_text(b"a" * (limits.FILE_BYTES + 1))
