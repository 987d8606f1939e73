"""The widgets that Pairs adds to the sheet, the `status` table and the GM's panel."""

from gloaming.rulesets.pairs.aspects import compute_rating, get_aspect_name
from gloaming.rulesets.pairs.attributes import ATTRIBUTES, PAIRS, format_pair
from gloaming.rulesets.pairs.creation import get_body_types
from gloaming.rulesets.pairs.difficulty import NAMED_DIFFICULTIES
from gloaming.rulesets.pairs.pool import Check, build_dice_pool
from gloaming.rulesets.pairs.roll import find_attempt_violation
from gloaming.rulesets.pairs.sheet import Character, Pairs
from gloaming.rulesets.pairs.turn import find_action_violation
from gloaming.sdk import Action, Cell, Choices, Grid, Group, Text, Widget, button, get_disabled_reason

_CHECK_FIELDS = "vs advantage disadvantage"


def get_status_columns(actor: Character) -> dict[str, Cell]:
    """Return the scores and Action Load of `actor`, by column heading of `status`."""
    return {**{attribute.upper(): str(actor.scores[attribute]) for attribute in ATTRIBUTES}, "Load": str(actor.load)}


def build_sheet(play: Pairs, actor: Character) -> list[Widget]:
    """Return the sheet widgets of `actor`: scores, Action Load, the Aspect table and buttons."""
    house = play.house
    rows = []
    attempt_buttons = []
    for aspect in PAIRS:
        name = get_aspect_name(house, aspect)
        rating_text = format(compute_rating(house, actor, aspect), "+" if house.dice == "d20" else "")
        disabled_reason = get_disabled_reason(find_attempt_violation(play, actor, aspect))
        dice = f"{build_dice_pool(house, actor, Check(aspect))}{' if called' if disabled_reason else ''}"
        rows.append((name, format_pair(aspect), rating_text, dice))
        attempt_buttons.append(
            button(actor, name, "roll", ask=_CHECK_FIELDS, disabled=disabled_reason, aspect=aspect, attempt=True)
        )
    scores = Grid(tuple(map(str.upper, ATTRIBUTES)), (tuple(str(actor.scores[name]) for name in ATTRIBUTES),))
    columns = "Aspect", "Pair", "Modifier" if house.dice == "d20" else "Value", "Roll"
    return [
        scores,
        Group("", _build_actions(play, actor)),
        Grid(columns, tuple(rows), tuple(attempt_buttons)),
        Text(f"{actor.load}, and {-actor.action_bonus} when a turn starts", "Action Load"),
        *([Text(actor.body_type, "Body Type")] if actor.body_type else []),
    ]


def _build_actions(play: Pairs, actor: Character) -> tuple[Action, ...]:
    """Return the buttons of `actor`. An action in a conflict offers only the Aspects that its Load allows."""
    usable_aspects = tuple(
        get_aspect_name(play.house, aspect) for aspect in PAIRS if not find_action_violation(play, actor, aspect, 1)
    )
    disabled_reason = "" if usable_aspects else f"{actor.name} has no Aspect above Load {actor.load}."
    return (
        button(
            actor,
            "Act in a conflict",
            "roll",
            ask=f"aspect {_CHECK_FIELDS} cost",
            choices={"aspect": usable_aspects},
            disabled=disabled_reason,
            action=True,
        ).as_primary(f"Load {actor.load}"),
        button(actor, "Start a turn", "turn"),
        button(actor, "Ask for a roll", "ask", ask=f"aspect {_CHECK_FIELDS}").with_form(odds={}),
        button(actor, "Roll", "roll", ask=f"aspect {_CHECK_FIELDS}").as_rare(),
    )


def get_choices(play: Pairs) -> dict[str, Choices]:
    """Return the form suggestions for Aspects, difficulties and Body Types, by argument name."""
    return {
        "aspect": tuple(get_aspect_name(play.house, aspect) for aspect in PAIRS),
        "vs": {name: f"{name} {number}" for name, number in NAMED_DIFFICULTIES.items()},
        "body_type": tuple(get_body_types(play.house)),
    }


BOOKKEEPING = frozenset(("Attempt", "Action", "Called roll", "New turn", "Proposal"))

_PANEL_FIELDS = ("who", "aspect", *_CHECK_FIELDS.split())

PANEL: list[Widget] = [
    Action("Ask for a roll", "ask", {"who": "party"}, _PANEL_FIELDS, odds={}),
    Action("Roll for them", "roll", ask=_PANEL_FIELDS),
    Action("Start a turn", "turn", ask=("who",)),
]
