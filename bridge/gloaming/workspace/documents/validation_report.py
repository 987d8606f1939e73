"""Validating a campaign's files without a journal: for `gloam check`, a scenario's `cast` and a new clone."""

import os
from collections.abc import Iterator
from itertools import batched
from random import Random
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from gloaming.campaign.input_providers import LiveInputProvider
from gloaming.engine import limits
from gloaming.engine.game import Game
from gloaming.engine.play import Play
from gloaming.engine.rows import Actor
from gloaming.engine.settings import Settings
from gloaming.engine.state import State
from gloaming.engine.text.name_matching import normalize_name
from gloaming.engine.validation_issue import ValidationIssue
from gloaming.engine.verb import CommandEnvelope
from gloaming.errors import CommandRefusedError
from gloaming.storage.file_io import read_bytes
from gloaming.storage.paths import CampaignPaths
from gloaming.workspace.documents.decoder import decode_document, find_issue_line
from gloaming.workspace.documents.error_location import list_issues
from gloaming.workspace.documents.filenames import get_document_kind, iterate_document_files
from gloaming.workspace.documents.model import TABLE_FILE, Document, JsonObject, serialize_document
from gloaming.workspace.documents.validation import find_rule_issues, find_structure_issues, reassign_game_objects
from gloaming.workspace.transfer.commands import FILES_PRINCIPAL

#: Alternating system calls with decoding evicts the processor's caches, so files are read this many at a time.
_READ_BATCH_SIZE = 32

#: For each unique field, the first file that has each value.
type _FirstFileIndex = dict[str, dict[str, str]]


class ValidationReport(Struct):
    """The valid documents and the issues of the invalid ones, by each file's path in the campaign."""

    documents: dict[str, Document] = {}
    issues: dict[str, list[ValidationIssue]] = {}


def validate_files(
    paths: CampaignPaths, game: Game, settings: Settings[Any], file_names: list[str] | None = None
) -> ValidationReport:
    """Decode document files, and validate them under the rules of `game` and `settings`.

    Args:
        paths: The campaign.
        game: The campaign's game.
        settings: The settings that declare house rules, custom meters and custom conditions.
        file_names: The complete paths of the files to validate, or None for all the files of the campaign.

    Returns:
        A report that has each file's document or issues, or a single issue if the files cannot be listed or are
        too many.
    """
    report, path_prefix = ValidationReport(), f"{paths.root}{os.sep}" if file_names is None else ""
    play = Play(game, State([*game.first_rows(), settings]), FILES_PRINCIPAL, LiveInputProvider(Random(0), None, None))
    try:
        file_names = list(iterate_document_files(paths)) if file_names is None else file_names
    except OSError as error:
        return ValidationReport(
            issues={paths.actors.name: [ValidationIssue("", f"This cannot be read: {error.strerror}.")]}
        )
    if len(file_names) > limits.ACTORS + 1:
        return ValidationReport(
            issues={paths.actors.name: [ValidationIssue("", f"A campaign holds at most {limits.ACTORS:,} actors.")]}
        )
    first_files: _FirstFileIndex = {"id": {}, "name": {}}
    for file_name, data in _read_files(path_prefix, file_names):
        if isinstance(data, CommandRefusedError):
            report.issues[file_name] = [replace(issue, line=1) for issue in list_issues(data)]
            continue
        try:
            document = decode_document(game, get_document_kind(file_name), data)
            issues = _find_document_issues(play, document) + _find_duplicate_issues(first_files, file_name, document)
        except CommandRefusedError as error:
            issues = list_issues(error)
        if issues:
            report.issues[file_name] = [replace(issue, line=find_issue_line(data, issue)) for issue in issues]
        else:
            report.documents[file_name] = document
    return report


def build_import_command(game: Game, documents: dict[str, Document]) -> CommandEnvelope:
    """Return the `import` command that adds `documents`, which are keyed by file name, without changing them."""
    items = {
        file_name: {"place": file_name, "data": _serialize_for_import(game, document)}
        for file_name, document in documents.items()
    }
    table = items.pop(TABLE_FILE, None)
    return CommandEnvelope(command={"type": "import", "actors": list(items.values()), "table": table, "adding": True})


def _read_files(path_prefix: str, file_names: list[str]) -> Iterator[tuple[str, bytes | CommandRefusedError]]:
    """Yield each of `file_names` with its contents, or with the error of reading it."""
    for batch in batched(file_names, _READ_BATCH_SIZE, strict=False):
        results: dict[str, bytes | CommandRefusedError] = {}
        for file_name in batch:
            try:
                results[file_name] = read_bytes(path_prefix + file_name, "This file")
            except CommandRefusedError as error:
                results[file_name] = error
        yield from results.items()


def _serialize_for_import(game: Game, document: Document) -> JsonObject:
    data = serialize_document(game, document, document.version)
    if not document.entity.id:
        del data["id"]
    return data


def _find_document_issues(play: Play, document: Document) -> list[ValidationIssue]:
    """Return the structure and rule issues of `document`.

    An actor is in the state only during this call. It is never indexed, since indexing would dominate the cost.
    """
    issues, entity = find_structure_issues(play, document), document.entity
    if not isinstance(entity, Actor):
        play.put(entity)
    elif issues and any(name not in entity.meters for name in play.game.meters_of(entity)):
        return issues
    else:
        entity = entity if entity.id else replace(entity, id="new")
        play.state.entities[entity.id] = entity
    game_objects = reassign_game_objects(play, Document(entity, document.game_objects)) if document.game_objects else ()
    for game_object in game_objects:
        play.state.put_entity(game_object.id, game_object)
    issues += find_rule_issues(play, entity.id)
    if isinstance(entity, Actor):
        del play.state.entities[entity.id]
        for game_object in game_objects:
            play.state.put_entity(game_object.id, None)
    return issues


def _find_duplicate_issues(first_files: _FirstFileIndex, file_name: str, document: Document) -> list[ValidationIssue]:
    """Record the actor's id and name in `first_files`, and return an issue for each that an earlier file has."""
    if not isinstance(actor := document.entity, Actor):
        return []
    issues = []
    for field, value in (("id", actor.id), ("name", normalize_name(actor.name))):
        if value and (first_file := first_files[field].setdefault(value, file_name)) is not file_name:
            issues.append(ValidationIssue(field, f"{first_file} has the same {field}."))
    return issues
