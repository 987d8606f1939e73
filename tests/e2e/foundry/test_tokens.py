"""Tokens on a scene: their bars, names and icons, and the cost of having many."""

import json

import pytest
from playwright.sync_api import expect

from gloaming.rulesets import list_game_names, load_game
from gloaming.workspace.sync.settings_toml import parse_settings
from tests.support.controls import expect_meter_value
from tests.support.fake_foundry.foundry import GLOAMING_SYSTEM
from tests.support.foundry_environment import open_sheet, press_button, run_macro_line
from tests.support.random_commands import list_setup_lines


def link_goblin(environment, gm):
    """Create the NPC Goblin and its actor, link them in the tab `gm`, and return the actor's UUID."""
    run_macro_line(gm, "new Goblin --npc --vitality 3")
    goblin = environment.world.add_actor("Goblin")
    gm.click_context_option(goblin, "Gloaming")
    press_button(gm.page.get_by_role("region", name="Goblin"), "Link")
    gm.wait_until(lambda: environment.get_flag(goblin))
    return goblin


@pytest.mark.parametrize("game", list_game_names())
def test_each_game_shows_its_sheet_on_a_double_click_and_its_meters_on_token_bars(create_environment, game):
    environment = create_environment(
        game, "\n".join(list_setup_lines(game)), settings="[meters.supply]\nmax = 3", system=GLOAMING_SYSTEM
    )
    gm = environment.open_paired_tab()
    token, _ = environment.world.add_token(environment.wait_for_actor(gm, "Ana", "Alice"))
    alice, rules = environment.open_tab("Alice"), load_game(game)
    (fields,) = json.loads(environment.gloam("show ana --json"))["value"]
    meters = [*rules.meters, *parse_settings(rules, rules.starter_settings).meters, "supply"]

    window = alice.double_click_token(token)
    expect(window.locator(".gl-sheet .gl-name").first).to_have_text("Ana")
    bars = [(bar["attribute"], bar["value"], bar["max"]) for bar in alice.get_bars(token) if bar]
    default_meters = list(dict.fromkeys([*rules.token_bars, *meters]))[:2]
    assert bars == [(f"meters.{meter}", fields[meter], fields[f"{meter}.max"]) for meter in default_meters]
    assert set(alice.get_bar_choices(token)) >= {f"meters.{meter}" for meter in meters}

    environment.world.update_document(token, {"bar2.attribute": "meters.supply"})
    run_macro_line(alice, "status")
    alice.edit_bar(token, "bar2", "-1")
    expect_meter_value(window, "supply", 2)
    assert gm.wait_until(lambda: environment.list_card_entries("foundry-edit"))[0]["sender"] == "Alice"
    environment.gloam("set ana supply 0")
    alice.wait_until(lambda: alice.get_bars(token)[1]["value"] == 0)
    assert environment.wait_until_synced(gm)["problems"] == []


def test_rejected_bar_edit_is_reverted_with_the_reason(hexenstein):
    environment = hexenstein(system=GLOAMING_SYSTEM)
    gm = environment.open_paired_tab()
    token, _ = environment.world.add_token(environment.wait_for_actor(gm, "Ana", "Alice"))
    alice = environment.open_tab("Alice")
    alice.edit_bar(token, "bar1", "9")
    assert "at most 4, not 9" in alice.wait_until(alice.list_notifications)[-1][1]
    alice.wait_until(lambda: alice.get_bars(token)[0]["value"] == 4)


def test_npc_meters_are_stored_in_documents_only_while_the_gm_opts_in(hexenstein):
    environment = hexenstein(settings='[mirror]\nnpcs = "group:mooks"', system=GLOAMING_SYSTEM)
    gm = environment.open_paired_tab()
    goblin = link_goblin(environment, gm)
    token, token_actor = environment.world.add_token(goblin)
    gm.wait_until(lambda: environment.get_flag(token_actor))
    assert "vitality" not in json.dumps(environment.world.create_snapshot()["Scene"]) + json.dumps(
        environment.world.get_document(goblin)
    )

    run_macro_line(gm, "group npcs mooks")
    run_macro_line(gm, "hit 'goblin 2' 1")
    environment.wait_until_synced(gm)
    assert gm.get_bars(token)[0]["value"] == 2
    assert environment.world.get_document(goblin, "system.meters.vitality.value") == 3
    run_macro_line(gm, "group npcs mooks --remove")
    assert environment.wait_until_synced(gm)["problems"] == []
    assert [environment.world.get_document(uuid, "system.meters") for uuid in (goblin, token_actor)] == [{}, {}]


def test_editing_an_npc_base_actor_does_not_edit_its_tokens(hexenstein):
    environment = hexenstein(settings="[mirror]\nnpcs = true", system=GLOAMING_SYSTEM)
    gm = environment.open_paired_tab()
    goblin = link_goblin(environment, gm)
    _, token_actor = environment.world.add_token(goblin)
    gm.wait_until(lambda: environment.get_flag(token_actor))
    gm.close()
    environment.world.update_document(goblin, {"system.meters.vitality.value": 1})
    gm = environment.open_tab("GM")
    environment.wait_until_synced(gm)
    assert run_macro_line(gm, "get npcs vitality")["value"] == {"Goblin": 1, "Goblin 2": 3}


def test_renames_are_synced_between_characters_actors_and_tokens(hexenstein):
    environment = hexenstein()
    world, gm = environment.world, environment.open_paired_tab()
    goblin, ana = link_goblin(environment, gm), environment.wait_for_actor(gm, "Ana")
    goblin_tokens = [world.add_token(goblin)[0] for _ in range(2)]
    ana_token, nicknamed_token = world.add_token(ana)[0], world.add_token(ana, name="The Witch")[0]
    gm.wait_until(lambda: [world.get_document(token, "name") for token in goblin_tokens] == ["Goblin 2", "Goblin 3"])

    def list_names():
        environment.wait_until_synced(gm)
        names = [world.get_document(uuid, "name") for uuid in (ana, ana_token, nicknamed_token)]
        return [world.get_document(ana, "prototypeToken.name"), *names]

    run_macro_line(gm, "rename ana Anna")
    assert list_names() == ["Anna", "Anna", "Anna", "The Witch"]
    run_macro_line(gm, "undo")
    assert list_names() == ["Ana", "Ana", "Ana", "The Witch"]

    world.update_document(goblin_tokens[0], {"name": "Snik"})
    gm.wait_until(lambda: list(run_macro_line(gm, "get npcs name")["value"]) == ["Goblin", "Snik", "Goblin 3"])
    world.update_document(ana, {"name": "Anne"})
    gm.wait_until(
        lambda: environment.list_card_entries("rename")[-1]["story"]["lines"][0]["parts"] == ["Name Ana→Anne"]
    )
    assert list_names() == ["Anne", "Anne", "Anne", "The Witch"]
    world.update_document(ana, {"name": "Bo"})
    assert "Another character is called Bo" in gm.wait_until(gm.list_notifications)[-1][1]
    gm.wait_until(lambda: list_names() == ["Anne", "Anne", "Anne", "The Witch"])


def test_removing_a_character_clears_its_icons_and_bars_and_undo_restores_them(hexenstein):
    environment = hexenstein(system=GLOAMING_SYSTEM)
    world, gm = environment.world, environment.open_paired_tab()
    ana = environment.wait_for_actor(gm, "Ana")
    world.create_document("ActiveEffect", {"name": "Prone", "statuses": ["prone"]}, ana)
    run_macro_line(gm, "apply ana hexed --custom")
    for line, expected in (("remove ana", (["prone"], 0)), ("undo", (["hexed", "prone"], 7))):
        environment.wait_until_synced(gm)
        run_macro_line(gm, line)
        environment.wait_until_synced(gm)
        assert (environment.list_statuses(ana), len(world.get_document(ana, "system.meters"))) == expected


def test_card_about_one_character_has_its_actor_as_the_speaker(hexenstein):
    environment = hexenstein()
    gm = environment.open_paired_tab()
    ana = environment.wait_for_actor(gm, "Ana", "Alice")
    run_macro_line(environment.open_tab("Alice"), "spend ana 1 aether")
    run_macro_line(gm, "hit party 1")
    environment.wait_until_synced(gm)
    speakers = [
        (message["speaker"]["alias"], message["speaker"]["actor"])
        for message in environment.world.list_documents("ChatMessage")
    ]
    assert speakers[-2:] == [("Alice", ana.removeprefix("Actor.")), ("GM", None)]


def test_token_actors_are_not_built_unless_they_must_be_written(hexenstein):
    environment = hexenstein()
    world, gm = environment.world, environment.open_paired_tab()
    ana = environment.wait_for_actor(gm, "Ana", "Alice")
    goblin = link_goblin(environment, gm)
    rock = world.add_actor("Rock")
    token_actors = [world.add_token(base)[1] for base in (rock, goblin) for _ in range(10)]
    gm.wait_until(lambda: environment.get_flag(token_actors[-1]))
    environment.wait_until_synced(gm)
    gm.reload_page()
    alice = environment.open_tab("Alice")
    window = open_sheet(alice, ana)
    run_macro_line(alice, "spend ana 1 aether")
    expect_meter_value(window, "aether", 3)
    expect_meter_value(open_sheet(gm, ana), "aether", 3)
    assert (gm.count_token_actors(), alice.count_token_actors()) == (0, 0)
