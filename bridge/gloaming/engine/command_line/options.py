"""Separating the options of a command line from its positional arguments, by the GNU conventions.

Typer's parser is private, reads a negative number as an option, and would make the daemon and the client import Typer.
"""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from msgspec import Struct

#: A word that starts with a hyphen is an option, unless it is a lone hyphen or a negative number.
_OPTION_PATTERN = re.compile(r"-\D")


class OptionSpec(Struct, frozen=True):
    """How an option is read. Its value is stored under `key`, as a list if it `is_repeatable`."""

    key: str
    is_flag: bool = False
    is_repeatable: bool = False


def split_options(specs: Mapping[str, OptionSpec], words: list[str]) -> tuple[dict[str, Any], list[str]]:
    """Return the values of the options in `words`, by key, and the remaining positional words.

    `specs` maps each spelling, such as `-n` or `--dry-run`, to its option. Options may be anywhere before `--`.

    Raises:
        ValueError: If an option is unknown, lacks its value, or is a flag with a value.
    """
    values: dict[str, Any] = {}
    positional_words: list[str] = []
    remaining_words = iter(words)
    for word in remaining_words:
        if word == "--":
            positional_words += remaining_words
        elif not _OPTION_PATTERN.match(word):
            positional_words.append(word)
        else:
            for name, attached_value in _expand_option_word(specs, word):
                spec = specs[name]
                if spec.is_flag:
                    if attached_value is not None:
                        raise ValueError(f"Option {name!r} does not take a value")
                    values[spec.key] = True
                    continue
                value = next(remaining_words, None) if attached_value is None else attached_value
                if value is None:
                    raise ValueError(f"Option {name!r} requires an argument")
                values[spec.key] = [*values.get(spec.key, ()), value] if spec.is_repeatable else value
    return values, positional_words


def _expand_option_word(specs: Mapping[str, OptionSpec], word: str) -> list[tuple[str, str | None]]:
    """Return the name and attached value of each option in `word`, such as `--note=text` or `-nmtext`."""
    if word.startswith("--"):
        name, separator, value = word.partition("=")
        if name not in specs:
            matches = sorted(get_close_matches(name, [spelling for spelling in specs if spelling.startswith("--")]))
            raise ValueError(f"No such option: {name}" + f" (Possible options: {', '.join(matches)})" * bool(matches))
        return [(name, value if separator else None)]
    options: list[tuple[str, str | None]] = []
    for index, letter in enumerate(word[1:], 2):
        if (name := f"-{letter}") not in specs:
            raise ValueError(f"No such option: {name}")
        if not specs[name].is_flag:
            return [*options, (name, word[index:] or None)]
        options.append((name, None))
    return options
