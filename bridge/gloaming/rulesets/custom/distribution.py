"""The exact distribution of the dice of an expression."""

from fractions import Fraction
from functools import lru_cache
from itertools import accumulate

from msgspec import Struct

from gloaming.sdk import DiceTerm, list_faces


class Distribution(Struct, frozen=True):
    """The distribution of a total. `tail_counts[i]` is the number of outcomes that total at least `lowest + i`."""

    lowest: int
    tail_counts: tuple[int, ...]

    def compute_probability(self, threshold: int) -> Fraction:
        """Return the probability of a total of at least `threshold`."""
        index = max(0, threshold - self.lowest)
        return Fraction(self.tail_counts[index] if index < len(self.tail_counts) else 0, self.tail_counts[0])

    def compute_mean(self) -> Fraction:
        """Return the expected total."""
        return self.lowest + Fraction(sum(self.tail_counts[1:]), self.tail_counts[0])


@lru_cache(maxsize=64)
def compute_distribution(terms: tuple[DiceTerm, ...]) -> Distribution:
    """Return the distribution of the sum of `terms`."""
    import icepool  # Slow to import.

    total: icepool.Die[int] = icepool.Die([0])
    for term in terms:
        die: icepool.Die[int] = icepool.Die(list_faces(term.sides))
        if term.keep_count == term.count:
            kept = term.count @ die
        else:
            kept = (die.lowest if term.keeps_lowest else die.highest)(term.count, term.keep_count)
        total = total + kept if term.sign > 0 else total - kept
    descending_totals = range(total.max_outcome(), total.min_outcome() - 1, -1)
    return Distribution(total.min_outcome(), tuple(accumulate(map(total.quantity, descending_totals)))[::-1])
