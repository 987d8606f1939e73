"""Dice, and the faces of physical dice that a GM passes with `--dice`."""

from collections.abc import Iterable, Sequence
from math import nextafter
from typing import Literal, SupportsFloat

from msgspec import Struct
from msgspec.structs import replace

from gloaming.engine.values import format_count
from gloaming.errors import CommandRefusedError, ErrorCode

#: A number of sides, or "F" for a Fate die.
type Sides = int | Literal["F"]


class Die(Struct, frozen=True, omit_defaults=True):
    """One rolled die."""

    sides: Sides
    face: int
    #: Its role in the roll, such as "minus".
    label: str = ""
    #: 1 adds it to the total, -1 subtracts it, and 0 excludes it.
    sign: int = 1


def list_faces(sides: Sides) -> range:
    """Return the possible faces of a die of `sides`."""
    return range(-1, 2) if sides == "F" else range(1, sides + 1)


def normalize_face(face: int, faces: Sequence[int]) -> int:
    """Return the value of a physical die with `faces` that shows `face`. Percentile dice show 100 as 00."""
    return 100 if face == 0 and faces == list_faces(100) else face


def sum_dice(dice: Iterable[Die]) -> int:
    """Return the total of `dice`, each multiplied by its sign."""
    return sum(die.face * die.sign for die in dice)


def drop_die(dice: Sequence[Die], *, lowest: bool) -> tuple[Die, ...]:
    """Return `dice` with the lowest die, or unless `lowest` the highest, excluded from the total but still shown."""
    dropped_index = (min if lowest else max)(range(len(dice)), key=lambda index: dice[index].face)
    return tuple(replace(die, sign=0) if index == dropped_index else die for index, die in enumerate(dice))


def convert_probability(probability: SupportsFloat) -> float:
    """Return the exact `probability` as a float that is 1 only if it is exactly 1, so that no roll looks certain."""
    return 1.0 if probability == 1 else min(float(probability), nextafter(1, 0))


class GivenDice:
    """The faces of `--dice`. They are consumed in order, and validated after the command has run."""

    def __init__(self, faces: tuple[int, ...]) -> None:
        self.faces = list(faces)
        self.requested_sides: list[Sides] = []

    def take_face(self, sides: Sides) -> int:
        """Return the next face, for a die of `sides`.

        A missing or impossible face gives 1, and `validate_faces` rejects it later.
        """
        index = len(self.requested_sides)
        self.requested_sides.append(sides)
        if index < len(self.faces):
            self.faces[index] = normalize_face(self.faces[index], list_faces(sides))
        return self.faces[index] if index < len(self.faces) and self.faces[index] in list_faces(sides) else 1

    def validate_faces(self, *, finished: bool = True) -> None:
        """Check the faces against the dice that were requested. Surplus faces are allowed unless `finished`.

        Raises:
            CommandRefusedError: If the number of faces is wrong, or a die cannot show its face.
        """
        die_count, face_count = len(self.requested_sides), len(self.faces)
        dice_list = ", ".join(f"d{sides}" for sides in self.requested_sides[:24]) + (", …" if die_count > 24 else "")
        if die_count > face_count or (finished and die_count < face_count):
            expected = f"{format_count(die_count, 'die', 'dice')} ({dice_list})" if die_count else "no dice"
            raise CommandRefusedError(ErrorCode.DICE, f"This rolls {expected}, and --dice gave {face_count}.")
        for number, (sides, face) in enumerate(zip(self.requested_sides, self.faces, strict=False), 1):
            if face not in list_faces(sides):
                raise CommandRefusedError(
                    ErrorCode.DICE, f"Die {number} is a d{sides}, which cannot show {face}. The dice are {dice_list}."
                )
