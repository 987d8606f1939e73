"""Decoding JSON lines, such as the NeDB files in which Foundry 10 and earlier keep a world's actors and its packs."""

import io
from typing import Any

from msgspec.structs import replace

from gloaming.engine import limits
from gloaming.engine.validation_issue import ValidationError, ValidationIssue
from gloaming.workspace.documents.decoder import decode_json


def decode_nedb(text: str) -> list[tuple[int, Any]]:
    """Return the current documents in `text`, each with its line number.

    NeDB only appends: a later line with the same `_id` replaces a document or deletes it.

    Raises:
        ValidationError: If a line is not JSON, or there are more documents than an import may have.
    """
    documents: dict[str | int, tuple[int, Any]] = {}
    for line_number, line in enumerate(io.StringIO(text, newline=None), 1):
        if line.isspace():
            continue
        try:
            document = decode_json(line.encode())
        except ValidationError as error:
            raise ValidationError(replace(error.issues[0], line=line_number)) from None
        fields = document if isinstance(document, dict) else {}
        key = fields["_id"] if isinstance(fields.get("_id"), str) else line_number
        if fields.get("$$deleted"):
            documents.pop(key, None)
        elif not fields.keys() & {"$$indexCreated", "$$indexRemoved"}:
            documents[key] = line_number, document
        if len(documents) > limits.ACTORS:
            message = f"There are more than the limit of {limits.ACTORS:,} characters."
            raise ValidationError(ValidationIssue("", message, line_number))
    return list(documents.values())
