"""Domain events. Each records its subject, its rule, and whether it is secret from players."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import force_setattr, replace

from gloaming.engine.rows import NOTE_PREFIX
from gloaming.engine.values import Value
from gloaming.engine.widgets import Action, RollResult


class BaseEvent(Struct, frozen=True, omit_defaults=True, gc=False):
    """An event. `subject` is an entity id, or "" for the table, and `name` is the subject's name at that time."""


class HeadlineEvent(BaseEvent, frozen=True, tag="announced"):
    """The headline of a command. It contains no name, so it reveals nothing that the following events do not."""

    text: str
    secret: bool = False


class ChangeEvent(BaseEvent, frozen=True, tag="changed"):
    """A change of one field from `before` to `after`."""

    subject: str
    name: str
    field: str
    before: Value
    after: Value
    rule: str
    secret: bool = False

    def __post_init__(self) -> None:
        """Mark a change of groups or of a note as secret. This also runs on decoding: format 1 had public groups."""
        if self.field == "groups" or self.field.startswith(NOTE_PREFIX):
            force_setattr(self, "secret", True)


class StacksChangedEvent(ChangeEvent, frozen=True, tag="stacked"):
    """A change of a condition's stack count."""

    #: The label of a custom condition, if it differs from the game's label for `field`.
    label: str = ""


class MessageEvent(BaseEvent, frozen=True, tag="remarked"):
    """A message about the subject."""

    subject: str
    name: str
    text: str
    rule: str
    secret: bool = False
    #: Whether it only elaborates on the previous event. Entries from format 1 have no such message.
    detail: bool = False


class RollEvent(BaseEvent, frozen=True, tag="rolled"):
    """A roll. Players get `shown` instead of `roll` if that would reveal an NPC's numbers."""

    subject: str
    name: str
    roll: RollResult
    rule: str
    secret: bool = False
    shown: RollResult | None = None


class ActionPromptEvent(BaseEvent, frozen=True, tag="prompted"):
    """A follow-up action, shown as a button."""

    action: Action
    secret: bool = False


class TriggerEvent(BaseEvent, frozen=True, tag="triggered"):
    """A firing of `trigger` for the event `on`, at the game second `time`. Players never see one."""

    trigger: str
    on: str
    time: int
    #: The number of events after this one that its commands emitted, or 0 if a file edit has merged them with others.
    event_count: int = 0
    #: Why its commands were rolled back, or "".
    refusal: str = ""
    secret: bool = True


type Event = (
    HeadlineEvent | ChangeEvent | StacksChangedEvent | MessageEvent | RollEvent | ActionPromptEvent | TriggerEvent
)


def group_events_by_trigger(events: list[Event]) -> Iterator[tuple[str, Event]]:
    """Yield each of `events` with the name of the trigger that emitted it, or with "" if the command itself did."""
    name, end_index = "", 0
    for index, event in enumerate(events):
        if type(event) is TriggerEvent:
            name, end_index = event.trigger, index + 1 + event.event_count
        yield name if index < end_index else "", event


def strip_event_details(events: list[Event]) -> list[Event]:
    """Return `events` without the labels and detail messages that format 1 lacks, to compare with its entries."""
    return [
        replace(event, label="") if type(event) is StacksChangedEvent else event
        for event in events
        if not (type(event) is MessageEvent and event.detail)
    ]
