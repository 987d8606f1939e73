"""Queries for the entries of a session."""

from collections.abc import Collection, Iterator
from typing import Annotated

from msgspec import Meta

from gloaming.engine.play import Play
from gloaming.engine.rows import TableState
from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.storage.journal.changes import get_field_change
from gloaming.storage.journal.entries import Entry
from gloaming.storage.journal.journal import Journal
from gloaming.storage.journal.search_keys import SESSION_END_KEY

SessionOption = Annotated[
    Annotated[int, Meta(ge=1)] | None, Meta(description="A session's number. By default, the latest with any play.")
]


def find_session_span(journal: Journal, play: Play, session: int | None) -> tuple[int, range]:
    """Return the number of `session` and the range of its entry numbers in `journal`, including its `end session`.

    If `session` is None, use the current session of `play`, or the previous one if no human has sent a command in it.

    Raises:
        CommandRefusedError: If `session` is after the current session.
    """
    current_session, stop = play.table.session, journal.latest_number + 1
    if session is None:
        _, span = find_session_span(journal, play, current_session)
        has_commands = any(entry.sender.person and not entry.undone for entry in read_effective_entries(journal, span))
        if has_commands or current_session == 1:
            return current_session, span
        return find_session_span(journal, play, current_session - 1)
    if session > current_session:
        raise CommandRefusedError(
            ErrorCode.UNKNOWN, f"There is no session {session}. This is session {current_session}."
        )
    # The index also lists the entries that ended a session until a correction.
    endings = journal.list_search_terms(SESSION_END_KEY)
    earlier_numbers = (number for number, ended_session in endings if int(ended_session) < session)
    start = next((number + 1 for number in earlier_numbers if _ends_session(journal.get_entry(number))), 1)
    later_numbers = (number for number, _ in reversed(endings) if number >= start)
    stop = next((number + 1 for number in later_numbers if _ends_session(journal.get_entry(number))), stop)
    return session, range(start, stop)


def read_effective_entries(journal: Journal, span: range, *key_groups: Collection[str]) -> Iterator[Entry]:
    """Yield the current revision of each entry of `journal` in `span` that is not a correction.

    An undone entry is included only if it still changes the state, by the external time that preceded it.
    `key_groups` filter the entries, as in `Journal.search_entries`.
    """
    entries = journal.search_entries(span, *key_groups)
    return (entry for entry in entries if not entry.corrects and (entry.changes or not entry.undone))


def _ends_session(entry: Entry | None) -> bool:
    return entry is not None and get_field_change(entry.changes, TableState.id, "session") is not None
