"""The characters of an NPC's unlinked tokens: new ones, deleted ones and restored ones."""

import json
import shlex

import pytest

from tests.support.fake_tab import GM, build_actor, build_player, build_token

FIRST, SECOND = build_token(1, "Goblin"), build_token(2, "Goblin")


@pytest.fixture
def served_campaign(hexenstein):
    """A Hexenstein campaign with Ana and the Goblin."""
    return hexenstein()


@pytest.fixture
def tab(served_campaign):
    """A tab whose world has the Goblin and one token of it, Goblin 2."""
    tab = served_campaign.connect_tab(build_actor("Goblin"), FIRST)
    tab.link_actor("Goblin")
    return tab


def get_vitalities(tab):
    """Return the Vitality of each NPC by name, queried through `tab`."""
    return tab.run_line("get npcs vitality")["value"]


def test_new_token_starts_undamaged_with_the_current_maximum_of_its_npc(tab):
    tab.run_line("set goblin vitality.max 5")
    tab.run_line("hit npcs 9")
    tab.report_changes(SECOND)
    tab.run_line("advance 5m")
    assert get_vitalities(tab) == {"Goblin": 0, "Goblin 2": 0, "Goblin 3": 5}
    assert tab.run_line("get npcs dead")["value"] == {"Goblin": 1, "Goblin 2": 1, "Goblin 3": 0}


def test_restored_token_gets_its_previous_state_and_changes_no_other_character(tab):
    tab.run_line("hit 'goblin 2' 1")
    tab.report_changes(gone=[FIRST["uuid"]])
    tab.report_changes(SECOND)
    tab.run_line("hit npcs 1")
    tab.sync_frames.clear()
    tab.report_changes(FIRST)
    assert get_vitalities(tab) == {"Goblin": 2, "Goblin 2": 2, "Goblin 3": 2}
    assert tab.desired_states[FIRST["uuid"]]["name"] == "Goblin 2"
    assert not any(entry.get("corrected") or entry.get("undone") for entry in tab.list_entries())
    assert [message for sync in tab.sync_frames for message in sync["messages"]] == []


def test_restored_token_is_renamed_on_a_name_collision_and_keeps_its_countdown(tab):
    tab.run_line("hit 'goblin 2' 3")
    tab.move_clock(20)
    tab.report_changes(gone=[FIRST["uuid"]])
    tab.run_line("new 'Goblin 2' --npc --vitality 1")
    tab.move_clock(3600)
    tab.report_changes(FIRST)
    assert get_vitalities(tab) == {"Goblin": 3, "Goblin 2 2": 0, "Goblin 2": 1}
    for seconds, expected_dead in ((39, 0), (1, 1)):
        tab.move_clock(seconds)
        assert tab.get_field("'goblin 2 2' dead") == expected_dead


def test_correcting_an_entry_before_the_deletion_updates_the_restored_token(tab):
    hit_number = tab.run_line("hit 'goblin 2' 2")["entry"]
    tab.report_changes(gone=[FIRST["uuid"]])
    spend_number = tab.run_line("spend ana 1 aether")["entry"]
    tab.report_changes(FIRST)
    for entry_number in (hit_number, spend_number):
        tab.run_line(f"undo {entry_number}")
        assert get_vitalities(tab) == {"Goblin": 3, "Goblin 2": 3}


def test_token_deleted_while_disconnected_is_removed_once_and_undo_keeps_its_character(served_campaign, tab):
    served_campaign.restart_daemon()
    tab = served_campaign.connect_tab(build_actor("Goblin"))
    assert list(get_vitalities(tab)) == ["Goblin"]
    tab.run_line("undo")
    served_campaign.restart_daemon()
    assert list(get_vitalities(served_campaign.connect_tab(build_actor("Goblin")))) == ["Goblin", "Goblin 2"]


def test_token_characters_are_kept_if_their_base_actor_is_deleted_while_disconnected(served_campaign, tab):
    served_campaign.restart_daemon()
    assert list(get_vitalities(served_campaign.connect_tab())) == ["Goblin", "Goblin 2"]


def test_unseen_npc_name_is_synced_only_as_a_numeric_suffix(tab):
    assert tab.desired_states[FIRST["uuid"]]["name"] == "Goblin 2"
    tab.run_line("rename 'goblin 2' CANARY")
    tab.run_line("rename goblin 'CANARY King'")
    tab.report_changes(SECOND)
    assert "CANARY" not in str(tab.sync_frames)
    tab.run_line("set canary seen yes")
    assert tab.desired_states[FIRST["uuid"]]["name"] == "CANARY"


def test_only_a_gm_renames_a_character_by_renaming_its_token(tab):
    tab.report_changes(FIRST | {"name": "Goblin 2"})
    tab.send_and_sync("edit", user=build_player(FIRST["uuid"]), uuid=FIRST["uuid"], name="Pet")
    assert "put back" in tab.send_and_sync("edit", user=GM, uuid=FIRST["uuid"], name="Ana")["message"]
    assert list(get_vitalities(tab)) == ["Goblin", "Goblin 2"]
    tab.send_and_sync("edit", user=GM, uuid=FIRST["uuid"], name="Snik")
    assert list(get_vitalities(tab)) == ["Goblin", "Snik"]


@pytest.mark.parametrize("undoes_first", [True, False], ids=["before", "after"])
def test_restored_tokens_countdown_is_unchanged_by_an_undone_rest(tab, undoes_first):
    if undoes_first:
        rest_number = tab.run_line("rest ana long")["entry"]
    tab.run_line("hit 'goblin 2' 3")
    tab.report_changes(gone=[FIRST["uuid"]])
    if undoes_first:
        tab.run_line(f"undo {rest_number}")
        tab.report_changes(FIRST)
    else:
        tab.run_line("rest ana long")
        tab.report_changes(FIRST)
        tab.run_line("undo")
    for seconds, expected_dead in ((59, 0), (1, 1)):
        tab.move_clock(seconds)
        assert tab.get_field("'goblin 2' dead") == expected_dead


def test_tokens_are_reconciled_after_a_restore_of_the_campaign(served_campaign, tab):
    backup_with_token = json.loads(served_campaign.gloam("backup --json"))["path"]
    tab.report_changes(gone=[FIRST["uuid"]])
    backup_without_token = json.loads(served_campaign.gloam("backup --json"))["path"]
    for backup, tokens, expected in (
        (backup_with_token, [], ["Goblin"]),
        (backup_without_token, [FIRST], ["Goblin", "Goblin 2"]),
    ):
        served_campaign.gloam("stop")
        served_campaign.gloam(shlex.join(["restore", backup]))
        served_campaign.restart_daemon()
        assert list(get_vitalities(served_campaign.connect_tab(build_actor("Goblin"), *tokens))) == expected


def test_character_that_the_gm_removed_stays_removed_while_its_token_remains(served_campaign, tab):
    tab.run_line(f"remove id:{tab.get_flag(FIRST['uuid'])['id']}")
    served_campaign.restart_daemon()
    assert list(get_vitalities(served_campaign.connect_tab(build_actor("Goblin"), FIRST))) == ["Goblin"]


def test_custom_token_name_becomes_the_character_name(tab):
    tab.report_changes(SECOND | {"name": "Snik the Cook"}, build_token(3, "Goblin", name="Goblin (7)"))
    assert sorted(get_vitalities(tab)) == ["Goblin", "Goblin 2", "Goblin 3", "Snik the Cook"]


def test_token_that_was_damaged_before_it_had_a_character_is_not_overwritten(hexenstein):
    served_campaign, path = hexenstein('[mirror]\nvitality = "system.health"\nnpcs = true'), "system.health.value"
    first, second, third = (
        build_token(token_id, "Goblin", values={path: 3}, defaults={path: 3}) for token_id in (1, 2, 3)
    )
    tab = served_campaign.connect_tab(build_actor("Goblin"), first, second)
    tab.send_and_sync("edit", user=GM, uuid=first["uuid"], values={path: 2})
    tab.link_actor("Goblin")
    assert [prompt["details"] for prompt in tab.sync_status["questions"]] == [
        ["Goblin 2, Vitality: 3 in Gloaming, 2 in Foundry"]
    ]
    served_campaign.restart_daemon()
    tab = served_campaign.connect_tab(build_actor("Goblin"), first, second, third | {"values": {path: 1}})
    assert [prompt["details"] for prompt in tab.sync_status["questions"]] == [
        ["Goblin 4, Vitality: 3 in Gloaming, 1 in Foundry"]
    ]
