"""Writing to the standard streams. Control characters in users' text are escaped, so a terminal never obeys them."""

import io
import os
import sys

import msgspec
import typer

from gloaming.engine.command_line.formatter import UNPRINTABLE
from gloaming_cli.output.text_wrap import wrap_if_terminal


def configure_streams() -> None:
    """Make standard output and standard error UTF-8, which a pipe on Windows is not. Names and arrows need it."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def discard_output(file_descriptor: int) -> None:
    """Redirect `file_descriptor` to the null device, so that later writes and flushes of it succeed."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), file_descriptor)


def escape_controls(text: str) -> str:
    """Return `text` with each control character replaced by its Python escape sequence."""
    return UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def escape_for_stdout(content: str) -> str:
    """Return a file's `content` unchanged for a pipe, and with its control characters escaped for a terminal."""
    return "\n".join(map(_escape_json_controls, content.splitlines())) + "\n" if sys.stdout.isatty() else content


def write_styled_lines(lines: list[str], *, err: bool = False) -> None:
    """Print `lines`, which are already escaped, to standard output or with `err` to standard error.

    Their styles are removed for a pipe, or if NO_COLOR is set.
    """
    if lines:
        typer.echo("\n".join(lines), err=err, color=False if os.environ.get("NO_COLOR") else None)


def write_line(text: str, *, err: bool = False) -> None:
    """Print untrusted `text` as one line, to standard output or with `err` to standard error."""
    write_styled_lines([escape_controls(text)], err=err)


def write_wrapped(text: str, prefix: str = "", *, err: bool = False) -> None:
    """Print untrusted `text` after `prefix`, wrapped on a terminal. Use `write_line` for text that is to be copied."""
    write_styled_lines(wrap_if_terminal(escape_controls(text), prefix, len(prefix), err=err), err=err)


def print_json(value: object) -> None:
    """Print `value` as one line of JSON, also escaping the control characters that JSON allows."""
    typer.echo(_escape_json_controls(msgspec.json.encode(value).decode()))


def _escape_json_controls(text: str) -> str:
    """Return `text` with each control character replaced by its JSON escape sequence."""
    return UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
