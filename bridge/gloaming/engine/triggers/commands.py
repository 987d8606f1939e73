"""Parsing the lines of a trigger's `run`."""

from functools import lru_cache

from gloaming.engine.base_game import BaseGame
from gloaming.engine.command_line.parser import parse_words, split_line
from gloaming.engine.verb import CommandEnvelope, Query, Verb, decode_verb
from gloaming.errors import CommandRefusedError, ErrorCode

_HISTORY_TAGS = ("undo", "redo", "amend", "replay", "log", "why", "recap", "chart", "triggers")
_FILE_TAGS = ("house", "run", "import", "export", "backup", "restore", "merge")
#: Why a trigger cannot run each command. The engine does not know most of them, and would only call them unknown.
_FORBIDDEN_TAGS = {
    "advance": "it never moves the clock",
    **dict.fromkeys(_HISTORY_TAGS, "it is a part of one entry of the history"),
    **dict.fromkeys(_FILE_TAGS, "it reads and writes no file"),
}


@lru_cache(maxsize=4_096)
def parse_trigger_line(game: BaseGame, line: str) -> tuple[CommandEnvelope, Verb]:
    """Return the envelope and the decoded verb of `line`, a command line of `game`.

    Raises:
        CommandRefusedError: If `line` is malformed, or is a command that a trigger cannot run.
    """
    words = split_line(line.strip().removeprefix("gloam "))
    if words and (reason := _FORBIDDEN_TAGS.get(tag := words[0].casefold())):
        raise CommandRefusedError(ErrorCode.INVALID, f"A trigger cannot use `{tag}`: {reason}.")
    envelope = parse_words(game.verbs, words).envelope
    verb = decode_verb(game.verbs, envelope.command)
    if isinstance(verb, Query) or verb.usage.internal:
        raise CommandRefusedError(ErrorCode.INVALID, f"A trigger cannot use `{verb.get_tag()}`: it changes nothing.")
    if envelope.dry_run or envelope.dice is not None:
        raise CommandRefusedError(ErrorCode.INVALID, "A trigger's command takes neither --dice nor --dry-run.")
    return envelope, verb
