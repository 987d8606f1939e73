"""The errors that Gloaming raises, and their codes."""

from enum import StrEnum


class ErrorCode(StrEnum):
    """The cause of an error. Each value is the `code` of a `refused` frame."""

    RULE = "rule"
    UNKNOWN = "unknown"
    AMBIGUOUS = "ambiguous"
    SELECTOR = "selector"
    INVALID = "invalid"
    OUT_OF_RANGE = "out-of-range"
    DICE = "dice"
    OTHER_DICE = "other-dice"
    LIMIT = "limit"
    FORBIDDEN = "forbidden"
    READ_ONLY = "read-only"
    BAD_NAME = "bad-name"
    BAD_SETTING = "bad-setting"
    GONE = "gone"
    NO_OFFER = "no-offer"
    NO_FREE_INVOKE = "no-free-invoke"
    CONFLICT = "conflict"
    UNDONE = "undone"
    UNMET = "unmet"
    RULES = "rules"
    USAGE = "usage"
    TOO_FAST = "too-fast"
    REUSED_ID = "reused-id"
    EXPIRED = "expired"
    BAD_FRAME = "bad-frame"
    NO_HELLO = "no-hello"
    PROTOCOL = "protocol"
    BAD_TOKEN = "bad-token"
    BAD_ORIGIN = "bad-origin"
    NO_WORLD = "no-world"
    WRONG_WORLD = "wrong-world"
    NO_LEASE = "no-lease"
    NO_CAMPAIGN = "no-campaign"
    NO_FOUNDRY = "no-foundry"
    EXISTS = "exists"
    FILE = "file"
    PORT = "port"
    TLS = "tls"
    SERVING = "serving"
    BUSY = "busy"
    STORAGE = "storage"
    HISTORY = "history"
    FAULT = "fault"


class GloamingError(Exception):
    """Base class of every expected error.

    Attributes:
        code: The cause, for programs.
        message: The cause and the next step, for users.
        rule: The id of the violated rule, which `gloam rules` explains, or "".
    """

    def __init__(self, code: ErrorCode, message: str, rule: str = "") -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.rule = rule


class CommandRefusedError(GloamingError):
    """A command or its input violates a rule, a permission or a limit. Nothing was changed."""


class UsageError(CommandRefusedError):
    """A command line cannot be parsed. The CLI exits with 2, and a `refused` step of a script does not accept it."""

    def __init__(self, message: str) -> None:
        super().__init__(ErrorCode.USAGE, message)


class StorageError(GloamingError):
    """The journal, a backup or the token file cannot be read or written."""

    def __init__(self, message: str) -> None:
        super().__init__(ErrorCode.STORAGE, message)


class JournalCorruptError(StorageError):
    """The contents of the journal are corrupt, so a retry cannot succeed."""


class HistoryError(StorageError):
    """The campaign's state cannot be changed until the GM has merged, repaired or completed history/."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.code = ErrorCode.HISTORY


class LockTimeoutError(GloamingError):
    """Another process held the campaign's lock until the timeout."""

    def __init__(self, message: str) -> None:
        super().__init__(ErrorCode.BUSY, message)


def build_error(code: str, message: str, rule: str = "") -> GloamingError:
    """Return an error of the class that belongs to `code`, with `message` and `rule`.

    Raises:
        ValueError: If `code` is not an ErrorCode.
    """
    match error_code := ErrorCode(code):
        case ErrorCode.STORAGE:
            return StorageError(message)
        case ErrorCode.HISTORY:
            return HistoryError(message)
        case ErrorCode.BUSY:
            return LockTimeoutError(message)
        case ErrorCode.USAGE:
            return UsageError(message)
        case ErrorCode.FAULT:
            return GloamingError(error_code, message)
        case _:
            return CommandRefusedError(error_code, message, rule)
