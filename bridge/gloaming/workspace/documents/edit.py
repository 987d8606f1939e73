"""Applying a document to the state. An edited value has the same consequences as the `set` command."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from msgspec import UNSET
from msgspec.structs import asdict, replace

from gloaming.engine.conditions import get_condition
from gloaming.engine.notes import parse_note_name
from gloaming.engine.offers import Offer
from gloaming.engine.play import Play
from gloaming.engine.rolls import Roll
from gloaming.engine.rows import Actor, GameObject, Meter, TableState
from gloaming.engine.text.name_matching import sanitize_name
from gloaming.engine.time.clock import advance_clock, set_game_time
from gloaming.engine.time.timers import SECRET_EXPIRY, start_timer, stop_timers
from gloaming.engine.validation_issue import ValidationError, ValidationIssue
from gloaming.engine.values import Value, format_value
from gloaming.engine.verbs.cast import fill_custom_meters
from gloaming.engine.verbs.override import set_field
from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.workspace.documents.decoder import convert_document
from gloaming.workspace.documents.model import Document, build_document
from gloaming.workspace.documents.validation import (
    find_rule_issues,
    find_structure_issues,
    raise_issues,
    reassign_game_objects,
)
from gloaming.workspace.sync.merge import DocumentChange, build_merge_tree, patch_merge_tree


def apply_changes(play: Play, entity_id: str, changes: Sequence[DocumentChange]) -> None:
    """Apply `changes` to the document of the actor or table `entity_id`.

    Raises:
        CommandRefusedError: If the entity or an edited value no longer exists, or if the result is invalid.
    """
    old_document = build_document(play.state, entity_id)
    if old_document is None:
        raise CommandRefusedError(ErrorCode.GONE, "That character is no longer in the campaign.")
    content = patch_merge_tree(build_merge_tree(play.game, old_document), changes)
    new_document = convert_document(play.game, old_document.kind, content)
    if any(
        isinstance(game_object, Roll | Offer) and game_object not in old_document.game_objects
        for game_object in new_document.game_objects
    ):
        raise ValidationError(
            ValidationIssue("pieces", "A roll or an offer cannot be added or edited. Delete it, or use `gloam amend`.")
        )
    entity, changed_paths = new_document.entity, {change.path for change in changes}
    if isinstance(entity, Actor):
        # As with `set`, lowering a maximum clamps the value.
        clamped_meters = {
            name: Meter(meter.max, meter.max)
            for name, meter in entity.meters.items()
            if meter.value > meter.max and not changed_paths & {("meters", name), ("meters", name, "value")}
        }
        seen = entity.seen or not (entity.npc or ("seen",) in changed_paths)
        entity = replace(entity, id=entity_id, meters=entity.meters | clamped_meters, seen=seen)
        new_document = Document(entity, new_document.game_objects)
    apply_document(play, old_document, new_document)


def apply_document(play: Play, old_document: Document, new_document: Document) -> None:
    """Change the state from `old_document` to `new_document`, running the game's rules for each changed value.

    Raises:
        ValidationError: If `new_document`, or the state that results from it, violates a rule.
    """
    if isinstance(old_document.entity, Actor) and isinstance(new_document.entity, Actor):
        raise_issues(find_structure_issues(play, new_document, old_document.entity))
        with play.discard_changes():
            put_document(play, new_document)
            raise_issues(find_rule_issues(play, new_document.entity.id))
        _edit_actor(play, old_document.entity, new_document)
    else:
        _edit_table(play, new_document)
    raise_issues(find_rule_issues(play, new_document.entity.id))


def put_document(play: Play, document: Document) -> None:
    """Store the entity of `document` and replace its game objects, without running rules or emitting events."""
    entity = document.entity
    if isinstance(entity, Actor):
        notes = {parse_note_name(name): text for name, text in entity.get_notes().items() if text}
        entity = replace(fill_custom_meters(play, entity), name=sanitize_name(entity.name), notes=notes or UNSET)
    play.put(entity)
    for game_object in play.list_objects(GameObject, document.owner_id):
        play.drop(game_object)
    for game_object in reassign_game_objects(play, document):
        play.put(game_object)


def _edit_actor(play: Play, old: Actor, new_document: Document) -> None:
    new = new_document.entity
    assert isinstance(new, Actor)
    settable_changes = _find_settable_changes(old, new, play.game.fields(play, old))
    old_values = {name: getattr(old, name) for name in (*settable_changes, "conditions")}
    # The secret conditions are stored last, because `set_field` would count their stacks with the public ones.
    put_document(play, replace(new_document, entity=replace(new, **old_values, secret_conditions=UNSET)))
    for name, value in settable_changes.items():
        with _attribute_errors_to(name):
            if not play.game.set_field(play, play.get_actor(old.id), name.replace("_", "-"), format_value(value)):
                play.update(old, **{name: value})
    # Conditions are added before any is cleared, since adding one may clear another as a consequence.
    for name in new.conditions | old.conditions:
        if (stack_count := new.conditions.get(name, 0)) != old.conditions.get(name, 0):
            with _attribute_errors_to(f"conditions.{name}"):
                if stack_count or name in play.get_actor(old.id).conditions:
                    set_field(play, old, name, str(stack_count))
    play.update(old, secret_conditions=new.secret_conditions or UNSET)
    for name in old.get_secret_conditions().keys() - new.get_secret_conditions().keys():
        stop_timers(play, old, SECRET_EXPIRY + name)
    for name, stack_count in new.get_secret_conditions().items():
        if stack_count > old.get_secret_conditions().get(name, 0) and (duration := get_condition(play, name).lasts):
            start_timer(play, old, SECRET_EXPIRY + name, duration)
    if timers := {name: due_time for name, due_time in new.timers.items() if old.timers.get(name) != due_time}:
        play.update(old, timers=play.get_actor(old.id).timers | timers)
    play.game.overridden(play, old, play.get_actor(old.id))


def _edit_table(play: Play, new_document: Document) -> None:
    old, new = play.table, new_document.entity
    assert isinstance(new, TableState)
    if new.epoch != old.epoch or (old.epoch is not None and new.now != old.now):
        raise ValidationError(
            ValidationIssue("epoch" if new.epoch != old.epoch else "now", "`clock` in gloam.toml controls this field.")
        )
    settable_changes = _find_settable_changes(old, new, play.game.table_fields(play))
    old_values = {name: getattr(old, name) for name in (*settable_changes, "now")}
    put_document(play, replace(new_document, entity=replace(new, **old_values)))
    for name, value in settable_changes.items():
        with _attribute_errors_to(name):
            play.game.set_table_field(play, name.replace("_", "-"), format_value(value))
    with _attribute_errors_to("now"):
        if new.now > old.now:
            advance_clock(play, new.now - old.now)
        else:
            set_game_time(play, new.now)


def _find_settable_changes(old: Actor | TableState, new: Actor | TableState, fields: Iterable[str]) -> dict[str, Value]:
    """Return the scalar attributes of `new` that differ from `old` and are among the `fields` of `set`."""
    attribute_names = {field.replace("-", "_") for field in fields}
    return {
        name: value
        for name, value in asdict(new).items()
        if name in attribute_names and isinstance(value, bool | int | str) and value != getattr(old, name)
    }


@contextmanager
def _attribute_errors_to(field: str) -> Iterator[None]:
    """Convert a CommandRefusedError that the block raises to a ValidationError for `field`."""
    try:
        yield
    except CommandRefusedError as error:
        raise ValidationError(ValidationIssue(field, error.message)) from None
