"""Checking history/ without a journal: its hash chain, and that the actor files agree with it."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

from gloaming.campaign.campaign import Campaign
from gloaming.engine.game import Game
from gloaming.engine.rows import Actor, Entity, TableState
from gloaming.engine.settings import Settings
from gloaming.engine.state import State
from gloaming.engine.validation_issue import ValidationIssue
from gloaming.errors import CommandRefusedError
from gloaming.storage.history.clone_state import read_clone_state
from gloaming.storage.history.segments import HISTORY_DIRECTORY, SegmentError
from gloaming.storage.history.stored_history import StoredHistory
from gloaming.storage.journal.checkout import check_out_head
from gloaming.storage.journal.journal import Journal
from gloaming.storage.journal.record_graph import RecordGraph
from gloaming.storage.journal.record_reader import RecordReader
from gloaming.storage.journal.records import ROOT_HASH, InvalidRecordError
from gloaming.storage.locks import is_campaign_locked
from gloaming.storage.paths import CampaignPaths
from gloaming.workspace.documents.error_location import list_issues
from gloaming.workspace.documents.file_version import parse_version
from gloaming.workspace.documents.model import TABLE_FILE, Document, build_document
from gloaming.workspace.documents.validation_report import ValidationReport
from gloaming.workspace.merging.plan import advance_head
from gloaming.workspace.registry import get_campaign_verbs
from gloaming.workspace.sync.apply_change import apply_file_change
from gloaming.workspace.sync.file_history import BaseDocuments
from gloaming.workspace.sync.pulled_history import FOREIGN_SEGMENT_REASON
from gloaming.workspace.sync.unapplied_files import MISSING_HISTORY_CAUSE

_REWRITE_ADVICE = "`gloam merge` writes the files again."

#: A file's path in the campaign, and an issue in it.
type FileIssue = tuple[str, ValidationIssue]


def check_history(
    paths: CampaignPaths, game: Game, settings: Settings[Any], report: ValidationReport
) -> Iterator[FileIssue]:
    """Yield each issue in the history/ of `paths`, or else each disagreement of the files in `report` with it.

    The files must be read first, since a running daemon writes the history before them. A hand edit is valid if play
    would accept it in `game` under `settings`.
    """
    stored = StoredHistory(paths.history)
    campaign_id = stored.choose_campaign_id(read_clone_state(paths).campaign_id)
    graph = RecordGraph(stored.list_records(campaign_id).values())
    errors = stored.errors + [
        SegmentError(segment.name, 1, FOREIGN_SEGMENT_REASON) for segment in stored.list_foreign_segments(campaign_id)
    ]
    try:
        if not errors:
            stored.validate_records(campaign_id, game.name, graph.records)
            head, diverged_heads = advance_head(game, graph, ROOT_HASH)
            if diverged_heads:
                reason = (
                    "Two clones have played since their last common entry. Run `gloam merge`, and commit its result."
                )
                raise stored.build_error(diverged_heads[0], reason)
            entities = _compute_entities(game, graph, head)
    except SegmentError as error:
        errors = [error]
    except InvalidRecordError as error:
        errors = [stored.locate_error(error)]
    if errors:
        yield from (
            (f"{HISTORY_DIRECTORY}/{error.name}", ValidationIssue("", error.reason, error.line)) for error in errors
        )
        return
    # Documents are built with the index of game objects alone, and indexing the actors would cost more than that.
    state = State(entity for entity in entities.values() if not isinstance(entity, Actor))
    state.entities = entities
    edited_documents, outdated_documents = {}, {}
    for file_name, document in report.documents.items():
        if (version := parse_version(document.version)) is None:
            continue
        if not (has_history := version.entry_hash in graph.records or version.entry_hash == ROOT_HASH):
            yield file_name, ValidationIssue("version", f"Its entry is not in history/. {MISSING_HISTORY_CAUSE}")
        if (current := build_document(state, document.entity.id)) and current.has_same_contents(document):
            continue
        if document.is_unedited():
            outdated_documents[file_name] = document
        elif has_history:
            edited_documents[file_name] = document
    # A daemon writes the files a moment after the history.
    issues = [*_describe_outdated_files(state, outdated_documents), *_find_missing_files(state, report)]
    if issues and campaign_id and not is_campaign_locked(paths):
        yield from issues
    if edited_documents:
        with closing(Journal(None, game)) as journal:
            check_out_head(journal, graph, head)
            state = State((entities | {Settings.id: settings}).values())
            yield from _find_refused_edits(
                Campaign(game, get_campaign_verbs(game), journal, state=state), edited_documents
            )


def _compute_entities(game: Game, graph: RecordGraph, head: str) -> dict[str, Entity]:
    """Return the entities of `game` at the record `head` of `graph`. Raise InvalidRecordError for an invalid entry."""
    entities = {entity.id: entity for entity in game.first_rows()}
    reader = RecordReader(game, entities, 0)
    for record in graph.list_entry_records(head):
        entry, _ = reader.read_entry(record)
        if entry.corrects:
            for _ in reader.read_revisions(record, entry):
                pass
    return {entity_id: entity for entity_id, entity in (entities | reader.build_entities()).items() if entity}


def _describe_outdated_files(state: State, documents: dict[str, Document]) -> Iterator[FileIssue]:
    """Yield an issue for each of `documents`, which are unedited and differ from `state`."""
    for file_name, document in documents.items():
        is_removed = document.entity.id not in state.entities
        change = "removed this character" if is_removed else "changed it since this file was written"
        yield file_name, ValidationIssue("", f"The history has {change}. {_REWRITE_ADVICE}")


def _find_missing_files(state: State, report: ValidationReport) -> Iterator[FileIssue]:
    """Yield an issue for the table and for each actor of `state` that has no file in `report`."""
    # An invalid file, or one with no id, may be the file of any actor.
    file_ids = {document.entity.id for document in report.documents.values()}
    if not report.issues and "" not in file_ids:
        for entity_id in sorted(state.entities.keys() - file_ids, key=lambda id: (id != TableState.id, id)):
            if isinstance(entity := state.entities[entity_id], Actor | TableState):
                file_name, name = ("actors", entity.name) if isinstance(entity, Actor) else (TABLE_FILE, "the table")
                yield file_name, ValidationIssue("", f"The history has {name}, and there is no file. {_REWRITE_ADVICE}")


def _find_refused_edits(campaign: Campaign, documents: dict[str, Document]) -> Iterator[FileIssue]:
    """Apply each of the edited `documents` to the scratch `campaign` as play would, and yield the issues."""
    bases = BaseDocuments(campaign)
    for file_name, document in documents.items():
        try:
            apply_file_change(campaign, bases, {}, file_name, document, is_from_clone=False)
        except CommandRefusedError as error:
            yield from ((file_name, issue) for issue in list_issues(error))
