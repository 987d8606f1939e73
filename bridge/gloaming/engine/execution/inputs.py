"""The principal and the nondeterministic inputs of a command. The journal records both, for replay."""

from typing import Protocol

from msgspec import Struct

from gloaming.engine.dice import Sides
from gloaming.engine.rows import Entity


class Principal(Struct, frozen=True, omit_defaults=True):
    """The authenticated sender of a command. `key` scopes its request ids, and `name` is shown in the log."""

    key: str
    name: str
    gm: bool = False
    #: Whether it may read secrets. False for a GM on a transport that players can read.
    secrets: bool = False
    #: The ids of the actors that it may act for.
    owns: tuple[str, ...] = ()
    #: False for the clock and for files, whose entries `undo` skips unless given their number.
    person: bool = True
    #: Whether `foundry-edit` accepts any meter from it. The daemon grants it for edits of fields that it mirrors.
    can_edit_meters: bool = False


GM = Principal("cli", "GM", gm=True, secrets=True)
CLOCK_PRINCIPAL = Principal("clock", "The clock", gm=True, secrets=True, person=False)
#: Its entries follow from real time alone, so every clone can compute them again.
WALL_CLOCK_PRINCIPAL = Principal("wall-clock", "The clock", gm=True, secrets=True, person=False)
TRIGGER_PRINCIPAL = Principal("trigger", "A trigger", gm=True, secrets=True, person=False)
PUBLIC_AUDIENCE = Principal("table", "The table")


#: The sides and the face of each die that a firing of a trigger rolled, by the firing's key.
type FiringDice = dict[str, list[tuple[Sides, int]]]


class Inputs(Struct, omit_defaults=True):
    """The inputs that one command consumed."""

    #: The Unix time of the command.
    at: float = 0
    #: The game time of the external clock, if there is one.
    clock: int | None = None
    dice: list[tuple[Sides, int]] = []
    ids: list[str] = []
    #: The ids that each actor name, each answered offer and `selected` resolved to.
    names: dict[str, list[str]] = {}
    #: For a tick of the wall clock that is undone, the game time of the undo, from which its timers run again.
    resumed_at: int | None = None
    firings: FiringDice = {}


class Removal(Struct, frozen=True):
    """The entities that an entry removed, with their values before it."""

    rows: list[Entity]
    #: The game second of the removal, if any of them had a running timer.
    game_time: int | None = None


class InputProvider(Protocol):
    """The supplier of a command's inputs, either live or from an entry's record."""

    at: float
    clock: int | None

    def roll_face(self, sides: Sides, given: int | None) -> int:
        """Return the face of a die of `sides`. `given` is the next face of `--dice`, if any."""

    def roll_new_face(self, sides: Sides) -> int:
        """Return a random face of a die of `sides`, even in a replay."""

    def get_firing_dice(self, key: str) -> list[tuple[Sides, int]]:
        """Return the dice that are recorded for the firing `key` of a trigger."""

    def generate_id(self) -> str:
        """Return an id for a new entity."""

    def get_recorded_ids(self, key: str) -> list[str] | None:
        """Return the ids that `key` must resolve to, or None if they must be looked up."""

    def get_removal(self, entry_number: int) -> Removal:
        """Return what the current revision of entry `entry_number` removed."""
