"""Condensing of the messages that report changed settings.

They are stored one for each key and are compared on replay, so they are condensed only when they are rendered.
"""

import re

from gloaming.engine.values import format_list

#: The stored headline of an edit of the settings file.
SETTINGS_HEADLINE = "gloam.toml changed"

_UNCHANGED_PATTERN = re.compile(r"[^:]+: none→none\.")
_SECTION_KEY_PATTERN = re.compile(r"(?P<section>[a-z]+)\.(?P<name>[^.:]+)(?P<key>[^:]*): (?P<change>.*)\.", re.DOTALL)
#: For each section of named items, the key that every item has. It is "" if an item is a single value.
_REQUIRED_KEYS = {
    "meters": ".max",
    "conditions": ".stacks",
    "rests": ".lasts",
    "triggers": ".on",
    "stats": "",
    "rolls": "",
}


def condense_setting_changes(messages: list[str]) -> list[str]:
    """Return `messages` without non-changes, and with a sentence for each section's added or removed items."""
    matches = {message: match for message in messages if (match := _SECTION_KEY_PATTERN.fullmatch(message))}
    names_by_change: dict[tuple[str, str], list[str]] = {}
    for match in matches.values():
        is_added, is_removed = match["change"].startswith("none→"), match["change"].endswith("→none")
        if match["key"] == _REQUIRED_KEYS.get(match["section"]) and is_added != is_removed:
            names_by_change.setdefault(("Added" if is_added else "Removed", match["section"]), []).append(match["name"])
    items = {(section, name) for (_, section), names in names_by_change.items() for name in names}
    condensed_messages = {message for message, match in matches.items() if (match["section"], match["name"]) in items}
    return [
        *(
            f"{verb} {section if len(names) > 1 else section.removesuffix('s')} {format_list(names)}."
            for (verb, section), names in names_by_change.items()
        ),
        *(
            message
            for message in messages
            if message not in condensed_messages and not _UNCHANGED_PATTERN.fullmatch(message)
        ),
    ]
