"""A lease holder whose JavaScript is paused, and a tab whose pairing is replaced."""

from playwright.sync_api import expect

from gloaming.engine.limits import LEASE_SECONDS
from tests.support.doctor import run_doctor
from tests.support.fake_foundry.foundry import GLOAMING_SYSTEM
from tests.support.foundry_environment import API, open_sheet, pair_tab, run_macro_line
from tests.support.processes import wait_until

AETHER = "system.meters.aether.value"


def pause_javascript(tab):
    """Pause the page in the debugger, and return the function that resumes it."""
    session = tab.page.context.new_cdp_session(tab.page)
    session.send("Debugger.enable")
    session.send("Debugger.pause")
    return lambda: session.send("Debugger.disable")


def wait_for_holder(environment, tab, user):
    """Wait in `tab` until a tab of `user` holds the lease."""
    wait_until(
        lambda: tab.page.wait_for_timeout(200) or environment.inspect_sync()["tabs"][:1] == [user], 4 * LEASE_SECONDS
    )


def test_paused_holder_loses_the_lease_and_applies_and_writes_nothing_on_resuming(hexenstein):
    environment = hexenstein(system=GLOAMING_SYSTEM)
    world, gm = environment.world, environment.open_paired_tab()
    ana = environment.wait_for_actor(gm, "Ana", "Alice")
    co_gm, alice = environment.open_paired_tab("Co-GM"), environment.open_tab("Alice")
    run_macro_line(alice, "status")
    resume_javascript = pause_javascript(gm)

    environment.run_script("spend ana 1 aether\nadvance 1m")
    assert "not responding" in run_doctor(environment.gloam)["lease"]["text"]
    assert alice.evaluate_script(f"{API}.run('spend ana 2 void')")["code"] == "unanswered"
    wait_for_holder(environment, co_gm, "Co-GM")
    assert run_macro_line(alice, "rest ana short")["type"] == "done"
    environment.wait_until_synced(co_gm)
    assert (world.get_document(ana, AETHER), world.time) == (4, 120)

    world.writes.clear()
    resume_javascript()
    gm.wait_until(lambda: environment.inspect_sync()["tabs"] == ["Co-GM", "GM"])
    run_macro_line(gm, "status")
    assert (world.writes, environment.gloam("get ana void"), gm.list_notifications()) == ([], "2", [])


def test_timed_out_request_is_not_applied_if_the_holder_resumes_with_its_lease(hexenstein):
    environment = hexenstein()
    gm = environment.open_paired_tab()
    environment.wait_for_actor(gm, "Ana", "Alice")
    alice = environment.open_tab("Alice")
    run_macro_line(alice, "status")
    environment.wait_until_synced(gm)
    resume_javascript = pause_javascript(gm)
    assert alice.evaluate_script(f"{API}.run('spend ana 2 void')")["code"] == "unanswered"
    resume_javascript()
    alice.wait_until(lambda: '"expired"' in str(alice.list_frames()))
    assert run_macro_line(alice, "get ana void")["value"] == {"Ana": 2}


def test_player_request_timeout_is_enough_to_transfer_the_lease(hexenstein):
    environment = hexenstein()
    gm = environment.open_paired_tab()
    co_gm, alice = environment.open_paired_tab("Co-GM"), environment.open_tab("Alice")
    run_macro_line(alice, "status")
    environment.wait_until_synced(gm)
    resume_javascript = pause_javascript(gm)
    assert alice.evaluate_script(f"{API}.run('status')")["code"] == "unanswered"
    wait_for_holder(environment, co_gm, "Co-GM")
    resume_javascript()
    assert run_macro_line(alice, "status")["type"] == "done"


def test_added_pairing_keeps_the_first_and_a_replaced_pairing_is_reported_to_every_user(hexenstein):
    environment = hexenstein()
    gm = environment.open_paired_tab()
    ana = environment.wait_for_actor(gm, "Ana", "Alice")
    window = pair_tab(environment.open_tab("Co-GM"), environment.gloam("pair --add"))
    expect(window.get_by_role("status")).to_contain_text("Connected")
    assert environment.inspect_sync()["tabs"] == ["GM", "Co-GM"]

    alice = environment.open_tab("Alice")
    alice_sheet = open_sheet(alice, ana)
    run_macro_line(alice, "status")
    environment.gloam("pair")
    assert "replaced by a later `gloam pair`" in gm.wait_until(gm.list_notifications)[-1][1]
    expect(alice_sheet).to_contain_text("no longer accepts the pairing")
    alice.reload_page()
    expect(open_sheet(alice, ana)).to_contain_text("no longer accepts the pairing")
