"""Notifications: their text, and their way from the outbox to a webhook that accepts, fails or hangs."""

import json
from contextlib import closing

import apprise
import pytest

from gloaming.engine import limits
from gloaming.notifications import sender
from gloaming.notifications.transport import escape_text
from gloaming.storage.journal.journal import Journal
from gloaming.storage.locks import is_lock_held
from gloaming.storage.paths import CampaignPaths
from tests.support.in_memory_campaign import InMemoryCampaign
from tests.support.on_disk_campaign import OnDiskCampaign
from tests.support.processes import wait_until
from tests.support.triggers import format_trigger
from tests.support.webhook import URL_SECRET, serve_webhook

MEDIC = format_trigger("medic", on="gained:unstable", run=["hit event:who 1 psyche"], notify="staff")
BO_FALLS = "Bo is now Unstable.\nBo loses 1 Psyche (1→0) and is now Drain."


def list_texts(harness):
    """Return the text of each notification in the outbox of `harness`."""
    with harness.open_campaign() as campaign:
        return [delivery.text for delivery in campaign.journal.outbox.list_deliveries("notify")]


def create_campaign(settings):
    """Return an in-memory campaign with a PC, a revealed NPC and an unrevealed NPC, and the TOML `settings`."""
    harness = InMemoryCampaign(
        "hexenstein", "new Bo --vitality 2 --psyche 1", "new Wolf --like bo --npc", "new Lurker --like wolf"
    )
    harness.run_line("set wolf seen yes")
    harness.apply_settings(f"[conditions.cursed]\n{settings}")
    return harness


@pytest.fixture
def webhook(hexenstein_cli):
    """A webhook that is the destination `staff` of the trigger MEDIC."""
    with (hexenstein_cli.root / "gloam.toml").open("a", encoding="utf-8") as file:
        file.write(MEDIC)
    with serve_webhook() as server:
        assert "Added staff (JSON)" in hexenstein_cli("notify add staff -", stdin=server.url)
        yield server
        hexenstein_cli("notify remove staff")
    lock = sender.create_sender_lock(CampaignPaths(hexenstein_cli.root))
    wait_until(lambda: hexenstein_cli.daemons or not is_lock_held(lock))


def get_warning_text(gloam):
    """Return the warnings of the campaign of `gloam` as one string."""
    return " ".join(json.loads(gloam("status --json"))["warnings"])


def test_text_is_the_tables_view_and_a_secret_cause_sends_none():
    harness = create_campaign(
        MEDIC
        + format_trigger("curse", on="gained:cursed", notify="staff")
        + format_trigger("dry", on="empty:psyche", who="npcs", notify="staff")
    )
    for line in ("hit lurker,not:bo 9 --dry-run", "set lurker vitality 0", "apply bo cursed --secret"):
        harness.run_line(line)
    assert (harness.get_field("lurker", "psyche"), list_texts(harness)) == ("0", [])
    harness.run_line("hit all 2")
    assert list_texts(harness) == [BO_FALLS.replace("Bo is", "Bo and Wolf are") + "\nWolf is now Drain."]


def test_corrections_and_replays_add_no_notification():
    harness = create_campaign(MEDIC)
    number = harness.run_line("hit bo 1").entry
    for line in (f"amend {number} hit bo 2", "undo", "redo", "replay --house death_count=1m"):
        harness.run_line(line)
    assert (harness.get_field("bo", "psyche"), list_texts(harness)) == ("0", [])


def test_a_long_jump_sends_the_latest_firings_and_counts_the_rest():
    harness = create_campaign(format_trigger("dawn", on="sunrise", notify="staff"))
    harness.run_line("advance 30d")
    texts = list_texts(harness)
    assert (len(texts), texts[-1]) == (limits.DELIVERIES, "Sunrise, day 31 06:00.")
    assert texts[0] == "Sunrise, day 12 06:00.\nThis follows 10 earlier occurrences with no notification."


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("json://127.0.0.1/hook", "@\u200beveryone <@\u200b1> <\u200b!here> **Bo** [a](b)"),
        (
            f"discord://{'1' * 18}/{'a' * 64}",
            "@\u200beveryone \\<@\u200b1\\> \\<\u200b!here\\> \\*\\*Bo\\*\\* \\[a\\](b)",
        ),
    ],
)
def test_names_mention_nobody_and_are_not_markup(url, expected):
    assert escape_text(apprise.Apprise.instantiate(url), "@everyone <@1> <!here> **Bo** [a](b)") == expected


def test_with_no_daemon_a_detached_process_sends_and_retries(hexenstein_cli, webhook):
    webhook.mode = "fail"
    hexenstein_cli("hit bo 2")
    wait_until(lambda: "1 notification waits for 'staff': JSON did not accept it" in get_warning_text(hexenstein_cli))
    assert "The test of staff failed" in hexenstein_cli.run_failing("notify test staff")
    webhook.mode = "accept"
    wait_until(lambda: get_warning_text(hexenstein_cli) == "")
    assert webhook.messages == [BO_FALLS]
    listing = hexenstein_cli("notify list --json")
    assert json.loads(listing) == [{"name": "staff", "service": "JSON", "triggers": ["medic"]}]
    files = [path for path in hexenstein_cli.root.rglob("*") if path.is_file()]
    assert [path.name for path in files if URL_SECRET.encode() in path.read_bytes()] == ["destinations.json"]


def test_a_destination_that_hangs_delays_nothing_and_a_kill_loses_nothing(hexenstein_cli, webhook):
    with (hexenstein_cli.root / "gloam.toml").open("a", encoding="utf-8") as file:
        file.write(format_trigger("wrap", on="scene", notify="players"))
    with serve_webhook() as other_webhook:
        hexenstein_cli(f"notify add players {other_webhook.url}")
        # A timeout far beyond the test's, so that only a kill ends the attempt.
        hexenstein_cli(f"notify add staff {webhook.url}?rto=600")
        webhook.mode, daemon = "hang", hexenstein_cli.start_daemon()
        hexenstein_cli("hit bo 2")
        wait_until(lambda: webhook.attempts)
        hexenstein_cli("end scene")
        wait_until(lambda: other_webhook.messages == ["The scene ends."])
    daemon.kill()
    webhook.mode = "accept"
    hexenstein_cli.start_daemon()
    wait_until(lambda: webhook.messages == [BO_FALLS])
    assert not any(URL_SECRET in process.read_output() for process in hexenstein_cli.daemons)


def test_a_missing_destination_is_reported_and_gets_what_was_not_undone(hexenstein_cli, webhook):
    hexenstein_cli("notify remove staff")
    hexenstein_cli.start_daemon()
    (warning,) = json.loads(hexenstein_cli("hit ana 9 --json"))["warnings"]
    assert warning.startswith("1 notification waits for 'staff': this machine has no such destination.")
    hexenstein_cli("undo")
    hexenstein_cli("hit bo 2")
    hexenstein_cli(f"notify add staff {webhook.url}")
    assert wait_until(lambda: webhook.messages) == [BO_FALLS]
    assert get_warning_text(hexenstein_cli) == ""


def test_an_old_notification_is_dropped_and_a_recovery_restores_none(hexenstein_cli, monkeypatch):
    with (hexenstein_cli.root / "gloam.toml").open("a", encoding="utf-8") as file:
        file.write(MEDIC)
    hexenstein_cli("hit bo 2")
    hexenstein_cli("backup")
    campaign = OnDiskCampaign(hexenstein_cli.root)
    assert list_texts(campaign) == [BO_FALLS]
    monkeypatch.setattr(sender, "EXPIRY_SECONDS", 0)
    with closing(Journal(campaign.paths.journal, campaign.game)) as journal:
        assert sender.list_next_deliveries(journal, campaign.paths) == []
    assert list_texts(campaign) == []
    campaign.paths.journal.write_bytes(b"damaged" * 1_000)
    hexenstein_cli("restore")
    assert (campaign.get_field("bo", "unstable"), list_texts(campaign)) == ("1", [])


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("notify add Staff! json://127.0.0.1", "lower-case letters"),
        ("notify add staff nonsense", "not a URL that apprise can send to"),
        ("notify test staff", "There is no destination called 'staff'"),
        ("notify remove staff", "There is no destination called 'staff'"),
    ],
)
def test_invalid_notify_command_names_its_cause(gloam, line, expected):
    OnDiskCampaign(gloam.root, "pairs")
    assert expected in gloam.run_failing(line)
