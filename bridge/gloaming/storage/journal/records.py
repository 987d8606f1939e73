"""Records: the hash-chained units of a history. A record is an entry, or a marker that supersedes other records."""

from collections.abc import Iterable
from hashlib import blake2b

import msgspec
from msgspec import Struct

#: The parent of a history's first record.
ROOT_HASH = "0" * 16


class _Marker(Struct, forbid_unknown_fields=True):
    supersedes: tuple[str, ...]


class Record(Struct, frozen=True, gc=False):
    """The JSON `body` of an entry or a marker, which continues the state after the record `parent`."""

    hash: str
    parent: str
    body: bytes

    @property
    def is_marker(self) -> bool:
        """True if this record is not an entry, and so has no number and changes no state."""
        return self.body.startswith(b"{")

    def list_superseded(self) -> tuple[str, ...]:
        """Return the hash of the last record of each branch that this record ends.

        Raises:
            msgspec.DecodeError: If this is an invalid marker.
        """
        return msgspec.json.decode(self.body, type=_Marker).supersedes if self.is_marker else ()


class InvalidRecordError(Exception):
    """The record `record_hash` matches its hash, but cannot be applied for `reason`."""

    def __init__(self, record_hash: str, reason: str) -> None:
        super().__init__(reason)
        self.record_hash = record_hash
        self.reason = reason


def compute_hash(parent: str, body: bytes) -> str:
    """Return the hash of the record that has `parent` and `body`."""
    return compute_chunked_hash(parent, (body,))


def compute_chunked_hash(parent: str, body_chunks: Iterable[bytes]) -> str:
    """Return the hash of the record that has `parent`, and the body that consists of `body_chunks`."""
    hasher = blake2b(parent.encode(), digest_size=8)
    for chunk in body_chunks:
        hasher.update(chunk)
    return hasher.hexdigest()


def build_record(parent: str, body: bytes) -> Record:
    """Return the record with `body` that follows `parent`."""
    return Record(compute_hash(parent, body), parent, body)


def build_marker(parent: str, superseded_hashes: Iterable[str]) -> Record:
    """Return the marker by which a history continues from `parent`, and not from any of `superseded_hashes`.

    It has no time and no author, so two clones that make the same decision write the same record.
    """
    return build_record(parent, msgspec.json.encode(_Marker(tuple(sorted({*superseded_hashes} - {parent})))))
