"""A file's `version`: the entry that the file was written at, and the digest of what was written."""

import re

from msgspec import Struct

_PATTERN_TEXT = r"([0-9a-f]{12})-([0-9]{1,15})-([0-9a-f]{16})-([0-9a-f]{16})"
_VERSION_PATTERN = re.compile(_PATTERN_TEXT)
_JSON_FIELD_PATTERN = re.compile(rf'"version"\s*:\s*"({_PATTERN_TEXT})"'.encode())


class FileVersion(Struct, frozen=True):
    """A version of format 2. In an export or a file of format 1, `version` is only the digest."""

    campaign_id: str
    entry_number: int
    entry_hash: str
    digest: str

    def __str__(self) -> str:
        return f"{self.campaign_id}-{self.entry_number}-{self.entry_hash}-{self.digest}"


def parse_version(text: str) -> FileVersion | None:
    """Return the version that `text` spells, or None if it names no entry."""
    match = _VERSION_PATTERN.fullmatch(text)
    return match and FileVersion(match[1], int(match[2]), match[3], match[4])


def list_versions(data: bytes) -> list[FileVersion]:
    """Return each version in the file contents `data`, which need not be valid. A git conflict has two."""
    # Removing NUL bytes makes the ASCII in UTF-16 text match.
    matches = _JSON_FIELD_PATTERN.finditer(data.replace(b"\0", b""))
    return list(filter(None, (parse_version(match[1].decode()) for match in matches)))
