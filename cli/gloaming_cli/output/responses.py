"""Printing a command's response or error."""

from collections.abc import Iterable

import typer

from gloaming.engine.text.summaries import EventSummary
from gloaming.errors import ErrorCode, GloamingError
from gloaming.protocol.messages import Done, Refused
from gloaming_cli.output.terminal import escape_controls, print_json, write_line, write_styled_lines, write_wrapped
from gloaming_cli.output.text_wrap import wrap_if_terminal
from gloaming_cli.output.widgets import measure_width, pad_text, render_roll, render_widget

#: Errors that occur before any command could change the campaign, so their text omits "Nothing changed."
_PRE_COMMAND_CODES = (ErrorCode.USAGE, ErrorCode.NO_CAMPAIGN, ErrorCode.BUSY, ErrorCode.PORT, ErrorCode.SERVING)


def print_response(response: Done, *, as_json: bool = False) -> None:
    """Print the warnings of `response` to standard error, and the rest as text or, with `as_json`, as JSON."""
    for warning in response.warnings:
        write_wrapped(warning, err=True)
    if response.sync_later:
        write_line("Foundry is not connected, and will sync later.", err=True)
    if as_json:
        print_json(response)
    else:
        label = "[dry run]" if response.dry_run else f"[{response.entry}]" if response.entry else ""
        widget_lines = [line for widget in response.widgets for line in render_widget(widget)]
        write_styled_lines([*_render_summary(response.story, label), *widget_lines])


def print_error(error: GloamingError, *, as_json: bool = False) -> None:
    """Print `error` to standard error. With `as_json`, also print its `refused` frame to standard output."""
    if as_json:
        print_json(Refused("", error.code, error.message, error.rule))
    text = escape_controls(format_error(error))
    lines = wrap_if_terminal(text, err=True)
    # An example stays on one line, so that it can be copied.
    if len(lines) > 1 and error.code == ErrorCode.USAGE and (example_index := text.rfind(" Example: ")) > 0:
        lines = [*wrap_if_terminal(text[:example_index], err=True), text[example_index + 1 :]]
    write_styled_lines(lines, err=True)


def format_error(error: GloamingError) -> str:
    """Return the message of `error`, followed by "Nothing changed." and the rule's id where they apply."""
    rule_suffix = f" (rule: {error.rule})" if error.rule else ""
    return error.message + ("" if error.code in _PRE_COMMAND_CODES else " Nothing changed.") + rule_suffix


def _render_summary(summary: EventSummary, label: str) -> list[str]:
    """Return the lines of `summary`, with `label` before its headline."""
    if not (summary.headline or summary.lines):
        return []
    indent = " " * min(len(label) + 1, 6)
    name_width = min(max((measure_width(line.name) for line in summary.lines), default=0), 24)
    headline = f"{label} {escape_controls(summary.headline)}".strip()
    output_lines = [typer.style(text, bold=True) for text in wrap_if_terminal(headline, "", len(indent))]
    for line in summary.lines:
        prefix = f"{indent}{pad_text(escape_controls(line.name), name_width)}  " if line.name else indent
        margin = len(indent) + name_width + 2 if line.name else len(indent)
        for text in (*(text for roll in line.rolls for text in render_roll(roll)), *_pack_parts(line.parts, prefix)):
            wrapped_lines = wrap_if_terminal(text, prefix, margin + 2)
            output_lines += wrapped_lines if line.name else [typer.style(item, bold=True) for item in wrapped_lines]
            prefix = " " * margin
    return output_lines


def _pack_parts(parts: Iterable[str], prefix: str) -> list[str]:
    """Join `parts` into lines, each with as many whole parts as fit after `prefix`."""
    lines: list[str] = []
    for part in map(escape_controls, parts):
        if lines and len(wrap_if_terminal(f"{lines[-1]}  {part}", prefix)) == 1:
            lines[-1] += f"  {part}"
        else:
            lines.append(part)
    return lines
