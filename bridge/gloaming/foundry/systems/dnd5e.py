"""The ability scores that the dnd5e system derives from an actor's source data."""

from typing import Any

from gloaming.foundry.systems.active_effects import Effect, apply_effects, is_enabled, list_effects
from gloaming.foundry.systems.source_data import ActorData, get_path, list_members, replace_path

_SCORE_PATHS = tuple(f"system.abilities.{name}.value" for name in ("str", "dex", "con", "int", "wis", "cha"))
#: The values of `attunement` for an item that is inactive unless `attuned`. Older versions store a number.
_ATTUNEMENT_REQUIRED = ("required", 1)


def prepare_actor(data: ActorData) -> tuple[ActorData, list[str]]:
    """Return `data` with its active effects applied to the ability scores, and a note for each that was not."""
    scores = {path: score for path in _SCORE_PATHS if type(score := get_path(data, path)) is int}
    effects = [effect for effect in _list_effects(data) if not _is_suppressed(effect)]
    unevaluated_names = [name for phase in ("initial", "final") for name in apply_effects(scores, effects, phase)]
    for path, score in scores.items():
        if score != get_path(data, path):
            data = replace_path(data, path, score)
    return data, [f"the effect {name}" for name in unevaluated_names]


def _list_effects(data: ActorData) -> list[Effect]:
    """Return the enabled effects of `data`. Before dnd5e 3, an actor holds a copy of each effect of its items."""
    items_by_id = {str(item.get("_id")): item for item in list_members(data.get("items"))}
    own_effects = [
        Effect(effect, items_by_id.get(str(effect.get("origin") or "").rpartition("Item.")[2], {}))
        for effect in list_members(data.get("effects"))
    ]
    copied_effects = {_build_copy_key(effect) for effect in own_effects if effect.item}
    return [effect for effect in own_effects if is_enabled(effect.data)] + [
        effect for effect in list_effects(data) if effect.item and _build_copy_key(effect) not in copied_effects
    ]


def _build_copy_key(effect: Effect) -> tuple[str, str]:
    return str(effect.item.get("_id")), effect.name


def _is_suppressed(effect: Effect) -> bool:
    """Return True if `effect` modifies an item instead of the actor, or if its item is unequipped or unattuned."""
    system: Any = effect.item.get("system")
    is_unequipped = get_path(system, "equipped") is False and effect.item.get("type") != "consumable"
    is_unattuned = get_path(system, "attunement") in _ATTUNEMENT_REQUIRED and not get_path(system, "attuned")
    return effect.data.get("type") == "enchantment" or is_unequipped or is_unattuned
