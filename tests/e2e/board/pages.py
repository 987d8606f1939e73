"""Page objects and locator helpers for the board page in Chromium."""

from importlib.resources import files

from playwright.sync_api import expect

from tests.support.controls import locate_button
from tests.support.fake_foundry.browser import INSECURE_PAGE, TIMEOUT_SECONDS

DESKTOP = {"width": 1280, "height": 860}
PHONE = {"width": 360, "height": 740}


def play_demo(gloam, game):
    """Create a campaign of `game` with `gloam`, and run the commands of its demo, one journal entry each."""
    gloam(f"init {game}")
    lines = (files(f"gloaming.rulesets.{game}") / "demo.play").read_text(encoding="utf-8").splitlines()
    for line in lines:
        if line and not line.startswith(("#", "refused", "odds", "show", "status")):
            gloam(line)


class BoardBrowser:
    """Opens each board page in its own context of `browser`, and collects the pages' errors in `errors`."""

    def __init__(self, browser):
        self.browser = browser
        self.errors = []
        self.contexts = []

    def open_url(self, url, viewport=DESKTOP, **options):
        """Open `url` at the size `viewport` in a new context with `options`, and return its BoardPage."""
        context = self.browser.new_context(viewport=viewport, **options)
        self.contexts.append(context)
        context.set_default_timeout(TIMEOUT_SECONDS * 1000)
        context.add_init_script(INSECURE_PAGE)
        page = context.new_page()
        page.on("pageerror", lambda error: self.errors.append(error.stack or error.message))
        page.on("console", self._record_console_error)
        board = BoardPage(page)
        page.goto(url)
        return board

    def open_paired_page(self, gloam, role="--board", **options):
        """Open the link that `gloam pair <role>` prints, wait until it has loaded, and return its BoardPage."""
        board = self.open_url(gloam(f"pair {role}"), **options)
        expect(board.page.get_by_role("navigation")).to_be_visible()
        return board

    def _record_console_error(self, message):
        # Ignore failed connections to a stopped daemon. Record other errors, such as CSP violations.
        if message.type == "error" and "WebSocket connection to" not in message.text:
            self.errors.append(message.text)

    def close(self):
        """Close every browser context."""
        for context in self.contexts:
            context.close()


class BoardPage:
    """The board in the Playwright `page`. `received_frames` holds every WebSocket frame that it received."""

    def __init__(self, page):
        self.page = page
        self.received_frames = []
        page.on(
            "websocket", lambda socket: socket.on("framereceived", lambda frame: self.received_frames.append(frame))
        )

    def open_tab(self, name):
        """Click the navigation tab `name`, and return the locator of its pane."""
        locate_button(self.page.get_by_role("navigation"), name).click()
        return self.page.locator(f".gl-pane[data-key={name}]:visible")

    def open_sheet(self, name):
        """Open the Sheets tab, and return the locator of the sheet of the character `name`."""
        return locate_region(self.open_tab("Sheets"), name)

    def locate_entry(self, number):
        """Return the locator of the log entry `number`."""
        return self.page.get_by_role("article", name=f"Entry {number}", exact=True)


def locate_region(container, name):
    """Return the locator of the regions in `container` that are called exactly `name`."""
    return container.get_by_role("region", name=name, exact=True)
