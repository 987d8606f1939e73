"""Validating a well-typed document against the game's rules. Every state that commands can produce is valid."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from gloaming.engine.conditions import get_visible_conditions
from gloaming.engine.meters import list_meter_names
from gloaming.engine.notes import parse_note_name
from gloaming.engine.play import Play
from gloaming.engine.rolls import Roll, get_roll_id
from gloaming.engine.rows import Actor, GameObject
from gloaming.engine.text.name_matching import build_unknown_error, normalize_name
from gloaming.engine.time.timers import EXPIRY, SECRET_EXPIRY
from gloaming.engine.validation_issue import ValidationError, ValidationIssue
from gloaming.engine.values import format_value
from gloaming.engine.verbs.cast import parse_actor_name, parse_group_name
from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.workspace.documents.model import Document


def raise_issues(issues: Sequence[ValidationIssue]) -> None:
    """Raise a ValidationError with `issues`, unless there are none."""
    if issues:
        raise ValidationError(*issues)


def validate_unique_name(play: Play, entity_id: str) -> None:
    """Raise ValidationError if `entity_id` identifies an actor whose normalized name another actor also has."""
    entity = play.state.entities[entity_id]
    if isinstance(entity, Actor) and len(play.state.index[f"name:{normalize_name(entity.name)}"]) > 1:
        raise ValidationError(
            ValidationIssue("name", f"Another character is called {entity.name}. Choose another name.")
        )


def find_structure_issues(play: Play, document: Document, old_actor: Actor | None = None) -> list[ValidationIssue]:
    """Return the violations in `document` of the invariants that the game's rules assume.

    An undeclared meter or condition is accepted if `old_actor`, the actor before an edit, already has it.
    """
    actor = document.entity
    issues = find_game_object_issues(document) if document.game_objects else []
    if not isinstance(actor, Actor):
        return issues
    try:
        field = "name"
        parse_actor_name(play, actor.name)
        field = "groups"
        for group in actor.groups:
            parse_group_name(group)
        field = "notes"
        if actor.notes and len(set(map(parse_note_name, actor.notes))) < len(actor.notes):
            issues.append(ValidationIssue(field, "Two of them have the same name. Give each its own."))
    except CommandRefusedError as error:
        issues.append(ValidationIssue(field, error.message))
    if not (actor.seen or actor.npc):
        issues.append(ValidationIssue("seen", "Only an NPC can be unseen."))
    for name, meter in actor.meters.items():
        if meter.value > meter.max:
            issues.append(
                ValidationIssue(f"meters.{name}.value", f"{meter.value} is above the maximum of {meter.max}.")
            )
    for name in play.game.meters_of(actor):
        if name not in actor.meters:
            issues.append(ValidationIssue(f"meters.{name}", 'It is missing. Write it like {"value": 2, "max": 3}.'))
    for name in actor.secret_conditions or ():
        if name in play.game.conditions:
            issues.append(
                ValidationIssue(f"secret_conditions.{name}", "It has rules of its own, so it cannot be secret.")
            )
    for name in actor.timers:
        if name not in play.game.timers and not name.startswith((EXPIRY, SECRET_EXPIRY)):
            issues.append(
                ValidationIssue(f"timers.{name}", build_unknown_error(name, "timer", list(play.game.timers)).message)
            )
    # An actor keeps the meters and conditions that gloam.toml no longer declares, so an unedited file may have them.
    if (declaration_issues := list(_find_declaration_issues(play, actor, old_actor))) and not document.is_unedited():
        issues += declaration_issues
    return issues


def find_game_object_issues(document: Document) -> list[ValidationIssue]:
    """Return one issue if the game objects of `document` include a duplicate id or an impossible roll."""
    game_objects = document.game_objects
    if len({game_object.id for game_object in game_objects}) < len(game_objects):
        return [ValidationIssue("pieces", "Two of them have the same id. Give each its own.")]
    for roll in (game_object for game_object in game_objects if isinstance(game_object, Roll)):
        try:
            roll.result()
        except LookupError, ValueError:
            return [ValidationIssue("pieces", "The roll here could not have been made. Delete it.")]
    return []


def find_rule_issues(play: Play, entity_id: str) -> list[ValidationIssue]:
    """Return the violations of the game's rules by the actor or table `entity_id`, which must be in the state."""
    entity = play.state.entities[entity_id]
    if isinstance(entity, Actor):
        return [ValidationIssue(field, message) for field, message in play.game.problems(play, entity)]
    issues = []
    for field, value in play.game.table_fields(play).items():
        if not hasattr(entity, field.replace("-", "_")):
            continue
        try:
            with play.discard_changes():
                play.game.set_table_field(play, field, format_value(value))
        except CommandRefusedError as error:
            if error.code != ErrorCode.READ_ONLY:
                issues.append(ValidationIssue(field, error.message))
    return issues


def reassign_game_objects(play: Play, document: Document) -> tuple[GameObject, ...]:
    """Return the game objects of `document`, with it as their owner and with ids that no other entity has.

    A file that was copied from another actor's file still contains that actor's ids.
    """
    game_objects = []
    for game_object in document.game_objects:
        existing = play.state.entities.get(game_object.id)
        if isinstance(game_object, Roll) and isinstance(document.entity, Actor):
            object_id = get_roll_id(document.entity)
        elif existing is None or (isinstance(existing, GameObject) and existing.owner == document.owner_id):
            object_id = game_object.id
        else:
            object_id = f"{game_object.id}-{document.owner_id}"
        game_objects.append(replace(game_object, id=object_id, owner=document.owner_id))
    return tuple(game_objects)


def _find_declaration_issues(play: Play, actor: Actor, old_actor: Actor | None) -> Iterator[ValidationIssue]:
    """Yield an issue for each meter or condition that is new since `old_actor` and matches no declaration."""
    game_meters = play.game.meters
    for name in actor.meters:
        if (
            name not in game_meters
            and name not in list_meter_names(play)
            and not (old_actor and name in old_actor.meters)
        ):
            yield ValidationIssue(
                f"meters.{name}", build_unknown_error(name, "meter", list(list_meter_names(play))).message
            )
    if not (actor.conditions or actor.secret_conditions):
        return
    declared = get_visible_conditions(play)
    for key in ("conditions", "secret_conditions"):
        old_stack_counts = getattr(old_actor, key, None) or {}
        for name, stack_count in (getattr(actor, key) or {}).items():
            if old_stack_counts.get(name) == stack_count:
                continue
            if name not in declared:
                yield ValidationIssue(f"{key}.{name}", build_unknown_error(name, "condition", list(declared)).message)
            elif stack_count > 1 and not declared[name].stacks:
                yield ValidationIssue(f"{key}.{name}", f"It does not stack, so it is 1, not {stack_count}.")
