"""`[mirror]` in gloam.toml: which Gloaming fields are synchronized with which paths of the Foundry system."""

import re
from typing import Any

from msgspec import Struct

from gloaming.engine.base_game import BaseGame
from gloaming.engine.execution.settings_update import InvalidSettingError
from gloaming.engine.rows import Actor, TableState
from gloaming.engine.settings import Settings
from gloaming.engine.text.name_matching import build_unknown_error, normalize_name
from gloaming.foundry.mirror_presets import PRESETS, SETTING_PREFIX

#: The id of Gloaming's own Foundry system.
GLOAMING_SYSTEM = "gloaming-system"

_PATH_PATTERN = re.compile(r"system(\.[^\W_][\w-]*)+")
_SETTING_PATTERN = re.compile(rf"{SETTING_PREFIX}[\w-]+\.[\w.-]+")


class MirrorConfig(Struct, frozen=True):
    """The mirrored fields of a campaign."""

    #: By path in an actor's data: a meter, or a meter's `.max`.
    actor: dict[str, str] = {}
    #: By world setting, as `namespace.key`: a field of the table.
    table: dict[str, str] = {}
    #: Whether every NPC is mirrored, or the name of the one group that is.
    npcs: bool | str = False
    #: In Gloaming's own system, the attributes of a token's two default bars.
    bars: tuple[str, ...] = ()

    def covers_actor(self, actor: Actor) -> bool:
        """Return whether `actor` is mirrored. NPCs need an opt-in, since every player's browser receives the values."""
        return not actor.npc or self.npcs is True or any(normalize_name(group) == self.npcs for group in actor.groups)

    def get_values(self, actor: Actor) -> dict[str, int]:
        """Return the value that each mirrored path should hold for `actor`."""
        values = {}
        for path, field in self.actor.items() if self.covers_actor(actor) else ():
            if meter := actor.meters.get(field.removesuffix(".max")):
                values[path] = meter.max if field.endswith(".max") else meter.value
        return values


def read_mirror(game: BaseGame, settings: Settings[Any]) -> MirrorConfig:
    """Return the mirror that `settings` configures for `game`.

    Raises:
        InvalidSettingError: If a key or path of `[mirror]` is invalid, or two fields have the same path.
    """
    lines: dict[str, Any] = dict(settings.mirror)
    meters = [*game.meters, *settings.meters]
    table_fields = [name for name in game.table_type.__struct_fields__ if name not in TableState.__struct_fields__]
    mirror = MirrorConfig({}, {}, _parse_npcs(lines.pop("npcs", False)))
    preset = _get_preset(lines.pop("preset", ""), [*meters, *table_fields])
    for key, path in (preset | lines).items():
        meter, _, part = key.partition(".")
        if path is False:
            continue
        if key in table_fields:
            _validate_path(key, path, _SETTING_PATTERN, f"{SETTING_PREFIX}NAMESPACE.KEY")
            mirror.table[path.removeprefix(SETTING_PREFIX)] = key
        elif meter in meters and part in ("", "value", "max"):
            _validate_path(key, path, _PATH_PATTERN, "system.health")
            for value_path, field in _map_paths(meter, part, path).items():
                if (existing_field := mirror.actor.setdefault(value_path, field)) != field:
                    raise InvalidSettingError(f"mirror.{key}", f"{value_path} already mirrors {existing_field}")
        else:
            raise InvalidSettingError(
                f"mirror.{key}", build_unknown_error(key, "meter", [*meters, *table_fields]).message
            )
    return mirror


def build_system_mirror(game: BaseGame, settings: Settings[Any]) -> MirrorConfig:
    """Return the mirror for Gloaming's own system: every meter of `game` and `settings`, under `system.meters`.

    Of `[mirror]`, only `npcs` and the lines that turn a meter off apply, since its paths are another system's.

    Raises:
        InvalidSettingError: If `mirror.npcs` is invalid.
    """
    meters = [name for name in (*game.meters, *settings.meters) if settings.mirror.get(name) is not False]
    fields = {path: field for name in meters for path, field in _map_paths(name, "", f"system.meters.{name}").items()}
    bars = [f"meters.{name}" for name in dict.fromkeys([*game.token_bars, *meters]) if name in meters]
    return MirrorConfig(fields, {}, _parse_npcs(settings.mirror.get("npcs", False)), tuple(bars[:2]))


def _map_paths(meter: str, part: str, path: str) -> dict[str, str]:
    """Return the fields by path. A meter with no `part` maps to `value` and `max`, unless `path` ends in `.value`."""
    if part == "max":
        return {path: f"{meter}.max"}
    if part or path.endswith(".value"):
        return {path: meter}
    return {f"{path}.max": f"{meter}.max", f"{path}.value": meter}


def _validate_path(key: str, path: object, pattern: re.Pattern[str], example: str) -> None:
    if not (isinstance(path, str) and pattern.fullmatch(path)):
        raise InvalidSettingError(f"mirror.{key}", f'expected a path such as "{example}", or false')


def _get_preset(name: str | bool, fields: list[str]) -> dict[str, str]:
    if not name:
        return {}
    if not isinstance(name, str) or name not in PRESETS:
        raise InvalidSettingError("mirror.preset", build_unknown_error(str(name), "preset", list(PRESETS)).message)
    if lines := {field: path for field, path in PRESETS[name].items() if field in fields}:
        return lines
    raise InvalidSettingError(
        "mirror.preset", f"{name} maps none of this game's meters. Name each meter's path instead"
    )


def _parse_npcs(value: str | bool) -> bool | str:
    if isinstance(value, bool):
        return value
    if not value.startswith("group:"):
        raise InvalidSettingError("mirror.npcs", 'expected true, false or "group:NAME"')
    return normalize_name(value.removeprefix("group:"))
