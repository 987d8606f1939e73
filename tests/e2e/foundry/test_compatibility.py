"""Compatibility with Foundry, game systems and other modules: keyboard, themes, statuses and the socket."""

import pytest
from playwright.sync_api import expect

from tests.e2e.foundry.test_writing import TOGGLE
from tests.support.controls import expect_meter_value
from tests.support.fake_foundry.world import System
from tests.support.foundry_environment import open_panel, open_sheet, press_button, run_macro_line

IMPLIED_STATUS_SCRIPT = """CONFIG.statusEffects.dead =
    { id: 'dead', _id: 'dnd5edead0000000', name: 'Dead', statuses: ['incapacitated'] }"""
FLAG_EFFECTS_SCRIPT = "Hooks.on('preCreateActiveEffect', (effect) => effect.updateSource({ 'flags.other.seen': true }))"


def test_sheet_is_keyboard_operable_and_space_after_a_click_goes_to_foundry(hexenstein):
    environment = hexenstein()
    gm = environment.open_paired_tab()
    window, keyboard = open_sheet(gm, environment.wait_for_actor(gm, "Ana")), gm.page.keyboard
    run_macro_line(gm, "spend ana 2 aether")
    window.get_by_role("button", name="Short Rest").focus()
    keyboard.press("Tab")
    expect(window.get_by_role("button", name="Long Rest")).to_be_focused()
    keyboard.press("Space")
    expect_meter_value(window, "aether", 4)

    press_button(open_panel(gm), "End scene")
    gm.wait_until(lambda: environment.list_card_entries("end"))
    keyboard.press("Space")
    assert run_macro_line(gm, "get table scene")["value"] == {"table": 2}


def test_view_uses_the_theme_of_its_nearest_themed_ancestor(hexenstein):
    gm = hexenstein().open_paired_tab()
    run_macro_line(gm, "spend ana 1 aether")
    window = open_panel(gm).locator(".gl-panel")
    for theme in ("dark", "light"):
        gm.set_theme(theme)
        expect(window).to_have_css("color-scheme", theme)
        # Foundry keeps its chat log light, even within a dark interface.
        expect(gm.chat.last.locator(".gl-story")).to_have_css("color-scheme", "light")


@pytest.mark.parametrize("script", [IMPLIED_STATUS_SCRIPT, FLAG_EFFECTS_SCRIPT], ids=["implied", "flagged"])
def test_clearing_a_condition_removes_its_icon_despite_added_statuses_or_flags(hexenstein, script):
    environment = hexenstein(system=System(script=script))
    gm = environment.open_paired_tab()
    ana = environment.wait_for_actor(gm, "Ana")
    run_macro_line(gm, "apply ana dead")
    environment.flush_writes(gm)
    assert "dead" in environment.list_statuses(ana)
    run_macro_line(gm, "clear ana dead")
    gm.wait_until(lambda: environment.list_statuses(ana) == [])
    if script == IMPLIED_STATUS_SCRIPT:
        gm.evaluate_script(TOGGLE, [ana, "dead", True])
        gm.wait_until(lambda: run_macro_line(gm, "get ana dead")["value"] == {"Ana": 1})


def test_writes_resume_after_the_foundry_socket_disconnects_during_a_write(hexenstein):
    environment = hexenstein()
    gm = environment.open_paired_tab()
    ana = environment.wait_for_actor(gm, "Ana")
    environment.flush_writes(gm)
    gm.evaluate_script(
        "void Hooks.once('preUpdateActor', () => void queueMicrotask(() => host.emitTransportEvent('disconnect')))"
    )
    environment.gloam("spend ana 1 aether")
    gm.wait_until(lambda: environment.get_meter_value(ana, "aether") == 3)
    gm.evaluate_script("host.emitTransportEvent('connect')")
    environment.gloam("spend ana 1 aether")
    gm.wait_until(
        lambda: environment.get_meter_value(ana, "aether") == 2 and len(environment.list_card_entries("spend")) == 2
    )


def test_link_window_warns_of_a_pc_whose_tokens_are_not_linked(hexenstein):
    environment = hexenstein()
    world = environment.world
    unlinked = world.add_actor("Ana", "Alice")
    linked = world.add_actor("Bo", "Bob", prototypeToken={"actorLink": True})
    gm = environment.open_paired_tab()
    for uuid in (unlinked, linked):
        gm.click_context_option(uuid, "Gloaming")
    expect(gm.page.get_by_role("region", name="Ana")).to_contain_text("Link Actor Data")
    expect(gm.page.get_by_role("region", name="Bo")).not_to_contain_text("Link Actor Data")


def test_relay_rejects_an_oversized_command_and_provides_no_preview(hexenstein):
    environment = hexenstein()
    gm, co_gm, alice = environment.open_paired_tab(), environment.open_tab("Co-GM"), environment.open_tab("Alice")
    assert run_macro_line(alice, f"show {'a' * 70_000}")["message"].startswith("That is too much to send")
    previews = {}
    for tab in (gm, co_gm):
        run_macro_line(tab, "status")
        window = open_panel(tab)
        press_button(window, "Long Rest")
        run_macro_line(tab, "status")
        tab.evaluate_script("new Promise(requestAnimationFrame)")
        previews[tab.user] = window.locator(".gl-outlook").inner_text()
    assert ("Preview" in previews["GM"], previews["Co-GM"]) == (True, "")


def test_forged_player_selection_does_not_reveal_an_unseen_npc(hexenstein):
    environment = hexenstein()
    gm, alice = environment.open_paired_tab(), environment.open_tab("Alice")
    uuid = environment.world.add_actor("Shape")
    run_macro_line(gm, "new Canary --npc --vitality 3 --psyche 1")
    gm.click_context_option(uuid, "Gloaming")
    row = gm.page.get_by_role("region", name="Shape")
    row.get_by_role("combobox").first.select_option(label="Link to Canary")
    press_button(row, "Link")
    gm.wait_until(lambda: environment.get_flag(uuid))
    for line in ("who selected", "show selected", "spend selected 1 aether"):
        request = {"kind": "ask", "id": line, "line": line, "selected": [uuid]}
        alice.evaluate_script("(request) => game.socket.emit('module.gloaming', request)", request)
        alice.wait_until(lambda line=line: line in alice.dump_client_data())
    assert "Canary" not in alice.dump_client_data()
