"""The options of `gloam import`."""

from collections.abc import Iterable

from msgspec import Struct

from gloaming.errors import UsageError


class ImportOptions(Struct, frozen=True, kw_only=True):
    """How to read and apply the files of one import."""

    #: By heading, the field that its column holds, or "" to ignore the column.
    mappings: dict[str, str] = {}
    #: Whether each Foundry actor, and each row that does not say otherwise, is an NPC.
    npc: bool = False
    #: The encoding of the text files, or None to detect it.
    encoding: str | None = None
    #: Whether to apply an export's table and settings even if the campaign has actors.
    take_table: bool = False
    #: Whether to apply the values that have not changed in their source too.
    overwrite: bool = False


def parse_mappings(texts: Iterable[str]) -> dict[str, str]:
    """Return the field by heading for `texts`, each of which is HEADING=FIELD. Raise UsageError for any other."""
    mappings: dict[str, str] = {}
    for text in texts:
        heading, _, field = map(str.strip, text.rpartition("="))
        if not heading:
            raise UsageError(f"--map takes HEADING=FIELD, such as Team=group, not {text!r}.")
        if mappings.setdefault(heading, field) != field:
            raise UsageError(f"--map gives the heading {heading} two fields: {mappings[heading]} and {field}.")
    return mappings


def validate_encoding(encoding: str) -> None:
    """Raise UsageError if `encoding` is not the name of a text encoding."""
    try:
        "a".encode(encoding)
    except LookupError, ValueError:
        raise UsageError(f"--encoding takes a name such as utf-8, cp1251 or mac-roman, not {encoding!r}.") from None
