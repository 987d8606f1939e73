"""Reading gloam.toml, and locating the line of each error in it."""

import re
import tomllib
from pathlib import Path
from typing import Any

from gloaming.engine.execution.settings_update import InvalidSettingError
from gloaming.engine.text.key_lines import find_toml_key_line
from gloaming.errors import CommandRefusedError, ErrorCode, GloamingError
from gloaming.storage.file_format import find_format_violation
from gloaming.storage.file_io import read_text


class SettingsFileError(CommandRefusedError):
    """An error in the settings file at `path`. `line` is its 1-based line number, or 0 if it has none."""

    def __init__(
        self, path: Path, line: int, reason: str, code: ErrorCode = ErrorCode.BAD_SETTING, rule: str = ""
    ) -> None:
        super().__init__(code, f"{path.name}{f':{line}' if line else ''}: {reason}", rule)
        self.line = line
        self.reason = reason


def read_toml(path: Path) -> tuple[str, dict[str, Any]]:
    """Return the text of the settings file at `path`, and its parsed contents without the `format` key.

    Raises:
        CommandRefusedError: If the file cannot be read, is not valid TOML, or has an unsupported format.
    """
    text = read_text(path)
    try:
        data = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        hint = ' Text goes in quotes, like "5m".' if re.search("Invalid value|Expected newline", error.msg) else ""
        # The message quotes the line, to expose a typographic quote, a no-break space or a git conflict marker.
        line = text.split("\n")[error.lineno - 1].strip(" \t\r")[:60]
        raise SettingsFileError(path, error.lineno, f"{error.msg}{line and f', in {line!r}'}.{hint}") from None
    except RecursionError:
        raise CommandRefusedError(ErrorCode.BAD_SETTING, f"{path.name} is nested too deeply.") from None
    if violation := find_format_violation(data):
        raise locate_setting_error(path, text, InvalidSettingError("format", violation))
    data.pop("format", None)
    return text, data


def locate_setting_error(path: Path, text: str, error: GloamingError) -> SettingsFileError:
    """Return `error` with the filename of `path`, and the number of the line of `text` that defines its key, if any."""
    line_number = find_toml_key_line(text, error.key, error.item) if isinstance(error, InvalidSettingError) else 0
    return SettingsFileError(path, line_number, error.message, error.code, error.rule)
