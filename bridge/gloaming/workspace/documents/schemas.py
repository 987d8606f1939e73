"""JSON Schemas of a campaign's files, generated from the Structs."""

from pathlib import Path
from typing import Any

import msgspec

from gloaming.engine.game import Game
from gloaming.engine.settings import Settings
from gloaming.storage.file_format import Format
from gloaming.storage.file_io import write_atomically
from gloaming.workspace.documents.model import JsonObject, format_json_file, get_file_type

#: A campaign or an export stores copies of the schemas here, so that editors need no network.
SCHEMA_DIRECTORY = ".schemas"


def build_schema_link(schema_name: str, depth: int = 0) -> str:
    """Return the relative URL of the schema `schema_name`, for a file `depth` directories below the root."""
    return f"{'../' * depth or './'}{SCHEMA_DIRECTORY}/{schema_name}.json"


def build_file_schemas(game: Game, declared_names: dict[str, list[str]] | None = None) -> dict[str, bytes]:
    """Return the encoded schemas of the actor, table and settings files of `game`, by file name.

    The actor schema lists `declared_names` for an editor to suggest. Others stay valid, since an actor keeps them.
    """
    actor_schema = build_schema(get_file_type(game, "actor"), f"An actor of {game.title}")
    for key, names in (declared_names or {}).items():
        if names and (table := actor_schema["properties"].get(key)):
            table["properties"] = dict.fromkeys(names, table["additionalProperties"])
    settings_schema = build_schema(game.settings_type, f"gloam.toml for {game.title}")
    # gloam.toml does not contain the journal's type tag or order of triggers, and may omit an empty [house].
    del settings_schema["properties"]["row"], settings_schema["properties"]["trigger_order"]
    settings_schema["required"] = ["rules"]
    settings_schema["properties"]["rules"] |= {"const": game.name}
    settings_schema["properties"]["format"] = msgspec.json.schema(Format)
    return {
        "actor.json": format_json_file(actor_schema),
        "table.json": format_json_file(build_schema(get_file_type(game, "table"), f"The table of {game.title}")),
        "settings.json": format_json_file(settings_schema),
    }


def list_declared_names(game: Game, settings: Settings[Any]) -> dict[str, list[str]]:
    """Return the names that `settings` declares for `game`, by the key of an actor file under which they appear."""
    return {
        "meters": list(settings.meters),
        "conditions": list(settings.conditions),
        "secret_conditions": list(settings.conditions),
        "stats": list(game.list_stat_names(settings)),
    }


def write_schemas(output_directory: Path, schemas: dict[str, bytes]) -> None:
    """Write each of `schemas` whose file in `output_directory` is missing or differs."""
    for file_name, data in schemas.items():
        path = output_directory / file_name
        if not path.exists() or path.read_bytes() != data:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, data)


def build_schema(annotation: Any, title: str) -> JsonObject:
    """Return the JSON Schema of the type `annotation`, with `title` and with its root definition inlined."""
    schema = msgspec.json.schema(annotation)
    if reference := schema.pop("$ref", ""):
        schema = schema["$defs"].pop(reference.rpartition("/")[2]) | schema
    body: JsonObject = _remove_discriminators(schema)
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": title} | body | {"title": title}


def _remove_discriminators(value: Any) -> Any:
    """Return a deep copy of `value` without the OpenAPI keyword `discriminator`, which strict validators reject."""
    if isinstance(value, dict):
        return {key: _remove_discriminators(child) for key, child in value.items() if key != "discriminator"}
    return [_remove_discriminators(child) for child in value] if isinstance(value, list) else value
