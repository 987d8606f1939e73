"""Help pages. Typer's own show Python types, join each example to its description, and take 1.4 times as long."""

import re
from collections.abc import Iterator
from typing import Any

import typer

from gloaming_cli.output.text_wrap import wrap_text

#: A longer label gets a line of its own.
_MAX_LABEL_WIDTH = 22
_EXAMPLE_PATTERN = re.compile(r"(?:^Example:)? ?`(gloam [^`]*)`$")

#: A label, and the paragraphs that describe it.
type HelpRow = tuple[str, list[str]]


def format_help(command: Any, command_path: str) -> Iterator[str]:
    """Yield the lines of the help page of `command`, which is typed as `command_path`, such as `gloam module zip`."""
    context = typer.Context(command)
    names = command.list_commands(context) if is_group(command) else []
    subcommands = [command.get_command(context, name) for name in names]
    arguments = [parameter for parameter in command.params if parameter.param_type_name == "argument"]
    labels = [("{}" if argument.required else "[{}]").format(get_parameter_label(argument)) for argument in arguments]
    yield from wrap_text(" ".join([command_path, *labels, *["VERB"] * bool(subcommands), "[OPTIONS]"]), "Usage: ", 7)
    for paragraph in command.help.split("\n\n"):
        yield ""
        for text in _split_example(" ".join(paragraph.split()), "Example: "):
            yield from wrap_text(text, "", 9 if text.startswith("Example: ") else 0)
    sections: dict[str, list[HelpRow]] = {}
    for subcommand in subcommands:
        if not subcommand.hidden:
            summary = subcommand.short_help or subcommand.help.partition("\n")[0]
            row = subcommand.name, _split_example(summary, "$ ")
            sections.setdefault(subcommand.rich_help_panel or "Verbs", []).append(row)
    for parameter in command.params:
        title = parameter.rich_help_panel or ("Arguments" if parameter in arguments else "Options")
        sections.setdefault(title, []).append((get_parameter_label(parameter), [_describe_parameter(parameter)]))
    for title, rows in sections.items():
        yield from ("", typer.style(title, bold=True), *_format_rows(rows))


def is_group(command: Any) -> bool:
    """Return True if `command` has subcommands."""
    return hasattr(command, "list_commands")


def get_parameter_label(parameter: Any) -> str:
    """Return the label of Typer's `parameter`, such as `WHO` or `-m, --note NOTE`."""
    if parameter.param_type_name == "argument":
        return f"{parameter.metavar or parameter.name.upper()}{'…' * (parameter.nargs != 1)}"
    value_label = "" if parameter.is_flag else f" {parameter.metavar or parameter.name.upper()}"
    return ", ".join([*parameter.opts, *parameter.secondary_opts]) + value_label


def _split_example(text: str, example_prefix: str) -> list[str]:
    """Return `text` as paragraphs. A trailing example becomes its own, and starts with `example_prefix`."""
    if match := _EXAMPLE_PATTERN.search(text):
        return [paragraph for paragraph in (text[: match.start()], example_prefix + match[1]) if paragraph]
    return [text]


def _describe_parameter(parameter: Any) -> str:
    """Return the help text of `parameter`, followed by any default."""
    default = parameter.show_default if isinstance(parameter.show_default, str) else parameter.default
    return f"{parameter.help or ''} Default: {default}." if default else parameter.help or ""


def _format_rows(rows: list[HelpRow]) -> Iterator[str]:
    """Yield the lines of `rows` in two columns."""
    indent = max((len(label) for label, _ in rows if len(label) <= _MAX_LABEL_WIDTH), default=0) + 4
    for label, paragraphs in rows:
        if len(label) > _MAX_LABEL_WIDTH:
            yield f"  {label}"
            label = ""
        for text in paragraphs:
            yield from wrap_text(text, f"  {label}".ljust(indent), indent + 2 * text.startswith("$ "))
            label = ""
