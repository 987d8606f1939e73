"""Writes schemas/ from the Structs: `python -m scripts.generate_schemas`."""

from functools import reduce
from operator import or_
from pathlib import Path

from gloaming.protocol import foundry_messages, messages
from gloaming.rulesets import list_game_names, load_game
from gloaming.workspace.documents.model import format_json_file
from gloaming.workspace.documents.schemas import build_file_schemas, build_schema, write_schemas
from gloaming.workspace.registry import get_campaign_verbs

SCHEMA_DIRECTORY = Path(__file__).parents[1] / "schemas"
REGENERATE_COMMAND = "python -m scripts.generate_schemas"


def build_project_schemas():
    """Return the content of each schema file, by path under schemas/."""
    schemas = {
        "wire.json": build_union_schema(
            [messages.Request, *list_frame_types(messages)], "A frame of Gloaming's protocol"
        ),
        # A tab's hello has the tag of the plain one, so one union cannot hold both.
        "foundry.json": build_union_schema(
            list_frame_types(foundry_messages), "A frame that only passes to or from a paired Foundry tab"
        ),
    }
    for game in map(load_game, list_game_names()):
        commands = build_union_schema(get_campaign_verbs(game).values(), f"The command of a request, in {game.title}")
        game_schemas = build_file_schemas(game) | {"commands.json": commands}
        schemas |= {f"{game.name}/{name}": text for name, text in game_schemas.items()}
    return schemas


def list_frame_types(module):
    classes = (
        member for member in vars(module).values() if isinstance(member, type) and member.__module__ == module.__name__
    )
    return [member for member in classes if issubclass(member, messages.Frame) and member.__struct_config__.tag]


def build_union_schema(structs, title):
    return format_json_file(build_schema(reduce(or_, structs), title))


if __name__ == "__main__":
    write_schemas(SCHEMA_DIRECTORY, build_project_schemas())
