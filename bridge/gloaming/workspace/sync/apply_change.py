"""Classifying a changed file as equivalent, edited, new, stale or invalid, and applying it to the campaign."""

from contextlib import suppress

import msgspec
from msgspec import UNSET, Struct

from gloaming.campaign.campaign import Campaign
from gloaming.engine.rows import Actor
from gloaming.engine.validation_issue import ValidationError, ValidationIssue
from gloaming.engine.verb import CommandEnvelope
from gloaming.errors import CommandRefusedError
from gloaming.storage.journal.changes import AFTER, list_exclusive_entities
from gloaming.storage.journal.entries import EditSource, Entry
from gloaming.workspace.documents.error_location import LocatedError
from gloaming.workspace.documents.model import Document, JsonObject, build_document
from gloaming.workspace.documents.validation import find_game_object_issues, raise_issues
from gloaming.workspace.documents.validation_report import build_import_command
from gloaming.workspace.sync.file_history import BaseDocuments, is_version_known, list_applied_edits
from gloaming.workspace.sync.merge import DocumentChange, build_merge_tree, merge_trees, set_tree_value
from gloaming.workspace.transfer.commands import FILES_PRINCIPAL


class FileChangeResult(Struct):
    """The status of a file after `apply_file_change`."""

    entity_id: str
    #: True if the file contains an earlier state and no new edit.
    is_stale: bool = False
    #: Empty if the file must be rewritten.
    version: str = ""
    #: A one-time message for the GM.
    notice: str = ""


class RemovedActorError(ValidationError):
    """A file is of a character that the campaign has removed."""


def apply_file_change(
    campaign: Campaign,
    bases: BaseDocuments,
    file_names: dict[str, str],
    file_name: str,
    document: Document,
    *,
    is_from_clone: bool,
) -> FileChangeResult:
    """Execute the `edit` or `import` command, if any, that a changed file requires. No edit is applied twice.

    Args:
        campaign: The campaign to change.
        bases: The earlier documents of `campaign`.
        file_names: The path of each entity's file by entity id, without `file_name`.
        file_name: The file's path in the campaign.
        document: The file's decoded contents.
        is_from_clone: Whether the file came with a clone that had no history, so that its version may be unknown.

    Raises:
        CommandRefusedError: If the file cannot be applied, and so must not be overwritten.
        StorageError: If the command cannot be committed.
    """
    source = build_edit_source(file_name, document)
    is_unedited = document.version.endswith(source.digest)
    earlier_edits = [] if is_unedited else list_applied_edits(campaign.journal, source.base)
    applied_entry = next((entry for entry in earlier_edits if source in entry.sources), None)
    entity_id = document.entity.id or (_get_created_id(applied_entry, source) if applied_entry else "")
    if other_file := file_names.get(entity_id):
        raise ValidationError(
            ValidationIssue("id", f"{other_file} has the same id. Delete this line to make a new character.")
        )
    current = build_document(campaign.state, entity_id)
    if current and document.has_same_contents(current):
        return FileChangeResult(entity_id, version=document.version if is_unedited else "")
    base = document if applied_entry else bases.find_base(document)
    if current is None:
        if base:
            reason = f"This character was removed. `gloam import {file_name}` restores it."
            raise RemovedActorError(ValidationIssue("", reason))
        # A copy of another character's file keeps its version, and has another id or none.
        if document.version and not (is_from_clone or is_version_known(campaign.journal, document.version)):
            raise _build_unknown_version_error(file_name)
        return _import_new_actor(campaign, file_name, document, source)
    if base is None:
        raise _build_unknown_version_error(file_name)
    if applied_entry or is_unedited:
        return FileChangeResult(entity_id, is_stale=True)
    raise_issues(find_game_object_issues(document))
    base_tree, edited_tree, current_tree = (build_merge_tree(campaign.game, item) for item in (base, document, current))
    last_applied_tree = _build_last_applied_tree(campaign, base, source, earlier_edits)
    merged = merge_trees(base_tree, edited_tree, current_tree, last_applied_tree)
    if not (merged.changes or merged.conflicts):
        return FileChangeResult(entity_id, is_stale=True)
    remarks = [_format_conflict(file_name, conflict) for conflict in merged.conflicts]
    command = {"type": "edit", "id": entity_id, "changes": msgspec.to_builtins(merged.changes), "remarks": remarks}
    campaign.execute_command(CommandEnvelope(command=command), FILES_PRINCIPAL, sources=[source])
    return FileChangeResult(entity_id, notice=" ".join(remarks))


def build_edit_source(file_name: str, document: Document) -> EditSource:
    """Return the identity of the hand edit that gave the file `file_name` the contents `document`."""
    return EditSource(document.version or file_name, document.compute_digest())


def _get_created_id(entry: Entry, source: EditSource) -> str:
    """Return the id of the actor that the import `entry` created from `source`, or "" if it created none."""
    actors = (entity for entity in list_exclusive_entities(entry.changes, AFTER) if isinstance(entity, Actor))
    return next((actor.id for actor, origin in zip(actors, entry.sources, strict=False) if origin == source), "")


def _build_last_applied_tree(campaign: Campaign, base: Document, source: EditSource, edits: list[Entry]) -> JsonObject:
    """Return the merge tree of `base` with the changes that the earlier `edits` of `source.base` made."""
    # Format 1 stored this tree, and not the source of each edit.
    tree = campaign.journal.metadata.get_value(f"taken:{source.base}", dict) or build_merge_tree(campaign.game, base)
    for entry in (entry for entry in edits if entry.order.command.get("id") == base.entity.id):
        with campaign.journal.translate_errors():
            changes = msgspec.convert(entry.order.command.get("changes"), list[DocumentChange])
        for change in changes:
            with suppress(CommandRefusedError):
                set_tree_value(tree, change)
    return tree


def _import_new_actor(campaign: Campaign, file_name: str, document: Document, source: EditSource) -> FileChangeResult:
    try:
        envelope = build_import_command(campaign.game, {file_name: document})
        result = campaign.execute_command(envelope, FILES_PRINCIPAL, sources=[source])
    except LocatedError as error:
        # The caller adds the file name to every error.
        raise error.cause from None
    return FileChangeResult(result.play.value["ids"][0])


def _build_unknown_version_error(file_name: str) -> ValidationError:
    reason = "This campaign did not write that version, so it cannot determine what you changed."
    return ValidationError(
        ValidationIssue(
            "version", f"{reason} `gloam import {file_name}` applies the whole file; deleting it applies nothing."
        )
    )


def _format_conflict(file_name: str, conflict: DocumentChange) -> str:
    value = "gone" if conflict.value is UNSET else msgspec.json.encode(conflict.value).decode()[:80]
    field = ".".join(conflict.path)
    return f"{file_name}: {field}: Play has changed this since the file was written, so it stays {value}."
