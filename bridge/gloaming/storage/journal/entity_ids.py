"""Stable entity ids: a replayed command gives each entity that it creates the same id, which later commands refer to.

Ids are matched by a creation key, `made:CLASS_NAME:OWNER_ID`, which corrections store in `Inputs.names`. Matching by
index would fail: with one actor fewer, the second actor's offer would get the id of the first actor's.
"""

from collections.abc import Callable, Mapping

from msgspec.structs import replace

from gloaming.engine.execution.inputs import Inputs
from gloaming.engine.offers import Offer
from gloaming.engine.rows import GameObject

_CREATION_KEY_PREFIX = "made:"
#: The length of an id from LiveInputProvider, which is a hexadecimal timestamp.
_LIVE_ID_LENGTH = 16


def add_creation_keys(inputs: Inputs, new_entities: Mapping[str, object]) -> Inputs:
    """Return `inputs` with each generated id listed in `names`, under the creation key of its entity in `new_entities`.

    Ids that an earlier run of the command generated remain listed.
    """
    if not inputs.ids:
        return inputs
    created_ids: dict[str, list[str]] = {}
    # An id that has no entity keeps its previous key, if it had one.
    previous_keys = {entity_id: key for key, ids in get_created_ids(inputs).items() for entity_id in ids}
    for entity_id in dict.fromkeys([*inputs.ids, *previous_keys]):
        if entity_id in previous_keys and entity_id not in new_entities:
            key = previous_keys[entity_id]
        else:
            key = _format_creation_key(new_entities.get(entity_id), {})
        created_ids.setdefault(key, []).append(entity_id)
    references = {key: ids for key, ids in inputs.names.items() if not key.startswith(_CREATION_KEY_PREFIX)}
    return replace(inputs, names=references | created_ids)


def get_created_ids(inputs: Inputs) -> dict[str, list[str]]:
    """Return the items of `inputs.names` that have a creation key."""
    return {key: ids for key, ids in inputs.names.items() if key.startswith(_CREATION_KEY_PREFIX)}


def assign_stable_ids(
    generated_ids: list[str],
    entities: Mapping[str, object],
    recorded_inputs: Inputs,
    generate_id: Callable[[], str],
    *,
    is_amended: bool,
) -> list[str]:
    """Return the id that each of `generated_ids` must be replaced with.

    Args:
        generated_ids: The ids that the replay generated, in order.
        entities: The state after the replay, by id.
        recorded_inputs: The inputs of the previous run, with their creation keys.
        generate_id: Supplies an id for an entity that the previous run did not create.
        is_amended: Whether the command was replaced. An id may then move to another owner, unless it is an offer's.
    """
    unused_ids = {key: ids[::-1] for key, ids in get_created_ids(recorded_inputs).items()}
    stable_ids: dict[str, str] = {}
    last_id = f"{int(recorded_inputs.at * 1e9):0{_LIVE_ID_LENGTH}x}"
    for generated_id in generated_ids:
        entity = entities.get(generated_id)
        key = _format_creation_key(entity, stable_ids)
        if is_amended and not unused_ids.get(key) and not isinstance(entity, Offer):
            class_prefix = key.rpartition(":")[0]
            key = next(
                (other for other, ids in unused_ids.items() if ids and other.rpartition(":")[0] == class_prefix), key
            )
        # Ids sort by age, so a new id must sort directly after the previous one, and before those of later entries.
        last_id = unused_ids[key].pop() if unused_ids.get(key) else last_id[:_LIVE_ID_LENGTH] + generate_id()
        stable_ids[generated_id] = last_id
    return list(stable_ids.values())


def _format_creation_key(entity: object, replaced_ids: Mapping[str, str]) -> str:
    owner_id = entity.owner if isinstance(entity, GameObject) else ""
    return f"{_CREATION_KEY_PREFIX}{type(entity).__name__}:{replaced_ids.get(owner_id, owner_id)}"
