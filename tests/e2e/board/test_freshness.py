"""Previews, refusals, the log and charts follow every update and reconnection."""

import re

from playwright.sync_api import expect

from tests.e2e.board.pages import locate_region
from tests.support.controls import (
    expect_meter_value,
    fill_form,
    locate_button,
    locate_step,
    open_form,
    open_menu,
    submit_form,
)


def test_open_preview_and_open_query_follow_each_update(use_game):
    game = use_game("hexenstein")
    game.run_lines("apply ana hexed --custom")
    panel = game.open_board().open_tab("Table")
    form = open_form(panel, "Clear")
    preview = form.locator("[data-purpose=preview]")
    expect(preview).to_contain_text("Ana no longer Hexed")
    game.run_lines("clear ana hexed", "new Cy --like bo", "apply cy hexed")
    expect(preview).to_contain_text("Cy no longer Hexed")
    expect(preview).not_to_contain_text("Ana")
    submit_form(form)
    assert game.get_field("cy", "hexed") == 0

    form = open_form(open_menu(panel), "Why", who="Ana", field="Void")
    expect(form).to_contain_text("Ana void: 2")
    game.run_lines("spend ana 1 void")
    expect(form).to_contain_text("Ana void: 1")


def test_earlier_log_entry_shows_a_correction_made_while_disconnected(use_game):
    game = use_game("hexenstein")
    number = game.run_lines("spend ana 1 aether").entry
    game.run_lines(*["advance 1s"] * 31)
    gm = game.open_board()
    for expected_count in (30, 50):
        locate_button(gm.page, "Earlier entries").click()
        expect(gm.page.locator(".gl-entry").nth(min(expected_count, 32) - 1)).to_be_attached()
    entry = gm.locate_entry(number)
    expect(entry).to_contain_text("4→3")
    game.daemon.kill()
    game.run_lines(f"amend {number} spend ana 2 aether")
    game.start_daemon()
    expect(entry).to_contain_text(re.compile("Corrected.*4→2"))
    expect(open_form(entry, f"Amend entry {number}").get_by_role("spinbutton")).to_have_value("2")


def test_chart_title_names_the_session_that_it_plots(use_game):
    game = use_game("hexenstein")
    game.run_lines("spend ana 1 aether", "end session")
    charts = game.open_board().open_tab("Charts")
    expect(charts.get_by_role("heading", level=2)).to_have_text("Pools across session 1")
    game.run_lines("spend ana 1 aether")
    expect(charts.get_by_role("heading", level=2)).to_have_text("Pools across session 2")


def test_chart_scales_each_pool_to_its_own_maximum(use_game):
    game = use_game("hexenstein")
    game.run_lines("set ana aether.max 4", "set ana aether 1", "set ana void.max 2", "set ana void 1", "end session")
    game.run_lines("advance 1m")
    chart = game.open_board().open_tab("Charts").get_by_role("figure", name="Ana")
    # In the SVG's coordinates, 0 is the top of a strip and 100 is its bottom.
    for label, expected_y in ("Aether", 75), ("Void", 50):
        expect(chart.locator(f"[data-key={label}] .gl-stroke")).to_have_attribute(
            "d", re.compile(f"V{expected_y}H100$")
        )


def test_form_shows_the_true_connection_state_and_a_sent_command_cannot_be_cancelled(use_game):
    game = use_game("hexenstein")
    sheet = game.open_player_sheet()
    form = open_form(open_menu(sheet), "Spend", pool="aether")
    game.daemon.kill()
    expect(form.get_by_role("alert")).to_contain_text("does not answer")
    expect(form).not_to_contain_text("gloam start")
    game.start_daemon()
    expect(form.get_by_role("alert")).to_have_count(0)

    with game.suspend_daemon():
        form.locator("[type=submit]").click()
        expect(form.get_by_role("status")).to_have_text("Sending…")
        expect(locate_button(form, "Cancel")).to_have_count(0)
        locate_button(form, "Close").click()
    expect_meter_value(sheet, "aether", 3)


def test_button_is_marked_while_its_command_is_slow(use_game):
    game = use_game("hexenstein")
    sheet = game.open_player_sheet()
    button = locate_step(sheet, "aether", "decrease")
    with game.suspend_daemon():
        button.click()
        expect(button).to_have_css("cursor", "progress")
    expect_meter_value(sheet, "aether", 3)
    expect(button).to_have_css("cursor", "pointer")


def test_rest_preview_warns_of_an_unstable_pc_before_the_submit(use_game):
    game = use_game("hexenstein")
    game.run_lines("hit bo 2")
    form = open_form(game.open_board().page, "Long Rest")
    expect(form.get_by_role("status")).to_contain_text(re.compile("Bo.*Use “Stabilize” or “Heal” first"))
    game.run_lines("stabilize bo")
    expect(form.locator("[data-purpose=preview]")).to_contain_text("Long Rest")


def test_refusal_is_beside_its_button_and_goes_with_its_cause(use_game):
    game = use_game("hexenstein")
    game.run_lines("spend ana 2 void")
    sheet = game.open_player_sheet()
    button = locate_step(sheet, "void", "decrease")
    button.click()
    refusal = sheet.get_by_role("alert")
    expect(refusal).to_contain_text("Ana has 0 Void and needs 1")
    button_box = button.bounding_box()
    assert 0 < refusal.bounding_box()["y"] - button_box["y"] - button_box["height"] < 30
    game.run_lines("heal ana 1 void")
    expect(refusal).to_have_count(0)

    form = open_form(open_menu(sheet), "Spend", amount=2, pool="void")
    form.locator("[type=submit]").click()
    expect(form.get_by_role("alert")).to_be_in_viewport(ratio=1)
    game.run_lines("heal ana 1 void")
    expect(form.get_by_role("alert")).to_have_count(0)


def test_open_roll_shows_what_an_invoke_would_buy(use_game):
    game = use_game("carrington")
    sheet = game.open_player_sheet()
    game.run_lines("roll ana charm --dice 1,5")
    expect(sheet.get_by_role("article", name="Proud")).to_contain_text("67% to succeed")
    prompt = locate_button(locate_region(sheet.page, "Just now"), "Invoke Proud")
    expect(prompt).to_contain_text("67% to succeed")


def test_called_rolls_are_named_and_have_odds_and_a_form_closes_with_its_offer(use_game):
    game = use_game("pairs")
    gm = game.open_board()
    number = game.run_lines("ask party agility --vs 8").entry
    game.run_lines("ask ana poise --vs 4")
    entry = gm.locate_entry(number)
    expect(locate_button(entry, "Bo: Roll")).to_be_visible()
    form = open_form(entry, "Ana: Another Aspect")
    headline = fill_form(form, aspect="Agility").locator("[data-purpose=headline]")
    expect(headline).to_contain_text("86.3% to succeed, with 4d4")
    game.run_lines("decline ana agility")
    expect(form).to_have_count(0)
    expect(open_form(entry, "Bo: Roll").locator("[data-purpose=headline]")).to_contain_text("with 3d4")
