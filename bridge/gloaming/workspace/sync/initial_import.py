"""Starting a history from files that name no entry: handwritten ones, exports, and those of a clone of format 1."""

from gloaming.campaign.campaign import Campaign
from gloaming.engine.rows import TableState
from gloaming.errors import CommandRefusedError, StorageError
from gloaming.storage.paths import CampaignPaths
from gloaming.workspace.documents.file_version import parse_version
from gloaming.workspace.documents.model import TABLE_FILE, serialize_document
from gloaming.workspace.documents.validation_report import build_import_command, validate_files
from gloaming.workspace.sync.apply_change import build_edit_source
from gloaming.workspace.sync.index import FileSyncIndex
from gloaming.workspace.transfer.commands import FILES_PRINCIPAL


def import_initial_files(campaign: Campaign, paths: CampaignPaths, index: FileSyncIndex) -> dict[str, str]:
    """Import the valid files in `paths` whose versions name no entry into `campaign`, with one command.

    The contents of each version are recorded in `index`, as the base of later edits.

    Returns:
        The id of the entity of each imported file, by its path in the campaign. It is empty if the command is refused,
        so that the caller applies each file separately and reports each error.
    """
    documents = validate_files(paths, campaign.game, campaign.state.settings).documents
    documents = {name: document for name, document in documents.items() if not parse_version(document.version)}
    if not documents:
        return {}
    actor_file_names = [file_name for file_name in documents if file_name != TABLE_FILE]
    sources = [build_edit_source(file_name, documents[file_name]) for file_name in actor_file_names]
    try:
        envelope = build_import_command(campaign.game, documents)
        result = campaign.execute_command(envelope, FILES_PRINCIPAL, sources=sources)
    except CommandRefusedError, StorageError:
        return {}
    for document in documents.values():
        if document.version:
            index.set_format_1_base(document.version, serialize_document(campaign.game, document))
    entity_ids = dict(zip(actor_file_names, result.play.value["ids"], strict=True))
    return entity_ids | {TABLE_FILE: TableState.id} if TABLE_FILE in documents else entity_ids
