"""A campaign in memory, for testing rules, scripts and rule sets with pytest."""

import sqlite3
from contextlib import suppress
from random import Random

from gloaming.campaign.campaign import Campaign
from gloaming.campaign.request_handler import RequestHandler
from gloaming.client.base_client import BaseClient
from gloaming.engine.execution.inputs import GM
from gloaming.engine.game import Game
from gloaming.protocol.messages import Request, Response
from gloaming.rulesets import load_game
from gloaming.workspace.registry import get_campaign_verbs
from gloaming.workspace.sync.settings_file import SETTINGS_PRINCIPAL
from gloaming.workspace.sync.settings_toml import build_configure_command, parse_settings

__all__ = ["InMemoryCampaign"]


class InMemoryCampaign(BaseClient):
    """An empty campaign with the command methods of `gloaming.Client`. It uses no file, socket or wall clock."""

    def __init__(self, game: str | Game, *, seed: int = 0, settings: str | None = None) -> None:
        """Create a campaign of `game`, a rule set or its name. Its dice are determined by `seed`.

        `settings` is the text of a gloam.toml. The default is what `gloam init` writes.

        Raises:
            CommandRefusedError: If no installed rule set has the name `game`, or `settings` is invalid.
        """
        rule_set = load_game(game) if isinstance(game, str) else game
        self.campaign = Campaign(rule_set, get_campaign_verbs(rule_set), dice=Random(seed))
        if text := rule_set.starter_settings if settings is None else settings:
            envelope = build_configure_command(rule_set, parse_settings(rule_set, text))
            self.campaign.execute_command(envelope, SETTINGS_PRINCIPAL)
        self.request_handler = RequestHandler(self.campaign)

    def __del__(self) -> None:
        # `__init__` may have raised, and SQLite refuses to close in another thread, where the collector may run.
        with suppress(AttributeError, sqlite3.ProgrammingError):
            self.close()

    @property
    def game(self) -> Game:
        """The campaign's rule set."""
        return self.campaign.game

    def send_request(self, request: Request) -> Response:
        """Return the response to `request`, sent as the GM."""
        return self.request_handler.handle_request(request, GM)

    def close(self) -> None:
        """Close the in-memory journal. Garbage collection also does this."""
        self.campaign.journal.close()
