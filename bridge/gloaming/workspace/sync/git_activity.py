"""Waiting for git to finish writing a working tree, so that a pull is read as a whole."""

import os
import time
from contextlib import suppress
from pathlib import Path

#: Git holds its lock for longer only while an editor is open or after a crash, and it then writes nothing.
GIT_TIMEOUT_SECONDS = 3


def wait_for_git(root: Path) -> None:
    """Return once git has unlocked the index of the repository that contains `root`, or its lock has timed out."""
    # A hook runs under the lock of the git process that waits for it.
    if "GIT_INDEX_FILE" in os.environ:
        return
    with suppress(OSError, ValueError):
        if git_directory := _find_git_directory(root):
            while abs(time.time() - (git_directory / "index.lock").stat().st_mtime) < GIT_TIMEOUT_SECONDS:
                time.sleep(0.01)


def _find_git_directory(root: Path) -> Path | None:
    """Return the git directory of the repository that contains `root`. In a worktree, the file .git names it."""
    for directory in (root, *root.parents):
        if (path := directory / ".git").exists():
            return path if path.is_dir() else directory / os.fsdecode(path.read_bytes()).removeprefix("gitdir:").strip()
    return None
