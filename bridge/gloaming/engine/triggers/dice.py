"""The dice of firings. They are recorded per firing, apart from those of the command that caused it."""

from collections import Counter

from gloaming.engine.dice import Sides
from gloaming.engine.execution.inputs import FiringDice, Removal
from gloaming.engine.play import Play


class FiringInputProvider:
    """Supplies the firing `key` of `play` with its recorded dice, and with new ones when those run out."""

    def __init__(self, play: Play, key: str) -> None:
        self._play = play
        self._outer = play.input_provider
        self.at = self._outer.at
        self.clock = self._outer.clock
        #: The unused recorded faces of each die size, the next one last.
        self._faces: dict[Sides, list[int]] = {}
        for sides, face in reversed(self._outer.get_firing_dice(key)):
            self._faces.setdefault(sides, []).append(face)

    def roll_face(self, sides: Sides, given: int | None) -> int:
        """Return the firing's next recorded face of a die with `sides`, or else a random one. `given` is ignored."""
        return faces.pop() if (faces := self._faces.get(sides)) else self.roll_new_face(sides)

    def roll_new_face(self, sides: Sides) -> int:
        """Return a random face of a die with `sides`."""
        return self._outer.roll_new_face(sides)

    def get_firing_dice(self, key: str) -> list[tuple[Sides, int]]:
        """Return the dice that are recorded for the firing `key`."""
        return self._outer.get_firing_dice(key)

    def generate_id(self) -> str:
        """Return a new id, which the causing entry records with its own."""
        return self._play.generate_id()

    def get_recorded_ids(self, key: str) -> list[str] | None:
        """Return None: a trigger's names are resolved in each state that it fires in."""
        return None

    def get_removal(self, entry_number: int) -> Removal:
        """Return what the current revision of entry `entry_number` removed."""
        return self._outer.get_removal(entry_number)


def merge_firing_dice(recorded: FiringDice, rolled: FiringDice) -> FiringDice:
    """Return `recorded` with the dice that a replay `rolled` in addition.

    Dice that the replay did not use stay, so that reverting the correction restores the same results.
    """
    merged = dict(recorded)
    for key, dice in rolled.items():
        merged[key] = list(recorded.get(key, ()))
        remaining_counts = Counter(sides for sides, _ in merged[key])
        for sides, face in dice:
            remaining_counts[sides] -= 1
            if remaining_counts[sides] < 0:
                merged[key].append((sides, face))
    return merged
