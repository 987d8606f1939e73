"""Executing an import: matching each item to an actor by id or by name, then updating or adding that actor."""

from msgspec.structs import replace

from gloaming.engine.conditions import get_visible_conditions
from gloaming.engine.events import ChangeEvent, Event, MessageEvent
from gloaming.engine.play import Play
from gloaming.engine.rows import Actor, TableState, list_subject_ids
from gloaming.engine.rulebook import CAST
from gloaming.engine.text.name_matching import normalize_name
from gloaming.engine.time.clock import set_game_time
from gloaming.engine.values import format_list
from gloaming.engine.verbs.cast import emit_actor_added, validate_actor_limit
from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.workspace.documents.decoder import convert_document
from gloaming.workspace.documents.edit import apply_document, put_document
from gloaming.workspace.documents.edit_events import coalesce_change_events
from gloaming.workspace.documents.error_location import LocatedError, locate_errors
from gloaming.workspace.documents.model import Document, build_document
from gloaming.workspace.documents.validation import (
    find_rule_issues,
    find_structure_issues,
    raise_issues,
    reassign_game_objects,
    validate_unique_name,
)
from gloaming.workspace.transfer.csv_rows import create_actor_from_row, find_field_value, update_actor_from_row
from gloaming.workspace.transfer.import_items import ImportRequest, RowImport
from gloaming.workspace.transfer.import_report import ImportReport
from gloaming.workspace.transfer.item_matching import ImportItem, match_items
from gloaming.workspace.transfer.settings_export import import_settings, list_setting_changes
from gloaming.workspace.transfer.similar_names import find_similar_names
from gloaming.workspace.transfer.source_merge import merge_row
from gloaming.workspace.transfer.source_snapshots import drop_record, find_snapshot, save_snapshot


def import_actors(play: Play, request: ImportRequest) -> None:
    """Add or update an actor for each item of `request`, and set `play.value` to the counts, ids and ignored input.

    Raises:
        CommandRefusedError: If an item is invalid or a duplicate, or the actor limit would be exceeded.
    """
    report = ImportReport(ignored_columns=dict(request.ignored_columns))
    items = match_items(play, request)
    report.removed_names = [item.name for item in items if item.stays_removed]
    items = [item for item in items if not item.stays_removed]
    matched_items, new_items = [item for item in items if item.actor_id], [item for item in items if not item.actor_id]
    validate_actor_limit(play, len(new_items))
    report.similar_names = find_similar_names(play, [item.name for item in new_items if item.has_source])
    with coalesce_change_events(play):
        timer_offset = _import_table(play, request)
        for item in matched_items:
            with locate_errors(item.location):
                _update_actor(play, item, timer_offset, report, overwrite=request.overwrite)
    changed_ids = set(list_subject_ids(entity for entities in play.get_changes() for entity in entities.values()))
    _add_actors(play, new_items, timer_offset, report, can_skip_all=bool(matched_items))
    items = [item for item in items if item.actor_id]
    for item in items:
        with locate_errors(item.location):
            validate_unique_name(play, item.actor_id)
    _collect_ignored_columns(request, items, report)
    report.actor_ids = [item.actor_id for item in items]
    report.new_count = len(items) - len(matched_items)
    report.updated_count = sum(item.actor_id in changed_ids for item in matched_items)
    # Reading a campaign's own export back, unedited, makes no entry.
    if changed_ids or report.new_count or not all(map(_is_exported_row, items)):
        for item in items:
            if isinstance(item.source, RowImport) and item.has_source:
                save_snapshot(play, item.actor_id, item.source)
    report.emit_summary(play)


def _is_exported_row(item: ImportItem) -> bool:
    row = item.source
    return isinstance(row, RowImport) and not row.foundry and row.id == item.actor_id and "npc" in row.new


def _add_actors(
    play: Play, items: list[ImportItem], timer_offset: int, report: ImportReport, *, can_skip_all: bool
) -> None:
    """Create an actor for each of `items`. Skip a Foundry actor that the game refuses, unless nothing else remains."""
    errors = []
    for item in items:
        try:
            with play.capture_events() as events, play.open_savepoint(), locate_errors(item.location):
                report.used_columns |= _add_actor(play, item, timer_offset)
        except LocatedError as error:
            if not (isinstance(item.source, RowImport) and item.source.foundry):
                raise
            item.actor_id = ""
            errors.append(error)
            report.skipped.append(f"{item.name} ({error.message})")
            continue
        if item.removed_id:
            drop_record(play, item.removed_id)
        play.emit_events(event for event in events if _is_reportable(play, event))
        emit_actor_added(play, play.get_actor(item.actor_id))
    if errors and len(errors) == len(items) and not can_skip_all:
        raise errors[0]


def _collect_ignored_columns(request: ImportRequest, items: list[ImportItem], report: ImportReport) -> None:
    """Add the columns of `items` that no actor accepted to `report`. Refuse the command if `request` requires one."""
    for row in (item.source for item in items if isinstance(item.source, RowImport)):
        for column in (column for column in row.columns if column not in report.used_columns):
            if column in request.required_columns:
                raise CommandRefusedError(ErrorCode.UNKNOWN, f"--map: There is no field {column!r} that can be set.")
            report.ignored_columns.setdefault(column, "")


def _import_table(play: Play, request: ImportRequest) -> int:
    """Apply the settings and the table of `request`, if it has `take_table` or the campaign has no actors.

    Returns:
        The seconds to add to the imported timers, so that they keep their remaining time.
    """
    is_applied = request.take_table or not play.state.index.get("all")
    with locate_errors("settings"):
        if is_applied:
            import_settings(play, request.settings)
        elif keys := list_setting_changes(play, request.settings):
            text = f"The settings stay as they are. --table takes {format_list(keys)} from the files."
            play.remark(None, text, CAST, secret=True)
    if request.table is None:
        return 0
    with locate_errors(request.table.place):
        document = convert_document(play.game, "table", request.table.data)
        imported, current = document.entity, play.table
        assert isinstance(imported, TableState)
        if is_applied:
            if (imported.epoch is None) != (current.epoch is None):
                document = replace(document, entity=replace(imported, now=current.now, epoch=current.epoch))
            else:
                set_game_time(play, imported.now)
            put_document(play, document)
            raise_issues(find_rule_issues(play, TableState.id))
        elif imported != current:
            play.remark(None, "The table stays as it is. --table takes the one in the files.", CAST, secret=True)
    return int(play.now - imported.now)


def _update_from_row(play: Play, actor: Actor, row: RowImport, report: ImportReport, *, overwrite: bool) -> None:
    """Apply to `actor` what has changed in the source of `row`, or with `overwrite` all of `row`."""
    fields, columns = dict(row.new), row.columns
    if snapshot := find_snapshot(play, actor.id, row):
        merged = merge_row(play, actor, row, snapshot, overwrite=overwrite)
        report.add_merge_result(actor.name, merged)
        fields, columns = merged.arguments, merged.fields
        report.used_columns |= {
            name
            for name in row.columns.keys() - columns - report.used_columns
            if find_field_value(play, actor.id, name) is not None
        }
    if row.as_npc:
        fields["npc"] = True
    if f"name:{normalize_name(str(fields.get('name', '')))}" in play.state.index:
        del fields["name"]
    if fields or columns:
        report.used_columns |= update_actor_from_row(play, actor, fields, columns)


def _update_actor(play: Play, item: ImportItem, timer_offset: int, report: ImportReport, *, overwrite: bool) -> None:
    """Update the actor that `item` matched."""
    if not isinstance(item.source, Document):
        _update_from_row(play, play.get_actor(item.actor_id), item.source, report, overwrite=overwrite)
        return
    old_document = build_document(play.state, item.actor_id)
    new_document = _adapt_document(play, item.source, item.actor_id, timer_offset)
    assert old_document
    if item.source.is_unedited():
        _restore_document(play, item.source, new_document)
    elif not new_document.has_same_contents(old_document):
        apply_document(play, old_document, new_document)


def _add_actor(play: Play, item: ImportItem, timer_offset: int) -> set[str]:
    """Create an actor from `item`, set `item.actor_id`, and return the names of the recognized columns."""
    if not isinstance(item.source, Document):
        row = item.source
        fields = row.new | {"npc": row.as_npc or row.new.get("npc", row.stat_block)}
        item.actor_id, used_columns = create_actor_from_row(play, item.source_id, fields, row.columns)
        return used_columns
    item.actor_id = item.source_id or play.generate_id()
    document = _adapt_document(play, item.source, item.actor_id, timer_offset)
    _restore_document(play, item.source, document)
    if not item.source.is_unedited():
        actor = play.get_actor(item.actor_id)
        # A file with a version was written by Gloaming, so it already includes the effects of its conditions.
        if not item.source.version:
            without_conditions = play.put(replace(actor, conditions={}))
            apply_document(play, Document(without_conditions), replace(document, entity=actor))
            play.game.created(play, play.get_actor(item.actor_id), None)
        play.game.overridden(play, actor, play.get_actor(item.actor_id))
    return set()


def _is_reportable(play: Play, event: Event) -> bool:
    """Return True if `event`, from the creation of an actor, is a change to the table or a message about `--force`."""
    if isinstance(event, MessageEvent):
        return play.force and not event.subject
    return isinstance(event, ChangeEvent) and not event.subject


def _adapt_document(play: Play, document: Document, actor_id: str, timer_offset: int) -> Document:
    """Return `document` with `actor_id` as its id, and with its timers moved by `timer_offset` seconds."""
    actor = document.entity
    assert isinstance(actor, Actor)
    timers = {name: due_time + timer_offset for name, due_time in actor.timers.items()}
    adapted = Document(replace(actor, id=actor_id, timers=timers), document.game_objects)
    return replace(adapted, game_objects=reassign_game_objects(play, adapted))


def _restore_document(play: Play, original: Document, adapted: Document) -> None:
    """Validate `original`, store `adapted` without consequences, and declare its unknown conditions as custom."""
    raise_issues(find_structure_issues(play, original))
    put_document(play, adapted)
    actor = play.get_actor(adapted.entity.id)
    held_names = actor.conditions | actor.get_secret_conditions()
    if undeclared := [name for name in held_names if name not in get_visible_conditions(play)]:
        play.update(play.table, custom_conditions=(*play.table.custom_conditions, *undeclared))
    raise_issues(find_rule_issues(play, actor.id))
