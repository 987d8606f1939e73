"""Writing a clone's own segments."""

import os
import time
from collections.abc import Sequence
from pathlib import Path

from gloaming.storage.file_io import reject_link, write_atomically
from gloaming.storage.file_status import get_file_signature
from gloaming.storage.history.clone_state import CloneState
from gloaming.storage.history.segments import SegmentError, format_header, format_lines
from gloaming.storage.journal.records import ROOT_HASH, Record

#: A segment is closed at this size, because git stores a new copy of the open one with each commit.
SEGMENT_BYTES = 2**20


class SegmentWriter:
    """Writes records of the game `game_name` to `directory`, and updates `state`. Methods raise OSError on failure.

    It appends only to a segment that is exactly as it left it. One that git has rewritten, or that came with a copy of
    the campaign's directory, may also grow elsewhere, and git would then have to merge the two.
    """

    def __init__(self, directory: Path, game_name: str, state: CloneState) -> None:
        self._directory = directory
        self._game_name = game_name
        self._state = state

    def write_records(self, records: Sequence[Record]) -> None:
        """Write `records`, each of which must follow its ancestors."""
        state, index = self._state, 0
        while index < len(records):
            size = self._get_open_size()
            chunks, end = [], index
            parent = "" if size is None else state.open_hash
            remaining_bytes = SEGMENT_BYTES - (size or 0)
            for parts in format_lines(records[index:], state.campaign_id, self._game_name, parent):
                chunks += parts
                end, remaining_bytes = end + 1, remaining_bytes - sum(map(len, parts))
                if remaining_bytes <= 0:
                    break
            (self._create_segment if size is None else self._append_data)(chunks)
            index, state.open_hash = end, records[end - 1].hash

    def write_first_segment(self) -> None:
        """Create a segment with no records, which holds the id of a campaign that has no entry yet."""
        self._create_segment([format_header(self._state.campaign_id, self._game_name, ROOT_HASH)])
        self._state.open_hash = ROOT_HASH

    def remove_torn_line(self, error: SegmentError) -> bool:
        """Truncate the line of `error` if it is the unterminated last line of an own segment. Return whether it was."""
        state, path = self._state, self._directory / error.name
        if error.name not in state.own_segments or path.is_symlink() or not path.is_file():
            return False
        reject_link(self._directory)
        data = path.read_bytes()
        if data.count(b"\n") + 1 != error.line:
            return False
        os.truncate(path, data.rfind(b"\n") + 1)
        # The line is written again at once, whether or not the journal has changed.
        state.head_hash = ""
        if error.name == state.own_segments[-1]:
            # The next record is written after a header, since the hash of the last remaining one is not known here.
            state.open_signature, state.open_hash = get_file_signature(str(path)), ""
        return True

    def _get_open_size(self) -> int | None:
        """Return the size of the segment to append to, or None if a new one must be created."""
        state = self._state
        signature = state.own_segments and get_file_signature(str(self._directory / state.own_segments[-1]))
        return (
            signature[2] if signature and signature == state.open_signature and signature[2] < SEGMENT_BYTES else None
        )

    def _append_data(self, chunks: list[bytes]) -> None:
        path = self._directory / self._state.own_segments[-1]
        reject_link(self._directory)
        with path.open("ab") as file:
            file.writelines(chunks)
        self._record_signature(path)

    def _create_segment(self, chunks: list[bytes]) -> None:
        reject_link(self._directory)
        self._directory.mkdir(exist_ok=True)
        path = self._directory / f"{time.strftime('%Y-%m-%d', time.gmtime())}-{os.urandom(5).hex()}.jsonl"
        # A fixed temporary name leaves at most one stray file after a crash, which the next segment replaces.
        write_atomically(path, chunks, synced=True, temporary_name=".segment.tmp")
        self._state.own_segments.append(path.name)
        self._record_signature(path)

    def _record_signature(self, path: Path) -> None:
        state = self._state
        state.open_signature = signature = get_file_signature(str(path))
        if state.signatures is not None and signature:
            state.signatures[path.name] = signature
