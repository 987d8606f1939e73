"""Notes, secret conditions and a custom game's stats in actor files, imports and exports."""

import pytest

from gloaming.workspace.transfer.import_options import ImportOptions
from tests.support.on_disk_campaign import OnDiskCampaign


@pytest.fixture
def campaign(tmp_path):
    """A campaign of the starter game, with no actors."""
    return OnDiskCampaign(tmp_path / "campaign", "custom")


def read_fields(campaign, who, *fields):
    """Return each of `fields` of `who` in `campaign`."""
    return [campaign.get_field(who, field) for field in fields]


def test_columns_fill_stats_maximums_and_notes(campaign):
    text = "Name,Player Name,Might,HP,Strain\nAna,Sam,{},14,1\nBo,,+2,6,\n"
    options = ImportOptions(mappings={"Player Name": "note.player"})
    campaign.import_text(text.format(-1), options=options)
    fields = "note.player", "might", "hp", "hp.max", "strain", "strain.max"
    assert read_fields(campaign, "party", *fields) == ["Sam,", "-1,2", "14,6", "14,6", "1,0", "3,3"]
    campaign.run_line("hit ana 4", "set bo might 5")
    campaign.import_text(text.format(3), options=options)
    assert read_fields(campaign, "party", "might", "hp") == ["3,5", "10,6"]


@pytest.mark.parametrize("headings", ["HP,Max HP", "Current HP,HP"])
def test_a_pool_can_have_a_column_for_its_value_and_one_for_its_maximum(campaign, headings):
    campaign.import_text(f"Name,{headings}\nAna,4,14\n")
    assert read_fields(campaign, "ana", "hp", "hp.max") == ["4", "14"]


def test_a_row_has_every_stat_maximum_and_note_but_no_secret_condition(campaign):
    with campaign.paths.settings.open("a", encoding="utf-8") as file:
        file.write("[conditions.vampire]\nindefinite = true\n")
    campaign.run_line("new Ana --set might=2", "set ana note.player Sam", "apply ana vampire --secret")
    (row,) = campaign.export_actors("rows")
    assert list(row)[3:-1] == ["hp.max", "luck.max", "strain.max", "might", "wits", "note.player"]


def test_a_file_edit_of_secrets_is_secret(campaign):
    campaign.run_line("new Ana", "apply ana cursed --custom --secret --for 1h")
    campaign.edit_document("ana", notes={"Real Name": "Zed"}, secret_conditions={"cursed": 2}, conditions={"cursed": 1})
    assert read_fields(campaign, "ana", "note.real-name", "cursed") == ["Zed", "3"]
    with campaign.open_campaign() as opened:
        events = opened.journal.get_entry(opened.journal.latest_number).events
    assert [(event.field, event.after) for event in events[1:] if not event.secret] == [("cursed", 1)]


def test_a_misspelled_stat_in_a_file_is_reported(campaign):
    campaign.run_line("new Ana")
    campaign.edit_document("ana", stats__mihgt=2)
    assert "Did you mean might" in campaign.get_warning_text()


def test_exports_of_a_custom_game_can_be_repeated_and_copied(gloam):
    gloam("init custom")
    settings = 'rules = "custom"\n[meters.fate]\nmax = 3\n[stats]\nbold = 0\n'
    (gloam.root / "gloam.toml").write_text(settings, encoding="utf-8")
    gloam("run -", stdin="new Ana --set bold=-2\nset ana note.player Sam\napply ana cursed --custom --secret")
    for line in (
        "export cast.csv",
        "export cast.csv",
        "export all.json",
        "init custom copy",
        "-C copy import all.json",
    ):
        gloam(line)
    assert "bold,fate.max,note.player" in (gloam.root / "cast.csv").read_text(encoding="utf-8")
    assert gloam("-C copy show ana") == gloam("show ana")
    assert "might" not in (gloam.root / "copy/gloam.toml").read_text(encoding="utf-8").split("[stats]")[-1]


def test_a_stat_cell_may_be_a_percentage(campaign):
    for cell, expected in (("60%", "60"), ("45.00%", "45"), ("70 %", "70")):
        campaign.import_text(f"Name,Might,Wits\nAna,{cell},5%\n")
        assert read_fields(campaign, "ana", "might", "wits") == [expected, "5"]
