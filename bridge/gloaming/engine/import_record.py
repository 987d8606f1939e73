"""The merge base of an actor's imports: what each source contained when it was last imported."""

from typing import Any

from msgspec import Struct

IMPORT_RECORD_PREFIX = ":import:"


class SourceSnapshot(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The values that one source had for one actor."""

    #: The file's name, without its directory or suffix.
    source: str
    #: By argument of `new`.
    arguments: dict[str, Any]
    #: By field of `set`.
    fields: dict[str, str] = {}
    is_foundry: bool = False


class ImportRecord(Struct, frozen=True, forbid_unknown_fields=True, tag_field="row", tag="import-record"):
    """The sources of one actor, least recently changed first.

    It is in no file and no view, and it outlives its actor, so that an unchanged source does not add that again.
    """

    #: IMPORT_RECORD_PREFIX, followed by the actor's id.
    id: str
    snapshots: tuple[SourceSnapshot, ...]
