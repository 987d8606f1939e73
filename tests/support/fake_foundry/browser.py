"""Launching Chromium, and controlling one user's tab in it."""

import ast
import inspect
import json
import os
import shutil
import time
from pathlib import Path

TIMEOUT_SECONDS = 15
CHROMIUM_ARGUMENTS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-gpu",
    "--disable-sync",
    "--no-first-run",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]

# Players usually connect over plain HTTP on a LAN: an insecure context, which lacks these APIs. Loopback has them.
INSECURE_PAGE = """
delete Crypto.prototype.randomUUID; delete Crypto.prototype.subtle;
delete Navigator.prototype.locks; delete Navigator.prototype.clipboard;
Object.defineProperty(window, "isSecureContext", { value: false });
"""


def launch_browser(playwright):
    """Launch headless Chromium with `playwright`, and return it. Raises RuntimeError if it is not installed."""
    names = filter(None, (os.environ.get("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"))
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        raise RuntimeError("The browser tests need Chromium: put it on the PATH, or set CHROMIUM to its path.")
    return playwright.chromium.launch(executable_path=path, args=CHROMIUM_ARGUMENTS)


def describe_condition(condition):
    """Return `condition` as text for a failure message: a script itself, a lambda's source or a function's name."""
    if not callable(condition):
        return condition
    if not inspect.isfunction(condition) or condition.__name__ != "<lambda>":
        return getattr(condition, "__qualname__", repr(condition))
    # inspect.getsource returns whole lines, which may hold other code or only a part of the statement.
    code = condition.__code__
    tree = ast.parse(Path(code.co_filename).read_text(encoding="utf-8"))
    lambdas = (node for node in ast.walk(tree) if isinstance(node, ast.Lambda) and node.lineno == code.co_firstlineno)
    return " or ".join(ast.unparse(node.body) for node in lambdas)


class Tab:
    """The page of `user` in `world`. Page errors are appended to `errors`. Use `page` for other Playwright calls."""

    def __init__(self, page, world, user, errors):
        self.page = page
        self.world = world
        self.user = user
        self._errors = errors
        self._frames = []
        self._world_sockets = set()
        page.on("pageerror", lambda error: errors.append(f"{user}: {error.stack or error.message}"))
        page.on("response", self._record_missing_file)
        page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: self._frames.append(frame)))

    def _record_missing_file(self, response):
        if response.status == 404 and ("/modules/" in response.url or "/systems/" in response.url):
            self._errors.append(f"{self.user}: the package has no file {response.url}")

    def open_url(self, url):
        """Navigate to `url`, and wait for the `ready` hook."""
        other_sockets = self.world.get_client_sockets()
        self.page.goto(url)
        self.page.evaluate("host.started")
        self._world_sockets = self.world.get_client_sockets() - other_sockets

    def reload_page(self):
        """Load the current URL again, and wait for the `ready` hook."""
        self.open_url(self.page.url)

    def close(self):
        """Close the page, and wait until it disconnects, since its scripts can outlive `page.close`."""
        self.page.close()
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while self._world_sockets & self.world.get_client_sockets():
            assert time.monotonic() < deadline, f"Timed out waiting for the tab of {self.user} to disconnect"
            time.sleep(0.01)

    def evaluate_script(self, script, argument=None):
        """Evaluate the JavaScript `script`, and return its result as JSON data.

        If `script` is a function, it is called with `argument`. The tab first receives all pending world updates.
        """
        wrapper = f"""async (argument) => {{
            await host.waitForPendingFrames();
            const script = ({script});
            return JSON.stringify(await (typeof script === "function" ? script(argument) : script)) ?? "null";
        }}"""
        return json.loads(self.page.evaluate(wrapper, argument))

    def wait_until(self, condition, argument=None):
        """Poll `condition` until it is truthy, and return its value.

        `condition` is a Python callable, or JavaScript for `evaluate_script` with `argument`. Raises AssertionError
        after TIMEOUT_SECONDS.
        """
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not (value := condition() if callable(condition) else self.evaluate_script(condition, argument)):
            assert time.monotonic() < deadline, (
                f"Timed out after {TIMEOUT_SECONDS} s in the tab of {self.user}, waiting for "
                f"`{describe_condition(condition)}`. Page errors: {self._errors}"
            )
            self.page.wait_for_timeout(10)
        return value

    def list_frames(self):
        """Return every frame that this tab received on any WebSocket, including the daemon's, across reloads."""
        if not self.page.is_closed():
            self.evaluate_script("null")
        return list(self._frames)

    def dump_client_data(self):
        """Return the received frames, the DOM and the web storage as one string, to search for leaked secrets."""
        local_data = self.evaluate_script(
            "[document.documentElement.outerHTML, { ...localStorage }, { ...sessionStorage }]"
        )
        return "\n".join(map(str, [*self.list_frames(), *local_data]))

    def list_notifications(self):
        """Return each notification since the page loaded, as `[level, text]`."""
        return self.evaluate_script("host.notifications")

    @property
    def chat(self):
        """The locator of the messages in the chat log."""
        return self.page.locator("#chat .chat-message")

    def set_theme(self, theme):
        """Set the interface's `theme` to "light" or "dark"."""
        self.evaluate_script("(theme) => { document.body.className = 'game theme-' + theme; }", theme)

    def select_tokens(self, *tokens):
        """Replace the canvas selection with the tokens whose UUIDs are `tokens`."""
        self.evaluate_script("(uuids) => host.selectTokens(uuids)", list(tokens))

    def open_hud(self, token):
        """Open the HUD of `token`, and return its locator."""
        self.evaluate_script("(uuid) => canvas.tokens.hud.bind(fromUuidSync(uuid).object)", token)
        return self.page.locator("#token-hud")

    def get_bars(self, token):
        """Return `bar1` and `bar2` of `token`, each None or a dict with `attribute`, `value`, `max` and `editable`."""
        return self.evaluate_script(
            "(uuid) => ['bar1', 'bar2'].map((name) => fromUuidSync(uuid).getBarAttribute(name))", token
        )

    def get_bar_choices(self, token):
        """Return the label of each attribute that the configuration of `token` offers for a bar, by path."""
        return {
            choice["value"]: choice["label"]
            for choice in self.evaluate_script("(uuid) => host.listBarChoices(uuid)", token)
        }

    def edit_bar(self, token, bar_name, text):
        """Type `text` into the HUD's field for `bar1` or `bar2`. A leading + or - makes it a relative change."""
        field = self.open_hud(token).locator(f"[name={bar_name}]")
        field.fill(str(text))
        field.press("Enter")
        self.evaluate_script("void canvas.tokens.hud.close()")

    def double_click_token(self, token):
        """Double-click `token`, and return the locator of its actor's sheet, which opens if this user may view it."""
        return self._locate_window(self.evaluate_script("(uuid) => host.doubleClickToken(uuid)", token))

    def create_actor(self, name, actor_type="character"):
        """Create an actor as the directory's dialog does. Return its UUID and the locator of the sheet that opens."""
        script = """async (data) => {
            const actor = await Actor.implementation.create(data, { renderSheet: true });
            return [actor.uuid, actor.sheet.id];
        }"""
        uuid, sheet_id = self.evaluate_script(script, {"name": name, "type": actor_type})
        return uuid, self._locate_window(sheet_id)

    def choose_sheet(self, actor, label):
        """Choose the sheet named `label` for `actor`, as the sheet configuration dialog does."""
        self.evaluate_script("([uuid, label]) => host.chooseSheet(fromUuidSync(uuid), label)", [actor, label])

    def count_token_actors(self):
        """Return the number of unlinked tokens whose `actor` or `delta` has been read since the page loaded."""
        return self.evaluate_script("host.tokenActorCount")

    def open_sheet(self, actor):
        """Open the sheet that Foundry uses for `actor`, and return its window."""
        return self._locate_window(
            self.evaluate_script("async (uuid) => (await fromUuidSync(uuid).sheet.render(true)).id", actor)
        )

    def _locate_window(self, element_id):
        return self.page.locator(f"#{element_id}")

    def click_header_control(self, actor, label):
        """Open the sheet of `actor`, and click its header control `label`."""
        sheet = self.open_sheet(actor)
        if self.world.system.legacy_sheets:
            sheet.locator(".header-button", has_text=label).click()
        else:
            sheet.locator("[data-action=toggleControls]").click()
            self._click_menu_item(label)

    def click_context_option(self, uuid, label):
        """Right-click the actor or folder `uuid` in the directory, and click the menu item `label`."""
        self.evaluate_script("null")
        self.page.locator(f'#actors [data-uuid="{uuid}"] > :first-child').dispatch_event("contextmenu")
        self._click_menu_item(label)

    def click_tool(self, name):
        """Click the scene control tool `name`."""
        self.page.locator(f'#scene-controls [data-tool="{name}"]').click()

    def open_settings_menu(self, key):
        """Open the settings menu that is registered as `key`."""
        self.evaluate_script("(key) => host.openSettingsMenu(key)", key)

    def _click_menu_item(self, label):
        self.page.locator("#context-menu .context-item", has_text=label).click()
