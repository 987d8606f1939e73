"""The three-way merge of a row, the snapshot of its source's last import, and the actor as it is now.

A value that has not changed in the source stays as the campaign has it. One that has changed is applied. Lists merge
item by item.
"""

import re
from typing import Any

import msgspec
from msgspec import Struct

from gloaming.engine.import_record import SourceSnapshot
from gloaming.engine.play import Play
from gloaming.engine.rows import Actor
from gloaming.engine.text.name_matching import normalize_name
from gloaming.engine.text.value_parsing import get_creation_arguments
from gloaming.engine.values import Value, format_value
from gloaming.errors import CommandRefusedError
from gloaming.workspace.transfer.csv_rows import (
    IDENTITY_FIELDS,
    build_sheet,
    decode_new,
    find_field_value,
    is_sheet_field,
    normalize_cell,
)
from gloaming.workspace.transfer.import_items import RowImport
from gloaming.workspace.transfer.source_snapshots import is_unchanged

#: The rating at the end of an item of a rated argument, as `as_new` writes it.
_RATING_PATTERN = re.compile(r"(?:[:=]\w+| \([^()]*\)| \d+d\d+)$")


class MergedRow(Struct):
    """The values to apply to an actor."""

    #: By argument of `new`.
    arguments: dict[str, Any] = {}
    #: By field of `set`.
    fields: dict[str, str] = {}
    #: The names of the values that only the campaign has changed, and that therefore differ from the source.
    kept_names: list[str] = []
    #: The names of the values that both have changed, for which the source's is taken.
    conflict_names: list[str] = []


def merge_row(play: Play, actor: Actor, row: RowImport, snapshot: SourceSnapshot, *, overwrite: bool) -> MergedRow:
    """Return the merge of `row` into `actor`, with `snapshot` as the base. With `overwrite`, `row` always wins.

    Raises:
        CommandRefusedError: If a value of `row` is of the wrong type.
    """
    decode_new(play, row.new)
    source_arguments = _list_cleared_arguments(play, row, snapshot) | row.new
    if overwrite:
        return MergedRow(source_arguments, row.columns)
    merged = MergedRow()
    _merge_arguments(play, actor, snapshot.arguments, source_arguments, merged)
    _merge_fields(play, actor, snapshot.fields, row.columns, merged)
    if is_unchanged(play, row, snapshot):
        return MergedRow(kept_names=merged.kept_names)
    return merged


def _list_cleared_arguments(play: Play, row: RowImport, snapshot: SourceSnapshot) -> dict[str, Any]:
    """Return the default of each argument that has gone from the Foundry actor `row`."""
    return {
        name: [] if argument.many else argument.default
        for name, argument in get_creation_arguments(play.game).items()
        if row.foundry and name in snapshot.arguments and name not in row.new and name not in play.game.meters
    }


def _merge_arguments(play: Play, actor: Actor, base: dict[str, Any], source: dict[str, Any], merged: MergedRow) -> None:
    current = _get_arguments(play, actor)
    result: Any
    canonical_source = _canonicalize_arguments(play, actor, current, source)
    canonical_base = canonical_source if base == source else _canonicalize_arguments(play, actor, current, base)
    for name, value in source.items():
        ours, theirs = current.get(name), canonical_source[name]
        if name not in base and not isinstance(theirs, list):
            merged.arguments[name] = value
            continue
        if isinstance(theirs, list):
            is_rated = name in play.game.rated_arguments
            result, has_conflict = _merge_items(canonical_base.get(name, []), ours or [], theirs, is_rated=is_rated)
            is_kept = sorted(map(normalize_name, result)) != sorted(map(normalize_name, theirs))
        else:
            is_changed = canonical_base[name] != theirs
            result, is_kept = (value if is_changed else ours), not is_changed and ours != theirs
            has_conflict = is_changed and ours not in (canonical_base[name], theirs)
        merged.arguments[name] = result
        # These also differ from the source after `--npc`, or if the name was in use and got a number.
        merged.kept_names += [name] * (is_kept and name not in ("name", "npc"))
        merged.conflict_names += [name] * has_conflict


def _merge_fields(play: Play, actor: Actor, base: dict[str, str], source: dict[str, str], merged: MergedRow) -> None:
    for name, text in source.items():
        ours = find_field_value(play, actor.id, name) if is_sheet_field(play, name) and name in base else None
        if ours is None:
            merged.fields[name] = text
        elif _format_cell(base[name], ours) == _format_cell(text, ours):
            # It is set again, since a changed argument may imply another value for it.
            merged.fields[name] = format_value(ours)
            merged.kept_names += [name] * (_format_cell(format_value(ours), ours) != _format_cell(text, ours))
        else:
            merged.fields[name] = text
            source_values = (_format_cell(base[name], ours), _format_cell(text, ours))
            merged.conflict_names += [name] * (_format_cell(format_value(ours), ours) not in source_values)


def _format_cell(text: str, current_value: Value) -> str:
    """Return the cell `text` in one spelling, for comparing values of a field that has `current_value`."""
    return " ".join(normalize_cell(text, current_value).split()).removeprefix("+")


def _merge_items(base: list[str], ours: list[str], theirs: list[str], *, is_rated: bool) -> tuple[list[str], bool]:
    """Return `ours` with the changes from `base` to `theirs`, and whether both sides changed an item differently.

    If `is_rated`, an item is identified by its text without the rating.
    """
    if ours == base:
        return theirs, False
    base_items, our_items, their_items = (
        {normalize_name(_RATING_PATTERN.sub("", item) if is_rated else item): item for item in items}
        for items in (base, ours, theirs)
    )
    changed_keys = [key for key in base_items | their_items if base_items.get(key) != their_items.get(key)]
    has_conflict = any(our_items.get(key) not in (base_items.get(key), their_items.get(key)) for key in changed_keys)
    result = our_items | {key: their_items.get(key, "") for key in changed_keys}
    return list(filter(None, result.values())) if changed_keys else ours, has_conflict


def _get_arguments(play: Play, actor: Actor) -> dict[str, Any]:
    """Return the value of each argument of `new` for `actor`, with the default for those that `as_new` omits."""
    arguments = get_creation_arguments(play.game)
    defaults: dict[str, Any] = {name: [] if argument.many else argument.default for name, argument in arguments.items()}
    sizes = {name: meter.max for name, meter in actor.meters.items() if name in arguments}
    identity = {"name": actor.name, "npc": actor.npc, "group": list(actor.groups)}
    values: dict[str, Any] = defaults | sizes | msgspec.to_builtins(play.game.as_new(play, actor)) | identity
    return {name: list(value) if isinstance(value, tuple) else value for name, value in values.items()}


def _canonicalize_arguments(
    play: Play, actor: Actor, current: dict[str, Any], arguments: dict[str, Any]
) -> dict[str, Any]:
    """Return `arguments` as `as_new` would spell them, such as `Pilot:2` for `Pilot +2`, or unchanged if invalid."""
    sheet_arguments = {
        name: value
        for name, value in arguments.items()
        if name not in (*IDENTITY_FIELDS, *play.game.meters) and value != current.get(name)
    }
    if not sheet_arguments:
        return arguments
    try:
        sheet = build_sheet(play, actor, play.game.as_new(play, actor) | sheet_arguments | {"npc": True})
    except CommandRefusedError:
        return arguments
    canonical = _get_arguments(play, sheet)
    return arguments | {name: canonical[name] for name in sheet_arguments if canonical.get(name) is not None}
