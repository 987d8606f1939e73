import os
import pty
import re
import select
import subprocess
import sys
from http.client import HTTPConnection

import pytest
from websockets.sync.client import connect

from gloaming.rulesets import load_game
from gloaming.workspace.workspace import create_campaign
from gloaming_cli import demo_server
from tests.support.processes import GLOAM, GloamRunner

HANDSHAKE = {
    "Upgrade": "websocket",
    "Connection": "Upgrade",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
    "Sec-WebSocket-Version": "13",
}


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    root = tmp_path_factory.mktemp("board")
    gloam = GloamRunner(root / "campaign", root / "home")
    gloam("init hexenstein")
    yield gloam.start_daemon().port
    gloam.close()


def fetch_path(port, path, **headers):
    connection = HTTPConnection("127.0.0.1", port, timeout=20)
    connection.request("GET", path, headers=headers)
    response = connection.getresponse()
    body = response.read().decode()
    connection.close()
    return response, body


def test_content_security_policy_allows_only_the_daemon(port):
    response, body = fetch_path(port, "/?from=a-qr-code")
    assert (response.status, response.headers["Content-Type"]) == (200, "text/html; charset=utf-8")
    policy = dict(rule.split(" ", 1) for rule in response.headers["Content-Security-Policy"].split("; "))
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    assert policy["script-src"] == policy["style-src"] == "'self'"
    assert policy["connect-src"] == f"'self' ws://127.0.0.1:{port}"
    linked = re.findall(r'(?:src|href)="([^"]+)"', body)
    assert [fetch_path(port, path)[0].status for path in linked] == [200] * 4


@pytest.mark.parametrize(
    "path", ["/gloam.toml", "/.gloam/daemon.json", "/board/../__init__.py", "/board/%2e%2e/module.json", "/views/"]
)
def test_only_the_boards_own_files_are_served(port, path):
    assert fetch_path(port, path)[0].status == 404


@pytest.mark.parametrize("host", ["127.0.0.1:7117", "localhost", "LOCALHOST:9", "[::1]:7117"])
def test_every_loopback_host_name_is_accepted(port, host):
    assert fetch_path(port, "/", Host=host)[0].status == 200
    assert fetch_path(port, "/", Host=host, **HANDSHAKE)[0].status == 101


@pytest.mark.parametrize(
    "host", ["rebound.example", "127.0.0.1.example:7117", "localhost@rebound.example", "localhost:1; script-src *", ""]
)
def test_other_host_names_are_forbidden(port, host):
    response, body = fetch_path(port, "/", Host=host)
    assert response.status == 403
    assert "gloam start --host" in body
    assert fetch_path(port, "/", Host=host, **HANDSHAKE)[0].status == 403


def test_the_demo_ends_when_no_page_opens(tmp_path, monkeypatch):
    links = []
    monkeypatch.setattr(demo_server, "FIRST_CONNECTION_TIMEOUT_SECONDS", 0.3)
    monkeypatch.setattr("webbrowser.open", links.append)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    paths = create_campaign(tmp_path, load_game("hexenstein"))
    demo_server.show_board(paths)
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/#token=\w+", links[0])
    assert paths.read_daemon_address() is None


@pytest.fixture
def start_on_terminal(gloam):
    """A function that starts a program on a pseudo-terminal, and returns its process and a reader of its output."""
    primary, secondary = pty.openpty()
    processes = []

    def read_until(pattern):
        text = b""
        while not (match := re.search(pattern, text.decode(errors="replace"))):
            assert select.select([primary], [], [], 60)[0], text
            text += os.read(primary, 65536)
        return match

    def start_process(*arguments):
        env = gloam.env | {"BROWSER": "true", "CI": ""}
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), secondary)
        processes.append(subprocess.Popen(arguments, cwd=gloam.root, env=env, process_group=0, **streams))
        return processes[-1], read_until

    yield start_process
    for process in processes:
        process.kill()
        process.wait()
    os.close(primary)
    os.close(secondary)


def test_the_demo_serves_the_board_at_a_terminal_until_its_page_closes(start_on_terminal):
    demo, read_until = start_on_terminal(GLOAM, "demo")
    address, token = read_until(r"http://(\S+)/#token=(\w{64})").groups()
    with connect(f"ws://{address}", proxy=None) as page:
        page.send(f'{{"type":"hello","protocol":1,"token":"{token}"}}')
        assert '"gm":true' in page.recv()
        page.send('{"type":"subscribe"}')
        assert '"Bram"' in page.recv()
        with pytest.raises(subprocess.TimeoutExpired):
            demo.wait(0.5)
    read_until("That campaign is gone")
    assert demo.wait(20) == 0


def test_the_demo_serves_nothing_from_a_script_even_on_a_terminal(start_on_terminal):
    script, read_until = start_on_terminal(
        sys.executable, "-c", f"import subprocess; subprocess.check_call([{GLOAM!r}, 'demo'])"
    )
    assert "#token" not in read_until("That campaign is gone").string
    assert script.wait(20) == 0


def test_the_demo_serves_nothing_into_a_pipe(gloam):
    output = gloam("demo")
    assert "#token" not in output
    assert "`gloam demo hexenstein --board`" in output
