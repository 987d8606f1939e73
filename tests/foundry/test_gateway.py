"""Pairing, the lease, and commands relayed for other users."""

import json

from tests.support.fake_tab import CO_GM, GM, build_actor, build_player
from tests.support.processes import wait_until


def test_token_is_bound_to_its_first_world_and_origin_until_the_gm_pairs_again(hexenstein):
    served_campaign = hexenstein()
    status = served_campaign.connect_cli().send_request("inspect")["value"]
    assert status.items() >= {"paired": True, "world": "", "tabs": []}.items()

    def get_handshake_code(**options):
        return served_campaign.open_connection(**options).handshake_response["code"]

    assert get_handshake_code() == "no-world"
    assert get_handshake_code(foundry={"world": "mill", "user": build_player()}) == "no-world"
    served_campaign.connect_tab()
    served_campaign.restart_daemon()
    assert get_handshake_code(foundry={"world": "copy", "user": GM}) == "wrong-world"
    assert get_handshake_code(origin="http://other:30000", foundry={"world": "mill", "user": GM}) == "wrong-world"
    served_campaign.connect_tab()
    served_campaign.issue_token()
    tab = served_campaign.connect_tab(world="copy", user=CO_GM)
    assert (tab.sync_status["world"], tab.sync_status["tabs"], tab.sync_status["lease"]) == ("copy", ["Cole"], True)


def test_cli_warns_of_a_deferred_sync_only_while_the_paired_world_is_disconnected(hexenstein):
    served_campaign = hexenstein()

    def has_sync_later_warning():
        return "sync later" in served_campaign.gloam.run_line("end scene").stderr

    assert not has_sync_later_warning()
    tab = served_campaign.connect_tab()
    assert not has_sync_later_warning()
    tab.socket.close()
    assert has_sync_later_warning()
    served_campaign.gloam("stop")
    assert has_sync_later_warning()


def test_oldest_tab_holds_the_lease_and_the_next_resumes_from_the_last_acknowledgement(hexenstein):
    served_campaign = hexenstein()
    first, second = served_campaign.connect_tab(), served_campaign.connect_tab(user=CO_GM)
    first.acknowledges_syncs = False
    posted_number, missed_number = (second.run_line("spend ana 1 aether")["entry"] for _ in range(2))
    assert (first.sync_status["lease"], second.sync_status["lease"], second.sync_frames) == (True, False, [])
    assert second.send_and_sync("edit", user=CO_GM)["code"] == "no-lease"
    first.send_frame("synced", entry=posted_number, problems={"Actor.x": "vetoed"})
    first.process_pending_frames()
    assert served_campaign.connect_cli().send_request("inspect")["value"]["problems"] == [
        "Actor.x is out of sync: vetoed"
    ]
    first.socket.close()
    wait_until(lambda: second.process_pending_frames() or second.sync_frames)
    pending_messages = [message for message in second.sync_frames[0]["messages"] if message.get("post")]
    assert [json.loads(message["flag"])["number"] for message in pending_messages] == [missed_number]
    assert pending_messages[0] in [message for sync in first.sync_frames for message in sync["messages"]]


def test_relayed_request_is_idempotent_across_tabs_and_a_restart(hexenstein):
    served_campaign = hexenstein()
    tab = served_campaign.connect_tab(build_actor("Ana"))
    tab.link_actor("Ana")
    request_fields = {"id": "c1", "user": build_player("Actor.Ana")}
    first = tab.run_line("spend ana 1 aether", **request_fields)
    served_campaign.restart_daemon()
    tab = served_campaign.connect_tab(build_actor("Ana"), user=CO_GM)
    assert tab.run_line("spend ana 1 aether", **request_fields) == first
    assert (tab.get_field("ana aether"), tab.list_entries()[-1]["sender"]) == (3, "Alice")


def test_player_is_forbidden_to_act_for_others_or_run_gm_commands(hexenstein):
    tab = hexenstein().connect_tab(build_actor("Ana"))
    tab.link_actor("Ana")
    tab.run_line("new Bo --aether 1")
    initial_entries = tab.list_entries()
    for line in ("spend bo 1 aether", "spend ana 9 aether --force", "rest ana long --dice 1", "undo", "set ana void 0"):
        assert tab.send_and_sync("ask", line=line, user=build_player("Actor.Ana"))["code"] == "forbidden", line
    for command in (
        {"type": "foundry-date", "time": 0},
        {"type": "foundry-edit", "who": "ana", "values": {"void": "0"}},
    ):
        assert (
            tab.send_and_sync("ask", order={"command": command}, user=build_player("Actor.Ana"))["code"] == "forbidden"
        )
    assert "Goblin" not in tab.send_and_sync("ask", line="show goblim", user=build_player("Actor.Ana"))["message"]
    assert tab.list_entries() == initial_entries


def test_unpaired_gm_can_run_commands_but_receives_only_public_data(hexenstein):
    tab = hexenstein().connect_tab()
    tab.run_line("new CANARY --npc --vitality 777")
    tab.run_line("spend ana 1 aether -m CANARY")
    tab.run_line("set ana void 0", user=CO_GM)
    lines = ("status", "log", "who all", "recap", "why ana aether", "export", "show canarx", "replay", "undo 3", "undo")
    responses = json.dumps([tab.send_and_sync("ask", line=line, user=CO_GM) for line in lines])
    assert "CANARY" not in responses + json.dumps(tab.sync_frames)
    assert '"done"' in responses


def test_selected_resolves_to_the_gm_selection_in_the_cli_and_the_user_selection_in_a_macro(hexenstein):
    served_campaign = hexenstein()
    tab = served_campaign.connect_tab(build_actor("Ana"), build_actor("Goblin"))
    tab.link_actor("Ana")
    tab.link_actor("Goblin")
    tab.send_frame("select", selected=["Actor.Goblin", "Actor.Unlinked"])
    assert list(tab.run_line("get selected name", selected=["Actor.Ana"])["value"]) == ["Ana"]
    assert served_campaign.gloam("who selected") == "Goblin"
    tab.socket.close()
    assert "no Foundry tab" in served_campaign.gloam.run_failing("who selected")


def test_command_syncs_only_the_actors_that_it_changed(serve_campaign):
    tab = serve_campaign("hexenstein", "new Hero --aether 1 --count 1000").connect_tab()
    assert len(tab.desired_states) == 1000
    tab.run_line("spend 'Hero 500' 1 aether")
    assert [len(tab.sync_frames[-1][part]) for part in ("actors", "messages")] == [1, 1]


def test_foundry_frames_are_forbidden_with_a_non_foundry_token(hexenstein):
    assert hexenstein().connect_cli().send_request("ask", line="status", user=GM)["code"] == "forbidden"
