"""Synchronization of mirrored values and status icons between Foundry and the daemon."""

from tests.support.fake_tab import CO_GM, GM, NOON, build_actor, build_player
from tests.support.processes import wait_until

HEALTH, HEALTH_MAX = "system.health.value", "system.health.max"
MIRROR = '[mirror]\nvitality = "system.health"'
ALICE = build_player("Actor.Ana")


def send_edit(tab, user, values, uuid="Actor.Ana"):
    """Report through `tab` that `user` set `values` on the actor `uuid`, and return the response."""
    return tab.send_and_sync("edit", user=user, uuid=uuid, values=values)


def test_owner_edit_becomes_their_command_and_a_rejected_edit_is_reverted(hexenstein):
    tab = hexenstein(MIRROR).connect_tab(build_actor("Ana"))
    tab.link_actor("Ana")
    for value in (1, "3"):
        send_edit(tab, ALICE, {HEALTH: value})
        assert (tab.get_field("ana vitality"), tab.list_entries()[-1]["sender"]) == (int(value), "Alice")
    for user, values, expected_message in (
        (ALICE, {HEALTH: 9}, "at most 4"),
        (ALICE, {HEALTH: -1}, "at least 0"),
        (ALICE, {HEALTH: None}, "whole number"),
        (ALICE, {HEALTH: 2.5}, "whole number"),
        (ALICE, {HEALTH_MAX: 5}, "Only the GM"),
        (build_player(), {HEALTH: 2}, "do not play Ana"),
    ):
        tab.desired_states.clear()
        assert expected_message in send_edit(tab, user, values)["message"]
        assert tab.desired_states["Actor.Ana"]["values"] == {HEALTH: 3, HEALTH_MAX: 4}
    send_edit(tab, CO_GM, {HEALTH: 5, HEALTH_MAX: 5})
    assert tab.get_field("ana vitality") == 5
    send_edit(tab, ALICE, {HEALTH: 0})
    assert tab.desired_states["Actor.Ana"]["statuses"] == ["unstable"]


def test_npc_is_mirrored_only_by_opt_in(hexenstein):
    tab = hexenstein(f'{MIRROR}\nnpcs = "group:Mooks"').connect_tab(build_actor("Goblin"))
    tab.link_actor("Goblin")
    send_edit(tab, GM, {HEALTH: 1}, "Actor.Goblin")
    assert ("values" in tab.desired_states["Actor.Goblin"], tab.get_field("goblin vitality")) == (False, 3)
    tab.run_line("group goblin mooks")
    assert tab.desired_states["Actor.Goblin"]["values"] == {HEALTH: 3, HEALTH_MAX: 3}
    assert "Goblin" not in send_edit(tab, CO_GM, {HEALTH: 9}, "Actor.Goblin")["message"]


def test_conflict_on_connecting_overwrites_neither_side_until_the_gm_resolves_it(hexenstein):
    served_campaign = hexenstein(MIRROR)
    served_campaign.connect_tab(build_actor("Ana")).link_actor("Ana")
    for choice, foundry_value, expected_value in (("gloaming", 2, 4), ("foundry", 9, 4), ("foundry", "2", 2)):
        served_campaign.close()
        tab = served_campaign.connect_tab(build_actor("Ana", values={HEALTH: foundry_value, HEALTH_MAX: 4}))
        assert tab.sync_status["questions"][0]["details"] == [
            f"Ana, Vitality: 4 in Gloaming, {foundry_value} in Foundry"
        ]
        assert (tab.desired_states["Actor.Ana"]["values"], tab.get_field("ana vitality")) == ({HEALTH_MAX: 4}, 4)
        assert bool(tab.resolve_conflict(choice)["warnings"]) == (foundry_value == 9)
        assert (tab.desired_states["Actor.Ana"]["values"][HEALTH], tab.sync_status["questions"]) == (expected_value, [])


def test_mirror_added_while_connected_is_compared_before_it_is_written(hexenstein):
    served_campaign = hexenstein()
    tab = served_campaign.connect_tab(build_actor("Ana", values={HEALTH: 10, HEALTH_MAX: 10}))
    tab.link_actor("Ana")
    served_campaign.add_settings(MIRROR)
    wait_until(lambda: tab.process_pending_frames() or tab.sync_status["questions"])
    assert "values" not in tab.desired_states["Actor.Ana"]


def test_fear_is_a_world_setting_that_only_a_gm_edits(serve_campaign):
    fear_setting = "daggerheart.ResourcesFear"
    tab = serve_campaign("daggerheart", "new Ana", '[mirror]\npreset = "foundryborne"').connect_tab(
        settings={fear_setting: 5}
    )
    assert tab.sync_frames[-1]["settings"] == {}
    tab.resolve_conflict("foundry")
    assert tab.sync_frames[-1]["settings"] == {fear_setting: 5}
    assert send_edit(tab, ALICE, {fear_setting: 0}, "")["code"] == "forbidden"
    send_edit(tab, CO_GM, {fear_setting: 7}, "")
    assert tab.get_field("table fear") == 7


def test_only_a_gm_applies_a_condition_or_clears_one_stack_by_toggling_an_icon(hexenstein):
    tab = hexenstein().connect_tab(build_actor("Ana"))
    tab.link_actor("Ana")
    tab.run_line("apply ana cursed --custom --stacks 2")
    for user, icons, expected_stacks, expected_type in (
        (ALICE, {"cursed": True, "prone": True}, 2, "done"),
        (ALICE, {"cursed": False}, 2, "refused"),
        (GM, {"cursed": False}, 1, "done"),
        (GM, {"cursed": False}, 0, "done"),
        (CO_GM, {"stable": True}, 0, "done"),
    ):
        assert tab.send_and_sync("edit", user=user, uuid="Actor.Ana", icons=icons)["type"] == expected_type
        assert tab.get_field("ana cursed") == expected_stacks
    assert tab.desired_states["Actor.Ana"]["statuses"] == ["stable"]


def test_edit_resent_after_a_restart_is_applied_once(hexenstein):
    served_campaign = hexenstein()
    tab = served_campaign.connect_tab(build_actor("Ana"))
    tab.link_actor("Ana")
    tab.run_line("apply ana hexed --custom --stacks 2")
    frame = {"id": "once", "user": GM, "uuid": "Actor.Ana", "icons": {"hexed": False}}
    tab.send_and_sync("edit", **frame)
    served_campaign.restart_daemon()
    tab = served_campaign.open_connection(foundry={"world": "mill", "user": GM})
    tab.world_snapshot, tab.time, tab.last_synced_time, tab.sun = {"documents": [build_actor("Ana")]}, NOON, NOON, None
    assert tab.send_and_sync("edit", **frame)["type"] == "done"
    assert tab.get_field("ana hexed") == 1
