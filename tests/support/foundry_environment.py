"""A campaign, its daemon and a fake Foundry world, with helpers that operate the module's windows."""

import json

from playwright.sync_api import expect
from websockets.sync.client import connect

from tests.support.fake_tab import FakeTab

API = "game.modules.get('gloaming').api"


class FoundryTestEnvironment:
    """A campaign of the game `rules` with a running daemon, and a world of `system` in `foundry`.

    `settings` is appended to gloam.toml, and `setup_script` is run once the daemon has started.
    """

    def __init__(self, foundry, gloam, rules, setup_script="", *, settings="", system=None):
        self.foundry, self.gloam = foundry, gloam
        gloam(f"init {rules}")
        with (gloam.root / "gloam.toml").open("a", encoding="utf-8") as file:
            file.write(f"\n{settings}\n")
        self.daemon = gloam.start_daemon()
        if setup_script:
            self.run_script(setup_script)
        self.pairing_string = gloam("pair")
        self.world = foundry.add_world(system=system)

    def run_script(self, lines):
        """Run `lines` as one script through the CLI, and return its output."""
        return self.gloam("run -", stdin=lines)

    def open_tab(self, user):
        """Open the world as `user`, and return the Tab."""
        return self.foundry.open_tab(self.world, user)

    def open_paired_tab(self, user="GM"):
        """Open the world as `user`, pair the tab with the daemon, and return it."""
        tab = self.open_tab(user)
        window = pair_tab(tab, self.pairing_string)
        expect(window.get_by_role("status")).to_contain_text("Connected")
        close_window(window)
        return tab

    def restart_daemon(self):
        """Kill the daemon and start a new one on the same port."""
        self.daemon.kill()
        self.daemon = self.gloam.start_daemon(self.daemon.port)

    def inspect_sync(self):
        """Return the daemon's sync status."""
        with connect(self.daemon.url, proxy=None, max_size=None) as socket:
            return FakeTab(socket, {"token": self.daemon.token}).send_request("inspect")["value"]

    def wait_until_synced(self, tab):
        """Wait in `tab` until a lease holder has acknowledged every sync, and return the daemon's sync status."""

        def get_status_if_synced():
            tab.evaluate_script("null")
            status = self.inspect_sync()
            return status["tabs"] and not status["progress"]["is_waiting"] and status

        return tab.wait_until(get_status_if_synced)

    def list_verbs(self):
        """Return the verb of every entry, oldest first."""
        return [entry["verb"] for entry in json.loads(self.gloam("log --limit 10000 --json"))["value"]]

    def wait_for_actor(self, tab, name, owner=None):
        """Wait in `tab` for the actor of the character `name`, and return its UUID.

        If `owner` is given, that user becomes an owner of the actor.
        """
        actors = tab.wait_until(
            lambda: [actor for actor in self.world.list_documents("Actor") if actor["name"] == name and actor["flags"]]
        )
        uuid = f"Actor.{actors[0]['_id']}"
        if owner:
            self.world.update_document(uuid, {f"ownership.{self.world.get_user_id(owner)}": 3})
        return uuid

    def get_flag(self, uuid):
        """Return the module's decoded flag on the actor `uuid`, or {} if it is missing or copied from another actor."""
        flag = json.loads(self.world.get_document(uuid, "flags.gloaming.state") or "{}")
        return flag if flag.get("uuid") == uuid else {}

    def get_meter_value(self, uuid, field):
        """Return the value of the meter `field` in the flag of the actor `uuid`, or None."""
        meters = (self.get_flag(uuid).get("view") or {}).get("meters", ())
        return next((meter["value"] for meter in meters if meter["field"] == field), None)

    def list_statuses(self, uuid):
        """Return the sorted status ids of the effects on the actor `uuid`."""
        return sorted(status for effect in self.world.get_document(uuid, "effects") for status in effect["statuses"])

    def list_card_entries(self, verb=None):
        """Return the journal entry stored in each chat card, only those of `verb` if it is given."""
        flags = (message["flags"].get("gloaming") for message in self.world.list_documents("ChatMessage"))
        return [entry for flag in flags if flag and verb in (None, (entry := json.loads(flag["entry"]))["verb"])]

    def flush_writes(self, tab):
        """Wait until the lease holder has written all earlier changes.

        It runs `end session` in `tab` and waits for the chat card of that entry.
        """
        entry_number = run_macro_line(tab, "end session")["entry"]
        tab.wait_until(lambda: entry_number in [card["number"] for card in self.list_card_entries("end")])


def pair_tab(tab, pairing_string):
    """Submit `pairing_string` in the connection window of `tab`, and return the window's locator."""
    tab.open_settings_menu("gloaming.connection")
    window = tab.page.locator("#gloaming-connection")
    window.get_by_label("Pairing string").fill(pairing_string)
    press_button(window, "Pair")
    return window


def run_macro_line(tab, line):
    """Wait until `tab` can reach the daemon, run the command `line` through the macro API, and return the response."""
    tab.wait_until(f"{API}.send({{ type: 'log', limit: 1 }}).then((response) => response.type === 'done')")
    return tab.evaluate_script(f"(line) => {API}.run(line)", line)


def open_sheet(tab, uuid):
    """Open the Gloaming sheet of the actor `uuid` in `tab`, and return the window's locator."""
    character_id = tab.wait_until(
        "(uuid) => JSON.parse(fromUuidSync(uuid).getFlag('gloaming', 'state') || '{}').id", uuid
    )
    tab.evaluate_script(f"(uuid) => void {API}.openSheet(uuid)", uuid)
    return tab.page.locator(f"#gloaming-sheet-{character_id}")


def open_panel(tab):
    """Open the Gloaming panel in `tab`, and return the window's locator."""
    tab.page.locator("#actors").get_by_role("button", name="Gloaming panel").click()
    return tab.page.locator("#gloaming-panel")


def press_button(container, label):
    """Click the first button in `container` whose name is exactly `label`."""
    container.get_by_role("button", name=label, exact=True).first.click()


def close_window(window):
    """Click the close button of `window`."""
    press_button(window, "Close Window")
