"""Exact probabilities for a roll, and the increase that each further point of Boost gives."""

from fractions import Fraction
from functools import lru_cache
from typing import Any

from gloaming.rulesets.lens.attempt import Attempt, find_boost_violation, format_dice, parse_target
from gloaming.rulesets.lens.payment import format_strain_warning, pay_cost, split_cost
from gloaming.rulesets.lens.roll import RollArguments
from gloaming.rulesets.lens.roll_result import OUTCOMES, format_target
from gloaming.rulesets.lens.rules import BOOST
from gloaming.rulesets.lens.sheet import Character, Lens
from gloaming.sdk import Chances, Query, Text, Usage, select, validate_odds_access


class Odds(RollArguments, Query, frozen=True, tag="odds"):
    """See the exact chances of a Challenge or a Save, before any tweak, and what more Boost would add."""

    usage = Usage("who pool", "odds mira body --vs 4 --save", access="anyone")

    def resolve(self, play: Lens) -> None:
        """Set the query's value and widgets: detailed odds for one actor, or a success bar each for several."""
        actors, target = select(play, self.who), parse_target(self.vs)
        if len(actors) == 1:
            self._report_detailed_odds(play, actors[0], target)
        elif actors:
            odds_by_name = {
                actor.name: self._compute_odds(play, actor, self._validate_attempt(play, actor), target, self.boost)
                for actor in actors
            }
            play.value = {"vs": target, "each": odds_by_name}
            rows = tuple((f"{name}: {_format_odds(odds)}", odds["success"]) for name, odds in odds_by_name.items())
            headline = tuple((name, odds["success"]) for name, odds in odds_by_name.items())
            play.widgets.append(Chances(f"Success or Triumph against {format_target(target)}", rows, headline))

    def _validate_attempt(self, play: Lens, actor: Character) -> Attempt:
        """Return the attempt of `actor`. Raise CommandRefusedError if its odds are secret or `roll` would refuse it."""
        validate_odds_access(play, actor, f"Only the GM may see {actor.name}'s odds.")
        attempt = self.build_attempt(play, actor)
        with play.discard_changes():
            pay_cost(play, actor, attempt.pool, self.boost, BOOST, self.luck, self.void)
        return attempt

    def _report_detailed_odds(self, play: Lens, actor: Character, target: int) -> None:
        """Report each outcome's probability for `actor` against `target`, and the odds at each higher Boost."""
        attempt = self._validate_attempt(play, actor)
        requested_odds = self._compute_odds(play, actor, attempt, target, self.boost)
        higher_boost_odds = [
            self._compute_odds(play, actor, attempt, target, boost)
            for boost in range(self.boost + 1, attempt.max_boost + 1)
            if attempt.compute_dice(boost) != attempt.compute_dice(boost - 1)
            and not find_boost_violation(play, actor, attempt, boost)
        ]
        play.value = requested_odds | {"vs": target, "further": higher_boost_odds}

        heading = f"{attempt.title} against {format_target(target)}: {_format_odds(requested_odds)}"
        play.widgets.append(
            Chances(
                heading,
                tuple((name.capitalize(), probability) for name, probability in requested_odds["outcomes"].items()),
                ((f"to succeed, with {_format_odds(requested_odds)}", requested_odds["success"]),),
            )
        )
        play.widgets += map(Text, attempt.describe_tier_shifts(self.boost))
        if higher_boost_odds:
            rows = [
                (f"Boost {odds['boost']}: {_format_odds(odds, requested_odds)}", odds["success"])
                for odds in (requested_odds, *higher_boost_odds)
            ]
            play.widgets.append(Chances("Success or Triumph, with more Boost", tuple(rows)))
        else:
            violation = find_boost_violation(play, actor, attempt, self.boost + 1)
            play.widgets.append(Text(violation.message if violation else "More Boost would change no die."))

    def _compute_odds(self, play: Lens, actor: Character, attempt: Attempt, target: int, boost: int) -> dict[str, Any]:
        """Return the dice, probabilities and strain warning of `attempt` by `actor` against `target` with `boost`.

        Points of `boost` that `luck` and `void` do not cover are charged to the roll's own pool.
        """
        dice = attempt.compute_dice(boost)
        probabilities = _compute_outcome_probabilities(dice, target)
        return {
            "boost": boost,
            "dice": format_dice(dice),
            "outcomes": dict(zip(OUTCOMES, map(float, probabilities), strict=True)),
            "success": float(sum(probabilities[2:])),
            "danger": format_strain_warning(play, actor, split_cost(attempt.pool, boost, self.luck, self.void)),
        }


@lru_cache(maxsize=256)
def _compute_outcome_probabilities(dice: tuple[int, ...], target: int) -> tuple[Fraction, ...]:
    """Return the probability of each of OUTCOMES, from botch to triumph, for `dice` against `target`."""
    import icepool  # Deferred: the import is slow, and only `odds` needs it.

    effort = icepool.map(lambda *faces: sum(face >= target for face in faces), *map(icepool.d, dice))
    return tuple(effort.probability(count) for count in range(len(OUTCOMES)))


def _format_odds(odds: dict[str, Any], baseline: dict[str, Any] | None = None) -> str:
    """Return the dice of `odds` as text, with its strain warning and its gain in success over `baseline`."""
    gain = f"{odds['success'] - baseline['success']:+.1%}" if baseline and baseline is not odds else ""
    remarks = "; ".join(filter(None, (gain, odds["danger"])))
    return f"{odds['dice']} ({remarks})" if remarks else str(odds["dice"])
