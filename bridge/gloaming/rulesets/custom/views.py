"""The widgets of a custom game for the sheet, the `status` table and the GM's panel."""

from gloaming.rulesets.custom.formula import is_roll_under
from gloaming.rulesets.custom.rest import format_rest_label
from gloaming.rulesets.custom.sheet import Character, Custom, get_declaration, get_stats
from gloaming.sdk import Action, Cell, Choices, Grid, Group, Stepper, Text, Widget, build_step, button, list_track_names

BOOKKEEPING = frozenset(("Healed", "Gained", "Rolled"))

#: A game with more stats shows none in `status`, where they would crowd out the meters.
MAX_STATUS_STAT_COUNT = 6


def get_status_columns(play: Custom, actor: Character) -> dict[str, Cell]:
    """Return the stats of `actor`, by column heading of `status`."""
    stats = get_stats(play, actor)
    shown_stats = stats.items() if len(stats) <= MAX_STATUS_STAT_COUNT else ()
    return {play.game.label(name): str(value) for name, value in shown_stats}


def build_sheet(play: Custom, actor: Character) -> list[Widget]:
    """Return the sheet widgets of `actor`: its buttons, and a tile for each stat and each named roll."""
    declaration, label = get_declaration(play), play.game.label
    stats = get_stats(play, actor)
    tiles = tuple(Text(str(value), label(name), _build_stat_action(play, actor, name)) for name, value in stats.items())
    widgets: list[Widget] = [Group("Stats", tiles)] if tiles else []
    if named_rolls := declaration.rolls:
        rows = tuple((label(name), text) for name, text in named_rolls.items())
        actions = tuple(_build_roll_action(play, actor, name) for name in named_rolls)
        widgets.append(Group("Rolls", (Grid(("Roll", "Dice"), rows, actions),)))
    return [Group("", _build_actions(play, actor)), *widgets]


def _build_roll_action(play: Custom, actor: Character, name: str) -> Action:
    """Return the button of `actor` for the named roll `name`. A roll-under has its target, so it opens no form."""
    ask = "" if is_roll_under(get_declaration(play).rolls[name]) else "vs mod"
    return button(actor, play.game.label(name), "roll", ask=ask, dice=name)


def _build_stat_action(play: Custom, actor: Character, name: str) -> Action:
    """Return what pressing the stat `name` of `actor` does: the roll of that name if there is one, or else `set`."""
    label = play.game.label(name)
    if name in get_declaration(play).rolls:
        return _build_roll_action(play, actor, name)
    return button(actor, f"Set {label}", "set", ask="value", field=name).with_form(labels={"value": label})


def _build_actions(play: Custom, actor: Character) -> tuple[Action, ...]:
    declaration = get_declaration(play)
    actions = [button(actor, "Roll", "roll", ask="dice vs under mod")]
    actions += [button(actor, format_rest_label(play, kind), "rest", kind=kind) for kind in declaration.rests]
    for verb, meter_names in _list_meter_verbs(play).items():
        action = button(actor, verb.capitalize(), verb, ask="amount pool", choices={"pool": meter_names})
        action = action.with_form(require="pool")
        # A meter's own − and + cover the usual amount of these two.
        actions.append(action.as_rare() if verb in ("spend", "gain") else action)
    if declaration.stats:
        action = button(actor, "Set a stat", "set", ask="field value", choices={"field": _get_stat_labels(play)})
        actions.append(action.with_form(labels={"field": "Stat"}).as_rare())
    return tuple(actions)


def build_panel(play: Custom) -> list[Widget]:
    """Return the GM's buttons for the characters that are ticked in the cast."""
    actions: list[Widget] = [
        Action(verb.capitalize(), verb, {}, ("who", "amount", "pool"), {"pool": meter_names}, require=("pool",))
        for verb, meter_names in _list_meter_verbs(play).items()
        if verb != "spend"
    ]
    actions += [
        Action(format_rest_label(play, kind), "rest", {"who": "party", "kind": kind}, ("who",))
        for kind in get_declaration(play).rests
    ]
    return [*actions, Action("Roll for them", "roll", ask=("who", "dice", "vs", "under", "mod"))]


def build_stepper(play: Custom, meter: str) -> Stepper:
    """Return the − and + actions of `meter`. Each user gets the first that they may send."""
    spend = build_step("Spend", "spend", meter)
    if meter in list_track_names(play):
        return Stepper((spend,), (build_step("Gain", "gain", meter), build_step("Gain", "heal", meter)))
    is_hit_by_default = meter == next(iter(play.settings.meters))
    decrease = (build_step("Hit", "hit", meter), spend) if is_hit_by_default else (spend,)
    return Stepper(decrease, (build_step("Heal", "heal", meter), build_step("Gain", "gain", meter)))


def get_choices(play: Custom) -> dict[str, Choices]:
    """Return the form suggestions for rolls and rests, by argument name."""
    declaration = get_declaration(play)
    return {
        "dice": {name: play.game.label(name) for name in declaration.rolls},
        "kind": {kind: format_rest_label(play, kind) for kind in declaration.rests},
    }


def _list_meter_verbs(play: Custom) -> dict[str, dict[str, str]]:
    """Return the labels of the meters that each verb's form offers, by verb. A verb with none is left out."""
    labels = {name: play.game.label(name) for name in play.settings.meters}
    tracks = {name: labels[name] for name in list_track_names(play)}
    pools = {name: label for name, label in labels.items() if name not in tracks}
    meters_by_verb = {"spend": labels, "hit": pools, "heal": pools, "gain": tracks}
    return {verb: meters for verb, meters in meters_by_verb.items() if meters}


def _get_stat_labels(play: Custom) -> dict[str, str]:
    return {name: play.game.label(name) for name in get_declaration(play).stats}
