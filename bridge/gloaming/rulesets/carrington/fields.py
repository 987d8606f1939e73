"""The fields that `get` reads and `set` overrides."""

import re
from typing import get_args

from msgspec.structs import replace

from gloaming.rulesets.carrington.aspects import create_aspect, get_aspect_fields, index_aspects, replace_aspect
from gloaming.rulesets.carrington.ladder import parse_rank
from gloaming.rulesets.carrington.roll import UNTRAINED, normalize_ability_name
from gloaming.rulesets.carrington.sheet import CORE_KINDS, AspectKind, Carrington, Character, FreeBonus
from gloaming.sdk import OVERRIDE, Count, Value, match_name, normalize_name, override, read_flag, read_number

ABILITY_PREFIX = "ability."
FLAG_FIELDS = ("compelled", "conceded", "offered")
COUNT_FIELDS = ("minor-compels", "owed-failures")


class Set(override.Set, frozen=True):
    """Override one field, or train an ability. The value must be in range.

    `ability.NAME` takes a rank or `untrained`. An aspect is archetype, mystery, flaw, aspect.1 or aspect.2.
    """

    usage = replace(override.Set.usage, example="set edith ability.charm good")


def get_fields(actor: Character) -> dict[str, Value]:
    """Return the game's own fields of `actor` by name: aspects, flags, counts and trained abilities."""
    return {
        **get_aspect_fields(actor),
        "used": ",".join(field for field, aspect in index_aspects(actor.aspects).items() if aspect.used),
        **{field: getattr(actor, field.replace("-", "_")) for field in (*FLAG_FIELDS, "free-bonus", *COUNT_FIELDS)},
        **{ABILITY_PREFIX + name: rank for name, rank in actor.abilities.items()},
    }


def get_ability_field(actor: Character, field: str) -> Value | None:
    """Return the rank of `actor` in the ability that `field` names, or None if `field` is not an ability.

    An ability that is not on the sheet has the rank UNTRAINED.
    """
    if field.startswith(ABILITY_PREFIX):
        return actor.abilities.get(_get_ability_key(actor, field), UNTRAINED)
    return None


def set_field(play: Carrington, actor: Character, field: str, text: str) -> bool:
    """Parse `text` and assign it to `field` of `actor`. Return False if `field` is not one of the game's own."""
    if field in FLAG_FIELDS:
        play.change(actor, OVERRIDE, **{field: read_flag(text, field)})
    elif field in COUNT_FIELDS:
        play.change(actor, OVERRIDE, **{field.replace("-", "_"): read_number(text, field, Count)})
    elif field == "free-bonus":
        play.change(actor, OVERRIDE, free_bonus=match_name(text, get_args(FreeBonus.__value__), "state of the bonus"))
    elif field.startswith(ABILITY_PREFIX):
        _set_ability(play, actor, _get_ability_key(actor, field), text)
    elif field in CORE_KINDS or re.fullmatch(r"aspect\.\d+", field):
        _set_aspect(play, actor, field, text)
    else:
        return False
    return True


def _get_ability_key(actor: Character, field: str) -> str:
    """Return the key in the abilities of `actor` that `field` names. A stored key can have typographic variants."""
    name = normalize_ability_name(field.removeprefix(ABILITY_PREFIX))
    return next((key for key in actor.abilities if normalize_name(key) == name), name)


def _set_ability(play: Carrington, actor: Character, name: str, text: str) -> None:
    """Set the ability `name` of `actor` to the rank in `text`, or remove it if `text` is "untrained"."""
    if normalize_name(text) == "untrained":
        abilities = {other_name: rank for other_name, rank in actor.abilities.items() if other_name != name}
    else:
        abilities = actor.abilities | {name: parse_rank(text)}
    if abilities != actor.abilities:
        play.update(actor, abilities=abilities)
        before, after = actor.abilities.get(name, "untrained"), abilities.get(name, "untrained")
        play.emit_change(actor, ABILITY_PREFIX + name, before, after, OVERRIDE)


def _set_aspect(play: Carrington, actor: Character, field: str, text: str) -> None:
    """Set the aspect in the slot `field` of `actor` to `text`. Blank `text` clears the slot."""
    old_aspect = index_aspects(actor.aspects).get(field)
    kind: AspectKind = field if field in CORE_KINDS else "supporting"
    new_aspect = replace(create_aspect(kind, text), used=bool(old_aspect and old_aspect.used)) if text.strip() else None
    replace_aspect(play, actor, old_aspect, new_aspect, OVERRIDE)
