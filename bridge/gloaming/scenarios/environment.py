"""The campaign files that scenarios start from."""

from contextlib import closing
from functools import cached_property
from random import Random
from typing import Any

from gloaming.campaign.campaign import Campaign
from gloaming.engine.execution.settings_update import read_settings
from gloaming.engine.game import Game
from gloaming.engine.settings import Settings
from gloaming.engine.values import format_list
from gloaming.engine.verb import CommandEnvelope
from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.rulesets import load_game
from gloaming.scenarios.parser import Script
from gloaming.storage.file_io import read_text
from gloaming.storage.paths import CampaignPaths
from gloaming.storage.settings_reader import locate_setting_error
from gloaming.workspace.documents.validation_report import ValidationReport, build_import_command, validate_files
from gloaming.workspace.registry import get_campaign_verbs
from gloaming.workspace.sync.settings_toml import build_configure_command, load_settings, parse_settings
from gloaming.workspace.transfer.commands import FILES_PRINCIPAL


class ScenarioEnvironment:
    """The state that the scenarios of one check share.

    Attributes:
        paths: The campaign whose files are read, each at most once. None outside a campaign.
        exercised_rule_ids: The rules that the scenarios have exercised so far, by game.
        fired_triggers: The names of the campaign's triggers that they have fired without a refusal.
    """

    def __init__(self, paths: CampaignPaths | None) -> None:
        self.paths = paths
        self.exercised_rule_ids: dict[Game, set[str]] = {}
        self.fired_triggers: set[str] = set()

    def require_paths(self) -> CampaignPaths:
        """Return `paths`. Raise CommandRefusedError outside a campaign."""
        if self.paths is None:
            raise CommandRefusedError(
                ErrorCode.NO_CAMPAIGN, "Name the game in a first line `rules NAME`, or run this inside a campaign."
            )
        return self.paths

    @cached_property
    def game(self) -> Game:
        """The campaign's rule set."""
        return self.require_paths().load_game()

    @cached_property
    def settings(self) -> Settings[Any]:
        """The settings in gloam.toml. Reading this raises CommandRefusedError if they are invalid."""
        return load_settings(self.require_paths().settings, self.game)[1]

    @cached_property
    def settings_or_defaults(self) -> Settings[Any]:
        """The settings to validate actors against, which are the defaults if gloam.toml is invalid."""
        try:
            return self.settings
        except CommandRefusedError:
            return read_settings(self.game, {"rules": self.game.name})

    @cached_property
    def validation_report(self) -> ValidationReport:
        """The result of validating the campaign's actor files and table file."""
        return validate_files(self.require_paths(), self.game, self.settings_or_defaults)

    def verify_settings(self) -> None:
        """Apply the settings to an empty campaign, since some are refused only then.

        Raises:
            SettingsFileError: If gloam.toml is invalid.
        """
        envelope, settings_path = build_configure_command(self.game, self.settings), self.require_paths().settings
        campaign = Campaign(self.game, get_campaign_verbs(self.game), dice=Random(0))
        with closing(campaign.journal):
            try:
                campaign.execute_command(envelope, FILES_PRINCIPAL)
            except CommandRefusedError as error:
                raise locate_setting_error(settings_path, read_text(settings_path), error) from None

    def build_initial_commands(self, script: Script) -> tuple[Game, list[CommandEnvelope]]:
        """Return the game of `script`, and the commands that bring an empty campaign to its initial state.

        Raises:
            CommandRefusedError: If `script` needs campaign files that are missing, invalid or of another game.
        """
        if script.rules_line:
            game, envelopes = load_game(script.game_name), []
            if game.starter_settings:
                # Such a game has no rules but those that a gloam.toml declares.
                settings = self.settings if self._plays_game(game) else parse_settings(game, game.starter_settings)
                envelopes.append(build_configure_command(game, settings))
        else:
            game, envelopes = self.game, [build_configure_command(self.game, self.settings)]
        if script.cast_line:
            if self.paths is None:
                raise CommandRefusedError(
                    ErrorCode.NO_CAMPAIGN, "`cast` needs a campaign's files. Run this inside a campaign."
                )
            if game is not self.game:
                raise CommandRefusedError(
                    ErrorCode.RULES, f"`cast` needs a campaign of {game.name}, and this one plays {self.game.name}."
                )
            if invalid_files := list(self.validation_report.issues):
                raise CommandRefusedError(
                    ErrorCode.INVALID, f"`cast` needs valid files. Fix {format_list(invalid_files)} first."
                )
            envelopes.append(build_import_command(game, self.validation_report.documents))
        return game, envelopes

    def _plays_game(self, game: Game) -> bool:
        """Return True if there is a campaign, and it plays `game`."""
        return self.paths is not None and self.game is game
