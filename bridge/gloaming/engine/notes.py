"""Notes: text fields of an actor, called `note.NAME`, which only the GM reads and writes."""

import re

from msgspec import UNSET

from gloaming.engine import limits
from gloaming.engine.play import Play
from gloaming.engine.rows import NOTE_PREFIX, Actor
from gloaming.engine.rulebook import OVERRIDE
from gloaming.engine.text.name_matching import normalize_name
from gloaming.errors import CommandRefusedError, ErrorCode

_NAME_PATTERN = re.compile(rf"[^.,=]{{1,{limits.NAME_LENGTH - len(NOTE_PREFIX)}}}")


def parse_note_field(play: Play, user_input: str) -> str | None:
    """Return the name of the note that the field `user_input` refers to, or None if it is another kind of field.

    Raises:
        CommandRefusedError: If the principal may not read secrets, or the name is invalid.
    """
    if user_input[: len(NOTE_PREFIX)].casefold() != NOTE_PREFIX:
        return None
    if not play.principal.secrets:
        advice = " Pair this browser, or use the command line." if play.principal.gm else ""
        raise CommandRefusedError(ErrorCode.FORBIDDEN, f"Notes are the GM's secret.{advice}")
    return parse_note_name(user_input[len(NOTE_PREFIX) :])


def parse_note_name(user_input: str) -> str:
    """Return `user_input` in lower case with hyphens. Raise CommandRefusedError if it cannot be a note's name."""
    name = "-".join(normalize_name(user_input.replace("_", " ")).split())
    if not _NAME_PATTERN.fullmatch(name) or not name.isprintable():
        raise CommandRefusedError(
            ErrorCode.BAD_NAME,
            f"{user_input!r} cannot be a note's name. Use a few words with no '.', ',' or '=', as in note.player.",
        )
    return name


def set_note(play: Play, actor: Actor, name: str, text: str) -> None:
    """Set the note `name` of `actor` to `text`. Empty `text` deletes the note."""
    notes = play.get_actor(actor.id).get_notes()
    if (previous_text := notes.get(name, "")) != text:
        play.emit_change(actor, NOTE_PREFIX + name, previous_text, text, OVERRIDE)
        play.update(actor, notes={key: value for key, value in (notes | {name: text}).items() if value} or UNSET)
