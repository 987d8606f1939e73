"""Deleting old backups and archived files, so that their total size is bounded."""

import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from gloaming.engine.time.durations import DAY

#: The limit for a campaign's automatic backups, and again for its archived files.
MAX_TOTAL_BYTES = 256 * 2**20
ARCHIVE_SUFFIX = "-as-found"


def delete_expired_files(directory: Path, expired_paths: Sequence[Path], optional_paths: Sequence[Path]) -> None:
    """Delete backups, and the archives and abandoned temporary files in `directory`.

    Args:
        directory: A campaign's backup directory.
        expired_paths: The backups to delete.
        optional_paths: The backups that are kept while they fit in MAX_TOTAL_BYTES, newest first.
    """
    import shutil

    # Windows cannot delete a file that is being read. The next backup retries.
    with suppress(OSError):
        stale_paths = [path for path in directory.glob(".*.tmp") if abs(time.time() - path.stat().st_mtime) > DAY]
        kept_paths = [path for path in optional_paths if path not in expired_paths]
        for path in (*expired_paths, *stale_paths, *_list_excess_paths(kept_paths)):
            path.unlink()
        older_archives = sorted(directory.glob(f"*{ARCHIVE_SUFFIX}"), reverse=True)[1:]
        for path in _list_excess_paths(older_archives):
            shutil.rmtree(path)


def _list_excess_paths(paths: Sequence[Path]) -> Sequence[Path]:
    """Return the tail of `paths`, which are files or directories, that does not fit in MAX_TOTAL_BYTES."""
    total_bytes = 0
    for index, path in enumerate(paths):
        total_bytes += sum(file.lstat().st_size for file in (path, *path.rglob("*")))
        if total_bytes > MAX_TOTAL_BYTES:
            return paths[index:]
    return ()
