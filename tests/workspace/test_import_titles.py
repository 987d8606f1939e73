"""The titles of cast lists and the names of sheets, which are skipped and can make rows NPCs."""

import pytest

from tests.support.import_files import build_xlsx, read_csv_rows


def list_names_by_kind(campaign):
    """Return the sorted names of the PCs and of the NPCs in `campaign`."""
    return [sorted(campaign.get_field(selector, "name").split(",")) for selector in ("party", "npcs")]


def test_sheet_name_makes_npcs_unless_a_cell_says_otherwise(create_campaign):
    campaign = create_campaign("hexenstein")
    sheets = {
        "Party": [["Name", "Aether"], ["Jo", 2]],
        "NPCs": [["Name", "Aether"], ["Witch", 5]],
        "Enemies": [["Name", "NPC"], ["Wolf"], ["Bo", "no"]],
    }
    campaign.import_text(build_xlsx(sheets), "cast.xlsx")
    assert list_names_by_kind(campaign) == [["Bo", "Jo"], ["Witch", "Wolf"]]


@pytest.mark.parametrize(
    ("title", "is_npc"),
    [
        *((title, True) for title in ("NPCs", "act2_villains", "Monster List", "Adversary", "Enemies of the Party")),
        *((title, True) for title in ("Non-Player Characters", "PCs & NPCs", "Villains\nAct 2")),
        *((title, False) for title in ("Heroes", "Monster Hunters", "Spring event")),
    ],
)
def test_title_of_any_list_is_skipped_and_sets_the_default_kind(title, is_npc):
    for prefix in ("", "Name,Aether\nJo,2\n\n", "Name,Aether\nJo,2\n"):
        rows = read_csv_rows("hexenstein", f"{prefix}{title}\nName,Aether\nWitch,5")
        expected = [("Jo", False)] * bool(prefix) + [("Witch", is_npc)]
        assert [(row.new["name"], row.stat_block) for row in rows] == expected


def test_title_applies_across_repeated_headers_until_a_pc_title(create_campaign):
    campaign = create_campaign("hexenstein")
    text = "Villains\nName,Aether\nWitch,5\nName,Aether\nWolf,1\n\nHeroes\nName,Aether\nJo,2"
    assert campaign.import_text(text).warnings == []
    assert list_names_by_kind(campaign) == [["Jo"], ["Witch", "Wolf"]]


def test_mixed_title_defers_to_the_npc_column(create_campaign):
    campaign = create_campaign("hexenstein")
    campaign.import_text("PCs and NPCs\nName,NPC\nJo,\nWitch,x")
    assert campaign.get_field("party", "name") == "Jo"


def test_name_above_a_repeated_header_is_kept_and_an_ambiguous_title_is_reported(create_campaign):
    campaign = create_campaign("hexenstein")
    (warning,) = campaign.import_text("Name\nJo\nBo\nName\nCy\n\nMill\nName\nDi").warnings
    assert (campaign.get_field("party", "name"), "Mill at" in warning) == ("Jo,Bo,Cy,Di", True)


@pytest.mark.parametrize("lines", ["Name\nWitch", "Name,Remarks\nWitch,x", "Aether,Name\n5,Witch"])
def test_npc_title_starts_a_list_with_any_header(lines):
    rows = read_csv_rows("hexenstein", f"Name,Aether\nJo,2\n\nVillains\n{lines}")
    assert [(row.new["name"], row.stat_block) for row in rows] == [("Jo", False), ("Witch", True)]
