"""The registry of every verb that a campaign accepts."""

from functools import cache

from gloaming.campaign.commands import HISTORY_VERBS
from gloaming.engine.game import Game
from gloaming.engine.verb import Verb
from gloaming.foundry.commands import FOUNDRY_VERBS
from gloaming.workspace.transfer.commands import FILE_VERBS


@cache
def get_campaign_verbs(game: Game) -> dict[str, type[Verb]]:
    """Return the verbs of `game` and those for history, files and Foundry, by tag."""
    return game.verbs | {verb.get_tag(): verb for verb in (*HISTORY_VERBS, *FILE_VERBS, *FOUNDRY_VERBS)}
