"""Two-way synchronization of the actor files and table.json with the journal, which is authoritative."""

import os
from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING
from zlib import crc32

from gloaming.campaign.campaign import Campaign, Commit
from gloaming.engine.rows import Actor, TableState
from gloaming.engine.values import format_count
from gloaming.errors import CommandRefusedError, StorageError
from gloaming.storage.file_io import read_bytes, reject_link, rewrite_user_file
from gloaming.storage.file_status import FileSignature, get_file_signature
from gloaming.storage.journal.changes import list_changed_subject_ids
from gloaming.storage.paths import CampaignPaths
from gloaming.workspace.documents.file_version import FileVersion
from gloaming.workspace.documents.filenames import (
    generate_file_name,
    get_document_kind,
    is_actor_file,
    list_actors_directory,
    sort_actor_files,
)
from gloaming.workspace.documents.model import (
    TABLE_FILE,
    Document,
    build_document,
    format_json_file,
    serialize_document,
)
from gloaming.workspace.documents.schemas import build_schema_link
from gloaming.workspace.sync.history_sync import HistorySync
from gloaming.workspace.sync.index import FileRecord, FileSyncIndex
from gloaming.workspace.sync.unapplied_files import (
    find_files_without_history,
    is_own_file,
    list_unknown_format_1_files,
    read_entity_id,
)
from gloaming.workspace.sync.warnings import SyncWarnings

if TYPE_CHECKING:
    from gloaming.workspace.sync.file_history import BaseDocuments

#: The current signature of each changed file by name, or None if the file is missing.
type ChangedFiles = dict[str, FileSignature | None]


class ActorFiles:
    """Applies edits of the document files in `paths` to `campaign`, and rewrites the files of changed entities.

    Throughout, a file name is a path relative to the campaign's root, such as `actors/ana.json`.
    """

    def __init__(self, campaign: Campaign, paths: CampaignPaths, history: HistorySync, warnings: SyncWarnings) -> None:
        self._campaign = campaign
        self._history = history
        self._paths = paths
        self._path_prefix = f"{paths.root}{os.sep}"
        self._index = FileSyncIndex(campaign.journal)
        self._warnings = warnings
        #: The ids of the entities whose files may need rewriting, as an ordered set, oldest first.
        self._dirty_ids: dict[str, None] = {}
        if (written_number := self._index.get_written_number()) is None:
            self._mark_dirty((TableState.id, *campaign.state.list_ids("all"), *self._index.file_names))
        else:
            span = range(written_number + 1, campaign.journal.latest_number + 1)
            for entry in campaign.journal.search_entries(span, originals=True):
                self._mark_dirty(list_changed_subject_ids(entry.changes))
        #: The CRC-32 of each file whose version names an entry that is in neither the journal nor history/.
        self.files_without_history: dict[str, int] = {}
        self._is_importing_clone = False
        self._removed_actor_files: set[str] = set()
        campaign.listeners.append(self._handle_commit)

    @property
    def has_pending_writes(self) -> bool:
        """True if any file may need rewriting."""
        return bool(self._dirty_ids)

    @cached_property
    def _used_base_names(self) -> set[str]:
        return set(map(_normalize_base_name, self._index.records))

    def list_changed_files(self, file_names: Iterable[str] | None) -> ChangedFiles:
        """Return those of `file_names`, or of all files if it is None, that have changed or could not be applied.

        This also updates `files_without_history`. No file may be applied or written while it has any.
        """
        index, changed_files = self._index, {}
        file_names = self._scan_files() if file_names is None else file_names
        for file_name in dict.fromkeys((*file_names, *self._warnings.blocked_files, *self.files_without_history)):
            signature, record = get_file_signature(self._path_prefix + file_name), index.records.get(file_name)
            if record is None or record.signature != signature or record.is_blocked:
                changed_files[file_name] = signature
        self.files_without_history = find_files_without_history(
            self._campaign.journal, self._history.campaign_id, self._paths, changed_files
        )
        return changed_files

    def list_newer_files(self) -> list[str]:
        """Return the files that lack their history, and the blocked files whose version of format 1 is unknown."""
        journal = self._campaign.journal
        return [
            *self.files_without_history,
            *list_unknown_format_1_files(journal, self._paths, self._warnings.blocked_files),
        ]

    def list_obsolete_files(self, *, include_foreign: bool) -> list[str]:
        """Return the blocked files of removed characters, or with `include_foreign` all blocked files."""
        return [name for name in self._warnings.blocked_files if include_foreign or name in self._removed_actor_files]

    def apply_all_files(self, changed_files: ChangedFiles) -> None:
        """Apply `changed_files`, which are all that have changed, and report missing and stale files.

        If the campaign has neither actors nor known files, they are first imported with one command.

        Raises:
            StorageError: If the index cannot be saved.
        """
        index, state = self._index, self._campaign.state
        if not (index.records or state.index.get("all") or self._is_importing_clone):
            self._import_clone()
            changed_files = {name: value for name, value in changed_files.items() if name not in index.records}
        self.apply_files(changed_files)
        self._is_importing_clone = False
        missing_ids = {TableState.id, *state.index.get("all", ())}.difference(index.file_names, self._dirty_ids)
        self._warnings.missing_files = {entity_id: self._get_display_name(entity_id) for entity_id in missing_ids}
        self._warnings.stale_files = {
            record.entity_id: file_name
            for file_name, record in index.records.items()
            if record.status == "behind" and record.entity_id not in self._dirty_ids
        }
        self._warnings.publish_warnings()

    def apply_files(self, changed_files: ChangedFiles) -> None:
        """Apply `changed_files`.

        Raises:
            StorageError: If the index cannot be saved.
        """
        index = self._index
        old_records = {file_name: index.remove_record(file_name) for file_name in changed_files}
        owner_ids = {file_name: record.entity_id if record else "" for file_name, record in old_records.items()}
        for file_name, owner_id in owner_ids.items():
            self._warnings.clear_warnings(file_name, owner_id)
            self._used_base_names.discard(_normalize_base_name(file_name))
        if any(changed_files.values()):
            from gloaming.workspace.sync.file_history import BaseDocuments  # Most commands find no changed file.

            bases = BaseDocuments(self._campaign)
            # An actor's own file is applied before any copy of it.
            for file_name in sorted(changed_files, key=lambda file_name: not owner_ids[file_name]):
                if signature := changed_files[file_name]:
                    self._apply_file(bases, file_name, signature, old_records[file_name])
        for owner_id in owner_ids.values():
            if owner_id in self._campaign.state.entities and owner_id not in index.file_names:
                self._warnings.missing_files[owner_id] = self._get_display_name(owner_id)
        index.save_changes()
        self._warnings.publish_warnings()

    def write_files(self, max_count: int | None = None) -> bool:
        """Rewrite the files of changed entities: the first `max_count`, or all if it is None.

        Returns:
            False if it stopped at a file that has changed since it was read.

        Raises:
            OSError: If a file cannot be written.
            StorageError: If the index cannot be saved.
        """
        try:
            if self._dirty_ids:
                reject_link(self._paths.actors)
                self._paths.actors.mkdir(exist_ok=True)
            for entity_id in list(islice(self._dirty_ids, max_count)):
                if not self._write_file(entity_id):
                    return False
                self._dirty_ids.pop(entity_id, None)
            if not self._dirty_ids:
                self._index.mark_files_written()
            return True
        finally:
            self._index.save_changes()
            self._warnings.publish_warnings()

    def _scan_files(self) -> list[str]:
        """Return table.json, and the actor files that are new, deleted, not current or changed, in reading order.

        Every command without a daemon runs this, so an unchanged file costs little more than its `stat` call.
        """
        records, prefix = self._index.records, self._path_prefix
        changed_names = [
            name
            for name, record in records.items()
            if record.signature != get_file_signature(prefix + name) or record.status != "current"
        ]
        new_names = [name for name in list_actors_directory(self._paths) if f"actors/{name}" not in records]
        base_names = [name.removeprefix("actors/") for name in changed_names if name != TABLE_FILE]
        table_names = [TABLE_FILE] if TABLE_FILE in records or self._paths.table.exists() else []
        return table_names + sort_actor_files([*base_names, *filter(is_actor_file, new_names)])

    def _import_clone(self) -> None:
        from gloaming.workspace.sync.initial_import import import_initial_files  # Deferred: it runs once.

        self._is_importing_clone = True
        entity_ids = import_initial_files(self._campaign, self._paths, self._index)
        for file_name, entity_id in entity_ids.items():
            if signature := get_file_signature(self._path_prefix + file_name):
                self._set_record(file_name, FileRecord(entity_id, signature))
        if entity_ids:
            files = format_count(len(entity_ids), "file")
            self._warnings.notices[""] = f"There was no history here, so a new one starts from the campaign's {files}."

    def _apply_file(
        self, bases: BaseDocuments, file_name: str, signature: FileSignature, old_record: FileRecord | None
    ) -> None:
        """Apply one changed file and record its status. After an error it is blocked, until a later read succeeds."""
        # Imported lazily, since most commands find no changed file.
        from gloaming.workspace.documents.decoder import decode_document
        from gloaming.workspace.documents.error_location import format_located_error
        from gloaming.workspace.sync.apply_change import RemovedActorError, apply_file_change

        is_from_clone = self._is_importing_clone or bool(old_record and old_record.status == "waiting")
        data, entity_id = b"", TableState.id if file_name == TABLE_FILE else old_record.entity_id if old_record else ""
        try:
            data = read_bytes(self._path_prefix + file_name, "This file")
            document = decode_document(self._campaign.game, get_document_kind(file_name), data)
            entity_id = entity_id or document.entity.id
            file_names = self._index.file_names
            result = apply_file_change(
                self._campaign, bases, file_names, file_name, document, is_from_clone=is_from_clone
            )
        except (CommandRefusedError, StorageError) as error:
            owner_id = "" if entity_id in self._index.file_names else entity_id
            record = FileRecord(owner_id, signature, "waiting" if is_from_clone else "blocked", checksum=crc32(data))
            self._set_record(file_name, record)
            self._warnings.blocked_files[file_name] = format_located_error(file_name, error)
            self._warnings.missing_files.pop(owner_id, None)
            if isinstance(error, RemovedActorError):
                self._removed_actor_files.add(file_name)
            return
        # A repaired file is rewritten with the changes that were committed while it was blocked.
        is_stale = result.is_stale and not (old_record and old_record.is_blocked)
        record = FileRecord(result.entity_id, signature, "behind" if is_stale else "current", result.version)
        self._set_record(file_name, record)
        self._warnings.missing_files.pop(result.entity_id, None)
        if result.notice:
            self._warnings.notices[file_name] = result.notice
        if is_stale:
            self._warnings.stale_files[result.entity_id] = file_name
        elif not result.version:
            self._dirty_ids[result.entity_id] = None

    def _is_version_current(self, version: str) -> bool:
        """Return True if `version` is of this campaign and of format 2, so that a file may keep it."""
        return version.startswith(f"{self._history.campaign_id}-")

    def _write_file(self, entity_id: str) -> bool:
        """Rewrite or delete the file of `entity_id`, unless it is blocked.

        If the file has an unread change, which a pull may have made, return False and write nothing.
        """
        index, game, journal = self._index, self._campaign.game, self._campaign.journal
        file_name = index.file_names.get(entity_id, TABLE_FILE if entity_id == TableState.id else "")
        record = index.records.get(file_name)
        if file_name and get_file_signature(self._path_prefix + file_name) != (record.signature if record else None):
            return False
        if record and record.is_blocked:
            return True
        self._warnings.clear_warnings("", entity_id)
        document = build_document(self._campaign.state, entity_id)
        if document is None:
            if index.remove_record(file_name):
                Path(self._path_prefix + file_name).unlink(missing_ok=True)
                self._used_base_names.discard(_normalize_base_name(file_name))
            return True
        digest = document.compute_digest()
        if record and record.version.endswith(digest) and self._is_version_current(record.version):
            return True
        entry_hash = journal.get_entry_hash(journal.latest_number)
        version = str(FileVersion(self._history.campaign_id, journal.latest_number, entry_hash, digest))
        file_name = file_name or self._find_unused_file_name(document)
        path, data = self._paths.root / file_name, serialize_document(game, document, version)
        if record and path.is_symlink() and not is_own_file(journal, self._history.campaign_id, self._paths, file_name):
            # Git can check out a link to any file, so the link is replaced and its target is left alone.
            path.unlink()
        rewrite_user_file(path, format_json_file(data, build_schema_link(document.kind, file_name.count("/"))))
        self._set_record(file_name, FileRecord(entity_id, get_file_signature(str(path)) or (0, 0, 0), version=version))
        return True

    def _find_unused_file_name(self, document: Document) -> str:
        if not isinstance(actor := document.entity, Actor):
            return TABLE_FILE
        while True:
            base_name = generate_file_name(actor.name, actor.id, self._used_base_names)
            if not get_file_signature(f"{self._path_prefix}actors/{base_name}"):
                return f"actors/{base_name}"
            self._used_base_names.add(base_name)

    def _set_record(self, file_name: str, record: FileRecord) -> None:
        if file_name not in self._index.records:
            self._used_base_names.add(_normalize_base_name(file_name))
        self._index.set_record(file_name, record)

    def _get_display_name(self, entity_id: str) -> str:
        return entity.name if isinstance(entity := self._campaign.state.entities[entity_id], Actor) else "the table"

    def _handle_commit(self, commit: Commit) -> None:
        self._mark_dirty(commit.list_subject_ids())
        if (entry := commit.entry) and not entry.sender.person:
            return
        # Stale and missing files wait for a user's command or a pull, so that git has a stable working tree.
        self._mark_dirty((*self._warnings.stale_files, *self._warnings.missing_files))
        if entry and (command := entry.order.command)["type"] == "import":
            items = (*command.get("actors", ()), command.get("table") or {})
            self._unblock_imported_files({item.get("checksum", -1) for item in items})
        self._warnings.expire_notices()

    def _unblock_imported_files(self, checksums: set[int]) -> None:
        """Resume synchronizing each unapplied file whose checksum is among the `checksums` of an `import`."""
        unapplied_files = {name: self._index.records[name].checksum for name in self._warnings.blocked_files}
        for file_name, checksum in (unapplied_files | self.files_without_history).items():
            record = self._index.records.get(file_name)
            entity_id = checksum in checksums and read_entity_id(self._paths, file_name, record)
            signature = get_file_signature(self._path_prefix + file_name)
            is_owner = self._index.file_names.get(entity_id or "", file_name) == file_name
            if entity_id and signature and is_owner and entity_id in self._campaign.state.entities:
                self._set_record(file_name, FileRecord(entity_id, signature))
                self._mark_dirty([entity_id])
                self._warnings.clear_warnings(file_name, "")
                self.files_without_history.pop(file_name, None)

    def _mark_dirty(self, subject_ids: Iterable[str]) -> None:
        """Schedule a rewrite of the file of each of `subject_ids`. "" is the owner of the table's game objects."""
        self._dirty_ids |= dict.fromkeys(subject_ids)
        if "" in self._dirty_ids:
            self._dirty_ids[TableState.id] = self._dirty_ids.pop("")


def _normalize_base_name(file_name: str) -> str:
    """Return the last component of `file_name`, case-folded as a case-insensitive file system compares it."""
    return file_name.rpartition("/")[2].casefold()
