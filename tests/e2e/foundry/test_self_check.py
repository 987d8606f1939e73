"""The module's self-check, in the fake Foundry as it is and with injected faults."""

import re

import pytest
from playwright.sync_api import expect

from tests.e2e.foundry.foundryborne.environment import FoundryborneSession
from tests.support.fake_foundry.foundry import GLOAMING_SYSTEM
from tests.support.fake_foundry.world import System
from tests.support.foundry_environment import press_button

#: Scripts that each violate one assumption about Foundry, mapped to text in the result line that must report it.
HOST_FAULTS = {
    "Hooks.on('preUpdateActor', (actor, changes, options) => { delete options.gloaming; })": "without the option",
    "Hooks.on('preCreateActor', (actor) => actor.updateSource({ 'flags.gloaming': _del }))": "A copy of an actor",
    "Hooks.on('preCreateChatMessage', (message) => message.updateSource({ _id: null }))": "another id",
    "Hooks.on('preCreateActiveEffect', () => false)": "status icon",
    "(globalThis.CALENDARIA = { api: {} })": "Calendaria",
    "Hooks.on('renderTokenHUD', (hud, html) => html.querySelector('.left').classList.remove('col'))": "token HUD",
    "Hooks.on('preCreateActor', (actor) => actor.updateSource({ 'system.power.max': 6 }))": "An unsaved actor",
    "Hooks.on('preCreateToken', (token) => token.updateSource({ delta: null }))": "own flags and ownership",
    "Hooks.on('preUpdateActor', (actor, changes, options) => { delete options.diff; })": "without a diff",
    "Hooks.on('preUpdateToken', () => false)": "can be renamed",
    "Hooks.on('preCreateChatMessage', (message) => message.updateSource({ 'speaker.token': null }))": "speaker",
    "Hooks.on('preCreateActor', (actor) => actor.updateSource({ 'flags.core': _del }))": "another sheet",
    "Hooks.on('updateSetting', ({ key }) => { game.settings.settings.get(key).default = ''; })": "registered default",
}

#: The same for the checks that run only in `gloaming-system`.
SYSTEM_FAULTS = {
    "Hooks.on('preUpdateActor', (actor, { system }) => system?.meters['self-check'] !== _del)": "still there",
    "(CONFIG.Actor.trackableAttributes.character = { bar: [], value: [] })": "not offered",
    "(CONFIG.Token.documentClass = TokenDocument)": "read-only",
}


def run_self_check(tab):
    """Run the self-check in `tab`, and return the text of its report."""
    tab.open_settings_menu("gloaming.connection")
    press_button(tab.page.locator("#gloaming-connection"), "Self-check")
    window = tab.page.locator("#gloaming-self-check")
    press_button(window, "Run the self-check")
    expect(window.get_by_role("status")).to_contain_text("not tried")
    return window.get_by_label("Report").input_value()


def list_results(report, verdict):
    """Return the text of each line of `report` that has `verdict`."""
    return re.findall(f"^{verdict}: (.*)", report, re.MULTILINE)


def get_world_state(world):
    """Return the documents and the time of `world`.

    The `core.time` setting is omitted, because changing the time and changing it back creates that document.
    """
    snapshot = world.create_snapshot()
    return snapshot | {
        "Setting": [setting for setting in snapshot["Setting"] if setting["key"] != "core.time"],
        "time": world.time,
    }


@pytest.mark.parametrize(("system", "verdict_counts"), [(None, (18, 6)), (GLOAMING_SYSTEM, (20, 4))])
def test_self_check_passes_in_the_fake_and_leaves_world_and_campaign_unchanged(hexenstein, system, verdict_counts):
    environment = hexenstein(system=system)
    gm = environment.open_paired_tab()
    environment.world.add_token(environment.wait_for_actor(gm, "Ana"), linked=True)
    environment.flush_writes(gm)
    initial_state = get_world_state(environment.world), environment.gloam("log")
    report = run_self_check(gm)
    assert (
        list_results(report, "FAILED"),
        len(list_results(report, "ok")),
        len(list_results(report, "not tried")),
    ) == ([], *verdict_counts)
    assert "Nothing was left behind" in report
    assert (get_world_state(environment.world), environment.gloam("log")) == initial_state
    assert not gm.evaluate_script("'gloaming-probe' in CONFIG.statusEffects")


@pytest.mark.parametrize(("fault_script", "expected_text"), HOST_FAULTS.items(), ids=HOST_FAULTS.values())
def test_self_check_reports_each_violated_assumption(foundry, fault_script, expected_text):
    world = foundry.add_world()
    world.add_token(world.add_actor("Ana"))
    initial_state, gm = get_world_state(world), foundry.open_tab(world)
    gm.evaluate_script(f"() => void {fault_script}")
    assert expected_text in "\n".join(list_results(run_self_check(gm), "FAILED"))
    assert get_world_state(world) == initial_state


@pytest.mark.parametrize(("fault_script", "expected_text"), SYSTEM_FAULTS.items(), ids=SYSTEM_FAULTS.values())
def test_self_check_reports_a_fault_in_meters_or_bars(foundry, fault_script, expected_text):
    gm = foundry.open_tab(foundry.add_world(system=GLOAMING_SYSTEM))
    gm.evaluate_script(f"() => void {fault_script}")
    (failure,) = list_results(run_self_check(gm), "FAILED")
    assert expected_text in failure


def test_check_that_throws_is_cleaned_up_and_its_message_is_redacted(hexenstein):
    environment = hexenstein()
    environment.world.add_actor("The Masked Duke")
    gm = environment.open_paired_tab()
    environment.flush_writes(gm)
    initial_state = get_world_state(environment.world)
    fault_script = "(message) => { Scene.prototype.createEmbeddedDocuments = () => { throw new TypeError(message); }; }"
    gm.evaluate_script(
        fault_script, f"No room for The Masked Duke at {environment.foundry.origin} with {environment.pairing_string}"
    )
    report = run_self_check(gm)
    assert ["TypeError: No room for …" in failure for failure in list_results(report, "FAILED")] == [True] * 5
    for secret in ("Masked", environment.pairing_string.partition("=")[2], environment.foundry.origin):
        assert secret not in report
    assert get_world_state(environment.world) == initial_state


def test_self_check_reports_a_failed_cleanup(foundry):
    world = foundry.add_world(system=System(script="Hooks.on('preDeleteScene', () => false)"))
    assert "Delete whatever is named “Gloaming self-check”" in run_self_check(foundry.open_tab(world))
    assert {scene["name"] for scene in world.list_documents("Scene")} == {"Gloaming self-check"}
    assert world.list_documents("Actor") == []


@pytest.mark.parametrize(("ignores_skips", "verdict"), [(False, "ok"), (True, "FAILED")])
def test_self_check_makes_a_test_roll_in_foundryborne(create_environment, ignores_skips, verdict):
    session = FoundryborneSession(create_environment, "2.12.8", automation=True)
    session.gm.evaluate_script(
        "(ignoresSkips) => Object.assign(fake, { dice: [4, 9, 4, 9], ignoresSkips })", ignores_skips
    )
    assert any(line.startswith("Foundryborne") for line in list_results(run_self_check(session.gm), verdict))
    assert (session.list_roll_entries(), session.get_pools()) == ([], (2, 0, 1))


@pytest.mark.parametrize(
    ("serialized_options", "verdict", "expected_text"),
    [(None, "ok", "in its chat message"), (["roll", "source"], "FAILED", "did not have the roll's id")],
)
def test_self_check_verifies_that_a_roll_id_is_stored_in_its_message(
    create_environment, serialized_options, verdict, expected_text
):
    session = FoundryborneSession(create_environment, automation=True)
    session.wait_until_synced()
    script = """(serializedOptions) => {
        Object.assign(fake, { dice: [4, 9, 4, 9], serializedOptions, whispers: [] });
        Hooks.on("createChatMessage", ({ type, whisper }) => type === "dualityRoll" && fake.whispers.push(whisper));
    }"""
    session.gm.evaluate_script(script, serialized_options)
    messages_before = session.world.list_documents("ChatMessage")
    (line,) = [line for line in list_results(run_self_check(session.gm), verdict) if "roll's options" in line]
    assert expected_text in line
    assert session.gm.evaluate_script("fake.whispers") == [[session.world.get_user_id("GM")]]
    assert session.world.list_documents("ChatMessage") == messages_before
    assert (session.list_roll_entries(), session.get_pools()) == ([], (2, 0, 1))
