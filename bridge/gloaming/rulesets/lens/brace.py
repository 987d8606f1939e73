"""Overdrawing a pool, which causes first a Brace and then a Fall."""

from typing import Literal

from gloaming.rulesets.lens.rest import disturb_rest
from gloaming.rulesets.lens.rules import BRACE, BRACED, FALL, FALLEN
from gloaming.rulesets.lens.sheet import Character, Lens, Pool, adjust_counters
from gloaming.rulesets.lens.withering import AFFLICTIONS
from gloaming.sdk import Condition, Rule, add_points, apply_condition, set_meter


def predict_strain(play: Lens, actor: Character, pool: Pool, amount: int) -> Literal["Brace", "Fall", ""]:
    """Return "Brace" or "Fall" if `actor` losing `amount` points of `pool` would cause one, and otherwise ""."""
    current_points = actor.meters[pool].value
    if not amount or amount < current_points or (amount == current_points and not play.house.brace_at_zero):
        return ""
    can_fall = amount > current_points if play.house.fall_when == "braced" else not current_points
    return "Fall" if can_fall and BRACES[pool].name in actor.conditions else "Brace"


def drain_pool(play: Lens, actor: Character, pool: Pool, amount: int, rule: Rule) -> None:
    """Subtract `amount` from `pool` of `actor` under `rule`, and apply the Brace or Fall that this causes."""
    actor = play.get_actor(actor.id)
    disturb_rest(play, actor)
    match predict_strain(play, actor, pool, amount):
        case "Brace":
            apply_condition(play, set_meter(play, actor, pool, rule, value=0), BRACES[pool], BRACE)
        case "Fall":
            apply_condition(play, set_meter(play, actor, pool, rule, value=0), KNOCKOUTS[pool], FALL)
            apply_condition(play, actor, AFFLICTIONS[pool], FALL)
            adjust_counters(play, actor, FALL, void=1)
        case _:
            add_points(play, actor, pool, -amount, rule)


def _create_brace_condition(name: str, affected_rolls: str) -> Condition:
    """Return the stacking condition `name`, whose description says that it lowers `affected_rolls`."""
    text = f"Each stack lowers {affected_rolls} one tier, until an undisturbed rest."
    return Condition(name, BRACED, text, stacks=True, ends=("undisturbed-rest",))


def _create_knockout_condition(name: str, blocked_rolls: str) -> Condition:
    """Return the condition `name`, whose description says that it prevents `blocked_rolls` for the scene."""
    return Condition(
        name, FALLEN, f"No {blocked_rolls} until the scene ends. Saves are still possible.", ends=("scene",)
    )


BRACES: dict[Pool, Condition] = {
    "body": _create_brace_condition("wounded", "Body rolls"),
    "mind": _create_brace_condition("confused", "Mind rolls (or by house rule Body rolls)"),
    "spirit": _create_brace_condition("cursed", "Spirit rolls"),
    "luck": _create_brace_condition("woe", "every roll"),
}

KNOCKOUTS: dict[Pool, Condition] = {
    "body": _create_knockout_condition("unconscious", "Challenges"),
    "mind": _create_knockout_condition("stunned", "Challenges"),
    "spirit": _create_knockout_condition("severed", "Spirit Challenges"),
    "luck": _create_knockout_condition("wretched", "Challenges"),
}
