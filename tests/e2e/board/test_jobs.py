"""The common jobs of an evening, each in its number of presses, by pointer and by keyboard alone."""

import pytest
from playwright.sync_api import expect

from tests.e2e.board.pages import locate_region
from tests.support.controls import expect_meter_value, list_picked_labels, locate_button, locate_step, open_form

MAX_TAB_COUNT = 200
IS_FOCUSED = "(element) => element === document.activeElement"
IS_IN_FOCUSED_GROUP = "(element) => element.type === 'radio' && element.name === document.activeElement.name"


def press_with_keyboard(control):
    """Move the focus to `control` with Tab and the arrow keys, and press Space."""
    keyboard = control.page.keyboard
    for _ in range(MAX_TAB_COUNT):
        if control.evaluate(IS_FOCUSED):
            keyboard.press("Space")
            return
        keyboard.press("ArrowRight" if control.evaluate(IS_IN_FOCUSED_GROUP) else "Tab")
    pytest.fail(f"The keyboard does not reach {control}.")


@pytest.fixture(params=["pointer", "keyboard"])
def press(request):
    """A function that presses a control once."""
    return press_with_keyboard if request.param == "keyboard" else lambda control: control.click()


def locate_submit(page):
    """Return the locator of the open form's submit button on `page`."""
    return page.locator("dialog [type=submit]")


def test_player_spends_a_point_and_gm_deals_and_heals_one_in_one_press(use_game, press):
    game = use_game("hexenstein")
    sheet = game.open_player_sheet()
    press(locate_step(sheet, "aether", "decrease"))
    expect_meter_value(sheet, "aether", 3)
    row = game.open_board().page.get_by_role("row", name="Bo")
    for direction, expected_value in (("decrease", 1), ("increase", 2)):
        press(locate_step(row, "vitality", direction))
        expect_meter_value(row, "vitality", expected_value)
    assert [entry["verb"] for entry in game.run_lines("log --limit 3").value] == ["spend", "hit", "heal"]


@pytest.mark.parametrize(
    ("name", "ability", "difficulty", "chance"),
    [
        ("lens", "Climbing", "Tricky 6", "0%"),
        ("carrington", "Charm", "Great", "41.7%"),
        ("pairs", "Agility", "Hard 12", "25.8%"),
        ("daggerheart", "Roll", "Average 15", "43.1%"),
    ],
)
def test_player_rolls_against_a_named_difficulty_in_three_presses(use_game, press, name, ability, difficulty, chance):
    sheet = use_game(name).open_player_sheet()
    expect(locate_button(sheet, ability)).to_be_in_viewport(ratio=1)
    press(locate_button(sheet, ability))
    press(sheet.page.get_by_role("radio", name=difficulty, exact=True))
    headline = sheet.page.locator("[data-purpose=headline] b").first
    expect(headline).to_have_text(chance)
    expect(headline).to_be_in_viewport(ratio=1)
    press(locate_submit(sheet.page))
    expect(locate_region(sheet.page, "Just now").locator(".gl-outcome")).to_be_in_viewport()


@pytest.mark.parametrize(
    ("name", "lines", "aspect", "gain", "meter", "remaining"),
    [
        (
            "carrington",
            ["roll ana charm --dice 1,5"],
            "Proud",
            "66.7% to succeed with this invoke0% without",
            "boxes",
            4,
        ),
        ("daggerheart", [], "Pilot", "65.3% against Difficulty 1543.1% without the +3", "hope", 1),
    ],
)
def test_player_invokes_an_aspect_in_two_presses(use_game, press, name, lines, aspect, gain, meter, remaining):
    game = use_game(name)
    game.run_lines("status", *lines)
    sheet = game.open_player_sheet()
    press(locate_button(sheet, f"Invoke {aspect}"))
    expect(sheet.page.locator("[data-purpose=headline]")).to_contain_text(gain)
    press(locate_submit(sheet.page))
    expect_meter_value(sheet, meter, remaining)


def test_gm_rests_and_clears_the_party_in_two_presses_and_one_for_each_left_out(use_game, press):
    game = use_game("hexenstein")
    game.run_lines("spend party 1 aether", "apply party hexed --custom")
    page = game.open_board().page
    preview = page.locator("[data-purpose=preview]")
    press(locate_button(page, "Long Rest"))
    expect(preview).to_contain_text("Bo Aether 1→2")
    press(page.locator("dialog").get_by_role("checkbox", name="Bo"))
    expect(preview).not_to_contain_text("Bo")
    press(locate_submit(page))
    expect_meter_value(page.get_by_role("row", name="Ana"), "aether", 4)
    assert game.get_field("bo", "aether") == 1

    press(locate_button(page, "Clear"))
    expect(preview.get_by_text("no longer Hexed")).to_have_count(2)
    press(locate_submit(page))
    expect(page.locator(".gl-badge")).to_have_count(0)


def test_gm_undoes_their_own_entry_in_one_press_after_a_players_later_one(use_game, press):
    game = use_game("hexenstein")
    page, sheet = game.open_board().page, game.open_player_sheet()
    bo = page.get_by_role("row", name="Bo")
    locate_step(bo, "vitality", "decrease").click()
    expect_meter_value(bo, "vitality", 1)
    locate_step(sheet, "aether", "decrease").click()
    expect_meter_value(page.get_by_role("row", name="Ana"), "aether", 3)
    press(locate_region(page, "Just now").get_by_role("button", name="Undo"))
    expect_meter_value(bo, "vitality", 2)
    assert game.get_field("ana", "aether") == 3


def test_each_press_of_a_stepper_counts_and_a_double_press_of_any_other_button_acts_once(use_game):
    game = use_game("hexenstein")
    sheet = game.open_player_sheet()
    locate_step(sheet, "aether", "decrease").dblclick()
    expect_meter_value(sheet, "aether", 2)
    locate_button(sheet, "Short Rest").evaluate("(button) => [1, 2].forEach(() => button.click())")
    expect_meter_value(sheet, "aether", 4)
    sheet.locator("[data-field=void] .gl-gauge").dblclick()
    locate_submit(sheet.page).dblclick()
    expect_meter_value(sheet, "void", 1)
    assert [entry["verb"] for entry in game.run_lines("log --limit 4").value] == ["spend", "spend", "rest", "spend"]


def test_panel_fits_five_pcs_and_ten_npcs_and_acts_on_ticked_or_typed_names(use_game):
    game = use_game("hexenstein")
    game.run_lines("new Cy --like ana --count 3", "new Rat --like ana --npc --count 9", "apply all hexed --custom")
    page = game.open_board().page
    for name in ("Rat 2", "Rat 9"):
        page.get_by_role("checkbox", name=f"Tick {name}").check()
    form = open_form(page, "Hit", amount=3)
    assert list_picked_labels(form, "who") == ["Rat 2", "Rat 9"]
    form.get_by_role("spinbutton").press("Enter")
    expect_meter_value(page.get_by_role("row", name="Rat 9"), "vitality", 3)

    command_line = page.get_by_role("textbox", name="Command line")
    command_line.fill("hit wolf 1")
    expect(page.locator("[data-purpose=preview]")).to_contain_text("Vitality 3→2")
    assert game.get_field("wolf", "vitality") == 3
    command_line.press("Enter")
    expect(command_line).to_have_value("")
    command_line.press("ArrowUp")
    command_line.press("Enter")
    expect_meter_value(page.get_by_role("row", name="Wolf"), "vitality", 1)
    command_line.fill("hti wolf 1")
    command_line.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("hit")
    expect(page.get_by_role("rowheader")).to_have_count(15)
    assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")
    assert page.locator(".gl-scroller").evaluate_all("(all) => all.every((box) => box.scrollWidth <= box.clientWidth)")
