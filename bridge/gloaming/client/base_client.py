"""The methods that a client of a campaign directory and an in-memory campaign share."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import msgspec
from msgspec.structs import asdict, replace

from gloaming.engine.command_line.parser import parse_line
from gloaming.engine.decode_errors import convert_validation_error
from gloaming.engine.game import Game
from gloaming.engine.values import Value
from gloaming.engine.verb import CommandEnvelope
from gloaming.errors import CommandRefusedError, ErrorCode, build_error
from gloaming.protocol.messages import Done, Refused, Request, Response
from gloaming.workspace.registry import get_campaign_verbs


class BaseClient(ABC):
    """Sends commands to one campaign as its GM. As a context manager, it calls `close` on exit.

    Each method that sends a command raises CommandRefusedError if the command is refused, and another GloamingError if
    the campaign cannot be used.
    """

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception_info: object) -> None:
        self.close()

    @property
    @abstractmethod
    def game(self) -> Game:
        """The campaign's rule set."""

    @abstractmethod
    def send_request(self, request: Request) -> Response:
        """Return the response to `request`, which is a `Refused` frame if the command is refused."""

    @abstractmethod
    def close(self) -> None:
        """Release the client's resources."""

    def run_line(self, line: str) -> Done:
        """Execute `line`, a verb's command line without the leading `gloam`, and return the response.

        Raises:
            UsageError: If `line` cannot be parsed.
        """
        return _normalize_response(self.execute_envelope(parse_line(get_campaign_verbs(self.game), line)))

    def send_command(
        self,
        command: Mapping[str, Any],
        *,
        note: str = "",
        force: bool = False,
        dice: Sequence[int] | None = None,
        dry_run: bool = False,
    ) -> Done:
        """Execute `command`, which has the verb as `type` and the arguments by name, and return the response.

        `note`, `force`, `dice` and `dry_run` are the command line's options of those names.
        """
        fields = {"command": dict(command), "note": note, "force": force, "dice": dice, "dry_run": dry_run}
        try:
            # Decoding validates the options as a daemon would, and copies the caller's mutable values.
            envelope = msgspec.json.decode(msgspec.json.encode(fields), type=CommandEnvelope)
        except msgspec.ValidationError as error:
            raise convert_validation_error(error, "send_command") from None
        return _normalize_response(self.execute_envelope(envelope))

    def get_field(self, who: str, field: str) -> Value:
        """Return the value of `field` for `who`, which is one character, `table`, `roll` or another subject of `get`.

        Raises:
            CommandRefusedError: If `who` or `field` is unknown, or if `who` does not select exactly one subject.
        """
        values: dict[str, Value] = self.send_command({"type": "get", "who": who, "field": field}).value
        if len(values) != 1:
            raise CommandRefusedError(
                ErrorCode.SELECTOR,
                f"get_field reads one character, and {who!r} selects {len(values)}. "
                "The `value` of a `get` command has each one's value by name.",
            )
        return next(iter(values.values()))

    def run_script(
        self, path: str | os.PathLike[str], *, note: str = "", force: bool = False, dry_run: bool = False
    ) -> Done:
        """Execute the `.play` file at `path` atomically, as one entry, and return the response.

        The path `-` is standard input. `note`, `force` and `dry_run` apply to the whole script.
        """
        from gloaming.scenarios.parser import build_script_command, read_script

        command = build_script_command(self.game, read_script(Path(path))).command
        return self.send_command(command, note=note, force=force, dry_run=dry_run)

    def execute_envelope(self, envelope: CommandEnvelope) -> Done:
        """Execute `envelope` under a new request id, and return the response. Its `value` may hold Structs."""
        return unwrap_response(self.send_request(build_request(envelope)))


def build_request(envelope: CommandEnvelope) -> Request:
    """Return a request for `envelope` with a random id."""
    return Request(id=os.urandom(12).hex(), **asdict(envelope))


def unwrap_response(response: Response) -> Done:
    """Return `response` if it is `Done`. Otherwise raise the GloamingError that it describes."""
    if isinstance(response, Refused):
        raise build_error(response.code, response.message, response.rule)
    return response


def _normalize_response(response: Done) -> Done:
    """Return `response` with its `value` as plain JSON data, which is how it arrives from a daemon."""
    return replace(response, value=msgspec.json.decode(msgspec.json.encode(response.value)))
