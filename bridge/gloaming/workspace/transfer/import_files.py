"""Finding the files of an import, and the format of each."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from msgspec import Struct

from gloaming.storage.history.segments import HISTORY_DIRECTORY
from gloaming.storage.paths import SETTINGS_FILE
from gloaming.workspace.transfer.workbook_format import WORKBOOK_SUFFIXES, is_workbook

type FileFormat = Literal["csv", "workbook", "json", "yaml", "nedb"]

FORMATS_BY_SUFFIX: dict[str, FileFormat] = {
    **dict.fromkeys(WORKBOOK_SUFFIXES, "workbook"),
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    **dict.fromkeys((".yml", ".yaml"), "yaml"),
    **dict.fromkeys((".db", ".jsonl", ".ndjson"), "nedb"),
    ".json": "json",
}


class ImportFile(Struct, frozen=True):
    """One file of an import."""

    path: str
    #: The name by which messages and the journal cite it, which says nothing about where this machine keeps it.
    label: str
    #: Whether it was itself an argument, and not found in a directory.
    is_explicit: bool = True

    @property
    def suffix(self) -> str:
        """The suffix of the file's name, in lower case."""
        return os.path.splitext(self.path)[1].lower()  # noqa: PTH122 (a Path for each file is slow)

    @property
    def source(self) -> str:
        """The name under which its contents are remembered, which is the same in any directory and format."""
        file_name = self.label.rpartition("/")[2].casefold()
        return file_name.rpartition(".")[0] or file_name

    def detect_format(self, data: bytes) -> FileFormat:
        """Return the format of the file by its suffix, or if that is unknown by how its contents `data` start."""
        if is_workbook(data):
            return "workbook"
        first_character = data.removeprefix(b"\xef\xbb\xbf").lstrip()[:1]
        file_format = FORMATS_BY_SUFFIX.get(self.suffix, "json" if first_character in (b"{", b"[") else "csv")
        return "json" if file_format == "nedb" and first_character == b"[" else file_format


def iterate_files(path: Path) -> Iterator[ImportFile]:
    """Yield the file `path`, or the files under the directory `path` in sorted order, except hidden and lock files."""
    is_portable = not path.anchor and ".." not in path.parts
    label = (path.as_posix() if is_portable else path.name).encode(errors="replace").decode()
    if not path.is_dir():
        yield ImportFile(str(path), label)
        return
    for parent, subdirectories, file_names in os.walk(path):
        # A campaign's history is JSON Lines too, but it is no list of actors.
        skipped_name = HISTORY_DIRECTORY if SETTINGS_FILE in file_names else ""
        subdirectories[:] = sorted(name for name in subdirectories if not name.startswith(".") and name != skipped_name)
        parent_label = Path(label, os.path.relpath(parent, path)).as_posix()
        for name in sorted(name for name in file_names if not name.startswith((".", "~$"))):
            file_label = f"{parent_label}/{name}".removeprefix("./").encode(errors="replace").decode()
            yield ImportFile(f"{parent}{os.sep}{name}", file_label, is_explicit=False)
