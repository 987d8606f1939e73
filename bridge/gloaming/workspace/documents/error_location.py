"""Attaching a location, such as a file name or a row of a file, to an error."""

from collections.abc import Iterator
from contextlib import contextmanager

from gloaming.engine.validation_issue import ValidationError, ValidationIssue
from gloaming.errors import CommandRefusedError, GloamingError


class LocatedError(CommandRefusedError):
    """The error `cause`, with `location` as a prefix of its message."""

    def __init__(self, location: str, cause: CommandRefusedError) -> None:
        super().__init__(cause.code, format_located_error(location, cause), cause.rule)
        self.cause = cause


def format_located_error(location: str, error: GloamingError) -> str:
    """Return the message of `error`, prefixed with `location` and with the line of its first issue, if it has one."""
    line = list_issues(error)[0].line
    return f"{location}{f':{line}' if line else ''}: {error.message}"


def list_issues(error: GloamingError) -> list[ValidationIssue]:
    """Return the issues of a ValidationError, or the message of any other `error` as one issue with no field."""
    return list(error.issues) if isinstance(error, ValidationError) else [ValidationIssue("", error.message)]


@contextmanager
def locate_errors(location: str) -> Iterator[None]:
    """Convert a CommandRefusedError that the block raises to a LocatedError at `location`."""
    try:
        yield
    except CommandRefusedError as error:
        raise LocatedError(location, error) from None
