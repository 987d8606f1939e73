"""Computing the changes that an entry stores from two states.

A patch is either the pair `(before, after)`, or a dictionary with a patch for each key whose value differs.
"""

from collections.abc import Callable, Mapping
from typing import Any

import msgspec
from msgspec import UNSET, Struct
from msgspec.structs import astuple

from gloaming.engine.rows import Entity, GameObject

#: The patch of each entity, by id. A pair is a tuple of whole entities, with None where the entity does not exist.
type Changes = dict[str, Any]
type Entities = Mapping[str, Entity | None]

#: Returns the patch between two values of one type, which is empty if they are the same.
type _Differ = Callable[[Any, Any], Any]

_encode_sorted = msgspec.json.Encoder(order="deterministic").encode


def compute_changes(old: Entities, new: Entities) -> Changes:
    """Return the changes of each entity of `old` that differs in `new`. None or a missing id means absent."""
    changes = {}
    for entity_id, before in old.items():
        if before is not (after := new.get(entity_id)) and (
            patch := _differs[type(before)](before, after) if type(before) is type(after) else (before, after)
        ):
            changes[entity_id] = patch
    return changes


def is_patched_by_field(value_type: Any) -> bool:
    """Return True if `value_type` is a Struct whose patch has only the fields that differ.

    Its JSON must be an object with every field. A game object is stored whole, to be indexed by its class and owner.
    """
    if not (isinstance(value_type, type) and issubclass(value_type, Struct)) or issubclass(value_type, GameObject):
        return False
    return not (value_type.__struct_config__.omit_defaults or value_type.__struct_config__.array_like)


def _diff_whole_values(before: Any, after: Any) -> Any:
    """Compare the JSON too: 2.0 equals 2, but must not replace it without validation."""
    return (before, after) if before != after or _encode_sorted(before) != _encode_sorted(after) else ()


def _diff_dictionaries(before: dict[Any, Any], after: dict[Any, Any]) -> Any:
    """A dictionary whose keys differ is stored whole, to keep their order."""
    if [*before] != [*after]:
        return _diff_whole_values(before, after)
    patch = {}
    for key, old in before.items():
        if old is not after[key]:
            new = after[key]
            if child := _differs[type(old)](old, new) if type(old) is type(new) else (old, new):
                patch[key] = child
    return patch


def _build_struct_differ(struct_type: type[Struct]) -> _Differ:
    keys = struct_type.__struct_encode_fields__

    def diff_structs(before: Struct, after: Struct) -> Any:
        patch = {}
        for key, old, new in zip(keys, astuple(before), astuple(after)):  # noqa: B905 (`strict` is slower)
            if old is not new:
                if old is UNSET or new is UNSET:
                    return before, after
                if child := _differs[type(old)](old, new) if type(old) is type(new) else (old, new):
                    patch[key] = child
        return patch

    return diff_structs


class _DifferTable(dict[type, _Differ]):
    def __missing__(self, value_type: type) -> _Differ:
        self[value_type] = _build_struct_differ(value_type) if is_patched_by_field(value_type) else _diff_whole_values
        return self[value_type]


_differs = _DifferTable({dict: _diff_dictionaries})
