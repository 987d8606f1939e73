"""The records in all the segments of history/, by campaign."""

from collections.abc import Container
from pathlib import Path

import msgspec

from gloaming.storage.history.segments import Segment, SegmentError, list_segment_signatures, read_segment
from gloaming.storage.journal.records import ROOT_HASH, InvalidRecordError, Record


class StoredHistory:
    """The verified segments in `directory`.

    Attributes:
        signatures: The signature of each file before it was read, by name.
        segments: The valid segments, sorted by name.
        errors: The first error of each invalid one.
    """

    def __init__(self, directory: Path) -> None:
        self.signatures = list_segment_signatures(directory)
        self.segments: list[Segment] = []
        self.errors: list[SegmentError] = []
        for name in self.signatures:
            try:
                self.segments += filter(None, [read_segment(directory / name)])
            except SegmentError as error:
                self.errors.append(error)

    def choose_campaign_id(self, preferred_id: str = "") -> str:
        """Return `preferred_id`, or else the first id that has a segment, choosing among those that have records."""
        ids_with_records = [segment.header.campaign for segment in self.segments if segment.records]
        if ids_with_records:
            return preferred_id if preferred_id in ids_with_records else ids_with_records[0]
        return preferred_id or next((segment.header.campaign for segment in self.segments), "")

    def list_foreign_segments(self, campaign_id: str) -> list[Segment]:
        """Return the segments that have records of another campaign than `campaign_id`."""
        return [segment for segment in self.segments if segment.records and segment.header.campaign != campaign_id]

    def list_records(self, campaign_id: str) -> dict[str, Record]:
        """Return the records of the campaign `campaign_id`, by hash."""
        segments = (segment for segment in self.segments if segment.header.campaign == campaign_id)
        return {record.hash: record for segment in segments for record in segment.records.values()}

    def validate_records(self, campaign_id: str, game_name: str, known_hashes: Container[str]) -> None:
        """Check that every segment is valid, and that those of `campaign_id` are of `game_name` and are complete.

        Raises:
            SegmentError: If not. A segment is complete if its records have their ancestors among `known_hashes`.
        """
        if self.errors:
            raise self.errors[0]
        for segment in (segment for segment in self.segments if segment.header.campaign == campaign_id):
            if segment.header.rules != game_name:
                reason = f"This file is for {segment.header.rules[:40]!r}, and the campaign plays {game_name}."
                raise SegmentError(segment.name, 1, reason)
            for line_number, record in segment.records.items():
                if record.parent in known_hashes and not record.is_marker:
                    continue
                try:
                    required_hashes = (record.parent, *record.list_superseded())
                except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
                    raise self.locate_error(InvalidRecordError(record.hash, str(error))) from None
                if not all(required in known_hashes or required == ROOT_HASH for required in required_hashes):
                    reason = "The entry before this one is missing: its file was cut short, or never added to git."
                    raise SegmentError(segment.name, line_number, reason)

    def locate_error(self, error: InvalidRecordError) -> SegmentError:
        """Return `error` with the file and line of its record."""
        return self.build_error(error.record_hash, f"This entry cannot be applied: {error.reason[:200]}.")

    def build_error(self, record_hash: str, reason: str) -> SegmentError:
        """Return an error for `reason` at the file and line of the record `record_hash`."""
        locations = (
            (segment.name, line_number)
            for segment in self.segments
            for line_number, record in segment.records.items()
            if record.hash == record_hash
        )
        return SegmentError(*next(locations, ("", 0)), reason)
