"""One-line summaries of entries, and the events that report how a replay changed later entries."""

from gloaming.engine.events import Event, MessageEvent, RollEvent
from gloaming.engine.play import Play
from gloaming.engine.rulebook import CORRECTION
from gloaming.engine.text.summaries import filter_public_events, format_summary_line, has_public_cause, summarize_events
from gloaming.engine.values import format_count
from gloaming.storage.journal.entries import Entry

#: Public and secret downstream changes are each listed up to this count. The rest are counted, and are in the log.
MAX_LISTED_CHANGES = 50

#: The summary of an undone entry, whose only remaining effect is the external time that preceded it.
UNDONE_ENTRY_SUMMARY = "The time before it passed"


def list_visible_events(entry: Entry, *, secrets: bool) -> list[Event]:
    """Return all events of `entry` if `secrets` is True, and otherwise its public events."""
    return entry.events if secrets else filter_public_events(entry.events)


def get_visible_verb(entry: Entry, *, secrets: bool) -> str:
    """Return the verb of `entry`. Without `secrets` it is `tick` if only the effects of triggers are public."""
    return entry.verb if secrets or has_public_cause(entry.events) else "tick"


def summarize_entry(play: Play, entry: Entry) -> str:
    """Return a one-line summary of the events of `entry` that the principal of `play` may see."""
    return _format_events(play, list_visible_events(entry, secrets=play.principal.secrets))


def format_annotations(*, note: str, **flags: bool) -> str:
    """Return the suffix of a summary: the name of each of `flags` that is set, then `note`, as in " (note: ambush)"."""
    annotations = [name for name, is_set in flags.items() if is_set]
    if note:
        annotations.append(f"note: {' '.join(note.split())}")
    return "".join(f" ({annotation})" for annotation in annotations)


class DownstreamChanges:
    """The messages for `play` about the entries whose events a replay has changed.

    A message is public only if the entry's public events changed, and it then contains only those events.
    """

    def __init__(self, play: Play) -> None:
        self._play = play
        self._messages: list[MessageEvent] = []
        self._public_count = self._secret_count = 0

    def add_entry(self, previous: Entry, replayed: Entry) -> None:
        """Add a message with the summary of `replayed`, the result of replaying `previous`."""
        play, public_events = self._play, filter_public_events(replayed.events)
        if public_events == filter_public_events(previous.events):
            self._secret_count += 1
            if self._secret_count <= MAX_LISTED_CHANGES:
                summary = _format_events(play, replayed.events) if replayed.changes else "nothing"
                self._add_message(replayed, f"now: {summary}", secret=True)
            return
        self._public_count += 1
        if self._public_count > MAX_LISTED_CHANGES:
            return
        self._add_message(replayed, f"now: {_format_events(play, public_events) or 'nothing'}", secret=False)
        secret_events = [
            event for event in replayed.events if event.secret or (type(event) is RollEvent and event.shown)
        ]
        if summary := _format_events(play, secret_events):
            self._add_message(replayed, f"for the GM: {summary}", secret=True)

    def emit_messages(self) -> None:
        """Emit the messages, and the number of changes that have none."""
        self._play.emit_events(self._messages)
        counts = (self._public_count, "more result", False), (self._secret_count, "more secret result", True)
        for count, noun, is_secret in counts:
            if count > MAX_LISTED_CHANGES:
                text = f"{format_count(count - MAX_LISTED_CHANGES, noun)} changed."
                self._play.remark(None, text, CORRECTION, secret=is_secret)

    def _add_message(self, entry: Entry, text: str, *, secret: bool) -> None:
        self._messages.append(MessageEvent(f"entry:{entry.number}", f"[{entry.number}]", text, CORRECTION.id, secret))


def _format_events(play: Play, events: list[Event]) -> str:
    return format_summary_line(summarize_events(play.game, events))
