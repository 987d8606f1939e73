"""The entry point of the fake Foundry: one server, its worlds, and a browser context for each user."""

from pathlib import Path

from tests.support.fake_foundry.browser import INSECURE_PAGE, TIMEOUT_SECONDS, Tab
from tests.support.fake_foundry.database import ASSISTANT
from tests.support.fake_foundry.server import Server
from tests.support.fake_foundry.world import System, World

GLOAMING = Path(__file__).parents[3] / "foundry-module/gloaming_foundry"
GLOAMING_SYSTEM = System.load_package(GLOAMING.with_name("gloaming_system"), {"meters": {}})


class Foundry:
    """A fake Foundry server whose tabs open in `browser`. `errors` collects the page errors of every tab."""

    def __init__(self, browser):
        self.errors = []
        self._browser = browser
        self._server = Server()
        self._contexts = {}
        self._tabs = []
        self.origin = self._server.origin

    def add_world(self, world_id="mill", modules=(GLOAMING,), system=None, copy_of=None):
        """Create and return a World with `system` and the module directories `modules`.

        If `copy_of` is a World, its documents are copied.
        """
        world = self._server.worlds[world_id] = World(world_id, modules, system or System())
        if copy_of:
            world.load_snapshot(copy_of.create_snapshot())
        return world

    def open_tab(self, world, user="GM"):
        """Open `world` as `user`, wait for the `ready` hook, and return the Tab.

        All tabs of one user share a browser profile, in any world.
        """
        user_id = world.get_user_id(user)
        if user not in self._contexts:
            context = self._contexts[user] = self._browser.new_context(viewport={"width": 1440, "height": 900})
            context.set_default_timeout(TIMEOUT_SECONDS * 1000)
            if world.get_document(f"User.{user_id}", "role") < ASSISTANT:
                context.add_init_script(INSECURE_PAGE)
        tab = Tab(self._contexts[user].new_page(), world, user, self.errors)
        self._tabs.append(tab)
        tab.open_url(f"{self.origin}/game?world={world.id}&user={user_id}")
        return tab

    def restore_world(self, world, snapshot):
        """Load `snapshot` into `world`. A restore stops a world, so its tabs disconnect first and then reload."""
        urls = {tab: tab.page.url for tab in self._list_open_tabs() if tab.world is world}
        for tab in urls:
            tab.page.goto("about:blank")
        world.load_snapshot(snapshot)
        for tab, url in urls.items():
            tab.open_url(url)

    def take_errors(self):
        """Return and clear the collected page errors, so that they no longer fail the test."""
        for tab in self._list_open_tabs():
            # Run one iteration of the page's event loop, so that it reports unhandled rejections.
            tab.page.evaluate("new Promise((resolve) => setTimeout(resolve))")
        errors, self.errors[:] = self.errors[:], []
        return errors

    def close(self):
        """Close every browser context, and stop the server."""
        for context in self._contexts.values():
            context.close()
        self._server.close()

    def _list_open_tabs(self):
        return [tab for tab in self._tabs if not tab.page.is_closed()]
