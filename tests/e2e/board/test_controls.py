"""The controls of forms and sheets: valid targets, required fields, confirmations, layout and printing."""

import pytest
from playwright.sync_api import expect

from tests.e2e.board.pages import locate_region
from tests.e2e.board.shared_games import SMALL_PHONE
from tests.support.controls import (
    fill_form,
    list_picked_labels,
    locate_button,
    open_form,
    open_menu,
    submit_action,
    submit_form,
)


@pytest.mark.parametrize(
    ("name", "label", "expected_chips", "expected_picks"),
    [("carrington", "An NPC concedes", ["Wolf"], ["Wolf"]), ("daggerheart", "GM invoke", ["Ana", "Bo"], [])],
)
def test_form_offers_only_valid_targets_whatever_is_ticked(use_game, name, label, expected_chips, expected_picks):
    page = use_game(name).open_board().page
    form = open_form(page, label)
    expect(form.locator("[data-name=who] .gl-chip")).to_have_text(expected_chips)
    assert list_picked_labels(form, "who") == expected_picks
    page.keyboard.press("Escape")
    page.get_by_role("checkbox", name="Tick Party").check()
    assert list_picked_labels(open_form(page, label), "who") == []


@pytest.mark.parametrize(
    ("name", "label", "is_in_menu"),
    [
        ("daggerheart", "Create an Advantage", False),
        ("daggerheart", "Overturn", False),
        ("daggerheart", "Hold an invoke", True),
        ("daggerheart", "Hold Create an Advantage", True),
        ("daggerheart", "Hold Overturn", True),
        ("pairs", "Another Aspect", False),
    ],
)
def test_form_cannot_be_sent_with_its_main_field_blank(use_game, name, label, is_in_menu):
    game = use_game(name)
    latest_number = game.run_lines("ask ana agility --vs 8" if name == "pairs" else "advance 1s").entry
    sheet = game.open_player_sheet()
    form = open_form(open_menu(sheet) if is_in_menu else sheet, label)
    for text_input in form.locator(".gl-body > .gl-fields > :first-child").get_by_role("textbox").all():
        text_input.fill("  ")
    form.locator("[type=submit]").click()
    expect(form).to_contain_text("Still needed")
    form.evaluate("(form) => form.dispatchEvent(new Event('submit', { cancelable: true }))")
    assert game.run_lines("log --limit 1").value[0]["number"] == latest_number


def test_form_opened_from_a_result_card_is_above_that_card(use_game):
    game = use_game("carrington")
    sheet = game.open_player_sheet()
    game.run_lines("compel ana proud", "accept ana")
    form = open_form(locate_region(sheet.page, "Just now"), "Roll with the bonus", ability="charm", vs="good")
    expect(form.locator("[data-purpose=headline]")).to_be_in_viewport(ratio=1)
    submit_form(form)
    assert game.get_field("ana", "free-bonus") == "none"


def test_long_form_keeps_its_preview_and_submit_button_in_view(use_game):
    game = use_game("hexenstein")
    game.run_lines("new Cy --like ana --count 20", "apply all hexed --custom")
    form = open_form(game.open_board(viewport=SMALL_PHONE).page, "Clear")
    expect(form.locator("[data-purpose=preview] .gl-line").first).to_be_in_viewport(ratio=1)
    expect(form.locator("[type=submit]")).to_be_in_viewport(ratio=1)


def test_projector_keeps_fear_and_the_tracker_in_view(use_game):
    game = use_game("daggerheart")
    game.run_lines("new Cy --count 3", "new Rat --npc --count 4", "enter npcs", "compel party fog")
    game.run_lines(*(f"aspect add 'Collapsing Rope Bridge {number}'" for number in range(11)))
    page = game.open_board("--table", {"width": 1920, "height": 1080}).page
    expect(page.locator(".gl-shared .gl-card")).to_have_count(12)
    for element in page.locator("[data-field=fear], .gl-shared .gl-card, tbody tr").all():
        expect(element).to_be_in_viewport(ratio=0.99)


def test_remove_asks_first_a_meter_form_names_its_character_and_every_stack_can_be_cleared(use_game):
    game = use_game("hexenstein")
    game.run_lines("apply ana hexed --custom --stacks 3")
    gm = game.open_board()
    gm.page.get_by_role("row", name="Bo").locator("[data-field=vitality] .gl-gauge").click()
    expect(gm.page.get_by_role("dialog")).to_have_accessible_name("Bo: Set Vitality")
    gm.page.keyboard.press("Escape")

    ana = gm.open_sheet("Ana")
    for item, expected_badges in (("Clear one stack", ["Hexed ×2×"]), ("Clear all 2 stacks", [])):
        locate_button(ana, "Clear Hexed").click()
        locate_button(ana, item).click()
        expect(ana.locator(".gl-badge")).to_have_text(expected_badges)

    form = open_form(open_menu(ana), "Remove")
    expect(form).to_contain_text("Ana leaves the campaign")
    assert game.get_field("ana", "name") == "Ana"
    submit_form(form)
    expect(ana).to_have_count(0)


def test_dying_character_is_first_in_a_long_cast(use_game):
    game = use_game("hexenstein")
    game.run_lines("new Guard --like bo --count 58", "apply party hexed --custom", "hit 'guard 50' 2")
    expect(game.open_board().page.get_by_role("rowheader").first).to_contain_text("Guard 50")


def test_picker_keeps_a_name_with_a_comma_apart_and_a_reload_keeps_the_tab(use_game):
    game = use_game("hexenstein")
    game.run_lines("new 'Bo, the Younger' --like bo")
    gm = game.open_board()
    form = open_form(gm.page, "Hit", who=["Bo, the Younger", "Ana"])
    assert list_picked_labels(form, "who") == ["Ana", "Bo, the Younger"]
    submit_form(form)
    assert (game.get_field("Bo, the Younger", "vitality"), game.get_field("bo", "vitality")) == (1, 2)
    sheet = gm.open_sheet("Ana")
    gm.page.reload()
    expect(sheet).to_be_visible()


def test_typed_condition_and_typed_ability_need_no_syntax(use_game):
    game = use_game("carrington")
    sheet = game.open_board().open_sheet("Ana")
    submit_action(open_menu(sheet), "Add a condition", condition="Soaked")
    submit_form(fill_form(open_form(open_menu(sheet), "Set an ability", field="Fencing"), value="Great"))
    assert (game.get_field("ana", "soaked"), game.get_field("ana", "ability.fencing")) == (1, "great")


def test_print_has_every_sheet_and_no_button_note_or_secret(use_game):
    game = use_game("daggerheart")
    game.run_lines("new Cy --count 58", "group ana CANARY -m CANARY", "aspect add CANARY --on ana --hidden")
    gm = game.open_board()
    expect(gm.open_sheet("Ana")).to_contain_text("CANARY")
    gm.page.emulate_media(media="print")
    expect(gm.page.locator(".gl-sheet:visible")).to_have_count(60)
    text = gm.page.locator("body").inner_text()
    assert "Pilot" in text
    assert [word for word in ("CANARY", "Roll", "Invoke", "Undo", "−", "⋯", "Sign out") if word in text] == []


def test_refusal_uses_labels_in_place_of_options_commands_and_selectors(use_game):
    game = use_game("daggerheart")
    game.run_lines("aspect add Trap --hidden")
    gm = game.open_board()
    form = open_form(gm.open_sheet("Ana"), "Overturn", overturn="Trap")
    expect(form.get_by_role("status")).to_contain_text("Use “Aspect reveal” first.")
    expect(fill_form(form, overturn="Fog").get_by_role("status")).to_contain_text("Give it with “Difficulty”.")
    gm.page.keyboard.press("Escape")
    locate_button(open_menu(gm.open_tab("Table")), "All commands").click()
    form = open_form(gm.page.get_by_role("menu", name="All commands"), "Release", who=["Ana", "Bo"])
    expect(form.get_by_role("status")).to_have_text("This takes one character, and this choice selects Ana and Bo.")
