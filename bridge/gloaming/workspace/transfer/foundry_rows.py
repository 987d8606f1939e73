"""Converting the Foundry actors of an import to rows."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec import Struct

from gloaming.engine.text.value_parsing import parse_id
from gloaming.engine.validation_issue import ValidationError, ValidationIssue
from gloaming.errors import CommandRefusedError
from gloaming.foundry.actor_data import (
    MissingValueError,
    detect_system,
    extract_creation_fields,
    extract_meter_maximums,
    prepare_actor,
)
from gloaming.foundry.mirror_config import read_mirror
from gloaming.foundry.systems.source_data import get_path
from gloaming.rulesets import list_game_names
from gloaming.workspace.documents.error_location import LocatedError, locate_errors
from gloaming.workspace.documents.model import JsonObject
from gloaming.workspace.transfer.import_items import RowImport
from gloaming.workspace.transfer.import_target import ImportTarget


class FoundryActor(Struct, frozen=True):
    """The source data of an actor, with its location and the name of its source."""

    location: str
    source: str
    data: JsonObject


class FoundryRows(Struct):
    """The result of `convert_foundry_actors`."""

    rows: list[RowImport] = []
    #: The name of each actor that lacks a number, with the error.
    skipped: list[tuple[str, LocatedError]] = []
    #: The names of the actors that have none of the game's fields.
    name_only_labels: list[str] = []
    #: For each actor whose values may differ from its sheet, its name and what they leave out.
    omissions: list[str] = []


def convert_foundry_actors(target: ImportTarget, actors: Sequence[FoundryActor], *, is_npc: bool) -> FoundryRows:
    """Return the rows of `actors` for the campaign `target`. With `is_npc`, each is an NPC whatever its type.

    Raises:
        LocatedError: If an actor is for another game, or has a value of the wrong type.
    """
    game, result, mirror = target.game, FoundryRows(), dict[str, str]()
    # An invalid [mirror] has its own warning.
    with suppress(CommandRefusedError):
        mirror = read_mirror(game, target.settings).actor
    actors_by_id = {_get_world_id(actor.data): actor.data for actor in actors}
    game_names = list_game_names() if actors else ()
    for actor in actors:
        name = str(actor.data["name"])
        try:
            with locate_errors(actor.location):
                system = get_path(actor.data, "_stats.systemId") or detect_system(actor.data)
                if system != game.name and system in game_names:
                    message = f"This actor is for {system}, and the campaign plays {game.name}."
                    raise ValidationError(ValidationIssue("system", message))
                data, omissions = prepare_actor(game, target.settings.house, actor.data, actors_by_id)
                fields = extract_creation_fields(game, data, mirror, include_unset=True)
                maximums = extract_meter_maximums(game, data)
        except LocatedError as error:
            if not isinstance(error.cause, MissingValueError):
                raise
            result.skipped.append((name, error))
            continue
        has_meters = any(get_path(actor.data, f"system.resources.{meter}") for meter in game.meters)
        if all(value is None or key in ("name", "npc") for key, value in fields.items()) and not has_meters:
            result.name_only_labels.append(name)
        result.omissions += [f"{name} ({omission})" for omission in omissions]
        result.rows.append(
            RowImport(
                actor.location, fields, maximums, parse_id(data.get("_id")), actor.source, foundry=True, as_npc=is_npc
            )
        )
    return result


def _get_world_id(data: JsonObject) -> str:
    """Return the id by which other actors refer to `data`. Foundry's Export Data moves it into `_stats`."""
    return str(data.get("_id") or get_path(data, "_stats.exportSource.uuid")).rpartition(".")[2]
