"""Detecting with one `stat` call that a file was modified or replaced."""

import os
from pathlib import Path

#: The modification time and status change time in nanoseconds, and the size. Journals store it in this order.
type FileSignature = tuple[int, int, int]

#: The device number and the inode number. No other file can reuse them while this process has the file open.
type FileIdentity = tuple[int, int]


def get_file_signature(path: str) -> FileSignature | None:
    """Return a value that changes when the file at `path` is modified or replaced, or None if there is no file.

    `path` is a string because this runs for every commit and every actor file, and a Path would double its cost.
    """
    try:
        status = os.stat(path)  # noqa: PTH116
    except FileNotFoundError, NotADirectoryError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size


def get_file_identity(path: Path) -> FileIdentity | None:
    """Return a value that changes only when the file at `path` is replaced, or None if there is no file."""
    try:
        status = path.stat()
    except FileNotFoundError, NotADirectoryError:
        return None
    return status.st_dev, status.st_ino
