"""The `odds` query: the exact probabilities of a roll, and the effect of further invokes or advantage."""

from collections import Counter
from functools import cache

from msgspec.structs import replace

from gloaming.rulesets.daggerheart.aspects import list_sheet_aspects
from gloaming.rulesets.daggerheart.duality import (
    DualitySide,
    RollSetup,
    format_outcome,
    get_duality_side,
    get_npc_side,
    is_success,
)
from gloaming.rulesets.daggerheart.roll import RollArguments
from gloaming.rulesets.daggerheart.sheet import Daggerheart, find_character
from gloaming.sdk import (
    Chances,
    Query,
    Text,
    Usage,
    select_one_actor,
    validate_odds_access,
)

#: Used if the roll has no Difficulty that the principal may read.
SAMPLE_DIFFICULTIES = (10, 15, 20, 25)
AVERAGE_DIFFICULTY = 15


class Odds(RollArguments, Query, frozen=True, tag="odds"):
    """See the exact chances of a roll, and what the next invoke or advantage would add. Nothing is spent."""

    usage = Usage("who", "odds ana --vs 14 --mod 2", access="owner", gm_fields="gm_invoke")

    def resolve(self, play: Daggerheart) -> None:
        """Report the probabilities of the roll. The payments that its arguments require are rolled back."""
        with play.discard_changes():
            actor = select_one_actor(play, self.who)
            validate_odds_access(play, actor, "Only the GM sees an NPC's odds.")
            setup = self.prepare_roll(play, actor)
        difficulty = setup.difficulty
        # The probability of success would disclose a secret Difficulty.
        visible_difficulty = (
            difficulty.total if difficulty and (play.principal.secrets or not difficulty.secret) else None
        )
        outcomes = _compute_outcomes(setup, visible_difficulty)
        play.value = {"difficulty": visible_difficulty, "success": None, "outcomes": outcomes, "next": {}, "ladder": {}}
        if outcomes:
            rows = tuple((name[0].upper() + name[1:], probability) for name, probability in outcomes.items())
            play.widgets.append(Chances(f"How {actor.name}'s roll may fall", rows))
        if visible_difficulty is None:
            self._report_sample_difficulties(play, setup)
        else:
            self._report_known_difficulty(play, setup, visible_difficulty)
        first_chart = play.widgets[0]
        assert isinstance(first_chart, Chances)
        play.widgets[0] = replace(first_chart, headline=self._build_headline(setup, visible_difficulty))

    def _build_headline(self, setup: RollSetup, difficulty: int | None) -> tuple[tuple[str, float], ...]:
        """Return the chance of `setup` against `difficulty` or an average one, with and without this `invoke`."""
        label = f"against Difficulty {AVERAGE_DIFFICULTY}" if difficulty is None else "to succeed"
        difficulty = AVERAGE_DIFFICULTY if difficulty is None else difficulty
        headline = ((label, _compute_success_probability(setup, difficulty)),)
        if not self.invoke:
            return headline
        added = sum(bonus.amount for bonus in setup.held.bonuses[-len(self.invoke) :])
        return *headline, (f"without the +{added}", _compute_success_probability(setup, difficulty, -added))

    def _report_known_difficulty(self, play: Daggerheart, setup: RollSetup, difficulty: int) -> None:
        """Add the success probability of `setup` and of each variant against `difficulty` to the result."""
        baseline = _compute_success_probability(setup, difficulty)
        variants = self._list_variants(play, setup)
        if not setup.actor.npc:
            variants["A GM invoke"] = -play.house.invoke_bonus, 0
        by_variant = {
            label: _compute_success_probability(setup, difficulty, *variant) for label, variant in variants.items()
        }
        rows = [(f"{label}: {probability - baseline:+.1%}", probability) for label, probability in by_variant.items()]
        play.value |= {"success": baseline, "next": by_variant}
        play.widgets.insert(0, Chances(f"Success against Difficulty {difficulty}", (("As it stands", baseline), *rows)))

    def _report_sample_difficulties(self, play: Daggerheart, setup: RollSetup) -> None:
        """Add the success probability of `setup` and of each variant against SAMPLE_DIFFICULTIES to the result."""
        for label, variant in {"As it stands": (0, 0), **self._list_variants(play, setup)}.items():
            by_difficulty = {
                f"Difficulty {difficulty}": _compute_success_probability(setup, difficulty, *variant)
                for difficulty in SAMPLE_DIFFICULTIES
            }
            play.value["ladder"][label] = by_difficulty
            play.widgets.append(Chances(label, tuple(by_difficulty.items())))
        target = find_character(play, setup.held.against)
        if not play.principal.secrets and (setup.difficulty or (target and target.npc)):
            play.widgets.append(Text("Only the GM knows this roll's Difficulty."))

    def _list_variants(self, play: Daggerheart, setup: RollSetup) -> dict[str, tuple[int, int]]:
        """Return the possible additions to `setup`, as (bonus, sources of advantage) by label."""
        invoke_bonus = play.house.invoke_bonus
        invoked_keys = {bonus.key for bonus in (*setup.held.bonuses, *setup.held.raises)}
        variants = {
            f"One more invoke (+{invoke_bonus})": (invoke_bonus, 0),
            f"Two more invokes (+{2 * invoke_bonus})": (2 * invoke_bonus, 0),
        }
        for aspect in list_sheet_aspects(play, setup.actor):
            if aspect.bonus and aspect.bonus != invoke_bonus and aspect.key not in invoked_keys:
                variants[f"{aspect.text} (+{aspect.bonus})"] = aspect.bonus, 0
        if not self.advantage and setup.net_advantage in (-1, 0):
            variants["Advantage"] = 0, 1
        return variants


def _compute_outcomes(setup: RollSetup, difficulty: int | None) -> dict[str, float]:
    """Return the probability of each possible outcome of `setup` against `difficulty`, best outcome first."""
    weights: Counter[str] = Counter()
    sides: tuple[DualitySide, ...] = ("critical", "none") if setup.actor.npc else ("critical", "hope", "fear")
    order = [format_outcome(side, success) for success in (True, False, None) for side in sides]
    results = _list_weighted_results(setup, difficulty)
    total_weight = sum(weight for _, _, weight in results)
    for side, success, weight in results:
        weights[format_outcome(side, success)] += weight
    return {name: weights[name] / total_weight for name in order if name and weights[name]}


def _compute_success_probability(setup: RollSetup, difficulty: int, bonus: int = 0, extra_advantage: int = 0) -> float:
    """Return the probability that `setup` succeeds against `difficulty`, with `bonus` and `extra_advantage` added."""
    results = _list_weighted_results(setup, difficulty, bonus, extra_advantage)
    return sum(weight for _, success, weight in results if success) / sum(weight for _, _, weight in results)


def _list_weighted_results(
    setup: RollSetup, difficulty: int | None, bonus: int = 0, extra_advantage: int = 0
) -> list[tuple[DualitySide, bool | None, int]]:
    """Return (side, success, weight) for each total and side of `setup`, with `bonus` and `extra_advantage` added."""
    bonus += sum(modifier.amount for modifier in setup.list_all_modifiers())
    distribution = _compute_distribution(setup.actor.npc, max(-1, min(1, setup.net_advantage + extra_advantage)))
    return [
        (side, is_success(total + bonus, side, difficulty), weight) for (total, side), weight in distribution.items()
    ]


@cache
def _compute_distribution(is_npc: bool, net_advantage: int) -> dict[tuple[int, DualitySide], int]:
    """Return the count of dice combinations for each (total, side), for a `net_advantage` of -1, 0 or 1."""
    import icepool  # Slow to import, and only this query needs it.

    if is_npc:
        d20 = icepool.d20.highest(2) if net_advantage > 0 else icepool.d20.lowest(2) if net_advantage else icepool.d20
        return {(face, get_npc_side(face)): weight for face, weight in d20.items()}
    distribution: icepool.Die[tuple[int, DualitySide]] = icepool.map(
        lambda hope, fear, d6: (hope + fear + d6 * net_advantage, get_duality_side(hope, fear)),
        icepool.d12,
        icepool.d12,
        icepool.d6,
    )
    return dict(distribution.items())
