"""`gloaming-system`, and the Gloaming sheet as an actor's own sheet."""

import json
import shutil

import pytest
from playwright.sync_api import expect

from tests.support.controls import (
    expect_meter_value,
    fill_form,
    locate_button,
    open_form,
    open_menu,
    submit_action,
)
from tests.support.fake_foundry.foundry import GLOAMING, GLOAMING_SYSTEM
from tests.support.foundry_environment import API, close_window, open_panel, pair_tab, press_button, run_macro_line

LIMITED, OBSERVER = 1, 2
OWNER_DISPLAY_MODE = 40


@pytest.fixture
def world(foundry):
    """A `gloaming-system` world."""
    return foundry.add_world(system=GLOAMING_SYSTEM)


@pytest.fixture
def environment(hexenstein):
    """A Hexenstein environment in a `gloaming-system` world."""
    return hexenstein(system=GLOAMING_SYSTEM)


def get_title(sheet):
    """Return the locator of the window title of `sheet`."""
    return sheet.locator(".window-title")


def fill_creation_form(sheet, **values):
    """Fill in `values`, and the two meters that a Hexenstein player character must have."""
    for name, value in ({"vitality": 3, "psyche": 2} | values).items():
        sheet.locator(f"[name={name}]").fill(str(value))


def test_double_click_opens_a_sheet_whose_forms_send_commands(environment):
    gm = environment.open_paired_tab()
    ana = environment.wait_for_actor(gm, "Ana", "Alice")
    token, _ = environment.world.add_token(ana)
    alice = environment.open_tab("Alice")
    run_macro_line(alice, "status")
    sheet = alice.double_click_token(token)
    expect_meter_value(sheet, "aether", 4)

    form = open_form(open_menu(sheet), "Spend")
    form.locator("[name=amount]").fill("2")
    run_macro_line(gm, "spend ana 1 void")
    expect_meter_value(sheet, "void", 1)
    expect(form.locator("[name=amount]")).to_have_value("2")
    fill_form(form, pool="aether")
    form.locator("[name=amount]").press("Enter")
    expect_meter_value(sheet, "aether", 2)
    assert [write for write in environment.world.writes if write.user == "Alice"] == []


def test_title_updates_on_rename_and_the_keyboard_activates_buttons(environment):
    gm = environment.open_paired_tab()
    sheet = gm.open_sheet(environment.wait_for_actor(gm, "Ana"))
    expect(get_title(sheet)).to_have_text("Ana")
    submit_action(open_menu(sheet), "Rename", name="Anna")
    expect(get_title(sheet)).to_have_text("Anna")
    close_window(sheet)

    sheet = gm.open_sheet(environment.wait_for_actor(gm, "Bo"))
    sheet.get_by_role("button", name="More for Bo").focus()
    gm.page.keyboard.press("Space")
    sheet.get_by_role("menuitem", name="Rename").focus()
    gm.page.keyboard.press("Space")
    expect(sheet.get_by_role("form", name="Rename")).to_be_visible()


def test_every_entry_point_opens_the_same_sheet(environment):
    gm = environment.open_paired_tab()
    ana = environment.wait_for_actor(gm, "Ana")
    token, _ = environment.world.add_token(ana)
    hud = gm.open_hud(token)
    for open_sheet in (
        lambda: hud.get_by_role("button", name="Gloaming").click(),
        lambda: gm.evaluate_script(f"async (uuid) => void (await {API}.openSheet(uuid))", ana),
        lambda: gm.click_context_option(ana, "Gloaming"),
        lambda: open_panel(gm).get_by_role("button", name="Ana", exact=True).first.click(),
    ):
        open_sheet()
        expect(gm.page.locator(".sheet .gl-sheet")).to_have_count(1)
        sheet = gm.double_click_token(token)
        expect(gm.page.locator(".gl-sheet")).to_have_count(1)
        close_window(sheet)
    gm.open_sheet(ana).locator("[data-action=toggleControls]").click()
    expect(gm.page.locator("#context-menu .context-item", has_text="Gloaming")).to_have_count(0)


@pytest.mark.parametrize("level", [LIMITED, OBSERVER])
def test_user_below_owner_sees_only_the_public_view(environment, level):
    gm = environment.open_paired_tab()
    run_macro_line(gm, "new Warden --npc --vitality 7319")
    warden = environment.world.add_actor("Warden", type="npc", ownership={"default": level})
    press_button(gm.open_sheet(warden), "Link")
    gm.wait_until(lambda: environment.get_flag(warden))
    ana = environment.wait_for_actor(gm, "Ana")
    environment.world.update_document(ana, {"ownership.default": level})
    bob = environment.open_tab("Bob")
    run_macro_line(bob, "status")

    sheet = bob.open_sheet(warden)
    expect(sheet).to_contain_text("There is nothing to show")
    run_macro_line(gm, "set warden seen yes")
    expect(sheet.get_by_role("heading", name="Warden", level=2)).to_be_visible()
    expect(sheet.get_by_role("meter")).to_have_count(0)
    assert '"value":7319' not in bob.dump_client_data().replace("\\", "").replace(" ", "")
    sheet = bob.open_sheet(ana)
    expect_meter_value(sheet, "aether", 4)
    expect(sheet.get_by_role("button", name="Spend")).to_have_count(0)


def test_api_opens_the_public_view_for_a_user_without_permission(environment):
    ana = environment.wait_for_actor(environment.open_paired_tab(), "Ana")
    bob = environment.open_tab("Bob")
    bob.evaluate_script(f"async (uuid) => void (await {API}.openSheet(uuid))", ana)
    expect_meter_value(bob.page.locator(".gloaming-window"), "aether", 4)
    assert bob.list_notifications() == []


def test_creating_an_actor_creates_a_character(environment):
    gm = environment.open_paired_tab()
    cy, sheet = gm.create_actor("Cy")
    expect(sheet.locator("[name=name]")).to_have_value("Cy")
    fill_creation_form(sheet, aether=5)
    run_macro_line(gm, "spend ana 1 aether")
    environment.world.update_document(cy, {"img": "icons/svg/cy.svg"})
    environment.flush_writes(gm)
    expect(sheet.locator("[name=aether]")).to_be_focused()

    close_window(sheet)
    assert "Cy" not in environment.gloam("who all")
    expect(gm.open_sheet(cy).locator("[name=aether]")).to_have_value("5")
    press_button(sheet, "Enrol")
    expect_meter_value(sheet, "aether", 5)
    expect(sheet.get_by_role("form")).to_have_count(0)
    assert environment.gloam("get cy aether") == "5"

    locate_button(open_menu(sheet), "Unlink its actor").click()
    expect(sheet.get_by_label("What Cy becomes").locator(":checked")).to_have_text("Link to Cy")
    press_button(sheet, "Link")
    expect_meter_value(sheet, "aether", 5)


def test_creation_form_keeps_its_values_after_an_error_and_a_daemon_restart(environment):
    gm = environment.open_paired_tab()
    _, sheet = gm.create_actor("Cy")
    fill_creation_form(sheet, aether=5)
    sheet.locator("[name=name]").fill("party")
    press_button(sheet, "Enrol")
    expect(sheet.locator(".gl-outlook")).to_contain_text("party")
    sheet.locator("[name=name]").fill("Cy")
    environment.daemon.kill()
    expect(sheet).to_contain_text("once this browser is connected")
    environment.restart_daemon()
    expect(sheet).to_contain_text("Create one, or link one")
    press_button(sheet, "Enrol")
    expect_meter_value(sheet, "aether", 5)


def test_unlinked_actor_tells_a_player_and_an_unpaired_gm_what_to_do(environment):
    cy = environment.world.add_actor("Cy", "Alice")
    alice, gm = environment.open_tab("Alice"), environment.open_tab("GM")
    player_sheet, sheet = alice.open_sheet(cy), gm.open_sheet(cy)
    expect(player_sheet).to_contain_text("Ask the GM to open this sheet")
    expect(sheet).to_contain_text("run `gloam pair`")
    press_button(sheet, "Connection")
    expect(gm.page.locator("#gloaming-connection")).to_be_visible()
    close_window(pair_tab(gm, environment.pairing_string))
    fill_creation_form(sheet, void=2)
    press_button(sheet, "Enrol")
    expect_meter_value(player_sheet, "void", 2)


def test_another_system_keeps_its_sheet_until_the_gm_chooses_the_gloaming_sheet(hexenstein):
    environment = hexenstein()
    gm = environment.open_paired_tab()
    ana, bo = environment.wait_for_actor(gm, "Ana"), environment.wait_for_actor(gm, "Bo")
    token, _ = environment.world.add_token(ana, linked=True)
    gm.click_header_control(ana, "Gloaming")
    expect(gm.page.locator(".gl-sheet")).to_have_count(1)
    gm.choose_sheet(ana, "Gloaming sheet")
    expect_meter_value(gm.double_click_token(token), "aether", 4)
    expect(gm.page.locator(".application")).to_have_count(1)
    gm.reload_page()
    expect_meter_value(gm.double_click_token(token), "aether", 4)
    expect(gm.open_sheet(bo)).to_contain_text("The worldbuilding sheet of Bo.")


def test_new_actor_gets_token_defaults_and_a_duplicate_keeps_its_own(foundry, world):
    gm = foundry.open_tab(world)
    (ana, _), (rat, _) = gm.create_actor("Ana"), gm.create_actor("Rat", "npc")
    gm.evaluate_script("(uuid) => fromUuidSync(uuid).update({ prototypeToken: { displayBars: 0 } })", rat)
    duplicate = gm.evaluate_script("async (uuid) => (await fromUuidSync(uuid).clone({}, { save: true })).uuid", rat)
    prototypes = [world.get_document(actor, "prototypeToken") for actor in (ana, duplicate)]
    assert [(prototype["actorLink"], prototype["displayBars"]) for prototype in prototypes] == [
        (True, OWNER_DISPLAY_MODE),
        (False, 0),
    ]
    assert world.get_document(ana, "system") == {"meters": {}}
    assert gm.list_notifications() == []


def test_every_meter_in_the_world_is_offered_as_a_bar(foundry, world):
    meter = {"value": 1, "max": 3}
    ana, rat = world.add_actor("Ana", system={"meters": {"void": meter}}), world.add_actor("Rat", type="npc")
    (token, _), (_, token_actor) = world.add_token(ana, linked=True), world.add_token(rat)
    world.add_token(rat)
    gm = foundry.open_tab(world)
    assert gm.get_bar_choices(token) == {"meters.void": "Void"}
    world.update_document(ana, {"system.meters.hit-points": meter})
    world.update_document(token_actor, {"system.meters.rage": meter})
    assert gm.get_bar_choices(token) == {
        "meters.void": "Void",
        "meters.hit-points": "Hit points",
        "meters.rage": "Rage",
    }
    assert gm.count_token_actors() == 0


@pytest.mark.parametrize("is_linked", [True, False])
def test_bar_edit_is_stored_without_clamping(foundry, world, is_linked):
    data = {"system.meters.void": {"value": 1, "max": 3}, "prototypeToken.bar2.attribute": "meters.void"}
    token, actor = world.add_token(world.add_actor("Ana", "Alice", **data), linked=is_linked)
    alice = foundry.open_tab(world, "Alice")
    for text, expected in (("2", 2), ("+1", 3), ("99", 99), ("-100", -1)):
        alice.edit_bar(token, "bar2", text)
        assert alice.get_bars(token)[1]["value"] == expected
        assert world.get_document(actor, "system.meters.void") == {"value": expected, "max": 3}


@pytest.mark.parametrize(
    ("is_installed", "problem", "fix"),
    [(True, "is not enabled", "Manage Modules, tick Gloaming"), (False, "is not installed", "`gloam module install`")],
)
def test_inactive_module_is_reported_on_load_and_in_the_sheet(foundry, is_installed, problem, fix):
    world = foundry.add_world(system=GLOAMING_SYSTEM, modules=[GLOAMING] if is_installed else [])
    world.disabled_modules.add("gloaming")
    token, _ = world.add_token(world.add_actor("Ana", "Alice"))
    for user, expected_fix in (("GM", fix), ("Alice", "Ask the GM")):
        tab = foundry.open_tab(world, user)
        ((level, message),) = tab.list_notifications()
        assert level == "error" and problem in message and expected_fix in message
        expect(tab.double_click_token(token).get_by_role("alert")).to_have_text(message)


def test_module_of_another_version_is_reported(foundry, tmp_path):
    manifest_path = shutil.copytree(GLOAMING, tmp_path / "gloaming") / "module.json"
    manifest_path.write_text(json.dumps(json.loads(manifest_path.read_text()) | {"version": "0.0.1"}))
    world = foundry.add_world(system=GLOAMING_SYSTEM, modules=[manifest_path.parent])
    ((_, message),) = foundry.open_tab(world).list_notifications()
    assert f"is version 0.0.1, but the Gloaming system is version {GLOAMING_SYSTEM.version}" in message
