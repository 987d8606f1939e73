"""The board page's authentication and its connection to the daemon."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.controls import (
    expect_meter_value,
    locate_button,
    open_form,
    open_menu,
)


def test_socket_url_scheme_depends_on_page_protocol_and_host(hexenstein_cli, board_browser):
    page = board_browser.open_url(f"http://127.0.0.1:{hexenstein_cli.start_daemon().port}/").page
    cases = [
        ("https:", "127.0.0.1:7117", "ws://127.0.0.1:7117"),
        ("https:", " localhost:7117 ", "ws://localhost:7117"),
        ("https:", "[::1]:7117", "ws://[::1]:7117"),
        ("https:", "table.example:7118", "wss://table.example:7118"),
        ("https:", "127.0.0.1.example", "wss://127.0.0.1.example"),
        ("http:", "table.example:7117", "ws://table.example:7117"),
        ("https:", "ws://table.example:7117", "ws://table.example:7117"),
        ("http:", "wss://127.0.0.1/gloam", "wss://127.0.0.1/gloam"),
        ("http:", "https://table.example:7118", "wss://table.example:7118"),
    ]
    script = """async (cases) => {
        const { buildSocketUrl } = await import("/client/connection.js");
        return cases.map(([page, address]) => buildSocketUrl(address, page));
    }"""
    assert page.evaluate(script, cases) == [url for _, _, url in cases]


def test_page_receives_no_data_until_a_valid_token_is_entered(hexenstein_cli, board_browser):
    board = board_browser.open_url(f"http://127.0.0.1:{hexenstein_cli.start_daemon().port}/")
    token_input = board.page.get_by_label("Link or token")
    expect(token_input).to_be_visible()
    assert not board.received_frames
    token_input.fill("0" * 64)
    token_input.press("Enter")
    expect(board.page.get_by_role("alert")).to_contain_text("not this campaign's")
    assert "Ana" not in "".join(board.received_frames)
    token_input.fill(hexenstein_cli("pair --board"))
    token_input.press("Enter")
    expect(locate_button(board.page, "Ana")).to_be_visible()
    locate_button(board.page, "Sign out").click()
    expect(token_input).to_be_visible()


@pytest.mark.parametrize(("role", "is_persisted"), [("--board", False), ("--player ana", True)])
def test_token_is_removed_from_the_url_and_only_a_player_token_persists_in_a_new_tab(
    hexenstein_cli, board_browser, role, is_persisted
):
    hexenstein_cli.start_daemon()
    page = board_browser.open_paired_page(hexenstein_cli, role).page
    assert "token" not in page.url
    new_page = page.context.new_page()
    new_page.goto(page.url)
    expect(
        new_page.get_by_role("navigation") if is_persisted else new_page.get_by_label("Link or token")
    ).to_be_visible()


def test_revoking_the_token_clears_the_page(hexenstein_cli, board_browser):
    hexenstein_cli.start_daemon()
    page = board_browser.open_paired_page(hexenstein_cli).page
    (token_id,) = re.findall(r"([0-9a-f]{6}) +gm", hexenstein_cli("pair --list"))
    hexenstein_cli(f"pair --revoke {token_id}")
    expect(page.get_by_role("alert")).to_contain_text("revoked")
    assert "Ana" not in page.content()


def test_request_is_applied_once_when_its_response_is_lost(hexenstein_cli, board_browser):
    daemon = hexenstein_cli.start_daemon()
    board = board_browser.open_paired_page(hexenstein_cli)
    request_ids = []
    dropped_frames = []

    def proxy_socket(route):
        server = route.connect_to_server()

        def forward_request(frame):
            if '"spend"' in frame and "dry_run" not in frame:
                request_ids.append(json.loads(frame)["id"])
            server.send(frame)

        route.on_message(forward_request)
        server.on_message(
            lambda frame: (
                dropped_frames.append(frame) if len(request_ids) == 1 and not is_restarted else route.send(frame)
            )
        )

    is_restarted = False
    board.page.route_web_socket(re.compile(f":{daemon.port}"), proxy_socket)
    board.page.reload()
    ana = board.open_sheet("Ana")
    form = open_form(open_menu(ana), "Spend", amount=1, pool="aether")
    locate_button(form, "Spend").click()
    while not dropped_frames:
        board.page.wait_for_timeout(20)
    daemon.kill()
    is_restarted = True
    hexenstein_cli.start_daemon(daemon.port)
    expect(form).to_have_count(0)
    expect_meter_value(ana, "aether", 3)
    assert request_ids == [request_ids[0]] * 2
    assert hexenstein_cli("get ana aether") == "3"


def test_request_with_a_lone_surrogate_or_oversized_note_gets_a_response(hexenstein_cli, board_browser):
    hexenstein_cli.start_daemon()
    script = """async () => {
        const { DaemonConnection } = await import("/client/connection.js");
        const token = sessionStorage.getItem("gloaming.token");
        const daemon = new DaemonConnection({ address: location.host, token, translate: (key) => key }).connect();
        await new Promise((resolve) => daemon.on("welcome", resolve));
        const halfAnEmoji = await daemon.sendRequest({ type: "sunset" }, { note: "\\ud83d" });
        const huge = await daemon.sendRequest({ type: "sunrise" }, { note: "x".repeat(2 ** 26) });
        return [halfAnEmoji.type, huge.code];
    }"""
    assert board_browser.open_paired_page(hexenstein_cli).page.evaluate(script) == ["done", "limit"]
