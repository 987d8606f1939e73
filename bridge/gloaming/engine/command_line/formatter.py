"""Formatting a command envelope as the command line that parses to it."""

import re
import shlex
from collections.abc import Mapping
from typing import Any

from gloaming.engine.arguments import format_option, get_arguments
from gloaming.engine.values import format_value
from gloaming.engine.verb import CommandEnvelope, Verb

#: Control and bidirectional formatting characters, which a line cannot hold or a terminal would interpret.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_OPTION_PREFIX_PATTERN = re.compile(r"-(?!\d)")


def format_command_line(verbs: Mapping[str, type[Verb]], envelope: CommandEnvelope) -> str | None:
    """Return the command line of `envelope`, a command of `verbs`, without its note. Return None if it has no line."""
    command = envelope.command
    verb = verbs[command["type"]]
    arguments, positional_names = get_arguments(verb), verb.usage.positional.split()
    values = {name: command[name] for name in arguments if command.get(name) not in (None, [], ())}
    while positional_names and positional_names[-1] not in values:
        positional_names.pop()
    positional_values = [values.pop(name, arguments[name].default) for name in positional_names]
    if not verb.usage.example or None in positional_values:
        return None
    option_words: list[str] = []
    for name, value in values.items():
        option = format_option(name)
        if arguments[name].kind == "flag":
            option_words += [option] * bool(value)
        else:
            option_words += [word for value_word in _format_words(value) for word in (option, value_word)]
    option_words += ["--force"] * envelope.force
    option_words += ["--dice", ",".join(map(str, envelope.dice))] if envelope.dice else []
    positional_words = _format_words(positional_values)
    if any(map(_OPTION_PREFIX_PATTERN.match, positional_words)):
        words = [*option_words, "--", *positional_words]
    else:
        words = [*positional_words, *option_words]
    line = f"{verb.get_tag()} {shlex.join(words)}".rstrip()
    return None if UNPRINTABLE.search(line) else line


def _format_words(value: Any) -> list[str]:
    """Return one word for each scalar in `value`, which may be a nested sequence."""
    if isinstance(value, list | tuple):
        return [word for item in value for word in _format_words(item)]
    return [format_value(value)]
