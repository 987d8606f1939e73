"""The immutable entities of a campaign's state. Each game subclasses them to add fields."""

from collections.abc import Iterable
from typing import Annotated, Any, ClassVar, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from gloaming.engine.import_record import ImportRecord
from gloaming.engine.settings import Settings
from gloaming.engine.time.durations import HOUR
from gloaming.engine.values import BoundedText, Count, Name, Positive, about

type SunEvent = Literal["sunrise", "sunset"]

#: Followed by a note's name, it is the name of the field that has its text.
NOTE_PREFIX = "note."

Id = Annotated[str, Meta(pattern="^[A-Za-z0-9_-]{1,64}$")]


class Meter(Struct, frozen=True, forbid_unknown_fields=True, gc=False):
    """A number of points, out of a maximum."""

    value: Annotated[Count, about("The points held now.")]
    max: Annotated[Count, about("The most that it can hold.")]

    @classmethod
    def full(cls, size: int) -> Meter:
        """Return a meter whose value and maximum are `size`."""
        return cls(size, size)


class BaseEntity(Struct, frozen=True, forbid_unknown_fields=True, tag_field="row"):
    """An immutable record in the state. Its tag selects the class that the journal decodes it as."""


class Actor(BaseEntity, frozen=True, kw_only=True, tag="actor"):
    """A player character or an NPC."""

    id: Annotated[Id, about("Never changes, whatever the name becomes.")]
    name: Annotated[Name, about("Unique in the campaign.")]
    npc: Annotated[bool, about("Whether the GM plays it.")] = False
    seen: Annotated[bool, about("Whether players know its name: always, for a PC.")] = True
    groups: Annotated[tuple[Name, ...], about("The groups that `group:NAME` selects it by.")] = ()
    meters: Annotated[dict[str, Meter], about("Its pools, by name.")] = {}
    conditions: Annotated[dict[str, Positive], about("Its conditions, each with its stack count.")] = {}
    timers: Annotated[dict[str, int], about("Its running timers, each with the game second when it fires.")] = {}
    # UNSET fields are not serialized, so an actor that does not use them keeps the digest of its format 1 file.
    secret_conditions: Annotated[
        dict[str, Positive] | UnsetType, about("The conditions that only the GM sees, each with its stack count.")
    ] = UNSET
    notes: Annotated[dict[Name, BoundedText] | UnsetType, about("The GM's notes on it, by name.")] = UNSET

    def get_secret_conditions(self) -> dict[str, int]:
        """Return the stack count of each secret condition, by name."""
        return self.secret_conditions or {}

    def get_notes(self) -> dict[str, str]:
        """Return the text of each note, by name."""
        return self.notes or {}


class TableState(BaseEntity, frozen=True, kw_only=True, tag="table"):
    """The campaign-wide state."""

    id = ":table"

    now: Annotated[int, about("The clock, in game seconds since the midnight that began day 1.")] = 12 * HOUR
    epoch: Annotated[int | None, about("On the wall clock: when game second 0 was, in seconds since 1970.")] = None
    sun_hours: Annotated[
        tuple[Count, Count] | None, about("Sunrise and sunset in seconds after midnight, as Calendaria last gave them.")
    ] = None
    last_sun: Annotated[SunEvent | None, about("The latest sunrise or sunset recorded.")] = None
    scene: Annotated[Positive, about("The number of this scene.")] = 1
    session: Annotated[Positive, about("The number of this session.")] = 1
    chapter: Annotated[Positive, about("The number of this chapter.")] = 1
    custom_conditions: Annotated[tuple[Name, ...], about("The names given to `apply --custom`.")] = ()
    # UNSET fields are not serialized, so a table that does not use them keeps the digest of its format 1 file.
    condition_labels: Annotated[dict[Name, Name] | UnsetType, about("The spelling of each custom condition.")] = UNSET
    former_groups: Annotated[tuple[Name, ...] | UnsetType, about("The groups that lost their last member.")] = UNSET
    roller: Annotated[str, about("The id of the actor who rolled last.")] = ""

    def get_condition_labels(self) -> dict[str, str]:
        """Return the labels of the custom conditions whose spelling differs from the game's label, by name."""
        return {} if self.condition_labels is UNSET else self.condition_labels

    def get_former_groups(self) -> tuple[str, ...]:
        """Return the names of the groups that have been empty, oldest first."""
        return () if self.former_groups is UNSET else self.former_groups


class GameObject(BaseEntity, frozen=True, kw_only=True):
    """Any other entity, such as an offer, a roll or a card. It is deleted when its owner is removed."""

    #: The boundaries at which it is deleted.
    ends: ClassVar[tuple[str, ...]] = ()

    id: str
    owner: Annotated[str, about("The id of the actor that it belongs to, if any.")] = ""


type Entity = Actor | TableState | Settings[Any] | GameObject | ImportRecord


def list_subject_ids(entities: Iterable[Entity | None]) -> list[str]:
    """Return the id of each of `entities`, or for a game object its owner's id, in order and without duplicates."""
    return list(
        dict.fromkeys(entity.owner if isinstance(entity, GameObject) else entity.id for entity in entities if entity)
    )
