"""Loading a large campaign's state for one command, which decodes only the entities that it uses.

Indexing needs every entity, so the indexes are cached in .gloam/state-index.json. The file is derived from the journal,
and is rebuilt whenever it is missing, damaged or out of date.
"""

import unicodedata
from collections.abc import Iterator, MutableMapping
from contextlib import suppress
from pathlib import Path
from zlib import crc32

import msgspec
from msgspec import Raw, Struct

from gloaming.engine import state as state_module
from gloaming.engine.game import Game
from gloaming.engine.rows import Entity
from gloaming.engine.state import Index, State
from gloaming.engine.text import name_matching
from gloaming.storage.file_io import write_atomically
from gloaming.storage.journal.journal import Journal

#: Fewer entities are decoded and indexed in about a millisecond.
MIN_CACHED_ENTITY_COUNT = 200
#: A command that uses more entities than this probably uses all, and one query for them is faster.
_MAX_SINGLE_LOAD_COUNT = 500


class _IndexCache(Struct):
    """The contents of the cache file. `key` identifies the entities and the code that `index` was built from."""

    key: str
    index: Raw
    checksum: int


class LazyEntities(MutableMapping[str, Entity]):
    """The indexed entities of `journal` by id, each loaded on first use. Any access may raise StorageError.

    A checkout changes the journal's entities without storing them here first, so this must be copied before one.
    """

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        #: Each entity that was loaded or stored. None means that it does not exist.
        self._entities: dict[str, Entity | None] = {}
        self._is_complete = False

    def __getitem__(self, entity_id: str) -> Entity:
        if entity_id not in self._entities and len(self._entities) >= _MAX_SINGLE_LOAD_COUNT:
            self._load_all()
        if entity_id not in self._entities and not self._is_complete:
            self._entities[entity_id] = self._journal.load_indexed_entities([entity_id]).get(entity_id)
        if (entity := self._entities[entity_id]) is None:
            raise KeyError(entity_id)
        return entity

    def __setitem__(self, entity_id: str, entity: Entity) -> None:
        self._entities[entity_id] = entity

    def __delitem__(self, entity_id: str) -> None:
        self._entities[entity_id] = None

    def __iter__(self) -> Iterator[str]:
        self._load_all()
        return (entity_id for entity_id, entity in self._entities.items() if entity)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def _load_all(self) -> None:
        if not self._is_complete:
            self._entities, self._is_complete = self._journal.load_indexed_entities() | self._entities, True


def load_state_lazily(journal: Journal, cache_path: Path) -> State:
    """Return the latest state of `journal`, using and updating the cache of its indexes at `cache_path`.

    Raises:
        StorageError: If the journal cannot be read.
    """
    entry_hash, unindexed_entities = journal.get_unindexed_entities()
    key = f"{entry_hash} {_describe_indexing(journal.game)}"
    index = _read_index(cache_path, key)
    state = State(journal.load_indexed_entities().values() if index is None else (), is_persistent=True)
    if index is not None:
        state.entities, state.index = LazyEntities(journal), index
    elif len(state.entities) >= MIN_CACHED_ENTITY_COUNT:
        data = msgspec.json.encode(state.index)
        with suppress(OSError):
            write_atomically(cache_path, msgspec.json.encode(_IndexCache(key, Raw(data), crc32(data))))
    state.restore_entities(unindexed_entities)
    return state


def _read_index(path: Path, key: str) -> Index | None:
    """Return the index in the cache file at `path`, or None if the file is damaged or does not have `key`."""
    with suppress(OSError, ValueError):
        cache = msgspec.json.decode(path.read_bytes(), type=_IndexCache)
        if cache.key == key and cache.checksum == crc32(cache.index):
            return msgspec.json.decode(cache.index, type=dict[str, set[str]])
    return None


def _describe_indexing(game: Game) -> str:
    """Return text that changes with an upgrade of Gloaming, Unicode or `game` that could change the index keys."""
    class_names = [base.__name__ for object_type in game.piece_types for base in object_type.__mro__]
    modified_times = [Path(module.__file__ or "").stat().st_mtime for module in (state_module, name_matching)]
    return f"{modified_times} {unicodedata.unidata_version} {class_names}"
