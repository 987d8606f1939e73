"""Concurrent commands, clients and daemons."""

import asyncio
import json
import re
import signal
import socket
import sys
from contextlib import AsyncExitStack, suppress
from pathlib import Path

import pytest
from websockets import ConnectionClosed

from tests.support.journal_audit import (
    ADVANCE_ONE_SECOND,
    SPEND,
    are_files_synchronized,
    get_elapsed_seconds,
    get_journal_path,
    read_entries,
)
from tests.support.processes import wait_until

CLI_PROCESS_COUNT = 20
CLIENT_COUNT = 50


def collect_entry_numbers(processes):
    """Wait for `processes`, assert that all succeeded, and return the entry numbers that they printed, sorted."""
    outputs = [process.communicate(timeout=120)[0] for process in processes]
    assert [process.returncode for process in processes] == [0] * len(processes), outputs
    return sorted(int(re.match(r"\[(\d+)\]", output)[1]) for output in outputs)


def assert_applied_exactly_once(gloam, entry_numbers):
    """Assert that the campaign of `gloam` has one entry and one elapsed second for each of `entry_numbers`."""
    assert entry_numbers == list(range(2, len(entry_numbers) + 2))
    assert get_elapsed_seconds(gloam) == len(entry_numbers) == len(read_entries(get_journal_path(gloam))) - 1
    wait_until(lambda: are_files_synchronized(gloam))


@pytest.mark.parametrize("has_daemon", [False, True])
def test_twenty_concurrent_commands_are_each_applied_once(hexenstein_cli, has_daemon):
    if has_daemon:
        hexenstein_cli.start_daemon()
    assert_applied_exactly_once(
        hexenstein_cli,
        collect_entry_numbers([hexenstein_cli.start_line("advance 1s") for _ in range(CLI_PROCESS_COUNT)]),
    )


def test_commands_are_applied_once_while_a_daemon_starts_stops_and_is_killed(hexenstein_cli):
    """CLI_PROCESS_COUNT processes are kept running, by replacing those that exit, throughout all three events."""
    processes = []

    def apply_load_until(predicate):
        def poll_under_load():
            running_count = sum(process.poll() is None for process in processes)
            processes.extend(hexenstein_cli.start_line("advance 1s") for _ in range(CLI_PROCESS_COUNT - running_count))
            return predicate()

        return wait_until(poll_under_load, timeout_seconds=120)

    address_path = hexenstein_cli.root / ".gloam" / "daemon.json"
    apply_load_until(lambda: True)
    daemon = hexenstein_cli.start_line("serve --port 0")
    apply_load_until(address_path.exists)
    daemon.terminate()
    second_daemon = hexenstein_cli.start_line("serve --port 0")
    apply_load_until(lambda: daemon.poll() is not None and (address_path.exists() or second_daemon.poll() is not None))
    second_daemon.kill()
    assert_applied_exactly_once(hexenstein_cli, collect_entry_numbers(processes))


def test_one_of_concurrent_daemons_serves_and_the_others_report_its_pid(hexenstein_cli):
    processes = [hexenstein_cli.start_line("serve --port 0") for _ in range(4)]
    wait_until(lambda: sum(process.poll() is None for process in processes) == 1, timeout_seconds=60)
    (serving_process,) = (process for process in processes if process.poll() is None)
    for exited_process in set(processes) - {serving_process}:
        assert (exited_process.returncode, f"(process {serving_process.pid})" in exited_process.stdout.read()) == (
            1,
            True,
        )


class Subscriber:
    """A client that sends commands, and builds its view only from the snapshot and the updates."""

    def __init__(self, client):
        self.client, self.actors, self.table, self.entry, self.log = client, {}, None, 0, []

    async def receive_frame(self):
        """Return the next frame, after applying it to the view if it is a snapshot or an update."""
        frame = await self.client.receive_frame()
        if frame["type"] in ("snapshot", "update"):
            self.actors |= {actor["id"]: actor for actor in frame["actors"]}
            self.table, self.entry = frame["table"], frame["entry"]
            self.log += [entry["number"] for entry in frame["log"]]
        return frame

    async def exchange_frame(self, **frame):
        """Send `frame`, and return the first frame received that is not an update."""
        await self.client.socket.send(json.dumps(frame))
        while (response := await self.receive_frame())["type"] == "update":
            pass
        return response

    async def send_commands(self, client_index):
        """Subscribe, send three commands with ids prefixed by `client_index`, and return their responses."""
        await self.exchange_frame(type="subscribe")
        commands = (ADVANCE_ONE_SECOND, SPEND, ADVANCE_ONE_SECOND)
        return [
            await self.exchange_frame(type="request", id=f"{client_index}-{index}", command=command)
            for index, command in enumerate(commands)
        ]


async def test_fifty_clients_converge_on_the_same_state(hexenstein_cli):
    daemon = hexenstein_cli.start_daemon()
    async with asyncio.timeout(120), AsyncExitStack() as stack:
        *subscribers, late_subscriber = [
            Subscriber(await stack.enter_async_context(daemon.connect_client())) for _ in range(CLIENT_COUNT + 1)
        ]
        responses = await asyncio.gather(
            *(subscriber.send_commands(index) for index, subscriber in enumerate(subscribers))
        )
        # Ana had 4 Aether, and each of the 50 clients tried to spend 1.
        assert sum(spend_response["type"] == "done" for _, spend_response, _ in responses) == 4
        await late_subscriber.exchange_frame(type="subscribe")
        assert late_subscriber.entry == 1 + 2 * CLIENT_COUNT + 4
        for subscriber in subscribers:
            while subscriber.entry < late_subscriber.entry:
                await subscriber.receive_frame()
            assert (subscriber.actors, subscriber.table) == (late_subscriber.actors, late_subscriber.table)
            assert subscriber.log == list(range(subscriber.log[0], late_subscriber.entry + 1))


def connect_with_small_buffer(daemon):
    """Return a socket to `daemon` with a 4 KB receive buffer, so that unread data soon queues in the daemon."""
    client_socket = socket.socket()
    client_socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    client_socket.connect(("127.0.0.1", daemon.port))
    return client_socket


def read_resident_megabytes(daemon):
    """Return the resident set size of `daemon`, in megabytes."""
    return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{daemon.process.pid}/status").read_text())[1]) / 1024


async def test_flooding_client_does_not_starve_other_clients(hexenstein_cli):
    daemon, request_count = hexenstein_cli.start_daemon(), 1_000
    async with daemon.connect_client() as flooding_client, daemon.connect_client() as other_client:
        # Suspend the daemon, so that both clients' requests are pending when it resumes.
        daemon.process.send_signal(signal.SIGSTOP)
        for index, client in enumerate([flooding_client] * request_count + [other_client]):
            await client.socket.send(json.dumps({"type": "request", "id": str(index), "command": ADVANCE_ONE_SECOND}))
        daemon.process.send_signal(signal.SIGCONT)
        entry = (await other_client.receive_frame())["entry"]
        for _ in range(request_count):
            await flooding_client.receive_frame()
    assert entry < request_count / 2


@pytest.mark.skipif(sys.platform != "linux", reason="It reads the daemon's memory from /proc.")
async def test_stalled_clients_use_bounded_memory_and_block_neither_requests_nor_shutdown(hexenstein_cli):
    hexenstein_cli("new Wolf --npc --count 100")
    daemon = hexenstein_cli.start_daemon()
    async with (
        asyncio.timeout(120),
        daemon.connect_client() as healthy_client,
        daemon.connect_client(sock=connect_with_small_buffer(daemon), close_timeout=0) as stalled_subscriber,
        daemon.connect_client(sock=connect_with_small_buffer(daemon), close_timeout=0) as stalled_requester,
    ):
        await healthy_client.send_request({"type": "export"})
        initial_megabytes = read_resident_megabytes(daemon)
        for client in (stalled_subscriber, stalled_requester):
            client.socket.transport.pause_reading()
        for index in range(2_000):
            await stalled_requester.socket.send(
                json.dumps({"type": "request", "id": str(index), "command": {"type": "export"}})
            )
        # Each subscription queues a snapshot that is never read, until the daemon closes the connection.
        max_growth_megabytes = 0
        with pytest.raises(ConnectionClosed):
            for _ in range(5_000):
                await stalled_subscriber.socket.send(json.dumps({"type": "subscribe"}))
                assert (await healthy_client.send_request(ADVANCE_ONE_SECOND))["type"] == "done"
                max_growth_megabytes = max(max_growth_megabytes, read_resident_megabytes(daemon) - initial_megabytes)
        print(f"\nThe daemon grew by at most {max_growth_megabytes:.0f} MB")
        assert max_growth_megabytes < 64
        assert (await healthy_client.send_request(SPEND))["type"] == "done"
        daemon.process.terminate()
        with suppress(ConnectionClosed):
            await healthy_client.receive_frame()
        assert await asyncio.to_thread(daemon.process.wait, 30) == 0


@pytest.mark.skipif(sys.platform != "linux", reason="It reads the daemon's memory from /proc.")
async def test_stalled_subscribers_of_one_token_share_its_limit(hexenstein_cli):
    hexenstein_cli("new Wolf --npc --count 500")
    daemon, max_growth_megabytes = hexenstein_cli.start_daemon(), 0
    async with asyncio.timeout(120), AsyncExitStack() as stack:
        healthy_client = await stack.enter_async_context(daemon.connect_client())
        await healthy_client.exchange_frame({"type": "subscribe"})
        initial_megabytes = read_resident_megabytes(daemon)
        stalled_clients = [
            await stack.enter_async_context(
                daemon.connect_client(sock=connect_with_small_buffer(daemon), close_timeout=0)
            )
            for _ in range(4)
        ]
        for client in stalled_clients:
            client.socket.transport.pause_reading()
        with pytest.raises(ConnectionClosed):
            for client in stalled_clients * 1_000:
                await client.socket.send(json.dumps({"type": "subscribe"}))
                assert (await healthy_client.send_request({"type": "log"}))["type"] == "done"
                max_growth_megabytes = max(max_growth_megabytes, read_resident_megabytes(daemon) - initial_megabytes)
        assert max_growth_megabytes < 64
        assert (await healthy_client.send_request(SPEND))["type"] == "done"
