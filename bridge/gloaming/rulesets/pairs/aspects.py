"""The values and display names of Aspects, and the parsing of user input into an Aspect."""

import re

from gloaming.rulesets.pairs.attributes import ATTRIBUTES, PAIRS, format_pair
from gloaming.rulesets.pairs.rules import ASPECT
from gloaming.rulesets.pairs.sheet import Character, HouseRules
from gloaming.sdk import format_list, match_name, normalize_condition_name, normalize_name

_ASPECT_BY_PAIR = {"+".join(order): aspect for aspect, pair in PAIRS.items() for order in (pair, pair[::-1])}
_FULL_ATTRIBUTE_NAME = re.compile("strength|dexterity|constitution|intelligence|wisdom|charisma")


def compute_value(actor: Character, aspect: str) -> int:
    """Return the value of `aspect` for `actor`: half the sum of its two scores less 20, rounded up."""
    first, second = PAIRS[aspect]
    # Adding 1 before the floor division rounds up.
    return (actor.scores[first] + actor.scores[second] - 20 + 1) // 2


def compute_modifier(actor: Character, aspect: str) -> int:
    """Return the d20 variant's modifier of `aspect` for `actor`: the mean of two attribute modifiers, rounded down."""
    return sum((actor.scores[attribute] - 10) // 2 for attribute in PAIRS[aspect]) // 2


def compute_rating(house: HouseRules, actor: Character, aspect: str) -> int:
    """Return the number on the sheet of `actor` for `aspect`: its modifier or value, as `house.dice` selects."""
    return compute_modifier(actor, aspect) if house.dice == "d20" else compute_value(actor, aspect)


def get_aspect_name(house: HouseRules, aspect: str) -> str:
    """Return the display name of `aspect`: its name in `house.aspects`, or else its standard name."""
    return house.aspects.get(aspect) or aspect.capitalize()


def get_aspect_fields(house: HouseRules, actor: Character) -> dict[str, int]:
    """Return the rating of every Aspect of `actor`, by its field name under `house`."""
    return {
        normalize_condition_name(house.aspects[aspect]) if aspect in house.aspects else aspect: compute_rating(
            house, actor, aspect
        )
        for aspect in PAIRS
    }


def find_standard_aspect(name: str) -> str | None:
    """Return the Aspect whose standard name or attribute pair is `name`, or None. House rules change neither."""
    return name if name in PAIRS else _ASPECT_BY_PAIR.get(name.replace(" ", ""))


def find_aspect(house: HouseRules, user_input: str) -> str:
    """Return the standard name of the Aspect that `user_input` identifies, by any name or by its attribute pair.

    Raises:
        CommandRefusedError: If `user_input` is a single attribute or an invalid pair, or does not match exactly one
            Aspect.
    """
    normalized = _FULL_ATTRIBUTE_NAME.sub(lambda attribute: attribute[0][:3], normalize_name(user_input))
    renamed = {normalize_condition_name(name): aspect for aspect, name in house.aspects.items()}
    if aspect := renamed.get(normalize_condition_name(user_input)) or find_standard_aspect(normalized):
        return aspect
    # Otherwise `con` would match as a prefix of Control, whose pair does not include CON.
    if normalized in ATTRIBUTES:
        choices = [
            f"{get_aspect_name(house, candidate)} ({format_pair(candidate)})"
            for candidate, pair in PAIRS.items()
            if normalized in pair
        ]
        raise ASPECT.broken(
            f"{normalized.upper()} is one attribute, and a roll takes a pair: {format_list(choices, 'or')}."
        )
    if "+" in normalized:
        attribute_list = format_list([attribute.upper() for attribute in ATTRIBUTES])
        raise ASPECT.broken(f"{user_input!r} is not a pair. Join two different ones of {attribute_list}, like str+cha.")
    names = {get_aspect_name(house, aspect): aspect for aspect in PAIRS}
    return names[match_name(user_input, names, "Aspect")]
