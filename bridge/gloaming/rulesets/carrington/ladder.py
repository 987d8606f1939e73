"""The ladder of ranks, and the arithmetic that maps dice and bonuses to a rank. Rolls and odds both use it."""

from msgspec import Struct
from msgspec.structs import replace

from gloaming.rulesets.carrington.sheet import Rank
from gloaming.sdk import match_name

RANKS: dict[Rank, int] = {
    "terrible": -2,
    "poor": -1,
    "fair": 0,
    "good": 1,
    "great": 2,
    "superb": 3,
    "spectacular": 4,
    "legendary": 5,
}
RANKS_BY_VALUE = {value: rank for rank, value in RANKS.items()}


def parse_rank(user_input: str) -> Rank:
    """Return the rank that `user_input` gives by name or by number. Raise CommandRefusedError if none matches."""
    ranks_by_number = {number_text: rank for rank, value in RANKS.items() for number_text in (f"{value}", f"{value:+}")}
    return ranks_by_number.get(user_input.strip().replace("−", "-")) or match_name(user_input, RANKS, "rank")


def format_signed(number: int) -> str:
    """Return `number` with a plus or a minus sign (U+2212), or "0"."""
    return f"{number:+}".replace("-", "−") if number else "0"


class Tally(Struct, frozen=True, order=True):
    """The state of a roll: the values that determine its rank and the effect of another bonus."""

    total: int
    #: -1 if the dice qualify for Terrible, 1 if they qualify for Legendary, and otherwise 0.
    critical: int
    #: The current faces of the Fate dice, in ascending order. Empty on 2d6.
    fate_faces: tuple[int, ...]
    has_bonus: bool = False
    #: True if the roll accepts no more bonuses.
    is_closed: bool = False

    @property
    def rank(self) -> Rank:
        """The rank of `total`. Terrible and Legendary also require critical dice."""
        if self.total < 0:
            return "terrible" if self.critical < 0 and self.total <= RANKS["terrible"] else "poor"
        return "legendary" if self.critical > 0 else RANKS_BY_VALUE[min(self.total, RANKS["spectacular"])]

    @property
    def success(self) -> bool:
        """True if the rank is Fair or better."""
        return self.total >= 0

    @property
    def defeat(self) -> int:
        """The degree of defeat: the distance of `total` below 0."""
        return max(0, -self.total)

    def get_turned_dice(self, bonus: int) -> tuple[int, ...]:
        """Return the faces of the Fate dice that a bonus of `bonus` points turns to plus."""
        return () if bonus == 1 else tuple(face for face in self.fate_faces[: (bonus + 1) // 2] if face < 1)

    def apply_bonus(self, bonus: int) -> Tally:
        """Return the tally after a bonus of `bonus` points, or this tally if it cannot take that bonus."""
        if self.is_closed or (self.fate_faces and bonus == 1 and self.has_bonus):
            return self
        if not self.fate_faces or bonus == 1:
            return replace(self, total=self.total + bonus, has_bonus=True, is_closed=bool(self.fate_faces))
        turned_faces = self.get_turned_dice(bonus)
        gain = min(bonus, sum(1 - face for face in turned_faces))
        return replace(
            self,
            total=self.total + gain,
            fate_faces=self.fate_faces[len(turned_faces) :] + (1,) * len(turned_faces),
            has_bonus=True,
        )

    def apply_invoke(self, bonus: int) -> Tally:
        """Return the tally after `bonus`, or this tally if the rank and the degree of defeat would not change."""
        updated = self.apply_bonus(bonus)
        return self if (updated.rank, updated.defeat) == (self.rank, self.defeat) else updated

    def apply_failure(self) -> Tally:
        """Return the tally after a minor compel: closed, with a total of at most -1."""
        return replace(self, total=min(self.total, -1), is_closed=True)


def compute_initial_tally(faces: tuple[int, ...], ability: Rank, difficulty: Rank) -> Tally:
    """Return the tally of a roll of `ability` against `difficulty`, before any bonus.

    `faces` holds the plus die and the minus die, or four Fate dice.
    """
    is_fate = len(faces) == 4
    dice_total, max_dice_total = (sum(faces), 4) if is_fate else (faces[0] - faces[1], 5)
    total = RANKS[ability] + dice_total - RANKS[difficulty]
    is_legendary = dice_total == max_dice_total and total >= RANKS["legendary"]
    is_terrible = dice_total == -max_dice_total and RANKS[ability] <= RANKS["fair"]
    return Tally(total, is_legendary - is_terrible, tuple(sorted(faces)) if is_fate else ())
