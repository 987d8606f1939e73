"""Comparison of nested dictionaries."""

from collections.abc import Iterator
from typing import Any

from msgspec import UNSET


def diff_nested(before: Any, after: Any, path: tuple[Any, ...] = ()) -> Iterator[tuple[tuple[Any, ...], Any, Any]]:
    """Yield (key path, old value, new value) for each difference between `before` and `after`.

    It descends only where both sides are dictionaries, in the order of the keys of `before` and then of the added
    keys. A missing value is UNSET. `path` is the prefix of every key path.
    """
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            yield from diff_nested(before.get(key, UNSET), after.get(key, UNSET), (*path, key))
    elif before != after:
        yield path, before, after
