"""The board's views: state across renders, permissions, escaping, secrecy and layout."""

import json
import shlex

from playwright.sync_api import expect

import gloaming
from tests.e2e.board.pages import PHONE, locate_region
from tests.support.controls import (
    expect_meter_value,
    locate_button,
    open_form,
    open_menu,
    submit_action,
    submit_form,
)

MALICIOUS_NAME = "<img src=x onerror=alert(1)>{count}$&" + "W" * 20


def test_form_keeps_its_text_focus_and_scroll_position_across_updates(hexenstein_cli, board_browser):
    hexenstein_cli.start_daemon()
    gm = board_browser.open_paired_page(hexenstein_cli, viewport={"width": 1280, "height": 400})
    ana = gm.open_sheet("Ana")
    form = open_form(open_menu(ana), "Add a condition")
    form.locator("summary").click()
    other_input = form.get_by_role("textbox", name="Other Condition")
    other_input.focus()
    gm.page.keyboard.type("sod")
    expect(form).to_contain_text("now Sod")
    form.locator(".gl-body").evaluate("body => body.scrollTo(0, 30)")
    input_top = other_input.bounding_box()["y"]
    assert form.locator(".gl-body").evaluate("body => body.scrollTop") > 0
    hexenstein_cli("run -", stdin="spend ana 1 aether\nnew Cy --vitality 2 --psyche 2\nremove bo")
    expect_meter_value(ana, "aether", 3)
    assert other_input.bounding_box()["y"] == input_top
    gm.page.keyboard.type("den")
    expect(other_input).to_have_value("sodden")
    gm.page.keyboard.press("Escape")
    expect(locate_button(ana, "More for Ana")).to_be_focused()
    expect(form).to_have_count(0)


def test_disabled_button_gives_its_reason_and_forbidden_buttons_are_hidden(hexenstein_cli, board_browser):
    hexenstein_cli("apply ana hexed --custom")
    hexenstein_cli.start_daemon()
    gm, player, projector = (
        board_browser.open_paired_page(hexenstein_cli, role) for role in ("--board", "--player ana", "--table")
    )
    gm_sheet = gm.open_sheet("Ana")
    stabilize_button = locate_button(open_menu(gm_sheet), "Stabilize")
    expect(stabilize_button).to_be_disabled()
    expect(stabilize_button).to_have_accessible_description("Ana is not Unstable.")

    ana = player.open_sheet("Ana")
    expect(locate_button(ana, "Ana: Spend 1 Aether")).to_be_enabled()
    expect(open_menu(ana).get_by_role("menuitem")).to_have_text(["Start resting", "Spend", "Why"])
    player.page.keyboard.press("Escape")
    for name in ("Hit", "Remove", "Clear Hexed", "Ana: Heal 1 Aether"):
        expect(locate_button(gm_sheet, name)).to_have_count(1)
        expect(locate_button(ana, name)).to_have_count(0)
    locate_button(player.open_tab("Table"), "Bo").click()
    expect_meter_value(locate_region(player.page, "Bo"), "aether", 2)
    expect(locate_region(player.page, "Bo").get_by_role("button")).to_have_count(0)
    expect(projector.page.get_by_role("main").get_by_role("button")).to_have_count(0)


def test_double_click_sends_one_command_and_gm_can_add_a_note_to_any_action(hexenstein_cli, board_browser):
    hexenstein_cli.start_daemon()
    gm = board_browser.open_paired_page(hexenstein_cli)
    locate_button(gm.page, "End scene").dblclick(delay=40)
    panel = gm.open_tab("Table")
    open_menu(panel).get_by_role("menuitemcheckbox", name="Ask for dice and notes").click()
    menu = open_menu(panel)
    expect(menu.get_by_role("menuitemcheckbox")).to_be_checked()
    submit_action(menu, "Sunset", note="an eclipse")
    assert hexenstein_cli("get table scene") == "2"
    assert "an eclipse" in hexenstein_cli("log --limit 1")


def test_names_with_markup_are_escaped_and_fit_the_phone_viewport(gloam, board_browser):
    name = shlex.quote(MALICIOUS_NAME)
    gloam("init daggerheart")
    gloam(f"new {name} --class {name} --group {name} -m {name}")
    gloam(f"aspect add {name}")
    gloam(f"apply party {name} --custom")
    gloam.start_daemon()
    gm = board_browser.open_paired_page(gloam, viewport=PHONE)
    form = open_form(gm.open_tab("Table"), "Give Hope", amount=1)
    form.get_by_role("checkbox", name=MALICIOUS_NAME).check()
    expect(form.locator("[data-purpose=preview]")).to_contain_text(MALICIOUS_NAME)
    submit_form(form)
    for tab in ("Table", "Sheets", "Charts"):
        expect(gm.open_tab(tab)).to_contain_text(MALICIOUS_NAME)
        expect(gm.page.locator("main img")).to_have_count(0)
        assert gm.page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], tab


def test_player_and_projector_pages_receive_no_secrets(gloam, board_browser):
    gloam("init daggerheart")
    gloam("new Ana")
    gloam.start_daemon()
    gm, player, projector = (
        board_browser.open_paired_page(gloam, role) for role in ("--board", "--player ana", "--table")
    )
    panel = gm.open_tab("Table")
    submit_action(panel, "Add an Aspect", text="CANARY cage", hidden=True)
    submit_action(open_menu(panel.get_by_role("article", name="CANARY cage")), "Reword", text="CANARY song")
    locate_button(gm.locate_entry(3), "Undo entry 3").click()
    submit_action(open_menu(panel), "Add a character", name="CANARY keeper", npc=True)
    submit_action(panel, "Advance", duration="5m", note="CANARY note")
    expect(panel).to_contain_text("CANARY note")

    roll_form = open_form(player.open_sheet("Ana"), "Overturn", overturn="canar")
    expect(roll_form.locator(".gl-outlook")).to_contain_text("canar")
    player.page.keyboard.press("Escape")
    for board in (player, projector):
        expect(board.open_tab("Charts")).to_contain_text("Hope")
        board.page.reload()
        expect(board.open_tab("Table")).to_contain_text("12:05")
        assert "canary" not in (board.page.content() + "".join(board.received_frames)).lower()
    assert "CANARY" in "".join(gm.received_frames)


def test_dom_size_is_bounded_with_1000_characters(hexenstein_cli, board_browser):
    hexenstein_cli.start_daemon()
    hexenstein_cli("new Guard --like ana --count 1000")
    gm = board_browser.open_paired_page(hexenstein_cli)
    panel = gm.open_tab("Table")
    clear_form = open_form(panel, "Clear")
    hexenstein_cli("apply party hexed --custom")
    expect(gm.locate_entry(3)).to_contain_text("Show more (994 left)")
    assert gm.page.locator("*").count() < 5000
    submit_form(clear_form)
    panel.get_by_role("searchbox").fill("guard 987")
    expect(panel.get_by_role("rowheader")).to_have_text(["Guard 987"])
    locate_button(panel, "Guard 987").click()
    expect(gm.page.locator(".gl-leaf").first).to_contain_text("Guard 987")


def test_npcs_of_a_large_cast_are_loaded_when_shown_and_then_follow_updates(hexenstein_cli, board_browser):
    hexenstein_cli("new Guard --npc --aether 4 --count 300 --group watch")
    hexenstein_cli.start_daemon()
    gm = board_browser.open_paired_page(hexenstein_cli)
    panel = gm.open_tab("Table")
    panel.get_by_role("searchbox").fill("guard 287")
    expect_meter_value(panel, "aether", 4)
    hexenstein_cli("spend group:watch 1 aether")
    expect_meter_value(panel, "aether", 3)
    locate_button(panel, "Guard 287").click()
    gm.page.reload()
    expect_meter_value(locate_region(gm.page, "Guard 287"), "aether", 3)
    assert not any("Guard 286 is not Unstable" in frame for frame in gm.received_frames)
    assert any("Guard 287 is not Unstable" in frame for frame in gm.received_frames)


def test_log_keeps_an_open_form_as_it_grows_and_loads_entries_older_than_the_snapshot(hexenstein_cli, board_browser):
    hexenstein_cli("spend ana 1 aether")
    hexenstein_cli.start_daemon()
    gm = board_browser.open_paired_page(hexenstein_cli)
    form = open_form(gm.locate_entry(2), "Amend entry 2", note="second thoughts")
    with gloaming.connect(hexenstein_cli.root) as client:
        for _ in range(3, 36):
            client.run_line("end scene")
    expect(gm.locate_entry(35)).to_be_visible()
    expect(form.get_by_label("Note", exact=True)).to_have_value("second thoughts")
    gm.page.reload()
    locate_button(gm.page, "Earlier entries").click()
    expect(gm.locate_entry(6)).to_be_visible()
    locate_button(gm.page, "Earlier entries").click()
    expect(gm.locate_entry(1)).to_contain_text("Ana")


def test_correction_of_an_old_entry_is_previewed_only_on_request(hexenstein_cli, board_browser):
    hexenstein_cli("spend ana 1 aether")
    hexenstein_cli.start_daemon()
    with gloaming.connect(hexenstein_cli.root) as client:
        for _ in range(3, 1_004):
            client.run_line("advance 1s")
    gm = board_browser.open_paired_page(hexenstein_cli)
    command_line, output = gm.page.get_by_role("textbox", name="Command line"), gm.page.locator(".gl-output")
    command_line.fill("undo 3")
    expect(output).to_contain_text("Undid [3]")
    command_line.fill("undo 2 -n")
    expect(output).to_contain_text("no preview")
    assert not any("Undid [2]" in frame for frame in gm.received_frames)
    command_line.press("Enter")
    expect(output).to_contain_text("Undid [2]")
    command_line.fill("undo 2")
    expect(output).to_contain_text("no preview")
    command_line.press("Enter")
    expect_meter_value(gm.page, "aether", 4)
    expect(command_line).to_have_value("")
    for line in ("redo", "undo 1004", "amend 2 spend ana 2 aether"):
        command_line.fill("undo 1003")
        expect(output).to_contain_text("Undid [1003]")
        command_line.fill(line)
        expect(output).to_contain_text("no preview")


def test_every_verb_has_a_form(hexenstein_cli, board_browser):
    hexenstein_cli.start_daemon()
    page = board_browser.open_paired_page(hexenstein_cli).page

    def open_command_menu():
        locate_button(open_menu(page.get_by_role("main")), "All commands").click()
        return page.get_by_role("menu", name="All commands")

    verbs = open_command_menu().get_by_role("menuitem").all_text_contents()
    assert {"Hit", "House", "Status"} <= set(verbs)
    for verb in verbs:
        page.keyboard.press("Escape")
        expect(open_form(open_command_menu(), verb)).to_have_accessible_name(verb)
    assert len(json.loads(hexenstein_cli("log --json"))["value"]) == 1


def test_form_text_names_fields_not_options_and_a_zero_size_pool_is_not_rendered(gloam, board_browser):
    gloam("init daggerheart")
    gloam("run -", stdin="new Ana\nnew Wolf --npc")
    gloam.start_daemon()
    gm = board_browser.open_paired_page(gloam)
    player = board_browser.open_paired_page(gloam, "--player ana", viewport=PHONE)
    form = open_form(player.open_sheet("Ana"), "Roll")
    expect(form).to_contain_text("Difficulty")
    expect(form).not_to_contain_text("--")
    expect(form.locator("[data-purpose=odds]")).to_be_visible()
    field_box, footer_box = form.locator("[data-name=vs]").bounding_box(), form.locator(".gl-foot").bounding_box()
    assert field_box["y"] + field_box["height"] <= footer_box["y"]
    player.page.keyboard.press("Escape")
    form = open_form(player.open_sheet("Ana"), "Create an Advantage", create="Net")
    form.locator("[type=submit]").click()
    expect(form.get_by_role("alert")).to_contain_text("Give it with “Difficulty”")

    expect(gm.page.get_by_role("columnheader", name="Hope")).to_have_count(1)
    locate_button(gm.page, "Wolf").click()
    expect_meter_value(locate_region(gm.page, "Wolf"), "stress", 0)
    expect(locate_region(gm.page, "Wolf").locator("[data-field=hope]")).to_have_count(0)


def test_hidden_pane_is_not_rendered_until_it_is_shown(hexenstein_cli, board_browser):
    hexenstein_cli.start_daemon()
    gm = board_browser.open_paired_page(hexenstein_cli)
    ana = gm.open_sheet("Ana")
    hidden_pane = gm.page.locator(".gl-pane[data-key=Table]")
    expect_meter_value(ana, "aether", 4)
    initial_html = hidden_pane.inner_html()
    hexenstein_cli("spend ana 1 aether")
    expect_meter_value(ana, "aether", 3)
    assert hidden_pane.inner_html() == initial_html
    expect_meter_value(gm.open_tab("Table").get_by_role("row", name="Ana"), "aether", 3)
