"""The union of the records in history/ and in the journal, and the errors that make it unusable."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from gloaming.errors import CommandRefusedError, ErrorCode, HistoryError
from gloaming.storage.history.segments import SegmentError
from gloaming.storage.history.stored_history import StoredHistory
from gloaming.storage.journal.journal import Journal
from gloaming.storage.journal.record_graph import RecordGraph
from gloaming.storage.journal.records import ROOT_HASH, InvalidRecordError, Record
from gloaming.storage.journal.schema import CAMPAIGN_KEY
from gloaming.storage.paths import CampaignPaths

FOREIGN_SEGMENT_REASON = (
    "This file has no history in common with this campaign's, as when two clones of a 0.1 campaign are upgraded "
    "separately. Choose one with `gloam merge --keep local` or `gloam merge --keep pulled`."
)
_REPAIR_ADVICE = "Restore the file from git, or move it out of history/."


class PulledHistory:
    """The segments in the history/ of `paths`, read in full, with the records of `journal`.

    `repair_segment` is called with each segment's error, and returns whether it has repaired the file.

    Attributes:
        stored: The segments.
        campaign_id: The journal's campaign id. A journal that has none, or is empty, takes the one in history/.
        foreign_segments: The segments that have records of another campaign.
        graph: The campaign's records from both sources. Use it only within `validate_records`.
    """

    def __init__(
        self, paths: CampaignPaths, journal: Journal, repair_segment: Callable[[SegmentError], bool] = lambda _: False
    ) -> None:
        self._game_name = journal.game.name
        self.stored = StoredHistory(paths.history)
        if sum(map(repair_segment, self.stored.errors)):
            self.stored = StoredHistory(paths.history)
        self.campaign_id = journal.metadata.get_value(CAMPAIGN_KEY, str) or ""
        if not self.campaign_id or journal.head_hash == ROOT_HASH:
            self.campaign_id = self.stored.choose_campaign_id(self.campaign_id)
        self.foreign_segments = self.stored.list_foreign_segments(self.campaign_id)
        self._stored_records = self.stored.list_records(self.campaign_id)
        self.graph = RecordGraph(journal.read_records())
        self.graph.add_records(self._stored_records.values())

    def choose_history(self, *, keeps_local: bool) -> list[str]:
        """Keep only the journal's history, or only the foreign one. Return the names of the other segments.

        Raises:
            CommandRefusedError: If there is no foreign segment.
        """
        if not self.foreign_segments:
            raise CommandRefusedError(
                ErrorCode.INVALID, "history/ has only this campaign's history, so there is none to choose. Omit --keep."
            )
        if not keeps_local:
            self.campaign_id = self.foreign_segments[0].header.campaign
            self._stored_records = self.stored.list_records(self.campaign_id)
            self.graph = RecordGraph(self._stored_records.values())
        self.foreign_segments = []
        return [segment.name for segment in self.stored.segments if segment.header.campaign != self.campaign_id]

    @contextmanager
    def validate_records(self, *, allow_foreign: bool = False) -> Iterator[None]:
        """Validate the segments, and give an invalid record that the block finds its file and line.

        Raises:
            HistoryError: If a segment is invalid or incomplete, or without `allow_foreign` is another campaign's.
        """
        if self.foreign_segments and not allow_foreign:
            raise HistoryError(str(SegmentError(self.foreign_segments[0].name, 1, FOREIGN_SEGMENT_REASON)))
        try:
            self.stored.validate_records(self.campaign_id, self._game_name, self.graph.records)
            yield
        except SegmentError as error:
            raise HistoryError(f"{error} {_REPAIR_ADVICE}") from None
        except InvalidRecordError as error:
            raise HistoryError(f"{self.stored.locate_error(error)} {_REPAIR_ADVICE}") from None

    def has_record(self, record_hash: str) -> bool:
        """Return True if a valid segment of the campaign has the record `record_hash`."""
        return record_hash in self._stored_records

    def list_unwritten_records(self, head: str) -> list[Record]:
        """Return `head` and those of its ancestors that no valid segment has, each after its own ancestors."""
        return [
            record for record in self.graph.list_ancestors(head).values() if record.hash not in self._stored_records
        ]
