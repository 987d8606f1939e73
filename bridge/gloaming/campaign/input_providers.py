"""The suppliers of a command's dice, ids and time: live values, or the values recorded in its entry."""

import time
from random import Random
from threading import Lock

from gloaming.engine.dice import Sides, list_faces
from gloaming.engine.execution.inputs import InputProvider, Inputs, Removal
from gloaming.engine.rows import Actor
from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.storage.journal.changes import BEFORE, list_exclusive_entities
from gloaming.storage.journal.entries import Entry
from gloaming.storage.journal.journal import Journal


class LiveInputProvider:
    """Supplies a new command with the system time, the external `clock`, rolls from `dice` and the ids `selected`."""

    _last_id = 0
    _id_lock = Lock()

    def __init__(
        self, dice: Random, clock: int | None, selected: list[str] | None, journal: Journal | None = None
    ) -> None:
        self.at = time.time()
        self.clock = clock
        self._dice = dice
        self._selected_ids = selected
        self._journal = journal
        #: The removals of the uncommitted revisions that this command's replay has produced, by entry number.
        self._revised_removals: dict[int, Removal] = {}

    def roll_face(self, sides: Sides, given: int | None) -> int:
        """Return `given`, or if it is None a random face of a die with `sides`."""
        return self.roll_new_face(sides) if given is None else given

    def roll_new_face(self, sides: Sides) -> int:
        """Return a random face of a die with `sides`."""
        return self._dice.choice(list_faces(sides))

    def get_firing_dice(self, key: str) -> list[tuple[Sides, int]]:
        """Return no dice: a new command has no record."""
        return []

    def generate_id(self) -> str:
        """Return a new id, which sorts after every id that this process has generated."""
        with LiveInputProvider._id_lock:
            LiveInputProvider._last_id = max(time.time_ns(), LiveInputProvider._last_id + 1)
            return f"{LiveInputProvider._last_id:016x}"

    def get_recorded_ids(self, key: str) -> list[str] | None:
        """Return the current selection if `key` is "selected", and otherwise None."""
        return self._selected_ids if key == "selected" else None

    def get_removal(self, entry_number: int) -> Removal:
        """Return the entities that the current revision of entry `entry_number` deleted, if that entry exists."""
        if entry_number in self._revised_removals:
            return self._revised_removals[entry_number]
        entry = self._journal.get_entry(entry_number) if self._journal else None
        return _get_removal(entry) if entry else Removal([])

    def record_revision(self, entry: Entry, revision: Entry) -> None:
        """Make `get_removal` use `revision`, the uncommitted replacement of `entry`, if either removes an actor."""
        removal = _get_removal(revision)
        if any(isinstance(entity, Actor) for entity in (*removal.rows, *_get_removal(entry).rows)):
            self._revised_removals[entry.number] = removal


def _get_removal(entry: Entry) -> Removal:
    return Removal(list_exclusive_entities(entry.changes, BEFORE), entry.removed_at)


class RecordedInputProvider:
    """Supplies a replayed command with its recorded `inputs`. `fallback` supplies what an entry does not record."""

    def __init__(self, inputs: Inputs, fallback: InputProvider) -> None:
        self.at = inputs.at
        self.clock = inputs.clock
        self._inputs = inputs
        self._fallback = fallback
        self._remaining_dice = iter(inputs.dice)
        self._remaining_ids = iter(inputs.ids)

    def roll_face(self, sides: Sides, given: int | None) -> int:
        """Return the next recorded face, ignoring `given`.

        Raises:
            CommandRefusedError: If no recorded die remains, or if the next one does not have `sides`.
        """
        recorded_sides, face = next(self._remaining_dice, (None, 0))
        if recorded_sides != sides:
            recorded_die = f"a d{recorded_sides}" if recorded_sides else "none"
            raise CommandRefusedError(
                ErrorCode.OTHER_DICE, f"It would need other dice: a d{sides} where it rolled {recorded_die}."
            )
        return face

    def roll_new_face(self, sides: Sides) -> int:
        """Return a random face of a die with `sides`, for a firing that has no recorded one."""
        return self._fallback.roll_new_face(sides)

    def get_firing_dice(self, key: str) -> list[tuple[Sides, int]]:
        """Return the dice that are recorded for the firing `key` of a trigger."""
        return self._inputs.firings.get(key, [])

    def generate_id(self) -> str:
        """Return the next recorded id, or a new id if none remains."""
        return next(self._remaining_ids, None) or self._fallback.generate_id()

    def get_recorded_ids(self, key: str) -> list[str] | None:
        """Return the ids that the reference `key` resolved to, or None if it was not recorded."""
        return self._inputs.names.get(key)

    def get_removal(self, entry_number: int) -> Removal:
        """Return the entities that the current revision of entry `entry_number` deleted."""
        return self._fallback.get_removal(entry_number)

    def validate_dice_used(self) -> None:
        """Raise CommandRefusedError if the command did not roll every recorded die."""
        if next(self._remaining_dice, None):
            raise CommandRefusedError(ErrorCode.OTHER_DICE, "It would need other dice: fewer than it rolled.")


class AmendedInputProvider(RecordedInputProvider):
    """Supplies a replacement command with the recorded time, ids and matching dice, so that `amend` cannot reroll."""

    def roll_face(self, sides: Sides, given: int | None) -> int:
        """Return `given` if set, else the next recorded face if its die has `sides`, else a random face."""
        recorded_sides, face = next(self._remaining_dice, (None, 0))
        return face if given is None and recorded_sides == sides else self._fallback.roll_face(sides, given)

    def get_recorded_ids(self, key: str) -> list[str] | None:
        """Return the recorded ids if `key` refers to actors, and otherwise the fallback's.

        An offer or a card is resolved again, because the replacement may refer to another one.
        """
        is_actor_reference = key == "selected" or key.startswith("character:")
        return (self._inputs.names.get(key) if is_actor_reference else None) or self._fallback.get_recorded_ids(key)

    def validate_dice_used(self) -> None:
        """Accept unused dice: a replacement may roll fewer than the original command."""
