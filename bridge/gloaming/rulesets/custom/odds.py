"""The `odds` query: the exact chances of a roll."""

from typing import Any

from gloaming.rulesets.custom.distribution import Distribution, compute_distribution
from gloaming.rulesets.custom.formula import Formula
from gloaming.rulesets.custom.roll import RollArguments, format_target, sum_amounts
from gloaming.rulesets.custom.sheet import Character, Custom
from gloaming.sdk import CAST, Chances, Query, Usage, convert_probability, select, validate_odds_access

#: Without a difficulty, the chances of reaching at most this many totals are shown.
MAX_ROW_COUNT = 12
#: If there are more totals than rows, those that are reached or missed less often than 1 in this many are left out.
RARE_ODDS = 200


class Odds(RollArguments, Query, frozen=True, tag="odds"):
    """See the exact chances of a roll. It takes the arguments of `roll`."""

    usage = Usage("who dice", "odds ana attack --vs 12", access="anyone")

    def resolve(self, play: Custom) -> None:
        """Add a probability widget and a result for each actor that `who` selects."""
        formula, actors = self.resolve_formula(play), select(play, self.who)
        for actor in actors:
            validate_odds_access(play, actor, f"Only the GM knows {actor.name}'s chances.", CAST)
        play.value = [self._report_odds(play, actor, formula, is_bulk=len(actors) > 1) for actor in actors] or None

    def _report_odds(self, play: Custom, actor: Character, formula: Formula, *, is_bulk: bool) -> dict[str, Any]:
        """Add the widget of `formula` for `actor` to `play`, and return the same data as a dict."""
        dice = compute_distribution(formula.expression.dice)
        modifier = sum_amounts(self.list_modifiers(play, actor, formula))
        totals = Distribution(dice.lowest + modifier, dice.tail_counts)
        mean = float(totals.compute_mean())
        suffix = f"{self.mod:+}" if self.mod and not formula.target else ""
        heading = f"{actor.name}'s {formula.label or 'roll'}: {formula.text}{suffix}"
        result = {"who": actor.name, "dice": formula.text, "vs": self.vs, "mean": mean}
        if target_terms := self.list_target_terms(play, actor, formula):
            result["under"] = target = sum_amounts(target_terms)
            probability, next_probability = (1 - totals.compute_probability(target + step) for step in (1, 2))
            against = format_target(target_terms)
        elif self.vs is not None:
            probability, next_probability = (totals.compute_probability(self.vs - step) for step in (0, 1))
            against = str(self.vs)
        else:
            chances = {total: convert_probability(totals.compute_probability(total)) for total in _list_rows(totals)}
            rows = tuple((f"{total} or more", chance) for total, chance in chances.items())
            label, chance = rows[len(rows) // 2]
            headline = ((f"{actor.name}, {label}" if is_bulk else f"for {label}", chance),)
            play.widgets.append(Chances(f"{heading}, {round(mean, 2):g} on average", rows, headline))
            return result | {"at_least": {str(total): chance for total, chance in chances.items()}}
        success = convert_probability(probability)
        rows = (("Success", success), ("With +1", convert_probability(next_probability)))
        headline = ((actor.name if is_bulk else "to succeed", success),)
        play.widgets.append(Chances(f"{heading} against {against}", rows, headline))
        return result | {"success": success, "exact": str(probability)}


def _list_rows(totals: Distribution) -> range:
    """Return at most MAX_ROW_COUNT evenly spaced totals of `totals`, in ascending order."""
    outcome_count = totals.tail_counts[0]
    indexes = [
        index
        for index, count in enumerate(totals.tail_counts)
        if len(totals.tail_counts) <= MAX_ROW_COUNT or min(count, outcome_count - count) * RARE_ODDS >= outcome_count
    ] or [0, len(totals.tail_counts) - 1]
    first, last = totals.lowest + indexes[0], totals.lowest + indexes[-1]
    return range(first, last + 1, (last - first) // MAX_ROW_COUNT + 1)
