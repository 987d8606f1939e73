"""Edits that the daemon has accepted, and that the merge base in Foundry may not include yet."""

import secrets
from collections.abc import Container, Iterable

from msgspec import Struct, field

from gloaming.storage.journal.journal import Journal

_KEY = "foundry.accepted-edits"


class AcceptedEdit(Struct):
    uuid: str
    values: dict[str, str]
    #: The key of the principal of the command that applies it. Empty if the campaign already held these values.
    sender_key: str = ""
    request_id: str = field(default_factory=secrets.token_hex)
    #: The latest entry when it was accepted. A sync of that entry moves the base.
    entry_number: int = 0


class AcceptedEdits:
    """An edit is saved before its command runs, and counts only if that command committed. So a crash loses none."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._edits = journal.metadata.get_value(_KEY, list[AcceptedEdit]) or []

    def add_edits(self, edits: Iterable[AcceptedEdit]) -> None:
        """Durably record `edits`, whose commands have yet to run."""
        self._save_edits([*self._edits, *edits])

    def get_accepted_values(self) -> dict[str, dict[str, str]]:
        """Return the latest accepted value of each path, by UUID."""
        values: dict[str, dict[str, str]] = {}
        for edit in self._edits:
            if not edit.sender_key or self._journal.find_request_entry(edit.sender_key, edit.request_id):
                values.setdefault(edit.uuid, {}).update(edit.values)
        return values

    def acknowledge_edits(self, entry_number: int, unwritten_uuids: Container[str]) -> None:
        """Forget the edits up to `entry_number`, except those of `unwritten_uuids`, whose base has not moved."""
        # A restore can leave an edit with the number of an entry that no longer exists.
        is_current = entry_number >= self._journal.latest_number
        self._save_edits(
            [
                edit
                for edit in self._edits
                if edit.uuid in unwritten_uuids or not (is_current or edit.entry_number <= entry_number)
            ]
        )

    def _save_edits(self, edits: list[AcceptedEdit]) -> None:
        if len(edits) != len(self._edits):
            self._journal.metadata.set_value(_KEY, edits)
            self._edits = edits
