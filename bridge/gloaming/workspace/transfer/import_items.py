"""The arguments and items of an `import` command. The journal stores their field names."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from gloaming.engine import limits
from gloaming.engine.rows import Id
from gloaming.engine.values import about
from gloaming.engine.verb import Verb

Location = Annotated[str, about("The file or row that it was read from, for error messages.")]


class DocumentImport(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """An actor file or a table file in Gloaming's own format."""

    place: Location
    data: Annotated[dict[str, Any], about("The decoded contents of the file.")]
    checksum: Annotated[int, about("The CRC-32 of the file, by which a campaign recognizes its own files.")] = -1


class RowImport(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A row of an actor CSV, or a Foundry actor."""

    place: Location
    new: Annotated[dict[str, Any], about("Fields of this game's `new`.")]
    columns: Annotated[dict[str, str], about("Other columns. Those that name a field are passed to `set`.")] = {}
    id: Annotated[Id, about("The actor's id, if the source has one.")] = ""
    source: Annotated[str, about("The name of its source. If given, only what has changed there is applied.")] = ""
    foundry: Annotated[bool, about("It is a Foundry actor, so a field that has gone from it is cleared.")] = False
    stat_block: Annotated[bool, about("It is an NPC, unless `npc` or the existing actor says otherwise.")] = False
    as_npc: Annotated[bool, about("It is made an NPC, which does not count as a value of its source.")] = False


class ImportRequest(Verb, frozen=True):
    """The arguments of the `import` command."""

    actors: Annotated[tuple[DocumentImport, ...], Meta(max_length=limits.ACTORS, description="Complete actors.")] = ()
    rows: Annotated[
        tuple[RowImport, ...], Meta(max_length=limits.ACTORS, description="Sheets, with nothing spent.")
    ] = ()
    table: Annotated[DocumentImport | None, about("The actors' table. It is applied to an empty campaign.")] = None
    take_table: Annotated[bool, about("Apply that table even if the campaign has characters.")] = False
    adding: Annotated[bool, about("Do not match by name: a name that is in use is refused.")] = False
    settings: Annotated[dict[str, Any], about("The settings that were exported with the table, and go with it.")] = {}
    overwrite: Annotated[bool, about("Also apply the values that have not changed in a row's source.")] = False
    ignored_columns: Annotated[
        dict[str, str], about("The columns that were left out of the rows, each with the nearest field, if any.")
    ] = {}
    required_columns: Annotated[tuple[str, ...], about("The columns of the rows that must not be ignored.")] = ()
