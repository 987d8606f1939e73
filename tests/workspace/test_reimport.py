"""Importing a source again merges three ways: with what it contained last time, and with the campaign."""

import json

import pytest

from gloaming.engine.verb import CommandEnvelope
from gloaming.errors import GloamingError
from gloaming.rulesets import list_game_names
from gloaming.workspace.transfer.csv_format import format_actor_csv
from gloaming.workspace.transfer.import_options import ImportOptions
from tests.support.import_files import SAMPLE_DIRECTORY, build_foundry_actor
from tests.support.on_disk_campaign import OnDiskCampaign

CAST = "name,group,aether,void,psyche.max\nCy,mill,4,1,3\nDee,mill,2,1,3"


def test_unchanged_foundry_actor_changes_nothing(create_campaign):
    campaign, path = create_campaign("daggerheart"), SAMPLE_DIRECTORY / "level-ups.json"
    campaign.import_files(path)
    campaign.run_line('experience ysolde "Lock Keeper" 4', "set ysolde stress.max 8", "set ysolde stress 8")
    sheet_command = {"type": "foundryborne-sheet", "who": "ysolde", "values": {"hope.max": "4"}}
    campaign.send_command(sheet_command)
    response = campaign.import_files(path)
    assert (response.entry, response.value["kept"]) == (None, {"Ysolde Marr": ["experience", "hope.max", "stress.max"]})
    campaign.run_line('expect ysolde experiences "Lock Keeper:4" stress 8 hope.max 4')
    campaign.import_files(path, options=ImportOptions(overwrite=True))
    campaign.run_line('expect ysolde experiences "Lock Keeper:3" stress.max 7 hope.max 5')


def test_only_changed_cells_are_applied_and_conflicts_are_named(campaign):
    campaign.import_text(CAST)
    campaign.run_line("set cy aether.max 6", "set cy void.max 3", "set cy psyche.max 5", "group cy docks")
    response = campaign.import_text(CAST.replace("Cy,mill,4,1", "Cy,inn,4,2"))
    campaign.run_line("expect cy aether.max 6 void.max 2 psyche.max 5 groups docks,inn")
    assert response.value["conflicts"] == {"Cy": ["void"]}
    assert "Kept your changes to Cy (group, aether, psyche.max)" in response.story.headline


def test_lists_merge_item_by_item(create_campaign):
    campaign = create_campaign("daggerheart")
    campaign.import_text('name,experiences\nAna,"Pilot +2, Cook +2, Spy +2, Poet +2"')
    campaign.run_line("experience ana Pilot 4", "experience ana Singer 2", "experience ana Poet 0")
    campaign.import_text('name,experiences\nAna,"Pilot:2, Cook +3, Poet +2, Thief +1"')
    assert campaign.get_field("ana", "experiences") == "Pilot:4 | Cook:3 | Singer:2 | Thief:1"


def test_changed_list_keeps_the_state_of_its_other_items(create_campaign):
    campaign, text = create_campaign("carrington"), "name,archetype,mystery,flaw\nAna,Duelist,Locket,Proud"
    campaign.import_text(text)
    campaign.run_line("roll ana charm --vs fair", "invoke ana duelist")
    campaign.import_text(text.replace("Proud", "Vain"))
    campaign.run_line("expect ana flaw Vain used archetype")


def test_value_that_is_gone_from_a_foundry_actor_is_cleared(create_campaign):
    campaign, system = (
        create_campaign("daggerheart"),
        {"difficulty": 12, "experiences": {"a": {"name": "Sly", "value": 2}}},
    )
    campaign.import_text(json.dumps(build_foundry_actor(system, "adversary")), "a.json")
    campaign.run_line("experience ana Quick 1")
    campaign.import_text(json.dumps(build_foundry_actor({"difficulty": 0}, "adversary")), "b.json")
    campaign.run_line("expect ana difficulty none experiences Quick:1")


def test_changed_value_of_the_wrong_type_is_refused(create_campaign):
    campaign, data = create_campaign("daggerheart"), build_foundry_actor({"motivesAndTactics": "Wait"}, "adversary")
    campaign.import_text(json.dumps(data), "a.json")
    with pytest.raises(GloamingError, match=r"a\.json: new motives: expected text"):
        campaign.import_text(json.dumps(data | {"system": {"motivesAndTactics": [[]]}}), "a.json")


def test_npc_option_need_not_be_repeated(campaign):
    text = json.dumps(build_foundry_actor({"aether": 1}, name="Spy"))
    campaign.import_text(text, "spy.json", options=ImportOptions(npc=True))
    assert campaign.import_text(text, "spy.json").entry is None
    campaign.run_line("expect spy npc yes seen no")


@pytest.mark.parametrize("game", list_game_names())
def test_unchanged_source_changes_nothing_after_any_play(create_campaign, tmp_path, game):
    original, campaign = OnDiskCampaign.create_with_actors(tmp_path / "original", game), create_campaign(game)
    text = format_actor_csv(original.export_actors("rows"))
    campaign.import_text(text)
    for seed in range(3):
        campaign.run_random_commands(seed, 30)
        assert campaign.import_text(text).entry is None


def test_unchanged_override_survives_a_changed_choice(campaign):
    text = "name,origin,vitality\nCy,Martial,6"
    campaign.import_text(text)
    campaign.import_text(text.replace("Martial", "Clergy"))
    campaign.run_line("expect cy origin Clergy vitality.max 6 psyche.max 3")


def test_withered_pool_is_not_cured_or_made_permanent(create_campaign):
    campaign, text = create_campaign("lens"), "name,body,mind,spirit,luck\nAna,14,12,16,2"
    campaign.import_text(text)
    campaign.run_line("apply ana grievous-wound", "advance 2d")
    campaign.import_text(text.replace("14,12", "15,11"))
    campaign.run_line("expect ana body.max 13", "clear ana grievous-wound", "expect ana body.max 15")


def test_renamed_character_is_still_matched(campaign):
    campaign.import_text(CAST)
    campaign.run_line("rename cy Cyril")
    assert campaign.import_text(CAST).entry is None
    campaign.import_text(CAST.replace("Cy,mill,4", "Cy,mill,5"))
    campaign.run_line("expect cyril aether.max 5")
    assert campaign.import_text(CAST + "\nCyril,,,,").value["new"] == 1


def test_removed_character_returns_only_on_purpose(campaign):
    campaign.import_text(CAST)
    campaign.run_line("remove cy")
    response = campaign.import_text(CAST)
    assert (response.entry, response.value["removed"]) == (None, ["Cy"])
    assert campaign.import_text(CAST, options=ImportOptions(overwrite=True)).value["new"] == 1
    campaign.run_line("remove cy,dee")
    assert campaign.import_text(CAST).value["new"] == 2


@pytest.mark.parametrize(("name", "text"), [("cast (1).csv", CAST.replace("void", "flux")), ("download.tsv", CAST)])
def test_copy_of_a_file_is_the_same_source(campaign, name, text):
    campaign.import_text(CAST)
    campaign.run_line("set cy aether.max 6")
    campaign.import_text(text, name)
    campaign.run_line("expect cy aether.max 6")


def test_each_source_has_its_own_base(campaign):
    campaign.import_text(CAST)
    campaign.import_text("name,aether\nCy,5", "awards.csv")
    assert campaign.import_text(CAST).entry is None
    campaign.run_line("expect cy aether.max 5", "set cy aether.max 7")
    assert campaign.import_text("name,aether\nCy,5", "awards.csv").entry is None


def test_base_follows_undo_and_replay(campaign):
    earlier_entry = campaign.run_line("sunset").entry
    campaign.import_text(CAST)
    changed_text = CAST.replace("Cy,mill,4", "Cy,mill,5")
    campaign.import_text(changed_text)
    campaign.run_line("undo", "expect cy aether.max 4", "set cy void.max 3", f"undo {earlier_entry}")
    campaign.import_text(changed_text)
    campaign.run_line("expect cy aether.max 5 void.max 3")


def test_base_is_in_no_file_or_export_and_a_scenario_can_start_from_it(campaign):
    campaign.import_text(CAST, "secret-plans.csv")
    entry_number = campaign.run_line("spend cy 1 aether").entry
    assert "secret-plans" not in json.dumps([campaign.read_document("cy"), campaign.export_actors()])
    assert "spend" in str(campaign.run_line(f"log --as-test --after {entry_number - 1}").value)


def test_row_without_a_source_is_applied_whole(campaign):
    command = {
        "type": "import",
        "rows": [{"place": "a.csv:2", "new": {"name": "Cy", "aether": 4}, "columns": {"x": "1"}}],
    }
    campaign.send_command(command)
    campaign.run_line("set cy aether.max 6")
    response = campaign.send_envelope(CommandEnvelope(command=command))
    assert response.story.headline == "Imported. 1 character: 1 updated. Ignored the columns x."
    campaign.run_line("expect cy aether.max 4")


def test_emptied_group_is_not_reported_as_a_table_update(campaign):
    campaign.import_text("Name,Group\nDi,a")
    response = campaign.import_text("Name,Group\nDi,c")
    assert (campaign.get_field("di", "groups"), "table is updated" in repr(response)) == ("c", False)


@pytest.mark.parametrize("overwrite", [False, True])
def test_difficulty_of_zero_clears_a_value_that_has_no_snapshot(create_campaign, overwrite):
    campaign, path = create_campaign("daggerheart"), SAMPLE_DIRECTORY / "difficulty-zero.json"
    campaign.run_line('new "Sudden Flood" --npc --difficulty 0')
    campaign.import_files(path, options=ImportOptions(overwrite=overwrite))
    campaign.run_line("expect sudden difficulty none", "set sudden difficulty 14")
    campaign.import_files(path, options=ImportOptions(overwrite=overwrite))
    assert campaign.get_field("sudden", "difficulty") == ("none" if overwrite else "14")
