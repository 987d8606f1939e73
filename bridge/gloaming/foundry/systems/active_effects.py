"""Applying Foundry's active effects to the numbers that are read from an actor."""

import math
import operator
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from msgspec import Struct

from gloaming.engine import limits
from gloaming.foundry.systems.formulas import evaluate_formula
from gloaming.foundry.systems.source_data import ActorData, get_path, list_members

#: By type of change, its default priority and its operation.
_CHANGE_TYPES: dict[str, tuple[int, Callable[[float, float], float]]] = {
    "multiply": (10, operator.mul),
    "add": (20, operator.add),
    "subtract": (20, operator.sub),
    "downgrade": (30, min),
    "upgrade": (40, max),
    "override": (50, lambda _, value: value),
}
#: Before version 14, a change has a numeric `mode` instead of a `type`.
_TYPES_BY_MODE = {"1": "multiply", "2": "add", "3": "downgrade", "4": "upgrade", "5": "override"}


class Effect(Struct, frozen=True):
    """An enabled active effect, with the item that it comes from, or {} if it is the actor's own."""

    data: dict[str, Any]
    item: dict[str, Any]

    @property
    def name(self) -> str:
        """The name of the effect, or else that of its item."""
        return str(self.data.get("name") or self.data.get("label") or self.item.get("name") or "an effect")

    def iterate_changes(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """Yield each change with the path that it modifies."""
        for change in list_members(get_path(self.data, "system.changes") or self.data.get("changes")):
            yield re.sub(r"^data\.", "system.", str(change.get("key")).strip()), change


def list_effects(data: ActorData) -> list[Effect]:
    """Return the effects of the actor `data` and those that its items transfer, unless disabled or expired."""
    effects = [Effect(effect, {}) for effect in list_members(data.get("effects"))]
    for item in list_members(data.get("items")):
        effects += [
            Effect(effect, item) for effect in list_members(item.get("effects")) if effect.get("transfer", True)
        ]
    return [effect for effect in effects if is_enabled(effect.data)]


def is_enabled(effect_data: dict[str, Any]) -> bool:
    """Return True if the effect `effect_data` is neither disabled nor expired."""
    return not (effect_data.get("disabled") or get_path(effect_data, "duration.expired"))


def apply_effects(
    numbers: dict[str, int],
    effects: Iterable[Effect],
    phase: str,
    resolve_reference: Callable[[Effect, str], Any] = lambda effect, reference: None,
) -> list[str]:
    """Apply the changes of `effects` in `phase` to `numbers`, which is keyed by path, in order of priority.

    Returns:
        The name of each effect whose value for one of `numbers` could not be evaluated.
    """
    changes = []
    for effect in effects:
        for path, change in effect.iterate_changes():
            change_type = str(change.get("type") or _TYPES_BY_MODE.get(str(change.get("mode", 2))))
            if path in numbers and change_type in _CHANGE_TYPES and change.get("phase", "initial") == phase:
                default_priority, operation = _CHANGE_TYPES[change_type]
                priority = change["priority"] if isinstance(change.get("priority"), int | float) else default_priority
                changes.append((priority, path, operation, change.get("value"), effect))
    unevaluated_names = []
    for _, path, operation, formula, effect in sorted(changes, key=operator.itemgetter(0)):
        value = evaluate_formula(formula, partial(resolve_reference, effect))
        if value is None or abs(value) > limits.AMOUNT or abs(numbers[path]) > limits.AMOUNT:
            unevaluated_names.append(effect.name)
        else:
            numbers[path] = math.floor(operation(numbers[path], value) + 0.5)
    return unevaluated_names
