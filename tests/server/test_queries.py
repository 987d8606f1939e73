"""Queries run beside commands, each on the state at which it arrived."""

import asyncio
import json
from contextlib import closing

import pytest

from gloaming.campaign.replica import Replica
from gloaming.engine import limits
from gloaming.engine.execution.inputs import GM
from gloaming.engine.verb import CommandEnvelope
from tests.support.fake_tab import ServedCampaign, build_player
from tests.support.journal_audit import ADVANCE_ONE_SECOND, SPEND
from tests.support.on_disk_campaign import OnDiskCampaign

#: The slowest query of a small campaign, which takes about a thousand times as long as a command.
SLOW_QUERY = {"type": "odds", "who": "ana", "dice": "50d10kh49-50d10"}
GET_AETHER = {"type": "get", "who": "ana", "field": "aether"}


def execute_command(campaign, command):
    """Execute `command` in `campaign` as the GM, and return its value."""
    return campaign.execute_command(CommandEnvelope(command=command), GM).play.value


def query_capture(replica):
    """Return Ana's Aether and the entry numbers of the log, as `replica` has captured them."""
    with replica.open_capture():
        log = execute_command(replica, {"type": "log"})
        return execute_command(replica, GET_AETHER)["Ana"], [entry.number for entry in log if not entry.undone]


@pytest.mark.parametrize("new_actor_count", [1, 1_000])
def test_replica_is_isolated_from_later_commits_until_its_next_capture(tmp_path, new_actor_count):
    harness = OnDiskCampaign(tmp_path / "campaign", "hexenstein")
    harness.run_line("new Ana --aether 4", "spend ana 1 aether")
    with harness.open_campaign() as campaign:
        replica = Replica(campaign)
        replica.capture_source(campaign.journal.open_reader())
        # Creating and removing many actors makes the replica discard the changes that it has missed.
        for line in ("undo 2", *[f"new Wolf --npc --count {new_actor_count}", "remove npcs"] * 2, "spend ana 3 aether"):
            execute_command(campaign, harness.parse_line(line).command)
        campaign.journal.flush_indexes()
        assert query_capture(replica) == (3, [1, 2])
        replica.capture_source(campaign.journal.open_reader())
        assert query_capture(replica) == (1, [1, 3, 4, 5, 6, 7, 8])
        assert replica.state.entities == campaign.state.entities


async def test_query_sees_every_command_that_was_answered_before_it(hexenstein_cli):
    daemon = hexenstein_cli.start_daemon()
    async with daemon.connect_client() as command_client, daemon.connect_client() as query_client:
        for expected_aether in (3, 2, 1, 0):
            number = (await command_client.send_request(SPEND))["entry"]
            assert (await query_client.send_request(GET_AETHER))["value"] == {"Ana": expected_aether}
            assert (await query_client.send_request({"type": "log"}))["value"][-1]["number"] == number


async def test_commands_are_answered_during_another_clients_query(gloam):
    gloam("init custom")
    gloam("new Ana")
    daemon = gloam.start_daemon()
    async with daemon.connect_client() as command_client, daemon.connect_client() as query_client:
        await query_client.socket.send(json.dumps({"type": "request", "id": "slow", "command": SLOW_QUERY}))
        query_task = asyncio.create_task(query_client.receive_frame())
        for _ in range(3):
            assert (await command_client.send_request(ADVANCE_ONE_SECOND))["type"] == "done"
        assert not query_task.done()
        assert (await query_task)["type"] == "done"


def test_players_query_in_foundry_does_not_delay_the_gms_command(gloam):
    with closing(ServedCampaign(gloam, "custom", "new Ana")) as campaign:
        tab = campaign.connect_tab()
        tab.send_frame("ask", id="slow", order={"command": SLOW_QUERY}, user=build_player())
        tab.send_frame("ask", id="command", line="advance 1s")
        responses = (frame for frame in iter(tab.receive_frame, None) if "id" in frame)
        assert [(frame["id"], frame["type"]) for frame in (next(responses), next(responses))] == [
            ("command", "done"),
            ("slow", "done"),
        ]


def test_gms_query_does_not_wait_for_those_of_players(gloam):
    with closing(ServedCampaign(gloam, "custom", "new Ana")) as campaign:
        tab = campaign.connect_tab()
        for name in ("alice", "bob", "carol"):
            tab.send_frame("ask", id=name, order={"command": SLOW_QUERY}, user=build_player() | {"id": name})
        tab.send_frame("ask", id="gm", line="log")
        assert next(frame["id"] for frame in iter(tab.receive_frame, None) if "id" in frame) == "gm"


def test_waiting_queries_are_limited_and_are_discarded_when_the_daemon_stops(gloam):
    with closing(ServedCampaign(gloam, "custom", "new Ana")) as campaign:
        tab = campaign.connect_tab()
        tab.send_frame("ask", id="slow", order={"command": SLOW_QUERY}, user=build_player())
        for index in range(limits.PLAYER_QUERIES):
            tab.send_frame("ask", id=f"log-{index}", line="log", user=build_player())
        refusal = next(frame for frame in iter(tab.receive_frame, None) if "id" in frame)
        assert (refusal["id"], refusal["code"]) == (f"log-{index}", "too-fast")
        campaign.daemon.process.terminate()
        assert (campaign.daemon.process.wait(30), "Traceback" in campaign.daemon.read_output()) == (0, False)
