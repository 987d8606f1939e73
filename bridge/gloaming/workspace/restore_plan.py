"""Deciding what `gloam restore` does, from in-memory copies of the journal and a backup. It changes nothing."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from gloaming.campaign.entry_views import build_entry_views
from gloaming.engine.game import Game
from gloaming.errors import CommandRefusedError, ErrorCode, HistoryError, StorageError
from gloaming.protocol.messages import EntryView
from gloaming.rulesets import load_game
from gloaming.storage.backups import BackupStore
from gloaming.storage.history.clone_state import read_clone_state
from gloaming.storage.journal import sqlite_files
from gloaming.storage.journal.checkout import check_out_head
from gloaming.storage.journal.file_monitor import validate_format
from gloaming.storage.journal.journal import Journal
from gloaming.storage.journal.record_graph import count_common_records
from gloaming.storage.journal.records import ROOT_HASH, Record
from gloaming.storage.journal.schema import GAME_KEY, JOURNAL_FORMAT, JOURNAL_ID_KEY
from gloaming.storage.paths import CampaignPaths
from gloaming.workspace.documents.filenames import iterate_document_files
from gloaming.workspace.merging.plan import advance_head
from gloaming.workspace.sync.pulled_history import PulledHistory
from gloaming.workspace.sync.unapplied_files import find_files_without_history


class RestorePlan(Struct, frozen=True, kw_only=True):
    """The effect of a restore."""

    game: Game
    #: The backup to use. A recovery may have none.
    backup_path: Path | None
    #: True to recover the newest state that exists, and False to go back to the backup.
    is_recovery: bool
    is_journal_readable: bool
    #: Whether the backup, or else a new journal, replaces the journal's file.
    replaces_journal: bool
    #: The latest entry afterwards, without one that imports newer files.
    entry: int
    #: The branch that the backup's history replaces: its last record, and all its records. A recovery has one only if
    #: the campaign has meanwhile started a new history from its files, and it then imports every file.
    superseded_head: str = ROOT_HASH
    superseded_records: list[Record] = []
    #: The entries that going back takes back.
    reverted_entries: list[EntryView] = []


def plan_restore(paths: CampaignPaths, backups: BackupStore, backup_path: Path | None) -> RestorePlan:
    """Return the plan to restore the campaign at `paths` to the backup `backup_path`.

    If that is None, use the newest of `backups`. It is then a recovery if the journal is unusable, has been rebuilt
    since that backup, or lacks the history of some files.

    Raises:
        CommandRefusedError: If there is nothing to restore from, or if the backup is of another game.
        StorageError: If the backup is unreadable, or it or the journal has a newer format.
        OSError: If actors/ cannot be listed.
    """
    is_explicit, file_names = backup_path is not None, list(iterate_document_files(paths))
    if not is_explicit and (newest := backups.find_newest_valid()):
        backup_path = newest.path
    with ExitStack() as stack:
        backup = stack.enter_context(open_backup(paths, backup_path)) if backup_path else None
        game = backup.game if backup else paths.load_game()
        current = _open_journal_copy(paths, game)
        journal = stack.enter_context(closing(current or Journal(None, game)))
        own_hashes, backup_hashes = _list_hashes(journal), _list_hashes(backup) if backup else set()
        # A journal that lacks what this clone last wrote to history/ has been replaced by an older copy.
        is_healthy = current is not None and read_clone_state(paths).head_hash in {*own_hashes, "", ROOT_HASH}
        is_healthy &= backup is None or _get_journal_id(backup) == _get_journal_id(journal)
        pulled = PulledHistory(paths, journal)
        lacks_history = _fast_forward(pulled, journal) and bool(
            find_files_without_history(journal, pulled.campaign_id, paths, file_names)
        )
        plan = RestorePlan(
            game=game,
            backup_path=backup_path,
            is_recovery=not is_explicit and (lacks_history or not is_healthy),
            is_journal_readable=current is not None,
            replaces_journal=current is None,
            entry=backup.latest_number if backup else 0,
        )
        records = list(journal.read_records())
        if not plan.is_recovery:
            if backup is None:
                message = f"There is no good backup in {backups.directory}. `gloam restore FILE` takes any other."
                raise CommandRefusedError(ErrorCode.UNKNOWN, message)
            views = _list_reverted_entries(journal, backup)
            return replace(plan, superseded_head=journal.head_hash, superseded_records=records, reverted_entries=views)
        if backup_hashes and records and backup_hashes.isdisjoint(record.hash for record in records):
            return replace(plan, replaces_journal=True, superseded_head=journal.head_hash, superseded_records=records)
        # The backup has Foundry's links, so it is preferred unless the journal has something that nothing else has.
        if backup and not is_healthy and all(own in backup_hashes or pulled.has_record(own) for own in own_hashes):
            return replace(plan, replaces_journal=True, entry=max(plan.entry, journal.latest_number))
        return replace(plan, backup_path=None, entry=journal.latest_number)


@contextmanager
def open_backup(paths: CampaignPaths, path: Path) -> Iterator[Journal]:
    """Yield an in-memory copy of the backup at `path`, once it is verified for the campaign at `paths`.

    Raises:
        StorageError: If the backup is unreadable or corrupt.
        CommandRefusedError: If the backup is of another game.
    """
    with ExitStack() as stack:
        try:
            connection = stack.enter_context(closing(sqlite_files.load_database(path)))
            validate_format(path, connection, JOURNAL_FORMAT)
            sqlite_files.check_integrity(connection)
            query = "SELECT body FROM notes WHERE key = ?"
            (encoded_name,) = connection.execute(query, (GAME_KEY,)).fetchone() or (b"",)
            game = current_game = load_game(msgspec.json.decode(encoded_name, type=str))
        except (sqlite3.Error, msgspec.DecodeError) as error:
            reason = sqlite_files.describe_error(error)
            reason = reason or f"it is damaged ({error}). `gloam restore --list` shows the others"
            raise StorageError(f"{path} cannot be restored: {reason}.") from error
        with suppress(CommandRefusedError):
            current_game = paths.load_game()
        if current_game.name != game.name:
            raise CommandRefusedError(
                ErrorCode.INVALID, f"{path} is a campaign of {game.title}, and this one plays {current_game.title}."
            )
        yield Journal(connection, game)


def _open_journal_copy(paths: CampaignPaths, game: Game) -> Journal | None:
    """Return an in-memory copy of the journal of `game` at `paths`, or None if that is missing or corrupt."""
    with ExitStack() as stack, suppress(sqlite3.Error, FileNotFoundError):
        connection = stack.enter_context(closing(sqlite_files.load_database(paths.journal)))
        validate_format(paths.journal, connection, JOURNAL_FORMAT)
        sqlite_files.check_integrity(connection)
        with suppress(StorageError):
            journal = Journal(connection, game)
            journal.load_entities()
            stack.pop_all()
            return journal
    return None


def _list_hashes(journal: Journal) -> set[str]:
    return {record.hash for record in journal.read_records()}


def _get_journal_id(journal: Journal) -> str | None:
    return journal.metadata.get_value(JOURNAL_ID_KEY, str)


def _fast_forward(pulled: PulledHistory, journal: Journal) -> bool:
    """Move the copy `journal` along `pulled` as opening the campaign would. Return whether it then has every branch."""
    with suppress(HistoryError), pulled.validate_records():
        head, diverged_heads = advance_head(journal.game, pulled.graph, journal.head_hash)
        check_out_head(journal, pulled.graph, head)
        return not diverged_heads
    return False


def _list_reverted_entries(journal: Journal, backup: Journal) -> list[EntryView]:
    """Return the GM's view of each entry of `journal` that `backup` lacks."""
    common_count = count_common_records(*(list(source.read_entry_records(1)) for source in (journal, backup)))
    entries = journal.search_entries(range(common_count + 1, journal.latest_number + 1), rows=False)
    return list(build_entry_views(journal.game, entries, secrets=True))
