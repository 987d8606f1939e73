"""The widgets of The Carrington Event for the sheet, the `status` table and the GM's panel."""

from msgspec.structs import replace

from gloaming.rulesets.carrington.compel import find_compel_violations
from gloaming.rulesets.carrington.concession import find_concession_violation, find_scene_violation
from gloaming.rulesets.carrington.fields import ABILITY_PREFIX
from gloaming.rulesets.carrington.invoke import find_aspect_violations, find_roll_violation
from gloaming.rulesets.carrington.ladder import RANKS, format_signed
from gloaming.rulesets.carrington.roll import AbilityRoll
from gloaming.rulesets.carrington.sheet import CORE_KINDS, KIND_TITLES, Aspect, Carrington, Character
from gloaming.sdk import (
    Action,
    Card,
    Cell,
    Choices,
    Group,
    MeterWords,
    Stepper,
    Text,
    Value,
    Widget,
    build_step,
    button,
    find_roll,
    format_count,
    get_disabled_reason,
)

PHRASES: dict[tuple[str, Value], str] = {
    ("compelled", True): "Compel box checked",
    ("compelled", False): "Compel box cleared",
    ("conceded", True): "Concession box checked",
    ("conceded", False): "Concession box cleared",
    ("offered", True): "",
    ("offered", False): "",
    ("free-bonus", "waiting"): "free bonus on the next Compelled roll",
    ("free-bonus", "turn"): "free bonus on every roll until the turn ends",
    ("free-bonus", "none"): "free bonus over",
}

BOOKKEEPING = frozenset(
    (
        *("owed-failures", "minor-compels", "compelled", "conceded", "roll closed"),
        *("Roll", "Invoke", "Tag", "Concession", "A box returns", "Compel offered", "Minor compel offered"),
    )
)
METER_WORDS = {"boxes": MeterWords("spends", "regains", "Box")}

PANEL: list[Widget] = [
    Action("Give a box back", "recover", ask=("who",)),
    Action("An NPC concedes", "concede", ask=("who", "text"), targets={"who": "npcs"}),
    Action(
        "Offer a Compel",
        "compel",
        ask=("who", "aspect", "text", "minor"),
        choices={"aspect": {kind: KIND_TITLES[kind] for kind in CORE_KINDS}},
        targets={"who": "party"},
        single=True,
    ),
    Action("End a foregone conflict", "concede", {"who": "table"}, ("text",)).as_rare(),
]


def build_stepper(meter: str) -> Stepper | None:
    """Return the − and + actions of `meter` if it is the boxes, and otherwise None."""
    if meter != "boxes":
        return None
    return Stepper((build_step("Spend", "spend", meter),), (Action("Give back", "recover"),))


def build_status_columns(actor: Character) -> dict[str, Cell]:
    """Return the Compel and Concession columns for `actor`, or no columns for an NPC."""
    if actor.npc:
        return {}
    compel_state = "checked" if actor.compelled else "offered" if actor.offered else "due"
    return {"Compel": compel_state, "Concession": "used" if actor.conceded else "ready"}


def list_status_labels(actor: Character) -> list[str]:
    """Return the labels for the free bonus and the pending failures of `actor`."""
    labels = {
        "free bonus waiting": actor.free_bonus == "waiting",
        "free bonus this turn": actor.free_bonus == "turn",
        f"fails the next {format_count(actor.owed_failures, 'roll').removeprefix('1 ')}": actor.owed_failures > 0,
    }
    return [label for label, is_active in labels.items() if is_active]


def build_sheet(play: Carrington, actor: Character) -> list[Widget]:
    """Return the widgets for the abilities, aspects, open roll and actions of `actor`."""
    roll = find_roll(play, actor, AbilityRoll)
    invoke_reason = get_disabled_reason(find_roll_violation(play, actor))
    invoke_detail = _describe_invoke(play, roll) if roll and not invoke_reason else ""
    aspects: list[Widget] = [
        _build_aspect_card(actor, aspect, invoke_reason, invoke_detail) for aspect in actor.aspects
    ]
    if blank_count := actor.slots - len(actor.aspects):
        aspects.append(Text(format_count(blank_count, "blank slot")))
    abilities = [
        Text(
            f"{rank.capitalize()} ({format_signed(RANKS[rank])})",
            name.capitalize(),
            _build_roll_button(actor, name.capitalize(), ability=name),
        )
        for name, rank in sorted(actor.abilities.items(), key=lambda item: (-RANKS[item[1]], item[0]))
    ]
    untrained = Text("Poor (−1)", "Any other", _build_roll_button(actor, "Roll"))
    return [
        Group("Abilities", (*abilities, untrained)),
        Group("Aspects", tuple(aspects)),
        *([Group("Open roll", (roll.result(),))] if roll else []),
        *(Text(str(state), label) for label, state in build_status_columns(actor).items()),
        Group("", (*_build_player_actions(play, actor), *_build_gm_actions(play, actor))),
    ]


def _describe_invoke(play: Carrington, roll: AbilityRoll) -> str:
    """Return the chance that one invoke makes the open `roll` a success, or raises its rank if it already is one."""
    tally, bonus = roll.compute_tally(), play.house.bonus
    results = [tally.apply_invoke(points) for points in (range(1, 7) if bonus == "1d6" else (bonus,))]
    hit_count = sum(result.rank != tally.rank if tally.success else result.success for result in results)
    return f"{hit_count / len(results):.0%} to {'improve' if tally.success else 'succeed'}"


def _build_roll_button(actor: Character, label: str, **preset: str) -> Action:
    """Return a button named `label` that rolls for `actor`. It asks for the ability unless `preset` has one."""
    fields = ["vs", "compelled", "conflict"] if actor.free_bonus == "waiting" else ["vs"]
    action = button(
        actor,
        label,
        "roll",
        ask=" ".join(fields if preset else ["ability", *fields]),
        choices={"ability": tuple(actor.abilities)} if actor.abilities and not preset else None,
        disabled=get_disabled_reason(find_scene_violation(actor)),
    )
    return replace(action, preset=action.preset | preset | {"vs": "fair"}).with_form(require="vs", show="compelled")


def _build_aspect_card(actor: Character, aspect: Aspect, invoke_reason: str, invoke_detail: str) -> Card:
    """Return the card of `aspect` of `actor`. Pressing it invokes, unless `invoke_reason` or a rule prevents that."""
    scene_reason = get_disabled_reason(find_scene_violation(actor))
    aspect_reason = scene_reason or get_disabled_reason(*find_aspect_violations(actor, aspect))
    invoke = button(actor, "Invoke", "invoke", aspect=aspect.text, disabled=aspect_reason or invoke_reason)
    invoke = invoke.with_form(odds={})
    actions = (
        invoke.as_rare() if invoke.disabled else invoke.as_primary(invoke_detail),
        button(
            actor, "Narrative effect", "invoke", aspect=aspect.text, narrative=True, disabled=aspect_reason
        ).as_rare(),
        button(actor, "Tag", "tag", aspect=aspect.text, disabled=scene_reason).as_rare(),
    )
    tags = (KIND_TITLES[aspect.kind], *(["used this scene"] if aspect.used else []))
    return Card(aspect.text, tags=tags, dimmed=aspect.used, actions=actions)


def _build_player_actions(play: Carrington, actor: Character) -> list[Action]:
    """Return the menu items that the owner of `actor` can use."""
    concede_reason = get_disabled_reason(find_concession_violation(actor))
    actions = [button(actor, "Concede", "concede", ask="text" if actor.npc else "text cost", disabled=concede_reason)]
    if not actor.npc:
        # Once the Compel box is checked, only a minor compel can be suggested.
        suggest_reason = get_disabled_reason(*find_compel_violations(play, actor, minor=actor.compelled, suggest=True))
        suggest_action = _build_aspect_button(
            actor, "Suggest a Compel", "compel", "text minor", suggest_reason, suggest=True
        )
        if actor.compelled:
            suggest_action = _build_aspect_button(
                actor, "Suggest a minor compel", "compel", "text", suggest_reason, suggest=True, minor=True
            )
        actions.append(suggest_action)
    return [action.as_rare() for action in actions]


def _build_gm_actions(play: Carrington, actor: Character) -> list[Action]:
    """Return the menu items for `actor` that only the GM can use."""
    compel_reason, minor_reason = (
        get_disabled_reason(*find_compel_violations(play, actor, minor=minor)) for minor in (False, True)
    )
    compels = [
        _build_aspect_button(actor, "Compel", "compel", "text", compel_reason),
        _build_aspect_button(actor, "Minor compel", "compel", "text", minor_reason, minor=True),
    ]
    add_reason = f"{actor.name} has no blank slot." if len(actor.aspects) == actor.slots else ""
    ability_labels = {f"{ABILITY_PREFIX}{name}": name.capitalize() for name in actor.abilities}
    choices: dict[str, Choices] = {"field": ability_labels, "value": tuple(RANKS)}
    actions = [
        *([] if actor.npc else compels),
        button(actor, "Add an aspect", "aspect add", ask="text", disabled=add_reason),
        _build_aspect_button(actor, "Reword an aspect", "aspect reword", "text"),
        _build_aspect_button(actor, "Swap an aspect", "aspect swap", "text"),
        button(actor, "Knack", "knack", ask="text"),
        button(actor, "Set an ability", "set", ask="field value", choices=choices).with_form(
            labels={"field": "Ability", "value": "Rank"}, prefixes={"field": ABILITY_PREFIX}
        ),
    ]
    # With an empty `actor`, a button is not available to the character's owner.
    return [replace(action, actor="").as_rare() for action in actions]


def _build_aspect_button(
    actor: Character, label: str, verb: str, form_fields: str, disabled_reason: str = "", **preset: object
) -> Action:
    """Return a button named `label` for `verb`, whose form asks for an aspect of `actor` and for `form_fields`.

    `preset` holds the fixed arguments. The button is disabled by `disabled_reason`, or if `actor` has no aspects.
    """
    texts = tuple(aspect.text for aspect in actor.aspects)
    disabled_reason = disabled_reason if texts else f"{actor.name} has no aspects."
    return button(
        actor, label, verb, ask=f"aspect {form_fields}", choices={"aspect": texts}, disabled=disabled_reason, **preset
    )
