"""The journal's metadata about document files: each file's last known status."""

from typing import Literal

from msgspec import Struct

from gloaming.storage.file_status import FileSignature
from gloaming.storage.journal.journal import Journal
from gloaming.workspace.documents.model import JsonObject

#: The prefix of the metadata key under which the contents of a format 1 version are stored.
FORMAT_1_VERSION_PREFIX = "version:"

_WRITTEN_POSITION_KEY = "files written at"


class FileRecord(Struct, frozen=True, array_like=True, gc=False):
    """The last known status of a file. The journal stores it as an array, so the order of the fields is fixed."""

    #: The actor or table that the file belongs to, or "".
    entity_id: str
    #: A file whose signature is unchanged is not read again.
    signature: FileSignature
    #: `behind` is a stale file. `blocked` is an invalid one, and `waiting` an invalid one that came with a clone.
    status: Literal["current", "behind", "blocked", "waiting"] = "current"
    #: Empty if the file must be rewritten.
    version: str = ""
    #: The CRC-32 of a blocked file.
    checksum: int = -1

    @property
    def is_blocked(self) -> bool:
        """True if the file is neither applied nor overwritten."""
        return self.status in ("blocked", "waiting")


class FileSyncIndex:
    """A write-back cache of the file metadata in `journal`. `save_changes` stores the pending changes."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        #: The record of each file, by its path in the campaign.
        self.records = journal.metadata.list_values("file:", FileRecord)
        #: The path of each entity's file, by entity id.
        self.file_names = {record.entity_id: name for name, record in self.records.items() if record.entity_id}
        #: The number and hash of the last entry that the files are known to reflect, if any.
        self._written_position = journal.metadata.get_value(_WRITTEN_POSITION_KEY, tuple[int, str])
        self._saved_records = dict(self.records)
        self._dirty_names: set[str] = set()
        #: Unsaved metadata by key. None deletes the key.
        self._pending_values: dict[str, object] = {}

    def set_record(self, file_name: str, record: FileRecord) -> None:
        """Replace the record of `file_name` with `record`."""
        self.remove_record(file_name)
        self.records[file_name] = record
        if record.entity_id:
            self.file_names[record.entity_id] = file_name

    def remove_record(self, file_name: str) -> FileRecord | None:
        """Remove the record of `file_name` and return it, or return None if there is none."""
        self._dirty_names.add(file_name)
        if (record := self.records.pop(file_name, None)) and self.file_names.get(record.entity_id) == file_name:
            del self.file_names[record.entity_id]
        return record

    def mark_files_written(self) -> None:
        """Record that the files reflect the journal's latest entry."""
        number = self._journal.latest_number
        if (position := (number, self._journal.get_entry_hash(number))) != self._written_position:
            self._pending_values[_WRITTEN_POSITION_KEY] = self._written_position = position

    def mark_files_unwritten(self) -> None:
        """Record that any file may need rewriting."""
        self._pending_values[_WRITTEN_POSITION_KEY] = self._written_position = None

    def get_written_number(self) -> int | None:
        """Return the last entry that the files are known to reflect, or None if that is not in the current history."""
        number, entry_hash = self._written_position or (0, "")
        return number if self._journal.get_entry_hash(number) == entry_hash else None

    def set_format_1_base(self, version: str, data: JsonObject) -> None:
        """Record `data` as the contents of `version`, which names no entry."""
        self._pending_values[FORMAT_1_VERSION_PREFIX + version] = data

    def save_changes(self) -> None:
        """Store the pending changes in one transaction, if there are any. Raise StorageError if that fails."""
        changed_names = [name for name in self._dirty_names if self.records.get(name) != self._saved_records.get(name)]
        if values := self._pending_values | {f"file:{name}": self.records.get(name) for name in changed_names}:
            with self._journal.open_transaction():
                for key, value in values.items():
                    if value is None:
                        self._journal.metadata.delete_value(key)
                    else:
                        self._journal.metadata.set_value(key, value)
        for name in changed_names:
            self._saved_records.pop(name, None)
            if name in self.records:
                self._saved_records[name] = self.records[name]
        self._dirty_names, self._pending_values = set(), {}
