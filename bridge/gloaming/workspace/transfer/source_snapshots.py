"""Finding and storing what a source contained for an actor at its last import, which is the base of the next merge."""

import re

from gloaming.engine.import_record import IMPORT_RECORD_PREFIX, ImportRecord, SourceSnapshot
from gloaming.engine.play import Play
from gloaming.workspace.transfer.csv_rows import is_sheet_field
from gloaming.workspace.transfer.import_items import RowImport

#: The number of sources that are remembered for one actor.
_MAX_SNAPSHOTS = 16
#: What browsers, file managers and people append to the name of a file's copy or new version.
_VERSION_SUFFIX_PATTERN = re.compile(r"(?:[\W_\d]|(?<![a-z])(?:copy|final|new|v)(?![a-z]))+$")


def list_snapshots(play: Play, actor_id: str) -> tuple[SourceSnapshot, ...]:
    """Return the snapshots of the actor `actor_id`, which may have been removed, least recently changed first."""
    record = play.state.entities.get(IMPORT_RECORD_PREFIX + actor_id)
    return record.snapshots if isinstance(record, ImportRecord) else ()


def find_snapshot(play: Play, actor_id: str, row: RowImport) -> SourceSnapshot | None:
    """Return the snapshot of the source of `row` for the actor `actor_id`, or None if that source is new.

    A file with an unknown name continues the latest source of which it appears to be a copy.
    """
    snapshots = list_snapshots(play, actor_id)[::-1] if row.source else ()
    own_snapshot = next((snapshot for snapshot in snapshots if snapshot.source == row.source), None)
    return own_snapshot or next((snapshot for snapshot in snapshots if _is_copy(play, row, snapshot)), None)


def is_unchanged(play: Play, row: RowImport, snapshot: SourceSnapshot) -> bool:
    """Return True if `row` has no value that differs from `snapshot`."""
    updated = _build_snapshot(play, row, snapshot)
    return (updated.arguments, updated.fields) == (snapshot.arguments, snapshot.fields)


def save_snapshot(play: Play, actor_id: str, row: RowImport) -> None:
    """Store `row` as the latest snapshot of its source for the actor `actor_id`, unless it is unchanged."""
    previous = find_snapshot(play, actor_id, row)
    if not (previous and is_unchanged(play, row, previous)):
        others = [snapshot for snapshot in list_snapshots(play, actor_id) if snapshot.source != row.source]
        snapshots = (*others, _build_snapshot(play, row, previous))[-_MAX_SNAPSHOTS:]
        play.put(ImportRecord(IMPORT_RECORD_PREFIX + actor_id, snapshots))


def drop_record(play: Play, actor_id: str) -> None:
    """Delete the snapshots of the actor `actor_id`."""
    play.put_entities({IMPORT_RECORD_PREFIX + actor_id: None})


def _build_snapshot(play: Play, row: RowImport, previous: SourceSnapshot | None) -> SourceSnapshot:
    """Return the snapshot of `row`. A blank cell changes nothing, so it keeps its value from `previous`."""
    fields = {name: text for name, text in row.columns.items() if is_sheet_field(play, name)}
    if previous is None or row.foundry:
        return SourceSnapshot(row.source, row.new, fields, row.foundry)
    return SourceSnapshot(row.source, previous.arguments | row.new, previous.fields | fields)


def _is_copy(play: Play, row: RowImport, snapshot: SourceSnapshot) -> bool:
    """Return True if `row` and `snapshot` are both from Foundry, or have similar file names or the same columns."""
    if row.foundry or snapshot.is_foundry:
        return row.foundry == snapshot.is_foundry
    names = {_VERSION_SUFFIX_PATTERN.sub("", source[:100]) for source in (row.source, snapshot.source)}
    current = _build_snapshot(play, row, None)
    return len(names) == 1 or {*current.arguments, *current.fields} == {*snapshot.arguments, *snapshot.fields}
