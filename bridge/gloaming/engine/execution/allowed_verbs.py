"""`[players] allow`: the GM's verbs that gloam.toml opens to players, for the actors that they own."""

from msgspec.structs import replace

from gloaming.engine.arguments import get_arguments
from gloaming.engine.base_game import BaseGame
from gloaming.engine.play import Play
from gloaming.engine.rows import Actor, Entity, GameObject, TableState
from gloaming.engine.verb import Verb
from gloaming.errors import CommandRefusedError, ErrorCode

#: These manage the cast, and their results and errors depend on its secrets.
_CAST_VERBS = ("rename", "remove", "group")


def list_allowable_verbs(game: BaseGame) -> list[str]:
    """Return the tags of the verbs of `game` that `allow` may list: those that act on the actors in `who`."""
    return [
        tag
        for tag, verb in game.verbs.items()
        if "who" in get_arguments(verb) and not verb.usage.internal and tag not in _CAST_VERBS
    ]


def is_opened_by_settings(play: Play, verb: Verb) -> bool:
    """Return True if the principal is a player who may send `verb` only because `allow` lists it."""
    return not play.principal.gm and verb.usage.access == "gm" and verb.get_tag() in play.settings.players.allow


def validate_own_changes(play: Play, verb: Verb) -> None:
    """Check the writes of `verb`, which are those of the current savepoint. This also covers a plugin's verbs.

    Raises:
        CommandRefusedError: If they changed anything but the public state of the principal's own actors.
    """
    old_entities, new_entities = play.get_changes()
    if not all(_is_own_change(play, old, new_entities[entity_id]) for entity_id, old in old_entities.items()):
        raise CommandRefusedError(
            ErrorCode.FORBIDDEN, f"Only the GM may use `{verb.get_tag()}` to change more than your own characters."
        )


def _is_own_change(play: Play, old: Entity | None, new: Entity | None) -> bool:
    if isinstance(old, Actor) and isinstance(new, Actor):
        return old.id in play.principal.owns and all(
            getattr(old, name) == getattr(new, name) for name in ("npc", "groups", "notes", "secret_conditions")
        )
    if isinstance(old, TableState) and isinstance(new, TableState):
        return old == replace(new, roller=old.roller)
    return all(
        isinstance(entity, GameObject) and entity.owner in play.principal.owns for entity in (old, new) if entity
    )
