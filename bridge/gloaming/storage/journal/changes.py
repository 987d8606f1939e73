"""Reading the changes that an entry stores, and applying them in either direction."""

from collections.abc import Callable, Iterable
from typing import Any, cast

import msgspec
from msgspec import Struct

from gloaming.engine.execution.changes import Changes, Entities
from gloaming.engine.rows import Entity, list_subject_ids

#: Indexes into a pair.
BEFORE, AFTER = 0, 1

_encode_json = msgspec.json.Encoder().encode
_decode_json = msgspec.json.Decoder().decode


def are_changes_equal(first: Changes, second: Changes) -> bool:
    """Compare `first` with `second` as JSON, since only a patch that was never stored holds Structs and tuples."""
    return first.keys() == second.keys() and all(
        _encode_json(change) == _encode_json(second[entity_id]) for entity_id, change in first.items()
    )


def list_whole_entities(changes: Changes, side: int) -> list[Entity]:
    """Return the entities that `changes` stores whole, as they were on `side`, which is BEFORE or AFTER."""
    return [entity for change in changes.values() if isinstance(change, tuple) and (entity := change[side])]


def list_exclusive_entities(changes: Changes, side: int) -> list[Entity]:
    """Return the entities that `changes` removed if `side` is BEFORE, or created if it is AFTER."""
    return [entity for entity in list_whole_entities(changes, side) if None in changes[entity.id]]


def list_changed_subject_ids(changes: Changes) -> list[str]:
    """Return the id of each entity in `changes`, or for a game object its owner's id, without duplicates."""
    if tuple not in map(type, changes.values()):
        return list(changes)
    whole_entities = (entity for side in (BEFORE, AFTER) for entity in list_whole_entities(changes, side))
    patched_ids = (entity_id for entity_id, change in changes.items() if isinstance(change, dict))
    return list(dict.fromkeys((*patched_ids, *list_subject_ids(whole_entities))))


def get_field_change(changes: Changes, entity_id: str, field: str) -> tuple[Any, Any] | None:
    """Return the values of the scalar `field` of `entity_id` before and after `changes`, or None if it is the same."""
    change = changes.get(entity_id)
    if not change or None in change:
        return None
    if isinstance(change, dict):
        return tuple(change[field]) if field in change else None
    before, after = (getattr(entity, field) for entity in change)
    return None if before == after else (before, after)


class EntityPatcher:
    """Applies decoded changes to `entities`, which it does not modify. `decode_entity` converts JSON to an entity."""

    def __init__(self, entities: Entities, decode_entity: Callable[[bytes], Entity]) -> None:
        self._entities = entities
        self._decode_entity = decode_entity
        #: Each patched entity by id: an entity, its JSON data, or None.
        self._patched: dict[str, Any] = {}

    def apply_changes(self, changes: Changes, side: int, entity_ids: Iterable[str] | None = None) -> None:
        """Move each entity of `changes`, or only `entity_ids`, to its value on `side`, which is BEFORE or AFTER."""
        patched = self._patched
        for entity_id in changes if entity_ids is None else changes.keys() & entity_ids:
            if isinstance(change := changes[entity_id], tuple):
                patched[entity_id] = change[side]
                continue
            data = patched[entity_id] if entity_id in patched else self._entities.get(entity_id)
            if isinstance(data, Struct):
                data = _decode_json(_encode_json(data))
            patched[entity_id] = _apply_patch(data, change, side)

    def build_entities(self) -> dict[str, Entity | None]:
        """Return each patched entity by id. None means that it does not exist.

        Raises:
            msgspec.ValidationError: If a patch has produced an invalid entity.
        """
        return {entity_id: self.build_entity(entity_id) for entity_id in self._patched}

    def build_entity(self, entity_id: str) -> Entity | None:
        """Return the patched entity `entity_id`, or None. Raise msgspec.ValidationError if it is invalid."""
        data = self._patched[entity_id]
        return self._decode_entity(_encode_json(data)) if isinstance(data, dict) else cast("Entity | None", data)


def _apply_patch(data: Any, patch: Any, side: int) -> Any:
    """Return a copy of `data` with the values on `side` of `patch`.

    A key that `data` lacks is skipped, so that a caller may apply only the entries that concern one field.
    """
    if not isinstance(patch, dict):
        if not (isinstance(patch, list) and len(patch) == 2):
            raise msgspec.ValidationError("A change is neither a pair nor an object")
        return patch[side]
    if not isinstance(data, dict):
        return data
    return data | {key: _apply_patch(data[key], child, side) for key, child in patch.items() if key in data}
