"""Two-way synchronization of history/ with the journal."""

import os

from gloaming.campaign.campaign import Campaign, Commit
from gloaming.errors import HistoryError
from gloaming.storage.backups import BackupStore
from gloaming.storage.file_status import FileSignature, get_file_signature
from gloaming.storage.history.clone_state import read_clone_state, write_clone_state
from gloaming.storage.history.segment_writer import SegmentWriter
from gloaming.storage.history.segments import CAMPAIGN_ID_LENGTH, list_segment_signatures
from gloaming.storage.journal.records import Record
from gloaming.storage.journal.schema import CAMPAIGN_KEY, MIGRATED_KEY
from gloaming.storage.paths import CampaignPaths
from gloaming.storage.progress import ProgressTracker

_DIVERGED_MESSAGE = (
    "This clone and another have both played since their last common entry, so nothing is changed or overwritten. "
    "`gloam merge` replays this clone's entries after the pulled ones."
)


class HistorySync:
    """Fast-forwards `campaign` to the records in the history/ of `paths`, and writes the campaign's own records there.

    The segments are read only after something else has changed them, and until they again have every record.

    Attributes:
        campaign_id: The campaign's id, or "" until the first write if history/ had none.
        backups: The campaign's backups.
        problem: Why the campaign's state cannot be changed, or "".
    """

    def __init__(self, campaign: Campaign, paths: CampaignPaths, track_progress: ProgressTracker) -> None:
        self._campaign = campaign
        self._journal = journal = campaign.journal
        self._paths = paths
        self._track_progress = track_progress
        self._state = state = read_clone_state(paths)
        self._writer = SegmentWriter(paths.history, campaign.game.name, state)
        self.campaign_id = journal.metadata.get_value(CAMPAIGN_KEY, str) or ""
        self.backups = BackupStore(paths.journal, self.campaign_id)
        self.problem = ""
        self._has_foreign_segments = False
        #: The records that history/ lacks, each after its ancestors.
        self._unwritten_records: list[Record] = []
        #: The signatures of the segments when they were last compared with the journal, or None.
        self._known_signatures: dict[str, FileSignature] | None = None
        self._directory_text = str(paths.history)
        self._directory_signature: FileSignature | None = None
        if state.campaign_id == self.campaign_id:
            self._resume_writing()
        campaign.listeners.append(self._handle_commit)

    @property
    def is_write_due(self) -> bool:
        """True if the journal has changed since history/ last had all of its records."""
        return self._state.head_hash != self._journal.head_hash and not self._has_foreign_segments

    def is_directory_changed(self) -> bool:
        """Return True if a segment was added, replaced or deleted since the last read. This is one system call."""
        return get_file_signature(self._directory_text) != self._directory_signature

    def read_history(self) -> None:
        """Fast-forward the campaign if history/ is ahead of it, and update `problem`.

        Raises:
            OSError: If a file cannot be read or written.
            StorageError: If the journal cannot be read or written.
        """
        directory_signature = get_file_signature(self._directory_text)
        if list_segment_signatures(self._paths.history) != self._known_signatures:
            self._compare_history()
        self._directory_signature = directory_signature

    def write_history(self) -> None:
        """Write the records that history/ lacks if `is_write_due`, so that git has a stable working tree until then.

        Raises:
            OSError: If a file cannot be written.
            StorageError: If the journal cannot be read or written.
        """
        if self.is_write_due:
            self.read_history()
        if not self.is_write_due:
            return
        if not self.campaign_id:
            self.set_campaign_id(generate_campaign_id(), has_format_1_backups=True)
        state = self._state
        state.campaign_id, state.signatures = self.campaign_id, self._known_signatures
        # After a failure the segments are read again, which removes a partial line.
        self._known_signatures = None
        if self._unwritten_records:
            self._writer.write_records(self._unwritten_records)
        elif not state.signatures:
            self._writer.write_first_segment()
        self._unwritten_records, self._known_signatures = [], state.signatures
        # A new segment of this clone must not make the next request wait for a read of every file.
        if list_segment_signatures(self._paths.history) == self._known_signatures:
            self._directory_signature = get_file_signature(self._directory_text)
        self._save_state()

    def require_write(self) -> None:
        """Make the next write add any records that history/ lacks, although the journal has not changed."""
        self._state.head_hash = ""

    def set_campaign_id(self, campaign_id: str, *, has_format_1_backups: bool = False) -> None:
        """Durably give the campaign `campaign_id`, and with `has_format_1_backups` the backups named after its path."""
        self._journal.metadata.set_value(CAMPAIGN_KEY, campaign_id)
        self.campaign_id = self.backups.campaign_id = campaign_id
        if has_format_1_backups:
            self.backups.include_format_1_backups()

    def _resume_writing(self) -> None:
        """Trust the saved state if the journal continues from it, as it does after a crash."""
        state = self._state
        records = list(self._journal.read_entry_records(state.entry_number + 1))
        hashes = [state.head_hash, *(record.hash for record in records)]
        if hashes == [*(record.parent for record in records), self._journal.head_hash]:
            self._unwritten_records, self._known_signatures = records, state.signatures

    def _compare_history(self) -> None:
        """Read every segment, and move the journal as far as possible without a merge."""
        # These imports are deferred, since few commands follow a change that git made.
        from gloaming.workspace.merging.plan import advance_head
        from gloaming.workspace.sync.pulled_history import PulledHistory

        journal, state, previous_head = self._journal, self._state, self._journal.head_hash
        pulled = PulledHistory(self._paths, journal, self._writer.remove_torn_line)
        if pulled.campaign_id != self.campaign_id:
            self.set_campaign_id(pulled.campaign_id)
        elif state.campaign_id != self.campaign_id and journal.metadata.get_value(MIGRATED_KEY, bool):
            self.backups.include_format_1_backups()
        try:
            with pulled.validate_records():
                head, diverged_heads = advance_head(journal.game, pulled.graph, previous_head)
                if head != previous_head:
                    self._campaign.check_out_head(pulled.graph, head, self._track_progress)
            self.problem = _DIVERGED_MESSAGE if diverged_heads else ""
        except HistoryError as error:
            self.problem = error.message
        self._has_foreign_segments = bool(pulled.foreign_segments)
        self._unwritten_records = pulled.list_unwritten_records(journal.head_hash)
        self._known_signatures = pulled.stored.signatures
        state.campaign_id, state.signatures = self.campaign_id, self._known_signatures
        self._save_state()

    def _save_state(self) -> None:
        """Store the clone's state. The next process skips reading the segments only if nothing remains to be done."""
        state, journal = self._state, self._journal
        is_complete = bool(state.signatures) and not self._unwritten_records
        if is_complete:
            state.head_hash, state.entry_number = journal.head_hash, journal.latest_number
        if self.problem or not is_complete:
            state.signatures = None
        write_clone_state(self._paths, state)

    def _handle_commit(self, commit: Commit) -> None:
        if commit.record:
            self._unwritten_records.append(commit.record)
        else:
            self._known_signatures = None


def generate_campaign_id() -> str:
    """Return a random campaign id."""
    return os.urandom(CAMPAIGN_ID_LENGTH // 2).hex()
