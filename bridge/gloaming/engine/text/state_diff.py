"""Events for the difference between two states, for changes that no rule reports.

Each audience's events are the difference between two of its own views, so they reveal nothing beyond those views.
"""

from collections.abc import Iterable, Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from gloaming.engine.conditions import get_visible_conditions
from gloaming.engine.events import ChangeEvent, MessageEvent, StacksChangedEvent
from gloaming.engine.execution.inputs import GM, PUBLIC_AUDIENCE, Principal
from gloaming.engine.execution.settings_update import flatten_settings
from gloaming.engine.fields import get_actor_fields, get_table_fields
from gloaming.engine.offers import Offer
from gloaming.engine.play import Play
from gloaming.engine.rows import Actor, Entity, list_subject_ids
from gloaming.engine.rulebook import Rule
from gloaming.engine.secret_conditions import format_secret_label, get_secret_stacks
from gloaming.engine.time.calendar import format_game_time
from gloaming.engine.time.durations import format_duration
from gloaming.engine.values import Value
from gloaming.engine.verbs.house import emit_settings_diff
from gloaming.engine.views import build_countdowns
from gloaming.engine.widgets import Card, Group, Widget


class _Snapshot(Struct):
    """An actor, or if `name` is "" the table, as one audience sees it."""

    name: str
    fields: dict[str, Value]
    #: The cards and countdowns that it shows, each with a description of its state.
    items: dict[str, str] = {}
    conditions: set[str] = set()
    #: The labels of custom conditions, by name.
    labels: dict[str, str] = {}
    #: True for an NPC in the public view, where removing it and hiding it must look the same.
    is_opaque: bool = False
    #: The stack count and the label of each secret condition, by name.
    secret_conditions: dict[str, tuple[int, str]] = {}


def emit_state_diff(play: Play, rule: Rule, old: Mapping[str, Entity | None], pending_seconds: int = 0) -> None:
    """Emit an event under `rule` for each difference between the state with the entities `old` and the current one.

    Game times are reported `pending_seconds` later than they are stored, as the clocks show them.
    """
    new = {entity_id: play.state.entities.get(entity_id) for entity_id in old}
    subject_ids = sorted(list_subject_ids((*old.values(), *new.values())))
    after = [_take_snapshots(play, principal, subject_ids, pending_seconds) for principal in (GM, PUBLIC_AUDIENCE)]
    with play.substitute_entities(old):
        before = [_take_snapshots(play, principal, subject_ids, pending_seconds) for principal in (GM, PUBLIC_AUDIENCE)]
        old_settings = flatten_settings(play.settings)

    gm_events = list(_diff_snapshots(before[0], after[0], rule))
    public_events = dict.fromkeys(_diff_snapshots(before[1], after[1], rule))
    play.emit_events(event if event in public_events else replace(event, secret=True) for event in gm_events)
    # An NPC or a card can enter or leave the public view while the GM's view does not change.
    emitted = set(gm_events)
    play.emit_events(event for event in public_events if isinstance(event, MessageEvent) and event not in emitted)
    emit_settings_diff(play, old_settings)


def _diff_snapshots(
    before: dict[str, _Snapshot], after: dict[str, _Snapshot], rule: Rule
) -> Iterator[ChangeEvent | MessageEvent]:
    for subject_id, snapshot in (before | after).items():
        name = snapshot.name
        if subject_id not in before or subject_id not in after:
            messages = (
                ("is out of sight", "appears") if snapshot.is_opaque else ("leaves the campaign", "joins the campaign")
            )
            yield MessageEvent(subject_id, name, messages[subject_id in after], rule.id)
            continue
        old, new = before[subject_id], after[subject_id]
        for field in old.fields | new.fields:
            if field in old.conditions or field in new.conditions:
                stacks = old.fields.get(field, 0), new.fields.get(field, 0)
                if stacks[0] != stacks[1]:
                    label = new.labels.get(field) or old.labels.get(field, "")
                    yield StacksChangedEvent(subject_id, name, field, *stacks, rule.id, label=label)
            elif (value := old.fields.get(field, "")) != new.fields.get(field, ""):
                yield ChangeEvent(subject_id, name, field, value, new.fields.get(field, ""), rule.id)
        for field, (_, label) in (old.secret_conditions | new.secret_conditions).items():
            old_count, new_count = (version.secret_conditions.get(field, (0,))[0] for version in (old, new))
            if old_count != new_count:
                yield StacksChangedEvent(subject_id, name, field, old_count, new_count, rule.id, True, label)
        for title in old.items | new.items:
            if old.items.get(title) != (state := new.items.get(title)):
                text = f"{title} is gone" if state is None else f"{title}: {state}" if state else f"{title} is in play"
                yield MessageEvent(subject_id, name, text if subject_id else f"{text.rstrip('.')}.", rule.id)


def _take_snapshots(
    outer: Play, principal: Principal, subject_ids: Iterable[str], pending_seconds: int
) -> dict[str, _Snapshot]:
    play = outer.create_view(principal)
    table = get_table_fields(play) | {"time": format_game_time(play, play.now + pending_seconds)}
    del table["day"]
    snapshots = {"": _Snapshot("", table, dict(_describe_cards(play.game.tracker(play))))}
    conditions = set(get_visible_conditions(play))
    for subject_id in subject_ids:
        if isinstance(actor := play.state.entities.get(subject_id), Actor) and play.can_see_actor(actor):
            secret_conditions = {
                name: (stack_count, format_secret_label(play, name))
                for name, stack_count in get_secret_stacks(play, actor).items()
            }
            is_readable, condition_names = play.reads(actor), {*conditions, *actor.conditions, *secret_conditions}
            items = _describe_sheet_items(play, actor, pending_seconds) if is_readable else {}
            fields, labels = get_actor_fields(play, actor), play.table.get_condition_labels()
            fields |= {name: actor.conditions.get(name, 0) for name in secret_conditions}
            snapshots[subject_id] = _Snapshot(
                actor.name, fields, items, condition_names, labels, not is_readable, secret_conditions
            )
    return snapshots


def _describe_sheet_items(play: Play, actor: Actor, pending_seconds: int) -> dict[str, str]:
    timers = {
        f"{countdown.label} countdown": f"{format_duration(max(countdown.due - play.now - pending_seconds, 0))} left"
        for countdown in build_countdowns(play, actor)
    }
    offers = {f"the offer “{offer.text}”": "" for offer in play.list_objects(Offer, actor.id)}
    return timers | offers | dict(_describe_cards(play.game.sheet(play, actor)))


def _describe_cards(widgets: Iterable[Widget]) -> Iterator[tuple[str, str]]:
    for widget in widgets:
        if isinstance(widget, Group):
            yield from _describe_cards(widget.widgets)
        elif isinstance(widget, Card):
            tokens = [f"◆ {widget.tokens}"] if widget.tokens else []
            yield f"“{widget.title}”", ", ".join([*widget.tags, *tokens])
