"""The interface by which a long operation reports its progress."""

from collections.abc import Collection, Iterable
from typing import Protocol


class ProgressTracker(Protocol):
    """Wraps the work items of a long operation."""

    def __call__[T](self, items: Collection[T], description: str) -> Iterable[T]:
        """Return an iterable of `items` that reports how many have been consumed, labelled `description`."""


def ignore_progress[T](items: Collection[T], description: str) -> Iterable[T]:
    """Return `items`, and report nothing."""
    return items
