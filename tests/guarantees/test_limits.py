"""Input limits: a daemon with capped memory and CPU time rejects input over a limit, and keeps serving."""

import json
import re
import socket
from contextlib import ExitStack
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest
from msgspec import inspect
from websockets import CloseCode, ConnectionClosed
from websockets.sync.client import connect

from gloaming.engine import limits
from gloaming.engine.arguments import get_arguments
from gloaming.engine.execution.inputs import GM, Principal
from gloaming.engine.time.durations import format_duration
from gloaming.engine.verb import CommandEnvelope
from gloaming.errors import GloamingError
from gloaming.rulesets import load_game
from gloaming.server import rate_limiter
from gloaming.storage.paths import CampaignPaths
from gloaming.storage.tokens import TokenStore
from gloaming.workspace.registry import get_campaign_verbs
from tests.guarantees.samples import GAMES, build_sample_commands
from tests.support.fake_tab import ServedCampaign, build_player
from tests.support.in_memory_campaign import InMemoryCampaign
from tests.support.processes import GloamRunner
from tests.support.random_commands import generate_line, list_setup_lines, load_templates

#: 512 MB of data and 30 s of CPU time for the whole module. Exceeding either kills the daemon.
ULIMIT_WRAPPER = ["sh", "-c", 'ulimit -d 524288 && ulimit -t 30 && exec "$@"', "sh"]
WHO_COMMAND = {"type": "who", "selector": "party"}


@pytest.fixture(scope="module")
def _limited_campaign(tmp_path_factory):
    """A served Hexenstein campaign whose daemon runs under ULIMIT_WRAPPER."""
    root = tmp_path_factory.mktemp("limits")
    gloam = GloamRunner(root / "campaign", root / "home")
    gloam.wrapper = ULIMIT_WRAPPER
    yield ServedCampaign(gloam, "hexenstein", load_templates("hexenstein").SETUP_SCRIPT)
    gloam.close()


@pytest.fixture
def served_campaign(_limited_campaign):
    """The limited campaign. After the test, its daemon must still respond, with no new entry and no new output."""
    expected_log, expected_output = (
        _limited_campaign.connect_cli().send_request("request", command={"type": "log"})["value"],
        _limited_campaign.daemon.read_output(),
    )
    yield _limited_campaign
    assert _limited_campaign.connect_cli().send_request("request", command={"type": "log"})["value"] == expected_log
    assert _limited_campaign.daemon.read_output() == expected_output
    _limited_campaign.close()


def issue_player_token(served_campaign):
    """Issue and return a player token for `served_campaign`."""
    return TokenStore(CampaignPaths(served_campaign.gloam.root)).issue_token("player", "Ana")


def build_nested_json(depth):
    """Return the JSON text of an empty list nested `depth` levels deep."""
    return "[" * depth + "]" * depth


def send_and_get_close_code(websocket, frame):
    """Send `frame`, assert that `websocket` closes, and return the close code received, or None."""
    with pytest.raises(ConnectionClosed) as raised:
        websocket.send(frame)
        websocket.recv(timeout=30)
    return raised.value.rcvd and raised.value.rcvd.code


OVER_LIMIT_REQUESTS = {
    "name": {"command": {"type": "new", "name": "x" * (limits.NAME_LENGTH + 1)}},
    "note": {"command": {"type": "sunset"}, "note": "x" * (limits.TEXT_LENGTH + 1)},
    "selector": {"command": {"type": "who", "selector": "a" * (limits.SELECTOR_LENGTH + 1)}},
    "terms": {"command": {"type": "who", "selector": "a," * limits.LIST_LENGTH + "a"}},
    "list": {"command": {"type": "clear", "who": "all", "conditions": ["drain"] * (limits.LIST_LENGTH + 1)}},
    "nesting": {"command": {"type": "configure", "edits": [[["sun"], json.loads(build_nested_json(limits.NESTING))]]}},
    "amount": {"command": {"type": "hit", "who": "ana", "amount": limits.AMOUNT + 1}},
    "dice": {"command": {"type": "sunset"}, "dice": [1] * (limits.DICE + 1)},
    "copies": {"command": {"type": "new", "name": "Rat", "count": limits.COPIES + 1}},
    "actors": {"command": {"type": "import", "rows": [{"place": "", "new": {}}] * (limits.ACTORS + 1)}},
    "steps": {"command": {"type": "run", "steps": [{"order": {"command": {}}}] * (limits.SCRIPT_STEPS + 1)}},
    "jump": {"command": {"type": "advance", "duration": f"{limits.JUMP_SECONDS + 1}s"}},
}


@pytest.mark.parametrize("limit_name", OVER_LIMIT_REQUESTS)
def test_command_over_a_limit_is_rejected_with_a_short_message(served_campaign, limit_name):
    response = served_campaign.connect_cli().send_request("request", **OVER_LIMIT_REQUESTS[limit_name])
    assert response["code"] in ("limit", "out-of-range", "bad-frame")
    assert re.search("at most|limit", response["message"])
    assert len(response["message"]) < 200


def test_command_at_the_limits_succeeds(served_campaign):
    cli = served_campaign.connect_cli()
    for command in (
        {"type": "advance", "duration": f"{limits.JUMP_SECONDS}s"},
        {"type": "who", "selector": ",".join("a" * limits.LIST_LENGTH)},
        {"type": "hit", "who": "all", "amount": limits.AMOUNT},
    ):
        assert cli.send_request("request", command=command, dry_run=True)["type"] == "done"


def test_deep_nesting_causes_no_internal_error(served_campaign):
    websocket = served_campaign.connect_cli().socket
    for depth in (int(100 * 1.3**step) for step in range(36)):
        websocket.send(
            f'{{"type":"request","id":"{depth}","command":{{"type":"tick","x":{build_nested_json(depth)}}}}}'
        )
        assert json.loads(websocket.recv(timeout=30))["code"] in ("limit", "bad-frame"), depth


def test_only_a_gm_may_send_a_large_frame(served_campaign):
    frame = json.dumps({"type": "request", "id": "big", "command": WHO_COMMAND}).ljust(limits.SMALL_FRAME_BYTES + 1)
    with connect(served_campaign.daemon.url, proxy=None) as unauthenticated_socket:
        assert send_and_get_close_code(unauthenticated_socket, frame) == CloseCode.MESSAGE_TOO_BIG
    phone = served_campaign.open_connection(None, token=issue_player_token(served_campaign)).socket
    phone.send(frame[:-1])
    assert json.loads(phone.recv(timeout=30))["type"] == "done"
    assert send_and_get_close_code(phone, frame) == CloseCode.MESSAGE_TOO_BIG
    cli = served_campaign.connect_cli().socket
    cli.send(frame.ljust(limits.FRAME_BYTES))
    assert json.loads(cli.recv(timeout=30))["type"] == "done"
    # The daemon closes the connection on reading the length, while the payload is still being sent.
    assert send_and_get_close_code(cli, frame.ljust(limits.FRAME_BYTES + 1)) in (CloseCode.MESSAGE_TOO_BIG, None)


def test_oldest_unauthenticated_connection_is_evicted_for_a_new_one(served_campaign):
    with ExitStack() as stack:
        address = "127.0.0.1", served_campaign.daemon.port
        idle_sockets = [
            stack.enter_context(socket.create_connection(address)) for _ in range(limits.UNGREETED_CONNECTIONS)
        ]
        assert served_campaign.connect_cli().handshake_response["type"] == "welcome"
        idle_sockets[0].setblocking(False)
        assert idle_sockets[0].recv(1) == b""


def test_oldest_connection_of_a_player_is_evicted_at_the_limit(served_campaign):
    token = issue_player_token(served_campaign)
    oldest_connection, next_connection, *_ = [
        served_campaign.open_connection(None, token=token) for _ in range(limits.PLAYER_CONNECTIONS + 1)
    ]
    with pytest.raises(ConnectionClosed):
        oldest_connection.socket.recv(timeout=30)
    assert next_connection.send_request("request", command=WHO_COMMAND)["type"] == "done"


def test_rate_limit_applies_per_player_to_direct_and_relayed_requests(served_campaign):
    phone, tab = (
        served_campaign.open_connection(None, token=issue_player_token(served_campaign)),
        served_campaign.connect_tab(),
    )
    for send_request in (
        lambda: phone.send_request("request", command=WHO_COMMAND),
        lambda: tab.send_request("ask", order={"command": WHO_COMMAND}, user=build_player()),
    ):
        allowed_count = next(
            request_count
            for request_count in range(10 * limits.PLAYER_BURST)
            if send_request().get("code") == "too-fast"
        )
        assert allowed_count >= limits.PLAYER_BURST
    assert (
        tab.send_request("ask", order={"command": WHO_COMMAND}, user=build_player() | {"id": "bob"})["type"] == "done"
    )


def test_player_token_bucket_refills_at_the_documented_rate_and_a_gm_is_unlimited(monkeypatch):
    def count_allowed_requests(principal, timestamp):
        monkeypatch.setattr(rate_limiter, "time", SimpleNamespace(monotonic=lambda: timestamp))
        for request_count in range(1000):
            try:
                limiter.consume_token(principal)
            except GloamingError:
                return request_count
        return None

    limiter, alice = rate_limiter.RateLimiter(), Principal("alice", "Alice")
    assert [count_allowed_requests(alice, timestamp) for timestamp in (0, 0, 1, 3600)] == [200, 0, 20, 200]
    assert count_allowed_requests(GM, 0) is None


def is_unbounded(type_info):
    """Return True if `type_info` allows a string or a list with no maximum length."""
    match type_info:
        case inspect.Metadata():
            return is_unbounded(type_info.type)
        case inspect.UnionType():
            return any(map(is_unbounded, type_info.types))
        case inspect.StrType():
            return type_info.max_length is None
        case inspect.VarTupleType() | inspect.ListType():
            return type_info.max_length is None or is_unbounded(type_info.item_type)
    return False


@pytest.mark.parametrize("game", GAMES)
def test_every_user_supplied_string_and_list_has_a_maximum_length(game):
    verbs = [
        verb
        for verb in get_campaign_verbs(load_game(game)).values()
        if not verb.usage.internal or verb.usage.access != "gm"
    ]
    fields = [(verb.get_tag(), field) for verb in verbs for field in inspect.type_info(verb).fields]
    assert [(tag, field.name) for tag, field in fields if is_unbounded(field.type)] == []


def test_value_over_the_journal_limit_is_rejected():
    campaign = InMemoryCampaign(
        "hexenstein", "new Ana", "apply ana luck --custom", f"apply ana luck --stacks {limits.AMOUNT - 1}"
    )
    for line in ("apply ana luck", "apply ana luck --dry-run", "amend 2 apply ana luck --custom --stacks 2"):
        assert "Ana's conditions past a limit" in campaign.run_refused(line).message


@pytest.mark.parametrize("game", GAMES)
def test_campaign_with_maximum_values_can_be_reloaded(game):
    campaign, random = InMemoryCampaign(game, *list_setup_lines(game)), Random(0)

    def run_without_storage_error(line):
        try:
            campaign.run_line(line)
        except GloamingError as error:
            assert error.code != "storage", error.message

    table_state = {"row": "table", "scene": limits.AMOUNT, "session": limits.AMOUNT - 1, "chapter": limits.AMOUNT - 1}
    campaign.run_line(f"given '{json.dumps(table_state)}'")
    numeric_fields = [field for field, value in campaign.run_line("show ana").value[0].items() if type(value) is int]
    for field in sorted(numeric_fields, key=lambda field: not field.endswith(".max")):
        run_without_storage_error(f"set ana {field} {limits.AMOUNT} --force")
    for tag, command in build_sample_commands(game).items():
        for name, argument in get_arguments(campaign.campaign.verbs[tag]).items():
            if argument.kind == "number" and not argument.many and name != "count" and tag != "remove":
                for _ in range(2):
                    campaign.send_envelope(CommandEnvelope(command=command | {name: argument.max or limits.AMOUNT}))
    for _ in range(100):
        run_without_storage_error(generate_line(game, random.choice))
    journal = campaign.campaign.journal
    journal.flush_indexes()
    assert {entity.id: entity for entity in journal.load_entities()} == campaign.get_entities()
    assert len(list(journal.read_since(1))) == journal.latest_number > 20


def test_documented_limits_match_the_constants():
    page = (Path(__file__).parents[2] / "docs" / "limits.md").read_text(encoding="utf-8")
    documented_limits = {name: value for value, name in re.findall(r"\| ([^|]+) \| `(\w+)` \|", page)}

    def format_limit(name, value):
        if name.endswith("BYTES"):
            return f"{value >> 20} MB" if value >> 20 else f"{value >> 10} KB"
        return format_duration(value) if name.endswith("SECONDS") else f"{value:,}"

    assert documented_limits == {
        name: format_limit(name, value) for name, value in vars(limits).items() if name.isupper()
    }
