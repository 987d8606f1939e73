"""Going back to a backup, and recovering the newest state, after saving everything that either replaces."""

import sqlite3
from contextlib import closing, nullcontext, suppress
from pathlib import Path

from msgspec import Struct

from gloaming.campaign.pending_time import load_pending_seconds, save_pending_seconds
from gloaming.engine.execution.inputs import GM
from gloaming.engine.game import Game
from gloaming.engine.verb import CommandEnvelope
from gloaming.errors import JournalCorruptError, StorageError
from gloaming.foundry.pairing import read_binding, reset_binding_after_restore
from gloaming.storage.backups import Backup, BackupStore
from gloaming.storage.history.clone_state import find_campaign_id
from gloaming.storage.journal import sqlite_files
from gloaming.storage.journal.checkout import check_out_head
from gloaming.storage.journal.journal import Journal
from gloaming.storage.journal.record_graph import RecordGraph
from gloaming.storage.journal.records import ROOT_HASH, build_marker
from gloaming.storage.journal.schema import CAMPAIGN_KEY
from gloaming.storage.paths import CampaignPaths
from gloaming.workspace.documents.filenames import iterate_document_files
from gloaming.workspace.documents.validation_report import build_import_command, validate_files
from gloaming.workspace.restore_plan import RestorePlan, open_backup
from gloaming.workspace.sync.settings_file import rewind_settings
from gloaming.workspace.sync.unapplied_files import discard_files
from gloaming.workspace.workspace import open_workspace


class RestoreResult(Struct, frozen=True):
    """The saved copies of what a restore replaced, and the restored campaign's latest entry and warnings."""

    #: The backup of the replaced journal, or None if that was missing or corrupt.
    replaced: Backup | None
    #: The directory that contains the replaced files, including a corrupt journal.
    archive_directory: Path
    entry: int
    warnings: list[str]


def restore_campaign(paths: CampaignPaths, backups: BackupStore, plan: RestorePlan) -> RestoreResult:
    """Carry out `plan` on the campaign at `paths`, rewrite its files, and save what that replaces in `backups`.

    The caller must hold the lock. Each step is atomic, and leaves a campaign that the next command can open.

    Raises:
        StorageError: If a journal or a backup cannot be read or written.
    """
    with open_backup(paths, plan.backup_path) if plan.backup_path else nullcontext() as backup:
        replaced = None
        with suppress(JournalCorruptError):
            replaced = backups.create_backup("replaced") if plan.is_journal_readable else None
        journal_paths = () if replaced else (paths.journal, sqlite_files.get_wal_path(paths.journal))
        archive_directory = backups.archive_files((*journal_paths, paths.settings, paths.table, paths.actors))
        paths.write_game_name(plan.game)
        if plan.replaces_journal:
            _install_journal(paths, backup)
        with closing(Journal(paths.journal, plan.game)) as journal:
            if not (plan.is_recovery and paths.settings.exists()):
                rewind_settings(paths.settings, journal, plan.game)
            # A recovery keeps the files' contents, but compares each one again.
            discard_files(paths, journal, () if plan.is_recovery else list(iterate_document_files(paths)))
            if backup and (plan.superseded_records or not plan.is_recovery):
                _check_out_backup(journal, backup, plan)
    if plan.is_recovery:
        _import_newer_files(paths, plan.game, imports_all=bool(plan.superseded_records))
    with open_workspace(paths) as workspace:
        workspace.write_files()
        campaign = workspace.campaign
        return RestoreResult(
            replaced, archive_directory, campaign.journal.latest_number, list(campaign.warnings.values())
        )


def _install_journal(paths: CampaignPaths, backup: Journal | None) -> None:
    """Make a copy of `backup` the journal of `paths`, or with None delete the journal."""
    if backup is None:
        for path in (sqlite_files.get_wal_path(paths.journal), paths.journal):
            path.unlink(missing_ok=True)
        return
    # The replaced journal may have delivered them since.
    backup.outbox.clear_deliveries()
    if campaign_id := find_campaign_id(paths):
        backup.metadata.set_value(CAMPAIGN_KEY, campaign_id)
    temporary_path = paths.journal.with_suffix(".tmp")
    try:
        sqlite_files.copy_database(backup.database.connection, temporary_path)
    except sqlite3.Error as error:
        raise StorageError(f"{paths.journal} cannot be written: {sqlite_files.describe_error(error)}.") from error
    sqlite_files.install_database(temporary_path, paths.journal)


def _check_out_backup(journal: Journal, backup: Journal, plan: RestorePlan) -> None:
    """Move `journal` to the latest record of `backup`, by a marker that ends the branch which `plan` supersedes.

    Another clone's branch that has diverged from that one stays, for `gloam merge`.
    """
    graph, head = RecordGraph((*plan.superseded_records, *backup.read_records())), backup.head_hash
    if plan.superseded_head not in {ROOT_HASH, *graph.list_ancestors(head)}:
        graph.add_records([marker := build_marker(head, [plan.superseded_head])])
        head = marker.hash
    check_out_head(journal, graph, head)
    save_pending_seconds(journal, load_pending_seconds(backup))
    reset_binding_after_restore(journal.metadata, read_binding(backup.metadata).world)


def _import_newer_files(paths: CampaignPaths, game: Game, *, imports_all: bool) -> None:
    """Fast-forward the campaign of `game` at `paths`, and import the valid files that are newer than its history.

    With `imports_all`, every file counts as newer.
    """
    with open_workspace(paths) as workspace:
        campaign = workspace.campaign
        newer_names = set(iterate_document_files(paths) if imports_all else workspace.list_newer_files())
        if not newer_names:
            return
        # The files may use meters and conditions that only the newer settings declare.
        campaign.validate_write = lambda principal, verb: None
        workspace.settings_file.read_file()
        documents = validate_files(paths, game, campaign.state.settings).documents
        documents = {file_name: documents[file_name] for file_name in documents if file_name in newer_names}
        command = build_import_command(game, documents).command | {"take_table": True}
        campaign.execute_command(CommandEnvelope(command=command, note="Recovered from the files"), GM)
    with closing(Journal(paths.journal, game)) as journal:
        discard_files(paths, journal, documents)
