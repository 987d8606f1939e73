"""Linking actors to characters, and creating characters for tokens and duplicated actors."""

from tests.support.fake_tab import build_actor, build_player, build_token


def list_character_names(tab):
    """Return the names of all characters, queried through `tab`."""
    return list(tab.run_line("get all name")["value"])


def list_actors_to_create(tab):
    """Return the names of the actors that the daemon has asked `tab` to create."""
    return [state["create"]["name"] for state in tab.desired_states.values() if "create" in state]


def test_actor_is_created_once_for_a_pc_and_only_on_request_for_an_npc(hexenstein):
    served_campaign = hexenstein()
    tab = served_campaign.connect_tab()
    assert list_actors_to_create(tab) == ["Ana"]
    (uuid,) = tab.desired_states
    served_campaign.restart_daemon()
    assert list(served_campaign.connect_tab().desired_states) == [uuid]
    served_campaign.restart_daemon()
    tab = served_campaign.connect_tab({"uuid": uuid, "name": "Ana"})
    tab.report_changes(gone=[uuid])
    tab.run_line("spend ana 1 aether")
    assert (list_actors_to_create(tab), list_character_names(tab)) == ([], ["Ana", "Goblin"])
    tab.send_and_sync("make-actor", character=tab.get_field("goblin id"))
    assert list_actors_to_create(tab) == ["Goblin"]


def test_link_proposal_suggests_a_same_name_character_once_and_prefills_the_others(hexenstein):
    tab = hexenstein('[mirror]\npreset = "worldbuilding"').connect_tab(build_actor("Ana"))
    assert list_actors_to_create(tab) == []
    data = {"type": "character", "system": {"health": {"value": 1, "max": 3}, "attributes": {"void": {"value": "2"}}}}
    candidates = [build_actor("ana", played=True, data={}), build_actor("ANA", played=False, data=data)]
    first, second = tab.send_and_sync("propose", candidates=candidates)["value"]
    assert (first["namesake"], second["namesake"]) == (tab.get_field("ana id"), "")
    assert second["prefill"] == {"name": "ANA", "npc": True, "vitality": 3, "void": 2}


def test_rejected_link_request_links_nothing(hexenstein):
    tab = hexenstein().connect_tab(build_actor("Cy"))
    for uuid, command in (
        ("Actor.Cy", {"type": "new", "name": "party"}),
        ("Actor.Cy", {"type": "new", "name": "Cy", "count": 2}),
        ("Actor.Cy", {"type": "remove", "who": "ana"}),
        ("Compendium.a.b.Actor.c", {"type": "new", "name": "Cy"}),
    ):
        assert tab.send_and_sync("enrol", uuid=uuid, order={"command": command})["type"] == "refused"
    assert (list_character_names(tab), tab.get_flag("Actor.Cy")) == (["Ana", "Goblin"], {})


def test_npc_token_character_is_created_removed_and_restored_with_its_token(hexenstein):
    first, second = build_token(1, "Goblin"), build_token(2, "Goblin")
    tab = hexenstein().connect_tab(build_actor("Goblin"), build_actor("Ana"), first, build_token(3, "Ana"))
    tab.link_actor("Goblin")
    tab.link_actor("Ana")
    tab.report_changes(second)
    assert list_character_names(tab) == ["Ana", "Goblin", "Goblin 2", "Goblin 3"]
    tab.run_line("hit 'goblin 3' 2")

    tab.report_changes(gone=[second["uuid"]])
    assert "Goblin 3" not in list_character_names(tab)
    tab.run_line("undo")
    assert tab.get_field("'goblin 3' vitality") == 1

    tab.run_line("hit 'goblin 2' 1")
    tab.report_changes(gone=[first["uuid"]])
    tab.report_changes(first)
    assert (tab.get_field("'goblin 2' vitality"), tab.get_flag(first["uuid"])["view"]["name"]) == (2, "Goblin 2")

    tab.report_changes(gone=["Actor.Goblin", first["uuid"]])
    assert len(list_character_names(tab)) == 4


def test_copied_flag_creates_a_character_only_if_a_gm_made_the_copy(hexenstein):
    tab = hexenstein().connect_tab(build_actor("Goblin"), build_actor("Ana"))
    tab.link_actor("Goblin")
    tab.report_changes(build_actor("Mine", flagged="Actor.Goblin"), user=build_player())
    tab.report_changes(build_actor("Hobgoblin", flagged="Actor.Goblin"))
    assert list_character_names(tab) == ["Ana", "Goblin", "Hobgoblin"]
    assert tab.get_flag("Actor.Hobgoblin") == {
        "uuid": "Actor.Hobgoblin",
        "id": tab.get_field("hobgoblin id"),
        "view": None,
    }


def test_unlinked_actor_stays_unlinked_after_a_restart(hexenstein):
    served_campaign = hexenstein()
    documents = build_actor("Goblin"), build_actor("Anna"), build_actor("Ana"), build_token(1, "Goblin")
    tab = served_campaign.connect_tab(*documents)
    tab.link_actor("Goblin")
    tab.link_actor("Anna", "ana")
    for uuid in ("Actor.Anna", documents[-1]["uuid"]):
        tab.send_and_sync("enrol", uuid=uuid)
        assert tab.get_flag(uuid) == {}
    served_campaign.restart_daemon()
    tab = served_campaign.connect_tab(*documents[:2], documents[-1])
    assert (list(tab.desired_states), len(list_character_names(tab))) == (["Actor.Goblin"], 3)


def test_conditions_of_an_unseen_npc_are_not_synced(hexenstein):
    tab = hexenstein().connect_tab(build_actor("Goblin"))
    tab.link_actor("Goblin")
    tab.run_line("apply goblin cursed --custom")
    assert "statuses" not in tab.desired_states["Actor.Goblin"]
    tab.run_line("set goblin seen yes")
    assert tab.desired_states["Actor.Goblin"]["statuses"] == ["cursed"]
    assert "meters" not in tab.get_flag("Actor.Goblin")["view"]
