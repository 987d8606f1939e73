"""Watching the campaign's files for edits."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from pathlib import Path

from watchfiles import awatch

from gloaming.workspace.workspace import Workspace

#: The delay between two batches of file writes, during which requests are handled.
BATCH_DELAY_SECONDS = 0.005


async def watch_files(
    workspace: Workspace, on_change: Callable[[set[Path] | None], None], stopping: asyncio.Event
) -> None:
    """Call `on_change` with the changed files of `workspace`, or None if any may have changed, until `stopping` is set.

    Raises:
        FileNotFoundError: If the campaign's directory is deleted.
    """
    loop, paths = asyncio.get_running_loop(), workspace.paths
    write_timer: asyncio.TimerHandle | None = None

    def schedule_write() -> None:
        nonlocal write_timer
        if write_timer:
            write_timer.cancel()
        write_timer = loop.call_later(BATCH_DELAY_SECONDS, workspace.write_files)

    workspace.schedule_write = schedule_write
    # A recursive watch would include .git and the journal. So the watch restarts if git replaces a subdirectory.
    subdirectories = paths.actors, paths.history
    while not stopping.is_set():
        # This full read runs once the watch has started, and finds the edits that were made before it.
        loop.call_soon(on_change, None)
        batches = awatch(
            paths.root,
            *filter(Path.is_dir, subdirectories),
            watch_filter=lambda _, path: workspace.is_synced_path(Path(path)),
            stop_event=stopping,
            recursive=False,
            debounce=200,
            # The library polls at this interval, in milliseconds, even while nothing changes.
            step=125,
        )
        try:
            async with aclosing(batches):
                async for changes in batches:
                    changed_paths = {Path(path) for _, path in changes}
                    if not changed_paths.isdisjoint(subdirectories):
                        break
                    on_change(changed_paths)
        except FileNotFoundError:
            if workspace.is_root_gone():
                raise
