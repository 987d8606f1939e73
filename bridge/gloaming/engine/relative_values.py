"""Relative values such as `+1`, which `set` adds to a meter or a count.

A count is a field whose declared type has no negative values. On any other field, a sign is part of the value.
"""

import re
from collections.abc import Mapping
from functools import cache

from msgspec import inspect

from gloaming.engine import limits
from gloaming.engine.conditions import get_condition, get_visible_conditions
from gloaming.engine.play import Play
from gloaming.engine.rows import Actor, TableState
from gloaming.engine.values import Value, format_value, read_number
from gloaming.errors import CommandRefusedError, ErrorCode

_SIGNED_INTEGER_PATTERN = re.compile(r"\s*([-+−])\s*(\d[\d_]*)\s*")


def parse_delta(text: str) -> int | None:
    """Return the integer in `text` if it has an explicit sign, or else None. Refuse one beyond `limits.AMOUNT`."""
    if match := _SIGNED_INTEGER_PATTERN.fullmatch(text):
        return read_number(match[2], "A change") * (1 if match[1] == "+" else -1)
    return None


def add_delta(
    play: Play, entity: Actor | TableState, fields: Mapping[str, Value], field: str, delta: int
) -> int | None:
    """Return the value of `field` plus `delta`, clamped to its range, or None if it is not a meter or a count.

    `fields` has the values that the principal may read from `entity`.

    Raises:
        CommandRefusedError: If the count has no value to add to.
    """
    # An actor may also store a hidden meter under the name of a stat.
    if field in play.game.list_stat_names(play.settings):
        return None
    if isinstance(entity, Actor) and (meter := entity.meters.get(field)):
        return max(0, min(meter.value + delta, meter.max))
    if (bounds := _find_bounds(play, entity, field)) is None or field not in fields:
        return None
    value, maximum = fields[field], fields.get(f"{field}.max", bounds[1])
    if not isinstance(value, int) or not isinstance(maximum, int):
        raise CommandRefusedError(
            ErrorCode.INVALID,
            f"{play.game.label(field)} is {format_value(value)}, so {delta:+} has nothing to change. "
            "Give a number with no sign.",
        )
    return max(bounds[0], min(value + delta, maximum))


def _find_bounds(play: Play, entity: Actor | TableState, field: str) -> tuple[int, int] | None:
    """Return the minimum and maximum of `field` of `entity`, or None if it is not a count."""
    if isinstance(entity, Actor):
        if field.removesuffix(".max") in entity.meters:
            return 0, limits.AMOUNT
        if field in entity.conditions or field in get_visible_conditions(play):
            return 0, limits.AMOUNT if get_condition(play, field).stacks else 1
    for attribute, (bounds, is_mapping) in _get_count_attributes(type(entity)).items():
        if field in (getattr(entity, attribute) or ()) if is_mapping else field.replace("-", "_") == attribute:
            return bounds
    return None


@cache
def _get_count_attributes(entity_type: type) -> dict[str, tuple[tuple[int, int], bool]]:
    """Return the bounds of each count attribute of `entity_type`, and whether it is a mapping of counts by field."""
    struct_info = inspect.type_info(entity_type)
    assert isinstance(struct_info, inspect.StructType)
    attributes = {}
    for field in struct_info.fields:
        declared_type = _unwrap_type(field.type)
        item_type = _unwrap_type(declared_type.value_type) if isinstance(declared_type, inspect.DictType) else None
        if isinstance(value_type := item_type or declared_type, inspect.IntType):
            minimum, maximum = value_type.ge, limits.AMOUNT if value_type.le is None else value_type.le
            if minimum is not None and minimum >= 0:
                attributes[field.name] = (minimum, maximum), item_type is not None
    return attributes


def _unwrap_type(type_info: inspect.Type) -> inspect.Type:
    """Return `type_info` without its metadata, and without None if it is optional."""
    if isinstance(type_info, inspect.Metadata):
        return _unwrap_type(type_info.type)
    if isinstance(type_info, inspect.UnionType):
        return _unwrap_type(next(member for member in type_info.types if not isinstance(member, inspect.NoneType)))
    return type_info
