"""The stored result of a Challenge or a Save."""

from typing import Literal

from msgspec import Struct

from gloaming.rulesets.lens.attempt import TARGETS, format_dice
from gloaming.rulesets.lens.sheet import Pool
from gloaming.sdk import Die, Roll, RollResult, Value, format_count

#: Indexed by the number of dice that reach the target.
OUTCOMES = ("botch", "sacrifice", "success", "triumph")

type TweakKind = Literal["Quality", "tool", "top face"]


class Tweaked(Struct, frozen=True):
    """A tweak of one die: its new value, and the source of the change."""

    #: The 1-based index of the die in the roll.
    die: int
    value: int
    source: str


class Throw(Roll, frozen=True, kw_only=True, tag="throw"):
    """An actor's latest Challenge or Save, which can be tweaked until the scene or the session ends."""

    ends = ("scene", "session")

    #: Distinguishes this roll from the same actor's earlier rolls, whose buttons may still be displayed.
    key: str
    title: str
    pool: Pool
    target: int
    sides: tuple[int, ...]
    #: The faces as rolled, before any tweak.
    faces: tuple[int, ...]
    labels: tuple[str, ...]
    shaping: tuple[str, ...]
    tweaks: dict[TweakKind, Tweaked] = {}

    @property
    def values(self) -> list[int]:
        """The value of each die after tweaks."""
        tweaked_values = {tweak.die: tweak.value for tweak in self.tweaks.values()}
        return [tweaked_values.get(die, face) for die, face in enumerate(self.faces, 1)]

    @property
    def effort(self) -> int:
        """The number of dice whose value reaches `target`."""
        return sum(value >= self.target for value in self.values)

    def list_untweaked_dice(self) -> list[int]:
        """Return the 1-based indexes of the dice that have no tweak."""
        tweaked_dice = {tweak.die for tweak in self.tweaks.values()}
        return [die for die in range(1, len(self.faces) + 1) if die not in tweaked_dice]

    def result(self) -> RollResult:
        """Return the widget of this roll, with notes on its tier shifts, tweaks and effort."""
        tweak_notes = [
            f"Die {tweak.die} tweaked {self.faces[tweak.die - 1]}→{tweak.value} ({tweak.source})"
            for tweak in self.tweaks.values()
        ]
        effort_note = f"{self.effort} of {format_count(len(self.faces), 'die', 'dice')} at {self.target} or more"
        return RollResult(
            self.title,
            tuple(map(Die, self.sides, self.faces, self.labels, strict=True)),
            against=format_target(self.target),
            outcome=OUTCOMES[self.effort].capitalize(),
            # `success` is None for a sacrifice: the player chooses between failing and succeeding at a cost.
            success=None if self.effort == 1 else self.effort > 1,
            notes=(*self.shaping, *tweak_notes, effort_note),
        )

    def fields(self) -> dict[str, Value]:
        """Return the fields of this roll that `get` reads."""
        return {
            "dice": format_dice(self.sides),
            "faces": ",".join(map(str, self.values)),
            "vs": self.target,
            "effort": self.effort,
            "outcome": OUTCOMES[self.effort],
            "pool": self.pool,
        }


def format_target(target: int) -> str:
    """Return `target` as text, preceded by its difficulty name if it has one."""
    return next((f"{name.capitalize()} {target}" for name, number in TARGETS.items() if number == target), str(target))
