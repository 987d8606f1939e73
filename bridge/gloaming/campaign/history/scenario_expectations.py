"""The `expect` commands for an entry, which assert every field that it changed."""

from contextlib import suppress

from gloaming.engine.events import ChangeEvent, MessageEvent, RollEvent
from gloaming.engine.fields import get_actor_fields, get_roll_fields, get_table_fields
from gloaming.engine.play import Play
from gloaming.engine.rows import Actor, GameObject
from gloaming.engine.settings import Settings
from gloaming.engine.values import Value, format_value
from gloaming.engine.verb import CommandEnvelope
from gloaming.errors import CommandRefusedError
from gloaming.storage.journal.changes import list_changed_subject_ids
from gloaming.storage.journal.entries import Entry

#: Each subject's selector for `expect` and its field values, by subject id.
type SubjectFields = dict[str, tuple[str, dict[str, Value]]]


def read_subject_fields(play: Play, entry: Entry) -> SubjectFields:
    """Return the fields, in the current state of `play`, of every subject that `entry` may have changed."""
    subjects: SubjectFields = {"table": ("table", get_table_fields(play))}
    changed_ids = list_changed_subject_ids(entry.changes)
    for subject_id in play.state.list_ids("all") if Settings.id in changed_ids else sorted(changed_ids):
        if isinstance(actor := play.state.entities.get(subject_id), Actor):
            fields = {field: value for field, value in get_actor_fields(play, actor).items() if field != "id"}
            subjects[subject_id] = actor.name, fields
    with suppress(CommandRefusedError):
        subjects["roll"] = "roll", get_roll_fields(play)
    game_objects = [entity for entity in map(play.state.entities.get, entry.changes) if isinstance(entity, GameObject)]
    names_by_id = {event.subject: event.name for event in entry.events if isinstance(event, ChangeEvent | MessageEvent)}
    for game_object in game_objects:
        name = (
            getattr(game_object, "text", None) or getattr(game_object, "name", None) or names_by_id.get(game_object.id)
        )
        for kind in play.game.subjects if name else ():
            with suppress(CommandRefusedError):
                subjects[f"{kind}:{game_object.id}"] = f"{kind}:{name}", play.game.subject_fields(play, kind, str(name))
    return subjects


def build_expectations(before: SubjectFields, after: SubjectFields, entry: Entry) -> list[CommandEnvelope]:
    """Return an `expect` command for each subject whose fields differ between `before` and `after`.

    If `entry` made a roll, all fields of the roll are included. Any other new field is included unless it is falsy.
    """
    has_roll = any(isinstance(event, RollEvent) for event in entry.events)
    envelopes = []
    for subject_id, (selector, fields) in after.items():
        _, old_fields = before.get(subject_id, (selector, {}))
        arguments = [
            argument
            for field, value in fields.items()
            if (has_roll and subject_id == "roll") or (value != old_fields[field] if field in old_fields else value)
            for argument in (field, format_value(value))
        ]
        if arguments:
            envelopes.append(CommandEnvelope(command={"type": "expect", "who": selector, "pairs": arguments}))
    return envelopes
