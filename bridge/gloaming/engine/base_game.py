"""The attributes and hooks of a rule set, with their defaults.

`Play` and the common verbs call the hooks, so this module imports neither. `Game` supplies both.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar, Protocol

from msgspec import UNSET
from msgspec.structs import replace

from gloaming.engine.definitions import Condition, MeterWords, Timer
from gloaming.engine.events import ChangeEvent
from gloaming.engine.foundry_profile import FoundryProfile
from gloaming.engine.rows import Actor, Entity, GameObject, Meter, SunEvent, TableState
from gloaming.engine.rulebook import COMMON_RULES, Rule, Rulebook
from gloaming.engine.settings import House, Settings
from gloaming.engine.values import Value
from gloaming.engine.verb import Verb
from gloaming.engine.widgets import Boxes, Cell, Choices, Gauge, Stepper, Widget
from gloaming.errors import CommandRefusedError, ErrorCode


class SettingsProvider(Protocol):
    """The part of `Play` that the default hooks read."""

    @property
    def settings(self) -> Settings[Any]:
        """The settings from gloam.toml."""


class BaseGame[A: Actor = Any, H: House = Any, T: TableState = Any, P: SettingsProvider = Any]:
    """A game with actors `A`, house rules `H` and table state `T`. `P` is `Play[A, H, T]`."""

    #: The argument of `gloam init`, and the value of `rules` in gloam.toml.
    name: ClassVar[str]
    #: The display name.
    title: ClassVar[str]
    #: The game's authors, and where its rules are published.
    credit: ClassVar[str]
    rulebook: ClassVar[Rulebook]

    actor_type: ClassVar[type[Actor]] = Actor
    house_type: ClassVar[type[House]] = House
    table_type: ClassVar[type[TableState]] = TableState
    #: The classes of its game objects, which the journal needs to decode them.
    piece_types: ClassVar[tuple[type[GameObject], ...]] = ()

    #: The verbs of every game.
    common_verbs: ClassVar[tuple[type[Verb], ...]]
    #: The game's verbs. One with the tag of a common verb replaces it.
    own_verbs: ClassVar[tuple[type[Verb], ...]] = ()
    own_conditions: ClassVar[tuple[Condition, ...]] = ()
    own_timers: ClassVar[tuple[Timer, ...]] = ()
    #: The names of the game's meters, in display order.
    meters: ClassVar[tuple[str, ...]] = ()
    #: The meters that are drawn as a row of boxes.
    boxed_meters: ClassVar[tuple[str, ...]] = ()
    #: The meters that count up from 0, which `refresh` empties.
    track_meters: ClassVar[tuple[str, ...]] = ()
    #: The meters that a Foundry token shows by default, most important first. If empty, `meters` gives the order.
    token_bars: ClassVar[tuple[str, ...]] = ()
    #: Each argument of `end`, mapped to the boundaries that it fires, in order.
    boundaries: ClassVar[dict[str, tuple[str, ...]]] = {
        "scene": ("scene",),
        "session": ("session",),
        "chapter": ("scene", "chapter"),
    }
    #: The game events that its rests fire, which custom meters and conditions may name.
    rests: ClassVar[tuple[str, ...]] = ()
    #: The conditions that mean death. A jump of world time in which a PC would gain one waits for the GM.
    fatal_conditions: ClassVar[tuple[str, ...]] = ()
    #: The arguments of `new` that stat blocks list with a rating each, as in `Ambusher +3, Keen Senses +2`.
    rated_arguments: ClassVar[tuple[str, ...]] = ()
    #: How a third-party Foundry system for this game stores its actors.
    foundry_profile: ClassVar[FoundryProfile] = FoundryProfile()
    #: The prefixes of the game's own subjects of `get`: "aspect" for `get aspect:NAME free`.
    subjects: ClassVar[tuple[str, ...]] = ()
    #: By (field, new value), the text that replaces "Field before→after" in a summary. "" omits the change.
    phrases: ClassVar[dict[tuple[str, Value], str]] = {}
    #: The field names, messages and headlines that the chat, the views' log and the recap omit.
    bookkeeping: ClassVar[frozenset[str]] = frozenset()
    #: By meter, the words with which the chat describes its changes.
    meter_words: ClassVar[dict[str, MeterWords]] = {}
    #: For a game that gloam.toml declares: the TOML that a new campaign starts with, after its `rules`.
    starter_settings: ClassVar[str] = ""
    #: The `.play` file that a new campaign starts with, in place of the generic one.
    starter_scenarios: ClassVar[str] = ""

    @cached_property
    def verbs(self) -> dict[str, type[Verb]]:
        """The common verbs and `own_verbs`, by tag."""
        return {verb.get_tag(): verb for verb in (*self.common_verbs, *self.own_verbs)}

    @cached_property
    def conditions(self) -> dict[str, Condition]:
        """`own_conditions`, by name."""
        return {condition.name: condition for condition in self.own_conditions}

    @cached_property
    def timers(self) -> dict[str, Timer]:
        """`own_timers`, by name."""
        return {timer.name: timer for timer in self.own_timers}

    @cached_property
    def rules(self) -> dict[str, Rule]:
        """`rulebook` and the common rules, by id."""
        return self.rulebook | COMMON_RULES

    @cached_property
    def settings_type(self) -> type[Settings[H]]:
        """`Settings`, specialized with `house_type`."""
        return Settings[self.house_type]  # type: ignore[name-defined]

    def first_rows(self) -> list[Entity]:
        """Return the entities of a new campaign."""
        house: Any = self.house_type()
        return [self.table_type(), self.settings_type(rules=self.name, house=house)]

    def label(self, field: str) -> str:
        """Return the display label of `field`, which may also be the name of a condition."""
        return field.replace("-", " ").replace(".", " ").capitalize()

    # Settings. A game that adds keys to gloam.toml overrides `settings_type` with a subclass of `Settings`.

    def get_title(self, settings: Settings[H]) -> str:
        """Return the display name of the game under `settings`."""
        return self.title

    def list_rest_events(self, settings: Settings[H]) -> tuple[str, ...]:
        """Return the game events that the game's rests fire under `settings`."""
        return self.rests

    def list_stat_names(self, settings: Settings[H]) -> tuple[str, ...]:
        """Return the names that a dice expression may use under `settings`."""
        return ()

    def get_stat(self, play: P, actor: A, name: str) -> int:
        """Return the value for `actor` of `name`, which is one of `list_stat_names`."""
        raise NotImplementedError

    def list_argument_values(self, settings: Settings[H]) -> dict[str, list[str]]:
        """Return the values that help and shell completion offer under `settings`, by argument name."""
        meters, conditions = [*self.meters, *settings.meters], [*self.conditions, *settings.conditions]
        fields = [*meters, *(f"{name}.max" for name in meters), *self.list_stat_names(settings), *conditions]
        return {
            **dict.fromkeys(("pool", "meters"), meters),
            **dict.fromkeys(("condition", "conditions"), conditions),
            "field": fields,
            "boundary": list(self.boundaries),
        }

    def get_examples(self, settings: Settings[H]) -> dict[str, str]:
        """Return the command lines that replace the verbs' own examples in help under `settings`, by tag."""
        return {}

    def validate_settings(self, settings: Settings[H]) -> None:
        """Raise InvalidSettingError if one of the game's own keys in `settings` is invalid."""

    def settings_changed(self, play: P, before: Settings[H]) -> None:
        """Update the state after the settings changed from `before` to `play.settings`, or refuse the change."""

    # Fields

    def fields(self, play: P, actor: A) -> dict[str, Value]:
        """Return the fields of `actor` other than its meters and conditions, by name."""
        return {}

    def open_field(self, play: P, actor: A, field: str) -> Value | None:
        """Return the value of a `field` of `actor` that `fields` cannot list, such as an untrained ability, or None."""
        return None

    def table_fields(self, play: P) -> dict[str, Value]:
        """Return the game's own fields of the table, by name."""
        return {}

    def subject_fields(self, play: P, kind: str, name: str) -> dict[str, Value]:
        """Return the fields of the subject `kind`:`name`, where `kind` is one of `subjects`."""
        return {}

    def set_field(self, play: P, actor: A, field: str, text: str) -> bool:
        """Set `field` of `actor` from `text` for `set`, and return True.

        Return False to delegate to the engine, which sets a meter or a condition and refuses any other field.
        """
        return False

    def set_table_field(self, play: P, field: str, text: str) -> None:
        """Set the table's `field` from `text` for `set`. The default raises CommandRefusedError."""
        raise CommandRefusedError(ErrorCode.READ_ONLY, f"The table's {field} cannot be set.")

    # Actors

    def as_new(self, play: P, actor: A) -> dict[str, Any]:
        """Return the game's own arguments of a `new` that creates `actor` unspent. They are the actor CSV's columns."""
        return {}

    def reset_actor(self, play: P, actor: A) -> A:
        """Return `actor` with the effects of play removed and its design kept. Write no state and emit no event.

        The default fills every meter or gives it its `start`, drops timers and conditions, and hides an NPC from
        players. It keeps notes, and permanent traits: the conditions that `play.settings` declares `indefinite`, with
        neither `lasts` nor `ends`, and that have no timer.
        Override it to reset the game's own transient fields, and any meter that does not start full.
        """
        traits = {
            name
            for name, config in play.settings.conditions.items()
            if config.indefinite and not config.lasts and not config.ends
        }
        traits -= {timer_name.partition(":")[2] for timer_name in actor.timers}
        configs = play.settings.meters
        return replace(
            actor,
            seen=not actor.npc,
            meters={
                name: Meter(configs[name].get_start(meter.max) if name in configs else meter.max, meter.max)
                for name, meter in actor.meters.items()
            },
            conditions={name: stack_count for name, stack_count in actor.conditions.items() if name in traits},
            secret_conditions={name: count for name, count in actor.get_secret_conditions().items() if name in traits}
            or UNSET,
            timers={},
        )

    def meters_of(self, actor: A) -> tuple[str, ...]:
        """Return the names of the meters that `actor` must have."""
        return self.meters

    def refreshes(self, actor: A) -> bool:
        """Return True if game events refill the custom meters of `actor`."""
        return True

    def problems(self, play: P, actor: A) -> list[tuple[str, str]]:
        """Return (field, message) for each rule that `actor`, read from a file, violates. Verbs never cause one."""
        return []

    # Notifications

    def overridden(self, play: P, before: A, after: A) -> None:
        """Apply the consequences of `set` or a file edit changing the actor `before` to `after`, or refuse it."""

    def meter_changed(self, play: P, before: A, name: str) -> None:
        """Handle a change of the meter `name` by `set_meter`, `add_points` or `pay`. `before` is the previous actor."""

    def command_resolved(self, play: P) -> None:
        """Handle the end of a command or of a script's step. It is not called for a query."""

    def created(self, play: P, actor: A, like: A | None) -> None:
        """Handle the creation of `actor`. `like` is the actor that it copies, if any."""

    def removing(self, play: P, actor: A) -> None:
        """Handle the removal of `actor`, before it and its game objects are deleted."""

    def house_changed(self, play: P, before: H) -> None:
        """Update the state after the house rules changed from `before` to `play.house`, or refuse the change."""

    def sun_moved(self, play: P, event: SunEvent) -> None:
        """Handle `event`, a sunrise or a sunset."""

    def ended(self, play: P, boundary: str) -> None:
        """Handle the end of `boundary`. The engine then clears the conditions and objects that list it in `ends`."""

    # Views. Each is built for `play.principal`, and must omit secrets unless that principal may read them.

    def sheet(self, play: P, actor: A) -> list[Widget]:
        """Return the widgets that follow the meters, conditions and countdowns of `actor`.

        They may depend only on `actor`, its game objects and the settings.
        """
        return []

    def gauge(self, play: P, actor: A, meter: str) -> Gauge | Boxes:
        """Return the widget for the meter of `actor` named `meter`."""
        widget_type = Boxes if meter in self.boxed_meters else Gauge
        return widget_type(meter, self.label(meter), actor.meters[meter].value, actor.meters[meter].max)

    def is_meter_change(self, event: ChangeEvent) -> bool:
        """Return True if the chat describes `event` as points that were lost or gained."""
        return event.field in self.meters

    def stepper(self, play: P, meter: str) -> Stepper | None:
        """Return the actions of the − and + buttons of `meter`, an actor's or the tracker's.

        With None, − is `spend` if that verb accepts the meter, and otherwise both are the GM's `set`.
        """
        return None

    def glance(self, play: P, actor: A) -> dict[str, Cell]:
        """Return the cells of `actor` in `status` other than its meters, by column heading."""
        return {}

    def marks(self, play: P, actor: A) -> list[str]:
        """Return short labels to show beside the conditions of `actor`, such as "resting"."""
        return []

    def tracker(self, play: P) -> list[Widget]:
        """Return the widgets for the state that all actors share."""
        return []

    def panel(self, play: P) -> list[Widget]:
        """Return the GM's table-wide buttons, which are shown beside the common ones."""
        return []

    def choices(self, play: P) -> Mapping[str, Choices]:
        """Return the suggested values that every form adds to its own, by argument name."""
        return {}
