"""The part of a campaign that history commands depend on."""

from collections.abc import Mapping
from typing import Protocol

from gloaming.engine.verb import Verb
from gloaming.storage.journal.journal import Journal
from gloaming.storage.progress import ProgressTracker


class History(Protocol):
    """A campaign's journal, and what is needed to replay its entries. `Campaign` implements it."""

    @property
    def journal(self) -> Journal:
        """The committed entries."""

    @property
    def verbs(self) -> Mapping[str, type[Verb]]:
        """The command types by tag, for decoding the command of an entry."""

    @property
    def track_progress(self) -> ProgressTracker:
        """Reports the progress of a long replay."""

    def get_pending_seconds(self) -> int:
        """Return the seconds by which the external clock is ahead of the stored game time."""
