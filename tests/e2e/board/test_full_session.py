"""Full sessions of play on the board page, without Foundry."""

import pytest
from playwright.sync_api import expect

from tests.e2e.board.pages import PHONE, locate_region
from tests.support.controls import (
    expect_meter_value,
    fill_form,
    list_picked_labels,
    locate_button,
    open_form,
    open_menu,
    submit_action,
    submit_form,
)


def test_session_continues_after_a_page_reload_and_a_daemon_restart(gloam, board_browser):
    gloam("init hexenstein")
    daemon = gloam.start_daemon()
    gm, projector = board_browser.open_paired_page(gloam), board_browser.open_paired_page(gloam, "--table")
    panel = gm.open_tab("Table")
    for name in ("Ana", "Bo"):
        submit_action(open_menu(panel), "Add a character", name=name, aether=4, void=2, vitality=4, psyche=3)
    player = board_browser.open_paired_page(gloam, "--player ana", viewport=PHONE)
    ana = player.open_sheet("Ana")
    projector_row = projector.page.get_by_role("row").filter(has_text="Ana")

    submit_action(open_menu(ana), "Spend", amount=2, pool="void")
    expect_meter_value(projector_row, "void", 0)
    expect(locate_region(player.page, "Just now")).to_contain_text("Ana spends 2 Void (2→0).")

    form = open_form(open_menu(ana), "Spend", amount=9, pool="aether")
    form.get_by_role("spinbutton", name="Amount").press("Enter")
    expect(form.get_by_role("alert")).to_contain_text("Ana has 4 Aether and needs 9")
    fill_form(form, amount=3)
    submit_form(form)

    locate_button(open_menu(panel), "Sunset").click()
    expect(ana).to_contain_text("Gloom ready")
    player.page.reload()
    expect_meter_value(ana, "aether", 1)

    daemon.kill()
    expect(player.page.get_by_role("status")).to_contain_text("Run `gloam start`")
    expect(locate_button(ana, "Short Rest")).to_be_disabled()
    locate_button(ana, "Short Rest").press("Enter")
    expect(ana.get_by_role("alert")).to_contain_text("does not answer")
    gloam("apply party hexed --custom")
    gloam.start_daemon(daemon.port)
    expect(ana).to_contain_text("Hexed")
    expect_meter_value(ana, "aether", 1)

    expect(locate_button(panel, "Long Rest")).to_be_enabled()
    rest_form = open_form(panel, "Long Rest")
    expect(rest_form).to_contain_text("Aether 1→4")
    rest_form.get_by_role("checkbox", name="Ana").uncheck()
    expect(rest_form).not_to_contain_text("Aether 1→4")
    rest_form.get_by_role("checkbox", name="Ana").check()
    assert list_picked_labels(rest_form, "who") == ["Ana", "Bo"]
    expect(rest_form).to_contain_text("Aether 1→4")
    assert gloam("get ana aether") == "1"
    submit_form(rest_form)
    expect_meter_value(ana, "void", 2)
    expect(projector.page.locator(".gl-clock")).to_contain_text("Day 1, 12:05")

    clear_form = open_form(panel, "Clear")
    expect(clear_form.get_by_text("no longer Hexed")).to_have_count(2)
    submit_form(clear_form)
    expect(ana.locator(".gl-badge")).to_have_count(0)
    locate_button(open_menu(panel), "Undo the latest command").click()
    expect(ana.locator(".gl-badge")).to_have_text("Hexed")
    locate_button(open_menu(panel), "Redo").click()
    expect(ana.locator(".gl-badge")).to_have_count(0)

    locate_button(panel, "Bo").click()
    bo = locate_region(gm.page, "Bo")
    bo.locator("[data-field=vitality] .gl-gauge").click()
    gm.page.keyboard.type("1\n")
    expect_meter_value(bo, "vitality", 1)
    chart = projector.open_tab("Charts").get_by_role("figure", name="Bo")
    expect(chart.get_by_role("img", name="Vitality went from 4 to 1")).to_be_visible()
    submit_action(bo, "Heal", amount=2, pool="vitality")
    expect(chart.get_by_role("img", name="Vitality went from 4 to 3. Lowest 1")).to_be_visible()


@pytest.mark.parametrize(
    ("game", "character_options", "action", "fields"),
    [
        ("lens", "--body 12 --mind 10 --spirit 14 --luck 8", "Challenge", {"pool": "body", "vs": "tricky"}),
        ("carrington", "--archetype Duelist --mystery Locket --flaw Proud", "Roll", {"ability": "charm", "vs": "good"}),
        ("pairs", "--str 15 --dex 13", "Agility", {"vs": "hard"}),
        ("daggerheart", "--class Ranger", "Roll", {"vs": 12, "mod": 1}),
    ],
)
def test_roll_form_updates_its_odds_and_submits_the_roll(gloam, board_browser, game, character_options, action, fields):
    gloam(f"init {game}")
    gloam(f"new Ana {character_options}")
    gloam.start_daemon()
    player = board_browser.open_paired_page(gloam, "--player ana", viewport=PHONE)
    form = open_form(player.open_sheet("Ana"), action, **fields)
    expect(form.locator("[name^='option.'], [name^=gm_invoke]")).to_have_count(0)
    odds = form.locator("[data-purpose=odds]")
    expect(odds).to_contain_text("%")
    initial_odds = odds.text_content()
    fill_form(form, vs="great" if game == "carrington" else 2)
    expect(odds).not_to_have_text(initial_odds)
    assert player.page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    submit_form(form)
    outcome = locate_region(player.page, "Just now").locator(".gl-outcome")
    expect(outcome).to_be_visible()
    assert outcome.text_content() in gloam("log --limit 1")


def test_offer_persists_across_a_reload_and_accepting_it_removes_its_buttons(gloam, board_browser):
    gloam("init daggerheart")
    gloam("run -", stdin='new Ana --class Ranger\nnew Bo\ncompel ana ranger "The trail calls"')
    gloam.start_daemon()
    ana, bo = (board_browser.open_paired_page(gloam, f"--player {name}") for name in ("ana", "bo"))
    expect(locate_region(bo.open_tab("Table"), "Open offers")).to_contain_text("The trail calls")
    expect(locate_button(bo.page, "Accept")).to_have_count(0)
    ana.page.reload()
    expect(locate_button(ana.page, "Accept")).to_have_count(2)
    locate_button(ana.open_sheet("Ana"), "Accept").click()
    expect_meter_value(ana.open_sheet("Ana"), "hope", 3)
    expect(locate_button(ana.page, "Accept")).to_have_count(0)


def test_gm_enters_physical_dice_and_player_uses_a_free_invoke_from_the_tracker(gloam, board_browser):
    gloam("init daggerheart")
    gloam("run -", stdin='new Ana\naspect add "Wet, Slick Deck" --free 2')
    gloam.start_daemon()
    gm, player = board_browser.open_paired_page(gloam), board_browser.open_paired_page(gloam, "--player ana")
    submit_action(gm.open_sheet("Ana"), "Roll", vs=12, dice="7, 4", note="behind the screen")
    expect(gm.locate_entry(2)).to_contain_text("failure with Hope")
    expect(gm.locate_entry(2)).to_contain_text("behind the screen")
    card = player.page.get_by_role("article", name="Wet, Slick Deck")
    expect(card.get_by_role("button")).to_have_count(1)
    submit_action(card, "Invoke for free Wet, Slick Deck")
    expect(card.get_by_role("img", name="Tokens: 1")).to_be_visible()
    expect(player.open_sheet("Ana")).to_contain_text("+2 held")


def test_correcting_an_earlier_entry_from_the_panel_updates_every_sheet(gloam, board_browser):
    gloam("init lens")
    gloam("new Mira --body 10 --mind 12 --spirit 14 --luck 8")
    gloam.start_daemon()
    for line in ("hit mira 12 body", "hit mira 1 body", "award mira 2", "advance 1m"):
        gloam(line)
    gm = board_browser.open_paired_page(gloam)
    sheets = [board_browser.open_paired_page(gloam, role).open_sheet("Mira") for role in ("--player mira", "--board")]
    expect(sheets[0]).to_contain_text("Unconscious")

    form = open_form(gm.locate_entry(2), "Amend entry 2")
    expect(form.get_by_label("Amount", exact=True)).to_have_value("12")
    fill_form(form, amount=3)
    expect(form.locator("[data-purpose=preview]")).to_contain_text("Body 0→6")
    assert gloam("get mira body") == "0"
    submit_form(form)
    for sheet in sheets:
        expect_meter_value(sheet, "body", 6)
        expect(sheet.locator(".gl-badge")).to_have_count(0)
    expect(gm.locate_entry(2)).to_contain_text("Corrected")

    locate_button(gm.locate_entry(3), "Undo entry 3").click()
    for sheet in sheets:
        expect_meter_value(sheet, "body", 7)
    expect(gm.locate_entry(3)).to_contain_text("Undone")

    why_form = open_form(open_menu(gm.open_tab("Table")), "Why", who="mira", field="body")
    expect(why_form.get_by_role("row").filter(has_text="[2]")).to_contain_text("10→7")


def test_amend_form_is_prefilled_from_the_command_and_can_clear_a_field(gloam, board_browser):
    gloam("init lens")
    gloam("new Mira --body 10 --mind 12 --spirit 14 --luck 8")
    gloam("hit mira 4 body --luck 2")
    gloam("faction mira Guild 1")
    gloam.start_daemon()
    gm = board_browser.open_paired_page(gloam)
    submit_action(gm.locate_entry(2), "Amend entry 2", luck="")
    assert (gloam("get mira body"), gloam("get mira luck")) == ("6", "8")
    # The verb's own `dice` field is separate from the GM's physical dice.
    form = open_form(gm.locate_entry(3), "Amend entry 3")
    expect(form.get_by_label("Dice", exact=True)).to_have_value("1")
    expect(form.get_by_label("Physical dice")).to_have_value("")
