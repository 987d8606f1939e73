"""The schema of gloam.toml: the game, its house rules, the sun, custom meters and conditions, and triggers."""

from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import force_setattr

from gloaming.engine import limits
from gloaming.engine.values import MAX_LIST_LENGTH, BoundedText, Count, Name, Signed, about

KEY_PATTERN = "^[a-z][a-z0-9-]{0,39}$"
Key = Annotated[str, Meta(pattern=KEY_PATTERN)]
#: Text that `parse_duration` must accept.
Duration = Annotated[str, Meta(extra={"duration": True}, examples=["5m"])]


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    """A table of gloam.toml."""


class House(Section, frozen=True):
    """House rules. Each game adds its own, all with defaults."""


class Sun(Section, frozen=True):
    """Fixed times of sunrise and sunset, or on the wall clock the coordinates to compute them for."""

    sunrise: Annotated[str, about("The time of sunrise, as HH:MM.")] = "06:00"
    sunset: Annotated[str, about("The time of sunset, as HH:MM.")] = "18:00"
    latitude: Annotated[Annotated[float, Meta(ge=-90, le=90)] | None, about("Degrees north. South is negative.")] = None
    longitude: Annotated[Annotated[float, Meta(ge=-180, le=180)] | None, about("Degrees east. West is negative.")] = (
        None
    )


class CustomMeterConfig(Section, frozen=True):
    """A custom meter, which every character has."""

    max: Annotated[Count, about("Its size.")]
    refresh: Annotated[
        tuple[str, ...] | dict[str, str | Signed],
        about('The moments that refill it. Or for each moment "full", "empty", "half", a signed number or dice.'),
    ] = ()
    start: Annotated[Count | None, about("Its first value. The default is its maximum. 0 makes it count up.")] = None

    def __post_init__(self) -> None:
        """Store an empty table as an empty list, since settings are compared by their leaf values."""
        if not self.refresh:
            force_setattr(self, "refresh", ())

    def get_start(self, maximum: int) -> int:
        """Return the first value of this meter for an actor whose own maximum is `maximum`."""
        return maximum if self.start is None else min(self.start, maximum)


class CustomConditionConfig(Section, frozen=True):
    """A custom condition."""

    ends: Annotated[tuple[str, ...], about("The moments that end it, such as scene or sunrise.")] = ()
    lasts: Annotated[Duration | None, about("How long it lasts on the clock.")] = None
    stacks: Annotated[bool, about("Whether applying it again adds a stack.")] = False
    indefinite: Annotated[bool, about("Whether `clear --all` spares it.")] = False
    text: Annotated[str, about("What it means, shown on the sheet.")] = ""


class PlayersConfig(Section, frozen=True):
    """What players may do beyond the game's defaults."""

    allow: Annotated[tuple[Name, ...], about("The GM's commands that players may use on their own characters.")] = ()


class TriggerConfig(Section, frozen=True):
    """A trigger: what happens by itself when an event occurs."""

    on: Annotated[
        Name,
        Meta(
            description="Its event: a moment such as sunrise, scene or long-rest, or at:HH:MM, every:DURATION, "
            "gained:CONDITION, lost:CONDITION or empty:METER.",
            examples=["sunrise", "sunset", "scene", "session", "chapter", "at:08:00", "every:1h"],
        ),
    ]
    who: Annotated[BoundedText, about("The characters that it fires for, such as party. The default is all.")] = ""
    run: Annotated[
        tuple[BoundedText, ...], MAX_LIST_LENGTH, about("Its command lines. event:who selects whom it fired for.")
    ] = ()
    notify: Annotated[BoundedText, about("A destination from `gloam notify add`, which is told what happened.")] = ""
    macro: Annotated[BoundedText, about("The name of a Foundry macro to run.")] = ""


class Settings[H: House](Section, frozen=True, kw_only=True, tag="settings", tag_field="row"):
    """A campaign's settings."""

    id = ":settings"

    rules: Annotated[str, about("The game that this campaign plays.")]
    house: Annotated[H, about("House rules.")]
    clock: Annotated[Literal["game", "wall"], about("Whether the clock moves with play or with real time.")] = "game"
    timezone: Annotated[str, about("For the wall clock: a name such as America/New_York.")] = ""
    sun: Annotated[
        Sun | Literal["manual", "calendaria"], about("Fixed hours, a place, or who declares sunrise and sunset.")
    ] = Sun()
    meters: Annotated[dict[Key, CustomMeterConfig], about("The GM's own meters.")] = {}
    conditions: Annotated[dict[Key, CustomConditionConfig], about("The GM's own conditions.")] = {}
    mirror: Annotated[
        dict[str, str | bool], about("Our fields, mapped to paths in the Foundry system's actor data.")
    ] = {}
    players: Annotated[PlayersConfig, about("What players may do.")] = PlayersConfig()
    triggers: Annotated[
        dict[Key, TriggerConfig], Meta(max_length=limits.TRIGGERS), about("What happens by itself, in this order.")
    ] = {}
    #: The names of `triggers` in file order, which neither an edit of one key nor a comparison of dictionaries has.
    trigger_order: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        """Make `trigger_order` list each trigger once. Those that it lacks go last."""
        if self.triggers or self.trigger_order:
            names = dict.fromkeys((*self.trigger_order, *self.triggers))
            force_setattr(self, "trigger_order", tuple(name for name in names if name in self.triggers))
