"""The layout of a campaign's directory, and the lock that guards its journal."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from gloaming.engine.game import Game
from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.rulesets import list_game_names, load_game
from gloaming.storage.file_io import reject_link, write_atomically
from gloaming.storage.settings_reader import read_toml

if TYPE_CHECKING:
    from filelock import BaseFileLock

SETTINGS_FILE = "gloam.toml"


class DaemonAddress(Struct, frozen=True):
    """The contents of daemon.json, which a running daemon writes. `token` authenticates the CLI."""

    url: str
    token: str
    pid: int
    #: The URL for other devices, or "" if the daemon serves none.
    public: str = ""
    #: The absolute paths of the TLS certificate and private key, if they were given.
    cert: str = ""
    key: str = ""


class CampaignPaths:
    """The paths of the files in the campaign directory `root`."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.settings = root / SETTINGS_FILE
        self.actors = root / "actors"
        self.table = root / "table.json"
        self.history = root / "history"
        self.tests = root / "tests"
        self.private = root / ".gloam"
        self.journal = self.private / "journal.sqlite"
        self.daemon = self.private / "daemon.json"
        self.daemon_log = self.private / "daemon.log"
        self.clone_state = self.private / "history.json"
        self.state_index = self.private / "state-index.json"
        self.destinations = self.private / "destinations.json"
        self.ports = self.private / "ports.json"
        self.tokens = self.private / "tokens.json"
        #: The file that names the journal's game, readable without the lock.
        self.rules = self.private / "rules"

    @classmethod
    def find_campaign(cls, start_directory: Path) -> CampaignPaths | None:
        """Return the paths of the nearest campaign at or above `start_directory`, or None if there is none."""
        start_directory = start_directory.resolve()
        for root in (start_directory, *start_directory.parents):
            paths = cls(root)
            if paths.settings.exists() or paths.journal.exists():
                return paths
        return None

    def load_game(self) -> Game:
        """Return the journal's game, or the game that the settings file names if there is no journal yet.

        Raises:
            CommandRefusedError: If the settings file is needed and is invalid, or if the game is not installed.
        """
        if self.journal.exists() and self.rules.exists():
            return load_game(self.rules.read_text(encoding="utf-8"))
        name = read_toml(self.settings)[1].get("rules")
        if not isinstance(name, str):
            example = f'rules = "{list_game_names()[0]}"'
            raise CommandRefusedError(
                ErrorCode.BAD_SETTING, f"{SETTINGS_FILE} must name its game in a line such as {example}."
            )
        return load_game(name)

    def write_game_name(self, game: Game) -> None:
        """Durably record that the journal belongs to `game`. Raises OSError if the file cannot be written."""
        write_atomically(self.rules, game.name.encode(), synced=True)

    def reject_private_links(self) -> None:
        """Raise OSError if the private directory or a file in it is a symbolic link. A pull replaces ignored files."""
        reject_link(self.private)
        with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            for path in self.private.iterdir():
                reject_link(path)

    def create_lock(self) -> BaseFileLock:
        """Return the campaign's lock, not acquired. Create the private directory and its .gitignore if missing.

        Raises:
            OSError: If they cannot be created, or the directory is or contains a symbolic link.
        """
        from filelock import FileLock  # Deferred: only a process that may open the journal needs it.

        self.reject_private_links()
        # A full disk or a deletion can leave this file empty or missing, and git would then track the tokens.
        gitignore_path = self.private / ".gitignore"
        if not (gitignore_path.exists() and gitignore_path.stat().st_size):
            self.private.mkdir(mode=0o700, exist_ok=True)
            gitignore_path.write_text("*\n", encoding="utf-8")
        return FileLock(self.private / "lock")

    def read_daemon_address(self) -> DaemonAddress | None:
        """Return the address in daemon.json, or None if unreadable. It is stale unless another process has the lock."""
        try:
            return msgspec.json.decode(self.daemon.read_bytes(), type=DaemonAddress)
        except OSError, msgspec.DecodeError:
            return None
