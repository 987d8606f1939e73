"""The widgets that Daggerheart adds to the sheet, the tracker and the GM's panel."""

from collections import Counter

from gloaming.rulesets.daggerheart.aspects import (
    REDACTED_ASPECT,
    Aspect,
    format_qualified_name,
    list_card_aspects,
    list_sheet_aspects,
)
from gloaming.rulesets.daggerheart.cards import AspectCard, describe_card, list_visible_cards
from gloaming.rulesets.daggerheart.hold import Held, build_empty_held, get_held, sum_held_bonuses
from gloaming.rulesets.daggerheart.invoke import FREE_PREFIX
from gloaming.rulesets.daggerheart.sheet import Character, Daggerheart
from gloaming.sdk import (
    Action,
    Card,
    Choices,
    Gauge,
    Group,
    MeterWords,
    RollResult,
    Stepper,
    Text,
    Widget,
    build_step,
    button,
    normalize_name,
)

#: The title of the widget from which a module reads the bonuses to add to the host system's own roll.
HELD_TITLE = "Held for the next roll"

ROLL_FIELDS = "vs mod invoke against advantage disadvantage reason"

BOOKKEEPING = frozenset(("Roll", "Compel", "Gained", "Released", "Aspect cleared"))
METER_WORDS = {"stress": MeterWords("clears", "marks"), "hope": MeterWords("spends")}

_DIFFICULTY_NAMES = {5: "Very easy", 10: "Easy", 15: "Average", 20: "Hard", 25: "Very hard"}


def build_sheet(play: Daggerheart, actor: Character) -> list[Widget]:
    """Return the sheet widgets of `actor`: Difficulty, buttons, held bonuses and Aspects."""
    permanent_aspects = [aspect for aspect in list_sheet_aspects(play, actor) if aspect.kind != "condition"]
    aspect_labels = {aspect.text: aspect.text for aspect in permanent_aspects}
    actions = _build_npc_actions(actor, aspect_labels) if actor.npc else _build_pc_actions(actor, aspect_labels)
    widgets: list[Widget] = [] if actor.difficulty is None else [Text(str(actor.difficulty), "Difficulty")]
    widgets.append(Group("", tuple(actions)))
    if (held := get_held(play, actor)) != build_empty_held(actor):
        widgets += _build_held_widget(play, held), button(actor, "Release", "release")
    aspects = [_build_sheet_card(actor, aspect) for aspect in permanent_aspects]
    aspects += [_build_card_widget(play, card) for card in list_visible_cards(play, actor.id)]
    return [*widgets, Group("Aspects", tuple(aspects))] if aspects else widgets


def build_stepper(meter: str) -> Stepper:
    """Return the − and + actions of `meter`. Stress counts up, so its + is what a player spends."""
    if meter == "stress":
        return Stepper(increase=(build_step("Mark", "spend", meter),))
    return Stepper((build_step("Spend", "spend", meter),), (build_step("Gain", "gain", meter),))


def _build_sheet_card(actor: Character, aspect: Aspect) -> Card:
    """Return the card of `aspect`, a permanent one of `actor`. Pressing it invokes it for the next roll."""
    invoke = button(actor, "Invoke", "invoke", ask="reason", aspect=aspect.text).with_form(
        require="reason" if aspect.kind == "identity" else "", odds={"invoke": [aspect.text]}
    )
    actions = [invoke.as_primary("1 Fear" if actor.npc else "1 Hope")]
    if not actor.npc:
        actions.append(button(actor, "Compel", "compel", ask="text", aspect=aspect.text).as_rare())
    tag = aspect.kind + (f" +{aspect.bonus}" if aspect.bonus else "")
    return Card(aspect.text, tags=(tag,), actions=tuple(actions))


def list_marks(play: Daggerheart, actor: Character) -> list[str]:
    """Return the short labels that summarize what `actor` holds for its next roll."""
    held = get_held(play, actor)
    value_by_label = {
        f"+{sum_held_bonuses(held)} held": held.bonuses,
        "GM invoke held": held.raises,
        f"{held.aim and held.aim.format_title()} held": held.aim,
    }
    return [label for label, value in value_by_label.items() if value]


def build_tracker(play: Daggerheart) -> list[Widget]:
    """Return the Fear gauge, and the cards that the principal may see, grouped by state."""
    widgets: list[Widget] = [Gauge("fear", "Fear", play.table.fear, play.house.max_fear)]
    cards = list_visible_cards(play)
    for state, heading in {"live": "Aspects", "dormant": "Dormant", "hidden": "Hidden from the players"}.items():
        if card_widgets := tuple(_build_card_widget(play, card) for card in cards if card.state == state):
            widgets.append(Group(heading, card_widgets))
    return widgets


def build_panel(play: Daggerheart) -> list[Widget]:
    """Return the GM's buttons for Aspects and Hope."""
    party_only = {"who": "party"}
    return [
        Action("Add an Aspect", "aspect add", ask=("text", "on", "free", "hidden", "kind", "pin"), show=("hidden",)),
        Action("Compel", "compel", ask=("who", "aspect", "text"), targets=party_only),
        Action(
            "GM invoke",
            "hold",
            ask=("who", "gm_invoke", "reason"),
            disabled="" if play.table.fear else "The GM has no Fear.",
            require=("gm_invoke",),
            labels={"who": "Against", "gm_invoke": "Aspect"},
            targets=party_only,
            single=True,
        ),
        Action("Give Hope", "gain", {"pool": "hope"}, ("who", "amount"), targets=party_only),
        Action("Enter the scene", "enter", ask=("who",)),
    ]


def get_choices(play: Daggerheart) -> dict[str, Choices]:
    """Return the live cards and the Difficulties as form suggestions, by argument name.

    A duplicate text is qualified with its owner.
    """
    live = [
        (aspect, aspect.card.free) for aspect in list_card_aspects(play) if aspect.card and aspect.card.state == "live"
    ]
    text_counts = Counter(normalize_name(aspect.text) for aspect, _ in live)
    labels, invoke_labels = {}, {}
    for aspect, free in live:
        name = format_qualified_name(play, aspect) if text_counts[normalize_name(aspect.text)] > 1 else aspect.text
        owner_name = name.removesuffix(aspect.text).removesuffix(":")
        labels[name] = f"{aspect.text} ({owner_name})" if owner_name else name
        invoke_labels[f"{FREE_PREFIX} {name}" if free else name] = labels[name] + (" (free)" if free else "")
    return {
        "invoke": invoke_labels,
        **dict.fromkeys(("aspect", "gm_invoke", "overturn"), labels),
        "vs": {str(number): f"{name} {number}" for number, name in _DIFFICULTY_NAMES.items()},
    }


def _build_held_widget(play: Daggerheart, held: Held) -> RollResult:
    """Return the widget of `held`, with secret Aspects redacted unless the principal may read them."""
    can_read_secrets = play.principal.secrets
    notes = [held.aim.format_title()] if held.aim else []
    for bonus in held.raises:
        is_visible = can_read_secrets or not bonus.secret
        notes.append(
            f"Difficulty +{bonus.amount} for {bonus.label}" if is_visible else f"Difficulty raised by {REDACTED_ASPECT}"
        )
    modifiers = tuple(bonus.build_modifier(can_read_secrets=can_read_secrets) for bonus in held.bonuses)
    against = "" if held.vs is None else f"Difficulty {held.vs}"
    return RollResult(HELD_TITLE, modifiers=modifiers, against=against, notes=tuple(notes))


def _build_card_widget(play: Daggerheart, card: AspectCard) -> Card:
    """Return the widget of `card`, with the buttons that its state allows."""
    selector = f"id:{card.id}"
    if card.state == "hidden":
        actions = [Action("Reveal", "aspect reveal", {"aspect": selector})]
    elif card.state == "dormant":
        actions = [Action("Bring back", "enter", {"who": selector})]
    else:
        label, aspect = ("Invoke for free", FREE_PREFIX + selector) if card.free else ("Invoke", selector)
        invoke = Action(label, "invoke", {"aspect": aspect}, ("who",), single=True, odds={"invoke": [aspect]})
        compel = Action("Compel", "compel", {"aspect": selector}, ("who", "text"), targets={"who": "party"})
        actions = [invoke.as_primary(), compel.as_rare()]
    actions += [
        Action("Reword", "aspect reword", {"aspect": selector, "text": card.text}, ("text",)).as_rare(),
        Action("Clear", "aspect clear", {"aspect": selector}).as_rare(),
    ]
    flags = {"pinned": card.pinned, card.state: card.state != "live"}
    tags = (
        describe_card(play, card, can_read_secrets=play.principal.secrets),
        *(tag for tag, is_set in flags.items() if is_set),
    )
    return Card(
        card.text,
        tags=tags,
        tokens=card.free,
        dimmed=card.state != "live",
        actions=tuple(actions),
        secret=card.state == "hidden",
    )


def _build_pc_actions(actor: Character, aspect_labels: dict[str, str]) -> list[Action]:
    """Return the buttons of the PC `actor`, whose forms suggest `aspect_labels`."""
    choices = {"invoke": aspect_labels}
    hold_invoke = button(actor, "Hold an invoke", "hold", ask="invoke reason", choices=choices)
    rare_actions = (
        hold_invoke.with_form(require="invoke", odds={}),
        button(actor, "Hold Create an Advantage", "hold", ask="create vs against on kind").with_form(require="create"),
        button(actor, "Hold Overturn", "hold", ask="overturn vs against into").with_form(require="overturn"),
        button(actor, "Compel", "compel", ask="aspect text", choices={"aspect": aspect_labels}),
    )
    return [
        button(actor, "Roll", "roll", ask=f"{ROLL_FIELDS} gm_invoke reaction", choices=choices).as_primary(),
        button(actor, "Create an Advantage", "roll", ask=f"create {ROLL_FIELDS} on kind", choices=choices).with_form(
            require="create"
        ),
        button(actor, "Overturn", "roll", ask=f"overturn {ROLL_FIELDS} into", choices=choices).with_form(
            require="overturn"
        ),
        *(action.as_rare() for action in rare_actions),
    ]


def _build_npc_actions(actor: Character, aspect_labels: dict[str, str]) -> list[Action]:
    """Return the buttons of the NPC `actor`, whose forms suggest `aspect_labels`."""
    return [
        button(actor, "Roll", "roll", ask=f"{ROLL_FIELDS} reaction", choices={"invoke": aspect_labels}).as_primary(),
        button(actor, "Enter the scene", "enter"),
        button(actor, "Hold an invoke", "invoke", ask="aspect reason", choices={"aspect": aspect_labels}).as_rare(),
    ]
