"""Events as short sentences, for the chat, the log and the recap."""

import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from gloaming.engine.base_game import BaseGame
from gloaming.engine.definitions import MeterWords
from gloaming.engine.events import ChangeEvent, Event, HeadlineEvent, MessageEvent
from gloaming.engine.rulebook import CORRECTION, OVERRIDE
from gloaming.engine.text.setting_changes import SETTINGS_HEADLINE
from gloaming.engine.text.summaries import EventSummary, SummaryLine, format_change, summarize_events
from gloaming.engine.values import Value, format_list

#: The table's counters, whose changes the headline of `end` already reports.
_COUNTER_FIELDS = frozenset(("scene", "session", "chapter"))
#: The common verbs' headlines that say nothing that the lines below them do not.
_REDUNDANT_HEADLINES = frozenset(
    ("Spent", "Accepted", "Declined", "Condition applied", "Conditions cleared", "New in the cast", "Removed")
)
_OPEN_OFFER_COUNT = re.compile(r"\d+ offers? still open")
#: A message that starts with a third-person verb continues its subject's name, as in "accepts: ...".
_PREDICATE_START = re.compile(r"([a-z]*[a-rt-z]s|can|cannot|will|[a-z]{2,}ed(?= \w))\b")
#: A character does not "spend" or "lose" what the GM sets or what a correction restores.
_RULES_WITHOUT_AGENT = frozenset((OVERRIDE.id, CORRECTION.id))
_PHASE_SENTENCES: dict[Value, str] = {"day": "Day breaks", "night": "Night falls"}
_CONDITION_PREFIXES = ("now ", "no longer ")


def narrate_events(game: BaseGame, events: Sequence[Event], max_line_count: int | None = None) -> EventSummary:
    """Return the summary of `events` for `game`, with its `title` and the `sentence` of each line set.

    Any lines after the first `max_line_count` are replaced by one that counts them.
    """
    summary = summarize_events(game, events)
    line_count = len(summary.lines)
    summary.lines = summary.lines[:max_line_count]
    if omitted_count := line_count - len(summary.lines):
        subjects = {line.subject for line in summary.lines}
        events = [event for event in events if not isinstance(event, ChangeEvent) or event.subject in subjects]
    # The prose for a summary's part, by subject and part. "" omits the part.
    rewordings: dict[tuple[str, str], str] = {
        (event.subject, event.text): ""
        for event in events
        if type(event) is MessageEvent and (event.text in game.bookkeeping or _OPEN_OFFER_COUNT.fullmatch(event.text))
    }
    # A trigger's changes follow those of its cause under the same headline, and have rules of their own.
    first_rules: dict[str, str] = {}
    for headline, change in _list_net_changes(events):
        part = format_change(game, change)
        if change.field in game.bookkeeping or (not change.subject and change.field in _COUNTER_FIELDS):
            rewordings[change.subject, part] = ""
        elif not part or change.rule in _RULES_WITHOUT_AGENT:
            continue
        elif not change.subject and change.field in ("time", "phase"):
            rewordings["", part] = _PHASE_SENTENCES.get(change.after) or f"It is {change.after}"
        elif game.is_meter_change(change):
            is_spent = headline == "Spent" and change.rule == first_rules.setdefault(headline, change.rule)
            rewordings[change.subject, part] = _format_meter_change(game, change, part, is_spent=is_spent)
    for line in summary.lines:
        if line.name:
            parts = (rewordings.get((line.subject, part), part) for part in line.parts)
            line.sentence = _join_parts(line, list(filter(None, parts)))
        else:
            line.sentence = _remove_redundant_headline(game, " ".join(line.parts))
    has_content = any(line.sentence or line.rolls for line in summary.lines)
    if omitted_count:
        summary.lines.append(SummaryLine("", [f"and {omitted_count} more"]))
    summary.title = _remove_redundant_headline(game, summary.headline) if has_content else summary.headline
    if summary.title.startswith(SETTINGS_HEADLINE):
        summary.title = "The rules change" + summary.title.removeprefix(SETTINGS_HEADLINE)
    return summary


def _remove_redundant_headline(game: BaseGame, text: str) -> str:
    """Return `text`, a headline and the table's sentences after it, without a headline that `game` omits."""
    headline, _, sentences = text.partition(". ")
    return sentences if headline in _REDUNDANT_HEADLINES or headline in game.bookkeeping else text


def _list_net_changes(events: Iterable[Event]) -> list[tuple[str, ChangeEvent]]:
    """Return the net change of each field under each headline of `events`, with the text of that headline."""
    changes: dict[tuple[int, str, str], tuple[str, ChangeEvent]] = {}
    headline_index, headline = -1, ""
    for index, event in enumerate(events):
        if type(event) is HeadlineEvent:
            headline_index, headline = index, event.text
        elif type(event) is ChangeEvent:
            key = headline_index, event.subject, event.field
            changes[key] = headline, replace(event, before=changes[key][1].before) if key in changes else event
    return list(changes.values())


def _format_meter_change(game: BaseGame, change: ChangeEvent, part: str, *, is_spent: bool) -> str:
    """Return the summary text `part` of a meter's `change` as a predicate, such as "loses 2 Armor (3→1)"."""
    before, after = int(change.before), int(change.after)
    words = game.meter_words.get(change.field) or MeterWords("spends" if is_spent else "loses")
    values, amount = f"{before}→{after}", abs(after - before)
    cause = part.partition(values)[2].strip(" ()")
    details = f"{values}, {cause}" if cause else values
    unit = words.singular if amount == 1 and words.singular else game.label(change.field)
    return f"{words.decrease if after < before else words.increase} {amount} {unit} ({details})"


def _join_parts(line: SummaryLine, parts: list[str]) -> str:
    """Return `parts` as sentences that follow the name of `line`, or that stand alone if it is the table's."""
    if not line.subject:
        return " ".join(map(_format_sentence, parts))
    # The predicates of each sentence that has the line's name as its subject.
    predicate_lists: list[list[str]] = []
    fragments: list[str] = []
    previous_verb = ""
    for part in parts:
        predicate = f"is {part}" if part.startswith(_CONDITION_PREFIXES) else part
        if not _PREDICATE_START.match(predicate):
            fragments.append(part)
            continue
        verb, _, remainder = predicate.partition(" ")
        # A predicate with a colon ends in quoted text, which nothing may continue.
        if not predicate_lists or ": " in predicate_lists[-1][-1]:
            predicate_lists.append([predicate])
        else:
            predicate_lists[-1].append(remainder if verb == previous_verb and remainder else predicate)
        previous_verb = verb
    if not predicate_lists:
        return f": {_add_period(', '.join(fragments))}" if fragments else ""
    sentences = [_add_period(format_list(predicates, max_count=len(predicates))) for predicates in predicate_lists]
    return " ".join(("", f" {line.name} ".join(sentences), *map(_format_sentence, fragments)))


def _format_sentence(text: str) -> str:
    return _add_period(text[:1].upper() + text[1:])


def _add_period(text: str) -> str:
    return text if text.endswith((".", "!", "?")) else f"{text}."
