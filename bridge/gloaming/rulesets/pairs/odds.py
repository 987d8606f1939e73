"""The `odds` query: the exact probabilities of a roll, and the effect of more advantages or disadvantages."""

from fractions import Fraction
from functools import cache
from math import nextafter
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from gloaming.rulesets.pairs.ask import CalledRoll
from gloaming.rulesets.pairs.aspects import get_aspect_name
from gloaming.rulesets.pairs.difficulty import NAMED_DIFFICULTIES, format_difficulty
from gloaming.rulesets.pairs.pool import Check, DicePool, build_dice_pool
from gloaming.rulesets.pairs.roll import RollArguments, validate_check
from gloaming.rulesets.pairs.sheet import Character, Pairs
from gloaming.sdk import CAST, Chances, Query, Usage, select, validate_odds_access

if TYPE_CHECKING:
    from icepool import Die

#: The variants compared with the requested roll, as (additional advantages, additional disadvantages) by label.
VARIANTS = {"1 more advantage": (1, 0), "2 more advantages": (2, 0), "1 more disadvantage": (0, 1)}


class Odds(RollArguments, Query, frozen=True, tag="odds"):
    """See the exact chances of a roll, and what another advantage would add. It takes the arguments of `roll`."""

    usage = Usage("who aspect", "odds kit agility --vs hard", access="anyone")

    def resolve(self, play: Pairs) -> None:
        """Add probability widgets and a result for each actor that `who` selects."""
        check = self.build_check(play)
        results = []
        for actor in (actors := select(play, self.who)):
            validate_odds_access(play, actor, f"Only the GM knows {actor.name}'s chances.", CAST)
            # With an open CalledRoll, the query is about that roll, which has no minimum Aspect value.
            if self.attempt or self.action or not play.list_objects(CalledRoll, actor.id):
                validate_check(play, actor, check)
            results.append(_report_odds(play, actor, check, is_bulk=len(actors) > 1))
        play.value = results or None


def compute_probability(pool: DicePool, difficulty: int) -> Fraction:
    """Return the exact probability that a roll of `pool` totals at least `difficulty`."""
    return Fraction(_compute_distribution(pool.count, pool.sides, pool.keep).probability(">=", difficulty - pool.bonus))


def _convert_to_float(probability: Fraction) -> float:
    """Return `probability` as a float that is 1 only if it is exactly 1, so that a large pool never appears certain."""
    return 1.0 if probability == 1 else min(float(probability), nextafter(1, 0))


def _report_odds(play: Pairs, actor: Character, check: Check, *, is_bulk: bool) -> dict[str, Any]:
    """Add the probability widgets of `check` for `actor` to `play`, and return the same data as a dict.

    If `is_bulk`, the headline names `actor`.
    """
    pool, name = build_dice_pool(play.house, actor, check), get_aspect_name(play.house, check.aspect)
    variant_pools = {}
    for label, (extra_advantage, extra_disadvantage) in VARIANTS.items():
        variant_check = replace(
            check, advantage=check.advantage + extra_advantage, disadvantage=check.disadvantage + extra_disadvantage
        )
        variant_pools[label] = build_dice_pool(play.house, actor, variant_check)
    title = f"{actor.name}'s {name}"
    subject = f"{actor.name} " if is_bulk else ""
    by_difficulty = {
        difficulty_name: _convert_to_float(compute_probability(pool, number))
        for difficulty_name, number in NAMED_DIFFICULTIES.items()
    }
    result = {"who": actor.name, "aspect": name, "dice": str(pool), "vs": check.vs, "difficulties": by_difficulty}
    if check.vs is None:
        label, improved_pool = next(iter(variant_pools.items()))
        comparisons = [
            _build_comparison_row(pool, improved_pool, number, format_difficulty(number))
            for number in NAMED_DIFFICULTIES.values()
        ]
        rows = tuple(
            (format_difficulty(NAMED_DIFFICULTIES[difficulty_name]), probability)
            for difficulty_name, probability in by_difficulty.items()
        )
        play.widgets += [
            Chances(f"{title}: {pool}", rows, ((f"{subject}against Moderate", by_difficulty["Moderate"]),)),
            Chances(f"With {label}: {improved_pool}", tuple(comparisons)),
        ]
        return result | {
            "next": {label: dict(zip(NAMED_DIFFICULTIES, (probability for _, probability in comparisons), strict=True))}
        }
    baseline = compute_probability(pool, check.vs)
    comparisons = [
        _build_comparison_row(pool, variant_pool, check.vs, label) for label, variant_pool in variant_pools.items()
    ]
    heading = f"{title} against {format_difficulty(check.vs)}: {pool}"
    headline = ((actor.name if is_bulk else f"to succeed, with {pool}", _convert_to_float(baseline)),)
    play.widgets.append(Chances(heading, (("Success", _convert_to_float(baseline)), *comparisons), headline))
    by_variant = dict(zip(variant_pools, (probability for _, probability in comparisons), strict=True))
    return result | {"success": _convert_to_float(baseline), "exact": str(baseline), "next": by_variant}


def _build_comparison_row(pool: DicePool, variant_pool: DicePool, difficulty: int, label: str) -> tuple[str, float]:
    """Return the widget row of `variant_pool` against `difficulty`, with its difference from `pool` after `label`."""
    probability = compute_probability(variant_pool, difficulty)
    delta = probability - compute_probability(pool, difficulty)
    return f"{label}: {f'{float(delta):+.1%}' if delta else 'no change'}", _convert_to_float(probability)


@cache
def _compute_distribution(count: int, sides: int, keep: str) -> Die[int]:
    """Return the distribution of the total of `count` dice with `sides` sides, of which `keep` selects those summed."""
    import icepool

    die = icepool.d(sides)
    if keep != "all":
        return die.highest(count) if keep == "better" else die.lowest(count)
    # Recurse on `count - 1`, whose cached distribution the variants also need.
    return die if count == 1 else _compute_distribution(count - 1, sides, keep) + die
