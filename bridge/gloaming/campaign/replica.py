"""A read-only copy of a campaign, on which another thread can run a query while the campaign itself changes."""

from collections.abc import Iterator
from contextlib import contextmanager

from gloaming.campaign.campaign import Campaign, Commit
from gloaming.engine.rows import Entity
from gloaming.engine.state import State
from gloaming.storage.journal.journal import Journal

#: An unused replica is copied anew once it has missed the changes of this many more entities than there are.
_MAX_EXTRA_CHANGES = 1_000


class Replica(Campaign):
    """A copy of `source` that executes only queries. It shares the source's immutable entities.

    The source's thread calls `capture_source`. Any one thread may then execute a query inside `open_capture`, which
    takes time in proportion to the entities that have changed since the previous capture.
    """

    def __init__(self, source: Campaign) -> None:
        super().__init__(source.game, source.verbs, source.journal, source.dice, State([]))
        self._source = source
        #: The entities that the source has changed since `capture_source`, by id. None if all must be copied.
        self._missed_entities: dict[str, Entity | None] | None = None
        self._captured_entities: dict[str, Entity | None] = {}
        source.listeners.append(self._handle_commit)

    def capture_source(self, reader: Journal | None) -> None:
        """Capture the source's current state. `reader` has its current entries, and is None if the query reads none."""
        source = self._source
        if self._missed_entities is None:
            self.state = State([], is_persistent=source.state.is_persistent)
            self._missed_entities = dict(source.state.entities)
        self._captured_entities, self._missed_entities = self._missed_entities, {}
        self.journal, self.clock = reader or source.journal, source.clock

    @contextmanager
    def open_capture(self) -> Iterator[None]:
        """Bring the state to what was captured, run the block, and close the reader."""
        try:
            self.state.restore_entities(self._captured_entities)
            self._captured_entities = {}
            yield
        finally:
            if self.journal is not self._source.journal:
                self.journal.close()

    def commit_tick(self) -> None:
        """Commit nothing. A query catches up with the external clock by itself."""

    def _handle_commit(self, commit: Commit) -> None:
        if self._missed_entities is not None:
            self._missed_entities |= commit.new
            if len(self._missed_entities) > len(self._source.state.entities) + _MAX_EXTRA_CHANGES:
                self._missed_entities = None
