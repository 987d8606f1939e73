"""Pairing, the entry points that open a sheet, and macros."""

import pytest
from playwright.sync_api import expect

from tests.support.controls import (
    expect_meter_value,
    locate_button,
    locate_step,
    open_form,
    open_menu,
    submit_action,
)
from tests.support.fake_foundry.world import System
from tests.support.foundry_environment import (
    API,
    close_window,
    open_panel,
    open_sheet,
    pair_tab,
    press_button,
    run_macro_line,
)


def test_changes_propagate_both_ways_between_the_cli_and_an_open_sheet(hexenstein):
    environment = hexenstein()
    ana = environment.world.add_actor("Ana", owner="Alice")
    gm = environment.open_paired_tab()
    gm.click_header_control(ana, "Gloaming")
    press_button(gm.page.get_by_role("region", name="Ana"), "Link")
    window = open_sheet(gm, ana)

    submit_action(open_menu(window), "Spend", amount=2, pool="void")
    expect_meter_value(window, "void", 0)
    assert environment.gloam("get ana void") == "0"
    environment.gloam("sunset")
    environment.gloam("rest party long")
    refilled_void = int(environment.gloam("get ana void"))
    assert refilled_void > 0
    expect_meter_value(window, "void", refilled_void)
    gm.wait_until(lambda: environment.get_meter_value(ana, "void") == refilled_void)
    assert sorted(actor["name"] for actor in environment.world.list_documents("Actor")) == ["Ana", "Bo"]


@pytest.mark.parametrize("has_legacy_sheets", [False, True])
def test_player_opens_their_sheet_from_its_header_and_from_the_hud(hexenstein, has_legacy_sheets):
    environment = hexenstein(system=System(legacy_sheets=has_legacy_sheets))
    ana = environment.wait_for_actor(environment.open_paired_tab(), "Ana", "Alice")
    token, _ = environment.world.add_token(ana, linked=True)
    alice = environment.open_tab("Alice")
    window = alice.page.locator(".gloaming-window")
    alice.click_header_control(ana, "Gloaming")
    expect_meter_value(window, "aether", 4)
    close_window(window)
    press_button(alice.open_hud(token), "Gloaming")
    expect_meter_value(window, "aether", 4)


def test_invalid_pairing_string_gives_the_fix_and_the_token_is_not_sent_to_players(hexenstein):
    environment = hexenstein()
    gm, alice = environment.open_tab("GM"), environment.open_tab("Alice")
    pair_tab(gm, "hello")
    assert "not a pairing string" in gm.list_notifications()[-1][1]
    status = pair_tab(gm, environment.pairing_string[:-4] + "zzzz").get_by_role("status")
    expect(status).to_contain_text("gloam pair")
    assert environment.world.list_documents("Actor") == []
    pair_tab(gm, environment.pairing_string)
    environment.wait_for_actor(gm, "Ana")
    assert environment.pairing_string.partition("=")[2] not in alice.dump_client_data()


def test_copy_of_the_world_is_rejected_and_the_original_keeps_its_pairing(hexenstein, foundry):
    environment = hexenstein()
    gm = environment.open_paired_tab()
    environment.wait_for_actor(gm, "Ana")
    copy = foundry.add_world("copy", copy_of=environment.world)
    copy_tab = foundry.open_tab(copy)
    copy_tab.evaluate_script("game.time.advance(7200)")
    expect(pair_tab(copy_tab, environment.pairing_string).get_by_role("status")).to_contain_text(
        "paired with the world mill"
    )
    copy_tab.evaluate_script("game.time.advance(7200)")
    gm.reload_page()
    assert run_macro_line(gm, "get table time")["value"] == {"table": "00:00"}
    assert (environment.world.time, copy.time) == (0, 14400)


def test_click_shows_an_error_if_the_daemon_or_the_gm_is_offline(hexenstein):
    environment = hexenstein()
    gm = environment.open_paired_tab()
    ana = environment.wait_for_actor(gm, "Ana", "Alice")
    alice = environment.open_tab("Alice")
    window = open_sheet(alice, ana)
    rest_button = window.get_by_role("button", name="Short Rest")
    expect(rest_button).to_be_enabled()
    initial_log = environment.gloam("log")

    environment.daemon.kill()
    expect(rest_button).to_be_disabled()
    rest_button.click(force=True)
    expect(window.get_by_role("alert")).to_contain_text("cannot reach Gloaming")
    expect(open_panel(gm).get_by_role("status")).to_contain_text("gloam start")
    gm.close()
    expect(window.get_by_role("status")).to_contain_text("No GM")
    rest_button.click(force=True)
    expect(window.get_by_role("alert")).to_contain_text("No GM")
    assert environment.gloam("log") == initial_log

    alice.reload_page()
    expect_meter_value(open_sheet(alice, ana), "aether", 4)
    assert alice.evaluate_script(f"{API}.run('rest ana short')")["code"] == "offline"


def test_macros_use_the_clis_grammar_and_each_entry_fires_one_hook(hexenstein):
    environment = hexenstein()
    gm = environment.open_paired_tab()
    bo, _ = environment.world.add_token(environment.wait_for_actor(gm, "Bo"), linked=True)
    alice = environment.open_tab("Alice")
    run_macro_line(alice, "who party")
    for tab in (gm, alice):
        tab.evaluate_script(
            "() => { globalThis.hookEntries = []; Hooks.on('gloaming.entry', (entry) => hookEntries.push(entry)); }"
        )
    gm.select_tokens(bo)
    assert gm.wait_until(lambda: environment.gloam("who selected")) == "Bo"
    assert run_macro_line(gm, "spend selected 1 aether -m 'for the door'")["type"] == "done"
    assert run_macro_line(gm, "rest party longish")["type"] == "refused"
    assert "longish" in gm.list_notifications()[-1][1]
    run_macro_line(gm, "undo")
    for tab, expected_note in ((gm, "for the door"), (alice, None)):
        entries = tab.wait_until("hookEntries.length > 1 && hookEntries")
        assert [(entry["verb"], entry.get("note")) for entry in entries] == [("spend", expected_note), ("undo", None)]


def test_rest_has_the_same_result_by_selector_by_name_from_the_sheet_and_from_the_panel(hexenstein):
    environment = hexenstein()
    gm = environment.open_paired_tab()
    ana = environment.wait_for_actor(gm, "Ana", "Alice")
    window = open_sheet(environment.open_tab("Alice"), ana)
    environment.run_script("spend ana 2 aether\nspend ana 2 void\nsunrise")
    final_flags = []
    for run_rest in (
        lambda: environment.gloam("rest party,not:bo long"),
        lambda: run_macro_line(gm, "rest ana long"),
        lambda: press_button(window, "Long Rest"),
        lambda: submit_action(open_panel(gm), "Long Rest", who=["Ana"]),
    ):
        run_rest()
        gm.wait_until(lambda: (environment.get_meter_value(ana, "aether"), environment.world.time) == (4, 300))
        final_flags.append(environment.get_flag(ana))
        run_macro_line(gm, "undo")
        gm.wait_until(lambda: (environment.get_meter_value(ana, "aether"), environment.world.time) == (2, 0))
    assert final_flags == final_flags[:1] * 4


def test_sheet_shows_the_actors_portrait_and_the_gm_undoes_an_entry_from_its_chat_card(hexenstein):
    environment = hexenstein()
    gm = environment.open_paired_tab()
    ana = environment.wait_for_actor(gm, "Ana", "Alice")
    alice = environment.open_tab("Alice")
    window = open_sheet(alice, ana)
    expect_meter_value(window, "aether", 4)
    environment.world.update_document(ana, {"img": "icons/svg/ana.svg"})
    expect(window.locator("img.gl-portrait")).to_have_attribute("src", "icons/svg/ana.svg")

    entry_number = run_macro_line(gm, "hit ana 1")["entry"]
    locate_step(window, "aether", "decrease").click()
    expect(gm.chat.last).to_contain_text("Ana spends 1 Aether (4→3).")
    expect(alice.chat.get_by_role("button")).to_have_count(0)
    press_button(gm.chat.filter(has_text="Hit for 1"), f"Undo entry {entry_number}")
    expect_meter_value(window, "vitality", 4)
    expect_meter_value(window, "aether", 3)


def test_panel_fits_five_pcs_and_ten_npcs_at_1280_by_800(hexenstein):
    gm = hexenstein().open_paired_tab()
    gm.page.set_viewport_size({"width": 1280, "height": 800})
    for line in ("new Cy --like ana --count 3", "new Rat --like ana --npc --count 10", "hit bo 1"):
        run_macro_line(gm, line)
    panel = open_panel(gm)
    expect(panel.get_by_role("rowheader")).to_have_count(15)
    last_row, command_line = panel.get_by_role("row").last, panel.get_by_role("textbox", name="Command line")
    for element in (last_row, command_line):
        expect(element).to_be_in_viewport(ratio=0.99)
    row_box = last_row.bounding_box()
    assert row_box["y"] + row_box["height"] <= command_line.bounding_box()["y"]

    form = open_form(panel, "Long Rest")
    expect(form.locator("[data-purpose=preview]")).to_be_visible()
    gm.page.keyboard.press("Escape")
    expect(form).to_have_count(0)
    expect(locate_button(panel, "Long Rest")).to_be_focused()


def test_paired_gm_opens_the_sheet_of_an_npc_in_a_large_cast(hexenstein):
    environment = hexenstein()
    environment.gloam("new Guard --npc --aether 4 --count 150")
    gm = environment.open_paired_tab()
    panel = open_panel(gm)
    panel.get_by_role("searchbox").fill("guard 149")
    press_button(panel, "Guard 149")
    window = gm.page.locator(".gloaming-window", has=gm.page.locator(".gl-sheet"))
    expect_meter_value(window, "aether", 4)
    environment.gloam("spend npcs 1 aether")
    expect_meter_value(window, "aether", 3)
    assert any('"expanded"' in frame for frame in gm.list_frames())
