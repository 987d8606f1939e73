"""The three standard conditions, and their effect on rolls against a character who has them."""

from msgspec import UNSET

from gloaming.rulesets.daggerheart.rules import CONDITIONS, LAST_STRESS
from gloaming.rulesets.daggerheart.sheet import Character, Daggerheart
from gloaming.sdk import Condition, set_stacks


def sync_vulnerable(play: Daggerheart, actor: Character, *, was_stress_full: bool) -> None:
    """Start or end the Vulnerable that Stress causes, if the Stress of `actor` became or stopped being full."""
    actor = play.get_actor(actor.id)
    if is_stress_full(actor):
        if not was_stress_full and "vulnerable" not in actor.conditions:
            set_stacks(play, play.update(actor, vulnerable_from_stress=True), "vulnerable", 1, LAST_STRESS)
    elif actor.vulnerable_from_stress:
        set_stacks(play, play.update(actor, vulnerable_from_stress=UNSET), "vulnerable", 0, LAST_STRESS)


def is_stress_full(actor: Character) -> bool:
    """Return True if `actor` has Stress slots and has marked all of them."""
    stress = actor.meters["stress"]
    return 0 < stress.max <= stress.value


def _handle_vulnerable_applied(play: Daggerheart, actor: Character) -> None:
    """Record that `actor` is Vulnerable from another source, which clearing Stress does not end."""
    play.update(actor, vulnerable_from_stress=UNSET)


def _handle_vulnerable_cleared(play: Daggerheart, actor: Character) -> None:
    """Keep `actor` Vulnerable if only another source was cleared while its Stress is full."""
    play.update(actor, vulnerable_from_stress=UNSET)
    if is_stress_full(actor) and not play.force:
        sync_vulnerable(play, actor, was_stress_full=False)
        play.remark(actor, "stays Vulnerable until a Stress is cleared", LAST_STRESS)


def _get_vulnerable_hold_reason(play: Daggerheart, actor: Character) -> str:
    """Return why Vulnerable cannot be cleared from `actor`, or ""."""
    is_held = actor.vulnerable_from_stress and is_stress_full(actor)
    return "stays Vulnerable until a Stress is cleared" if is_held else ""


STANDARD_CONDITIONS = (
    Condition(
        "vulnerable",
        CONDITIONS,
        "Rolls against them have advantage.",
        applied=_handle_vulnerable_applied,
        cleared=_handle_vulnerable_cleared,
        held=_get_vulnerable_hold_reason,
    ),
    Condition("hidden", CONDITIONS, "Rolls against them have disadvantage."),
    Condition("restrained", CONDITIONS, "They cannot move."),
)


def get_condition_effects(play: Daggerheart, target: Character, *, reaction: bool) -> dict[str, int]:
    """Return the conditions of `target` that give advantage (1) or disadvantage (-1), by name.

    Restrained has no effect if `reaction` is True.
    """
    effects = {"vulnerable": 1, "hidden": -1}
    if play.house.restrained_gives_advantage and not reaction:
        effects["restrained"] = 1
    return {name: effect for name, effect in effects.items() if name in target.conditions}
