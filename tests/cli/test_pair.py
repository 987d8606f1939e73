"""`gloam pair` for Foundry: its instructions, and adding or replacing tokens."""

import asyncio
import re
from contextlib import asynccontextmanager

from websockets.asyncio.client import connect

from tests.support.fake_tab import GM
from tests.support.processes import WireClient


def run_pair(gloam, options=""):
    """Return the token from standard output, and the instructions from standard error on one line."""
    result = gloam.run_line(f"pair {options}")
    assert result.returncode == 0, result.stderr
    pairing = re.fullmatch(r"ws://127\.0\.0\.1:\d+/\?token=([0-9a-f]{64})\n", result.stdout)
    assert pairing[1] not in result.stderr
    return pairing[1], " ".join(result.stderr.split())


def list_roles(gloam):
    """Return the role of each token that `gloam pair --list` prints."""
    return [line.split()[1] for line in gloam("pair --list").splitlines()[1:]]


@asynccontextmanager
async def connect_tab(daemon, token):
    """Yield a connection that has sent a Foundry tab's hello, with the reply as `welcome`."""
    hello = {"type": "hello", "protocol": 1, "token": token, "foundry": {"world": "mill", "user": GM}}
    async with connect(daemon.url, proxy=None, origin="http://localhost:30000") as socket:
        tab = WireClient(socket)
        tab.welcome = await tab.exchange_frame(hello)
        yield tab


def test_pair_prints_numbered_steps_on_standard_error(hexenstein_cli):
    _, instructions = run_pair(hexenstein_cli)
    steps = r"1\. Run `gloam start`.* 2\. .*Gloaming system.*Manage Modules.* 3\. .*Gloaming > Pair\. 4\. Paste"
    assert re.match(steps, instructions)
    hexenstein_cli.start_daemon()
    assert "gloam start" not in run_pair(hexenstein_cli)[1]


async def test_pair_add_keeps_the_connected_tab_and_its_token(hexenstein_cli):
    daemon = hexenstein_cli.start_daemon()
    first_token, _ = run_pair(hexenstein_cli)
    async with connect_tab(daemon, first_token) as tab:
        added_token, instructions = run_pair(hexenstein_cli, "--add")
        await asyncio.wait_for(await tab.socket.ping(), 10)
    assert "The existing tokens still work" in instructions
    assert (added_token != first_token, list_roles(hexenstein_cli)) == (True, ["foundry", "foundry"])
    for token in (first_token, added_token):
        async with connect_tab(daemon, token) as tab:
            assert tab.welcome["type"] == "welcome", tab.welcome


async def test_pair_again_replaces_every_foundry_token_and_says_so(hexenstein_cli):
    daemon = hexenstein_cli.start_daemon()
    hexenstein_cli("pair --board")
    old_tokens = [run_pair(hexenstein_cli, options)[0] for options in ("", "--add")]
    async with connect_tab(daemon, old_tokens[0]) as tab:
        _, instructions = run_pair(hexenstein_cli)
        await asyncio.wait_for(tab.socket.wait_closed(), 10)
    assert instructions.startswith("Replaced 2 Foundry tokens, so every tab that was paired before is cut off.")
    assert "`gloam pair --add`" in instructions
    assert list_roles(hexenstein_cli) == ["gm", "foundry"]
    for token in old_tokens:
        async with connect_tab(daemon, token) as tab:
            assert tab.welcome["code"] == "bad-token"


def test_pair_add_without_a_token_is_a_first_pairing(hexenstein_cli):
    assert run_pair(hexenstein_cli, "--add")[1].startswith("1. Run `gloam start`")
    assert "at most one of --add" in hexenstein_cli.run_failing("pair --add --board", code=2)
    assert list_roles(hexenstein_cli) == ["foundry"]
