"""Fields: the named values of actors, the table and the latest roll, which `get`, `expect` and `why` read."""

from gloaming.engine.conditions import get_condition, get_visible_conditions, normalize_condition_name
from gloaming.engine.meters import list_meter_names
from gloaming.engine.notes import parse_note_field
from gloaming.engine.play import Play
from gloaming.engine.rolls import Roll, find_roll
from gloaming.engine.rows import NOTE_PREFIX, Actor
from gloaming.engine.secret_conditions import get_secret_stacks
from gloaming.engine.selectors import select
from gloaming.engine.text.name_matching import build_unknown_error, normalize_name
from gloaming.engine.time.calendar import format_day_and_time
from gloaming.engine.time.sun import get_phase
from gloaming.engine.values import Value
from gloaming.errors import CommandRefusedError, ErrorCode


def get_actor_fields(play: Play, actor: Actor) -> dict[str, Value]:
    """Return every field of `actor` that the principal may read, by name."""
    fields: dict[str, Value] = {"name": actor.name, "npc": actor.npc}
    if play.reads(actor):
        fields |= {"id": actor.id, "seen": actor.seen}
        if play.principal.secrets:
            fields["groups"] = ",".join(actor.groups)
        for name in list_meter_names(play):
            if meter := actor.meters.get(name):
                fields[name], fields[f"{name}.max"] = meter.value, meter.max
        fields |= play.game.fields(play, actor)
    fields |= dict.fromkeys(get_visible_conditions(play), 0) | actor.conditions
    for name, stack_count in get_secret_stacks(play, actor).items():
        fields[name] = actor.conditions.get(name, 0) + stack_count if get_condition(play, name).stacks else 1
    if play.principal.secrets:
        fields |= {NOTE_PREFIX + name: text for name, text in actor.get_notes().items()}
    return fields


def get_table_fields(play: Play) -> dict[str, Value]:
    """Return the fields of the table by name, the game's own included."""
    table = play.table
    day, time = format_day_and_time(play, table.now)
    counters = {"scene": table.scene, "session": table.session, "chapter": table.chapter}
    return {"time": time, "day": day, "phase": get_phase(play), **counters, **play.game.table_fields(play)}


def get_roll_fields(play: Play) -> dict[str, Value]:
    """Return the fields of the latest roll that the principal may read, by name.

    Raises:
        CommandRefusedError: If there is no such roll.
    """
    roller = play.state.entities.get(play.table.roller)
    roll = find_roll(play, roller, Roll) if isinstance(roller, Actor) and play.reads(roller) else None
    if roll is None:
        raise CommandRefusedError(ErrorCode.UNKNOWN, "There is no roll to read.")
    secret_names = () if play.principal.secrets else roll.secret_fields()
    return {name: value for name, value in roll.fields().items() if name not in secret_names}


def read_field(play: Play, subject: str, user_input: str) -> dict[str, Value]:
    """Return the value of the field named `user_input` for each match of `subject`, by the match's name.

    Raises:
        CommandRefusedError: If `subject` is invalid, or the field is unknown.
    """
    normalized = normalize_name(subject)
    if normalized == "table":
        return {normalized: _get_field_value(get_table_fields(play), user_input)}
    if normalized == "roll":
        return {normalized: _get_field_value(get_roll_fields(play), user_input)}
    kind, colon, name = subject.partition(":")
    if colon and kind.casefold() in play.game.subjects:
        return {subject: _get_field_value(play.game.subject_fields(play, kind.casefold(), name), user_input)}
    return {actor.name: read_actor_field(play, actor, user_input) for actor in select(play, subject)}


def read_actor_field(play: Play, actor: Actor, user_input: str) -> Value:
    """Return the value of the field of `actor` named `user_input`. Raise CommandRefusedError if it is unknown."""
    if (note_name := parse_note_field(play, user_input)) is not None:
        return actor.get_notes().get(note_name, "")
    if play.reads(actor):
        if user_input in list_meter_names(play) and (meter := actor.meters.get(user_input)):
            return meter.value
        if (value := play.game.open_field(play, actor, normalize_name(user_input))) is not None:
            return value
    return _get_field_value(get_actor_fields(play, actor), user_input)


def resolve_field_name(fields: dict[str, Value], user_input: str) -> str:
    """Return the key of `fields` that equals `user_input` after normalization.

    Prefixes do not match, so that a new field cannot change the meaning of a script.

    Raises:
        CommandRefusedError: If there is no such key.
    """
    for name in (user_input, normalize_name(user_input), normalize_condition_name(user_input.replace("_", "-"))):
        if name in fields:
            return name
    # A stored name keeps its typographic variants.
    normalized = normalize_name(normalize_condition_name(user_input))
    for name in fields:
        if normalize_name(name) == normalized:
            return name
    raise build_unknown_error(user_input, "field", list(fields))


def _get_field_value(fields: dict[str, Value], user_input: str) -> Value:
    return fields[resolve_field_name(fields, user_input)]
