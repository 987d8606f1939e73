"""Rendering of events as text for one audience."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from gloaming.engine.base_game import BaseGame
from gloaming.engine.events import (
    ActionPromptEvent,
    ChangeEvent,
    Event,
    HeadlineEvent,
    MessageEvent,
    RollEvent,
    StacksChangedEvent,
    TriggerEvent,
)
from gloaming.engine.rulebook import HOUSE
from gloaming.engine.text.setting_changes import condense_setting_changes
from gloaming.engine.values import format_list, format_value
from gloaming.engine.widgets import Action, RollResult


class SummaryLine(Struct, omit_defaults=True, gc=False):
    """The events of one subject. A line with no name is the headline of a later step of a script."""

    name: str
    parts: list[str]
    subject: str = ""
    rolls: tuple[RollResult, ...] = ()
    #: `parts` as prose without bookkeeping, which directly follows `name` if there is a `subject`. Only in log entries.
    sentence: str | None = None


class EventSummary(Struct, omit_defaults=True):
    """The events of one command as text: a headline, and a line for each subject."""

    headline: str = ""
    lines: list[SummaryLine] = []
    #: Buttons for follow-up actions.
    actions: list[Action] = []
    #: `headline` without the words that the lines repeat. Only in log entries.
    title: str | None = None


def filter_public_events(events: Iterable[Event]) -> list[Event]:
    """Return the `events` that players may see.

    A headline is omitted too unless its command has a public event of its own, apart from those of triggers.
    """
    public_events: list[Event] = []
    # The index in `public_events` of a headline that has no such event yet, and in `events` of a firing's last event.
    headline_index, firing_end = None, -1
    for index, event in enumerate(events):
        if type(event) is HeadlineEvent:
            if headline_index is not None:
                del public_events[headline_index]
            headline_index = None if event.secret else len(public_events)
        elif type(event) is TriggerEvent:
            firing_end = index + event.event_count
        elif index > firing_end and not event.secret:
            headline_index = None
        if not event.secret:
            public_events.append(
                replace(event, roll=event.shown, shown=None) if type(event) is RollEvent and event.shown else event
            )
    if headline_index is not None:
        del public_events[headline_index]
    return public_events


def has_public_cause(events: Sequence[Event]) -> bool:
    """Return True unless triggers fired in `events`, and players may see nothing but their effects."""
    firings = [(index, event.event_count) for index, event in enumerate(events) if type(event) is TriggerEvent]
    effect_indexes = {index + offset for index, count in firings for offset in range(1, count + 1)}
    own_events = (event for index, event in enumerate(events) if index not in effect_indexes)
    return not firings or bool(filter_public_events(own_events))


def summarize_events(game: BaseGame, events: Iterable[Event]) -> EventSummary:
    """Return the summary of `events`, with the labels and phrases of `game`."""
    summary = EventSummary()
    sections: list[tuple[str, list[Event]]] = [("", [])]
    for event in events:
        if type(event) is HeadlineEvent:
            sections.append((event.text, []))
        elif type(event) is ActionPromptEvent:
            summary.actions.append(event.action)
        else:
            sections[-1][1].append(event)
    for heading, section_events in sections:
        if heading or section_events:
            sentences, lines = _build_lines(game, section_events)
            headline = " ".join([f"{heading}." if heading and sentences else heading, *sentences]).strip()
            if not summary.headline and not summary.lines:
                summary.headline = headline
            elif headline:
                summary.lines.append(SummaryLine("", [headline]))
            summary.lines += lines
    return summary


def format_summary_line(summary: EventSummary, max_count: int = 3) -> str:
    """Return `summary` as one line for a log or an error message, with at most `max_count` subjects."""
    line_texts = [
        " ".join(filter(None, (line.name, ", ".join(list_line_parts(line))))) for line in summary.lines[:max_count]
    ]
    if len(summary.lines) > max_count:
        line_texts.append(f"{len(summary.lines) - max_count} more")
    return ": ".join(filter(None, (summary.headline.rstrip("."), "; ".join(line_texts))))


def list_line_parts(line: SummaryLine) -> list[str]:
    """Return the parts of `line`, preceded by the title, total and outcome of each of its rolls."""
    totals = [(roll, "" if roll.total is None else str(roll.total)) for roll in line.rolls]
    return [" ".join(filter(None, (roll.title, total, roll.outcome))) for roll, total in totals] + line.parts


def _build_lines(game: BaseGame, events: list[Event]) -> tuple[list[str], list[SummaryLine]]:
    """Return the table's sentences and a line for each subject. Changes of one field merge into a single change."""
    merged: dict[tuple[str, str | int], Any] = {}
    firings: list[TriggerEvent] = []
    for event in events:
        if isinstance(event, ChangeEvent):
            key = (event.subject, event.field)
            merged[key] = replace(event, before=merged[key].before) if key in merged else event
        elif type(event) is MessageEvent:
            merged[event.subject, f" {event.text}"] = event
        elif type(event) is RollEvent:
            merged[event.subject, len(merged)] = event
        elif type(event) is TriggerEvent:
            firings.append(event)
    sentences: list[str] = []
    setting_messages: list[str] = []
    lines: dict[str, SummaryLine] = {}
    for event in merged.values():
        event_type, subject = type(event), event.subject
        if event_type is RollEvent:
            lines.setdefault(subject, SummaryLine(event.name or "Table", [], subject)).rolls += (event.roll,)
        elif event_type is MessageEvent and not subject:
            (setting_messages if event.rule == HOUSE.id else sentences).append(event.text)
        elif text := event.text if event_type is MessageEvent else format_change(game, event):
            if subject in lines:
                lines[subject].parts.append(text)
            else:
                lines[subject] = SummaryLine(event.name or "Table", [text], subject)
    if setting_messages:
        sentences += condense_setting_changes(setting_messages)
    if firings:
        sentences += _describe_firings(firings)
    if table_line := lines.pop("", None):
        lines[""] = table_line
    return sentences, list(lines.values())


def _describe_firings(events: list[TriggerEvent]) -> list[str]:
    """Return a sentence that names the triggers which fired in `events`, and one for each that was refused."""
    counts = Counter((event.trigger, bool(event.refusal)) for event in events)
    labels = {key: key[0] + f" ×{count}" * (count > 1) for key, count in counts.items()}
    names = [label for (_, is_refused), label in labels.items() if not is_refused]
    refusals = {event.trigger: event.refusal for event in events if event.refusal}
    return [
        *([f"Trigger{'s' * (len(names) > 1)} {format_list(names)} fired."] if names else []),
        *(f"Trigger {labels[name, True]} was refused. {refusal}" for name, refusal in refusals.items()),
    ]


def format_change(game: BaseGame, event: ChangeEvent) -> str:
    """Return the text of `event` in a summary for `game`, or "" if it is omitted."""
    before, after = event.before, event.after
    if before == after:
        return ""
    label, cause = _get_label_and_cause(game, event.field, event.rule)
    if type(event) is StacksChangedEvent:
        label = event.label or label
        text = (
            f"no longer {label}" if not after else f"now {label}" if (before, after) == (0, 1) else f"{label} ×{after}"
        )
    elif type(after) is int:
        text = f"{label} {before}→{after}"
    elif (event.field, after) in game.phrases:
        text = game.phrases[event.field, after]
    else:
        text = f"{label} {format_value(before) or 'none'}→{format_value(after) or 'none'}"
    return text and text + cause


@cache
def _get_label_and_cause(game: BaseGame, field: str, rule_id: str) -> tuple[str, str]:
    rule = game.rules.get(rule_id)
    return game.label(field), f" ({rule.cause})" if rule and rule.cause else ""
