"""The `given` command, which starts a scenario from a recorded state."""

from typing import Annotated

import msgspec

from gloaming.engine.play import Play
from gloaming.engine.rows import GameObject
from gloaming.engine.values import about
from gloaming.engine.verb import Usage, Verb
from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.storage.journal.entries import build_entity_type


class Given(Verb, frozen=True, tag="given"):
    """Store an entity in a scenario's state unchanged, bypassing the rules. `log --as-test` writes these."""

    usage = Usage("row", """given '{"row":"table","scene":2}'""", internal=True)

    row: Annotated[str, about("A character, a game object, the table state or the settings, as JSON.")]

    def resolve(self, play: Play) -> None:
        """Decode `row`, and store the entity in `play`.

        Raises:
            CommandRefusedError: If the campaign is on disk, `row` is invalid, or the entity's owner does not exist.
        """
        if play.state.is_persistent:
            raise CommandRefusedError(
                ErrorCode.FORBIDDEN, "`given` sets up a scenario for `gloam check`. In a campaign, use `import`."
            )
        try:
            entity = msgspec.json.decode(self.row, type=build_entity_type(play.game))
        except msgspec.DecodeError as error:
            raise CommandRefusedError(
                ErrorCode.INVALID, f"`given` takes an entity as `log --as-test` writes it: {error}."
            ) from None
        if isinstance(entity, GameObject) and entity.owner and entity.owner not in play.state.entities:
            raise CommandRefusedError(
                ErrorCode.INVALID, "The owner of this game object does not exist. Put the owner's `given` line first."
            )
        play.put(entity)
