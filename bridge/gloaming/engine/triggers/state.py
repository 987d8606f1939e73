"""What one transaction tracks for its triggers: the changes that they have yet to see, and their firings."""

from msgspec import Struct

from gloaming.engine.events import Event
from gloaming.engine.rows import Entity
from gloaming.engine.settings import TriggerConfig


class Occurrence(Struct, frozen=True):
    """An event that a trigger listens for. `on` is its name as gloam.toml spells it."""

    on: str
    #: The actors that it happened to, or None if it happened to the whole table.
    actor_ids: tuple[str, ...] | None = None
    #: Those of them for whom players cannot see that it happened.
    secret_ids: frozenset[str] = frozenset()


class Firing(Struct, frozen=True):
    """A completed firing of the trigger `name`, which has a `notify` or a `macro`."""

    name: str
    config: TriggerConfig
    #: The cause as the players see it, or "" if it is secret.
    cause: str
    #: The events of its commands, secret ones included.
    events: list[Event]


type TriggerSavepoint = tuple[dict[str, Entity | None], tuple[Occurrence, ...], int]


class TriggerState:
    """The trigger bookkeeping of one `Play`."""

    __slots__ = (
        "check_count",
        "dice_count",
        "firing_count",
        "firings",
        "is_catching_up",
        "occurrences",
        "old_entities",
        "ordinals",
    )

    def __init__(self) -> None:
        #: Each entity written since triggers were last checked, with its value then. It is replaced, never cleared.
        self.old_entities: dict[str, Entity | None] = {}
        #: The game events since triggers were last checked.
        self.occurrences: tuple[Occurrence, ...] = ()
        self.firings: list[Firing] = []
        #: True while the game time advances to an external clock, which no refusal can stop.
        self.is_catching_up = False
        #: The number of firings so far, by trigger name and actors. It identifies each firing's dice.
        self.ordinals: dict[str, int] = {}
        # The work so far, which a rollback does not refund. A check is an occurrence that matched a trigger's `on`.
        self.check_count = self.firing_count = self.dice_count = 0

    def create_savepoint(self) -> TriggerSavepoint:
        """Return the argument with which `restore_savepoint` reverts to this state."""
        return self.old_entities, self.occurrences, len(self.firings)

    def restore_savepoint(self, savepoint: TriggerSavepoint) -> None:
        """Forget the occurrences and firings since `savepoint`."""
        self.old_entities, self.occurrences, firing_count = savepoint
        del self.firings[firing_count:]
