"""The `why` command, which lists the entries that changed a field."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Annotated

from msgspec import Meta, Struct

from gloaming.campaign.commands.base import HistoryVerb
from gloaming.campaign.history.interface import History
from gloaming.campaign.history.summaries import (
    UNDONE_ENTRY_SUMMARY,
    format_annotations,
    list_visible_events,
    summarize_entry,
)
from gloaming.engine.conditions import get_visible_conditions, normalize_condition_name
from gloaming.engine.events import ChangeEvent, Event, group_events_by_trigger
from gloaming.engine.execution.changes import Changes
from gloaming.engine.fields import read_field
from gloaming.engine.meters import list_meter_names
from gloaming.engine.play import Play
from gloaming.engine.rows import Actor, Entity, TableState
from gloaming.engine.selectors import format_id_selector, select_one_actor
from gloaming.engine.text.name_matching import normalize_name
from gloaming.engine.values import Name, Value, about, format_value
from gloaming.engine.verb import CommandEnvelope, Query, Usage
from gloaming.engine.widgets import Grid, Text
from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.storage.journal.changes import AFTER, BEFORE
from gloaming.storage.journal.entries import Entry
from gloaming.storage.journal.excerpts import Excerpt
from gloaming.storage.journal.journal import Journal
from gloaming.storage.journal.search_keys import CREATED_OR_REMOVED_TERM, GAME_OBJECT_KEY, get_subject_id

#: A derived field can change without a search term, so this many of its subject's latest entries are all read.
MAX_SCANNED_ENTRIES = 500
#: Only the entries that concern the field are rewound. These fields decide who may read it, so they always count.
_VISIBILITY_FIELDS = ("npc", "seen")


class Cause(Struct, frozen=True):
    """An entry that changed the value. `before` is None if the entry created the field."""

    entry: int
    before: Value | None
    after: Value | None
    sender: str
    what: str
    rules: list[str]
    note: str
    forced: bool
    amended: bool
    #: The triggers whose commands changed it. Only the GM gets them.
    triggers: list[str]


class Why(HistoryVerb, Query, frozen=True, tag="why"):
    """List the entries that changed a value, each with its sender, note and rule."""

    usage = Usage("who field", "why table time", access="anyone", section="History")

    who: Annotated[Name, about("One character, or `table`.")]
    field: Annotated[Name, about("A field, as for `get`.")]
    limit: Annotated[int, Meta(ge=1, le=10_000, description="How many entries, the latest ones.")] = 20

    def execute_command(self, history: History, play: Play, envelope: CommandEnvelope) -> None:
        """Write to `play` the field's current value, and the latest entries of `history` that changed it.

        Raises:
            CommandRefusedError: If the subject or the field is unknown, or if the principal may not read it.
        """
        search_key, selector, name = self._resolve_subject(play)
        (value,) = read_field(play, selector, self.field).values()
        newest_causes = list(islice(self._find_causes(history.journal, play, search_key, selector), self.limit + 1))
        causes = newest_causes[: self.limit][::-1]
        play.value = {"who": name, "field": self.field, "value": value, "entries": causes}
        play.widgets.append(Text(f"{name} {self.field}: {format_value(value)}"))
        columns = ("Entry", "Change", "Sender", "Rule", "What happened")
        rows = tuple(map(_format_row, causes))
        play.widgets.append(Grid(columns, rows) if rows else Text("No entry has changed it."))
        if len(newest_causes) > self.limit:
            play.widgets.append(Text(f"These are the latest {self.limit}. --limit shows more."))

    def _resolve_subject(self, play: Play) -> tuple[str, str, str]:
        """Return the search key of `who`, a selector for it that is also valid in past states, and its display name."""
        normalized_name = normalize_name(self.who)
        if normalized_name == "roll":
            raise CommandRefusedError(
                ErrorCode.INVALID, "A roll shows its own dice and modifiers. `gloam log` finds it."
            )
        if normalized_name == "table":
            return TableState.id, normalized_name, "Table"
        if ":" in normalized_name and normalized_name.partition(":")[0] in play.game.subjects:
            return GAME_OBJECT_KEY, self.who, self.who
        actor: Actor = select_one_actor(play, self.who)
        return actor.id, format_id_selector(actor), actor.name

    def _find_causes(self, journal: Journal, play: Play, search_key: str, selector: str) -> Iterator[Cause]:
        """Yield the causes, newest first. Each entry's entities are written to `play` to read the field from."""
        field = normalize_condition_name(self.field.replace("_", "-"))
        stored_field = field.removesuffix(".max")
        span = range(1, journal.latest_number + 1)
        is_condition = field in get_visible_conditions(play)
        is_indexed = is_condition or stored_field in list_meter_names(play)
        terms = () if search_key == GAME_OBJECT_KEY else (stored_field, *_VISIBILITY_FIELDS, CREATED_OR_REMOVED_TERM)

        def find_candidates() -> Iterator[int]:
            remaining_span = span
            if not is_indexed:
                for number in islice(
                    journal.search_numbers(span, [search_key], newest_first=True), MAX_SCANNED_ENTRIES
                ):
                    remaining_span = range(1, number)
                    yield number
            yield from journal.search_numbers(remaining_span, [search_key], words=terms, newest_first=True)

        for number in find_candidates():
            entry, excerpt = journal.get_excerpt(number, search_key)
            if entry.corrects:
                continue
            changes = _exclude_other_actors(play, search_key, entry.changes)
            after, before = (
                self._read_past_value(play, selector, journal.patch_entities(play.state.entities, [changes], side))
                for side in (AFTER, BEFORE)
            )
            # For a condition, 0 and None (not defined yet) both mean absent.
            if before != after and (before or after or not is_condition):
                yield _build_cause(play, entry, excerpt, search_key, field, before, after)
            if search_key != GAME_OBJECT_KEY and search_key not in play.state.entities:
                return

    def _read_past_value(self, play: Play, selector: str, entities: dict[str, Entity | None]) -> Value | None:
        """Write `entities` to `play`, and return the field of `selector`, or None if reading it is refused."""
        play.put_entities(entities)
        try:
            return next(iter(read_field(play, selector, self.field).values()))
        except CommandRefusedError:
            return None


def _exclude_other_actors(play: Play, search_key: str, changes: Changes) -> Changes:
    """Return `changes` without the other actors of a bulk command, which cannot affect the subject's field."""
    actor_ids = () if search_key == GAME_OBJECT_KEY else play.state.index.get("all", ())
    return {
        entity_id: change
        for entity_id, change in changes.items()
        if entity_id == search_key or entity_id not in actor_ids
    }


def _build_cause(
    play: Play,
    entry: Entry,
    excerpt: Excerpt | None,
    search_key: str,
    field: str,
    before: Value | None,
    after: Value | None,
) -> Cause:
    can_read_secrets = play.principal.secrets
    events = [] if entry.undone else list_visible_events(entry, secrets=can_read_secrets)
    subject_events = [event for event in events if search_key in (GAME_OBJECT_KEY, get_subject_id(event))]
    field_events = [event for event in subject_events if isinstance(event, ChangeEvent) and event.field == field]
    rule_ids = dict.fromkeys(getattr(event, "rule", "") for event in field_events or subject_events)
    return Cause(
        entry=entry.number,
        before=before,
        after=after,
        sender=entry.sender.name,
        what=_summarize_cause(play, entry, excerpt),
        rules=list(filter(None, rule_ids)),
        note=entry.order.note if can_read_secrets else "",
        forced=entry.order.force,
        amended=bool(entry.by) and not entry.undone,
        triggers=_list_triggers(events, field_events or subject_events),
    )


def _summarize_cause(play: Play, entry: Entry, excerpt: Excerpt | None) -> str:
    if entry.undone:
        return UNDONE_ENTRY_SUMMARY
    if excerpt:
        return excerpt.gm_summary if play.principal.secrets else excerpt.public_summary
    return summarize_entry(play, entry)


def _list_triggers(events: list[Event], causing_events: Sequence[Event]) -> list[str]:
    """Return the names of the triggers that emitted any of `causing_events`, which are items of `events`."""
    identities = set(map(id, causing_events))
    names = (name for name, event in group_events_by_trigger(events) if name and id(event) in identities)
    return list(dict.fromkeys(names))


def _format_row(cause: Cause) -> tuple[str, ...]:
    change = "→".join(format_value(value) or "none" for value in (cause.before, cause.after) if value is not None)
    summary = cause.what + format_annotations(amended=cause.amended, forced=cause.forced, note=cause.note)
    rules = [*cause.rules, *(f"trigger {name}" for name in cause.triggers)]
    return f"[{cause.entry}]", change, cause.sender, ", ".join(rules), summary
