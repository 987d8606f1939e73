"""No token or control code appears in anything that Gloaming prints, serves or stores."""

import json
import re
import socket

import trustme
from playwright.sync_api import expect, sync_playwright

from gloaming_cli.output.terminal import escape_for_stdout
from tests.e2e.board.pages import PHONE, BoardBrowser
from tests.support.controls import open_form, open_menu, submit_form
from tests.support.fake_foundry.browser import launch_browser

#: Clear the screen with ESC and with the one-byte CSI, set the window title, and override the text direction.
CONTROL_CODES = "\x1b[2J\x9b2J\x1b]0;x\x07\u202e\x7f"
CONTROL_PATTERN = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")


def test_no_control_code_reaches_the_terminal_in_json_or_in_an_error(hexenstein_cli):
    hexenstein_cli(f"sunset -m '{CONTROL_CODES}'")
    log_output = hexenstein_cli("log --json")
    assert json.loads(log_output)["value"][-1]["note"] == CONTROL_CODES
    outputs = [
        log_output,
        hexenstein_cli.run_failing(f"house '{CONTROL_CODES}' --json"),
        hexenstein_cli.run_failing(f"import '{CONTROL_CODES}.csv'"),
    ]
    # Typer formats the last error, and escapes every code except the direction override.
    outputs += [
        hexenstein_cli.run_failing(f"sunset '--{CONTROL_CODES}'", 2),
        hexenstein_cli.run_failing(f"pair '--{CONTROL_CODES.replace('\u202e', '')}'", 2),
    ]
    assert [text for text in outputs if CONTROL_PATTERN.search(text)] == []


def test_an_export_is_exact_in_a_pipe_and_escaped_on_a_terminal(monkeypatch):
    text = f"name,motives\r\nAna,{CONTROL_CODES}\r\n"
    assert escape_for_stdout(text) == text
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    assert not CONTROL_PATTERN.search(escape_for_stdout(text))


async def test_daemon_prints_no_token_or_control_code_and_stores_only_hashes(hexenstein_cli):
    (hexenstein_cli.root / "actors" / f"{CONTROL_CODES}.json").write_text(
        json.dumps({CONTROL_CODES: CONTROL_CODES}), encoding="utf-8"
    )
    daemon = hexenstein_cli.start_daemon()
    paired_tokens = [hexenstein_cli(line).rpartition("=")[2] for line in ("pair", "pair --player ana")]
    received_frames = []
    for token in (*paired_tokens, daemon.token):
        for origin in (None, "http://["):
            async with daemon.connect_client(token, origin=origin) as client:
                received_frames.append(client.welcome)
                if client.welcome["type"] == "welcome":
                    received_frames.append(await client.exchange_frame({"type": "subscribe"}))
        for request in (f"GET /?token={token} HTTP/1.1", f"POST /?token={token} HTTP/1.1", f"{CONTROL_CODES} {token}"):
            with socket.create_connection(("127.0.0.1", daemon.port), timeout=30) as tcp_socket:
                tcp_socket.sendall(f"{request}\r\nHost: localhost\r\n\r\n".encode())
                tcp_socket.recv(1)
    cli_output = hexenstein_cli("pair --list") + hexenstein_cli.run_line("doctor").stdout
    hexenstein_cli("stop")
    output = daemon.read_output()
    assert "2J" in output and "Traceback" not in output and not CONTROL_PATTERN.search(output)
    stored_bytes = b"".join(path.read_bytes() for path in hexenstein_cli.root.parent.rglob("*") if path.is_file())
    for token in (*paired_tokens, daemon.token):
        assert token not in output + cli_output + json.dumps(received_frames) and token.encode() not in stored_bytes


def test_phone_connects_over_tls_and_its_token_is_in_no_url(hexenstein_cli):
    trustme.CA().issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(hexenstein_cli.root / "table.pem")
    daemon = hexenstein_cli.start_daemon(options="--host 127.0.0.1 --cert table.pem")
    link = hexenstein_cli("pair --player ana")
    page_url, _, token = link.partition("#token=")
    with sync_playwright() as playwright, launch_browser(playwright) as chromium:
        board_browser = BoardBrowser(chromium)
        # Chromium cannot be given the test's certificate authority. test_daemon.py verifies the certificate.
        phone, urls = board_browser.open_url("about:blank", PHONE, ignore_https_errors=True), []
        for event in ("request", "websocket"):
            phone.page.on(event, lambda request: urls.append(request.url))
        phone.page.goto(link)
        submit_form(open_form(open_menu(phone.open_sheet("Ana")), "Spend", amount=1, pool="aether"))
        expect(phone.open_sheet("Ana")).to_contain_text("3/4")
        assert phone.page.url == page_url
    assert not board_browser.errors
    assert {url.partition(":")[0] for url in urls} == {"https", "wss"}
    assert token not in "".join(urls) + daemon.read_output()
    assert hexenstein_cli("get ana aether") == "3"
