"""The Experiences, Difficulty and maximums that the Foundryborne system derives from an actor's source data.

The order is the system's: defaults, level-ups, initial effects, scars and the companion, and then final effects.
"""

import operator
import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from gloaming.engine.text.value_parsing import normalize_number
from gloaming.engine.validation_issue import ValidationError, ValidationIssue
from gloaming.foundry.systems.active_effects import Effect, apply_effects, list_effects
from gloaming.foundry.systems.formulas import evaluate_formula
from gloaming.foundry.systems.source_data import ActorData, get_path, list_members, replace_path

SYSTEM_ID = "daggerheart"

_STRESS, _HOPE = "system.resources.stress.max", "system.resources.hope.max"
_DIFFICULTY, _SCARS, _LEVEL = "system.difficulty", "system.scars", "system.levelData.level.current"
#: By actor type, the numbers that it has, each with the value that stands for null.
_DEFAULTS: dict[str, dict[str, int]] = {
    "character": {_STRESS: 6, _SCARS: 0},
    "companion": {_STRESS: 3},
    "adversary": {_STRESS: 0, _DIFFICULTY: 0},
    "environment": {_DIFFICULTY: 0},
    "npc": {_DIFFICULTY: 0},
}
#: The `featureState` of a subclass from which each of its features is available.
_SUBCLASS_STATES = {"foundation": 1, "specialization": 2, "mastery": 3}
#: The first level of each tier.
_TIER_LEVELS = (1, 2, 5, 8)
#: The paths whose prepared value is their stored value, so that a formula can refer to them.
_STORED_PATH_PATTERN = re.compile(r"resources\.(hitPoints|stress|hope)\.value|scars|tier|levelData\.level\.current")
_COMPARATORS: dict[str, Callable[[Any, Any], bool]] = {
    "less": operator.lt,
    "lessEquals": operator.le,
    "equals": operator.eq,
    "greaterEquals": operator.ge,
    "greater": operator.gt,
    "truthy": lambda value, _: bool(value),
    "falsy": lambda value, _: not value,
}


def prepare_actor(data: ActorData, max_hope: int, actors_by_id: Mapping[str, ActorData]) -> tuple[ActorData, list[str]]:
    """Return `data` with derived values in place of stored ones, and a note for each input that was unavailable.

    Args:
        data: The actor's source data.
        max_hope: The cap on Hope, which the system takes from a world setting instead of the actor.
        actors_by_id: The actors among which to find a character's companion.

    Raises:
        ValidationError: If a stored number has another type.
    """
    numbers, notes = _read_base_numbers(data), list[str]()
    if is_character := data.get("type") == "character":
        numbers[_HOPE] = max_hope
    _apply_level_ups(data, numbers)
    effects = [
        effect
        for effect in list_effects(data)
        if any(path in numbers for path, _ in effect.iterate_changes()) and _is_active(data, effect, notes)
    ]
    resolve_reference = partial(_resolve_reference, data)
    unevaluated_names = apply_effects(numbers, effects, "initial", resolve_reference)
    if is_character:
        numbers[_HOPE] += _count_companion_hope(data, actors_by_id, notes) - numbers[_SCARS]
    unevaluated_names += apply_effects(numbers, effects, "final", resolve_reference)
    for path, number in numbers.items():
        data = replace_path(data, path, max(0, number))
    return data, notes + [f"the effect {name}" for name in unevaluated_names]


def list_questions(data: ActorData) -> list[str]:
    """Return the questions of the classes of `data`, which the system copies into the character's biography."""
    classes = [item for item in list_members(data.get("items")) if item.get("type") == "class"]
    lists = [get_path(item, f"system.{key}") for item in classes for key in ("backgroundQuestions", "connections")]
    return [str(question) for questions in lists if isinstance(questions, list) for question in questions if question]


def _read_integer(data: Any, path: str, default: int) -> int:
    if (value := get_path(data, path)) in (None, ""):
        return default
    try:
        return int(normalize_number(str(value).strip()))
    except ValueError:
        raise ValidationError(ValidationIssue(path, f"It is a whole number, not {str(value)[:40]!r}.")) from None


def _read_base_numbers(data: ActorData) -> dict[str, int]:
    """Return the stored numbers of `data` by path, with the defaults of its type."""
    actor_type = str(data.get("type"))
    # In version 1.2, scars are objects keyed by id.
    if isinstance(scars := get_path(data, _SCARS), dict | list):
        data = replace_path(data, _SCARS, len(scars))
    numbers = {path: _read_integer(data, path, default) for path, default in _DEFAULTS.get(actor_type, {}).items()}
    if actor_type == "environment" and "difficulty" not in data["system"]:
        numbers[_DIFFICULTY] = 11
    experiences = get_path(data, "system.experiences")
    for key, experience in experiences.items() if isinstance(experiences, dict) else ():
        if isinstance(experience, dict) and "." not in key:
            path = f"system.experiences.{key}.value"
            numbers[path] = _read_integer(data, path, 1 if actor_type == "adversary" else 2)
    return numbers


def _iterate_selections(data: ActorData, selection_type: str) -> Iterator[tuple[int, Any]]:
    """Yield the amount and the `data` of each level-up selection of `selection_type` that the actor has made."""
    for level in list_members(get_path(data, "system.levelData.levelups")):
        for selection in list_members(level.get("selections")):
            if selection.get("type") == selection_type:
                yield _read_integer(selection, "value", 0), selection.get("data")


def _apply_level_ups(data: ActorData, numbers: dict[str, int]) -> None:
    if _STRESS in numbers:
        numbers[_STRESS] += sum(amount for amount, _ in _iterate_selections(data, "stress"))
    for amount, keys in _iterate_selections(data, "experience"):
        if data.get("type") == "companion":
            paths = [path for path in numbers if path.startswith("system.experiences.")]
        else:
            paths = [f"system.experiences.{key}.value" for key in keys] if isinstance(keys, list) else []
        for path in paths:
            if path in numbers:
                numbers[path] += amount


def _count_companion_hope(data: ActorData, actors_by_id: Mapping[str, ActorData], notes: list[str]) -> int:
    """Return the Hope slots from the level-ups of the companion of `data`. Add to `notes` if it is missing."""
    if not (uuid := get_path(data, "system.companion")):
        return 0
    if (companion := actors_by_id.get(str(uuid).rpartition(".")[2])) is None:
        notes.append("any Hope slot from its companion, which is not in this import")
        return 0
    return sum(amount for amount, _ in _iterate_selections(companion, "hope"))


def _is_active(data: ActorData, effect: Effect, notes: list[str]) -> bool:
    """Return True if the system applies `effect` to `data`. Add to `notes` if that cannot be determined."""
    if effect.data.get("type") == "ephemeral" or not _is_item_available(data, effect.item):
        return False
    if not get_path(effect.data, "flags.daggerheart.attachmentSource") and _is_item_suppressed(data, effect.item):
        return False
    # The other types of conditional are tested only during a roll.
    results = [
        _test_comparison(data, effect, conditional)
        for conditional in list_members(get_path(effect.data, "system.conditionals"))
        if conditional.get("type") == "dataCompare" and conditional.get("key")
    ]
    if None in results and False not in results:
        notes.append(f"the effect {effect.name}")
    return all(results)


def _is_item_available(data: ActorData, item: dict[str, Any]) -> bool:
    """Return False if `item` is a feature of a subclass that the character `data` has not advanced far enough."""
    # Version 2.7 has these keys on the item itself, under other names.
    granter = get_path(item, "system.granter") or {
        "type": get_path(item, "system.originItemType"),
        "multiclass": get_path(item, "system.multiclassOrigin"),
        "identifier": get_path(item, "system.identifier"),
    }
    if data.get("type") != "character" or get_path(granter, "type") != "subclass":
        return True
    required_state = _SUBCLASS_STATES.get(str(granter.get("identifier")))
    return required_state is not None and any(
        subclass.get("type") == "subclass"
        and bool(get_path(subclass, "system.isMulticlass")) == bool(granter.get("multiclass"))
        and _read_integer(subclass, "system.featureState", 1) >= required_state
        for subclass in list_members(data.get("items"))
    )


def _is_item_suppressed(data: ActorData, item: dict[str, Any]) -> bool:
    """Return True if `item` is unequipped, or is a domain card in the vault or with too few cards of its domain."""
    if item.get("type") != "domainCard":
        return get_path(item, "system.equipped") is False
    if get_path(item, "system.inVault") and not get_path(item, "system.vaultActive"):
        return True
    card_count = sum(
        not get_path(other, "system.inVault") and get_path(other, "system.domain") == get_path(item, "system.domain")
        for other in list_members(data.get("items"))
    )
    return data.get("type") == "character" and card_count < _read_integer(item, "system.domainTouched", 0)


def _test_comparison(data: ActorData, effect: Effect, conditional: dict[str, Any]) -> bool | None:
    """Return the result of the `dataCompare` conditional of `effect`, or None if it depends on a derived value."""
    resolve_reference = partial(_resolve_reference, data, effect)
    compare = _COMPARATORS.get(str(conditional.get("comparator", "equals")))
    actual = evaluate_formula(f"@{conditional['key']}", resolve_reference)
    expected = evaluate_formula(conditional.get("value") or 0, resolve_reference)
    return None if compare is None or actual is None or expected is None else compare(actual, expected)


def _resolve_reference(data: ActorData, effect: Effect, reference: str) -> Any:
    """Return the value of `reference` in a formula of `effect`, or None if `data` does not store it."""
    scope, _, path = reference.partition("@")
    if scope:
        return get_path(effect.item, path) if scope.casefold() == "item." else None
    path = path.removeprefix("system.")
    if path == "stacks":
        return get_path(effect.data, "system.stacking.value")
    if data.get("type") == "character" and path in ("level", "tier"):
        level = _read_integer(data, _LEVEL, 1)
        return level if path == "level" else sum(level >= first_level for first_level in _TIER_LEVELS)
    return get_path(data, f"system.{path}") if _STORED_PATH_PATTERN.fullmatch(path) else None
