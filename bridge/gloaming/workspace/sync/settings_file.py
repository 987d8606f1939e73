"""Two-way synchronization of gloam.toml with the journal's settings.

The journal stores the file's last known settings as a base. An edit is the file's difference from that base, so
neither side reverts the other, and a change by `house` is not lost while the file is invalid.
"""

from pathlib import Path
from zlib import crc32

import msgspec

from gloaming.campaign.campaign import Campaign, Commit
from gloaming.campaign.history.summaries import summarize_entry
from gloaming.engine.execution.inputs import Principal
from gloaming.engine.execution.settings_update import diff_settings
from gloaming.engine.game import Game
from gloaming.engine.settings import Settings
from gloaming.engine.verb import CommandEnvelope
from gloaming.errors import CommandRefusedError, StorageError
from gloaming.storage.file_io import read_bytes, rewrite_user_file, write_atomically
from gloaming.storage.journal.entries import EditSource
from gloaming.storage.journal.journal import Journal
from gloaming.storage.settings_reader import locate_setting_error
from gloaming.workspace.documents.schemas import build_schema_link
from gloaming.workspace.sync.settings_toml import format_default_settings, load_settings, patch_settings_text
from gloaming.workspace.sync.warnings import SyncWarnings

SETTINGS_PRINCIPAL = Principal("file", "gloam.toml", gm=True, secrets=True, person=False)
#: The journal's metadata keys for the file's last known settings and CRC-32.
_BASE_KEY, _CHECKSUM_KEY = "gloam.toml", "gloam.toml checksum"
_FALLBACK_NOTICE = "The last valid settings remain in effect."


class SettingsFile:
    """Applies edits of the file at `path` to `campaign`, and writes the campaign's setting changes to the file."""

    def __init__(self, campaign: Campaign, path: Path, warnings: SyncWarnings) -> None:
        self._campaign = campaign
        self._warnings = warnings
        self._path = path
        #: True if the last synchronization failed.
        self.has_error = False
        campaign.listeners.append(self._handle_commit)

    def read_file(self) -> None:
        """Apply an edit of the file as one entry. On an error, add a warning and keep the last valid settings."""
        self._synchronize_or_warn(apply_edits=True)

    def _handle_commit(self, commit: Commit) -> None:
        if Settings.id in commit.new and commit.entry and commit.entry.sender != SETTINGS_PRINCIPAL:
            # An unread edit stays in the file until the next read applies it.
            self._synchronize_or_warn(apply_edits=False)

    def _synchronize_or_warn(self, *, apply_edits: bool) -> None:
        warnings, file_name = self._campaign.warnings, self._path.name
        self.has_error = True
        try:
            self._synchronize_file(apply_edits=apply_edits)
        except CommandRefusedError as error:
            warnings[file_name] = f"{error.message} {_FALLBACK_NOTICE}"
        except StorageError as error:
            warnings[file_name] = f"{file_name}: {error.message} {_FALLBACK_NOTICE}"
        except OSError as error:
            warnings[file_name] = f"{file_name} cannot be written: {error.strerror}."
        else:
            self.has_error = False
            warnings.pop(file_name, None)

    def _synchronize_file(self, *, apply_edits: bool) -> None:
        campaign, journal = self._campaign, self._campaign.journal
        base = journal.metadata.get_value(_BASE_KEY, campaign.game.settings_type) or campaign.state.settings
        data = read_bytes(self._path)
        if journal.metadata.get_value(_CHECKSUM_KEY, int) == crc32(data) and base == campaign.state.settings:
            return
        text, file_settings = load_settings(self._path, campaign.game)
        if apply_edits:
            if edits := diff_settings(base, file_settings):
                envelope = CommandEnvelope(command={"type": "configure", "edits": edits})
                try:
                    result = campaign.execute_command(
                        envelope, SETTINGS_PRINCIPAL, sources=[self._identify_edit(envelope)]
                    )
                except CommandRefusedError as error:
                    raise locate_setting_error(self._path, text, error) from None
                if result.entry:
                    summary = summarize_entry(result.play, result.entry)
                    self._warnings.notices[self._path.name] = f"[{result.entry.number}] {summary}"
            base = file_settings
        if edits := diff_settings(base, campaign.state.settings):
            data = patch_settings_text(text, edits).encode()
            rewrite_user_file(self._path, data)
        with journal.open_transaction():
            journal.metadata.set_value(_BASE_KEY, campaign.state.settings)
            journal.metadata.set_value(_CHECKSUM_KEY, crc32(data) if base == file_settings else -1)

    def _identify_edit(self, envelope: CommandEnvelope) -> EditSource:
        """Return the identity of the edit in `envelope`. Its base is the last entry that changed the settings."""
        journal = self._campaign.journal
        entries = journal.search_entries(
            range(1, journal.latest_number + 1), [Settings.id], newest_first=True, rows=False
        )
        base = next((entry.id for entry in entries), "")
        return EditSource(f"{self._path.name} {base}", f"{crc32(msgspec.json.encode(envelope)):08x}")


def rewind_settings(path: Path, journal: Journal, game: Game) -> None:
    """Make the next synchronization rewrite the file at `path` with the settings in `journal`.

    The file's current contents become the base, so they do not count as an edit. A missing file is created with the
    defaults of `game`.
    """
    if not path.exists():
        write_atomically(path, format_default_settings(game, build_schema_link("settings")).encode())
    try:
        _, file_settings = load_settings(path, game)
    except CommandRefusedError:
        return  # The next synchronization reports it, like any invalid edit.
    journal.metadata.set_value(_BASE_KEY, file_settings)
    journal.metadata.delete_value(_CHECKSUM_KEY)
