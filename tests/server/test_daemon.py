"""The daemon as a process, through raw websocket frames."""

import asyncio
import json
import os
import ssl

import pytest
import trustme
from websockets import ConnectionClosed
from websockets.asyncio.client import connect

from tests.support.processes import WireClient, wait_until

SPEND = {"type": "spend", "who": "ana", "amount": 1, "pool": "aether"}
BAD_FRAMES = [
    "",
    "not json",
    "[]",
    "[" * 20_000,
    b"\xff",
    {"type": "dance"},
    {"type": "request", "id": "a"},
    {"type": "request", "id": "b", "command": SPEND, "extra": 1},
    {"type": "request", "id": "c", "command": SPEND | {"extra": 1}},
    {"type": "request", "id": "d", "command": SPEND | {"amount": -1}},
    {"type": "request", "id": "e", "command": SPEND | {"amount": "1"}},
    {"type": "request", "id": "f", "command": SPEND | {"amount": 10**40}},
    {"type": "request", "id": "g", "command": {"type": ["spend"]}},
    {"type": "request", "id": "h", "command": {"type": "new", "name": "\ud800"}},
]


async def test_request_gets_a_response_and_no_update_without_a_subscription(hexenstein_cli):
    daemon = hexenstein_cli.start_daemon()
    async with daemon.connect_client() as client:
        assert client.welcome["type"] == "welcome"
        hexenstein_cli("spend ana 1 aether")
        done = await client.send_request(SPEND, id="mine")
    assert (done["type"], done["id"], done["entry"]) == ("done", "mine", 3)
    assert hexenstein_cli("get ana aether") == "2"
    assert (hexenstein_cli.root / ".gloam" / "daemon.json").stat().st_mode & 0o077 == 0 or os.name == "nt"
    assert daemon.token not in daemon.read_output()


async def test_bad_frames_are_refused_and_the_connection_stays_open(hexenstein_cli):
    async with hexenstein_cli.start_daemon().connect_client() as client:
        for frame in BAD_FRAMES:
            refused = await client.exchange_frame(frame)
            assert (refused["type"], refused["code"] != "fault") == ("refused", True), frame
        assert (await client.send_request(SPEND))["entry"] == 2


async def test_a_wrong_token_or_protocol_gets_an_error_and_no_state(hexenstein_cli):
    daemon = hexenstein_cli.start_daemon()
    cases = [
        ({"protocol": 1, "token": "guess"}, None, "bad-token"),
        ({"protocol": 1, "token": daemon.token}, "http://localhost:30000", "bad-token"),
        ({"protocol": 2, "token": daemon.token, "novelty": 1}, None, "protocol"),
    ]
    for hello, origin, code in cases:
        async with connect(daemon.url, proxy=None, origin=origin) as socket:
            assert (await WireClient(socket).exchange_frame({"type": "hello"} | hello))["code"] == code
            with pytest.raises(ConnectionClosed):
                await socket.recv()
    address = hexenstein_cli.root / ".gloam" / "daemon.json"
    address.write_text(address.read_text().replace(daemon.token, "guess"))
    assert "token" in hexenstein_cli.run_failing("status")


async def test_missing_hello_closes_the_connection_with_a_reason(hexenstein_cli):
    async with connect(hexenstein_cli.start_daemon().url, proxy=None) as socket:
        assert json.loads(await socket.recv())["code"] == "no-hello"
        await socket.wait_closed()
        assert socket.close_reason == "no-hello"


async def test_resent_request_is_idempotent_across_a_crash_and_an_undo(hexenstein_cli):
    daemon = hexenstein_cli.start_daemon()
    async with daemon.connect_client() as client:
        await client.socket.send(json.dumps({"type": "request", "id": "c1", "command": SPEND}))
    wait_until(lambda: hexenstein_cli("get ana aether") == "3")
    daemon.kill()
    async with hexenstein_cli.start_daemon().connect_client() as client:
        first = await client.send_request(SPEND, id="c1")
        assert (first["entry"], hexenstein_cli("get ana aether")) == (2, "3")
        hexenstein_cli("undo")
        assert await client.send_request(SPEND, id="c1") == first
        assert (await client.send_request(SPEND | {"amount": 2}, id="c1"))["code"] == "reused-id"
    assert hexenstein_cli("get ana aether") == "4"


async def test_a_subscription_starts_with_a_snapshot_and_follows_every_change(hexenstein_cli):
    async with hexenstein_cli.start_daemon().connect_client() as client:
        snapshot = await client.exchange_frame({"type": "subscribe"})
        assert [actor["name"] for actor in snapshot["actors"]] == ["Ana", "Bo"]
        assert (await client.send_request(SPEND))["type"] == "done"
        (ana,) = (await client.receive_frame())["actors"]
        assert ana["meters"][0] == {"widget": "meter", "field": "aether", "label": "Aether", "value": 3, "max": 4}
        hexenstein_cli("remove bo")
        assert (await client.receive_frame())["removed"] == [snapshot["actors"][1]["id"]]


def test_settings_edit_is_applied_and_an_invalid_one_names_its_line(hexenstein_cli):
    daemon, settings = hexenstein_cli.start_daemon(), hexenstein_cli.root / "gloam.toml"
    settings.write_text('rules = "hexenstein"\n[house]\nlong_rest = "10m"\n')
    wait_until(lambda: "10m" in hexenstein_cli("house long_rest"))
    settings.write_text('rules = "hexenstein"\n[house]\nlong_rest = 20m\n')
    wait_until(lambda: "gloam.toml:3" in daemon.read_output())
    assert "gloam.toml:3" in hexenstein_cli.run_line("rest party long").stderr
    assert hexenstein_cli("get table time") == "12:10"


def test_a_second_daemon_names_the_first_and_stop_ends_it(hexenstein_cli):
    daemon = hexenstein_cli.start_daemon()
    assert str(daemon.process.pid) in hexenstein_cli.run_failing("serve --port 0")
    assert hexenstein_cli("stop") == "The daemon has stopped."
    assert daemon.process.wait(10) == 0
    assert not (hexenstein_cli.root / ".gloam" / "daemon.json").exists()
    assert "Nothing to do" in hexenstein_cli("stop")


async def test_a_players_link_acts_for_one_character_until_it_is_revoked(hexenstein_cli):
    daemon = hexenstein_cli.start_daemon()
    token = hexenstein_cli("pair --player ana").rpartition("=")[2]
    assert token not in (hexenstein_cli.root / ".gloam" / "tokens.json").read_text()
    async with daemon.connect_client(token) as player:
        assert (await player.send_request(SPEND))["type"] == "done"
        for command, options in ((SPEND | {"who": "bo"}, {}), (SPEND, {"force": True}), ({"type": "undo"}, {})):
            assert (await player.send_request(command, **options))["code"] == "forbidden"
        assert (await player.exchange_frame({"type": "stop"}))["code"] == "forbidden"
        assert (await player.exchange_frame({"type": "subscribe", "audience": "gm"}))["code"] == "forbidden"
        hexenstein_cli(f"pair --revoke {hexenstein_cli('pair --list').splitlines()[1].split()[0]}")
        await asyncio.wait_for(player.socket.wait_closed(), 10)
    async with daemon.connect_client(token) as player:
        assert player.welcome["code"] == "bad-token"
    async with daemon.connect_client(
        hexenstein_cli("pair --board").rpartition("=")[2], origin="http://localhost:1"
    ) as page:
        assert page.welcome["code"] == "bad-origin"


async def test_other_devices_are_served_only_over_tls(hexenstein_cli):
    assert "--cert" in hexenstein_cli.run_failing("serve --port 0 --host localhost")
    certificate_authority, client_context = trustme.CA(), ssl.create_default_context()
    certificate_authority.configure_trust(client_context)
    certificate_authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
        hexenstein_cli.root / "table.pem"
    )
    daemon = hexenstein_cli.start_daemon(options="--host 127.0.0.1 --cert table.pem")
    page, _, token = hexenstein_cli("pair --player ana").partition("/#token=")
    daemon.url = page.replace("https://", "wss://")
    async with daemon.connect_client(token, ssl=client_context) as player:
        assert (await player.send_request(SPEND))["type"] == "done"
