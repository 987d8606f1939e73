"""Loading gloam.toml, generating it for a new campaign, and patching its text."""

import re
import tomllib
from pathlib import Path
from typing import Any

import msgspec

from gloaming.engine.arguments import get_arguments
from gloaming.engine.base_game import BaseGame
from gloaming.engine.execution.settings_update import (
    InvalidSettingError,
    SettingEdit,
    list_initial_edits,
    read_settings,
)
from gloaming.engine.game import Game
from gloaming.engine.settings import Settings
from gloaming.engine.verb import CommandEnvelope
from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.foundry.mirror_config import read_mirror
from gloaming.storage.file_format import FORMAT
from gloaming.storage.settings_reader import locate_setting_error, read_toml

_TRIGGER_EXAMPLE = """\
# A trigger runs commands when its event occurs. `gloam triggers` lists them.
# [triggers.tidy-up]
# on = "session"
# run = ["clear party --all"]
"""


def load_settings(path: Path, game: Game) -> tuple[str, Settings[Any]]:
    """Return the text of the settings file at `path`, and the settings of `game` that it contains.

    Raises:
        CommandRefusedError: If the file is unreadable or invalid. An invalid setting is reported with its line.
    """
    text, data = read_toml(path)
    # The game's name is case-insensitive.
    if str(data.get("rules")).strip().casefold() == game.name:
        data["rules"] = game.name
    try:
        settings = read_settings(game, data)
        read_mirror(game, settings)
        return text, settings
    except InvalidSettingError as error:
        raise locate_setting_error(path, text, error) from None


def parse_settings(game: BaseGame, text: str) -> Settings[Any]:
    """Return the settings of `game` in the TOML `text`, which may omit `rules`.

    Raises:
        CommandRefusedError: If `text` is not valid TOML, or a setting is invalid.
    """
    try:
        data = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise CommandRefusedError(ErrorCode.BAD_SETTING, f"The settings are not valid TOML: {error}.") from None
    data.pop("format", None)
    return read_settings(game, {"rules": game.name} | data)


def build_configure_command(game: Game, settings: Settings[Any]) -> CommandEnvelope:
    """Return the command that gives `settings` to an empty campaign of `game`."""
    return CommandEnvelope(command={"type": "configure", "edits": list_initial_edits(game, settings)})


def format_default_settings(game: Game, schema_link: str) -> str:
    """Return a gloam.toml for `game` that refers to `schema_link`: its starter, or its house rules commented out."""
    import tomlkit

    lines = [f"#:schema {schema_link}", f'rules = "{game.name}"', f"format = {FORMAT}"]
    if game.starter_settings:
        return "\n".join([*lines, game.starter_settings, _TRIGGER_EXAMPLE])
    # The example precedes [house], since `house` appends its keys after that table's comments.
    lines += ["", _TRIGGER_EXAMPLE, "[house]"]
    for name, value in msgspec.to_builtins(game.house_type()).items():
        if value is not None and not isinstance(value, dict):
            assignment = tomlkit.dumps({name: value}).strip()
            lines += [f"# {get_arguments(game.house_type)[name].help}", f"# {assignment}"]
    return "\n".join([*lines, ""])


def patch_settings_text(text: str, edits: list[SettingEdit]) -> str:
    """Return the TOML `text` with `edits` applied, preserving its comments, layout and line endings."""
    import tomlkit

    document = tomlkit.parse(text)
    for path, value in edits:
        if path == ("trigger_order",):
            continue
        if value is None:
            _remove_key(document, path)
            continue
        table: Any = document
        for key in path[:-1]:
            if not isinstance(table.get(key), dict):
                table[key] = {}
            table = table[key]
        table[path[-1]] = value
    if trigger_order := dict(edits).get(("trigger_order",)):
        _sort_tables(document.get("triggers", {}), trigger_order)
    patched_text = tomlkit.dumps(document)
    return re.sub("\r?\n", "\r\n", patched_text) if "\r\n" in text else patched_text


def _sort_tables(parent: Any, names: list[str]) -> None:
    """Put the tables of `parent` in the order of `names`, unless they already are."""
    present_names = [name for name in names if name in parent]
    if [name for name in parent if name in names] != present_names:
        for name in present_names:
            parent[name] = parent.pop(name)


def _remove_key(table: Any, path: tuple[str, ...]) -> None:
    """Remove `path` and any subtable that becomes empty: `[conditions.blessed]` alone still declares a condition."""
    key, *subpath = path
    if subpath and isinstance(table.get(key), dict):
        _remove_key(table[key], tuple(subpath))
    if key in table and (not subpath or (table[key] == {} and key != "house")):
        del table[key]
