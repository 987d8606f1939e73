"""What reading the files of an import needs to know about the campaign."""

from collections.abc import Callable
from typing import Any

import msgspec
from msgspec import Struct

from gloaming.engine.game import Game
from gloaming.engine.settings import Settings
from gloaming.engine.verb import CommandEnvelope
from gloaming.protocol.messages import Done


class ImportTarget(Struct, frozen=True):
    """The campaign that files are read for."""

    game: Game
    settings: Settings[Any]
    #: The fields that every actor has.
    field_names: tuple[str, ...]


def fetch_import_target(
    game: Game, execute_envelope: Callable[[CommandEnvelope], Done]
) -> tuple[ImportTarget, list[str]]:
    """Query a campaign of `game` through `execute_envelope`. Return its description and the response's warnings."""
    response = execute_envelope(CommandEnvelope(command={"type": "export", "form": "columns"}))
    settings = msgspec.convert(response.value["settings"], game.settings_type)
    return ImportTarget(game, settings, tuple(response.value["fields"])), response.warnings
