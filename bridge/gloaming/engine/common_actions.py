"""The buttons and form suggestions that every game has, beside those of its own view hooks."""

from collections.abc import Iterable

from gloaming.engine.arguments import get_arguments
from gloaming.engine.meters import list_meter_names
from gloaming.engine.play import Play
from gloaming.engine.rows import NOTE_PREFIX
from gloaming.engine.widgets import Action, Boxes, Choices, Gauge, Group, Stepper, Widget

_NOTE_ACTION = Action(
    "Write a note",
    "set",
    ask=("field", "value"),
    choices={"field": {f"{NOTE_PREFIX}general": "General", f"{NOTE_PREFIX}player": "Player"}},
    labels={"field": "Note", "value": "Text"},
    prefixes={"field": NOTE_PREFIX},
    gm_only=True,
)


def build_step(label: str, verb: str, pool: str) -> Action:
    """Return an action with `label` for a `Stepper`, which sends `verb` with an `amount` of 1 from `pool`."""
    return Action(label, verb, {"amount": 1, "pool": pool})


def build_steppers(play: Play, tracker: Iterable[Widget]) -> dict[str, Stepper]:
    """Return the stepper of each actor meter, and of each meter among the widgets in `tracker`, by field name."""
    shared_names = [widget.field for widget in tracker if isinstance(widget, Gauge | Boxes) and widget.field]
    return {name: _build_stepper(play, name) for name in (*list_meter_names(play), *shared_names)}


def _build_stepper(play: Play, name: str) -> Stepper:
    """Return the game's stepper for the meter `name`. In a direction with no action, the GM gets `set`."""
    game = play.game
    stepper = game.stepper(play, name)
    if stepper is None:
        is_spendable = name in play.settings.meters or name in getattr(game.verbs["spend"], "pools", ())
        stepper = Stepper((build_step("Spend", "spend", name),) if is_spendable else ())
    return Stepper(
        stepper.decrease or (Action("Subtract", "set", {"field": name, "value": "-1"}),),
        stepper.increase or (Action("Add", "set", {"field": name, "value": "+1"}),),
    )


def build_common_choices(play: Play) -> dict[str, Choices]:
    """Return the suggested values for the arguments of the common verbs, by argument name."""
    return {
        "pool": _get_meter_labels(play),
        "meters": _get_meter_labels(play),
        "boundary": tuple(play.game.boundaries),
    }


def build_sheet_actions(play: Play) -> tuple[Action, ...]:
    """Return the GM's actions in the menu of every sheet. One with `targets` is listed only for those actors."""
    labels = _get_meter_labels(play)
    settable_labels = labels | {f"{name}.max": f"Maximum {label}" for name, label in labels.items()}
    return (
        Action("Add a condition", "apply", ask=_list_arguments(play, "apply", "who")),
        Action("Set a field", "set", ask=("field", "value"), choices={"field": settable_labels}),
        *([Action("Refresh", "refresh", ask=("meters",))] if labels else []),
        _NOTE_ACTION,
        Action("Why", "why", ask=("field",), choices={"field": labels}),
        Action("Reveal to players", "set", {"field": "seen", "value": "yes"}, targets={"who": "unseen"}, gm_only=True),
        Action("Rename", "rename", ask=("name",)),
        Action("Group", "group", ask=("name", "remove"), labels={"name": "Group"}),
        Action("Remove", "remove", confirm=True),
    )


def build_common_panel(play: Play) -> list[Widget]:
    """Return the GM's table-wide buttons. Those that ask for `who` act on the actors that are ticked in the cast."""
    why_choices: dict[str, Choices] = {"who": {"table": "The table"}, "field": _get_meter_labels(play)}
    cast_actions = (
        Action("Apply", "apply", ask=_list_arguments(play, "apply")),
        Action("Clear", "clear", {"who": "party", "all": True}, ("who", "conditions", "all")),
        *(
            [Action("Refresh", "refresh", {"who": "party"}, ("who", "meters")).as_rare()]
            if list_meter_names(play)
            else []
        ),
        Action("Add a character", "new", ask=_list_arguments(play, "new"), prominence="rare"),
        Action("Why", "why", ask=("who", "field"), choices=why_choices, single=True, prominence="rare"),
    )
    time_actions = (
        Action("Advance", "advance", ask=("duration",), require=("duration",)),
        Action("Advance until", "advance", ask=("to",), require=("to",), prominence="rare"),
        Action("Sunrise", "sunrise", prominence="rare"),
        Action("Sunset", "sunset", prominence="rare"),
    )
    boundary_actions = tuple(
        Action(f"End {name}", "end", {"boundary": name}, prominence="rare", confirm=True)
        if name in ("session", "chapter")
        else Action(f"End {name}", "end", {"boundary": name})
        for name in play.game.boundaries
    )
    return [Group("Cast", cast_actions), Group("Time", time_actions), Group("Boundaries", boundary_actions)]


def _get_meter_labels(play: Play) -> dict[str, str]:
    return {name: play.game.label(name) for name in list_meter_names(play)}


def _list_arguments(play: Play, tag: str, excluded_name: str = "") -> tuple[str, ...]:
    """Return the argument names of the verb `tag`, other than `excluded_name`."""
    return tuple(name for name in get_arguments(play.game.verbs[tag]) if name != excluded_name)
