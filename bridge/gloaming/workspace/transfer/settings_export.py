"""The settings in a JSON export: those that differ from the game's defaults, nested as in gloam.toml."""

from collections.abc import Iterator
from typing import Any

from gloaming.engine.execution.settings_update import (
    SettingEdit,
    SettingPath,
    apply_setting_edits,
    apply_settings,
    diff_settings,
    read_settings,
)
from gloaming.engine.play import Play
from gloaming.engine.settings import Settings
from gloaming.workspace.sync.settings_toml import parse_settings


def export_settings(play: Play) -> dict[str, Any]:
    """Return the settings of `play` that differ from the defaults. None stands for a default that was unset."""
    exported: dict[str, Any] = {}
    edits = diff_settings(read_settings(play.game, {"rules": play.game.name}), play.settings)
    assigned_paths = {path for path, value in edits if value is not None}
    for path, value in edits:
        # `sun = "manual"` implies the removal of `sun.sunrise`.
        if not any(path[:length] in assigned_paths for length in range(1, len(path))):
            table = exported
            for key in path[:-1]:
                table = table.setdefault(key, {})
            table[path[-1]] = value
    return exported


def import_settings(play: Play, exported: dict[str, Any]) -> None:
    """Apply the `exported` settings over those of `play`. Raise CommandRefusedError if the result is invalid."""
    if (settings := _merge_settings(play, exported)) != play.settings:
        apply_settings(play, settings)


def list_setting_changes(play: Play, exported: dict[str, Any]) -> list[str]:
    """Return the names of the settings, custom meters and conditions that `import_settings` would change."""
    edits = diff_settings(play.settings, _merge_settings(play, exported)) if exported else []
    return list(dict.fromkeys(".".join(path[:2]) for path, _ in edits))


def _merge_settings(play: Play, exported: dict[str, Any]) -> Settings[Any]:
    """Return the settings of `play` with `exported` applied. An unedited starter game is replaced."""
    game, base = play.game, play.settings
    if not exported:
        return base
    if game.starter_settings and base == parse_settings(game, game.starter_settings):
        base = parse_settings(game, "")
    return apply_setting_edits(game, base, _iterate_edits(exported, ()))


def _iterate_edits(table: dict[str, Any], path: SettingPath) -> Iterator[SettingEdit]:
    for key, value in table.items():
        if isinstance(value, dict) and (value or not path):
            yield from _iterate_edits(value, (*path, key))
        else:
            yield (*path, key), value
