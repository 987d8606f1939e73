"""A seeded state machine that drives two real clones. GLOAM_SEEDS and GLOAM_STEPS lengthen it."""

import json
import os
import re
import time
from collections import Counter
from random import Random

import pytest

from gloaming.errors import CommandRefusedError, HistoryError
from gloaming.storage.file_status import get_file_signature
from tests.support.git_clone import GitClone
from tests.support.journal_audit import NOON, read_entries, read_history_hashes

SEEDS = range(1, int(os.environ.get("GLOAM_SEEDS", "2")) + 1)
STEP_COUNT = int(os.environ.get("GLOAM_STEPS", "60"))

#: The relative frequency of each step.
STEP_WEIGHTS = {
    "play_command": 30,
    "undo_command": 3,
    "edit_file": 8,
    "commit_changes": 5,
    "pull_changes": 6,
    "push_changes": 8,
    "stash_changes": 4,
    "check_out_files": 4,
    "clean_tree": 3,
    "move_directory": 2,
    "start_daemon": 4,
    "kill_daemon": 4,
}


class TwoCloneMachine:
    """Two clones under `directory`, and a model of the commands that they have answered."""

    def __init__(self, directory, seed):
        self.random = Random(seed)
        self.clones = list(GitClone.create_pair(directory))
        self.daemons = [None, None]
        self.index = self.step_number = 0
        #: The line of each answered command by its unique note, and the unique value of each hand edit.
        self.answered_lines, self.edited_values = {}, set()
        #: The notes of the commands that a merge named as inapplicable, and that were then skipped.
        self.skipped_notes = set()
        self.undo_targets = {}

    @property
    def clone(self):
        """The clone that the current step acts on."""
        return self.clones[self.index]

    def run_step(self):
        """Run a random step on a random clone."""
        self.index, self.step_number = self.random.randrange(2), self.step_number + 1
        (name,) = self.random.choices(list(STEP_WEIGHTS), list(STEP_WEIGHTS.values()))
        print(self.step_number, self.index, name)
        getattr(self, name)()

    def play_command(self, line=None):
        """Send `line`, or a random command, with a unique note. Return the note, or None if nothing changed."""
        note = f"step-{self.step_number}"
        line = line or self.random.choice(
            [
                *["advance 1s", "spend ana 1 flux"] * 3,
                f"new Wolf{self.step_number}x --npc",
                f"set bo aether {self.random.randint(0, 2)}",
                "spend ana 3 aether",
                "heal ana 4 aether",
                f"house long_rest {self.step_number}m",
            ]
        )
        try:
            response = self.clone.run_line(f"{line} -m {note}")
        except CommandRefusedError:
            return None
        if response.entry:
            self.answered_lines[note] = line
        return response.entry and note

    def undo_command(self):
        """Undo one of the latest commands of either clone that is in this one's log."""
        entries = [entry for entry in self.clone.read_log()[-6:] if entry["verb"] in ("advance", "spend")]
        if entries and (note := self.play_command(f"undo {(target := self.random.choice(entries))['number']}")):
            self.undo_targets[note] = target["note"]

    def edit_file(self):
        """Add a character by a handwritten file, or edit Bo's, and perhaps commit that before it is applied."""
        self._wait_for_files()
        value = f"edit{self.step_number}x"
        if self.random.random() < 0.3:
            self.clone.write_document(
                value, self.clone.read_document("bo"), name=value, id=..., version=..., profession=""
            )
        else:
            self.clone.edit_document("bo", profession=value)
        if self.random.random() < 0.5:
            self.clone.commit_changes()
        self._wait_for_files()
        # An edit of a stale file may conflict with a later edit. It then has an entry, and changes nothing.
        if value in json.dumps(self.clone.read_log()):
            self.edited_values.add(value)

    def commit_changes(self):
        """Commit the working tree."""
        self._wait_for_files()
        self.clone.commit_changes()

    def pull_changes(self):
        """Pull, and merge if git or Gloaming asks for it, skipping the entries that the merge names."""
        self._wait_for_files()
        conflicts = self.clone.pull_changes()
        assert not [path for path in conflicts if path.startswith("history/")]
        try:
            self.clone.run_line("advance 1s --dry-run")
            if not conflicts:
                return
        except HistoryError as error:
            assert "gloam merge" in error.message
        notes = {entry["number"]: entry.get("note") for entry in self.clone.read_log()}
        if (result := self.clone.gloam.run_line("merge")).returncode:
            numbers = re.findall(r"--skip (\d+)", result.stderr)
            assert numbers, result.stderr
            self.clone.merge_histories(" ".join(f"--skip {number}" for number in numbers))
            self.skipped_notes |= {notes[int(number)] for number in numbers}
        self.commit_changes()

    def push_changes(self):
        """Pull and push."""
        self.pull_changes()
        self._wait_for_files()
        self.clone.push_changes()

    def stash_changes(self):
        """Stash the working tree, and perhaps bring it back at once."""
        options = ["--include-untracked"] * self.random.randrange(2)
        is_stashed = "No local changes" not in self._run_rewinding_git("stash", *options).stdout
        if is_stashed and self.random.random() < 0.5 and not self.clone.list_changed_paths():
            self._run_rewinding_git("stash", "pop")

    def check_out_files(self):
        """Discard the working tree's changes to some or all of the files."""
        self._run_rewinding_git("checkout", "--", self.random.choice([".", "actors", "history"]))

    def clean_tree(self):
        """Delete every untracked file. With no daemon to bring the journal back, restore from a backup."""
        self._wait_for_files()
        if self.daemons[self.index]:
            self._run_rewinding_git("clean", "-xdf")
        else:
            self.clone.gloam("backup")
            expected_log = self.clone.read_log()
            self.clone.run_git("clean", "-xdf")
            self.clone.gloam("restore")
            assert self.clone.read_log() == expected_log

    def move_directory(self):
        """Move the clone, which stops its daemon."""
        root = self.clone.root.rename(self.clone.root.with_name(f"moved-{self.step_number}"))
        if daemon := self.daemons[self.index]:
            assert daemon.process.wait(30) == 0, daemon.read_output()
        assert not self.clone.root.exists()
        self.clone.close()
        self.clones[self.index], self.daemons[self.index] = GitClone(root), None

    def start_daemon(self):
        """Start the clone's daemon, unless it is running."""
        self.daemons[self.index] = self.daemons[self.index] or self.clone.gloam.start_daemon()

    def kill_daemon(self):
        """Kill the daemon just after a response, before it has written the history or the files."""
        self.start_daemon()
        self.play_command()
        self.daemons[self.index].kill()
        assert "Traceback" not in self.daemons[self.index].read_output()
        self.daemons[self.index] = None

    def assert_convergence(self):
        """Exchange everything, and assert that the clones agree with each other and with the model."""
        for self.index in (0, 1):
            if self.daemons[self.index]:
                self.clone.gloam("stop")
                self.daemons[self.index] = None
            self.clone.merge_histories()
        for self.index in (0, 1, 0):
            self.push_changes()
        first, second = self.clones
        log = first.read_log()
        for clone in (second, first.clone_repository("fresh")):
            assert (clone.read_log(), clone.get_entities()) == (log, first.get_entities())
            assert (clone.get_warning_text(), clone.list_changed_paths()) == ("", [])
            assert clone.gloam("check").endswith(" 0 failed")
        entries = read_entries(first.paths.journal)
        assert {entry["hash"] for entry in entries} <= set(read_history_hashes(first.root))
        notes = Counter(entry["note"] for entry in log if "note" in entry)
        assert notes == Counter(self.answered_lines.keys() - self.skipped_notes)
        undone_notes = {target for note, target in self.undo_targets.items() if note in notes}
        line_counts = Counter(self.answered_lines[note] for note in notes.keys() - undone_notes)
        assert first.get_entities()[":table"].now == NOON + line_counts["advance 1s"]
        assert first.get_field("ana", "flux") == str(9000 - line_counts["spend ana 1 flux"])
        edit_commands = [json.dumps(entry["order"]) for entry in entries if entry["sender"][0] == "file"]
        edit_counts = {value: sum(f'"{value}"' in command for command in edit_commands) for value in self.edited_values}
        assert edit_counts == dict.fromkeys(self.edited_values, 1)

    def close(self):
        """Stop every process."""
        for clone in self.clones:
            clone.close()

    def _run_rewinding_git(self, *arguments):
        """Run git with `arguments`, and assert that no character or clock changes."""
        self._wait_for_files()
        # The settings follow gloam.toml.
        expected = self.clone.export_actors() | {"settings": None}
        result = self.clone.run_git(*arguments)
        self._wait_for_files()
        assert self.clone.export_actors() | {"settings": None} == expected
        return result

    def _wait_for_files(self):
        """Wait until the files are read and written, since git does not expect them to change while it runs."""
        if self.daemons[self.index]:
            wait_until_stable(self.clone)
        else:
            self.clone.run_line("status")


def wait_until_stable(clone):
    """Return once no file of `clone` has changed for longer than the daemon's delays."""
    previous_signatures = None
    while True:
        clone.run_line("status")
        paths = (*clone.root.glob("[!.]*/*"), *clone.root.glob("*.*"), *clone.paths.private.glob("journal*"))
        signatures = [get_file_signature(str(path)) for path in sorted(paths) if path.name != ".git"]
        if signatures == previous_signatures:
            return
        previous_signatures = signatures
        time.sleep(0.7)


@pytest.mark.parametrize("seed", SEEDS)
def test_no_answered_command_is_lost_or_doubled_and_the_clones_converge(tmp_path, seed):
    machine = TwoCloneMachine(tmp_path, seed)
    try:
        for _ in range(STEP_COUNT):
            machine.run_step()
        machine.assert_convergence()
    finally:
        machine.close()
