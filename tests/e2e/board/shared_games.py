"""One served campaign of each game, which the tests share. Each test's entries are undone after it."""

import signal
from contextlib import closing, contextmanager

from playwright.sync_api import expect

import gloaming
from tests.e2e.board.pages import BoardBrowser
from tests.support.processes import GloamRunner

LAPTOP = {"width": 1280, "height": 800}
SMALL_PHONE = {"width": 360, "height": 600}

_POOLS = "--body 12 --mind 10 --spirit 14 --luck 8"
_ASPECTS = "--archetype Duelist --mystery Locket --flaw Proud --ability charm=good"

#: Every campaign has the PCs Ana and Bo, and the revealed NPC Wolf.
SETUP_LINES = {
    "hexenstein": (
        "new Ana --aether 4 --pattern 3 --flux 2 --void 2 --vitality 4 --psyche 3 --armor 2",
        "new Bo --aether 2 --vitality 2 --psyche 1",
        "new Wolf --npc --vitality 3",
    ),
    "lens": (f"new Ana {_POOLS}", f"new Bo {_POOLS}", f"new Wolf --npc {_POOLS}", "ability ana Climbing body"),
    "carrington": (f"new Ana {_ASPECTS}", f"new Bo {_ASPECTS}", "new Wolf --npc"),
    "pairs": ("new Ana --str 15 --dex 13 --con 14", "new Bo --str 12 --dex 14", "new Wolf --npc"),
    "custom": ("new Ana --set might=2", "new Bo", "new Wolf --npc"),
    "daggerheart": (
        "new Ana --class Ranger --experience Pilot:3",
        "new Bo --class Bard",
        "new Wolf --npc --difficulty 13 --motives Hunt",
        "aspect add Fog --free 1",
    ),
}


class SharedGame:
    """A campaign of `game` in `directory` with its daemon, and one page in `browser` for each role."""

    def __init__(self, browser, directory, game):
        self.name = game
        self.gloam = GloamRunner(directory / "campaign", directory / "home")
        self.gloam(f"init {game}")
        self.daemon = self.gloam.start_daemon()
        self.board_browser = BoardBrowser(browser)
        self._boards = {}
        self._first_test_number = self.run_lines(*SETUP_LINES[game], "set wolf seen yes").entry + 1

    def run_lines(self, *lines):
        """Run `lines` as the GM, one entry each, and return the last response."""
        with gloaming.connect(self.gloam.root) as client:
            return [client.run_line(line) for line in lines][-1]

    def get_field(self, subject, field):
        """Return the value of `field` of `subject`."""
        with gloaming.connect(self.gloam.root) as client:
            return client.get_field(subject, field)

    def open_board(self, role="--board", viewport=LAPTOP):
        """Return the page of `role`, newly loaded on its first tab at the size `viewport`."""
        if role not in self._boards:
            self._boards[role] = self.board_browser.open_paired_page(self.gloam, role)
        page = self._boards[role].page
        page.set_viewport_size(viewport)
        page.emulate_media(media="screen", color_scheme="light")
        page.evaluate("['tab', 'opened'].forEach((key) => sessionStorage.removeItem(`gloaming.${key}`))")
        page.reload()
        expect(page.get_by_role("navigation")).to_be_visible()
        return self._boards[role]

    def open_player_sheet(self, viewport=SMALL_PHONE):
        """Return the locator of Ana's sheet on her player's page."""
        return self.open_board("--player ana", viewport).open_sheet("Ana")

    def start_daemon(self):
        """Start the daemon again on its port, after `daemon.kill()`."""
        self.daemon = self.gloam.start_daemon(self.daemon.port)

    @contextmanager
    def suspend_daemon(self):
        """Stop the daemon's process for the duration of the block, with its sockets open."""
        self.daemon.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.daemon.process.send_signal(signal.SIGCONT)

    def undo_test_entries(self):
        """Undo every entry since the setup or the previous call, newest first."""
        latest_number = self.run_lines("log --limit 1").value[0]["number"]
        if numbers := range(latest_number, self._first_test_number - 1, -1):
            self._first_test_number = self.run_lines(*(f"undo {number}" for number in numbers)).entry + 1

    def close(self):
        """Close the pages and stop the daemon."""
        with closing(self.gloam):
            self.board_browser.close()
