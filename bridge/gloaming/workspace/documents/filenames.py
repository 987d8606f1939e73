"""Listing a campaign's document files, and generating file names that are portable to Linux, macOS and Windows."""

import os
import re
import unicodedata
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from zlib import crc32

from gloaming.storage.file_io import reject_link
from gloaming.storage.paths import CampaignPaths
from gloaming.workspace.documents.model import TABLE_FILE, DocumentKind

_RESERVED_STEM_PATTERN = re.compile(r"con|prn|aux|nul|(com|lpt)\d|table")


def generate_file_name(actor_name: str, actor_id: str, used_names: Container[str]) -> str:
    """Return a JSON file name for `actor_name` that consists of lower-case letters, digits and hyphens.

    A name that is reserved, or is among the lower-case `used_names`, gets a suffix that is derived from `actor_id`.
    """
    unaccented_name = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", actor_name))
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", unaccented_name.casefold()))
    stem = "-".join(words)[:50].strip("-") or "actor"
    if not _RESERVED_STEM_PATTERN.fullmatch(stem) and f"{stem}.json" not in used_names:
        return f"{stem}.json"
    candidates = (f"{stem}-{suffix:08x}.json" for suffix in count(crc32(actor_id.encode())))
    return next(candidate for candidate in candidates if candidate not in used_names)


def is_actor_file(file_name: str) -> bool:
    """Return True if `file_name` ends in .json and has no leading dot, as temporary files and editors' locks do."""
    return file_name.lower().endswith(".json") and not file_name.startswith(".")


def rank_file_name(file_name: str) -> tuple[bool, str]:
    """Return a sort key that puts a file before the copies that a sync tool or a file manager makes of it."""
    return " " in file_name, file_name[: -len(".json")]


def iterate_document_files(paths: CampaignPaths) -> Iterator[str]:
    """Yield each document's path relative to `paths.root`. The table is first, since it declares custom conditions."""
    if paths.table.exists():
        yield TABLE_FILE
    yield from sort_actor_files(filter(is_actor_file, list_actors_directory(paths)))


def list_actors_directory(paths: CampaignPaths) -> list[str]:
    """Return the name of everything in the actors directory of `paths`, in no particular order.

    Raises:
        OSError: If the directory is unreadable or is a symbolic link.
    """
    reject_link(paths.actors)
    with suppress(FileNotFoundError, NotADirectoryError):
        return os.listdir(paths.actors)  # noqa: PTH208 (a Path for each file would double the cost)
    return []


def sort_actor_files(base_names: Iterable[str]) -> list[str]:
    """Return the path in the campaign of each of the actor files `base_names`, in the order in which they are read."""
    return [f"actors/{base_name}" for base_name in sorted(base_names, key=rank_file_name)]


def get_document_kind(path: str) -> DocumentKind:
    """Return "table" if `path` is a table.json outside a directory called actors, and otherwise "actor"."""
    if not path.endswith(TABLE_FILE):
        return "actor"
    return "table" if Path(path).name == TABLE_FILE and Path(path).parent.name != "actors" else "actor"
