"""Triggers in Foundry: its clock fires them, the GM's panel lists them, and the lease holder runs their macros."""

import json

from playwright.sync_api import expect

from tests.support.foundry_environment import open_panel
from tests.support.triggers import format_trigger

DAWN = format_trigger("zqxdawn", on="sunrise", run=["spend ana 1 aether"], macro="Open the shops")
#: It posts Ana's Aether as the tab has it when the macro runs.
MACRO_SOURCE = """const { view } = JSON.parse(game.actors.getName("Ana").getFlag("gloaming", "state"));
await ChatMessage.create({ content: `Shops: ${view.meters[0].value}` });"""


def add_macro(world, **data):
    """Create the macro of DAWN in `world`, with `data` in place of its defaults. Return its UUID."""
    return world.create_document("Macro", {"name": "Open the shops", "command": MACRO_SOURCE} | data)


def list_macro_messages(world):
    """Return the content of each chat message that the macro has posted in `world`."""
    return [message["content"] for message in world.list_documents("ChatMessage") if not message["flags"]]


def test_world_time_fires_a_trigger_and_its_macro_runs_once(hexenstein):
    environment = hexenstein(settings=DAWN)
    world = environment.world
    add_macro(world)
    gm, co_gm, player = (
        environment.open_paired_tab(),
        environment.open_paired_tab("Co-GM"),
        environment.open_tab("Alice"),
    )
    ana = environment.wait_for_actor(gm, "Ana")
    environment.flush_writes(gm)
    expect(open_panel(gm)).to_contain_text("zqxdawn")
    co_gm.evaluate_script("game.time.advance(7 * 3600)")
    gm.wait_until(lambda: list_macro_messages(world))
    assert environment.get_meter_value(ana, "aether") == 3
    environment.restart_daemon()
    environment.flush_writes(gm)
    gm.close()
    environment.flush_writes(co_gm)
    assert list_macro_messages(world) == ["Shops: 3"]
    assert "zqxdawn" not in json.dumps([player.list_frames(), world.create_snapshot()])

    co_gm.close()
    environment.run_script("advance 1d")
    environment.gloam("advance 1d")
    environment.gloam("undo")
    environment.restart_daemon()
    environment.flush_writes(environment.open_tab("GM"))
    assert list_macro_messages(world) == ["Shops: 3", "Shops: 2"]


def test_a_macro_that_is_missing_ambiguous_or_a_players_does_not_run(hexenstein):
    environment = hexenstein(settings=DAWN.replace("spend ana 1", "refresh ana"))
    assert "no Foundry world is paired" in environment.gloam("advance 1d --json")
    world, gm = environment.world, environment.open_paired_tab()
    alice = world.get_user_id("Alice")
    for macros, expected in (
        ([], "no macro with exactly that name"),
        ([{}, {}], "several macros have that name"),
        ([{"author": alice}], "a player wrote it or owns it"),
        ([{"ownership": {alice: 3}}], "a player wrote it or owns it"),
        ([{"_stats": {"lastModifiedBy": alice}}], "a player wrote it or owns it"),
    ):
        uuids = [add_macro(world, **data) for data in macros]
        environment.flush_writes(gm)
        number = json.loads(environment.gloam("advance 1d --json"))["entry"]
        environment.wait_until_synced(gm)
        (warning,) = json.loads(environment.gloam("status --json"))["warnings"]
        assert warning.startswith(f"[{number}] Trigger zqxdawn: ") and expected in warning
        for uuid in uuids:
            world.delete_document(uuid)
    assert (list_macro_messages(world), len(gm.list_notifications())) == ([], 5)
