"""The search keys under which the journal indexes each entry, so that a search reads only matching entries."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import msgspec

from gloaming.engine.events import ChangeEvent, Event, MessageEvent, RollEvent, TriggerEvent
from gloaming.engine.rolls import Roll
from gloaming.engine.rows import GameObject, TableState
from gloaming.engine.rulebook import SUN
from gloaming.engine.text.name_matching import normalize_name
from gloaming.storage.journal.changes import AFTER, BEFORE, get_field_change
from gloaming.storage.journal.entries import Entry

#: The search terms of an entry, by search key.
type SearchKeys = dict[str, set[str]]

#: The key of an entry that has a public event.
PUBLIC_EVENT_KEY = ":told"
#: The key of an entry that ends a session. Its search term is the number of that session.
SESSION_END_KEY = ":session"
#: The key of an entry that changes a game object other than a roll.
GAME_OBJECT_KEY = ":pieces"
#: The key of an entry that changes a game object that has no owner.
UNOWNED_OBJECT_KEY = ":unowned"

#: Under an entity's id, the search term of an entry that created or removed the entity.
CREATED_OR_REMOVED_TERM = ":whole"


def build_search_keys(entry: Entry) -> SearchKeys:
    """Return the search terms of `entry` by search key.

    The id of an actor or of the table state is a key, and its terms are the names of the changed fields.
    """
    terms_by_key: dict[str, set[str]] = defaultdict(set)
    terms_by_key[format_sender_key(entry.sender.name)] = set()
    for verb in _get_verbs(entry):
        terms_by_key[format_verb_key(verb)] = set()
    for source in entry.sources:
        terms_by_key[format_source_key(source.base)] = set()
    for event in entry.events:
        if not event.secret:
            terms_by_key[PUBLIC_EVENT_KEY] = set()
        if type(event) is TriggerEvent:
            terms_by_key[format_trigger_key(event.trigger)] = set()
        elif subject_id := get_subject_id(event):
            terms_by_key[subject_id].update((event.field,) if isinstance(event, ChangeEvent) else ())
    for entity_id, change in entry.changes.items():
        if isinstance(change, dict):
            terms_by_key[entity_id].update(_list_changed_fields(change))
        elif isinstance(entity := change[AFTER] or change[BEFORE], GameObject):
            for version in filter(None, change):
                terms_by_key.setdefault(version.owner or UNOWNED_OBJECT_KEY, set())
            if not isinstance(entity, Roll):
                terms_by_key[GAME_OBJECT_KEY] = set()
        elif None in change:
            terms_by_key[entity_id].add(CREATED_OR_REMOVED_TERM)
        else:
            terms_by_key[entity_id].update(_list_changed_fields(_build_field_pairs(change)))
    is_session_named = "session" in terms_by_key.get(TableState.id, ()) and not entry.corrects
    if is_session_named and (sessions := get_field_change(entry.changes, TableState.id, "session")):
        terms_by_key[SESSION_END_KEY] = {f"{sessions[BEFORE]:d}"}
    return terms_by_key


def is_subject_key(key: str) -> bool:
    """Return True if `key` is the id of an actor or of a game object. Every other key starts with a colon."""
    return not key.startswith(":")


def format_source_key(base: str) -> str:
    """Return the search key of the entries that applied a hand edit of `base`."""
    return f":source:{base}"


@lru_cache
def format_sender_key(name: str) -> str:
    """Return the search key of the entries sent by the principal called `name`."""
    return f":sender:{normalize_name(name)}"


def format_verb_key(verb: str) -> str:
    """Return the search key of the entries that executed the command tag `verb`."""
    return f":verb:{verb}"


def format_trigger_key(name: str) -> str:
    """Return the search key of the entries in which the trigger `name` fired."""
    return f":trigger:{name}"


def get_subject_id(event: Event) -> str:
    """Return the id of the entity that `event` is about, or "". A change with no subject is about the table state."""
    if isinstance(event, ChangeEvent):
        return event.subject or TableState.id
    return event.subject if isinstance(event, MessageEvent | RollEvent) else ""


def _get_verbs(entry: Entry) -> set[str]:
    """Return the verb of `entry`, that of each step if it ran a script, and each sunrise or sunset that it caused."""
    steps = entry.order.command["steps"] if entry.verb == "run" else ()
    step_verbs = (str(step["order"]["command"].get("type", "")) for step in steps)
    return {entry.verb, *step_verbs, *_list_sun_verbs(entry)}


def _list_sun_verbs(entry: Entry) -> list[str]:
    return [
        "sunrise" if event.after == "day" else "sunset"
        for event in entry.events
        if type(event) is ChangeEvent and event.field == "phase" and event.rule == SUN.id and not entry.corrects
    ]


def _list_changed_fields(patch: dict[str, Any]) -> list[str]:
    """Return the fields, meters and conditions that `patch` changes, spelled as on the command line."""
    names = list(patch)
    for field in ("meters", "conditions"):
        if child := patch.get(field):
            names += child if isinstance(child, dict) else _build_field_pairs(child)
    return [name.replace("_", "-") for name in names]


def _build_field_pairs(pair: Sequence[Any]) -> dict[str, Any]:
    """Return the values before and after of each key that differs between the two Structs or dictionaries in `pair`."""
    before, after = msgspec.to_builtins(pair)
    return {key: (before.get(key), after.get(key)) for key in before | after if before.get(key) != after.get(key)}
