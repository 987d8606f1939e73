"""Writing an export as a directory with one file for each actor. Only an earlier export may be overwritten."""

from collections.abc import Collection, Iterable
from pathlib import Path

from gloaming.engine.game import Game
from gloaming.engine.text.value_parsing import get_creation_arguments, get_import_profile, normalize_label
from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.storage.file_io import read_bytes, read_text
from gloaming.workspace.documents.decoder import decode_json
from gloaming.workspace.documents.filenames import generate_file_name, is_actor_file
from gloaming.workspace.documents.model import TABLE_FILE, JsonObject, format_json_file
from gloaming.workspace.documents.schemas import SCHEMA_DIRECTORY, build_file_schemas, build_schema_link, write_schemas
from gloaming.workspace.transfer.actor_table import ActorTableReader
from gloaming.workspace.transfer.csv_rows import is_sheet_field
from gloaming.workspace.transfer.import_options import ImportOptions
from gloaming.workspace.transfer.import_target import ImportTarget

_SETTINGS_FILE = "settings.json"


def build_export_files(export: JsonObject, output_directory: Path) -> dict[str, JsonObject]:
    """Return the table, the actors and any settings of `export`, each under a unique name in `output_directory`."""
    files = {TABLE_FILE: export["table"]}
    # The settings of an earlier export must not outlive it.
    if "settings" in export or _read_keys(output_directory / _SETTINGS_FILE) == {"rules", "format", "settings"}:
        files[_SETTINGS_FILE] = {
            "rules": export["rules"],
            "format": export["format"],
            "settings": export.get("settings", {}),
        }
    for actor in export["actors"]:
        files[generate_file_name(actor["name"], actor["id"], files)] = actor
    return files


def validate_export_file(target: ImportTarget, path: Path, *, csv: bool) -> None:
    """Raise CommandRefusedError if the existing `path` is not an export for `target`: CSV if `csv`, or else JSON."""
    if not (path.is_file() and _is_export(target, path, csv=csv)):
        raise CommandRefusedError(
            ErrorCode.EXISTS, f"{path} is in the way, and contains more than an export. Delete it, or choose another."
        )


def list_other_files(output_directory: Path, file_names: Collection[str]) -> list[str]:
    """Return the names of the JSON files in `output_directory` that an export of `file_names` would not overwrite.

    Raises:
        CommandRefusedError: If the export would overwrite a file in a directory that is not an earlier export.
    """
    paths = output_directory.iterdir() if output_directory.is_dir() else ()
    existing_names = sorted(path.name for path in paths if is_actor_file(path.name))
    collisions = [name for name in existing_names if name.casefold() in file_names]
    if collisions and not (output_directory / SCHEMA_DIRECTORY).is_dir():
        raise CommandRefusedError(
            ErrorCode.EXISTS,
            f"{output_directory / collisions[0]} is in the way, and is not from an export. Choose another directory.",
        )
    return [name for name in existing_names if name.casefold() not in file_names]


def prepare_export_directory(game: Game, output_directory: Path) -> None:
    """Create `output_directory` if it is missing, and write the actor and table schemas of `game` into it."""
    schemas = build_file_schemas(game)
    write_schemas(output_directory / SCHEMA_DIRECTORY, {name: schemas[name] for name in ("actor.json", "table.json")})


def write_export(output_directory: Path, files: Iterable[tuple[str, JsonObject]]) -> None:
    """Write each pair of file name and document in `files` to `output_directory`, with a link to its schema."""
    for file_name, data in files:
        schema_link = build_schema_link("table" if file_name == TABLE_FILE else "actor")
        (output_directory / file_name).write_bytes(format_json_file(data, "" if "settings" in data else schema_link))


def _is_export(target: ImportTarget, path: Path, *, csv: bool) -> bool:
    """Return True if `path` is empty or an export. A row with no id, or a column such as Player, is the GM's data."""
    if not path.stat().st_size:
        return True
    if not csv:
        return _read_keys(path) - {"settings"} == {"rules", "format", "table", "actors"}
    reader = ActorTableReader(target, ImportOptions())
    try:
        table = reader.read_csv(read_text(path), path.name, path.stem)
    except CommandRefusedError:
        return False
    exported_fields = {*get_import_profile(target.game).progress_fields, *target.settings.conditions}
    arguments = get_creation_arguments(target.game)
    return not (table.ignored_labels or table.ignored_rows) and all(
        row.id
        and all(
            is_sheet_field(target, name) or name in exported_fields or normalize_label(name) in arguments
            for name in row.columns
        )
        for row in table.rows
    )


def _read_keys(path: Path) -> set[str]:
    """Return the keys of the JSON object in the file `path`, or none if it holds anything else."""
    try:
        content = decode_json(read_bytes(path))
    except CommandRefusedError:
        return set()
    return set(content) if isinstance(content, dict) else set()
