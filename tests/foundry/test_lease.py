"""Lease liveness, request expiry, and the report of `gloam doctor` on a stalled tab."""

import time

from gloaming.engine.limits import LEASE_SECONDS
from tests.support.doctor import run_doctor
from tests.support.fake_tab import CO_GM, GM, build_actor, build_player
from tests.support.processes import wait_until


def wait_for_lease(tab):
    """Poll until `tab` holds the lease."""
    wait_until(
        lambda: time.sleep(0.2) or tab.process_pending_frames() or tab.sync_status["lease"],
        timeout_seconds=4 * LEASE_SECONDS,
    )


def test_holder_that_answers_pings_but_not_syncs_is_reported_and_loses_the_lease(hexenstein):
    served_campaign = hexenstein()
    holder, standby = served_campaign.connect_tab(), served_campaign.connect_tab(user=CO_GM)
    started_at = time.monotonic()
    entry_number = standby.run_line("spend ana 1 aether")["entry"]
    holder.send_frame("synced", entry=entry_number - 1)

    checks = run_doctor(served_campaign.gloam)
    assert (checks["lease"]["state"], checks["actors"]["state"]) == ("broken", "unknown")
    assert f"acknowledged entry {entry_number - 1}, and the latest is {entry_number}" in checks["lease"]["text"]
    wait_for_lease(standby)
    assert time.monotonic() - started_at >= LEASE_SECONDS
    assert standby.sync_status["tabs"] == ["Cole"]


def test_snapshot_request_times_out_and_doctor_names_the_stalled_user(hexenstein):
    served_campaign = hexenstein()
    served_campaign.open_connection(foundry={"world": "mill", "user": GM})

    def list_tabs():
        """Wait 0.5 s, and return the users of the connected tabs."""
        time.sleep(0.5)
        return served_campaign.connect_cli().send_request("inspect")["value"]["tabs"]

    assert list_tabs() == ["Gwen"]
    wait_until(lambda: not list_tabs(), timeout_seconds=4 * LEASE_SECONDS)
    assert "Gwen's tab stopped responding" in run_doctor(served_campaign.gloam)["lease"]["text"]


def test_doctor_detects_a_stalled_tab_without_a_new_entry(hexenstein):
    served_campaign = hexenstein()
    served_campaign.connect_tab()
    assert "Gwen's tab is not responding" in run_doctor(served_campaign.gloam)["lease"]["text"]


def test_expired_request_is_rejected_unless_it_already_has_a_stored_response(hexenstein):
    tab = hexenstein().connect_tab(build_actor("Ana"))
    tab.link_actor("Ana")
    request = {"line": "spend ana 1 aether", "user": build_player("Actor.Ana")}
    assert tab.send_and_sync("ask", id="late", expires_at=time.time() - 1, **request)["code"] == "expired"
    response = tab.send_and_sync("ask", id="prompt", expires_at=time.time() + 60, **request)
    assert tab.send_and_sync("ask", id="prompt", expires_at=time.time() - 1, **request) == response
    assert tab.get_field("ana aether") == 3


def test_acknowledged_card_is_not_posted_again_after_a_kill(hexenstein):
    served_campaign = hexenstein()
    served_campaign.connect_tab().run_line("spend ana 1 aether")
    served_campaign.restart_daemon()
    messages = served_campaign.connect_tab().sync_frames[0]["messages"]
    assert messages
    assert not any(message.get("post") for message in messages)


def test_additional_token_connects_to_the_same_world_from_its_own_origin(hexenstein):
    served_campaign = hexenstein()
    first = served_campaign.connect_tab()
    served_campaign.issue_token(keep_existing=True)
    hello = {"foundry": {"world": "mill", "user": CO_GM}}
    assert (
        served_campaign.open_connection(foundry={"world": "copy", "user": CO_GM}).handshake_response["code"]
        == "wrong-world"
    )
    assert served_campaign.open_connection("http://gm-laptop:30000", **hello).handshake_response["type"] == "welcome"
    assert served_campaign.open_connection(**hello).handshake_response["code"] == "wrong-world"
    first.process_pending_frames()
    assert (first.sync_status["tabs"], first.sync_status["lease"]) == (["Gwen", "Cole"], True)
