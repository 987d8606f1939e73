"""The revisions that a correction has yet to commit. There may be one for each later entry of a long history."""

from collections.abc import Iterator

from gloaming.storage.journal.compression import compress_body, decompress_body
from gloaming.storage.journal.entries import Entry
from gloaming.storage.journal.entry_codec import EntryDecoder, encode_entry

#: The revisions are compressed in batches of about this size.
_BATCH_BYTES = 2**18


class RevisionBuffer:
    """The encoded revisions that were appended, oldest first."""

    def __init__(self) -> None:
        self.count = 0
        self._compressed_batches: list[bytes] = []
        self._revisions: list[Entry] = []
        self._bodies: list[bytes] = []
        self._byte_count = 0

    def append_revision(self, revision: Entry) -> None:
        """Add `revision`. Raise CommandRefusedError if one of its values exceeds its bounds."""
        if self._byte_count > _BATCH_BYTES:
            self._compressed_batches.append(compress_body(b"\n".join(self._bodies)))
            self._revisions, self._bodies, self._byte_count = [], [], 0
        self._revisions.append(revision)
        self._bodies.append(encode_entry(revision))
        self._byte_count += len(self._bodies[-1])
        self.count += 1

    def read_bodies(self) -> Iterator[bytes]:
        """Yield the JSON of each revision."""
        for batch in self._compressed_batches:
            yield from decompress_body(batch).split(b"\n")
        yield from self._bodies

    def read_batches(self, decoder: EntryDecoder) -> Iterator[tuple[list[Entry], list[bytes]]]:
        """Yield batches of revisions, each with their JSON. `decoder` decodes those that were compressed."""
        for batch in self._compressed_batches:
            bodies = decompress_body(batch).split(b"\n")
            yield list(map(decoder.decode_entry, bodies)), bodies
        if self._bodies:
            yield self._revisions, self._bodies
