"""A problem in a user's data, with its field and line."""

from msgspec import Struct

from gloaming.errors import CommandRefusedError, ErrorCode


class ValidationIssue(Struct, frozen=True):
    """One problem: its field, a message, and its line number or 0."""

    #: A dotted path, or "" for the whole file.
    field: str
    message: str
    line: int = 0

    def __str__(self) -> str:
        return f"{self.field}: {self.message}" if self.field else self.message


class ValidationError(CommandRefusedError):
    """A user's data has one or more validation issues."""

    def __init__(self, *issues: ValidationIssue) -> None:
        super().__init__(ErrorCode.INVALID, " ".join(map(str, issues)))
        self.issues = issues
