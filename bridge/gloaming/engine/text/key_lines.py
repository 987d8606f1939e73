"""Finding the line on which a key is written in JSON or TOML text, since the decoders report no positions."""

import re
from collections.abc import Iterable

_SUBSCRIPT_PATTERN = r"\[.*?\]"
#: In each template, `{}` is replaced by the escaped key.
_JSON_KEY_TEMPLATE = r'"{}"\s*:'
_TOML_KEY_TEMPLATE = r"""^[^#\n]*?(?<![\w-]){}["']?\s*[=.\]]"""


def find_json_key_line(text: str, path: str) -> int:
    """Return the 1-based line in JSON `text` of the last key of the dotted `path` that is present, or 0 if none is."""
    return _find_key_line(text, re.sub(_SUBSCRIPT_PATTERN, "", path).split("."), _JSON_KEY_TEMPLATE)


def find_toml_key_line(text: str, path: str, item: str = "") -> int:
    """Return the 1-based line in TOML `text` of the last key of the dotted `path` that is present, or 0 if none is.

    If that key has a list of several lines, and the text `item` is written in it, return the line of `item`.
    """
    key_line = _find_key_line(text, re.findall(r"[\w-]+", re.sub(_SUBSCRIPT_PATTERN, "", path)), _TOML_KEY_TEMPLATE)
    escaped_item = item.replace("\\", "\\\\").replace('"', '\\"')
    item_pattern = re.compile(rf"""[^#]*?("{re.escape(escaped_item)}"|'{re.escape(item)}')""")
    later_lines = enumerate(text.split("\n")[key_line - 1 :], key_line) if item and key_line else ()
    return next((number for number, line in later_lines if item_pattern.match(line)), key_line)


def _find_key_line(text: str, keys: Iterable[str], template: str) -> int:
    """Search `text` for each of `keys`, starting at the previous match. Return the last match's line, or 0."""
    offset = line = 0
    for key in keys:
        if match := re.compile(template.format(re.escape(key)), re.MULTILINE).search(text, offset):
            offset = match.start()
            line = text.count("\n", 0, offset) + 1
    return line
