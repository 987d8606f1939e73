"""Validation of a command's writes, so that no rule can store a value that the journal cannot decode."""

from collections.abc import Callable
from functools import cache
from typing import Any, get_args, get_origin

import msgspec

from gloaming.engine.decode_errors import explain_validation_error
from gloaming.engine.execution.changes import Changes, compute_changes, is_patched_by_field
from gloaming.engine.play import Play
from gloaming.engine.rows import Actor, Entity
from gloaming.engine.settings import Settings
from gloaming.errors import CommandRefusedError, ErrorCode

#: From this many changed entities, the actors' patches are validated together, which is ten times as fast for each.
_MIN_BATCH_SIZE = 6

_encode = msgspec.json.Encoder().encode


def compute_valid_changes(play: Play) -> Changes:
    """Return the changes of `play`, after encoding and decoding them, because constructors do not check constraints.

    Raises:
        CommandRefusedError: If a value violates a constraint.
    """
    entities = play.state.entities
    changes = compute_changes(play.original_entities, entities)
    for entity_id in changes if len(changes) < _MIN_BATCH_SIZE else _list_unverified_ids(play, changes):
        if (entity := entities.get(entity_id)) is not None:
            try:
                _get_decoder(play.game.settings_type if entity_id == Settings.id else type(entity))(_encode(entity))
            except msgspec.ValidationError as error:
                raise _build_limit_error(play, entity, error) from None
    return changes


def _list_unverified_ids(play: Play, changes: Changes) -> list[str]:
    """Return the ids in `changes`, without those of actors if all their patches are known to be valid."""
    actor_patches = changes.copy()
    other_ids = sorted(changes.keys() - play.state.index.get("all", ()))
    for entity_id in other_ids:
        del actor_patches[entity_id]
    try:
        _get_patches_decoder(play.game.actor_type)(_encode([*actor_patches.values()]))
    except msgspec.ValidationError:
        return list(changes)
    return other_ids


@cache
def _get_decoder(entity_type: type) -> Callable[[bytes], object]:
    return msgspec.json.Decoder(entity_type).decode


@cache
def _get_patches_decoder(actor_type: type) -> Callable[[bytes], object]:
    return msgspec.json.Decoder(list[_build_patch_type(actor_type, ())]).decode  # type: ignore[misc]


def _build_patch_type(annotation: Any, parent_types: tuple[type, ...]) -> Any:
    """Return a type that accepts a patch only if it leads from a valid value of `annotation` to another.

    It may reject such a patch too: the inside of a union, of a Struct among `parent_types` or of a Struct with
    `__post_init__` cannot be validated by field.
    """
    pair_type = tuple[msgspec.Raw, annotation]
    value_type = getattr(annotation, "__origin__", annotation) if hasattr(annotation, "__metadata__") else annotation
    if get_origin(value_type) is dict:
        return pair_type | dict[str, _build_patch_type(get_args(value_type)[1], parent_types)]  # type: ignore[misc]
    if not is_patched_by_field(value_type) or value_type in parent_types or hasattr(value_type, "__post_init__"):
        return pair_type
    fields = [
        (field.name, _build_patch_type(field.type, (*parent_types, value_type)), None)
        for field in msgspec.structs.fields(value_type)
    ]
    keys = dict(zip(value_type.__struct_fields__, value_type.__struct_encode_fields__, strict=True))
    return pair_type | msgspec.defstruct("Patch", fields, rename=keys, forbid_unknown_fields=True, gc=False)


def _build_limit_error(play: Play, entity: Entity, error: msgspec.ValidationError) -> CommandRefusedError:
    path, reason = explain_validation_error(error)
    possessive = f"{entity.name}'s" if isinstance(entity, Actor) and play.can_see_actor(entity) else "the"
    return CommandRefusedError(
        ErrorCode.LIMIT, f"That would take {possessive} {path.partition('[')[0]} past a limit: {reason}."
    )
