"""Reopening Foundry after changes on either side."""

import json

import pytest
from playwright.sync_api import expect

from tests.e2e.foundry.foundryborne.environment import FEAR, PRESET, build_foundryborne_system
from tests.support.controls import expect_meter_value
from tests.support.fake_foundry.foundry import GLOAMING_SYSTEM
from tests.support.foundry_environment import open_panel, press_button, run_macro_line

MIRROR = '[mirror]\nvitality = "system.health"'
HEALTH = "system.health.value"
FLAG = "flags.gloaming.state"


def reopen_world(environment):
    """Open a GM tab and wait until it is synced. Return the tab and the first detail of each conflict prompt."""
    tab = environment.open_tab("GM")
    return tab, [prompt["details"][0] for prompt in environment.wait_until_synced(tab)["questions"]]


@pytest.fixture
def closed_world(hexenstein):
    """An environment whose world mirrors Vitality and has no tab open, and the UUIDs of Ana and Bo."""
    environment = hexenstein(settings=MIRROR)
    gm = environment.open_paired_tab()
    uuids = environment.wait_for_actor(gm, "Ana", "Alice"), environment.wait_for_actor(gm, "Bo", "Bob")
    environment.wait_until_synced(gm)
    gm.close()
    return environment, *uuids


@pytest.mark.parametrize("is_daemon_running", [True, False], ids=["daemon", "no daemon"])
def test_script_run_between_sessions_updates_bars_icons_sheets_and_the_clock(hexenstein, is_daemon_running):
    environment = hexenstein(system=GLOAMING_SYSTEM)
    world, gloam, gm = environment.world, environment.gloam, environment.open_paired_tab()
    ana = environment.wait_for_actor(gm, "Ana", "Alice")
    token, _ = world.add_token(ana)
    world.update_document(token, {"bar2.attribute": "meters.void"})
    environment.run_script("spend ana 2 void\nspend ana 3 aether\nhit ana 2\napply party hexed --custom")
    environment.wait_until_synced(gm)
    assert ([bar["value"] for bar in gm.get_bars(token)], environment.list_statuses(ana)) == ([2, 0], ["hexed"])
    gm.close()

    if not is_daemon_running:
        gloam("stop")
    for line in ("sunset", "rest party long", "clear party --all"):
        gloam(line)
    if not is_daemon_running:
        environment.restart_daemon()
    gm, prompts = reopen_world(environment)

    assert prompts == []
    expect(gm.page.locator("#gloaming-questions")).to_have_count(0)
    assert [bar["value"] for bar in gm.get_bars(token)] == [int(gloam("get ana vitality")), 2]
    for name in ("Ana", "Bo"):
        uuid, (fields,) = environment.wait_for_actor(gm, name), json.loads(gloam(f"show {name} --json"))["value"]
        meters = world.get_document(uuid, "system.meters")
        assert meters == {meter: {"value": fields[meter], "max": fields[f"{meter}.max"]} for meter in meters}
        assert (len(meters), environment.list_statuses(uuid)) == (7, [])
    sheet = gm.double_click_token(token)
    expect_meter_value(sheet, "aether", 4)
    expect_meter_value(sheet, "void", 2)
    assert (world.time, gloam("get table time")) == (300, "00:05")
    expect(open_panel(gm)).to_contain_text("00:05")


def test_offline_change_updates_the_bar_and_writes_only_the_changed_actor(closed_world):
    environment, ana, _ = closed_world
    environment.gloam("hit ana 2")
    environment.world.writes.clear()
    assert reopen_world(environment)[1] == []
    assert (environment.world.get_document(ana, HEALTH), environment.world.list_batch_sizes()) == (2, [1])


def test_gm_resolves_conflicts_individually_or_all_at_once(closed_world):
    environment, ana, bo = closed_world
    environment.run_script("hit ana 1\nhit bo 1")
    environment.world.update_document(ana, {HEALTH: 2, "system.health.max": 5})
    environment.world.update_document(bo, {HEALTH: 0})
    gm, prompts = reopen_world(environment)
    assert len(prompts) == 3
    window = gm.page.locator("#gloaming-questions")
    expect(window.get_by_role("group").first).to_have_css("border-left-width", "3px")
    press_button(window.get_by_role("group", name="Bo, Vitality changed on both sides."), "Keep Gloaming's")
    press_button(window, "Use Foundry's for all 2")
    expect(window).to_have_count(0)
    environment.wait_until_synced(gm)
    assert run_macro_line(gm, "get party vitality")["value"] == {"Ana": 2, "Bo": 1}
    assert (environment.gloam("get ana vitality.max"), environment.world.get_document(bo, HEALTH)) == ("5", 1)


def test_value_clamped_by_the_system_is_not_treated_as_an_edit(closed_world):
    environment, ana, _ = closed_world
    environment.world.clamps[HEALTH] = (3, 10)
    environment.gloam("set ana vitality 1")
    for _ in range(2):
        gm, prompts = reopen_world(environment)
        assert prompts == []
        assert environment.world.get_document(ana, HEALTH) == 3
        assert environment.gloam("get ana vitality") == "1"
        gm.close()


@pytest.mark.parametrize(
    "forge_flag",
    [
        pytest.param(lambda flag: json.dumps(flag | {"written": flag["written"] | {HEALTH: 2}}), id="forged base"),
        pytest.param(lambda flag: json.dumps(flag | {"written": {HEALTH: 2}, "signature": None}), id="no signature"),
        pytest.param(lambda flag: json.dumps(flag | {"uuid": "Actor.other"}), id="copied"),
        pytest.param(lambda flag: json.dumps(flag | {"written": "text", "view": 7}), id="wrong types"),
        pytest.param(lambda _: "{not json", id="not json"),
        pytest.param(lambda _: {"written": 1}, id="not text"),
    ],
)
def test_forged_or_malformed_flag_is_treated_as_a_missing_base(closed_world, forge_flag):
    environment, ana, _ = closed_world
    environment.gloam("hit ana 2")
    environment.world.update_document(ana, {FLAG: forge_flag(environment.get_flag(ana))}, by="Alice")
    assert reopen_world(environment)[1] == ["Ana, Vitality: 2 in Gloaming, 4 in Foundry"]
    assert (environment.world.get_document(ana, HEALTH), environment.gloam("get ana vitality")) == (4, "2")


def test_format_1_flag_gets_a_base_without_changing_any_value(closed_world):
    environment, ana, bo = closed_world
    for uuid in (ana, bo):
        flag = {key: environment.get_flag(uuid)[key] for key in ("uuid", "id", "view", "mirrored")}
        environment.world.update_document(uuid, {FLAG: json.dumps(flag)})
    environment.world.update_document(bo, {HEALTH: 1})
    verbs = environment.list_verbs()
    assert reopen_world(environment)[1] == ["Bo, Vitality: 2 in Gloaming, 1 in Foundry"]
    assert environment.get_flag(ana)["written"] == {"system.health.max": 4, HEALTH: 4}
    assert environment.list_verbs() == verbs
    assert environment.world.get_document(ana, HEALTH) == 4
    assert environment.world.get_document(bo, HEALTH) == 1


def test_linking_an_actor_that_holds_the_systems_defaults_needs_no_prompt(hexenstein):
    environment = hexenstein(settings=MIRROR)
    ana, gm = environment.world.add_actor("Ana", "Alice"), environment.open_paired_tab()
    gm.click_context_option(ana, "Gloaming")
    press_button(gm.page.get_by_role("region", name="Ana"), "Link")
    gm.wait_until(lambda: environment.world.get_document(ana, "system.health") == {"value": 4, "min": 0, "max": 4})
    assert environment.wait_until_synced(gm)["questions"] == []


def test_fear_needs_no_prompt_on_pairing_nor_after_a_change_on_one_side(create_environment):
    environment = create_environment("daggerheart", "new Ana", settings=PRESET, system=build_foundryborne_system())
    gm = environment.open_paired_tab()
    assert (environment.wait_until_synced(gm)["questions"], gm.evaluate_script(FEAR)) == ([], 1)
    gm.close()
    environment.gloam("gain table 2 fear")
    gm, prompts = reopen_world(environment)
    assert (prompts, gm.evaluate_script(FEAR)) == ([], 3)

    environment.daemon.kill()
    gm.evaluate_script("game.settings.set('daggerheart', 'ResourcesFear', 6)")
    environment.restart_daemon()
    assert (environment.wait_until_synced(gm)["questions"], environment.gloam("get table fear")) == ([], "6")


def test_deleted_cards_are_not_posted_again_after_a_kill(hexenstein):
    environment = hexenstein()
    gm = environment.open_paired_tab()
    run_macro_line(gm, "spend ana 1 aether")
    environment.wait_until_synced(gm)
    assert environment.list_card_entries("spend")
    gm.evaluate_script("ChatMessage.deleteDocuments(game.messages.map(({ id }) => id)).then(() => null)")
    environment.restart_daemon()
    gm.reload_page()
    environment.wait_until_synced(gm)
    assert environment.list_card_entries() == []


def test_panel_shows_world_time_that_passed_while_the_daemon_was_down(hexenstein):
    environment = hexenstein()
    gm = environment.open_paired_tab()
    run_macro_line(gm, "rest ana --start")
    window = open_panel(gm)
    gm.evaluate_script("game.time.advance(3600)")
    expect(window).to_contain_text("01:00")
    environment.daemon.kill()
    gm.evaluate_script("game.time.advance(70)")
    environment.restart_daemon()
    expect(window).to_contain_text("01:01")
    expect(window).to_contain_text("3m 50s")
