"""Converting between an actor and a CSV row, which has fields for the game's `new` and other columns for `set`.

A row describes a character's sheet, not its current state.
"""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from gloaming.engine.dice import Sides
from gloaming.engine.execution.inputs import InputProvider, Removal
from gloaming.engine.fields import get_actor_fields, read_actor_field
from gloaming.engine.meters import list_meter_names, set_meter
from gloaming.engine.play import Play
from gloaming.engine.rows import Actor, Meter
from gloaming.engine.rulebook import OVERRIDE
from gloaming.engine.text.name_matching import normalize_name
from gloaming.engine.text.value_parsing import (
    get_creation_arguments,
    get_import_profile,
    normalize_flag,
    normalize_label,
    normalize_number,
)
from gloaming.engine.validation_issue import ValidationError, ValidationIssue
from gloaming.engine.values import Value, format_value
from gloaming.engine.verb import decode_verb
from gloaming.engine.verbs.cast import New, parse_group_name
from gloaming.engine.verbs.override import set_field
from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.workspace.documents.edit import apply_changes
from gloaming.workspace.documents.model import Document
from gloaming.workspace.sync.merge import DocumentChange, build_merge_tree, diff_merge_trees
from gloaming.workspace.transfer.import_target import ImportTarget

IDENTITY_FIELDS = ("name", "npc", "group")


class _PresetIdProvider:
    """An InputProvider whose first id is `preset_id`, unless that is empty. All else comes from `delegate`."""

    def __init__(self, delegate: InputProvider, preset_id: str) -> None:
        self.at, self.clock = delegate.at, delegate.clock
        self._delegate, self._preset_id = delegate, preset_id

    def roll_face(self, sides: Sides, given: int | None) -> int:
        """Return the delegate's face for a die of `sides`, passing on the `given` face."""
        return self._delegate.roll_face(sides, given)

    def roll_new_face(self, sides: Sides) -> int:
        """Return the delegate's random face for a die of `sides`."""
        return self._delegate.roll_new_face(sides)

    def get_firing_dice(self, key: str) -> list[tuple[Sides, int]]:
        """Return the dice that the delegate has recorded for the firing `key`."""
        return self._delegate.get_firing_dice(key)

    def generate_id(self) -> str:
        """Consume an id of the delegate, and return it, or the preset id if that is still unused."""
        generated_id = self._delegate.generate_id()
        entity_id, self._preset_id = self._preset_id or generated_id, ""
        return entity_id

    def get_recorded_ids(self, key: str) -> list[str] | None:
        """Return the ids that the delegate has recorded for `key`, or None."""
        return self._delegate.get_recorded_ids(key)

    def get_removal(self, entry_number: int) -> Removal:
        """Return the delegate's removal for `entry_number`."""
        return self._delegate.get_removal(entry_number)


def build_actor_row(play: Play, actor: Actor) -> dict[str, Any]:
    """Return the fields of `new` that recreate `actor`, plus each field of its sheet that they would not reproduce."""
    profile = get_import_profile(play.game)
    progress_fields = profile.progress_fields
    actual_fields = get_actor_fields(play, actor)
    # An import would apply a condition's column openly.
    sheet = replace(play.game.reset_actor(play, actor), secret_conditions=UNSET)
    sheet_fields = get_actor_fields(play, sheet) | {name: actual_fields[name] for name in progress_fields}
    creation_fields, implied_fields = play.game.as_new(play, actor), {}
    with suppress(CommandRefusedError):
        implied_fields = get_actor_fields(play, build_sheet(play, actor, creation_fields))
    if profile.has_declared_meters:
        implied_fields = {name: value for name, value in implied_fields.items() if not is_sheet_field(play, name)}
    extra_fields = {
        # Under its own name, the column would be the argument of `new`.
        f"current {name}" if normalize_label(name) in get_creation_arguments(play.game) else name: value
        for name, value in sheet_fields.items()
        if implied_fields.get(name, None if is_sheet_field(play, name) or implied_fields else value) != value
        and name not in (*actor.meters, "seen", "groups")
    }
    identity_fields = {"name": actor.name, "npc": actor.npc, "group": ",".join(actor.groups)}
    return {**identity_fields, **creation_fields, **extra_fields, "id": actor.id}


def list_field_names(play: Play) -> list[str]:
    """Return the names of the fields that every actor of the campaign has."""
    meters = dict.fromkeys(list_meter_names(play), Meter.full(1))
    return list(get_actor_fields(play, play.game.actor_type(id="_", name="_", meters=meters)))


def create_actor_from_row(
    play: Play, preset_id: str, fields: Mapping[str, Any], columns: Mapping[str, str]
) -> tuple[str, set[str]]:
    """Run `new` with `fields`, then `set` with `columns`. The actor gets `preset_id`, unless that is empty.

    Returns:
        The new actor's id, and the names of the recognized columns.

    Raises:
        CommandRefusedError: If `fields` or a recognized column is invalid.
    """
    maximums: dict[str, str] = {}
    try:
        actor_id = _execute_new(play, preset_id, fields)
    except CommandRefusedError as error:
        # An actor with an id was created elsewhere, and may since have advanced past the creation limits.
        is_advanced = bool(preset_id) and _is_valid_sheet(play, preset_id, fields)
        if not is_advanced:
            fields, maximums = _split_maximums(play, fields, error)
        try:
            actor_id = _execute_new(play, preset_id, fields, force=is_advanced)
        except CommandRefusedError:
            raise error from None
    return actor_id, _set_columns(play, actor_id, maximums | dict(columns))


def update_actor_from_row(play: Play, actor: Actor, fields: Mapping[str, Any], columns: Mapping[str, str]) -> set[str]:
    """Apply `fields` and `columns` to the sheet of `actor`, without restoring anything that was spent.

    Returns:
        The names of the recognized columns.

    Raises:
        CommandRefusedError: If `fields` or a recognized column is invalid.
    """
    old_fields = play.game.as_new(play, actor)
    maximums: dict[str, str] = {}
    changes = [DocumentChange((name,), fields[name]) for name in ("name", "npc") if name in fields]
    if "group" in fields:
        groups = {normalize_name(name): parse_group_name(name) for name in fields["group"]}
        if set(groups) != set(map(normalize_name, actor.groups)):
            changes.append(DocumentChange(("groups",), list(groups.values())))
    changes = [change for change in changes if change.value != getattr(actor, change.path[0])]
    if any(old_fields.get(name) != value for name, value in fields.items() if name not in IDENTITY_FIELDS):
        old_sheet, new_fields = build_sheet(play, actor, old_fields), old_fields | dict(fields)
        try:
            new_sheet = build_sheet(play, actor, new_fields)
        except CommandRefusedError as error:
            new_fields, maximums = _split_maximums(play, new_fields, error)
            maximums = {name: maximum for name, maximum in maximums.items() if name.removesuffix(".max") in fields}
            new_sheet = build_sheet(play, actor, new_fields)
        changes += _diff_sheets(play, actor, old_sheet, new_sheet)
    if changes:
        apply_changes(play, actor.id, changes)
    sheet_columns = {name: text for name, text in columns.items() if is_sheet_field(play, name)}
    state_columns = {
        name for name in columns if name not in sheet_columns and find_field_value(play, actor.id, name) is not None
    }
    return _set_columns(play, actor.id, maximums | sheet_columns) | state_columns


def is_sheet_field(campaign: Play | ImportTarget, field: str) -> bool:
    """Return True if `field` is a stat of `campaign` or is dotted, as in `vitality.max`. Any other is state."""
    return "." in field or field in campaign.game.list_stat_names(campaign.settings)


def decode_new(play: Play, fields: Mapping[str, Any]) -> New:
    """Return the game's `new` command with `fields`. Raise CommandRefusedError if one is of the wrong type."""
    verb = decode_verb(play.game.verbs, {**fields, "type": "new"})
    assert isinstance(verb, New)
    return verb


def _execute_new(play: Play, preset_id: str, fields: Mapping[str, Any], *, force: bool = False) -> str:
    """Run `new` with `fields`, and return the actor's id. An error reverts its writes, so the caller may retry."""
    id_index = len(play.inputs.ids)
    input_provider = _PresetIdProvider(play.input_provider, preset_id)
    with play.open_subcommand(force=force, input_provider=input_provider), play.open_savepoint():
        decode_new(play, fields).resolve(play)
    return play.inputs.ids[id_index]


def _is_valid_sheet(play: Play, actor_id: str, fields: Mapping[str, Any]) -> bool:
    """Return True if `gloam check` would accept the actor that `fields` describe."""
    with suppress(CommandRefusedError), play.discard_changes():
        actor = build_sheet(play, play.game.actor_type(id=actor_id, name=decode_new(play, fields).name), fields)
        return not play.game.problems(play, play.put(actor))
    return False


def _split_maximums(
    play: Play, fields: Mapping[str, Any], error: CommandRefusedError
) -> tuple[dict[str, Any], dict[str, str]]:
    """Return `fields` without the meters, and the meters as `.max` columns. Raise `error` if that cannot help.

    A sheet often has both the choices and the maximums that follow from them, which `new` rejects in combination.
    """
    maximums = {f"{name}.max": str(fields[name]) for name in play.game.meters if name in fields}
    if not maximums or error.code != ErrorCode.RULE:
        raise error
    return {name: value for name, value in fields.items() if name not in play.game.meters}, maximums


def build_sheet(play: Play, actor: Actor, fields: Mapping[str, Any]) -> Actor:
    """Return what `new` would build from `fields`, with the id and name of `actor`, ignoring creation limits."""
    with play.open_subcommand(force=True), play.discard_changes():
        blank = play.game.actor_type(id=actor.id, name=actor.name, npc=fields.get("npc", actor.npc))
        return decode_new(play, {**fields, "name": actor.name, "npc": blank.npc}).build(play, blank)


def _diff_sheets(play: Play, actor: Actor, old_sheet: Actor, new_sheet: Actor) -> list[DocumentChange]:
    """Return the changes from `old_sheet` to `new_sheet`. A full pool of `actor` stays full; others keep the value."""
    shared_meters = old_sheet.meters.keys() & new_sheet.meters.keys() & actor.meters.keys()
    changes, unplayed_actor = [], play.game.reset_actor(play, actor)
    for name in sorted(name for name in shared_meters if old_sheet.meters[name].max != new_sheet.meters[name].max):
        current_meter, new_meter = actor.meters[name], new_sheet.meters[name]
        # What play has taken from a maximum for a time stays taken.
        lost_points = unplayed_actor.meters[name].max - current_meter.max
        maximum = max(new_meter.max - lost_points, min(new_meter.max, 1))
        changes.append(DocumentChange(("meters", name, "max"), maximum))
        if current_meter.value == current_meter.max and new_meter.value == new_meter.max:
            changes.append(DocumentChange(("meters", name, "value"), maximum))
    trees = []
    for sheet in (old_sheet, new_sheet):
        other_meters = {name: meter for name, meter in sheet.meters.items() if name not in shared_meters}
        trees.append(build_merge_tree(play.game, Document(replace(sheet, meters=other_meters))))
    current_tree, unplayed_tree = (build_merge_tree(play.game, Document(entity)) for entity in (actor, unplayed_actor))
    for change in diff_merge_trees(*trees):
        key = change.path[0]
        if isinstance(change.value, list) and len(change.path) == 1:
            # An item that stays in a list keeps its state, such as whether an aspect has been used.
            played_items = dict(zip(map(repr, unplayed_tree[key]), current_tree[key], strict=False))
            change = replace(change, value=[played_items.get(repr(item), item) for item in change.value])
        if key not in ("npc", "seen"):
            changes.append(change)
    return changes


def find_field_value(play: Play, actor_id: str, field: str) -> Value | None:
    """Return the value of `field` of the actor `actor_id`, or None if it has no such field."""
    try:
        return read_actor_field(play, play.get_actor(actor_id), field)
    except CommandRefusedError:
        return None


def normalize_cell(cell: str, current_value: Value) -> str:
    """Return `cell` in the form that `set` accepts for a field of the type of `current_value`."""
    if isinstance(current_value, bool):
        return normalize_flag(cell)
    return normalize_number(cell) if isinstance(current_value, int) else cell


def _set_columns(play: Play, actor_id: str, columns: Mapping[str, str]) -> set[str]:
    """Run `set` for each of `columns` that is a field, and return their names. Maximums go first, so values fit."""
    used_columns = set()
    for name in sorted(columns, key=lambda name: not name.endswith(".max")):
        if (current_value := find_field_value(play, actor_id, name)) is None:
            continue
        text = normalize_cell(columns[name], current_value)
        if normalize_name(format_value(current_value)) != normalize_name(text):
            actor = play.get_actor(actor_id)
            meter = actor.meters.get(name.removesuffix(".max")) if name.endswith(".max") else None
            try:
                set_field(play, actor, name, text)
            except CommandRefusedError as error:
                if error.code == ErrorCode.READ_ONLY:
                    continue
                raise ValidationError(ValidationIssue(name, error.message)) from None
            if meter and meter.value == meter.max:
                meter_name = name.removesuffix(".max")
                # A track that counts up, such as Stress, does not start full, and gains no marks.
                new_meter = play.game.reset_actor(play, play.get_actor(actor_id)).meters[meter_name]
                if new_meter.value == new_meter.max:
                    set_meter(play, actor, meter_name, OVERRIDE, value=play.get_actor(actor_id).meters[meter_name].max)
        used_columns.add(name)
    return used_columns
