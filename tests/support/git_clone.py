"""A campaign in a real git repository, with the installed CLI and an in-process client."""

import json
import os
import subprocess

from gloaming.scenarios.checker import Checker
from tests.support.on_disk_campaign import OnDiskCampaign
from tests.support.processes import GloamRunner

SETUP_LINES = ("new Ana --aether 4 --vitality 4 --flux 9000", "new Bo --aether 2 --vitality 2")


class GitClone(OnDiskCampaign):
    """The clone in `root`. `gloam` runs the CLI there, with the same backup directory as this process."""

    def __init__(self, root, game=None):
        super().__init__(root, game)
        self.gloam = GloamRunner(root, root.parent / "home")
        self.gloam.env["XDG_DATA_HOME"] = os.environ["XDG_DATA_HOME"]

    @classmethod
    def create_pair(cls, directory, game="hexenstein", setup_lines=SETUP_LINES):
        """Return two clones under `directory` of one repository, whose campaign of `game` has run `setup_lines`."""
        first = cls(directory / "desktop", game)
        first.run_line(*setup_lines)
        first.run_git("init", "--bare", "--initial-branch=main", "../origin.git")
        first.run_git("init", "--initial-branch=main")
        first.run_git("remote", "add", "origin", str(directory / "origin.git"))
        first.push_changes()
        return first, first.clone_repository("laptop")

    def clone_repository(self, name, *options):
        """Return a new clone of the shared repository, in the directory `name` beside this one."""
        self.run_git("clone", *options, str(self.root.parent / "origin.git"), f"../{name}")
        return GitClone(self.root.parent / name)

    def run_git(self, *arguments, check=True):
        """Run git with `arguments` in this clone, and return the `CompletedProcess`."""
        options = ("-c", "user.name=GM", "-c", "user.email=gm@example.com", "-c", "gc.auto=0")
        result = subprocess.run(
            ["git", *options, *arguments], cwd=self.root, env=self.gloam.env, capture_output=True, encoding="utf-8"
        )
        assert result.returncode == 0 or not check, f"git {' '.join(arguments)}\n{result.stdout}{result.stderr}"
        return result

    def commit_changes(self):
        """Commit everything in the working tree."""
        self.run_git("add", "--all")
        self.run_git("commit", "--allow-empty", "--message", "Play")

    def push_changes(self):
        """Commit and push."""
        self.commit_changes()
        self.run_git("push", "--set-upstream", "origin", "main")

    def pull_changes(self):
        """Commit and pull. Return the paths that git could not merge."""
        self.commit_changes()
        result = self.run_git("pull", "--no-rebase", "--no-edit", check=False)
        conflicts = self.run_git("diff", "--name-only", "--diff-filter=U").stdout.split()
        assert result.returncode == 0 or conflicts, result.stderr
        return conflicts

    def list_changed_paths(self):
        """Return the paths that git would commit."""
        return [line[3:] for line in self.run_git("status", "--porcelain", "--untracked-files").stdout.splitlines()]

    def list_segments(self):
        """Return the paths of the files in history/, oldest first."""
        return sorted(self.paths.history.glob("*.jsonl"), key=lambda path: path.stat().st_mtime_ns)

    def read_log(self):
        """Return every entry's view as JSON data."""
        return self.send_command({"type": "log", "limit": 10_000}).value

    def merge_histories(self, options=""):
        """Run `gloam merge` with `options`, and return its JSON report."""
        return json.loads(self.gloam(f"merge --json {options}"))

    def close(self):
        """Close the client, and kill the processes that were started."""
        super().close()
        self.gloam.close()


def list_check_failures(campaign):
    """Return the failures of `gloam check` in `campaign` as `FILE_NAME:LINE: MESSAGE`."""
    results = Checker(campaign.paths).check_current_campaign()
    return [f"{os.path.basename(result.file)}:{result.line}: {result.failure}" for result in results if result.failure]  # noqa: PTH119
