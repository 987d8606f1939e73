"""The three-way comparison of two branches of a history, which decides the entries that a merge must replay."""

import heapq
from collections.abc import Hashable

import msgspec
from msgspec import Struct

from gloaming.engine.execution.inputs import WALL_CLOCK_PRINCIPAL
from gloaming.engine.game import Game
from gloaming.errors import CommandRefusedError
from gloaming.storage.journal.entries import Entry
from gloaming.storage.journal.record_graph import RecordGraph, count_common_records
from gloaming.storage.journal.record_reader import decode_record
from gloaming.storage.journal.records import Record, build_marker
from gloaming.workspace.documents.decoder import convert_document
from gloaming.workspace.documents.file_version import parse_version
from gloaming.workspace.transfer.commands import Import

#: The arguments by which a command names entries. A merge renumbers them.
ENTRY_ARGUMENTS = ("entry", "entries")


class BranchEntry(Struct, frozen=True):
    """An entry after the point where the branches fork."""

    record: Record
    entry: Entry
    #: Equal for the same command or hand edit on any branch.
    key: Hashable
    is_local: bool


class MergePlan(Struct, frozen=True):
    """The merged history is the record `start`, followed by a replay of `replayed`."""

    start: str
    #: The number of the last entry that every branch has.
    fork_number: int
    local: list[BranchEntry]
    pulled: list[BranchEntry]
    #: The entries of `pulled` that precede `start`, and so keep their numbers.
    unchanged: list[BranchEntry]
    replayed: list[BranchEntry]


def plan_merge(
    game: Game, graph: RecordGraph, local_head: str, pulled_head: str, *, is_wall_clock: bool = False
) -> MergePlan:
    """Return the plan that puts the entries of `local_head` after those of `pulled_head`, both in `graph`.

    An entry that both branches once had, and that one has since dropped by a restore or a merge, stays dropped. With
    `is_wall_clock`, the entries of both are put in the order of their times, since their results depend on it.

    Raises:
        InvalidRecordError: If an entry is not valid in `game`.
    """
    heads = (local_head, pulled_head, *graph.list_merge_bases(local_head, pulled_head))
    branches = list(map(graph.list_entry_records, heads))
    fork_number = count_common_records(*branches)
    local, pulled, *bases = (
        [_build_branch_entry(game, record, is_local=not index) for record in branch[fork_number:]]
        for index, branch in enumerate(branches)
    )
    local_keys, pulled_keys = {item.key for item in local}, {item.key for item in pulled}
    base_keys = {item.key for base in bases for item in base}
    local_imports, pulled_imports = (
        _find_covered_imports(game, local, pulled),
        _find_covered_imports(game, pulled, local),
    )
    dropped_keys = (base_keys - local_keys) | pulled_imports
    known_keys = pulled_keys | base_keys | local_imports
    added = [item for item in local if item.key not in known_keys]
    if all(item.entry.sender == WALL_CLOCK_PRINCIPAL for item in added):
        added = []
    # Play that followed a covered import also followed the entries that it stood for.
    is_ordered_by_time = bool(added) and (is_wall_clock or bool(pulled_imports))
    count = next(
        (
            index
            for index, item in enumerate(pulled)
            if item.key in dropped_keys or (is_ordered_by_time and _get_time(item) > _get_time(added[0]))
        ),
        len(pulled),
    )
    moved = [item for item in pulled[count:] if item.key not in dropped_keys]
    replayed = list(heapq.merge(moved, added, key=_get_time)) if is_ordered_by_time else moved + added
    start = pulled[count].record.parent if count < len(pulled) else pulled_head
    return MergePlan(start, fork_number, local, pulled, pulled[:count], replayed)


def advance_head(game: Game, graph: RecordGraph, local_head: str) -> tuple[str, list[str]]:
    """Return the furthest record of `graph` that `local_head` reaches with no replay, and the heads that need one.

    If one of two branches adds nothing to the other, a marker that ends it is added to `graph`.

    Raises:
        InvalidRecordError: If an entry is not valid in `game`.
    """
    heads = graph.list_heads()
    if len(heads) < 2:
        return heads[0] if heads else local_head, []
    head = next(head for head in heads if local_head not in graph.records or local_head in graph.list_ancestors(head))
    diverged_heads = []
    for other_head in [other_head for other_head in heads if other_head != head]:
        # Every clone tries the two branches in the same order, and so keeps the same one.
        first, second = (candidate for candidate in graph.list_heads() if candidate in (head, other_head))
        for kept_head, ended_head in ((first, second), (second, first)):
            plan = plan_merge(game, graph, ended_head, kept_head)
            if plan.start == kept_head and not plan.replayed:
                graph.add_records([marker := build_marker(kept_head, [ended_head])])
                head = marker.hash
                break
        else:
            diverged_heads.append(other_head)
    return head, diverged_heads


def _build_branch_entry(game: Game, record: Record, *, is_local: bool) -> BranchEntry:
    entry = decode_record(game, record)
    arguments = {name: value for name, value in entry.order.command.items() if name not in ENTRY_ARGUMENTS}
    return BranchEntry(record, entry, entry.sources or (entry.id, msgspec.json.encode(arguments)), is_local)


def _get_time(item: BranchEntry) -> float:
    return item.entry.inputs.at


def _find_covered_imports(game: Game, branch: list[BranchEntry], other_branch: list[BranchEntry]) -> set[Hashable]:
    """Return the key of each import on `branch` that only took the untouched files of `other_branch`.

    It stood in for entries that were missing then. Now that they are here, keeping both would apply them twice.
    """
    other_hashes = {item.record.hash for item in other_branch} - {item.record.hash for item in branch}
    return {item.key for item in branch if not other_hashes.isdisjoint(_list_imported_hashes(game, item.entry))}


def _list_imported_hashes(game: Game, entry: Entry) -> list[str]:
    """Return the entry hash in the version of each file that `entry` imported, or none if it imported anything else."""
    if entry.verb != "import":
        return []
    try:
        command = msgspec.convert(entry.order.command, Import)
        documents = [convert_document(game, "actor", item.data) for item in command.actors]
        documents += [convert_document(game, "table", command.table.data)] if command.table else []
    except msgspec.ValidationError, CommandRefusedError:
        return []
    if command.rows or not all(document.is_unedited() for document in documents):
        return []
    return [version.entry_hash for document in documents if (version := parse_version(document.version))]
