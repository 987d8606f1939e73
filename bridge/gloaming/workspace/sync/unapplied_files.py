"""Files that cannot be applied as edits: finding those that lack their history, and discarding any file's contents."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from zlib import crc32

from gloaming.engine.rows import TableState
from gloaming.engine.values import format_list
from gloaming.errors import CommandRefusedError
from gloaming.storage.file_io import read_bytes
from gloaming.storage.file_status import get_file_signature
from gloaming.storage.journal.journal import Journal
from gloaming.storage.paths import CampaignPaths
from gloaming.workspace.documents.file_version import list_versions, parse_version
from gloaming.workspace.documents.model import TABLE_FILE
from gloaming.workspace.sync.index import FileRecord, FileSyncIndex
from gloaming.workspace.sync.warnings import MAX_LISTED_FILES

MISSING_HISTORY_CAUSE = "A file in history/ was probably never added to git: add it in the clone that has it, and pull."


def find_files_without_history(
    journal: Journal, campaign_id: str, paths: CampaignPaths, file_names: Collection[str]
) -> dict[str, int]:
    """Return the CRC-32 of each of `file_names` in `paths` that was written at an entry which `journal` lacks.

    Only versions of `campaign_id` count, or of any campaign if that is "".
    """
    if not file_names:
        return {}
    from gloaming.workspace.sync.file_history import is_version_known  # Deferred: most commands find no changed file.

    checksums = {}
    for file_name in file_names:
        with suppress(CommandRefusedError):
            data = read_bytes(paths.root / file_name)
            versions = (version for version in list_versions(data) if campaign_id in ("", version.campaign_id))
            if not all(is_version_known(journal, str(version)) for version in versions):
                checksums[file_name] = crc32(data)
    return checksums


def list_unknown_format_1_files(journal: Journal, paths: CampaignPaths, file_names: Iterable[str]) -> list[str]:
    """Return those of `file_names` in `paths` that have a version of format 1 which `journal` did not write."""
    from gloaming.workspace.sync.file_history import is_version_known

    versions = {file_name: _read_text_field(paths, file_name, "version") for file_name in file_names}
    return [
        file_name
        for file_name, version in versions.items()
        if version and not (parse_version(version) or is_version_known(journal, version))
    ]


def is_own_file(journal: Journal, campaign_id: str, paths: CampaignPaths, file_name: str) -> bool:
    """Return True if `file_name` in `paths` has a version that the campaign `campaign_id` of `journal` wrote."""
    from gloaming.workspace.sync.file_history import is_version_known

    with suppress(CommandRefusedError):
        if versions := list_versions(read_bytes(paths.root / file_name)):
            return versions[0].campaign_id == campaign_id
    return is_version_known(journal, _read_text_field(paths, file_name, "version"))


def describe_files_without_history(file_names: Collection[str]) -> str:
    """Return the message that play is stopped because `file_names` lack their history, or "" if there are none."""
    if not file_names:
        return ""
    return (
        f"The history that led to {format_list(list(file_names), max_count=MAX_LISTED_FILES)} is missing, so nothing "
        f"is changed or overwritten. {MISSING_HISTORY_CAUSE} If it is lost, `gloam restore` recovers the newest state."
    )


def discard_files(paths: CampaignPaths, journal: Journal, file_names: Iterable[str]) -> None:
    """Make the next write replace each of `file_names` in `paths` from `journal`, whatever the file contains.

    A file that belongs to no entity is deleted. The campaign must not be open.
    """
    index = FileSyncIndex(journal)
    old_records = {file_name: index.remove_record(file_name) for file_name in file_names}
    for file_name, old_record in old_records.items():
        entity_id, path = read_entity_id(paths, file_name, old_record), paths.root / file_name
        if entity_id and entity_id not in index.file_names and (signature := get_file_signature(str(path))):
            index.set_record(file_name, FileRecord(entity_id, signature))
        else:
            path.unlink(missing_ok=True)
    index.mark_files_unwritten()
    index.save_changes()


def read_entity_id(paths: CampaignPaths, file_name: str, record: FileRecord | None) -> str:
    """Return the id of the entity in the file `file_name` of `paths`, else the id in its `record`, else ""."""
    if file_name == TABLE_FILE:
        return TableState.id
    entity_id = _read_text_field(paths, file_name, "id")
    return entity_id if entity_id[:1] not in ("", ":") else record.entity_id if record else ""


def _read_text_field(paths: CampaignPaths, file_name: str, key: str) -> str:
    """Return the text under `key` in the JSON file `file_name` of `paths`, or "" if it is unreadable or has none."""
    from gloaming.workspace.documents.decoder import decode_json

    with suppress(CommandRefusedError):
        data = decode_json(read_bytes(paths.root / file_name))
        if isinstance(data, dict) and isinstance(value := data.get(key), str):
            return value
    return ""
