"""Decoding, validating, editing and applying settings."""

import re
from collections.abc import Iterable
from typing import Any

import msgspec

from gloaming.engine.arguments import get_arguments
from gloaming.engine.base_game import BaseGame
from gloaming.engine.decode_errors import explain_validation_error
from gloaming.engine.dice_expression import parse_dice_expression
from gloaming.engine.execution.allowed_verbs import list_allowable_verbs
from gloaming.engine.meters import set_meter
from gloaming.engine.nested_diff import diff_nested
from gloaming.engine.play import Play
from gloaming.engine.rows import Meter
from gloaming.engine.rulebook import ADDITIONS
from gloaming.engine.settings import KEY_PATTERN, Settings, Sun
from gloaming.engine.text.name_matching import build_unknown_error
from gloaming.engine.time.durations import parse_duration, parse_time_of_day
from gloaming.engine.time.meter_refresh import REFRESH_KEYWORDS
from gloaming.engine.time.wall_clock import switch_clock
from gloaming.engine.triggers.validation import list_trigger_issues
from gloaming.engine.values import format_list
from gloaming.errors import CommandRefusedError, ErrorCode

type SettingPath = tuple[str, ...]
#: A key's new value, or None to remove it.
type SettingEdit = tuple[SettingPath, Any]


class InvalidSettingError(CommandRefusedError):
    """A setting is invalid. `key` is its dotted path, from which its line in gloam.toml can be found.

    If the setting is a list of texts, `item` is the invalid one.
    """

    def __init__(self, key: str, reason: str, item: str = "") -> None:
        super().__init__(
            ErrorCode.BAD_SETTING, f"{key}: {reason.rstrip('.')}{'' if reason.endswith('?') else '.'}".lstrip(": ")
        )
        self.key = key
        self.item = item


def read_settings(game: BaseGame, data: dict[str, Any]) -> Settings[Any]:
    """Decode and validate `data` as the settings of `game`. Raise InvalidSettingError if a setting is invalid."""
    try:
        settings: Settings[Any] = msgspec.convert({"house": {}} | data, game.settings_type)
    except msgspec.ValidationError as error:
        raise _convert_type_error(game, error, data) from None
    _validate_settings(game, settings)
    return settings


def list_initial_edits(game: BaseGame, settings: Settings[Any]) -> list[SettingEdit]:
    """Return the edits that turn the settings of an empty campaign of `game` into `settings`."""
    return diff_settings(read_settings(game, {"rules": game.name}), settings)


def flatten_settings(settings: Settings[Any]) -> dict[SettingPath, Any]:
    """Return the leaf values of `settings` by path, omitting None.

    Defaults are included, so an empty table of a custom condition still has leaves.
    """

    def list_leaves(path: SettingPath, value: Any) -> Iterable[SettingEdit]:
        if not isinstance(value, dict):
            return [(path, list(value) if isinstance(value, tuple) else value)]
        return [leaf for key, inner in value.items() for leaf in list_leaves((*path, key), inner)]

    return {path: value for path, value in list_leaves((), msgspec.to_builtins(settings)) if value is not None}


def diff_settings(before: Settings[Any], after: Settings[Any]) -> list[SettingEdit]:
    """Return the edits that turn `before` into `after`, removals first."""
    # `after` is the first operand, so that the other edits follow its key order.
    differences = diff_nested(flatten_settings(after), flatten_settings(before))
    edits = [(path, None if value is msgspec.UNSET else value) for (path,), value, _ in differences]
    return sorted(edits, key=lambda edit: edit[1] is not None)


def apply_setting_edits(game: BaseGame, settings: Settings[Any], edits: Iterable[SettingEdit]) -> Settings[Any]:
    """Return `settings` with `edits` applied. Raise InvalidSettingError if the result is invalid for `game`."""
    values = flatten_settings(settings)
    for path, value in edits:
        # An edit replaces its ancestors and descendants: `sun = "manual"` and `sun.sunrise` are mutually exclusive.
        values = {
            other_path: other_value
            for other_path, other_value in values.items()
            if (other_path[: len(path)] != path and path[: len(other_path)] != other_path)
            or (other_path == path and value is not None)
        }
        if value is not None and path:
            values[path] = value
    data: dict[str, Any] = {}
    for path, value in values.items():
        table = data
        for key in path[:-1]:
            table = table.setdefault(key, {})
        table[path[-1]] = value
    return read_settings(game, data)


def apply_settings(play: Play, settings: Settings[Any]) -> None:
    """Store `settings`, and update the clock, the custom meters and the game's state to match.

    A meter that is removed from gloam.toml is only hidden, so an accidental edit loses no points.

    Raises:
        CommandRefusedError: If a custom name collides with a field, or the game refuses the house rules.
    """
    before = play.settings
    play.put(settings)
    switch_clock(play, before)
    for name, config in settings.meters.items():
        previous = before.meters.get(name)
        for actor in play.actors() if previous is None or previous.max != config.max else ():
            if name not in actor.meters:
                play.update(actor, meters={**actor.meters, name: Meter(config.get_start(config.max), config.max)})
            elif previous and actor.meters[name].max == previous.max:
                set_meter(play, actor, name, ADDITIONS, max=config.max)
    if settings.house != before.house:
        play.game.house_changed(play, before.house)
    play.game.settings_changed(play, before)
    _validate_custom_names(play, before)


def _find_invalid_path(game: BaseGame, error: msgspec.ValidationError, data: dict[str, Any]) -> str:
    """Return the dotted path of the value in `data` that caused `error`, whose own path omits the keys of tables."""
    path = explain_validation_error(error)[0]
    keys = re.findall(r"\[\.\.\.\]|[^.\[]+(?:\[\d+\])*", path) + ["[...]"] * ("`key` in" in str(error))
    table: Any = data
    for index, key in enumerate(keys):
        if key == "[...]" and isinstance(table, dict):
            keys[index] = next((name for name in table if _raises_error(game, error, data, table, name)), key)
        table = table.get(keys[index]) if isinstance(table, dict) else None
    return ".".join(keys)


def _raises_error(
    game: BaseGame, error: msgspec.ValidationError, data: dict[str, Any], table: dict[str, Any], name: str
) -> bool:
    """Return True if decoding `data` still raises `error` when `name` is the only key of its subtable `table`."""

    def keep_only_name(value: Any) -> Any:
        if value is table:
            return {name: table[name]}
        return {key: keep_only_name(inner) for key, inner in value.items()} if isinstance(value, dict) else value

    try:
        msgspec.convert({"house": {}} | keep_only_name(data), game.settings_type)
    except msgspec.ValidationError as other_error:
        return str(other_error) == str(error)
    return False


def _convert_type_error(game: BaseGame, error: msgspec.ValidationError, data: dict[str, Any]) -> InvalidSettingError:
    key, reason = _find_invalid_path(game, error, data), explain_validation_error(error)[1]
    if "`key` in" in str(error) and KEY_PATTERN in str(error):
        reason = "a name is up to 40 lower-case letters, digits and hyphens, and starts with a letter, as in hit-points"
    house_rules = get_arguments(game.house_type)
    if unknown_field := re.fullmatch(r"there is no field `(.*)`", reason):
        top_level_keys = [field.name for field in msgspec.structs.fields(game.settings_type)]
        top_level_keys.remove("trigger_order")
        known_keys = list(house_rules) if key == "house" else [] if key else top_level_keys
        return InvalidSettingError(
            f"{key}.{unknown_field[1]}".lstrip("."),
            build_unknown_error(unknown_field[1], "setting", known_keys).message,
        )
    if (house_rule := house_rules.get(re.split(r"[.\[]", key.removeprefix("house."))[0])) and house_rule.choices:
        reason += f". Choose from {format_list(list(map(str, house_rule.choices)), 'or')}"
    return InvalidSettingError(key, reason)


def _validate_settings(game: BaseGame, settings: Settings[Any]) -> None:
    if settings.rules != game.name:
        raise InvalidSettingError(
            "rules", f"this campaign plays {game.name}. Start another campaign to play {settings.rules}"
        )
    house = msgspec.to_builtins(settings.house)
    durations = {
        f"house.{name}": house[name]
        for name, house_rule in get_arguments(game.house_type).items()
        if house_rule.duration
    }
    durations |= {
        f"conditions.{name}.lasts": config.lasts for name, config in settings.conditions.items() if config.lasts
    }
    sun = settings.sun
    sun_times = {"sun.sunrise": sun.sunrise, "sun.sunset": sun.sunset} if isinstance(sun, Sun) else {}
    for key, text in (durations | sun_times).items():
        try:
            seconds = parse_duration(text) if key in durations else parse_time_of_day(text) + 1
        except CommandRefusedError as error:
            raise InvalidSettingError(key, error.message) from None
        if not seconds:
            raise InvalidSettingError(key, "a length of time is at least 1s")
    if len(set(map(parse_time_of_day, sun_times.values()))) == 1:
        raise InvalidSettingError("sun.sunset", "the sun cannot rise and set at the same time")
    _validate_wall_clock(settings)
    game.validate_settings(settings)
    _validate_meters(game, settings)
    _validate_allowed_verbs(game, settings)
    game_events = [*game.boundaries, *game.list_rest_events(settings), "sunrise", "sunset"]
    events_by_key = {f"meters.{name}.refresh": tuple(config.refresh) for name, config in settings.meters.items()}
    events_by_key |= {f"conditions.{name}.ends": config.ends for name, config in settings.conditions.items()}
    for key, event_names in events_by_key.items():
        for event_name in event_names:
            if event_name not in game_events:
                raise InvalidSettingError(key, build_unknown_error(event_name, "moment", game_events).message)
    for key, text, reason in list_trigger_issues(game, settings, game_events):
        raise InvalidSettingError(key, reason, text)


def _validate_meters(game: BaseGame, settings: Settings[Any]) -> None:
    for name, config in settings.meters.items():
        if config.start is not None and config.start > config.max:
            raise InvalidSettingError(f"meters.{name}.start", f"{config.start} is above the maximum of {config.max}")
        for event_name, amount in config.refresh.items() if isinstance(config.refresh, dict) else ():
            try:
                if isinstance(amount, str) and amount not in REFRESH_KEYWORDS:
                    parse_dice_expression(amount, game.list_stat_names(settings))
            except CommandRefusedError as error:
                reason = f'{error.message} An amount is "full", "empty", "half", a signed number or dice'
                raise InvalidSettingError(f"meters.{name}.refresh.{event_name}", reason) from None


def _validate_allowed_verbs(game: BaseGame, settings: Settings[Any]) -> None:
    for tag in settings.players.allow:
        if tag not in (allowable_tags := list_allowable_verbs(game)):
            gm_tags = [allowable for allowable in allowable_tags if game.verbs[allowable].usage.access == "gm"]
            raise InvalidSettingError(
                "players.allow",
                f"{tag!r} is not a command that acts only on a player's own characters. "
                f"Choose from {format_list(gm_tags, 'or', max_count=20)}",
            )


def _validate_wall_clock(settings: Settings[Any]) -> None:
    coordinates = (settings.sun.latitude, settings.sun.longitude) if isinstance(settings.sun, Sun) else (None, None)
    if coordinates.count(None) == 1:
        raise InvalidSettingError("sun", "a place needs both a latitude and a longitude")
    if None not in coordinates and settings.clock != "wall":
        raise InvalidSettingError(
            "sun.latitude", 'the true sun needs real dates. Add clock = "wall" at the top of the file'
        )
    if settings.clock == "wall":
        from zoneinfo import ZoneInfo

        if not settings.timezone:
            raise InvalidSettingError(
                "clock", 'the wall clock needs a line such as timezone = "America/New_York" beside it'
            )
        try:
            ZoneInfo(settings.timezone)
        except KeyError, ValueError, OSError:
            raise InvalidSettingError(
                "timezone", f"{settings.timezone!r} is not a time zone such as Europe/Berlin"
            ) from None


def _validate_custom_names(play: Play, before: Settings[Any]) -> None:
    """Refuse a custom meter or condition, added since `before`, that would shadow an existing field."""
    game, settings = play.game, play.settings
    added = [("meters", name) for name in settings.meters if name not in before.meters]
    added += [("conditions", name) for name in settings.conditions if name not in before.conditions]
    # The attribute `notes` is not a field: each note is one, under its own name.
    used_names = {*game.meters, *game.conditions, *game.actor_type.__struct_fields__} - {"notes"}
    used_names |= settings.meters.keys() & {*settings.conditions, *play.table.custom_conditions}
    for actor in play.actors()[:1] if added else ():
        used_names |= game.fields(play, actor).keys()
    for section, name in added:
        if name in used_names:
            raise InvalidSettingError(
                f"{section}.{name}", "that name is already a field in this campaign. Choose another"
            )
