"""The verbs that change settings: `house` for one house rule, and `configure` for an edit of gloam.toml."""

from typing import Annotated, Any

import msgspec

from gloaming.engine.arguments import Argument, get_arguments, read_argument
from gloaming.engine.execution.settings_update import (
    SettingEdit,
    SettingPath,
    apply_setting_edits,
    apply_settings,
    flatten_settings,
)
from gloaming.engine.nested_diff import diff_nested
from gloaming.engine.play import Play
from gloaming.engine.rulebook import HOUSE
from gloaming.engine.text.name_matching import build_unknown_error
from gloaming.engine.text.setting_changes import SETTINGS_HEADLINE
from gloaming.engine.values import BoundedText, Name, about, format_value
from gloaming.engine.verb import Usage, Verb
from gloaming.engine.widgets import Grid


class SetHouseRule(Verb, frozen=True, tag="house"):
    """Set a house rule, and write it to gloam.toml. With no value, list the house rules."""

    usage = Usage("key value", "house", section="Any game")

    key: Annotated[BoundedText, about("The house rule.")] = ""
    value: Annotated[BoundedText | int | bool | None, about("Its new value. Separate a list with commas.")] = None

    def resolve(self, play: Play) -> None:
        """Set the house rule, or list house rules if there is no value."""
        house_rules = get_arguments(play.game.house_type)
        key, _, subkey = self.key.partition(".")
        key = key.casefold().replace("-", "_")
        if (key or self.value is not None) and key not in house_rules:
            raise build_unknown_error(self.key, "house rule", list(house_rules))
        if self.value is None:
            play.value = {name: value for name, value in msgspec.to_builtins(play.house).items() if key in ("", name)}
            rows = tuple(
                (name, format_house_value(value), house_rules[name].help) for name, value in play.value.items()
            )
            play.widgets.append(Grid(("House rule", "Value", "What it sets"), rows))
            return
        path = ("house", key, subkey.casefold()) if subkey else ("house", key)
        play.announce("House rule")
        _apply_edits(play, [(path, _parse_house_value(house_rules[key], str(self.value)))])


class Configure(Verb, frozen=True, tag="configure"):
    """Apply an edit of gloam.toml."""

    usage = Usage("", "", internal=True)

    edits: Annotated[list[tuple[tuple[Name, ...], Any]], about("Each changed key's path, and its value or null.")]

    def resolve(self, play: Play) -> None:
        """Apply `edits` to the settings."""
        play.announce(SETTINGS_HEADLINE)
        _apply_edits(play, self.edits)


def format_house_value(value: Any) -> str:
    """Return the setting `value` in the syntax that `house` accepts."""
    if isinstance(value, dict):
        return ", ".join(f"{key}={format_house_value(item)}" for key, item in value.items()) or "none"
    if isinstance(value, list | tuple):
        return ",".join(map(format_house_value, value)) or "none"
    return "none" if value in (None, "") else format_value(value)


def _apply_edits(play: Play, edits: list[SettingEdit]) -> None:
    before = flatten_settings(play.settings)
    apply_settings(play, apply_setting_edits(play.game, play.settings, edits))
    emit_settings_diff(play, before)


def emit_settings_diff(play: Play, before: dict[SettingPath, Any]) -> None:
    """Emit a message for each setting that differs from the flattened settings `before`."""
    # Other settings may reveal a hidden group or the players' real location. A whole game would flood the chat.
    public_sections = () if play.game.starter_settings else ("house", "meters", "conditions")
    for (path,), *values in diff_nested(before, flatten_settings(play.settings)):
        if path == ("trigger_order",) and set(values[0]) != set(values[1]):
            continue
        old, new = (format_house_value(None if value is msgspec.UNSET else value) for value in values)
        if path[0] == "triggers" and old == new == "none":
            continue
        change = f"{'.'.join(path).removeprefix('house.')}: {old}→{new}."
        play.remark(None, change, HOUSE, secret=path[0] not in public_sections)


def _parse_house_value(house_rule: Argument, text: str) -> Any:
    if house_rule.many:
        return (
            []
            if text.casefold() in ("", "none")
            else [read_argument(house_rule, part.strip(), house_rule.name) for part in text.split(",")]
        )
    return (
        None
        if text.casefold() == "none" and house_rule.default is None
        else read_argument(house_rule, text, house_rule.name)
    )
