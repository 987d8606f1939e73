"""Kills the daemon at random times under load. GLOAM_KILLS=500 runs the full test, and GLOAM_SEED sets the seed."""

import json
import os
import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import count
from random import Random
from threading import Event

import msgspec
import pytest
from websockets import WebSocketException
from websockets.sync.client import connect

from gloaming.campaign.campaign import Campaign
from gloaming.engine.execution.inputs import GM
from gloaming.engine.rows import TableState
from gloaming.engine.verb import CommandEnvelope
from gloaming.rulesets import load_game
from gloaming.workspace.registry import get_campaign_verbs
from tests.support.journal_audit import (
    ADVANCE_ONE_SECOND,
    NOON,
    are_files_synchronized,
    get_elapsed_seconds,
    get_journal_path,
    list_backups,
    read_entries,
    read_history_hashes,
)
from tests.support.on_disk_campaign import OnDiskCampaign
from tests.support.processes import wait_until
from tests.support.webhook import serve_webhook

KILL_COUNT = int(os.environ.get("GLOAM_KILLS", "6"))
SEED = int(os.environ.get("GLOAM_SEED", "1"))
CLIENT_COUNT = 4
PULSE_SECONDS = 7
#: Each firing adds a point to one of Bo's meters, so their values count the firings that stand.
TRIGGERS = f"""
[meters]
pulses = {{ max = 1_000_000, start = 0 }}
alerts = {{ max = 1_000_000, start = 0 }}

[triggers]
pulse = {{ on = "every:{PULSE_SECONDS}s", run = ["set bo pulses +1"] }}
alert = {{ on = "empty:aether", who = "ana", run = ["set bo alerts +1"], notify = "staff" }}
wrap = {{ on = "session", macro = "Count" }}
"""


class LoadGenerator:
    """Clients that retry each request, with the same id, until it gets a response."""

    def __init__(self, foundry_environment):
        self.foundry_environment = foundry_environment
        self.running, self.response_received, self.stopped = Event(), Event(), Event()
        #: The command and its response, by request id.
        self.responses = {}
        #: The time at which the connection first failed before a response, by request id.
        self.disconnect_times = {}

    def run_client(self, client_index):
        """Send random commands as client `client_index` until `stopped` is set. Resend 5% to check idempotency."""
        random, last_advance_entry = Random(f"{SEED} {client_index}"), None
        with ExitStack() as stack:
            client = RetryingClient(self, stack)
            for number in count():
                self.running.wait()
                if self.stopped.is_set():
                    return
                request_id, command = (
                    f"{client_index}-{number}",
                    self._choose_command(random, f"{client_index} {number}", last_advance_entry),
                )
                response = client.send_request(request_id, command)
                assert response["type"] == "done", response
                self.responses[request_id] = command, response
                self.response_received.set()
                last_advance_entry = response["entry"] if command == ADVANCE_ONE_SECOND else None
                if random.random() < 0.05:
                    request_id = f"{client_index}-{random.randint(0, number)}"
                    command, first_response = self.responses[request_id]
                    assert (
                        first_response["entry"] is None
                        or client.send_request(request_id, command)["entry"] == first_response["entry"]
                    )

    def _choose_command(self, random, name, last_advance_entry):
        """Return a random command. `name` makes a new actor's name unique, and an undo targets `last_advance_entry`."""
        sample = random.random()
        if sample < 0.01:
            return {"type": "new", "name": f"Wolf {name}x", "npc": True}
        if sample < 0.012:
            return {"type": "end", "boundary": "session"}
        if sample < 0.1 and last_advance_entry:
            return {"type": "undo", "entries": [last_advance_entry]}
        if sample < 0.5:
            who, value = random.choice(["ana", "bo"]), str(random.randint(0, 4))
            return {"type": "set", "who": who, "field": "aether", "value": value}
        return ADVANCE_ONE_SECOND

    def count_commands(self, verb):
        """Return the number of acknowledged commands of type `verb`."""
        return sum(command["type"] == verb for command, _ in self.responses.values())


class RetryingClient:
    """A connection that reconnects to the current daemon after each failure."""

    def __init__(self, load, stack):
        self.load, self.stack, self.socket = load, stack, None

    def send_request(self, request_id, command):
        """Send `command` with `request_id`, retrying for up to 120 s, and return the response."""
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline:
            try:
                socket = self.socket = self.socket or self._connect_to_daemon()
                socket.send(json.dumps({"type": "request", "id": request_id, "command": command}))
                return json.loads(socket.recv(60))
            except OSError, WebSocketException:
                if self.socket:
                    self.load.disconnect_times.setdefault(request_id, time.time())
                self.socket = None
                self.stack.close()
                time.sleep(0.02)
        raise AssertionError(f"Timed out after 120 s waiting for the response to request {request_id}")

    def _connect_to_daemon(self):
        """Return an authenticated socket. Raise ConnectionError if the daemon has exited or rejects the hello."""
        daemon = self.load.foundry_environment.daemon
        if daemon.process.poll() is not None:
            raise ConnectionError
        socket = self.stack.enter_context(connect(daemon.url, proxy=None, close_timeout=0))
        socket.send(json.dumps({"type": "hello", "protocol": 1, "token": daemon.token}))
        if json.loads(socket.recv(60))["type"] != "welcome":
            raise ConnectionError
        return socket


def kill_daemon_repeatedly(foundry_environment, load, random):
    """Kill and restart the daemon KILL_COUNT times: mostly under `load`, sometimes while it is idle and writing files,
    and sometimes during start-up.
    """
    gloam, startup_seconds, kill_count = foundry_environment.gloam, 1.0, 0
    while kill_count < KILL_COUNT:
        load.response_received.clear()
        load.running.set()
        assert load.response_received.wait(60), foundry_environment.daemon.read_output()
        time.sleep(random.uniform(0, 0.3))
        if random.random() < 0.25:
            load.running.clear()
            time.sleep(random.uniform(0.2, 0.45))
        assert foundry_environment.daemon.process.poll() is None, foundry_environment.daemon.read_output()
        foundry_environment.daemon.kill()
        kill_count += 1
        if kill_count < KILL_COUNT and random.random() < 0.1:
            with gloam.start_line(f"serve --port {foundry_environment.daemon.port}") as starting_process:
                time.sleep(startup_seconds * random.uniform(0.7, 1))
                starting_process.kill()
            kill_count += 1
        started_at = time.monotonic()
        foundry_environment.daemon = gloam.start_daemon(foundry_environment.daemon.port)
        startup_seconds = time.monotonic() - started_at


@pytest.fixture
def webhook(foundry_environment):
    """The destination of TRIGGERS, which are added to the campaign. Their macro counts its runs in the tab."""
    gloam = foundry_environment.gloam
    foundry_environment.world.create_document("Macro", {"name": "Count", "command": "globalThis.runCount += 1"})
    with (gloam.root / "gloam.toml").open("a", encoding="utf-8") as file:
        file.write(TRIGGERS)
    wait_until(lambda: json.loads(gloam("triggers --json"))["value"])
    with serve_webhook() as server:
        gloam(f"notify add staff {server.url}")
        yield server


def count_alerts(entries):
    """Return how often the commands of `entries` took Ana's Aether to 0."""
    commands = (entry["order"]["command"] for entry in entries)
    # A `set` that changes nothing makes no entry.
    return sum((command.get("who"), command.get("value")) == ("ana", "0") for command in commands)


def test_no_acknowledged_command_is_lost_or_applied_twice(foundry_environment, webhook):
    gloam, gm_tab, load = (
        foundry_environment.gloam,
        foundry_environment.open_paired_tab(),
        LoadGenerator(foundry_environment),
    )
    actors = {name: foundry_environment.wait_for_actor(gm_tab, name) for name in ("Ana", "Bo")}
    gm_tab.evaluate_script("globalThis.runCount = 0")
    initial_entry_count, initial_seconds = len(read_entries(get_journal_path(gloam))), get_elapsed_seconds(gloam)
    with ThreadPoolExecutor(CLIENT_COUNT) as pool:
        futures = [pool.submit(load.run_client, index) for index in range(CLIENT_COUNT)]
        try:
            kill_daemon_repeatedly(foundry_environment, load, Random(SEED))
        finally:
            load.stopped.set()
            load.running.set()
        for future in futures:
            future.result()

    entries = read_entries(get_journal_path(gloam))
    entry_numbers = {entry["request"]: entry["number"] for entry in entries[initial_entry_count:]}
    assert entry_numbers == {
        request_id: response["entry"] for request_id, (_, response) in load.responses.items() if response["entry"]
    }
    expected_seconds = initial_seconds + load.count_commands("advance") - load.count_commands("undo")
    assert get_elapsed_seconds(gloam) == expected_seconds > initial_seconds
    assert len(json.loads(gloam("export"))["actors"]) == 2 + load.count_commands("new")

    pulse_count = (NOON + expected_seconds) // PULSE_SECONDS - (NOON + initial_seconds) // PULSE_SECONDS
    alert_count = count_alerts(entries)
    assert (gloam("get bo pulses"), gloam("get bo alerts")) == (str(pulse_count), str(alert_count))
    wait_until(lambda: len(set(webhook.messages)) >= alert_count, timeout_seconds=120)
    alert_numbers = [int(re.search(r"→(\d+)", message)[1]) for message in webhook.messages]
    # Only the notification that was in flight at a kill may be repeated.
    assert list(dict.fromkeys(alert_numbers)) == list(range(1, alert_count + 1))
    assert 0 < len(alert_numbers) <= alert_count + KILL_COUNT

    wait_until(lambda: are_files_synchronized(gloam), timeout_seconds=60)
    assert json.loads(gloam("status --json"))["warnings"] == []
    assert sorted(read_history_hashes(gloam.root)) == sorted(entry["hash"] for entry in entries)
    clone = OnDiskCampaign(gloam.root).clone_campaign(gloam.root.with_name("clone"))
    assert (clone.count_entries(), clone.get_warning_text()) == (len(entries), "")
    assert json.loads(msgspec.json.encode(clone.export_actors())) == json.loads(gloam("export"))
    for name, uuid in actors.items():
        aether = int(gloam(f"get {name} aether"))
        wait_until(
            lambda uuid=uuid, aether=aether: foundry_environment.get_meter_value(uuid, "aether") == aether,
            timeout_seconds=60,
        )
    wait_until(lambda: foundry_environment.world.time == NOON + expected_seconds, timeout_seconds=60)
    card_numbers = [card["number"] for card in foundry_environment.list_card_entries()]
    assert len(card_numbers) == len(set(card_numbers))
    for backup in list_backups(gloam):
        assert read_entries(backup["path"]) == entries[: backup["entry"]]
    assert not any("Traceback" in daemon.read_output() for daemon in gloam.daemons)
    foundry_environment.flush_writes(gm_tab)
    foundry_environment.wait_until_synced(gm_tab)
    assert gm_tab.evaluate_script("globalThis.runCount") == load.count_commands("end") + 1

    committed_count = sum(
        entries[entry_numbers[request_id] - 1]["inputs"]["at"] < disconnected_at
        for request_id, disconnected_at in load.disconnect_times.items()
        if request_id in entry_numbers
    )
    print(
        f"\n{KILL_COUNT} kills, {len(load.responses):,} commands answered, {len(entry_numbers):,} entries, "
        f"{len(load.disconnect_times):,} resent, "
        f"of which {committed_count} had already been committed; {len(card_numbers):,} chat cards; "
        f"{pulse_count + alert_count:,} firings, {alert_count:,} notifications, "
        f"{len(alert_numbers) - alert_count} of them repeated"
    )


def test_undo_reverts_an_advance_after_foundry_reconnects():
    campaign = Campaign(load_game("hexenstein"), get_campaign_verbs(load_game("hexenstein")))
    campaign.execute_command(CommandEnvelope(command=ADVANCE_ONE_SECOND), GM)
    # Foundry reconnects and reports the same time that the daemon last wrote to it.
    campaign.clock = NOON + 1
    campaign.execute_command(CommandEnvelope(command={"type": "new", "name": "Ana"}), GM)
    campaign.execute_command(CommandEnvelope(command={"type": "undo", "entries": [1]}), GM)
    assert campaign.state.entities[TableState.id].now == NOON
