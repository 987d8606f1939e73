"""Wrapping text to the terminal's width."""

import shutil
import sys
import textwrap
from functools import cache
from typing import TextIO


def get_terminal_width() -> int:
    """Return the number of columns of the terminal, or 100 if that is unknown."""
    return shutil.get_terminal_size((100, 24)).columns


def wrap_text(text: str, prefix: str, indent: int, width: int | None = None) -> list[str]:
    """Wrap `text` to `width`, or to the terminal's. `prefix` starts the first line, and `indent` spaces the others.

    A path, a link or an option is never split, so that it can be copied.
    """
    width = max(width or get_terminal_width(), indent + 12)
    if len(prefix) + len(text) <= width:
        return [(prefix + text).rstrip()]
    wrapper = textwrap.TextWrapper(width, prefix, " " * indent, break_long_words=False, break_on_hyphens=False)
    return wrapper.wrap(text) or [prefix.rstrip()]


def wrap_if_terminal(
    text: str, prefix: str = "", indent: int = 0, *, width: int | None = None, err: bool = False
) -> list[str]:
    """Call `wrap_text` if standard output, or with `err` standard error, is a terminal. A pipe gets one line."""
    is_terminal = _is_terminal(sys.stderr if err else sys.stdout)
    return wrap_text(text, prefix, indent, width) if is_terminal else [prefix + text]


@cache
def _is_terminal(stream: TextIO | None) -> bool:
    """Return True if `stream` is open on a terminal."""
    return stream is not None and stream.isatty()
