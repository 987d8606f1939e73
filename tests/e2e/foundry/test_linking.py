"""Linking actors to characters, and creating characters for tokens and duplicated actors."""

from playwright.sync_api import expect

from tests.support.controls import locate_button, open_menu
from tests.support.fake_foundry.world import System
from tests.support.foundry_environment import open_panel, open_sheet, press_button, run_macro_line

HEALTH = "system.health.value"


def test_folder_of_actors_is_linked_in_one_window(hexenstein):
    environment = hexenstein(settings='[mirror]\nvitality = "system.health"')
    world = environment.world
    folder = world.create_document("Folder", {"name": "Party"})
    subfolder = world.create_document("Folder", {"name": "Foes", "folder": folder.split(".")[1]})
    health = {"health": {"value": 3, "max": 3}}
    bo = world.add_actor("Bo", "Bob", folder=folder.split(".")[1], system={"health": {"value": 2, "max": 2}})
    cy = world.add_actor("Cy <b>", "Alice", folder=folder.split(".")[1], system=health)
    wolves = [world.add_actor("Wolf", folder=subfolder.split(".")[1], system=health) for _ in range(2)]
    gm = environment.open_paired_tab()
    gm.click_context_option(folder, "Enrol in Gloaming")
    window = gm.page.locator(".gloaming-window")
    row = window.get_by_role("region", name="Cy <b>")
    expect(row.locator("[name=vitality]")).to_have_value("3")
    row.locator("[name=aether]").fill("5")
    press_button(window, "Enrol all")
    expect(window).to_have_count(0)

    gm.wait_until(lambda: all(map(environment.get_flag, (bo, cy, *wolves))))
    assert (environment.get_meter_value(bo, "aether"), environment.get_meter_value(cy, "aether")) == (2, 5)
    assert list(run_macro_line(gm, "get npcs name")["value"]) == ["Wolf", "Wolf 2"]
    assert [environment.get_flag(wolf)["view"] for wolf in wolves] == [None, None]


def test_selected_tokens_are_linked_and_an_npc_gets_an_actor_on_request(hexenstein):
    environment = hexenstein(system=System(actor_types={"character": {}, "npc": {}}))
    world, gm = environment.world, environment.open_paired_tab()
    token, rat = world.add_token(world.add_actor("Rat"), name="Big Rat")
    gm.select_tokens(token)
    window = open_panel(gm)
    locate_button(open_menu(window), "Enrol selected tokens").click()
    press_button(gm.page.get_by_role("region", name="Big Rat"), "Enrol")
    gm.wait_until(lambda: environment.get_flag(rat))
    assert environment.gloam("who selected") == "Big Rat"

    run_macro_line(gm, "new Warden --npc")
    press_button(window, "Warden")
    press_button(gm.page, "Create an actor")
    warden = environment.wait_for_actor(gm, "Warden")
    assert world.get_document(warden, "type") == "npc"
    locate_button(open_menu(open_sheet(gm, warden)), "Unlink its actor").click()
    gm.wait_until(lambda: not environment.get_flag(warden))


def test_two_tokens_and_a_duplicate_create_three_characters(hexenstein):
    environment = hexenstein(settings='[mirror]\nvitality = "system.health"\nnpcs = true')
    world, gm = environment.world, environment.open_paired_tab()
    run_macro_line(gm, "new Goblin --npc --vitality 3")
    goblin = world.add_actor("Goblin", system={"health": {"value": 3, "max": 3}})
    gm.click_context_option(goblin, "Gloaming")
    press_button(gm.page.get_by_role("region", name="Goblin"), "Link")
    gm.wait_until(lambda: environment.get_flag(goblin))
    (token, first), (_, second) = world.add_token(goblin), world.add_token(goblin)
    copy = gm.evaluate_script(
        "async (uuid) => (await fromUuidSync(uuid).clone({ name: 'Boss' }, { save: true })).uuid", goblin
    )
    actor_uuids = (goblin, first, second, copy)
    gm.wait_until(lambda: all(map(environment.get_flag, actor_uuids)))
    assert len({environment.get_flag(uuid)["id"] for uuid in actor_uuids}) == 4

    run_macro_line(gm, "hit 'goblin 2' 1")
    run_macro_line(gm, f"hit id:{environment.get_flag(goblin)['id']} 3")
    environment.flush_writes(gm)
    assert [world.get_document(uuid, HEALTH) for uuid in actor_uuids] == [0, 2, 3, 3]
    assert [environment.list_statuses(uuid) for uuid in actor_uuids] == [["unstable"], [], [], []]

    world.delete_document(token)
    world.delete_document(copy)
    gm.wait_until(lambda: list(run_macro_line(gm, "get npcs name")["value"]) == ["Goblin", "Goblin 3", "Boss"])
    run_macro_line(gm, "undo")
    assert environment.gloam("get 'goblin 2' vitality") == "2"
