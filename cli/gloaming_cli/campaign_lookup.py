"""Finding and opening the campaign that a command applies to."""

import os
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from typing import Any

from gloaming.client.campaign_client import Client
from gloaming.engine.game import Game
from gloaming.engine.settings import Settings
from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.storage.paths import SETTINGS_FILE, CampaignPaths
from gloaming_cli.output.progress import track_progress
from gloaming_cli.output.terminal import write_line

CAMPAIGN_VARIABLE = "GLOAM_CAMPAIGN"


def expand_user_path(text: str) -> Path:
    """Return `text` as a path with `~` expanded, which Windows shells and launchers without a shell do not do."""
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path's own raises for a name such as ~draft)


def get_start_directory() -> Path:
    """Return the directory in GLOAM_CAMPAIGN, or else the working directory, as an absolute path.

    Raises:
        CommandRefusedError: If the working directory is needed and has been deleted.
    """
    try:
        directory = expand_user_path(os.environ.get(CAMPAIGN_VARIABLE, "")).absolute()
    except FileNotFoundError:
        raise CommandRefusedError(
            ErrorCode.NO_CAMPAIGN, "The working directory has been deleted. Change to another."
        ) from None
    # macOS also opens ~/thrones as ~/Thrones. Backups and the daemon's file watcher need the case that is on disk.
    with suppress(OSError), chdir(directory):
        directory = Path.cwd()
    return directory


def find_nearest_campaign() -> CampaignPaths | None:
    """Return the campaign in or above the start directory, or None. A mistyped directory selects no campaign.

    Raises:
        OSError: If its private directory is or contains a symbolic link.
    """
    directory = get_start_directory()
    if paths := CampaignPaths.find_campaign(directory) if directory.is_dir() else None:
        paths.reject_private_links()
    return paths


def require_campaign() -> CampaignPaths:
    """Return the campaign in or above the start directory. Raise CommandRefusedError if there is none."""
    if paths := find_nearest_campaign():
        return paths
    directory = get_start_directory().resolve()
    missing = f"{SETTINGS_FILE} in or above {directory}" if directory.is_dir() else f"directory {directory}"
    raise CommandRefusedError(
        ErrorCode.NO_CAMPAIGN,
        f"There is no {missing}. Start a campaign with `gloam init GAME`, or name one with -C DIR.",
    )


@contextmanager
def open_client() -> Iterator[Client]:
    """Yield a client of the current campaign. Print within the block, so that no output waits for a backup."""
    client = Client(require_campaign(), track_progress=track_progress)
    try:
        with client:
            yield client
    finally:
        if client.backup_error:
            write_line(client.backup_error.message, err=True)


def load_game_settings() -> tuple[Game, Settings[Any]]:
    """Return the selected campaign's game, and the settings in its gloam.toml.

    Raises:
        CommandRefusedError: If there is no campaign, or the file is invalid.
    """
    from gloaming.workspace.sync.settings_toml import load_settings  # Most commands never need it.

    paths = require_campaign()
    game = paths.load_game()
    return game, load_settings(paths.settings, game)[1]
