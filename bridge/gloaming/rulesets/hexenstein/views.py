"""The widgets of Hexenstein for the sheet and the GM's panel."""

from gloaming.rulesets.hexenstein.sheet import SKILL_POOLS, Character, Hexenstein
from gloaming.rulesets.hexenstein.spend import find_spend_violation
from gloaming.sdk import (
    Action,
    Group,
    Stepper,
    Text,
    Value,
    Widget,
    build_step,
    button,
    format_duration,
    get_disabled_reason,
)

PHRASES: dict[tuple[str, Value], str] = {
    ("gloom", True): "",
    ("gloom", False): "",
    ("resting", True): "starts resting",
    ("resting", False): "stops resting",
    ("combat", True): "combat nearby",
    ("combat", False): "out of combat",
    ("haven", True): "in a Safe Haven",
    ("haven", False): "out of the Safe Haven",
    ("aid", True): "First Aid pauses the count",
    ("aid", False): "the count goes on",
}

BOOKKEEPING = frozenset(("Healed", "Stabilized", "Combat", "Safe Haven", "First Aid", "Rest interrupted"))

_HIT_CHOICES = {"pool": ("vitality", "psyche")}


def list_status_labels(actor: Character) -> list[str]:
    """Return the labels for the flags and the First Aid state of `actor`."""
    flags = {"Gloom ready": actor.gloom, "resting": actor.resting, "combat": actor.combat, "Safe Haven": actor.haven}
    aid_labels = [] if actor.aid_left is None else [f"First Aid, {format_duration(actor.aid_left)} left"]
    return [label for label, is_enabled in flags.items() if is_enabled] + aid_labels


def build_sheet(play: Hexenstein, actor: Character) -> list[Widget]:
    """Return the widgets for the background and the actions of `actor`."""
    background = ", ".join(filter(None, (actor.origin, actor.path, actor.profession)))
    spendable_pools = tuple(pool for pool in SKILL_POOLS if actor.meters[pool].value)
    spend_reason = get_disabled_reason(find_spend_violation(actor)) or (
        "" if spendable_pools else f"{actor.name} has no points to spend."
    )
    dead_reason = f"{actor.name} is dead." if "dead" in actor.conditions else ""
    aid_reason = "" if "unstable" in actor.conditions else f"{actor.name} is not Unstable."
    aid_actions = (
        button(actor, "Stabilize", "stabilize", disabled=aid_reason),
        button(actor, "First Aid", "aid", state="on", disabled=aid_reason)
        if actor.aid_left is None
        else button(actor, "Stop First Aid", "aid", state="off", disabled=aid_reason),
    )
    spend_choices = {"pool": (*spendable_pools, *play.settings.meters)}
    actions = (
        *(action.as_rare() if aid_reason else action.as_primary() for action in aid_actions),
        button(actor, "Short Rest", "rest", kind="short", disabled=dead_reason),
        button(actor, "Long Rest", "rest", kind="long", disabled=dead_reason),
        button(actor, "Stop resting", "interrupt").as_primary()
        if actor.resting
        else button(actor, "Start resting", "rest", start=True, disabled=dead_reason).as_rare(),
        button(actor, "Hit", "hit", ask="amount pool", choices=_HIT_CHOICES, disabled=dead_reason),
        button(actor, "Heal", "heal", ask="amount pool", disabled=dead_reason),
        button(actor, "Spend", "spend", ask="amount pool", choices=spend_choices, disabled=spend_reason).as_rare(),
    )
    return [Group("", actions), *([Text(background, "Background")] if background else [])]


def build_stepper(meter: str) -> Stepper:
    """Return the − and + actions of `meter`. Armor has no − of its own, since a hit on Vitality takes Armor first."""
    heal = (build_step("Heal", "heal", meter),)
    if meter in _HIT_CHOICES["pool"]:
        return Stepper((build_step("Hit", "hit", meter),), heal)
    return Stepper(() if meter == "armor" else (build_step("Spend", "spend", meter),), heal)


PANEL: list[Widget] = [
    Action("Hit", "hit", ask=("who", "amount", "pool"), choices=dict(_HIT_CHOICES)),
    Action("Heal", "heal", ask=("who", "amount", "pool")),
    Action("Short Rest", "rest", {"who": "party", "kind": "short"}, ("who",)),
    Action("Long Rest", "rest", {"who": "party", "kind": "long"}, ("who",)),
    Action("Stabilize", "stabilize", ask=("who",), targets={"who": "has:unstable"}).as_rare(),
    Action("Combat", "combat", {"who": "party"}, ("who", "state"), labels={"state": "Combat nearby"}).as_rare(),
    Action("Safe Haven", "haven", {"who": "party"}, ("who", "state"), labels={"state": "Safe Haven"}).as_rare(),
]
