"""Tests that the fake Foundry is as strict as Foundry's documentation says, which other tests depend on."""

import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import Error, expect

from tests.support.fake_foundry.foundry import GLOAMING_SYSTEM
from tests.support.fake_foundry.world import System

PROBE = Path(__file__).parents[2] / "support/fake_foundry/probe"
UPDATE = "async ([uuid, changes]) => Boolean(await fromUuidSync(uuid).update(changes))"


@pytest.fixture
def world(foundry):
    """A world with only the probe module."""
    return foundry.add_world(modules=[PROBE])


def test_updates_merge_and_expand_dotted_keys_and_a_no_op_fires_no_hook(foundry, world):
    ana = world.add_actor("Ana", flags={"probe": {"kept": 1, "gone": 1, "list": [1, 2]}})
    gm = foundry.open_tab(world)
    assert gm.evaluate_script(UPDATE, [ana, {"flags.probe": {"kept": 1, "list": [3], "Actor.x": None}}])
    assert not gm.evaluate_script(UPDATE, [ana, {"name": "Ana"}])
    assert gm.evaluate_script("recorded.hooks") == [[ana, {"flags": {"probe": {"list": [3], "Actor": {"x": None}}}}]]
    gm.evaluate_script("(uuid) => fromUuidSync(uuid).unsetFlag('probe', 'gone')", ana)
    assert world.get_document(ana, "flags.probe") == {"kept": 1, "list": [3], "Actor": {"x": None}}


def test_system_clamps_and_vetoes_and_batches_are_counted(foundry, world):
    ana, bo = world.add_actor("Ana"), world.add_actor("Bo")
    world.clamps["system.health.value"] = (0, 5)
    world.veto = lambda actor, _changes: actor["name"] == "Bo"
    gm = foundry.open_tab(world)
    gm.evaluate_script("Actor.updateDocuments(game.actors.map(({ _id }) => ({ _id, 'system.health.value': 8 })))")
    assert [world.get_document(actor, "system.health.value") for actor in (ana, bo)] == [5, 10]
    assert world.list_batch_sizes() == [2]
    assert not gm.evaluate_script(UPDATE, [ana, {"system.health.value": 8}])
    gm.evaluate_script("Hooks.on('preUpdateActor', () => false)")
    assert not gm.evaluate_script(UPDATE, [ana, {"name": "Anna"}])


def test_player_receives_everything_and_writes_only_what_they_own(foundry, world):
    ana, villain = world.add_actor("Ana", owner="Alice"), world.add_actor("HIDDEN")
    alice = foundry.open_tab(world, "Alice")
    world.create_document("ChatMessage", {"content": "CANARY", "whisper": [world.get_user_id("GM")]})
    assert "CANARY" in alice.dump_client_data()
    assert "HIDDEN" in alice.dump_client_data()
    expect(alice.chat).to_have_count(0)
    assert alice.evaluate_script(UPDATE, [ana, {"flags.probe.x": 1}])
    for write in ([villain, {"name": "Mine"}], [ana, {"ownership.default": 3}]):
        with pytest.raises(Error, match="lacks permission"):
            alice.evaluate_script(UPDATE, write)
    with pytest.raises(Error, match="lacks permission"):
        alice.evaluate_script("game.time.advance(60)")
    assert alice.evaluate_script("typeof crypto.randomUUID") == "undefined"


def test_server_routes_emits_with_their_sender_and_tracks_presence(foundry, world):
    gm, second_tab, alice = (foundry.open_tab(world, user) for user in ("GM", "GM", "Alice"))
    alice.evaluate_script("game.socket.emit('module.probe', 'to all')")
    gm.wait_until("recorded.messages.length")
    gm.evaluate_script("game.socket.emit('module.probe', 'to Alice', { recipients: [game.users.getName('Alice').id] })")
    assert alice.wait_until("recorded.messages.length && recorded.messages") == [["to Alice", "GM"]]
    assert (
        gm.evaluate_script("recorded.messages")
        == second_tab.evaluate_script("recorded.messages")
        == [["to all", "Alice"]]
    )
    second_tab.close()
    assert alice.evaluate_script("game.users.activeGM.name") == "GM"
    gm.close()
    assert alice.wait_until("recorded.hooks.length && recorded.hooks") == [["GM", False]]
    assert alice.evaluate_script("game.users.activeGM") is None


def test_emits_are_dropped_unless_the_manifest_declares_a_socket(foundry, tmp_path):
    manifest_path = shutil.copytree(PROBE, tmp_path / "probe") / "module.json"
    manifest_path.write_text(json.dumps(json.loads(manifest_path.read_text()) | {"socket": False}))
    world = foundry.add_world(modules=[manifest_path.parent])
    gm, second_tab = foundry.open_tab(world), foundry.open_tab(world)
    gm.evaluate_script("(game.socket.emit('module.probe', 'lost'), host.waitForPendingFrames())")
    assert second_tab.evaluate_script("recorded.messages") == []


def test_client_settings_are_stored_per_browser_and_world_settings_per_world(foundry, world):
    read_settings = "['secret', 'shared'].map((key) => game.settings.get('probe', key))"
    gm, backup = foundry.open_tab(world), world.create_snapshot()
    gm.evaluate_script(
        "Promise.all([game.settings.set('probe', 'secret', 'key'), game.settings.set('probe', 'shared', 7)])"
    )
    gm.evaluate_script("game.time.advance(60).then(() => game.time.set(20))")
    assert gm.evaluate_script("recorded.hooks") == [[60, 60], [20, -40]]
    assert foundry.open_tab(world, "Co-GM").evaluate_script(read_settings) == ["", 7]
    assert foundry.open_tab(foundry.add_world("other", [PROBE])).evaluate_script(read_settings) == ["key", 0]
    foundry.restore_world(world, backup)
    assert (gm.evaluate_script(read_settings), world.time) == (["key", 0], 0)


def test_unlinked_tokens_and_duplicates_inherit_flags_but_update_independently(foundry, world):
    goblin = world.add_actor("Goblin", flags={"probe": {"id": 1}}, effects=[{"name": "Prone", "statuses": ["prone"]}])
    (token, first), (_, second) = world.add_token(goblin), world.add_token(goblin)
    gm = foundry.open_tab(world)
    gm.evaluate_script(UPDATE, [first, {"system.health.value": 3}])
    gm.evaluate_script("(uuid) => fromUuidSync(uuid).toggleStatusEffect('dead', { active: true })", first)
    gm.evaluate_script("(uuid) => fromUuidSync(uuid).toggleStatusEffect('prone', { active: false })", first)
    assert gm.evaluate_script("recorded.hooks") == [[first, {"system": {"health": {"value": 3}}}], [first, ["dead"]]]
    copy = gm.evaluate_script("async (uuid) => (await fromUuidSync(uuid).clone({}, { save: true })).uuid", goblin)
    read_actor = (
        "(uuid) => fromUuid(uuid).then((a) => [a.system.health.value, [...a.statuses], a.getFlag('probe', 'id')])"
    )
    assert [gm.evaluate_script(read_actor, actor) for actor in (first, second, copy)] == [
        [3, ["dead"], 1],
        *[[10, ["prone"], 1]] * 2,
    ]
    gm.select_tokens(token)
    assert gm.evaluate_script("canvas.tokens.controlled.map((token) => token.actor.uuid)") == [first]
    world.delete_document(token)
    assert gm.evaluate_script("(uuid) => [canvas.tokens.controlled, fromUuidSync(uuid)]", first) == [[], None]


def test_unmodelled_api_fails_the_test_even_if_the_error_is_caught(foundry, world):
    world.add_actor("Ana")
    gm = foundry.open_tab(world)
    for script in (
        "game.packs",
        "game.actors.contents[0].rollInitiative",
        "game.actors.importDocument",
        "Actor.createDialog",
        "foundry.applications.api.HandlebarsApplicationMixin",
        "Hooks.on('renderSidebar', () => {})",
        "game.settings.get('core', 'rollMode')",
        "game.actors.contents[0].update({ 'flags.probe.-=x': null })",
        "ChatMessage.create({ user: game.user.id })",
        "game.i18n.localize('PROBE.Missing')",
    ):
        gm.evaluate_script(f"async () => {{ try {{ await {script}; }} catch {{}} }}")
        assert len(foundry.take_errors()) == 1, script


def test_every_entry_point_opens_a_styled_and_translated_window(foundry, world):
    ana, folder = world.add_actor("Ana"), world.create_document("Folder", {"name": "Party"})
    token, _ = world.add_token(ana, linked=True)
    gm = foundry.open_tab(world)
    output = gm.page.locator("#probe output")
    for name, click in {
        "header": lambda: gm.click_header_control(ana, "Open the probe"),
        "actor": lambda: gm.click_context_option(ana, "Open the probe"),
        "folder": lambda: gm.click_context_option(folder, "Open the probe"),
        "tool": lambda: gm.click_tool("probe"),
        "menu": lambda: gm.open_settings_menu("probe.menu"),
    }.items():
        click()
        expect(output).to_have_text(name)
    expect(output).to_have_css("color", "rgb(1, 2, 3)")
    expect(gm.open_hud(token)).to_have_text("Ana")


def test_legacy_sheet_fires_only_its_own_hook(foundry):
    world = foundry.add_world(modules=[PROBE], system=System(legacy_sheets=True))
    ana, gm = world.add_actor("Ana"), foundry.open_tab(world)
    gm.click_header_control(ana, "Open the probe")
    expect(gm.page.locator("#probe output")).to_have_text("legacy")


def test_chat_html_is_sanitized_and_a_dialog_resolves(foundry, world):
    gm = foundry.open_tab(world)
    die = {"class": "Die", "number": 1, "faces": 6, "results": [{"result": 4, "active": True}], "evaluated": True}
    roll = {"class": "Roll", "formula": "1d6", "total": 4, "evaluated": True, "terms": [die]}
    gm.evaluate_script(
        "(roll) => ChatMessage.create({ content: '<b onclick=x>Hit</b>', rolls: [Roll.fromData(roll)] })", roll
    )
    gm.reload_page()
    assert gm.evaluate_script("game.messages.map((message) => [message.content, message.rolls[0].dice[0].total])") == [
        ["<b>Hit</b>", 4]
    ]
    expect(gm.chat).to_contain_class("probed")

    open_dialog = "void foundry.applications.api.DialogV2.input({ content: '<input name=n type=number value=2>' })"
    for button, expected_result in (("Confirm", {"n": 2}), ("Close Window", None)):
        gm.evaluate_script(open_dialog + ".then((response) => recorded.messages.push(response))")
        gm.page.get_by_role("button", name=button).click()
        assert gm.wait_until("recorded.messages.length && recorded.messages.splice(0)") == [expected_result]


def test_system_script_derives_data_that_the_source_lacks(foundry):
    script = "Actor.prototype.prepareDerivedData = function () { this.system.hope.max ??= 6; };"
    system = System(id="daggerheart", actor_types={"character": {"hope": {"max": None}}}, script=script)
    world = foundry.add_world(modules=[PROBE], system=system)
    ana, gm = world.add_actor("Ana"), foundry.open_tab(world)
    read_maximums = (
        "(uuid) => [fromUuidSync(uuid), fromUuidSync(uuid).toObject()].map((actor) => actor.system.hope.max)"
    )
    assert gm.evaluate_script(read_maximums, ana) == [6, None]


def test_data_model_cleans_validates_and_fills_defaults(foundry):
    world = foundry.add_world(system=GLOAMING_SYSTEM)
    ana, gm = world.add_actor("Ana"), foundry.open_tab(world)
    source = "(system) => new Actor.implementation({ name: 'Bo', type: 'npc', system })._source.system"
    assert gm.evaluate_script(source, {}) == {"meters": {}}
    assert gm.evaluate_script(source, {"meters": {"hp": {"max": "3"}}, "other": 1}) == {
        "meters": {"hp": {"value": 0, "max": 3}}
    }
    gm.evaluate_script(
        UPDATE, [ana, {"system.meters": {"hp": {"value": 1.6}, "luck": {"max": 2}, "Bad Name": {"max": 1}}}]
    )
    gm.evaluate_script(UPDATE, [ana, {"system.meters.hp.max": 5}])
    gm.evaluate_script("(uuid) => fromUuidSync(uuid).update({ 'system.meters.luck': _del })", ana)
    for invalid_changes in (
        {"system.meters.hp.value": "many"},
        {"system.meters.hp.max": None},
        {"system.meters.hp": 1},
    ):
        with pytest.raises(Error, match="validation errors"):
            gm.evaluate_script(UPDATE, [ana, invalid_changes])
    assert world.get_document(ana, "system") == {"meters": {"hp": {"value": 2, "max": 5}}}


def test_template_fills_defaults_of_an_unsaved_actor(foundry, world):
    source = "new Actor({ name: 'Ana', type: 'character', system: { health: { max: 4 } } })._source"
    actor = foundry.open_tab(world).evaluate_script(source)
    assert (actor["system"]["health"], actor["prototypeToken"]["name"]) == ({"value": 10, "min": 0, "max": 4}, "Ana")


def test_token_actor_is_built_only_when_read(foundry, world):
    goblin = world.add_actor("Goblin")
    (token, actor), (other_token, _) = world.add_token(goblin), world.add_token(goblin)
    gm = foundry.open_tab(world)
    read_delta = "(uuid) => fromUuidSync(uuid)._source.delta"
    assert gm.evaluate_script(read_delta, token) is None
    world.update_document(goblin, {"system.health.max": 12})
    world.update_document(actor, {"flags.probe.id": 1})
    assert (gm.evaluate_script(read_delta, token)["flags"], gm.count_token_actors()) == ({"probe": {"id": 1}}, 0)

    gm.evaluate_script("(uuid) => void (globalThis.tokenActor = fromUuidSync(uuid).actor)", token)
    gm.evaluate_script("(uuid) => fromUuidSync(uuid).delta.flags", other_token)
    world.update_document(goblin, {"system.health.max": 13})
    assert (gm.evaluate_script("tokenActor.system.health.max"), gm.count_token_actors()) == (13, 2)
    gm.evaluate_script("tokenActor.update({ 'system.health.max': 13, 'system.power.max': 5 })")
    assert gm.evaluate_script(read_delta, token)["system"] == {}
    gm.evaluate_script("tokenActor.update({ 'system.power.max': 5 }, { diff: false })")
    assert gm.evaluate_script(read_delta, token)["system"] == {"power": {"max": 5}}


def test_token_is_placed_from_the_prototype_and_its_bar_edit_is_clamped(foundry, world):
    prototype = {"name": "Scout", "actorLink": True, "bar1": {"attribute": "health"}}
    ana = world.add_actor("Ana", prototypeToken=prototype, system={"extra": {"value": 1, "max": 2}})
    token, actor = world.add_token(ana, bar2={"attribute": "extra"})
    gm = foundry.open_tab(world)
    assert (actor, world.get_document(token, "name")) == (ana, "Scout")
    assert list(gm.get_bar_choices(token)) == ["health", "power", "extra"]
    assert [(bar["value"], bar["editable"]) for bar in gm.get_bars(token)] == [(10, True), (1, False)]
    for text, expected in (("4", 4), ("-1", 3), ("99", 10)):
        gm.edit_bar(token, "bar1", text)
        assert gm.get_bars(token)[0]["value"] == expected


def test_token_write_sends_only_that_token_and_a_speaker_resolves_to_its_actor(foundry, world):
    goblin = world.add_actor("Goblin")
    (token, actor), _ = world.add_token(goblin), world.add_token(goblin, name="BYSTANDER")
    gm = foundry.open_tab(world)
    frame_count = len(gm.list_frames())
    _, scene_id, _, token_id = token.split(".")
    gm.evaluate_script("(_id) => canvas.scene.updateEmbeddedDocuments('Token', [{ _id, name: 'Boss' }])", token_id)
    assert gm.evaluate_script("canvas.scene.toObject().tokens.map(({ name }) => name)") == ["Boss", "BYSTANDER"]
    assert "BYSTANDER" not in "".join(gm.list_frames()[frame_count:])
    for speaker in ({"scene": scene_id, "token": token_id}, {}):
        world.create_document("ChatMessage", {"speaker": speaker | {"actor": world.get_document(goblin, "_id")}})
    assert gm.evaluate_script("game.messages.map((message) => message.speakerActor.uuid)") == [actor, goblin]


def test_chosen_sheet_replaces_the_default_and_is_disabled_below_owner(foundry, world):
    ana = world.add_actor("Ana", ownership={"default": 2})
    token, _ = world.add_token(ana, linked=True)
    gm, alice = foundry.open_tab(world), foundry.open_tab(world, "Alice")
    expect(gm.double_click_token(token)).to_contain_text("The worldbuilding sheet of Ana.")
    gm.choose_sheet(ana, "Open the probe")
    expect(gm.page.locator(".sheet")).to_have_count(1)
    field = gm.page.locator(".sheet [name=name]")
    field.fill("Anna")
    field.press("Enter")
    gm.wait_until(lambda: world.get_document(ana, "name") == "Anna")
    expect(alice.double_click_token(token).locator("[name=name]")).to_be_disabled()
    world.delete_document(ana)
    expect(gm.page.locator(".sheet")).to_have_count(0)
    expect(gm.create_actor("Bo")[1]).to_contain_text("The worldbuilding sheet of Bo.")
    expect(alice.page.locator(".sheet")).to_have_count(0)
