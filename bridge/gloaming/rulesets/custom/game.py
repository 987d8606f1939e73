"""The `Game` subclass of a custom game: its registered types and verbs, and its hooks."""

import re
from functools import cached_property, lru_cache
from typing import cast

from msgspec import UNSET
from msgspec.structs import replace

from gloaming.rulesets.custom import creation, odds, points, rest, roll, starter, views
from gloaming.rulesets.custom.declaration import Declaration, validate_declaration
from gloaming.rulesets.custom.formula import is_roll_under
from gloaming.rulesets.custom.rules import POINTS, RULES, SPENDING, STATS
from gloaming.rulesets.custom.sheet import Character, Custom, get_declaration, get_stats, parse_stat
from gloaming.sdk import (
    ADDITIONS,
    Boxes,
    Cell,
    ChangeEvent,
    Choices,
    Game,
    Gauge,
    House,
    InvalidSettingError,
    Settings,
    Stepper,
    Value,
    Widget,
    build_unknown_error,
)

#: A track up to this size is drawn as boxes.
MAX_BOX_COUNT = 12

#: Two consonants, as in hp or xp, or ac.
_ABBREVIATION_PATTERN = re.compile(r"\b([b-df-hj-np-tv-xz]{2}|ac)\b", re.IGNORECASE)


@lru_cache(maxsize=1024)
def _capitalize_abbreviations(label: str) -> str:
    return _ABBREVIATION_PATTERN.sub(lambda match: match[0].upper(), label)


class CustomGame(Game[Character, House]):
    """A game that gloam.toml declares."""

    name = "custom"
    title = "Custom game"
    credit = "This game is declared in the campaign's gloam.toml."
    rulebook = RULES
    actor_type = Character
    piece_types = (roll.ExpressionRoll,)
    own_verbs = (creation.New, points.Spend, points.Hit, points.Heal, points.Gain, rest.Rest, roll.Roll, odds.Odds)
    own_timers = (rest.REST_TIMER,)
    bookkeeping = views.BOOKKEEPING
    starter_settings = starter.SETTINGS
    starter_scenarios = starter.SCENARIOS

    @cached_property
    def settings_type(self) -> type[Declaration]:
        """`Declaration`, which adds the game's keys to the settings."""
        return Declaration

    def label(self, field: str) -> str:
        """Return the display label of `field`, with abbreviations such as HP in capitals."""
        return _capitalize_abbreviations(super().label(field))

    def get_title(self, settings: Settings[House]) -> str:
        """Return the `title` of `settings`, if it has one."""
        return cast("Declaration", settings).title or self.title

    def list_rest_events(self, settings: Settings[House]) -> tuple[str, ...]:
        """Return the game event of each rest in `settings`."""
        return tuple(map(rest.format_rest_event, cast("Declaration", settings).rests))

    def list_stat_names(self, settings: Settings[House]) -> tuple[str, ...]:
        """Return the names of the stats in `settings`."""
        return tuple(cast("Declaration", settings).stats)

    def get_stat(self, play: Custom, actor: Character, name: str) -> int:
        """Return the declared stat `name` of `actor`."""
        return actor.stats.get(name, get_declaration(play).stats[name])

    def list_argument_values(self, settings: Settings[House]) -> dict[str, list[str]]:
        """Return the names in `settings` for the common arguments, and for those of `new`, `rest` and `roll`."""
        declaration = cast("Declaration", settings)
        values = super().list_argument_values(settings)
        field_names = [*declaration.stats, *declaration.meters]
        values |= {"set": [f"{name}=" for name in field_names], "under": field_names}
        return values | {"kind": list(declaration.rests), "dice": list(declaration.rolls)}

    def get_examples(self, settings: Settings[House]) -> dict[str, str]:
        """Return an example for each of the game's verbs, with the names in `settings`."""
        declaration = cast("Declaration", settings)
        meters, roll_name = list(declaration.meters) or ["METER"], next(iter(declaration.rolls), "2d6")
        track = next((name for name, config in declaration.meters.items() if config.start == 0), meters[0])
        pools = [name for name in meters if name != track] or meters
        assignments = [f"--set {name}=2" for name in declaration.stats][:1]
        assignments += [f"--set {name}={config.max + 2}" for name, config in declaration.meters.items()][:1]
        difficulty = "" if is_roll_under(declaration.rolls.get(roll_name, "")) else " --vs 12"
        return {
            "new": " ".join(("new Ana", *assignments)),
            "spend": f"spend ana 1 {pools[-1]}",
            "hit": f"hit ana 3 {pools[0]}",
            "heal": f"heal ana 2 {pools[0]}",
            "gain": f"gain ana 1 {track}",
            "rest": f"rest party {next(iter(declaration.rests), 'KIND')}",
            "roll": f"roll ana {roll_name}{difficulty}",
            "odds": f"odds ana {roll_name}{difficulty}",
        }

    def validate_settings(self, settings: Settings[House]) -> None:
        """Raise InvalidSettingError if the declaration in `settings` is invalid."""
        validate_declaration(cast("Declaration", settings))

    def settings_changed(self, play: Custom, before: Settings[House]) -> None:
        """Give every actor the stats added since `before`. Refuse one that has the name of a condition in use."""
        stats = get_declaration(play).stats
        if added := {name: value for name, value in stats.items() if name not in self.list_stat_names(before)}:
            for name in added:
                if name in play.table.custom_conditions or play.actors(f"has:{name}") or play.actors(f"secret:{name}"):
                    raise InvalidSettingError(f"stats.{name}", "that name is already a condition. Choose another")
            for actor in play.actors():
                play.update(actor, stats=actor.stats | added | actor.stats)

    def fields(self, play: Custom, actor: Character) -> dict[str, Value]:
        """Return the declared stats of `actor`, by name."""
        return {**get_stats(play, actor)}

    def set_field(self, play: Custom, actor: Character, field: str, text: str) -> bool:
        """Set the stat `field` of `actor` from `text`. Return False if `field` is not a declared stat."""
        if field not in get_declaration(play).stats:
            return False
        before, after = self.get_stat(play, actor, field), parse_stat(text, self.label(field))
        if after != before:
            play.update(actor, stats=actor.stats | {field: after})
            play.emit_change(actor, field, before, after, STATS)
        return True

    def overridden(self, play: Custom, before: Character, after: Character) -> None:
        """Raise CommandRefusedError if a file edit gave `after` an undeclared stat that `before` lacked."""
        declared_stats = get_declaration(play).stats
        for name in after.stats if after.stats is not before.stats else ():
            if name not in declared_stats and name not in before.stats:
                raise build_unknown_error(name, "stat", list(declared_stats))

    def reset_actor(self, play: Custom, actor: Character) -> Character:
        """Return `actor` after the default reset, with no rest under way."""
        return replace(super().reset_actor(play, actor), current_rest=UNSET)

    def created(self, play: Custom, actor: Character, like: Character | None) -> None:
        """End the rest that `actor` copied from `like`, if any."""
        rest.cancel_rest(play, actor)

    def is_meter_change(self, event: ChangeEvent) -> bool:
        """Return True if the rule of `event` is one that moves points. Only the settings know the meters' names."""
        return event.rule in (SPENDING.id, POINTS.id, ADDITIONS.id) and "." not in event.field

    def sheet(self, play: Custom, actor: Character) -> list[Widget]:
        """Return the game's widgets for the sheet of `actor`."""
        return views.build_sheet(play, actor)

    def gauge(self, play: Custom, actor: Character, meter: str) -> Gauge | Boxes:
        """Return the widget of `meter` for `actor`: boxes for a short track, and otherwise a bar."""
        value, maximum = actor.meters[meter].value, actor.meters[meter].max
        is_boxed = play.settings.meters[meter].start == 0 and maximum <= MAX_BOX_COUNT
        return (Boxes if is_boxed else Gauge)(meter, self.label(meter), value, maximum)

    def stepper(self, play: Custom, meter: str) -> Stepper:
        """Return the − and + actions of `meter`."""
        return views.build_stepper(play, meter)

    def glance(self, play: Custom, actor: Character) -> dict[str, Cell]:
        """Return the stats of `actor` for `status`, by column heading."""
        return views.get_status_columns(play, actor)

    def panel(self, play: Custom) -> list[Widget]:
        """Return the game's widgets for the GM's panel."""
        return views.build_panel(play)

    def choices(self, play: Custom) -> dict[str, Choices]:
        """Return the form suggestions for rolls and rests, by argument name."""
        return views.get_choices(play)
