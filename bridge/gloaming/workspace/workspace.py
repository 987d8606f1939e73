"""Opening a campaign directory in the process that holds its lock, and creating a new campaign."""

import os
import sys
from collections.abc import Callable, Iterator, Set
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Literal

from gloaming.campaign.campaign import Campaign
from gloaming.engine.execution.inputs import Principal
from gloaming.engine.game import Game
from gloaming.engine.verb import Verb
from gloaming.errors import CommandRefusedError, ErrorCode, HistoryError, StorageError
from gloaming.storage.file_io import reject_link, write_atomically
from gloaming.storage.file_status import get_file_identity
from gloaming.storage.history.segments import is_segment_name
from gloaming.storage.journal.journal import Journal
from gloaming.storage.paths import CampaignPaths
from gloaming.storage.progress import ProgressTracker, ignore_progress
from gloaming.storage.state_loader import load_state_lazily
from gloaming.workspace.backup_schedule import describe_newer_backup
from gloaming.workspace.documents.filenames import is_actor_file, sort_actor_files
from gloaming.workspace.documents.model import TABLE_FILE
from gloaming.workspace.documents.schemas import (
    SCHEMA_DIRECTORY,
    build_file_schemas,
    build_schema_link,
    list_declared_names,
    write_schemas,
)
from gloaming.workspace.example_scenario import build_example_scenario
from gloaming.workspace.outbox_monitor import monitor_outbox
from gloaming.workspace.registry import get_campaign_verbs
from gloaming.workspace.sync.actor_files import ActorFiles
from gloaming.workspace.sync.git_activity import wait_for_git
from gloaming.workspace.sync.history_sync import HistorySync, generate_campaign_id
from gloaming.workspace.sync.settings_file import SettingsFile
from gloaming.workspace.sync.settings_toml import format_default_settings
from gloaming.workspace.sync.unapplied_files import describe_files_without_history
from gloaming.workspace.sync.warnings import SyncWarnings

#: A daemon writes this many files before it handles pending requests.
WRITE_BATCH_SIZE = 50
#: If files keep changing while they are written, the rest is written after the next read.
_WRITE_ATTEMPT_COUNT = 3
#: The journal's metadata key for the modification time of the game's module when the schemas were generated.
_SCHEMA_SOURCE_KEY = "schemas from"
#: The same for the declared names that they list.
_SCHEMA_NAMES_KEY = "schema names"

#: Each value completes the phrase "cannot be" in a warning.
type _FileOperation = Literal["read", "written"]


class Workspace:
    """An open `campaign`, with the files in `paths` that are synchronized with it."""

    def __init__(self, paths: CampaignPaths, campaign: Campaign, track_progress: ProgressTracker) -> None:
        self.paths = paths
        self.campaign = campaign
        self.history = HistorySync(campaign, paths, track_progress)
        warnings = SyncWarnings(campaign.warnings)
        self.settings_file = SettingsFile(campaign, paths.settings, warnings)
        self._actor_files = ActorFiles(campaign, paths, self.history, warnings)
        #: A daemon sets this to a function that schedules another call of `write_files`.
        self.schedule_write: Callable[[], None] | None = None
        self._failed_operations: set[_FileOperation] = set()
        self._root_identity = get_file_identity(paths.root)
        #: Whether a change to some file may not have been read, because of a problem with the history.
        self._is_full_read_due = False
        campaign.validate_write, campaign.track_progress = self._validate_write, track_progress
        monitor_outbox(campaign, paths)

    @property
    def has_write_failure(self) -> bool:
        """True if the last call of `write_files` failed, so that files remain to be written."""
        return "written" in self._failed_operations

    @property
    def has_settings_error(self) -> bool:
        """True if the last synchronization of gloam.toml failed, so that the last valid settings apply."""
        return self.settings_file.has_error

    @property
    def history_problem(self) -> str:
        """Why the campaign's state cannot be changed and its files are neither applied nor written, or ""."""
        return self.history.problem or describe_files_without_history(self._actor_files.files_without_history)

    def list_newer_files(self) -> list[str]:
        """Return the path in the campaign of each file that was written at a state which the history lacks."""
        return [] if self.history.problem else self._actor_files.list_newer_files()

    def list_obsolete_files(self, *, include_foreign: bool) -> list[str]:
        """Return the files of removed characters, and with `include_foreign` every file that cannot be applied."""
        return self._actor_files.list_obsolete_files(include_foreign=include_foreign)

    def is_root_gone(self) -> bool:
        """Return True if the campaign's directory was moved or deleted. Another may then have its path."""
        return get_file_identity(self.paths.root) != self._root_identity

    def is_synced_path(self, path: Path) -> bool:
        """Return True if a change to the file or directory at `path` can affect the campaign."""
        paths = self.paths
        if path.parent == paths.actors:
            return is_actor_file(path.name)
        if path.parent == paths.history:
            return is_segment_name(path.name)
        return path in (paths.settings, paths.table, paths.actors, paths.history)

    def read_files(self, changed_paths: Set[Path] | None = None) -> None:
        """Apply the changes in `changed_paths`, or in all files if it is None. Errors become campaign warnings.

        The history is read first, so that a pulled change is not taken for an edit. The settings are next, since
        actors are validated against them.
        """
        if self.is_root_gone():
            return
        paths, journal = self.paths, self.campaign.journal
        wait_for_git(paths.root)
        with self._report_errors("read"):
            previous_head, was_full_read_due, self._is_full_read_due = journal.head_hash, self._is_full_read_due, True
            self.history.read_history()
            if was_full_read_due or journal.head_hash != previous_head or paths.actors in (changed_paths or ()):
                changed_paths = None
            if not self.history.problem:
                self._apply_edits(changed_paths)
        self._report_history_problem()

    def write_files(self) -> None:
        """Do the work that is deferred until the campaign is idle: journal maintenance, history, schemas and documents.

        If `schedule_write` is set, it writes one batch and schedules the next. Errors become campaign warnings.
        """
        self.campaign.run_maintenance()
        with self._report_errors("written"):
            for _ in range(_WRITE_ATTEMPT_COUNT):
                if self.is_root_gone() or self._write_batch():
                    break
                self.read_files()
        self._report_history_problem()

    def write_history(self) -> None:
        """Write only the history, for a daemon that is never idle. Errors are reported by the next `write_files`."""
        with suppress(OSError, StorageError):
            if not self.is_root_gone():
                self._write_history()

    def _apply_edits(self, changed_paths: Set[Path] | None) -> None:
        paths, file_names = self.paths, None
        if changed_paths is not None:
            file_names = [TABLE_FILE] if paths.table in changed_paths else []
            file_names += sort_actor_files(path.name for path in changed_paths if path.parent == paths.actors)
        try:
            changed_files = self._actor_files.list_changed_files(file_names)
        except OSError:
            # Play goes on while the actor files are unreadable, and must follow the current settings.
            self.settings_file.read_file()
            raise
        if self.history_problem:
            return
        if changed_paths is None or paths.settings in changed_paths:
            self.settings_file.read_file()
        (self._actor_files.apply_all_files if changed_paths is None else self._actor_files.apply_files)(changed_files)
        self._is_full_read_due = False

    def _write_history(self) -> None:
        """Write the history, unless it would give a new id to a campaign whose own history has yet to arrive."""
        previous_head = self.campaign.journal.head_hash
        if self.history.campaign_id or not self._actor_files.files_without_history:
            self.history.write_history()
        self._is_full_read_due |= self.campaign.journal.head_hash != previous_head

    def _write_batch(self) -> bool:
        """Write the history, and then a batch of files. Return False if the files must be read first."""
        self._write_history()
        if self.history_problem:
            return True
        if self._is_full_read_due:
            return False
        if self._actor_files.has_pending_writes:
            self._write_schemas()
        is_written = self._actor_files.write_files(WRITE_BATCH_SIZE if self.schedule_write else None)
        if is_written and self._actor_files.has_pending_writes and self.schedule_write:
            self.schedule_write()
        return is_written

    def _validate_write(self, principal: Principal, verb: Verb) -> None:
        """Raise HistoryError while there is a problem with the history. An import may adopt files that lack theirs."""
        if self.history.problem or (self._actor_files.files_without_history and verb.get_tag() != "import"):
            public_message = "Nothing can be changed until the GM has brought the campaign's history up to date."
            raise HistoryError(self.history_problem if principal.secrets else public_message)

    def _report_history_problem(self) -> None:
        if problem := self.history_problem:
            self.campaign.warnings["history"] = problem
        else:
            self.campaign.warnings.pop("history", None)

    def _write_schemas(self) -> None:
        """Write the schemas only if they are missing or their inputs have changed, since generating them is slow."""
        game, settings, metadata = self.campaign.game, self.campaign.state.settings, self.campaign.journal.metadata
        schema_directory = self.paths.root / SCHEMA_DIRECTORY
        installed_at = os.path.getmtime(sys.modules[game.actor_type.__module__].__file__ or "")  # noqa: PTH204
        names = list_declared_names(game, settings)
        if (
            metadata.get_value(_SCHEMA_SOURCE_KEY, float) != installed_at
            or metadata.get_value(_SCHEMA_NAMES_KEY, dict[str, list[str]]) != names
            or not schema_directory.is_dir()
        ):
            schemas = build_file_schemas(game, names)
            if schema_directory.is_symlink():
                # Git can check out a link to any directory, and nothing in this one is the user's.
                schema_directory.unlink()
            # This fails if the campaign has just been moved, where `write_schemas` would recreate its directory.
            schema_directory.mkdir(exist_ok=True)
            write_schemas(schema_directory, schemas)
            metadata.set_value(_SCHEMA_SOURCE_KEY, installed_at)
            metadata.set_value(_SCHEMA_NAMES_KEY, names)

    @contextmanager
    def _report_errors(self, operation: _FileOperation) -> Iterator[None]:
        """Convert an error in the block to a warning, so that commands still run. Success clears the warning."""
        warnings, key = self.campaign.warnings, f"files not {operation}"
        try:
            yield
        except OSError as error:
            self._failed_operations.add(operation)
            warnings[key] = (
                f"{error.filename or 'A file'} cannot be {operation}: {error.strerror}. The journal has every change."
            )
        except (CommandRefusedError, StorageError) as error:
            self._failed_operations.add(operation)
            warnings[key] = error.message
        else:
            self._failed_operations.discard(operation)
            warnings.pop(key, None)


@contextmanager
def open_workspace(
    paths: CampaignPaths,
    track_progress: ProgressTracker = ignore_progress,
    *,
    is_new_campaign: bool = False,
    is_lazy: bool = False,
) -> Iterator[Workspace]:
    """Open the campaign at `paths`, apply file edits, and yield it. On exit, write its files and close the journal.

    The caller must hold the campaign's lock. `track_progress` reports the reading of a long history. With
    `is_new_campaign`, the campaign has no claim to the backups of an earlier one at its path. With `is_lazy`, entities
    are decoded on first use, which is faster for one command and slower for many.

    Raises:
        CommandRefusedError: If the campaign's game cannot be determined.
        StorageError: If the journal cannot be opened.
    """
    game = paths.load_game()
    has_journal = paths.journal.exists()
    if not (has_journal and paths.rules.exists()):
        paths.write_game_name(game)
    with closing(Journal(paths.journal, game)) as journal:
        state = load_state_lazily(journal, paths.state_index) if is_lazy else None
        workspace = Workspace(paths, Campaign(game, get_campaign_verbs(game), journal, state=state), track_progress)
        if is_new_campaign:
            workspace.history.set_campaign_id(generate_campaign_id())
        workspace.read_files()
        workspace.write_history()
        if not has_journal and (warning := describe_newer_backup(workspace.history.backups, journal)):
            workspace.campaign.warnings["backup is newer"] = warning
        try:
            yield workspace
        finally:
            workspace.schedule_write = None
            workspace.write_files()


def create_campaign(root: Path, game: Game) -> CampaignPaths:
    """Create a campaign of `game` in the directory `root`, with an example scenario, and return its paths.

    Raises:
        CommandRefusedError: If `root` already contains a campaign.
        OSError: If a file cannot be written, or a directory to write in is a symbolic link.
    """
    paths = CampaignPaths(root.resolve())
    if paths.settings.exists() or paths.journal.exists():
        raise CommandRefusedError(
            ErrorCode.EXISTS, f"There is already a campaign in {paths.root}. Choose another directory."
        )
    reject_link(paths.tests)
    paths.tests.mkdir(parents=True, exist_ok=True)
    if not (example_path := paths.tests / "example.play").exists():
        write_atomically(example_path, build_example_scenario(game).encode())
    # The directory is a campaign once this file exists, so a failure before then leaves `init` free to run again.
    write_atomically(paths.settings, format_default_settings(game, build_schema_link("settings")).encode(), synced=True)
    with paths.create_lock(), open_workspace(paths, is_new_campaign=True):
        return paths
