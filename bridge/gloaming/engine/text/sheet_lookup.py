"""Name matching on an actor's sheet that does not reveal an NPC's sheet in errors."""

from collections.abc import Callable, Iterable

from gloaming.engine.play import Play
from gloaming.engine.rows import Actor
from gloaming.engine.text.name_matching import match_name
from gloaming.errors import CommandRefusedError, ErrorCode


def find_on_sheet[T](
    play: Play, actor: Actor, user_input: str, candidates: Iterable[T], noun: str, name: Callable[[T], str] = str
) -> T:
    """Return the one of `candidates`, from the sheet of `actor`, whose `name` matches `user_input`.

    Raises:
        CommandRefusedError: If none or several match. The message calls a candidate `noun`, and lists candidates only
            if the principal may read the sheet.
    """
    try:
        return match_name(user_input, candidates, f"{noun} of {actor.name}'s", name)
    except CommandRefusedError:
        if play.reads(actor):
            raise
        raise CommandRefusedError(ErrorCode.UNKNOWN, f"That does not name one {noun} of {actor.name}'s.") from None
