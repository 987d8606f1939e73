"""Exact probabilities for a roll, and the increase that each invoke gives."""

from collections.abc import Callable
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Any

from gloaming.rulesets.carrington.concession import validate_in_scene
from gloaming.rulesets.carrington.ladder import RANKS, Tally, compute_initial_tally, parse_rank
from gloaming.rulesets.carrington.roll import (
    UNTRAINED,
    AbilityRoll,
    Compelled,
    Difficulty,
    InConflict,
    find_ability,
    format_ability,
    format_outcome,
    list_invocable_aspects,
    should_apply_free_bonus,
)
from gloaming.rulesets.carrington.rules import OPEN_ROLL
from gloaming.rulesets.carrington.sheet import Carrington, Character
from gloaming.sdk import (
    BoundedText,
    Chances,
    Query,
    Text,
    Usage,
    Who,
    about,
    find_roll,
    format_count,
    list_faces,
    select_one_actor,
    validate_odds_access,
)

if TYPE_CHECKING:
    from icepool import Die

MAX_INVOKES = 5


class Odds(Query, frozen=True, tag="odds"):
    """See the exact chances of a roll, and what each invoke would add.

    With no ability, see what invoking would do for the character's open roll.
    """

    usage = Usage("who ability", "odds edith charm --vs good", access="anyone")

    who: Who
    ability: Annotated[BoundedText, about("The ability to roll. Without one, the open roll.")] = ""
    vs: Difficulty = ""
    compelled: Compelled = False
    conflict: InConflict = False

    def resolve(self, play: Carrington) -> None:
        """Set the query's value and widgets to the probabilities before and after each affordable invoke."""
        actor = select_one_actor(play, self.who)
        validate_odds_access(play, actor)
        validate_in_scene(play, actor)
        title, distribution = (
            self._build_next_distribution(play, actor) if self.ability else self._build_open_distribution(play, actor)
        )
        max_invoke_count = min(len(list_invocable_aspects(actor)), actor.meters["boxes"].value, MAX_INVOKES)
        stages = [_compute_probabilities(distribution)]
        for _ in range(max_invoke_count):
            previous_distribution, distribution = (
                distribution,
                _apply_house_bonus(play, distribution, Tally.apply_invoke),
            )
            if distribution.equals(previous_distribution, simplify=True):
                break
            stages.append(_compute_probabilities(distribution))
        invokes = [
            stage | {"adds": stage["success"] - previous_stage["success"]} for previous_stage, stage in pairwise(stages)
        ]
        play.value = stages[0] | {"invokes": invokes}
        if self.ability:
            play.widgets.append(_build_rank_chart(title, stages[0]))
        elif invokes:
            play.widgets.append(_build_rank_chart(f"{title}. After an invoke", invokes[0]))
        else:
            play.widgets.append(Text(f"{title}."))
        play.widgets.append(_build_success_chart(stages[0], invokes, is_open_roll=not self.ability))
        if not invokes:
            play.widgets.append(Text("An invoke would change nothing." if max_invoke_count else "No invoke is left."))

    def _build_next_distribution(self, play: Carrington, actor: Character) -> tuple[str, Die[Tally]]:
        """Return the title and the tally distribution of the roll of `ability` that `actor` would make."""
        import icepool  # Deferred: the import is slow, and only `odds` needs it.

        ability, difficulty = find_ability(play, actor, self.ability), parse_rank(self.vs or "fair")
        rank = actor.abilities.get(ability)
        dice = [icepool.Die(list_faces("F"))] * 4 if play.house.dice == "4df" else [icepool.d6] * 2
        distribution: Die[Tally] = icepool.map(
            lambda *faces: compute_initial_tally(faces, rank or UNTRAINED, difficulty), *dice, star=False
        )
        title = f"{actor.name}: {format_ability(ability, rank)} against {difficulty.capitalize()}"
        if should_apply_free_bonus(play, actor, self.compelled):
            return f"{title}, with the Compel's bonus", _apply_house_bonus(play, distribution, Tally.apply_bonus)
        if actor.owed_failures:
            return f"{title}, failed by a minor compel", distribution.map(Tally.apply_failure, star=False)
        return title, distribution

    def _build_open_distribution(self, play: Carrington, actor: Character) -> tuple[str, Die[Tally]]:
        """Return the title and the single-outcome distribution of the open roll of `actor`.

        Raise CommandRefusedError if there is no open roll, or if `vs` or `compelled` is set.
        """
        import icepool

        roll = find_roll(play, actor, AbilityRoll)
        if roll is None or self.vs or self.compelled:
            raise OPEN_ROLL.broken(f"Name the ability that {actor.name} would roll.")
        title = f"{actor.name}'s open {roll.ability.capitalize()} roll is {format_outcome(roll.compute_tally())}"
        return title, icepool.Die([roll.compute_tally()])


def _apply_house_bonus(
    play: Carrington, distribution: Die[Tally], apply_bonus: Callable[[Tally, int], Tally]
) -> Die[Tally]:
    """Return `distribution` after `apply_bonus` adds the house rule's bonus, a d6 or a constant, to each tally."""
    import icepool

    bonus = play.house.bonus
    return icepool.map(apply_bonus, distribution, icepool.d6 if bonus == "1d6" else bonus, star=False)


def _compute_probabilities(distribution: Die[Tally]) -> dict[str, Any]:
    """Return the probability of success and of each rank in `distribution`."""
    ranks, success = distribution.map(lambda tally: tally.rank), distribution.map(lambda tally: tally.success)
    by_rank = {rank: float(ranks.probability(rank)) for rank in RANKS}
    return {"success": float(success.probability(True)), "ranks": by_rank}


def _build_rank_chart(title: str, stage: dict[str, Any]) -> Chances:
    """Return a chart named `title` of the ranks that are possible in `stage`, highest first."""
    ranks = reversed(stage["ranks"].items())
    return Chances(title, tuple((rank.capitalize(), probability) for rank, probability in ranks if probability))


def _build_success_chart(base_stage: dict[str, Any], invokes: list[dict[str, Any]], *, is_open_roll: bool) -> Chances:
    """Return a chart of the success probability in `base_stage` and after each of `invokes`.

    After the first invoke, it omits those that follow the maximum probability. If `is_open_roll`, the headline
    is the chance after one invoke.
    """
    rows = [("No invoke", base_stage["success"])]
    for invoke_count, stage in enumerate(invokes, 1):
        if invoke_count == 1 or rows[-1][1] < invokes[-1]["success"]:
            rows.append((f"{format_count(invoke_count, 'invoke')} (+{stage['adds']:.1%})", stage["success"]))
    headline: tuple[tuple[str, float], ...]
    if is_open_roll and invokes:
        headline = ("to succeed with this invoke", invokes[0]["success"]), ("without it", base_stage["success"])
    else:
        headline = (
            ("to succeed", base_stage["success"]),
            *(("with an invoke", stage["success"]) for stage in invokes[:1]),
        )
    return Chances("Success: Fair or better", tuple(rows), headline)
