"""Reading the arguments of `new` from a Foundry actor's data: for `import`, the creation form and live sheets.

A live sheet reports prepared values. Source data, from a file or an enrolment, goes through `prepare_actor` first.
"""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

import msgspec

from gloaming.engine import limits
from gloaming.engine.arguments import Argument
from gloaming.engine.foundry_profile import FieldSource
from gloaming.engine.game import Game
from gloaming.engine.settings import House
from gloaming.engine.text.value_parsing import (
    get_creation_arguments,
    normalize_label,
    normalize_number,
    parse_argument_value,
)
from gloaming.engine.validation_issue import ValidationError, ValidationIssue
from gloaming.engine.values import read_number
from gloaming.foundry.html_text import convert_to_plain_text, extract_public_paragraphs
from gloaming.foundry.systems import dnd5e, foundryborne
from gloaming.foundry.systems.source_data import ActorData, get_path, list_members
from gloaming.rulesets import list_game_names, load_game

#: Any other type of actor is an NPC, so that an unknown system reveals nothing to players.
_PC_TYPES = ("character", "pc", "player", "hero")
#: Types of actor that are containers or objects, in common systems.
NON_CHARACTER_TYPES = ("party", "group", "encounter", "vehicle", "starship", "ship", "loot", "hazard", "army")
#: An argument is looked up by its own name under each of these paths, which common systems use.
_SEARCH_PATHS = ("system.attributes", "system.abilities", "system.resources", "system")


class MissingValueError(ValidationError):
    """An actor's data has null for a number that a character must have."""


def prepare_actor(
    game: Game, house: House, data: ActorData, actors_by_id: Mapping[str, ActorData] = {}
) -> tuple[ActorData, list[str]]:
    """Return the source `data` of an actor with the values that its system derives, and what these leave out.

    Args:
        game: The campaign's game.
        house: The house rules, which stand in for the settings of the actor's world.
        data: The actor's source data.
        actors_by_id: Other actors of the same world, on which a value may depend.

    Raises:
        ValidationError: If a stored number has another type.
    """
    system_id = get_path(data, "_stats.systemId")
    if not isinstance(data.get("system"), dict):
        return data, []
    if game.name == foundryborne.SYSTEM_ID and system_id in (None, game.name):
        return foundryborne.prepare_actor(data, msgspec.structs.asdict(house)["max_hope"], actors_by_id)
    return dnd5e.prepare_actor(data) if system_id in (None, "dnd5e") else (data, [])


def extract_creation_fields(
    game: Game, data: ActorData, mirrored_fields: Mapping[str, str] = {}, *, include_unset: bool = False
) -> dict[str, Any]:
    """Return the arguments of `game`'s `new` that the prepared `data` of an actor holds.

    `mirrored_fields` maps each mirrored path to its field. With `include_unset`, an optional number that is 0 in
    `data` is None instead of omitted, so that it clears an existing actor's value.

    Raises:
        CommandRefusedError: If a value has the wrong type or is out of range.
    """
    fields: dict[str, Any] = {"name": data.get("name"), "npc": data.get("type") not in _PC_TYPES}
    named_values, sources = dict(_list_named_values(data)), game.foundry_profile.creation_sources
    max_paths = {field.removesuffix(".max"): path for path, field in mirrored_fields.items() if field.endswith(".max")}
    for name, argument in get_creation_arguments(game).items():
        if name in ("name", "npc", "group"):
            continue
        if name in sources and (value := _read_source(data, sources[name])):
            fields[name] = value
        elif name in max_paths and get_path(data, max_paths[name].rpartition(".")[0]) is not None:
            fields[name] = _parse_value(argument, max_paths[name], get_path(data, max_paths[name]))
        elif name in named_values:
            path, value = named_values[name]
            # A blank score must not silently become the default one.
            is_required = name in game.meters or bool(argument.min and isinstance(value, dict) and "value" in value)
            if isinstance(value, dict):
                key = "max" if name in game.meters and "max" in value else "value"
                path, value = f"{path}.{key}", value.get(key)
            if value not in (None, "") or is_required:
                fields[name] = _parse_value(argument, path, value)
        # A sheet has 0 in an optional number that was never filled in.
        if fields.get(name) == 0 and argument.default is None and argument.min == 0:
            fields[name] = None
            if not include_unset:
                del fields[name]
    return fields


def extract_meter_maximums(game: Game, data: ActorData) -> dict[str, str]:
    """Return, as fields for `set`, the maximums in `data` of the meters that `game`'s `new` does not take.

    A maximum that is null, because the system derives it, is left out.
    """
    names = [name for name in game.meters if name not in get_creation_arguments(game)]
    maximums = {name: get_path(data, f"system.resources.{name}.max") for name in names}
    return {f"{name}.max": str(maximum) for name, maximum in maximums.items() if maximum is not None}


def detect_system(data: ActorData) -> str | None:
    """Return the name of the game whose marker keys `data` has, if any. Compendium files do not name their system."""
    return next((name for name, keys in _load_marker_keys().items() if data["system"].keys() & keys), None)


@cache
def _load_marker_keys() -> dict[str, frozenset[str]]:
    return {name: load_game(name).foundry_profile.marker_keys for name in list_game_names()}


def _read_source(data: ActorData, source: FieldSource) -> Any:
    match source.kind:
        case "text":
            text = get_path(data, source.path)
            return convert_to_plain_text(text) if isinstance(text, str) else text
        case "paragraphs":
            paragraphs = extract_public_paragraphs(
                str(get_path(data, source.path) or ""), foundryborne.list_questions(data)
            )
            return [text[: limits.TEXT_LENGTH] for text in paragraphs]
        case "bonuses":
            return list(_read_bonuses(data, source))
        case "item":
            items = (item for item in list_members(data.get("items")) if not get_path(item, "system.isMulticlass"))
            return next((item.get("name") for item in items if item.get("type") == source.path), None)


def _read_bonuses(data: ActorData, source: FieldSource) -> Iterator[str]:
    for member in list_members(get_path(data, source.path)):
        # Anything but an integer after the colon would become part of the name.
        text = normalize_number(str(source.default_bonus if member.get("value") in (None, "") else member["value"]))
        if member.get("name") and (bonus := read_number(text, f"The bonus of {member['name']}")):
            yield f"{member['name']}:{bonus}"


def _list_named_values(data: ActorData) -> Iterator[tuple[str, tuple[str, Any]]]:
    """Yield each normalized key with its path and value, the likeliest path last.

    Simple Worldbuilding nests the attributes of a group one level deeper.
    """
    groups = get_path(data, "system.groups")
    group_paths = [f"system.attributes.{group}" for group in groups] if isinstance(groups, dict) else []
    for path in (*reversed(_SEARCH_PATHS), *group_paths):
        if isinstance(values := get_path(data, path), dict):
            yield from ((normalize_label(key), (f"{path}.{key}", value)) for key, value in values.items())


def _parse_value(argument: Argument, path: str, value: Any) -> Any:
    """Convert `value` for `argument`. Sheets store what was typed into them as text, numbers included."""
    error_type = MissingValueError if value is None else ValidationError
    text = convert_to_plain_text(value) if isinstance(value, str) else msgspec.json.encode(value).decode()
    if argument.kind == "text" and not isinstance(value, str):
        raise ValidationError(ValidationIssue(path, f"It is text, not {text[:40]}."))
    try:
        parsed = parse_argument_value(argument, text)
    except ValidationError as error:
        raise error_type(ValidationIssue(path, error.issues[0].message)) from None
    return [parsed] if argument.many else parsed
