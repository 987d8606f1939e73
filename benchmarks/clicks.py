"""Latency from a player's click until all seven screens, the GM's and six players', have rendered the new value."""

import time
from contextlib import closing
from itertools import count
from statistics import median, quantiles

from playwright.sync_api import sync_playwright

from benchmarks.competitors import start_baseline_server
from benchmarks.results import build_ratio_row, format_milliseconds, time_alternately
from tests.e2e.board.pages import BoardBrowser
from tests.support.controls import locate_step
from tests.support.fake_foundry.browser import TIMEOUT_SECONDS, launch_browser
from tests.support.fake_foundry.foundry import Foundry
from tests.support.foundry_environment import FoundryTestEnvironment, open_sheet

PLAYERS = "Ana", "Bo", "Cy", "Dee", "Eli", "Fay"
CLICK_COUNT = 40
#: Only Ana's pool is this large, so each value that it passes through identifies her meter.
POOL_SIZE = 99
SETUP_SCRIPT = "\n".join(f"new {name} --aether 4 --vitality 4" for name in PLAYERS) + (
    f"\nset ana aether.max {POOL_SIZE} --force\nset ana aether {POOL_SIZE} --force"
)
GOAL_SECONDS = 0.05
#: The delay before and after a click, so that no other work is timed.
PAUSE_MS = 150

NOW = "performance.timeOrigin + performance.now()"
CLICK = f"(button) => {{ const clickedAt = {NOW}; button.click(); return clickedAt; }}"
# Views render in an animation frame, so a task that is queued from there runs after that frame is painted.
OBSERVE_VALUE = f"""(value) => {{
    window.renderedAt = new Promise((resolve, reject) => {{
        setTimeout(reject, {TIMEOUT_SECONDS * 1000}, new Error("Timed out waiting for a meter to show the new value."));
        new MutationObserver((_, observer) => {{
            const meters = document.querySelectorAll(`[data-field=aether] [aria-valuenow="${{value}}"]`);
            if (![...meters].some((meter) => meter.closest("[hidden]") === null)) return;
            observer.disconnect();
            setTimeout(() => resolve({NOW}));
        }}).observe(document.body, {{ subtree: true, childList: true, attributeFilter: ["aria-valuenow"] }});
    }});
}}"""

BASELINE_PAGE = f'<p data-field="aether"><b aria-valuenow="{POOL_SIZE}">{POOL_SIZE}</b></p><button>Spend</button>'
BASELINE_CONNECT = """(url) => new Promise((resolve) => {
    const [socket, meter] = [new WebSocket(url), document.querySelector("b")];
    document.querySelector("button").onclick = () => socket.send(meter.textContent - 1);
    socket.onmessage = ({ data }) => requestAnimationFrame(() => (meter.ariaValueNow = meter.textContent = data));
    socket.onopen = () => resolve();
})"""


def measure_foundry_clicks(bench):
    """Click latency in the fake Foundry, which is not Foundry itself."""
    browser = _launch_browser(bench)
    fake_foundry = bench.enter_context(closing(Foundry(browser)))
    gloam = bench.create_runner("foundry")
    bench.callback(gloam.close)
    environment = FoundryTestEnvironment(fake_foundry, gloam, "hexenstein", SETUP_SCRIPT)
    users = [f"Player of {name}" for name in PLAYERS]
    for user in users:
        environment.world.add_user(user)
    gm = environment.open_paired_tab()
    ana, *_ = (environment.wait_for_actor(gm, name, user) for name, user in zip(PLAYERS, users, strict=True))
    tabs = [*map(environment.open_tab, users), gm]
    windows = [open_sheet(tab, ana) for tab in tabs]
    yield from _measure_clicks(bench, browser, "fake Foundry", windows[0], [tab.page for tab in tabs])


def measure_board_clicks(bench):
    """Click latency on the board page."""
    browser = _launch_browser(bench)
    board_browser = bench.enter_context(closing(BoardBrowser(browser)))
    gloam = bench.create_runner("board")
    gloam("init hexenstein")
    gloam("run -", stdin=SETUP_SCRIPT)
    bench.start_daemon(gloam)
    ana, *others = (
        *(board_browser.open_paired_page(gloam, f"--player {name}") for name in PLAYERS),
        board_browser.open_paired_page(gloam),
    )
    for other in others:
        other.open_tab("Table")
    yield from _measure_clicks(
        bench, browser, "board page", ana.open_sheet("Ana"), [board_page.page for board_page in (ana, *others)]
    )


def _launch_browser(bench):
    return bench.enter_context(launch_browser(bench.enter_context(sync_playwright())))


def _measure_clicks(bench, browser, client_name, sheet, screens):
    """Yield result rows for clicks in `sheet`, which is on the first of `screens`.

    The baseline pages show one number, which the baseline server broadcasts.
    """
    url, baseline_pages = start_baseline_server(bench), [browser.new_page() for _ in screens]
    for page in baseline_pages:
        page.set_content(BASELINE_PAGE)
        page.evaluate(BASELINE_CONNECT, url)
    values, baseline_values = count(POOL_SIZE - 1, -1), count(POOL_SIZE - 1, -1)

    def time_spend():
        return _time_click(locate_step(sheet, "aether", "decrease"), screens, next(values))

    def time_baseline_spend():
        return _time_click(baseline_pages[0].locator("button"), baseline_pages, next(baseline_values))

    # The screens share this machine's cores, but players have a device each. Two screens approximate that better.
    for _ in range(2):
        gloaming_seconds, baseline_seconds = time_alternately(
            time_spend, time_baseline_spend, rounds=bench.get_round_count(CLICK_COUNT) + 1, aggregate=list
        )
        description = f"A click to {len(screens)} screens, {client_name}"
        yield build_ratio_row(
            None, f"{description}, median", median(gloaming_seconds), "baseline", median(baseline_seconds)
        )
        gloaming_seconds, baseline_seconds = (
            quantiles(times, n=20, method="inclusive")[-1] for times in (gloaming_seconds, baseline_seconds)
        )
        row = build_ratio_row(None, f"{description}, 95th percentile", gloaming_seconds, "baseline", baseline_seconds)
        yield row._replace(
            goal=f"under {format_milliseconds(GOAL_SECONDS)}", goal_fraction=gloaming_seconds / GOAL_SECONDS
        )
        for pages in (screens, baseline_pages):
            while len(pages) > 2:
                pages.pop(1).close()


def _time_click(button, screens, value):
    """Click `button`, and return the seconds until all `screens` have rendered `value`."""
    for screen in screens:
        screen.evaluate(OBSERVE_VALUE, value)
    button.page.wait_for_timeout(PAUSE_MS)
    clicked_at = button.evaluate(CLICK)
    # Querying a screen takes processor time from those that are still rendering.
    time.sleep(PAUSE_MS / 1000)
    return (max(screen.evaluate("renderedAt") for screen in screens) - clicked_at) / 1000
