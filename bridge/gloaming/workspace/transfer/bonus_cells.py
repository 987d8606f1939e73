"""Normalizing the notations of a bonus in a cell to TEXT:BONUS.

This runs when a file is read, and not in `new`, so that stored commands replay to the same result.
"""

import re

#: The notations that `new` parses itself: `Cook:3` and `Cook +3`.
_CANONICAL_SUFFIX_PATTERN = re.compile(r"(?::[-+]?|\w \+)\d+$")
#: `+3`, `+ 3`, `(+3)` or `[3]`. An unsigned number outside brackets is part of the text, as in `Area 51`.
_BONUS = r"(?:\+ ?\d{1,9}|[(\[] ?(?:[-+−] ?\d{1,9}|\d) ?[)\]])"
_PREFIX_PATTERN = re.compile(rf"{_BONUS}(?!\d)")
_SUFFIX_PATTERN = re.compile(rf"{_BONUS}$")
_PREFIXED_ITEM_SEPARATOR_PATTERN = re.compile(rf"[,;](?= ?{_BONUS})")
_SUFFIXED_ITEM_SEPARATOR_PATTERN = re.compile(rf"({_BONUS}) ?[,;]")


def separate_bonus_items(cell: str) -> str:
    """Return `cell` with a newline between its items, whether each bonus precedes or follows its text."""
    if _PREFIX_PATTERN.match(cell) and not _CANONICAL_SUFFIX_PATTERN.search(cell):
        return _PREFIXED_ITEM_SEPARATOR_PATTERN.sub("\n", cell)
    return _SUFFIXED_ITEM_SEPARATOR_PATTERN.sub("\\1\n", cell)


def normalize_bonus_item(item: str) -> str:
    """Return `item` as TEXT:BONUS if it starts or ends with a bonus in another notation, or else unchanged."""
    match = _SUFFIX_PATTERN.search(item) or _PREFIX_PATTERN.match(item)
    if not match or _CANONICAL_SUFFIX_PATTERN.search(item):
        return item
    text = (item[: match.start()] + item[match.end() :]).strip(" :,=-–—")
    bonus = re.sub(r"[^-\d]", "", match[0].replace("−", "-"))
    return f"{text}:{bonus}"
