"""Views: the state as widgets for `play.principal`. Only this module decides what an audience sees of the state."""

from collections.abc import Mapping

from msgspec import UNSET, Struct
from msgspec.structs import replace

from gloaming.engine.common_actions import build_common_choices, build_common_panel, build_sheet_actions, build_steppers
from gloaming.engine.conditions import get_condition, get_condition_label, get_visible_conditions
from gloaming.engine.meters import list_meter_names
from gloaming.engine.offers import Offer
from gloaming.engine.play import Play
from gloaming.engine.rows import Actor
from gloaming.engine.secret_conditions import format_secret_label, get_secret_stacks
from gloaming.engine.selectors import format_id_selector
from gloaming.engine.time.calendar import format_day_and_time
from gloaming.engine.time.durations import format_duration
from gloaming.engine.time.sun import get_phase
from gloaming.engine.time.timers import SECRET_EXPIRY
from gloaming.engine.triggers.forecast import build_forecast
from gloaming.engine.widgets import (
    Action,
    Badge,
    Boxes,
    Card,
    Cell,
    Choices,
    Countdown,
    Gauge,
    Grid,
    Stepper,
    Text,
    Widget,
)


class ActorView(Struct, frozen=True, omit_defaults=True, gc=False):
    """An actor as one audience sees it. For an NPC, players get only the name and the conditions."""

    id: str
    name: str
    npc: bool = False
    seen: bool = True
    groups: tuple[str, ...] = ()
    meters: tuple[Gauge | Boxes, ...] = ()
    conditions: tuple[Badge, ...] = ()
    marks: tuple[str, ...] = ()
    countdowns: tuple[Countdown, ...] = ()
    #: The game's additional columns of the party overview.
    glance: dict[str, Cell] = {}
    offers: tuple[Card, ...] = ()
    #: The game's own part of the sheet, with its actions.
    sheet: tuple[Widget, ...] = ()
    #: Orders a long cast: 1 with a condition, 2 with one of the game's own, and 3 if a game timer is running too.
    urgency: int = 0
    #: Whether the meters, marks, countdowns, glance and sheet are omitted. Only in a subscription with `outlines`.
    outline: bool = False


class TableView(Struct, frozen=True):
    """The campaign-wide state as one audience sees it."""

    now: int
    day: int
    time: str
    phase: str
    scene: int
    session: int
    tracker: tuple[Widget, ...]
    #: The GM's buttons. They contain no secret, because a GM's client may get the public view.
    panel: tuple[Widget, ...]
    #: The label of each condition that can be applied, by name.
    conditions: dict[str, str]
    #: Suggestions for any form, by the name of the argument.
    choices: dict[str, Choices]
    #: The − and + buttons of each meter, by field name.
    steppers: dict[str, Stepper] = {}
    #: The actions in the menu of every sheet, to which a client adds `who`.
    sheet_actions: tuple[Action, ...] = ()
    #: The verbs that `[players] allow` opens to an actor's owners, whatever the `access` of their forms.
    allowed_verbs: tuple[str, ...] = ()


def build_actor_view(play: Play, actor: Actor) -> ActorView | None:
    """Return the view of `actor` for the principal, or None if the principal may not see it."""
    if not play.can_see_actor(actor):
        return None
    badges = build_badges(play, actor)
    urgency = _compute_urgency(play, actor, badges) if badges else 0
    if not play.reads(actor):
        return ActorView(actor.id, actor.name, npc=True, conditions=badges, urgency=urgency)
    game = play.game
    return ActorView(
        actor.id,
        actor.name,
        actor.npc,
        actor.seen,
        actor.groups if play.principal.secrets else (),
        build_gauges(play, actor),
        badges,
        tuple(game.marks(play, actor)),
        build_countdowns(play, actor),
        game.glance(play, actor),
        tuple(offer.card(actor) for offer in play.list_objects(Offer, actor.id)),
        (*game.sheet(play, actor), *_build_notes(play, actor)),
        urgency,
    )


def build_actor_outline(play: Play, actor: Actor) -> ActorView:
    """Return what the GM needs to search, sort and pick `actor`, which is a twentieth of its view."""
    assert play.principal.secrets
    badges = build_badges(play, actor)
    urgency = _compute_urgency(play, actor, badges) if badges else 0
    return ActorView(
        actor.id, actor.name, actor.npc, actor.seen, actor.groups, conditions=badges, urgency=urgency, outline=True
    )


def strip_secrets(actor: Actor) -> Actor:
    """Return `actor` without its groups, its notes, and its secret conditions with their timers."""
    if not (actor.groups or actor.notes or actor.secret_conditions):
        return actor
    timers = {name: due for name, due in actor.timers.items() if not name.startswith(SECRET_EXPIRY)}
    return replace(actor, groups=(), notes=UNSET, secret_conditions=UNSET, timers=timers)


def build_table_view(play: Play) -> TableView:
    """Return the view of the campaign-wide state for the principal."""
    game, table = play.game, play.table
    conditions = {name: get_condition_label(play, name) for name in get_visible_conditions(play)}
    tracker = tuple(game.tracker(play))
    return TableView(
        table.now,
        *format_day_and_time(play, table.now),
        get_phase(play),
        table.scene,
        table.session,
        tracker + build_forecast(play),
        (*game.panel(play), *build_common_panel(play)),
        conditions,
        {"condition": conditions, **build_common_choices(play), **game.choices(play)},
        build_steppers(play, tracker),
        build_sheet_actions(play),
        play.settings.players.allow,
    )


def build_gauges(play: Play, actor: Actor) -> tuple[Gauge | Boxes, ...]:
    """Return a widget for each meter of `actor`, in display order."""
    return tuple([play.game.gauge(play, actor, name) for name in list_meter_names(play) if name in actor.meters])


def build_badges(play: Play, actor: Actor) -> tuple[Badge, ...]:
    """Return a badge for each condition of `actor` that the principal may see."""
    badges = [
        Badge(name, get_condition_label(play, name), stacks, get_condition(play, name).text)
        for name, stacks in actor.conditions.items()
    ]
    for name, stacks in get_secret_stacks(play, actor).items():
        badges.append(Badge(name, format_secret_label(play, name), stacks, get_condition(play, name).text, secret=True))
    return tuple(badges)


def build_countdowns(play: Play, actor: Actor) -> tuple[Countdown, ...]:
    """Return a countdown for each running timer of `actor` that the principal may see, earliest first."""
    return tuple(
        _build_countdown(play, name, due)
        for name, due in sorted(actor.timers.items(), key=lambda timer: timer[::-1])
        if play.principal.secrets or not name.startswith(SECRET_EXPIRY)
    )


def build_roster(play: Play, actors: list[Actor]) -> Grid:
    """Return the overview grid, with one row for each of `actors`."""
    rows: list[dict[str, Cell]] = []
    for actor in actors:
        row: dict[str, Cell] = {"Name": actor.name}
        state_labels = [
            badge.label + (f" ×{badge.stacks}" if badge.stacks > 1 else "") for badge in build_badges(play, actor)
        ]
        if play.reads(actor):
            row |= {gauge.label: gauge for gauge in build_gauges(play, actor)} | play.game.glance(play, actor)
            state_labels += play.game.marks(play, actor)
            state_labels += [
                f"{countdown.label} in {format_duration(countdown.due - play.now)}"
                for countdown in build_countdowns(play, actor)
            ]
        if actor.npc:
            state_labels.append("NPC" if actor.seen else "unseen NPC")
        rows.append(row | {"State": ", ".join(state_labels)})
    columns = (*{column: None for row in rows for column in row if column != "State"}, "State")
    return Grid(columns, tuple([tuple([row.get(column, "") for column in columns]) for row in rows]))


def button(
    actor: Actor,
    label: str,
    verb: str,
    *,
    ask: str = "",
    choices: Mapping[str, Choices] | None = None,
    disabled: str = "",
    **preset: object,
) -> Action:
    """Return a button with `label` that sends `verb` for `actor`, with the arguments in `preset`.

    `ask` lists the arguments that its form prompts for, separated by spaces, and `choices` suggests values for them. A
    non-empty `disabled` is the reason why it cannot be pressed.
    """
    preset = {"who": format_id_selector(actor), **preset}
    return Action(label, verb, preset, tuple(ask.split()), dict(choices or {}), actor.id, disabled)


def _build_countdown(play: Play, timer_name: str, due: int) -> Countdown:
    if timer := play.game.timers.get(timer_name):
        return Countdown(timer.label, due)
    is_secret = timer_name.startswith(SECRET_EXPIRY)
    label = (format_secret_label if is_secret else get_condition_label)(play, timer_name.partition(":")[2])
    return Countdown(f"{label} ends", due, is_secret)


def _build_notes(play: Play, actor: Actor) -> list[Text]:
    notes = actor.get_notes() if play.principal.secrets else {}
    return [Text(text, f"Note: {name.replace('-', ' ')}", secret=True) for name, text in notes.items()]


def _compute_urgency(play: Play, actor: Actor, badges: tuple[Badge, ...]) -> int:
    """Return `ActorView.urgency` for `actor`, whose visible conditions are the non-empty `badges`."""
    if not any(badge.name in play.game.conditions for badge in badges):
        return 1
    return 3 if play.reads(actor) and any(name in play.game.timers for name in actor.timers) else 2
