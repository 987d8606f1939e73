"""The entities of a campaign in memory, with indexes that make a command's cost depend only on the actors it uses."""

from collections.abc import Iterable, Mapping, MutableMapping
from functools import cache
from typing import Any

from gloaming.engine.rows import Actor, Entity, GameObject, TableState
from gloaming.engine.settings import Settings
from gloaming.engine.text.name_matching import list_word_suffixes, normalize_name

#: The name index has at most this many initial letters of each word of a name.
PREFIX_LENGTH = 3

type Index = dict[str, set[str]]


class State:
    """The indexed `entities` of a campaign. `is_persistent` is True for one that is stored on disk."""

    def __init__(self, entities: Iterable[Entity], *, is_persistent: bool = False) -> None:
        #: False in a scenario, where real time does not pass.
        self.is_persistent = is_persistent
        self.entities: MutableMapping[str, Entity] = {entity.id: entity for entity in entities}
        #: Entity ids by index key. `_get_index_keys` defines the keys.
        self.index = _build_index(self.entities.values())
        #: Actor ids by name prefix. It has only the prefixes that have been looked up and found.
        self._prefix_index: Index = {}

    @property
    def settings(self) -> Settings[Any]:
        """The settings from gloam.toml."""
        return self.entities[Settings.id]  # type: ignore[return-value]

    @property
    def table(self) -> TableState:
        """The campaign-wide state."""
        return self.entities[TableState.id]  # type: ignore[return-value]

    def put_entity(self, entity_id: str, entity: Entity | None) -> Entity | None:
        """Store `entity` under `entity_id`, or delete that id if it is None. Return the previous entity, if any."""
        old = self.entities.get(entity_id)
        if entity is None:
            self.entities.pop(entity_id, None)
        else:
            self.entities[entity_id] = entity
        if type(old) is not type(entity) or not isinstance(entity, Actor):
            self._reindex_entity(entity_id, old, entity)
            return old
        previous: Actor = old  # type: ignore[assignment]
        if (
            previous.name != entity.name
            or previous.npc != entity.npc
            or previous.seen != entity.seen
            or previous.groups != entity.groups
        ):
            self._reindex_entity(entity_id, old, entity)
        elif previous.timers is not entity.timers or previous.secret_conditions is not entity.secret_conditions:
            _update_index(self.index, entity_id, _get_volatile_keys(previous), _get_volatile_keys(entity))
        elif previous.conditions is not entity.conditions:
            for name in previous.conditions:
                if name not in entity.conditions:
                    _remove_id(self.index, f"has:{name}", entity_id)
            for name in entity.conditions:
                _add_id(self.index, f"has:{name}", entity_id)
        return old

    def _reindex_entity(self, entity_id: str, old: Entity | None, new: Entity | None) -> None:
        _update_index(self.index, entity_id, _get_index_keys(old), _get_index_keys(new))
        if self._prefix_index:
            self._update_prefix_index(entity_id, old, new)

    def restore_entities(self, entities: Mapping[str, Entity | None]) -> None:
        """Store each of `entities` under its id. None deletes the entity."""
        for entity_id, entity in entities.items():
            self.put_entity(entity_id, entity)

    def list_ids(self, index_key: str) -> list[str]:
        """Return the ids under `index_key`. Ids increase with time, so the sorted result is in creation order."""
        return sorted(self.index.get(index_key, ()))

    def list_name_candidates(self, normalized: str) -> list[str]:
        """Return a small superset of the ids of the actors with a word in their name that starts with `normalized`."""
        prefix = normalized[:PREFIX_LENGTH]
        if prefix not in self._prefix_index:
            # The names are read from the index, since an entity may have yet to be decoded.
            keys = [key for key in self.index if prefix in key and key.startswith("name:")]
            id_sets = [self.index[key] for key in keys if prefix in _list_prefixes(key.removeprefix("name:"))]
            if id_sets:
                self._prefix_index[prefix] = set().union(*id_sets)
        return sorted(self._prefix_index.get(prefix, ()))

    def _update_prefix_index(self, entity_id: str, old: Entity | None, new: Entity | None) -> None:
        for entity, update in ((old, set.discard), (new, set.add)):
            if isinstance(entity, Actor):
                for prefix in self._prefix_index.keys() & _list_prefixes(normalize_name(entity.name)):
                    update(self._prefix_index[prefix], entity_id)


def _build_index(entities: Iterable[Entity]) -> Index:
    index: Index = {}
    for entity in entities:
        for key in _get_index_keys(entity):
            _add_id(index, key, entity.id)
    return index


def _update_index(index: Index, entity_id: str, old_keys: set[str], new_keys: set[str]) -> None:
    for key in old_keys - new_keys:
        _remove_id(index, key, entity_id)
    for key in new_keys - old_keys:
        _add_id(index, key, entity_id)


def _add_id(index: Index, key: str, entity_id: str) -> None:
    if key in index:
        index[key].add(entity_id)
    else:
        index[key] = {entity_id}


def _remove_id(index: Index, key: str, entity_id: str) -> None:
    entity_ids = index[key]
    entity_ids.remove(entity_id)
    if not entity_ids:
        del index[key]


def _get_index_keys(entity: Entity | None) -> set[str]:
    if isinstance(entity, Actor):
        keys = _get_volatile_keys(entity)
        keys.update(("all", "npcs" if entity.npc else "party", f"name:{normalize_name(entity.name)}"))
        if entity.seen:
            keys.add("seen")
        for group in entity.groups:
            keys.add(f"group:{normalize_name(group)}")
        return keys
    if isinstance(entity, GameObject):
        return {f"owner:{entity.owner}", *_list_class_keys(type(entity))}
    return set()


@cache
def _list_class_keys(object_type: type) -> list[str]:
    return [f"kind:{base.__name__}" for base in object_type.__mro__ if issubclass(base, GameObject)]


def _list_prefixes(normalized: str) -> list[str]:
    """Return the prefixes, of up to PREFIX_LENGTH characters, of each word of the name `normalized`."""
    return [suffix[:length] for suffix in list_word_suffixes(normalized) for length in range(PREFIX_LENGTH + 1)]


def _get_volatile_keys(actor: Actor) -> set[str]:
    """Return the index keys of `actor` that change often: those for its conditions and timers."""
    keys = {f"has:{condition}" for condition in actor.conditions}
    if actor.secret_conditions:
        keys.update([f"secret:{condition}" for condition in actor.secret_conditions])
    if actor.timers:
        keys.add("timed")
    return keys
