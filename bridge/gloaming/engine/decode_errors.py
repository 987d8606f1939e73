"""Converting msgspec's validation errors to messages for users."""

import re

import msgspec

from gloaming.errors import CommandRefusedError, ErrorCode

_MESSAGE_REPLACEMENTS = {
    r"`int` >= ": "a whole number of at least ",
    r"`int` <= ": "a whole number of at most ",
    r"`str` of length >= 1": "some text",
    r"`str` of length <= (\d+)": r"text of at most \1 characters",
    r"`array` of length <= (\d+)": r"at most \1 items",
    r"`str` matching regex .*": "text in the form that its help shows",
    r"`int( \| null)?`": "a whole number",
    r"`str( \| null)?`": "text",
    r"`bool( \| null)?`": "true or false",
    r"`float( \| null)?`": "a decimal number",
    r"`array( \| null)?`": "a list",
    r"`object( \| null)?`": "a set of named fields",
    r"`array \| object`": "a list or a table",
    r"`(int \| str|str \| int)`": "a whole number or text",
    r"`null`": "null",
    r"^Object contains unknown field": "there is no field",
    r"^Object missing required field (.*)": r"the field \1 is missing",
    r"^Invalid enum value (.*)": r"\1 is not one of the choices",
    r"^Expected": "expected",
}


def explain_validation_error(error: msgspec.ValidationError) -> tuple[str, str]:
    """Return the dotted path of the field that `error` rejects, and the reason in terms for users."""
    reason, _, path = str(error).partition(" - at `")
    for pattern, replacement in _MESSAGE_REPLACEMENTS.items():
        reason = re.sub(pattern, replacement, reason)
    return path.rpartition("$")[2].strip(".`"), reason.rstrip(".")


def convert_validation_error(error: msgspec.ValidationError, subject: str) -> CommandRefusedError:
    """Return a refusal about `subject` for `error`, with code `out-of-range` for a bound and `invalid` otherwise."""
    path, reason = explain_validation_error(error)
    code = ErrorCode.OUT_OF_RANGE if re.search(r" [<>]= ", str(error)) else ErrorCode.INVALID
    return CommandRefusedError(code, f"{subject}{f' {path}' if path else ''}: {reason}.")
