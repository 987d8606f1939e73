"""The limits of a socket drop stalled clients, and keep healthy ones."""

import asyncio

import pytest
from websockets.asyncio.client import connect
from websockets.asyncio.server import serve

from gloaming.engine import limits
from gloaming.engine.execution.inputs import GM
from gloaming.server import client_socket
from gloaming.server.client_socket import SERVE_OPTIONS, broadcast_frame

PING_SECONDS = 0.1


@pytest.fixture
async def connect_pair():
    """A function that connects to a server which reads nothing, and returns the client's socket and the server's."""
    server_sockets, clients = asyncio.Queue(), []

    async def handle_connection(socket):
        socket.apply_limits(GM)
        server_sockets.put_nowait(socket)
        await socket.wait_closed()

    async def connect_pair():
        url = f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        clients.append(await connect(url, proxy=None, max_size=None))
        return clients[-1], await server_sockets.get()

    async with asyncio.timeout(60), serve(handle_connection, "127.0.0.1", 0, **SERVE_OPTIONS) as server:
        yield connect_pair
        for client in clients:
            client.transport.abort()


async def test_ping_times_out_unless_the_pong_is_behind_unread_requests(connect_pair, monkeypatch):
    monkeypatch.setattr(client_socket, "_PING_INTERVAL_SECONDS", PING_SECONDS)
    monkeypatch.setattr(client_socket, "_PING_TIMEOUT_SECONDS", PING_SECONDS)
    pipelining_client, pipelining_socket = await connect_pair()
    for _ in range(10):
        await pipelining_client.send("request")
    stalled_client, stalled_socket = await connect_pair()
    stalled_client.transport.pause_reading()
    await stalled_socket.wait_closed()
    await asyncio.sleep(2 * PING_SECONDS)
    assert not pipelining_socket.is_disconnected()


async def test_clients_of_one_token_all_receive_frames_that_together_exceed_its_limit(connect_pair):
    clients, sockets = zip(*[await connect_pair() for _ in range(4)], strict=True)
    snapshot = "x" * (limits.UNSENT_BYTES * 3 // 4)
    for frame in (snapshot, "update"):
        broadcast_frame(sockets, frame)
    for client in clients:
        assert (len(await client.recv()), await client.recv()) == (len(snapshot) + 2, '"update"')


async def test_stalled_clients_of_one_token_are_dropped_without_another_frame(connect_pair, monkeypatch):
    monkeypatch.setattr(client_socket, "_GRACE_SECONDS", 0.1)
    clients, sockets = zip(*[await connect_pair() for _ in range(3)], strict=True)
    for client in clients:
        client.transport.pause_reading()
    broadcast_frame(sockets, "x" * limits.UNSENT_BYTES)
    while (open_count := sum(not socket.is_disconnected() for socket in sockets)) > 1:
        await asyncio.sleep(0.05)
    assert open_count == 1
