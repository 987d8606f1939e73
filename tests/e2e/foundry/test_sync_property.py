"""Random interleavings of commands, edits, disconnects, daemon kills and world restores, checked against a model."""

import os
import shlex
from copy import deepcopy
from dataclasses import dataclass
from random import Random

import pytest

from tests.support.fake_foundry.foundry import GLOAMING_SYSTEM
from tests.support.foundry_environment import press_button, run_macro_line
from tests.support.processes import wait_until

SEED_COUNT = int(os.environ.get("SYNC_SEEDS", "3"))
STEP_COUNT = 45
METER_MAX = 4
#: No rule reacts to a change of these meters, so the model needs no game rules.
CELLS = [(name, meter) for name in ("Ana", "Bo") for meter in ("aether", "void")]


@dataclass
class Cell:
    """One meter of one actor: its value in the daemon, its value in Foundry, and the merge base."""

    daemon: int = METER_MAX
    foundry: int = METER_MAX
    base: int = METER_MAX


class SyncModel:
    """Drives a real daemon and a real tab, and predicts both sides from the merge table alone."""

    def __init__(self, environment, random):
        self.environment, self.world, self.random = environment, environment.world, random
        self.tab = environment.open_paired_tab()
        self.uuids = {name: environment.wait_for_actor(self.tab, name, "Alice") for name in ("Ana", "Bo")}
        self.cells = {key: Cell() for key in CELLS}
        self.is_daemon_running = True
        self.game_time = self.unreported_seconds = self.edit_count = 0
        #: Set from a restore, or from a kill during an edit, until the next connection.
        self.is_restored = self.is_edit_unacknowledged = False
        self.steps = []
        self.check_connection()
        self.save_snapshot()

    @property
    def is_connected(self):
        return self.is_daemon_running and self.tab is not None

    def run_step(self):
        """Run one random step, and check the result if the tab and the daemon are connected."""
        steps = [self.set_meter_by_cli] * 4 + [self.advance_time_by_cli, self.toggle_tab, self.toggle_daemon]
        if not self.is_connected:
            steps += [self.reconnect_tab] * 2
        if self.is_connected:
            steps += [self.kill_daemon_during_edit, self.toggle_tab]
        if not self.is_edit_unacknowledged:
            steps += [self.edit_meter_in_foundry] * 5 + [self.restore_world]
            steps += [] if self.unreported_seconds else [self.save_snapshot]
            steps += [] if self.is_restored else [self.advance_world_time]
        step = self.random.choice(steps)
        self.steps.append(step.__name__)
        step()
        if self.is_connected:
            self.check_connection()

    def set_meter_by_cli(self):
        """Set a random cell to a random value through the CLI."""
        (name, meter), value = self.random.choice(CELLS), self.random.randint(0, METER_MAX)
        self.environment.gloam(f"set {name} {meter} {value}")
        self.cells[name, meter].daemon = value

    def advance_time_by_cli(self):
        """Advance the game time by 7 minutes through the CLI."""
        self.environment.gloam("advance 7m")
        self.game_time += 420

    def edit_meter_in_foundry(self):
        """Edit a random cell as Alice, and return its key. One value in six exceeds METER_MAX and is rejected."""
        key = self.random.choice(CELLS)
        cell = self.cells[key]
        cell.foundry = self.random.choice([value for value in range(METER_MAX + 2) if value != cell.foundry])
        self.world.update_document(self.uuids[key[0]], {f"system.meters.{key[1]}.value": cell.foundry}, by="Alice")
        if self.is_connected and cell.foundry > METER_MAX:
            cell.foundry = cell.base
        return key

    def advance_world_time(self):
        """Advance Foundry's world time by 11 minutes."""
        setting = next(
            (setting for setting in self.world.list_documents("Setting") if setting["key"] == "core.time"), None
        )
        value = {"value": str(self.world.time + 660)}
        if setting:
            self.world.update_document(f"Setting.{setting['_id']}", value)
        else:
            self.world.create_document("Setting", {"key": "core.time"} | value)
        self.unreported_seconds += 660

    def kill_daemon_during_edit(self):
        """Edit a random cell in Foundry, and kill the daemon up to 8 ms later.

        The daemon may or may not have committed the edit, and the tab may or may not have updated the base.
        """
        key = self.random.choice(CELLS)
        cell = self.cells[key]
        cell.foundry = (cell.foundry + 1) % (METER_MAX + 1)
        self.world.update_document(self.uuids[key[0]], {f"system.meters.{key[1]}.value": cell.foundry}, by="Alice")
        self.tab.page.wait_for_timeout(self.random.choice([0, 1, 2, 4, 8]))
        self.toggle_daemon()
        self.is_edit_unacknowledged = True
        if self.read_daemon_value(key) == cell.foundry:
            cell.daemon = cell.base = cell.foundry
            self.edit_count += 1

    def toggle_tab(self):
        """Close the GM's tab if it is open, and otherwise open it."""
        if self.tab:
            self.tab.close()
            self.tab = None
            if self.is_daemon_running:
                self.wait_until_detached()
        else:
            self.tab = self.environment.open_tab("GM")

    def toggle_daemon(self):
        """Kill the daemon if it is running, and otherwise start it."""
        if self.is_daemon_running:
            self.environment.daemon.kill()
        else:
            self.environment.restart_daemon()
        self.is_daemon_running = not self.is_daemon_running

    def reconnect_tab(self):
        """Start the daemon and open the tab, as far as necessary."""
        if not self.is_daemon_running:
            self.toggle_daemon()
        if not self.tab:
            self.toggle_tab()

    def save_snapshot(self):
        """Save the world and the model's cells for `restore_world`."""
        self.snapshot = self.world.create_snapshot(), deepcopy(self.cells)

    def restore_world(self):
        """Close the tab, and restore the world from the last snapshot."""
        if self.tab:
            self.toggle_tab()
        documents, cells = self.snapshot
        self.world.load_snapshot(documents)
        for key, cell in self.cells.items():
            cell.foundry, cell.base = cells[key].foundry, cells[key].base
        self.unreported_seconds, self.is_restored = 0, True

    def wait_until_detached(self):
        """Wait until the daemon has no connected tab."""
        wait_until(lambda: not self.environment.inspect_sync()["tabs"])

    def read_daemon_value(self, key):
        """Return the daemon's value of the cell `key`."""
        return int(self.environment.gloam(shlex.join(["get", *key])))

    def merge_cells(self):
        """Apply the merge table to the model, and return the keys of the cells that need a prompt."""
        conflict_keys = []
        for key, cell in self.cells.items():
            if cell.foundry not in (cell.base, cell.daemon):
                if cell.daemon != cell.base or cell.foundry > METER_MAX:
                    conflict_keys.append(key)
                    continue
                cell.daemon = cell.foundry
                self.edit_count += 1
            cell.foundry = cell.base = cell.daemon
        self.game_time += self.unreported_seconds
        self.unreported_seconds, self.is_restored, self.is_edit_unacknowledged = 0, False, False
        return conflict_keys

    def check_connection(self):
        """Check both sides against the model. Then resolve each prompt, or sometimes close the tab instead."""
        conflict_keys = self.merge_cells()
        self.check_convergence(conflict_keys)
        if conflict_keys and self.random.random() < 0.25:
            self.toggle_tab()
            return
        for name, meter in conflict_keys:
            cell = self.cells[name, meter]
            uses_foundry_value = cell.foundry <= METER_MAX and self.random.random() < 0.5
            row = self.tab.page.locator("#gloaming-questions .gl-question", has_text=f"{name}, {meter.title()}")
            press_button(row, "Take Foundry's" if uses_foundry_value else "Keep Gloaming's")
            self.edit_count += uses_foundry_value
            cell.daemon = cell.foundry = cell.base = cell.foundry if uses_foundry_value else cell.daemon
        if conflict_keys:
            self.check_convergence([])

    def check_convergence(self, conflict_keys):
        """Assert that both sides match the model, and that exactly the cells in `conflict_keys` have a prompt."""

        def read_world():
            paths = {key: f"system.meters.{key[1]}.value" for key in CELLS}
            values = {key: self.world.get_document(self.uuids[key[0]], path) for key, path in paths.items()}
            bases = {
                key: self.environment.get_flag(self.uuids[key[0]]).get("written", {}).get(path)
                for key, path in paths.items()
            }
            return values, bases, self.world.time

        cells = self.cells.items()
        expected = {key: cell.foundry for key, cell in cells}, {key: cell.base for key, cell in cells}, self.game_time
        self.tab.wait_until(lambda: read_world() == expected)
        status = self.environment.wait_until_synced(self.tab)
        assert read_world() == expected
        assert sorted(prompt["details"][0] for prompt in status["questions"]) == [
            f"{name}, {meter.title()}: {cell.daemon} in Gloaming, {cell.foundry} in Foundry, "
            f"{cell.base} when last in sync"
            for (name, meter), cell in cells
            if (name, meter) in conflict_keys
        ]
        for meter in ("aether", "void"):
            expected_values = {name: self.cells[name, meter].daemon for name in self.uuids}
            assert run_macro_line(self.tab, f"get party {meter}")["value"] == expected_values
        assert run_macro_line(self.tab, "get table time")["value"] == {
            "table": f"{self.game_time // 3600:02}:{self.game_time % 3600 // 60:02}"
        }
        assert len(run_macro_line(self.tab, "log --verb foundry-edit --limit 1000")["value"]) == self.edit_count


@pytest.mark.parametrize("seed", range(SEED_COUNT))
def test_both_sides_converge_and_no_change_is_lost_or_duplicated(create_environment, seed):
    setup_script = "\n".join(f"new {name} --aether {METER_MAX} --void {METER_MAX}" for name in ("Ana", "Bo"))
    model = SyncModel(create_environment("hexenstein", setup_script, system=GLOAMING_SYSTEM), Random(seed))
    try:
        for _ in range(STEP_COUNT):
            model.run_step()
        model.reconnect_tab()
        model.check_connection()
    finally:
        print(model.steps, model.cells, sep="\n")
