"""Progress indicators for long operations. They appear only on a terminal, and Rich is imported only then."""

import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager


def track_progress[T](items: Collection[T], description: str) -> Iterable[T]:
    """Return an iterable of `items` that shows a progress bar labelled `description`."""
    if not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, description, console=Console(stderr=True), transient=True)


@contextmanager
def show_spinner(description: str) -> Iterator[None]:
    """Show a spinner labelled `description` during an operation whose progress cannot be measured."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console

    with Console(stderr=True).status(description):
        yield
