"""The time to reopen a world after commands that ran while it was closed."""

import time
from contextlib import closing

from playwright.sync_api import sync_playwright

from benchmarks.results import ResultRow, build_ratio_row, time_alternately
from benchmarks.wire_client import DaemonClient
from gloaming.rulesets import load_game
from tests.support.fake_foundry.browser import launch_browser
from tests.support.fake_foundry.foundry import GLOAMING_SYSTEM, Foundry
from tests.support.foundry_environment import FoundryTestEnvironment

ACTOR_COUNTS = 1_000, 100
POOL_SIZE = 1_000
#: Set by the page when it sends its first acknowledgement, after every write of the first sync.
RECORD_SYNC_TIME = """
const { send } = WebSocket.prototype;
globalThis.firstSync = new Promise((resolve) => {
    WebSocket.prototype.send = function (text) {
        if (text.includes('"type":"hello","protocol"')) globalThis.helloAt ??= performance.now();
        if (text.startsWith('{"type":"synced"')) resolve((performance.now() - helloAt) / 1000);
        send.call(this, text);
    };
});
"""


class ClosedWorld:
    """A world of `actor_count` linked actors, with no tab open."""

    def __init__(self, bench, browser, actor_count):
        gloam = bench.create_runner(f"reconnect-{actor_count}")
        bench.callback(gloam.close)
        foundry = bench.enter_context(closing(Foundry(browser)))
        setup_script = f"new Hero --aether {POOL_SIZE} --count {actor_count}"
        self.environment = FoundryTestEnvironment(foundry, gloam, "hexenstein", setup_script, system=GLOAMING_SYSTEM)
        self.actor_count, self.written_counts = actor_count, []
        tab = self.environment.open_paired_tab()
        self.environment.wait_until_synced(tab)
        tab.page.context.add_init_script(RECORD_SYNC_TIME)
        tab.close()
        self.game = load_game("hexenstein")

    def time_reopening(self):
        """Run `actor_count` commands that target half of the actors. Return the seconds from hello until synced."""
        with closing(DaemonClient(self.environment.daemon, self.game)) as client:
            for index in range(self.actor_count):
                client.time_change(f"spend 'Hero {2 + index // 2}' 1 aether")
        # Let the daemon write the actor files, which it does when idle, so that this is not timed.
        time.sleep(1)
        world = self.environment.world
        world.writes.clear()
        tab = self.environment.open_tab("GM")
        seconds = tab.evaluate_script("firstSync")
        assert self.environment.wait_until_synced(tab)["questions"] == []
        self.written_counts.append(sum(world.list_batch_sizes()))
        tab.close()
        return seconds


def measure_reconnection(bench):
    """Reopening a world in the fake Foundry after offline commands."""
    browser = bench.enter_context(launch_browser(bench.enter_context(sync_playwright())))
    large, small = (ClosedWorld(bench, browser, actor_count) for actor_count in ACTOR_COUNTS)
    large_seconds, small_seconds = time_alternately(
        large.time_reopening, small.time_reopening, rounds=bench.get_round_count(5)
    )
    description = f"Reopening {large.actor_count:,} linked actors after {large.actor_count:,} offline commands"
    yield build_ratio_row(12, description, large_seconds, "a tenth of both", small_seconds)
    changed_count, written_count = large.actor_count // 2, max(large.written_counts)
    comparison = f"{changed_count} differ"
    yield ResultRow(
        "Actors written by that", str(written_count), comparison, "", "only those", written_count / changed_count
    )
