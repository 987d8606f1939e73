"""What the lease holder writes to Foundry, and what it must not modify."""

import json
import shlex

from playwright.sync_api import expect

from tests.support.controls import (
    expect_meter_value,
    open_form,
    submit_action,
    submit_form,
)
from tests.support.fake_foundry.world import System
from tests.support.foundry_environment import API, open_panel, open_sheet, press_button, run_macro_line

MIRROR = '[mirror]\npreset = "worldbuilding"'
HEALTH = "system.health.value"
UPDATE = "([uuid, changes]) => fromUuidSync(uuid).update(changes).then(() => null)"
TOGGLE = "([uuid, id, active]) => fromUuidSync(uuid).toggleStatusEffect(id, { active }).then(() => null)"
SEND_ONLY_ASK_FRAMES = """() => {
    const { send } = WebSocket.prototype;
    WebSocket.prototype.send = function (text) { if (text.includes('"ask"')) send.call(this, text); };
}"""


def test_only_the_lease_holder_writes_and_failover_repeats_no_write(create_environment):
    environment = create_environment("lens", "new Mira --body 6 --mind 9 --spirit 15 --luck 14")
    first = environment.open_paired_tab()
    mira = environment.wait_for_actor(first, "Mira", "Alice")
    second = environment.open_tab("GM")
    co_gm = environment.open_paired_tab("Co-GM")
    alice = environment.open_tab("Alice")
    run_macro_line(co_gm, "hit mira 9 body")
    environment.flush_writes(second)
    expected_statuses = environment.list_statuses(mira)
    assert len(expected_statuses) == len(environment.get_flag(mira)["view"]["conditions"])
    assert len(environment.list_card_entries("hit")) == 1
    assert expected_statuses

    # Close the lease holder after the daemon has applied the player's command and before the response is relayed.
    run_macro_line(alice, "status")
    first.evaluate_script(SEND_ONLY_ASK_FRAMES)
    alice.evaluate_script(
        f"void {API}.run('spend mira 2 mind').then((response) => {{ globalThis.response = response; }})"
    )
    co_gm.wait_until(lambda: run_macro_line(co_gm, "get mira mind")["value"] == {"Mira": 7})
    first.close()
    assert alice.wait_until("globalThis.response")["type"] == "done"
    environment.flush_writes(second)
    assert (environment.list_statuses(mira), environment.get_meter_value(mira, "mind")) == (expected_statuses, 7)
    assert [len(environment.list_card_entries(verb)) for verb in ("hit", "spend")] == [1, 1]

    second.evaluate_script("host.emitTransportEvent('disconnect')")
    environment.flush_writes(co_gm)
    assert environment.world.writes[-1].user == "Co-GM"


def test_foundry_resyncs_after_offline_commands_and_a_restore_of_either_side(hexenstein, foundry):
    environment = hexenstein()
    world, gloam, gm = environment.world, environment.gloam, environment.open_paired_tab()
    ana = environment.wait_for_actor(gm, "Ana", "Alice")
    window = open_sheet(environment.open_tab("Alice"), ana)
    environment.flush_writes(gm)
    old_snapshot = world.create_snapshot()

    gloam("stop")
    backup = json.loads(gloam("backup --json"))["path"]
    for line in ("spend ana 3 aether", "apply ana blessed --custom", "advance 2h"):
        assert "sync later" in gloam.run_line(line).stderr
    environment.restart_daemon()
    expect_meter_value(window, "aether", 1)

    def get_synced_state():
        return environment.get_meter_value(ana, "aether"), environment.list_statuses(ana), world.time

    gm.wait_until(lambda: get_synced_state() == (1, ["blessed"], 7200))
    assert [card["verb"] for card in environment.list_card_entries()[-3:]] == ["spend", "apply", "advance"]

    foundry.restore_world(world, old_snapshot)
    gm.wait_until(lambda: get_synced_state() == (1, ["blessed"], 7200))

    window = open_sheet(gm, ana)
    expect_meter_value(window, "aether", 1)
    gloam(f"restore {shlex.quote(backup)}")
    expect_meter_value(window, "aether", 4)
    gm.wait_until(lambda: get_synced_state() == (4, [], 0))


def test_rest_of_200_characters_writes_one_batch_one_card_and_one_time_change(create_environment):
    environment = create_environment(
        "hexenstein", "new Hero --aether 3 --count 200\nspend party 2 aether", settings=MIRROR
    )
    world, gm = environment.world, environment.open_paired_tab()
    environment.flush_writes(gm)
    assert world.list_batch_sizes(action="create") == [200]
    world.writes.clear()
    submit_action(open_panel(gm), "Long Rest", who="party")
    environment.flush_writes(gm)
    assert (world.list_batch_sizes(), len(environment.list_card_entries("rest")), world.time) == ([200], 1, 300)
    assert {
        environment.get_meter_value(f"Actor.{actor['_id']}", "aether") for actor in world.list_documents("Actor")
    } == {3}


def test_sync_preserves_unrelated_actor_data_and_overwrites_a_forged_flag(hexenstein):
    environment = hexenstein()
    world = environment.world
    spell = {"name": "Feign Death", "statuses": ["dead"], "flags": {"spells": {"level": 3}}}
    unrelated_data = {
        "flags": {"other": {"kept": 1}},
        "items": [{"name": "Rope"}],
        "effects": [spell, {"name": "Prone", "statuses": ["prone"]}],
    }
    ana = world.add_actor(
        "Ana", owner="Alice", folder=world.create_document("Folder", {"name": "Party"}).split(".")[1], **unrelated_data
    )
    initial_document, gm, alice = world.get_document(ana), environment.open_paired_tab(), environment.open_tab("Alice")
    gm.click_context_option(ana, "Gloaming")
    press_button(gm.page.get_by_role("region", name="Ana"), "Link")
    run_macro_line(gm, "apply ana blessed --custom")
    gm.wait_until(lambda: "blessed" in environment.list_statuses(ana))
    run_macro_line(gm, "clear all --all")
    environment.flush_writes(gm)
    flag = environment.get_flag(ana)
    for forged in ("not json", '{"uuid": "x"}'):
        alice.evaluate_script(
            "([uuid, text]) => void fromUuidSync(uuid).update({ 'flags.gloaming.state': text }, { gloaming: 'x' })",
            [ana, forged],
        )
        alice.evaluate_script("null")
        gm.wait_until(lambda: world.get_document(ana, "flags.gloaming.state").startswith(f'{{"uuid":"{ana}"'))
    final_document = world.get_document(ana)
    assert environment.get_flag(ana) == flag
    del final_document["flags"]["gloaming"]
    assert final_document == initial_document


def test_value_that_the_system_clamps_or_vetoes_is_reported_and_not_written_again(hexenstein):
    environment = hexenstein(settings=MIRROR)
    world, gm = environment.world, environment.open_paired_tab()
    environment.wait_for_actor(gm, "Ana"), environment.wait_for_actor(gm, "Bo")
    environment.flush_writes(gm)
    world.clamps[HEALTH] = (0, 5)
    world.veto = lambda actor, _changes: actor["name"] == "Bo"
    world.writes.clear()
    environment.run_script("set ana vitality.max 8 --force\nset ana vitality 8\nspend bo 1 aether")
    window = open_panel(gm)
    expect(window).to_contain_text(f"Ana is out of sync: {HEALTH} holds 5, and was sent 8")
    expect(window).to_contain_text("Bo is out of sync")
    environment.flush_writes(gm)
    # The second batch records what the system stored, as Ana's merge base.
    assert (world.list_batch_sizes(), environment.gloam("get ana vitality")) == ([2, 1], "8")

    world.veto = None
    environment.run_script("set ana vitality 5\nspend bo 1 aether")
    expect(window).not_to_contain_text("out of sync")


def test_module_that_reverts_each_write_is_reported_and_causes_no_write_loop(hexenstein):
    environment = hexenstein()
    gm = environment.open_paired_tab()
    environment.flush_writes(gm)
    gm.evaluate_script("Hooks.on('updateActor', (actor) => void actor.setFlag('gloaming', 'state', ''))")
    environment.world.writes.clear()
    run_macro_line(gm, "spend ana 1 aether")
    expect(open_panel(gm)).to_contain_text("keeps changing it back")
    environment.flush_writes(gm)
    assert len([write for write in environment.world.writes if "gloaming" in write.options]) == 5


def test_system_sheet_and_icon_edits_become_commands_or_are_reverted(hexenstein):
    environment = hexenstein(settings=MIRROR)
    world, gm = environment.world, environment.open_paired_tab()
    ana = environment.wait_for_actor(gm, "Ana", "Alice")
    alice = environment.open_tab("Alice")
    gm.wait_until(lambda: world.get_document(ana, "system.health") == {"value": 4, "min": 0, "max": 4})

    alice.evaluate_script(UPDATE, [ana, {HEALTH: "2"}])
    gm.wait_until(lambda: environment.get_meter_value(ana, "vitality") == 2)
    assert gm.wait_until(lambda: environment.list_card_entries("foundry-edit"))[0]["sender"] == "Alice"
    alice.evaluate_script(UPDATE, [ana, {HEALTH: 40}])
    assert "at most 4" in alice.wait_until(alice.list_notifications)[-1][1]
    gm.wait_until(lambda: world.get_document(ana, HEALTH) == 2)

    alice.evaluate_script(TOGGLE, [ana, "dead", True])
    alice.wait_until(lambda: "Only the GM" in alice.list_notifications()[-1][1] and not environment.list_statuses(ana))
    for active in (True, False):
        gm.evaluate_script(TOGGLE, [ana, "dead", active])
        environment.flush_writes(gm)
        assert environment.gloam("get ana dead") == str(int(active))
        assert environment.list_statuses(ana) == ["dead"] * active


def test_gm_is_prompted_for_a_value_conflict_and_a_large_time_jump(hexenstein):
    environment = hexenstein(settings=MIRROR)
    world, gm = environment.world, environment.open_paired_tab()
    ana = environment.wait_for_actor(gm, "Ana")
    environment.flush_writes(gm)
    gm.close()
    world.update_document(ana, {HEALTH: 1})
    environment.gloam("hit ana 1")
    gm = environment.open_tab("GM")
    prompt_window = gm.page.locator("#gloaming-questions")
    expect(prompt_window).to_contain_text("Ana, Vitality: 3 in Gloaming, 1 in Foundry, 4 when last in sync")
    assert (world.get_document(ana, HEALTH), environment.gloam("get ana vitality")) == (1, "3")
    press_button(prompt_window, "Take Foundry's")
    expect(prompt_window).to_have_count(0)
    assert environment.gloam("get ana vitality") == "1"

    gm.evaluate_script("game.time.advance(3 * 86400)")
    press_button(prompt_window, "Put Foundry's clock back")
    gm.wait_until(lambda: world.time == 0)


def test_world_time_and_calendaria_sun_hours_drive_the_clock_and_undo_updates_world_time(hexenstein):
    environment = hexenstein()
    settings_path = environment.gloam.root / "gloam.toml"
    settings_path.write_text('rules = "hexenstein"\nsun = "calendaria"\n', encoding="utf-8")
    world, gm, co_gm = environment.world, environment.open_paired_tab(), environment.open_tab("Co-GM")
    gm.wait_until(lambda: any("sun" in str(entry).lower() for entry in run_macro_line(gm, "log")["value"]))
    gm.evaluate_script("void (globalThis.CALENDARIA = { api: { getSunrise: () => 7.5, getSunset: () => 17 } })")
    for seconds, phase in ((60, "night"), (7 * 3600 + 29 * 60 - 1, "night"), (1, "day")):
        co_gm.evaluate_script("(seconds) => game.time.advance(seconds)", seconds)
        gm.evaluate_script("null")
        assert run_macro_line(gm, "get table phase")["value"] == {"table": phase}
    sunrise_time = world.time

    run_macro_line(gm, "spend ana 2 aether")
    run_macro_line(gm, "rest party long")
    gm.wait_until(lambda: world.time == sunrise_time + 300)
    co_gm.evaluate_script("async () => { for (let tick = 0; tick < 100; tick++) await game.time.advance(1); }")
    gm.evaluate_script("null")
    run_macro_line(gm, "undo")
    gm.wait_until(lambda: world.time == sunrise_time + 100)
    gm.reload_page()
    environment.flush_writes(gm)
    assert world.time == sunrise_time + 100
    assert environment.gloam("get table time") == "07:31"
    assert environment.gloam("get ana aether") == "2"


def test_card_is_marked_when_its_entry_is_corrected_and_a_forged_one_has_no_buttons(hexenstein):
    environment = hexenstein()
    gm, alice = environment.open_paired_tab(), environment.open_tab("Alice")
    entry_number = run_macro_line(gm, "spend ana 1 aether")["entry"]
    card = alice.chat.filter(has_text="4→3")
    card = alice.page.locator(f'[data-message-id="{card.get_attribute("data-message-id")}"]')
    run_macro_line(gm, f"amend {entry_number} spend ana 2 aether")
    expect(card).to_contain_text("Corrected")
    expect(card).to_contain_text("4→2")
    run_macro_line(gm, f"undo {entry_number}")
    expect(card).to_contain_text("Undone")
    assert len(environment.list_card_entries("spend")) == 1

    forged_action = {"label": "Press me", "verb": "remove", "preset": {"who": "party"}}
    forged = environment.list_card_entries()[-1] | {"story": {"headline": "Forged", "actions": [forged_action]}}
    data = {"flags": {"gloaming": {"entry": json.dumps(forged)}}, "author": environment.world.get_user_id("GM")}
    alice.evaluate_script("(data) => void ChatMessage.create(data)", data)
    expect(gm.chat.last).to_contain_text("Forged")
    expect(gm.chat.last.get_by_role("button")).to_have_count(0)


def test_relay_uses_the_sender_from_the_server_and_ignores_a_claimed_user(hexenstein):
    environment = hexenstein()
    gm = environment.open_paired_tab()
    ana = environment.wait_for_actor(gm, "Ana", "Alice")
    alice, bob = environment.open_tab("Alice"), environment.open_tab("Bob")
    window = open_sheet(alice, ana)
    expect_meter_value(window, "aether", 4)
    emit_script = "(message) => game.socket.emit('module.gloaming', message)"
    forged_user = {"id": environment.world.get_user_id("GM"), "name": "GM", "gm": True}
    for message in (
        {"kind": "ask", "id": "1", "line": "spend ana 1 aether", "user": forged_user, "type": "request"},
        {"kind": "ask", "id": "2", "order": 7},
        {"kind": "view", "tab": "x", "view": {"type": "snapshot", "actors": []}},
        {"kind": "ask"},
        7,
    ):
        bob.evaluate_script(emit_script, message)
    bob.wait_until(lambda: "You do not play Ana" in str(bob.list_frames()))
    assert run_macro_line(alice, "get ana aether")["value"] == {"Ana": 4}
    expect_meter_value(window, "aether", 4)


def test_concurrent_fear_gains_both_apply_and_only_one_client_gets_the_last_free_invoke(create_environment):
    environment = create_environment("daggerheart", "new Ana\nnew Bo\naspect add Cargo --free 1")
    gm = environment.open_paired_tab()
    environment.wait_for_actor(gm, "Ana", "Alice"), environment.wait_for_actor(gm, "Bo", "Bob")
    co_gm, alice, bob = map(environment.open_tab, ("Co-GM", "Alice", "Bob"))
    fear = int(environment.gloam("get table fear"))
    for tab in (gm, co_gm):
        run_macro_line(tab, "status")
    for tab in (gm, co_gm):
        tab.evaluate_script(f"void {API}.run('gain table 1 fear')")
    gm.wait_until(lambda: len(environment.list_card_entries("gain")) == 2)
    assert environment.gloam("get table fear") == str(fear + 2)
    assert run_macro_line(alice, "set table fear 0")["code"] == "forbidden"

    forms = []
    for tab, name in ((alice, "Ana"), (bob, "Bo")):
        forms.append(open_form(open_panel(tab), "Invoke for free Cargo", who=name))
    submit_form(forms[0])
    expect(forms[1].get_by_role("status")).to_contain_text("free invoke")
    forms[1].locator("[type=submit]").click()
    expect(forms[1].get_by_role("alert")).to_contain_text("free invoke")
    assert [
        environment.gloam(f"get {subject_and_field}")
        for subject_and_field in ("aspect:cargo free", "ana hope", "bo hope")
    ] == [
        "0",
        "2",
        "2",
    ]


def test_fear_is_mirrored_to_the_system_setting_and_a_player_roll_increases_it(create_environment):
    register_script = (
        "game.settings.register('daggerheart', 'ResourcesFear', { scope: 'world', type: Number, default: 1 })"
    )
    system = System(script=f"Hooks.once('init', () => {register_script})")
    environment = create_environment(
        "daggerheart", "new Ana", settings='[mirror]\nfear = "setting:daggerheart.ResourcesFear"', system=system
    )
    gm = environment.open_paired_tab()
    environment.wait_for_actor(gm, "Ana", "Alice")
    co_gm, alice = environment.open_tab("Co-GM"), environment.open_tab("Alice")
    fear = "game.settings.get('daggerheart', 'ResourcesFear')"
    edit_script = "(value) => game.settings.set('daggerheart', 'ResourcesFear', value)"
    co_gm.evaluate_script(edit_script, 4)
    gm.wait_until(lambda: run_macro_line(gm, "get table fear")["value"] == {"table": 4})
    co_gm.evaluate_script(edit_script, 99)
    co_gm.wait_until(lambda: co_gm.list_notifications() and co_gm.evaluate_script(fear) == 4)
    alice.wait_until(
        lambda: (
            run_macro_line(alice, "roll ana") and run_macro_line(alice, "get roll with")["value"] == {"roll": "fear"}
        )
    )
    alice.wait_until(f"{fear} === 5")
