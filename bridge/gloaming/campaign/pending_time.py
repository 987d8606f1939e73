"""Storage for the time that has elapsed on the external clock since the latest entry, and that no entry records."""

from msgspec import Struct

from gloaming.storage.journal.journal import Journal

_METADATA_KEY = "clock.pending"


class _PendingTime(Struct):
    seconds: int
    #: The number of the latest entry when it was saved.
    entry_number: int


def save_pending_seconds(journal: Journal, seconds: int) -> None:
    """Record in `journal` that the external clock is `seconds` ahead of the stored game time."""
    journal.metadata.set_value(_METADATA_KEY, _PendingTime(seconds, journal.latest_number))


def load_pending_seconds(journal: Journal) -> int:
    """Return the seconds last saved in `journal`, or 0 if a later entry has synchronized with the external clock."""
    pending = journal.metadata.get_value(_METADATA_KEY, _PendingTime)
    if not (pending and pending.seconds):
        return 0
    if pending.entry_number > journal.latest_number:
        return 0
    later_entries = journal.search_entries(range(pending.entry_number + 1, journal.latest_number + 1), rows=False)
    return pending.seconds if all(entry.inputs.clock is None for entry in later_entries) else 0
