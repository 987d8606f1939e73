"""Segments: the JSON Lines files in history/. Only the clone that created a segment appends to it.

A line is a header, which is an object, or a record, which is the array `[hash, body]`. A record's parent is the record
on the previous line, or the `parent` of a header there.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from gloaming.storage.file_format import FORMAT, describe_newer_format
from gloaming.storage.file_status import FileSignature, get_file_signature
from gloaming.storage.journal.records import Record, compute_hash

HISTORY_DIRECTORY = "history"
CAMPAIGN_ID_LENGTH = 12

#: A backup directory is named after it, so the pattern also keeps a pulled id from naming any other path.
CampaignId = Annotated[str, Meta(pattern=rf"\A[0-9a-f]{{{CAMPAIGN_ID_LENGTH}}}\Z")]

_RECORD_START_PATTERN = re.compile(rb'\["([0-9a-f]{16})",(?=[\[{])')
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


class _Format(Struct):
    format: int


class SegmentHeader(_Format, forbid_unknown_fields=True):
    """The campaign and the game that the following records belong to, and the parent of the first of them."""

    campaign: CampaignId
    rules: str
    parent: Annotated[str, Meta(pattern=r"\A[0-9a-f]{16}\Z")]


class Segment(Struct):
    """The contents of one file."""

    name: str
    header: SegmentHeader
    #: The records by line number.
    records: dict[int, Record]


class SegmentError(Exception):
    """Line `line` of the segment `name` cannot be used, for `reason`."""

    def __init__(self, name: str, line: int, reason: str) -> None:
        super().__init__(f"{HISTORY_DIRECTORY}/{name}:{line}: {reason}")
        self.name = name
        self.line = line
        self.reason = reason


def list_segment_signatures(directory: Path) -> dict[str, FileSignature]:
    """Return the signature of each segment in `directory` by name, sorted. A missing directory has none."""
    names = []
    with suppress(FileNotFoundError, NotADirectoryError):
        names = [name for name in os.listdir(directory) if is_segment_name(name)]  # noqa: PTH208 (runs for each command)
    return {name: get_file_signature(f"{directory}{os.sep}{name}") or (0, 0, 0) for name in sorted(names)}


def is_segment_name(file_name: str) -> bool:
    """Return True if `file_name` ends in .jsonl and has no leading dot, as temporary files and editors' locks do."""
    return file_name.endswith(".jsonl") and not file_name.startswith(".")


def read_segment(path: Path) -> Segment | None:
    """Return the verified segment at `path`, or None if the file is blank.

    Raises:
        SegmentError: If the file is unreadable, or a line is malformed or does not match its hash.
    """
    first_header: SegmentHeader | None = None
    records: dict[int, Record] = {}
    parent = ""
    for line_number, line in enumerate(_read_lines(path), 1):
        if parent and (match := _RECORD_START_PATTERN.match(line)) and line.endswith(b"]"):
            record = records[line_number] = Record(match[1].decode(), parent, line[match.end() : -1])
            if compute_hash(parent, record.body) != record.hash:
                reason = (
                    "This line does not match its hash: it was edited or cut short, or the one before it is missing."
                )
                raise SegmentError(path.name, line_number, reason)
            parent = record.hash
        elif line:
            header = _decode_header(path.name, line_number, line)
            first_header, parent = first_header or header, header.parent
            if (header.campaign, header.rules) != (first_header.campaign, first_header.rules):
                raise SegmentError(path.name, line_number, "This line names another campaign than the first line.")
    return Segment(path.name, first_header, records) if first_header else None


def read_campaign_id(path: Path) -> str:
    """Return the campaign id on the first line of the segment at `path`, or "" if it has no valid header."""
    with suppress(SegmentError):
        return _decode_header(path.name, 1, next(_read_lines(path), b"")).campaign
    return ""


def format_lines(records: Iterable[Record], campaign_id: str, game_name: str, parent: str) -> Iterator[list[bytes]]:
    """Yield the parts of the line of each of `records`, preceded by a header unless it follows the previous one.

    `parent` is the hash of the record before the first, or "" at the start of a segment.
    """
    for record in records:
        header = b"" if record.parent == parent else format_header(campaign_id, game_name, record.parent)
        yield [b'%b["%b",' % (header, record.hash.encode()), record.body, b"]\n"]
        parent = record.hash


def format_header(campaign_id: str, game_name: str, parent: str) -> bytes:
    """Return the header line for records of `campaign_id` and `game_name` that follow the record `parent`."""
    return msgspec.json.encode(SegmentHeader(FORMAT, campaign_id, game_name, parent)) + b"\n"


def _read_lines(path: Path) -> Iterator[bytes]:
    """Yield each line of `path` without its line ending. Git can check out a link to any file, so none is followed."""
    try:
        if path.is_symlink() or not path.is_file():
            raise SegmentError(path.name, 1, "This is not a regular file.")
        with path.open("rb") as file:
            yield file.readline().removeprefix(_BYTE_ORDER_MARK).strip()
            yield from map(bytes.strip, file)
    except OSError as error:
        raise SegmentError(path.name, 1, f"This file cannot be read: {error.strerror}.") from None


def _decode_header(name: str, line_number: int, line: bytes) -> SegmentHeader:
    try:
        if (format_version := msgspec.json.decode(line, type=_Format).format) > FORMAT:
            raise SegmentError(name, line_number, describe_newer_format("this file", format_version, FORMAT))
        return msgspec.json.decode(line, type=SegmentHeader)
    except ValueError, RecursionError:
        excerpt = line[:30].decode(errors="replace")
        reason = f"This line, which starts with {excerpt!r}, is cut short or was not written by Gloaming."
        raise SegmentError(name, line_number, reason) from None
