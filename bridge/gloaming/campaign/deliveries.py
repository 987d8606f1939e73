"""The notifications and macros of an entry's firings, and whether they still stand when their turn comes."""

from collections import defaultdict

from gloaming.engine import limits
from gloaming.engine.events import TriggerEvent
from gloaming.engine.play import Play
from gloaming.engine.text.narration import narrate_events
from gloaming.engine.text.summaries import SummaryLine, filter_public_events, list_line_parts
from gloaming.engine.triggers.state import Firing
from gloaming.engine.values import format_count
from gloaming.storage.journal.entries import Entry
from gloaming.storage.journal.journal import Journal
from gloaming.storage.journal.outbox import Delivery, DeliveryKind
from gloaming.storage.journal.search_keys import format_trigger_key

#: A notification has a line for this many subjects, and counts the rest.
MAX_LISTED_SUBJECTS = 12


def build_deliveries(play: Play, entry: Entry) -> list[Delivery]:
    """Return the deliveries of the firings in `play`, which is committed as `entry`, in the order that they fired.

    Only the last `limits.DELIVERIES` firings of each trigger deliver. A firing with a secret cause notifies nobody.
    """
    firings = play.triggers.firings
    indexes: dict[tuple[DeliveryKind, str], list[int]] = defaultdict(list)
    for index, firing in enumerate(firings):
        if firing.config.notify and firing.cause:
            indexes["notify", firing.name].append(index)
        if firing.config.macro:
            indexes["macro", firing.name].append(index)
    deliveries = []
    for (kind, name), firing_indexes in indexes.items():
        omitted_count = max(len(firing_indexes) - limits.DELIVERIES, 0)
        for index in firing_indexes[omitted_count:]:
            firing, text = firings[index], ""
            if kind == "notify":
                text = _format_notification(play, firing, omitted_count * (index == firing_indexes[omitted_count]))
            id = f"{int(entry.inputs.at * 1e6):016x}-{entry.number:x}-{index:05}"
            target = firing.config.notify if kind == "notify" else firing.config.macro
            deliveries.append(Delivery(kind, id, target, name, entry.id, entry.number, entry.inputs.at, text))
    return sorted(deliveries, key=lambda delivery: delivery.id)


def is_withdrawn(journal: Journal, delivery: Delivery) -> bool:
    """Return True if a correction, a merge or a restore in `journal` has taken back the firing of `delivery`."""
    entry = journal.get_entry(delivery.entry_number)
    if entry is None or entry.id != delivery.entry_id:
        # A merge has renumbered the entry, or it is gone.
        span, keys = range(1, journal.latest_number + 1), [format_trigger_key(delivery.trigger)]
        candidates = journal.search_entries(span, keys, newest_first=True, rows=False)
        entry = next((candidate for candidate in candidates if candidate.id == delivery.entry_id), None)
    if entry is None or entry.undone or entry.by:
        return True
    firings = (event for event in entry.events if type(event) is TriggerEvent and not event.refusal)
    return all(event.trigger != delivery.trigger for event in firings)


def _format_notification(play: Play, firing: Firing, omitted_count: int) -> str:
    """Return the cause and the effects of `firing` as players see them. `omitted_count` earlier ones are not sent."""
    summary = narrate_events(play.game, filter_public_events(firing.events))
    lines = [f"{firing.cause}. {summary.headline}".rstrip(), *filter(None, map(_format_line, summary.lines))]
    if (unlisted_count := len(lines) - 1 - MAX_LISTED_SUBJECTS) > 0:
        lines[-unlisted_count:] = [f"And {unlisted_count} more."]
    if omitted_count:
        lines.append(f"This follows {format_count(omitted_count, 'earlier occurrence')} with no notification.")
    return "\n".join(lines)


def _format_line(line: SummaryLine) -> str:
    if line.rolls:
        return f"{line.name}: {', '.join(list_line_parts(line))}."
    return f"{line.name if line.subject else ''}{line.sentence}" if line.sentence else ""
