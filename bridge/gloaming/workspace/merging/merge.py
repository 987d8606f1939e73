"""The work of `gloam merge`: joining the branches of two clones, and rewriting the files that git could not merge."""

import math
import re
from collections.abc import Collection
from contextlib import closing, suppress
from pathlib import Path
from typing import Literal

from msgspec import Struct

from gloaming.campaign.campaign import Campaign
from gloaming.engine.execution.settings_update import diff_settings
from gloaming.engine.settings import Settings
from gloaming.engine.values import format_list
from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.storage.backups import Backup, BackupStore
from gloaming.storage.file_io import decode_text, read_bytes, reject_link, rewrite_user_file
from gloaming.storage.journal.checkout import check_out_head
from gloaming.storage.journal.journal import Journal
from gloaming.storage.journal.record_graph import RecordGraph
from gloaming.storage.journal.records import build_marker
from gloaming.storage.journal.schema import CAMPAIGN_KEY, MIGRATED_KEY
from gloaming.storage.journal.sqlite_files import load_database
from gloaming.storage.paths import SETTINGS_FILE, CampaignPaths
from gloaming.workspace.documents.filenames import iterate_document_files
from gloaming.workspace.merging.plan import advance_head, plan_merge
from gloaming.workspace.merging.replay import MergedEntry, MergeReplay
from gloaming.workspace.registry import get_campaign_verbs
from gloaming.workspace.sync.pulled_history import PulledHistory
from gloaming.workspace.sync.settings_file import rewind_settings
from gloaming.workspace.sync.settings_toml import parse_settings
from gloaming.workspace.sync.unapplied_files import discard_files
from gloaming.workspace.workspace import open_workspace

#: Which of two unrelated histories to keep.
type KeptHistory = Literal["local", "pulled"]

#: One conflict as git writes it. The groups are its two sides.
_CONFLICT_PATTERN = re.compile(
    rb"^<{7} .*?\n(.*?)^(?:\|{7} .*?^)?={7}\r?\n(.*?)^>{7} .*?(?:\n|\Z)", re.MULTILINE | re.DOTALL
)


class MergeOutcome(Struct):
    """The history after a merge, which no file has yet."""

    graph: RecordGraph
    head: str
    campaign_id: str
    entries: list[MergedEntry]
    #: The names of the segments of the history that is not kept.
    discarded_segments: list[str]
    #: The paths in the campaign of the files that have git's conflict markers.
    conflicted_files: list[str]


class MergeReport(Struct, frozen=True):
    """The saved copies of what a merge replaced, and the merged campaign's warnings."""

    backup: Backup
    archive_directory: Path
    warnings: list[str]


def compute_merge(paths: CampaignPaths, skipped_numbers: Collection[int], keep: KeptHistory | None) -> MergeOutcome:
    """Merge the history/ of `paths` into an in-memory copy of its journal, and return the outcome.

    Args:
        paths: The campaign, whose journal must exist.
        skipped_numbers: The entries to leave out.
        keep: The history to keep if history/ has an unrelated one, or None.

    Raises:
        CommandRefusedError: If an entry can no longer apply, or an argument does not fit the histories.
        StorageError: If the journal or history/ cannot be used.
        OSError: If history/ or actors/ is a symbolic link.
    """
    reject_link(paths.history)
    game = paths.load_game()
    with closing(Journal(load_database(paths.journal), game)) as journal:
        pulled, discarded_segments = PulledHistory(paths, journal), []
        if keep:
            discarded_segments = pulled.choose_history(keeps_local=keep == "local")
        campaign, entries = Campaign(game, get_campaign_verbs(game), journal), []
        campaign.state.is_persistent = True
        with pulled.validate_records():
            head, diverged_heads = advance_head(game, graph := pulled.graph, journal.head_hash)
            for pulled_head in diverged_heads:
                plan = plan_merge(game, graph, head, pulled_head, is_wall_clock=campaign.get_epoch() is not None)
                campaign.check_out_head(graph, plan.start)
                replay = MergeReplay(campaign, plan)
                entries += replay.replay_entries(skipped_numbers)
                graph.add_records([*replay.records, marker := build_marker(journal.head_hash, [head, pulled_head])])
                head = marker.hash
            campaign.check_out_head(graph, head)
    _validate_entries(entries, skipped_numbers)
    conflicted_files = [
        name for name in (paths.settings.name, *iterate_document_files(paths)) if _has_conflict(paths, name)
    ]
    return MergeOutcome(graph, head, pulled.campaign_id, entries, discarded_segments, conflicted_files)


def apply_merge(paths: CampaignPaths, outcome: MergeOutcome) -> MergeReport:
    """Back up the campaign at `paths`, move it to `outcome`, and rewrite its files. The caller must hold the lock.

    Raises:
        StorageError: If the journal or a backup cannot be written.
    """
    game, backups = paths.load_game(), BackupStore(paths.journal, outcome.campaign_id)
    backup = backups.create_backup("replaced")
    segment_paths = [paths.history / name for name in outcome.discarded_segments]
    archive_directory = backups.archive_files((paths.settings, paths.table, paths.actors, *segment_paths))
    with closing(Journal(paths.journal, game)) as journal:
        if paths.settings.name in outcome.conflicted_files:
            rewrite_user_file(paths.settings, _choose_local_side(read_bytes(paths.settings), journal))
            rewind_settings(paths.settings, journal, game)
        check_out_head(journal, outcome.graph, outcome.head)
        if outcome.campaign_id != (journal.metadata.get_value(CAMPAIGN_KEY, str) or ""):
            journal.metadata.set_value(CAMPAIGN_KEY, outcome.campaign_id)
            # The backups of format 1 at this path are of the history that is not kept.
            journal.metadata.delete_value(MIGRATED_KEY)
        for path in segment_paths:
            path.unlink()
        discard_files(paths, journal, [name for name in outcome.conflicted_files if name != paths.settings.name])
    with open_workspace(paths) as workspace:
        obsolete_files = workspace.list_obsolete_files(include_foreign=bool(segment_paths))
    with closing(Journal(paths.journal, game)) as journal:
        discard_files(paths, journal, obsolete_files)
    with open_workspace(paths) as workspace:
        workspace.history.require_write()
        workspace.write_files()
        return MergeReport(backup, archive_directory, list(workspace.campaign.warnings.values()))


def _validate_entries(entries: list[MergedEntry], skipped_numbers: Collection[int]) -> None:
    """Raise CommandRefusedError if any of `entries` is refused, or any of `skipped_numbers` is not among them."""
    if unknown_numbers := sorted(set(skipped_numbers) - {entry.previous_number for entry in entries}):
        raise CommandRefusedError(
            ErrorCode.UNKNOWN,
            f"The merge does not replay entry {format_list(list(map(str, unknown_numbers)))}, so it cannot skip it. "
            "`gloam merge --dry-run` lists the entries.",
        )
    if refused_entries := [entry for entry in entries if entry.refusal]:
        lines = (
            f"{'Entry' if entry.is_local else 'The pulled entry'} {entry.previous_number} "
            f"({entry.previous_summary}) can no longer apply. {entry.refusal}"
            for entry in refused_entries
        )
        numbers = sorted({*skipped_numbers, *(entry.previous_number for entry in refused_entries)})
        options = " ".join(f"--skip {number}" for number in numbers)
        raise CommandRefusedError(ErrorCode.CONFLICT, " ".join((*lines, f"`gloam merge {options}` merges the rest.")))


def _choose_local_side(data: bytes, journal: Journal) -> bytes:
    """Return the conflicted gloam.toml `data` as this clone had it. That is git's second side during a rebase."""
    first, second = (_CONFLICT_PATTERN.sub(group, data) for group in (rb"\1", rb"\2"))
    (settings,) = (entity for entity in journal.load_entities() if isinstance(entity, Settings))

    def count_differences(side: bytes) -> float:
        with suppress(CommandRefusedError):
            return len(diff_settings(settings, parse_settings(journal.game, decode_text(side, SETTINGS_FILE))))
        return math.inf

    return min(first, second, key=count_differences)


def _has_conflict(paths: CampaignPaths, file_name: str) -> bool:
    """Return True if git left conflict markers in `file_name` of `paths`. It writes none through a symbolic link."""
    with suppress(CommandRefusedError):
        data = read_bytes(paths.root / file_name)
        if b"<<<<<<< " in data and _CONFLICT_PATTERN.search(data):
            return not (paths.root / file_name).is_symlink()
    return False
