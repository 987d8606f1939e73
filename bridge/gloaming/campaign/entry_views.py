"""The view of a journal entry for an audience."""

from collections.abc import Iterable, Iterator

from gloaming.campaign.history.summaries import get_visible_verb, list_visible_events
from gloaming.engine.base_game import BaseGame
from gloaming.engine.text.narration import narrate_events
from gloaming.engine.text.summaries import EventSummary
from gloaming.protocol.messages import EntryView
from gloaming.storage.journal.entries import Entry


def build_entry_views(
    game: BaseGame,
    entries: Iterable[Entry],
    *,
    secrets: bool,
    with_events: bool = False,
    max_line_count: int | None = None,
) -> Iterator[EntryView]:
    """Yield the view of each of `game`'s `entries`. It has the audience's events only `with_events`.

    Without `secrets`, notes and commands are omitted, and so is an entry with no public event. `max_line_count`
    limits each summary, as in `narrate_events`.
    """
    for entry in entries:
        envelope = entry.order
        if (events := list_visible_events(entry, secrets=secrets)) or secrets:
            yield EntryView(
                entry.number,
                entry.inputs.at,
                entry.sender.name,
                get_visible_verb(entry, secrets=secrets),
                narrate_events(game, events, max_line_count),
                envelope.note if secrets else "",
                envelope.force,
                entry.undone,
                tuple(entry.corrects),
                # An import or a script may be megabytes long, and no form can amend one.
                command=envelope.command if secrets and _has_form(game, entry) else None,
                corrected=entry.revised if secrets else entry.retold,
                id=entry.id,
                events=events if with_events else [],
            )
        elif entry.retold:
            # The entry was public before a correction. Players learn that it is withdrawn, but not what replaced it.
            yield EntryView(entry.number, entry.inputs.at, "GM", "amend", EventSummary(), corrected=True, id=entry.id)


def has_public_view_changed(game: BaseGame, previous: Entry, revision: Entry) -> bool:
    """Return True if players see `revision` differently from `previous`, the same entry before a correction."""
    if previous.events == revision.events and (previous.by, previous.undone) == (revision.by, revision.undone):
        return False
    before, after = (
        list(build_entry_views(game, [entry], secrets=False, with_events=True)) for entry in (previous, revision)
    )
    return before != after


def _has_form(game: BaseGame, entry: Entry) -> bool:
    return entry.verb in game.verbs and not game.verbs[entry.verb].usage.internal
