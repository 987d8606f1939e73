"""The dice pool of a check. `roll` and `odds` both derive it here, so they cannot disagree."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from gloaming.rulesets.pairs import aspects
from gloaming.rulesets.pairs.attributes import PAIRS
from gloaming.rulesets.pairs.sheet import Character, HouseRules, SmallCount
from gloaming.sdk import Modifier, Positive, format_count

type CheckKind = Literal["called", "attempt", "action"]


class Check(Struct, frozen=True, forbid_unknown_fields=True):
    """The parameters of a roll. `aspect` is the standard name."""

    # An open offer is stored in its actor's file, so the pattern rejects an edit that names an unknown Aspect.
    aspect: Annotated[str, Meta(pattern=f"^({'|'.join(PAIRS)})$")]
    vs: Positive | None = None
    advantage: SmallCount = 0
    disadvantage: SmallCount = 0
    kind: CheckKind = "called"
    cost: SmallCount = 0

    @property
    def with_advantages(self) -> str:
        """A sentence suffix such as " with 2 advantages and 1 disadvantage", or "" if there are neither."""
        counts = {"advantage": self.advantage, "disadvantage": self.disadvantage}
        phrase = " and ".join(format_count(count, word) for word, count in counts.items() if count)
        return phrase and f" with {phrase}"


class DicePool(Struct, frozen=True):
    """The dice and modifiers of one check. `keep` selects the dice that are summed."""

    count: int
    sides: int
    #: The derivation of `count`, or of the modifier in the d20 variant.
    note: str
    keep: Literal["all", "better", "worse"] = "all"
    modifiers: tuple[Modifier, ...] = ()

    @property
    def bonus(self) -> int:
        """The sum of `modifiers`."""
        return sum(modifier.amount for modifier in self.modifiers)

    def __str__(self) -> str:
        dice = f"{self.count}d{self.sides}" + (f"{self.bonus:+}" if self.bonus else "")
        return dice if self.keep == "all" else f"{dice}, keeping the {self.keep}"


def build_dice_pool(house: HouseRules, actor: Character, check: Check) -> DicePool:
    """Return the pool that `actor` rolls for `check`: d4s, or a d20 with modifiers, as `house.dice` selects."""
    name = aspects.get_aspect_name(house, check.aspect)
    scores = ", ".join(f"{attribute.upper()} {actor.scores[attribute]}" for attribute in PAIRS[check.aspect])
    load = max(actor.load, 0) if check.kind == "action" else 0
    net_advantage = check.advantage - check.disadvantage
    if house.dice == "d20":
        modifier = aspects.compute_modifier(actor, check.aspect)
        modifiers = (Modifier(name, modifier), *([Modifier("Load", -load)] if load else []))
        note = f"{name} {modifier:+} ({scores}){check.with_advantages}"
        return DicePool(
            2 if net_advantage else 1,
            20,
            note,
            "better" if net_advantage > 0 else "worse" if net_advantage else "all",
            modifiers,
        )
    value = aspects.compute_value(actor, check.aspect)
    count = value - load + net_advantage
    minimum_note = ", but never fewer than one" if count < 1 else ""
    terms = (("−", load, "Load"), ("+", check.advantage, "advantage"), ("−", check.disadvantage, "disadvantage"))
    changes = "".join(f" {sign} {amount} {source}" for sign, amount, source in terms if amount)
    return DicePool(max(count, 1), 4, f"Dice: {name} {value} ({scores}){changes}{minimum_note}")
