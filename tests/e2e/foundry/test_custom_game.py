"""A game that gloam.toml declares, played in a `gloaming-system` world."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.controls import (
    expect_meter_value,
    fill_form,
    locate_button,
    locate_step,
    open_form,
    open_menu,
    submit_form,
)
from tests.support.fake_foundry.foundry import GLOAMING_SYSTEM
from tests.support.foundry_environment import press_button, run_macro_line


@pytest.fixture
def environment(create_environment):
    """The starter game with Ana, in a `gloaming-system` world."""
    return create_environment("custom", "new Ana --set might=3 --set hp=14", system=GLOAMING_SYSTEM)


def append_settings(environment, text):
    """Append `text` to the gloam.toml of `environment`."""
    with (environment.gloam.root / "gloam.toml").open("a", encoding="utf-8") as file:
        file.write(text)


def test_a_player_plays_from_the_sheet_and_the_token(environment):
    gm = environment.open_paired_tab()
    ana = environment.wait_for_actor(gm, "Ana", "Alice")
    token, _ = environment.world.add_token(ana, linked=True)
    alice = environment.open_tab("Alice")
    run_macro_line(alice, "status")
    sheet = alice.double_click_token(token)
    expect_meter_value(sheet, "hp", 14)
    assert set(gm.get_bar_choices(token)) == {"meters.hp", "meters.luck", "meters.strain"}

    locate_step(sheet, "luck", "decrease").click()
    expect_meter_value(sheet, "luck", 2)
    sheet.get_by_role("button", name="Attack").click()
    form = fill_form(alice.page.locator("dialog").get_by_role("form"), vs=14)
    expect(form).to_contain_text("50")
    submit_form(form)
    assert 4 <= int(environment.gloam("get roll total")) <= 23

    gm.edit_bar(token, "bar1", "-9")
    expect_meter_value(sheet, "hp", 5)
    press_button(sheet, "Long rest")
    expect_meter_value(sheet, "hp", 14)

    expect(locate_button(sheet, "Hit")).to_have_count(0)
    append_settings(environment, '[players]\nallow = ["hit"]\n[meters.supplies]\nmax = 6\nstart = 4\n')
    expect_meter_value(sheet, "supplies", 4)
    press_button(sheet, "Hit")
    submit_form(fill_form(alice.page.locator("dialog").get_by_role("form"), amount=3, pool="hp"))
    expect_meter_value(sheet, "hp", 11)


def test_the_gm_creates_a_character_and_keeps_secrets(environment):
    gm = environment.open_paired_tab()
    cy, sheet = gm.create_actor("Cy")
    fill_form(sheet.get_by_role("form"), set="hp=7")
    press_button(sheet, "Enrol")
    expect_meter_value(sheet, "hp", 7)

    submit_form(open_form(open_menu(sheet), "Add a condition", condition="Zqcursed", secret=True, **{"for": "1h"}))
    submit_form(open_form(open_menu(sheet), "Write a note", field="plan", value="Zqbetray them"))
    expect(sheet.locator("[data-condition][data-secret]")).to_contain_text("Zqcursed (secret)")
    expect(sheet).to_contain_text("Zqbetray them")
    assert environment.gloam("get cy note.plan") == "Zqbetray them"
    environment.flush_writes(gm)
    documents = [environment.world.list_documents(kind) for kind in ("Actor", "ChatMessage")]
    assert "zqcursed" not in json.dumps(documents).casefold() and "Zqbetray" not in json.dumps(documents)
    assert environment.list_statuses(cy) == []

    press_button(sheet, "Clear Zqcursed (secret)")
    expect(sheet.locator("[data-condition]")).to_have_count(0)


def test_one_press_rolls_under_a_meter(environment):
    path = environment.gloam.root / "gloam.toml"
    text = path.read_text(encoding="utf-8").replace("[rolls]\n", '[rolls]\nendure = "d20 <= hp"\n')
    path.write_text(text, encoding="utf-8")
    environment.gloam("hit ana 3")
    ana = environment.wait_for_actor(environment.open_paired_tab(), "Ana", "Alice")
    token, _ = environment.world.add_token(ana, linked=True)
    alice = environment.open_tab("Alice")
    run_macro_line(alice, "status")
    alice.double_click_token(token).get_by_role("button", name="Endure").click()
    expect(alice.page.get_by_text("11 or under (11 HP)").first).to_be_attached()
    assert environment.gloam("get roll under") == "11"
