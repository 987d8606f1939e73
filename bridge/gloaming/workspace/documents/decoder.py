"""Decoding a document from JSON, and reporting each syntax or type error with its field and line."""

import json
from collections.abc import Iterator
from functools import cache
from typing import Any

import msgspec
from msgspec import Struct

from gloaming.engine.base_game import BaseGame
from gloaming.engine.decode_errors import explain_validation_error
from gloaming.engine.text.key_lines import find_json_key_line
from gloaming.engine.text.name_matching import build_unknown_error
from gloaming.engine.validation_issue import ValidationError, ValidationIssue
from gloaming.errors import CommandRefusedError
from gloaming.storage.file_format import find_format_violation
from gloaming.storage.file_io import decode_text
from gloaming.workspace.documents.model import Document, DocumentKind, convert_file_struct, get_file_type

#: msgspec writes this in an error's path instead of the key of a mapping.
_MAPPING_KEY_PLACEHOLDER = "[...]"


def decode_document(game: BaseGame, kind: DocumentKind, data: bytes) -> Document:
    """Decode the file contents `data` as a document of `kind`.

    Only a file with a byte order mark or an error takes the slow path through `decode_json`.

    Raises:
        ValidationError: If `data` is not JSON, or does not match the file type of `game`.
    """
    try:
        file_struct = _has_all_keys(data, msgspec.json.decode(data)) and _get_decoder(game, kind).decode(data)
    except ValueError, RecursionError:
        file_struct = False
    return convert_file_struct(game, file_struct) if file_struct else convert_document(game, kind, decode_json(data))


def decode_json(data: bytes) -> Any:
    """Return the JSON value in `data`.

    Raises:
        ValidationError: If `data` is not text, is malformed, is nested too deeply, or has a duplicate key.
    """
    try:
        text = decode_text(data, "This")
    except CommandRefusedError as error:
        raise ValidationError(ValidationIssue("", error.message)) from None
    try:
        content = msgspec.json.decode(text)
        if not _has_all_keys(data, content):
            _validate_unique_keys(json.loads(text, object_pairs_hook=tuple))
    except RecursionError:
        raise ValidationError(ValidationIssue("", "This is nested too deeply.")) from None
    except ValueError as error:
        raise ValidationError(_build_syntax_issue(text, error)) from None
    return content


def convert_document(game: BaseGame, kind: DocumentKind, content: Any) -> Document:
    """Convert the decoded JSON value `content` to a document of `kind`.

    Raises:
        ValidationError: With an issue for each field that is missing, unknown or of the wrong type.
    """
    try:
        return convert_file_struct(game, msgspec.convert(content, get_file_type(game, kind)))
    except msgspec.ValidationError as error:
        issues = list(_find_type_issues(game, kind, content)) or [_build_type_issue("", error)]
        raise ValidationError(*issues) from None


def find_issue_line(data: bytes, issue: ValidationIssue) -> int:
    """Return the line of `issue` in the JSON file `data`: its own, that of its field or nearest parent field, or 1."""
    if issue.line or not issue.field:
        return issue.line or 1
    return find_json_key_line(decode_text(data, "This"), issue.field) or 1


def _has_all_keys(data: bytes, content: Any) -> bool:
    """Return True if `content` has as many colons as `data`: a fast test that decoding dropped no duplicate key."""
    return data.count(b":") == msgspec.json.encode(content).count(b":")


def _validate_unique_keys(value: Any, path: tuple[str, ...] = ()) -> None:
    """Raise ValidationError at the first duplicate key in `value`, whose objects are tuples of key-value pairs."""
    if isinstance(value, list):
        for child in value:
            _validate_unique_keys(child, path)
    elif isinstance(value, tuple):
        keys = set()
        for key, child in value:
            if key in keys:
                raise ValidationError(ValidationIssue(".".join((*path, key)), "It is written twice. Delete one."))
            keys.add(key)
            _validate_unique_keys(child, (*path, key))


def _build_syntax_issue(text: str, error: ValueError) -> ValidationIssue:
    """Describe `error` with an excerpt of `text`, since a comment or git's `<<<<<<<` explains more than the reason."""
    if not text.strip():
        return ValidationIssue("", "This file is empty.")
    reason, _, offset_text = str(error).removeprefix("JSON is malformed: ").partition(" (byte ")
    data = text.encode(errors="replace")
    offset = int(offset_text[:-1]) if offset_text else len(data)
    start = max(data.rfind(b"\n", 0, offset) + 1, offset - 30)
    excerpt = data[start : offset + 30].partition(b"\n")[0].decode(errors="ignore").strip(" \t\r")
    message = f"This is not valid JSON: {reason[:1].lower()}{reason[1:]}{excerpt and f', near {excerpt!r}'}."
    return ValidationIssue("", message, data.count(b"\n", 0, offset) + 1)


@cache
def _get_decoder(game: BaseGame, kind: DocumentKind) -> msgspec.json.Decoder[Struct]:
    return msgspec.json.Decoder(get_file_type(game, kind))


@cache
def _get_fields(game: BaseGame, kind: DocumentKind) -> dict[str, msgspec.structs.FieldInfo]:
    return {field.encode_name: field for field in msgspec.structs.fields(get_file_type(game, kind))}


def _find_type_issues(game: BaseGame, kind: DocumentKind, content: Any) -> Iterator[ValidationIssue]:
    """Convert each field of `content` separately, since msgspec stops at the first error and omits mapping keys."""
    if not isinstance(content, dict):
        return
    if violation := find_format_violation(content):
        yield ValidationIssue("format", violation)
        return
    if content.get("rules", game.name) != game.name:
        yield ValidationIssue(
            "rules", f"This file is for {str(content['rules'])[:40]}, and the campaign plays {game.name}."
        )
        return
    fields = _get_fields(game, kind)
    for name, field in fields.items():
        if field.required and name not in content:
            yield ValidationIssue(name, "It is missing.")
    for name, value in content.items():
        if name not in fields:
            yield ValidationIssue(name, build_unknown_error(name, "field", list(fields)).message)
        elif error := _find_conversion_error(value, fields[name].type):
            error_path, _ = explain_validation_error(error)
            if isinstance(value, dict) and error_path.startswith(_MAPPING_KEY_PLACEHOLDER):
                for key, child in value.items():
                    if child_error := _find_conversion_error({key: child}, fields[name].type):
                        yield _build_type_issue(f"{name}.{key}", child_error)
            else:
                yield _build_type_issue(name, error)


def _find_conversion_error(value: Any, annotation: Any) -> msgspec.ValidationError | None:
    try:
        msgspec.convert(value, annotation)
    except msgspec.ValidationError as error:
        return error
    return None


def _build_type_issue(field: str, error: msgspec.ValidationError) -> ValidationIssue:
    path, reason = explain_validation_error(error)
    path = f"{field}.{path.removeprefix(_MAPPING_KEY_PLACEHOLDER).lstrip('.')}".replace(".[", "[").strip(".")
    return ValidationIssue(path, f"{reason[:1].upper()}{reason[1:]}.")
