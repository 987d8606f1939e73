"""Snapshots of the whole state at intervals of entries, so that reaching a past state does not read all later entries.

They are derived from the current revisions. A correction or a checkout deletes those that it outdates.
"""

from collections.abc import Collection, Iterator

import msgspec
from msgspec import Raw

from gloaming.engine.execution.changes import Changes, Entities
from gloaming.engine.rows import Entity
from gloaming.engine.state import State
from gloaming.storage.journal.changes import BEFORE
from gloaming.storage.journal.compression import compress_body, decompress_body
from gloaming.storage.journal.journal import Journal

#: The entries between two snapshots, unless the state is large.
MIN_INTERVAL = 500
#: A snapshot takes as long to load as one entry for this many actors takes to rewind.
_ACTORS_PER_ENTRY = 4

_encode_json = msgspec.json.Encoder().encode


def compute_past_entities(
    journal: Journal, state: State, number: int, actor_ids: Collection[str] | None = None
) -> dict[str, Entity | None]:
    """Return the entities that may have differed before entry `number` of `journal`, by id. None means absent.

    `state` is the state after the latest entry. With `actor_ids`, only those actors' entries are read, and any other
    entity in the result is arbitrary.
    """
    entities: Entities = state.entities
    start_number, past_entities = journal.latest_number, {}
    if (last_number := start_number - _get_interval(state)) >= number - 1:
        query = "SELECT min(entry) FROM snapshots WHERE entry BETWEEN ? AND ?"
        if snapshot_number := journal.database.fetch_value(query, number - 1, last_number):
            start_number, past_entities = snapshot_number, _load_differences(journal, entities, snapshot_number)
            entities = {**entities, **past_entities}
    changes_list = _read_changes(journal, number, start_number, *([] if actor_ids is None else [actor_ids]))
    return past_entities | journal.patch_entities(entities, changes_list, BEFORE, actor_ids)


def update_snapshots(journal: Journal, state: State) -> None:
    """Store the snapshots that `journal` lacks since its newest one. `state` is the state after the latest entry.

    Raises:
        StorageError: If the journal cannot be written. No snapshot is stored.
    """
    interval = _get_interval(state)
    if journal.latest_number < interval:
        return
    newest_number = journal.database.fetch_value("SELECT max(entry) FROM snapshots") or 0
    if not (numbers := range(journal.latest_number, newest_number + interval - 1, -interval)):
        return
    entities = dict(state.entities)
    bodies = {entity_id: Raw(_encode_json(entity)) for entity_id, entity in entities.items()}
    with journal.open_transaction():
        for number in numbers:
            changes_list = _read_changes(journal, number + 1, number + interval)
            for entity_id, entity in journal.patch_entities(entities, changes_list, BEFORE).items():
                if entity:
                    entities[entity_id], bodies[entity_id] = entity, Raw(_encode_json(entity))
                else:
                    entities.pop(entity_id, None)
                    bodies.pop(entity_id, None)
            row = number, compress_body(_encode_json(bodies))
            journal.database.execute_write("INSERT INTO snapshots VALUES (?, ?)", row)


def _get_interval(state: State) -> int:
    # Counting the entities themselves would load those of a lazy state.
    return max(MIN_INTERVAL, len(state.index.get("all", ())) // _ACTORS_PER_ENTRY)


def _read_changes(
    journal: Journal, first_number: int, last_number: int, *key_groups: Collection[str]
) -> Iterator[Changes]:
    """Yield the changes of the entries from `last_number` down to `first_number` that match `key_groups`."""
    entries = journal.search_entries(range(first_number, last_number + 1), *key_groups, newest_first=True)
    # A correction's changes are already included in the revisions of the entries that it corrected.
    return (entry.changes for entry in entries if not entry.corrects)


def _load_differences(journal: Journal, entities: Entities, number: int) -> dict[str, Entity | None]:
    """Return each entity of the snapshot after entry `number` that is not the same in `entities`, by id."""
    with journal.translate_errors():
        data = decompress_body(journal.database.fetch_value("SELECT body FROM snapshots WHERE entry = ?", number))
        bodies = msgspec.json.decode(data, type=dict[str, Raw])
        return dict.fromkeys(entities.keys() - bodies.keys()) | {
            entity_id: journal.decoder.decode_entity(bytes(body))
            for entity_id, body in bodies.items()
            if bytes(body) != _encode_json(entities.get(entity_id))
        }
