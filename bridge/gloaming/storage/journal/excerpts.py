"""The excerpt of a bulk entry: what a query about the table or a PC needs, without the other actors."""

from itertools import islice

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from gloaming.engine.base_game import BaseGame
from gloaming.engine.events import Event, TriggerEvent, group_events_by_trigger
from gloaming.engine.execution.inputs import Inputs
from gloaming.engine.rows import GameObject, TableState
from gloaming.engine.text.summaries import filter_public_events, format_summary_line, summarize_events
from gloaming.engine.verb import CommandEnvelope
from gloaming.storage.journal.changes import AFTER, BEFORE
from gloaming.storage.journal.entries import Entry
from gloaming.storage.journal.entry_codec import encode_entry
from gloaming.storage.journal.search_keys import get_subject_id, is_subject_key

#: An excerpt covers this many subjects of public events, besides the table.
_MAX_SUBJECT_COUNT = 16


class Excerpt(Struct, frozen=True, array_like=True):
    """An entry that is reduced to the events and changes of `subject_ids`, the settings and the game objects."""

    subject_ids: list[str]
    #: The one-line summaries of the whole entry.
    gm_summary: str
    public_summary: str
    #: The encoded entry, without its command's arguments and inputs.
    body: Raw


def encode_excerpt(game: BaseGame, entry: Entry) -> bytes:
    """Return the JSON of the excerpt of `entry`, which belongs to `game`."""
    public_events = filter_public_events(entry.events)
    public_ids = filter(is_subject_key, dict.fromkeys(filter(None, map(get_subject_id, public_events))))
    subject_ids = {TableState.id, *islice(public_ids, _MAX_SUBJECT_COUNT)}
    events: list[Event] = []
    for trigger_name, event in group_events_by_trigger(entry.events):
        if get_subject_id(event) in subject_ids:
            events += [TriggerEvent(trigger_name, "", 0, event_count=1), event] if trigger_name else [event]
    changes = {
        entity_id: change
        for entity_id, change in entry.changes.items()
        if entity_id in subject_ids
        or not is_subject_key(entity_id)
        or (type(change) is tuple and isinstance(change[BEFORE] or change[AFTER], GameObject))
    }
    envelope = CommandEnvelope(command={"type": entry.verb}, note=entry.order.note, force=entry.order.force)
    body = encode_entry(replace(entry, order=envelope, inputs=Inputs(), events=events, changes=changes, sources=()))
    gm_summary, public_summary = (
        format_summary_line(summarize_events(game, visible_events)) for visible_events in (entry.events, public_events)
    )
    return msgspec.json.encode(Excerpt(sorted(subject_ids), gm_summary, public_summary, Raw(body)))
