"""The actor and house rule types of Pairs."""

from typing import Annotated, Literal

from msgspec import Meta, field

from gloaming.rulesets.pairs.attributes import ATTRIBUTES, DEFAULT_SCORE, PAIRS, Attribute, Score, parse_adjustment
from gloaming.sdk import (
    Actor,
    House,
    InvalidSettingError,
    Key,
    Name,
    Play,
    Signed,
    about,
    build_unknown_error,
    normalize_condition_name,
)

#: An advantage count, cost or bonus. The upper bound limits the time to compute the odds of the largest pool.
SmallCount = Annotated[int, Meta(ge=0, le=100)]

_RESERVED_FIELDS = (*ATTRIBUTES, "name", "npc", "seen", "groups", "load", "action-bonus", "body-type")


class Character(Actor, frozen=True, kw_only=True):
    """A character of the attribute-pair game. Its Aspects follow from its scores."""

    scores: Annotated[dict[Attribute, Score], about("The six attribute scores, with the Body Type counted in.")] = (
        field(default_factory=lambda: dict.fromkeys(ATTRIBUTES, DEFAULT_SCORE))
    )
    body_type: Annotated[Name | None, about("The Body Type chosen at creation, if any.")] = None
    load: Annotated[Signed, about("The Action Load of this turn.")] = 0
    action_bonus: Annotated[SmallCount, about("The Action Point Bonus.")] = 1


class HouseRules(House, frozen=True):
    """The attribute-pair game's house rules."""

    dice: Annotated[Literal["d4", "d20"], about("d4 for pools, or d20 for one die and a modifier.")] = "d4"
    aspects: Annotated[dict[str, Name], about("Your own names for Aspects: `house aspects.agility Grace`.")] = {}
    body_types: Annotated[dict[Key, Name], about('Further Body Types: `house body_types.lanky "+DEX -CHA"`.')] = {}

    def __post_init__(self) -> None:
        """Raise InvalidSettingError for an invalid or duplicate name in `aspects`, or a malformed Body Type."""
        used_names = {*PAIRS, *_RESERVED_FIELDS}
        for aspect, name in self.aspects.items():
            key, field_name = f"house.aspects.{aspect}", normalize_condition_name(name)
            if aspect not in PAIRS:
                raise InvalidSettingError(key, build_unknown_error(aspect, "Aspect", list(PAIRS)).message)
            if not (name.isprintable() and name[0].isalpha()) or "+" in name:
                raise InvalidSettingError(
                    key, f"an Aspect's name is one line that starts with a letter and has no +: {name!r}"
                )
            if field_name in used_names and field_name != aspect:
                raise InvalidSettingError(key, f"{name} is already the name of an Aspect or a field. Choose another")
            used_names.add(field_name)
        for name, adjustment in self.body_types.items():
            if not parse_adjustment(adjustment):
                reason = f'a Body Type raises one attribute and lowers another, like "+DEX -CHA", not {adjustment!r}'
                raise InvalidSettingError(f"house.body_types.{name}", reason)


type Pairs = Play[Character, HouseRules]
