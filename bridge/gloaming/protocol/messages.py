"""The protocol: JSON text frames, each a Struct whose `type` is its tag."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from gloaming.engine.arguments import Form
from gloaming.engine.events import Event
from gloaming.engine.limits import LIST_LENGTH
from gloaming.engine.text.summaries import EventSummary
from gloaming.engine.values import Name, about
from gloaming.engine.verb import CommandEnvelope
from gloaming.engine.views import ActorView, TableView
from gloaming.engine.widgets import Widget

PROTOCOL = 1

type Audience = Literal["gm", "table"]

RequestId = Annotated[str, Meta(min_length=1, max_length=200, description="Any text that this sender has not used.")]


class Frame(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """One message."""


class Hello(Frame, frozen=True, tag="hello"):
    """A client's first frame."""

    protocol: int
    token: Annotated[str, Meta(max_length=200)]


class Welcome(Frame, frozen=True, tag="welcome"):
    """The response to a valid hello."""

    protocol: int
    rules: Annotated[str, about("The game that the campaign plays.")]
    title: str
    gm: Annotated[bool, about("Whether the token acts as the GM.")]
    secrets: Annotated[bool, about("Whether it may have the GM's view.")]
    owns: Annotated[tuple[str, ...], about("The ids of the actors that a player's token acts for.")]


class Request(CommandEnvelope, frozen=True, kw_only=True, tag="request"):
    """A command. A repeat of its id gets the first response, and changes nothing more."""

    id: RequestId
    progress: Annotated[bool, about("Whether to send `progress` frames during a long correction.")] = False


class Progress(Frame, frozen=True, tag="progress"):
    """How far a request with `progress` has come. Its response follows."""

    id: str
    description: str
    done: int
    total: int


class Done(Frame, frozen=True, tag="done", omit_defaults=False):
    """A command was applied atomically, or a query was answered."""

    id: str
    entry: Annotated[int | None, about("Its number in the journal. Null if nothing was stored.")] = None
    dry_run: bool = False
    story: Annotated[EventSummary, about("What happened, as text.")] = field(default_factory=EventSummary)
    events: Annotated[list[Event], about("What happened, as data.")] = []
    widgets: Annotated[list[Widget], about("A query's result, for display.")] = []
    value: Annotated[Any, about("A query's result, for programs.")] = None
    warnings: Annotated[list[str], about("Unresolved problems with the campaign's files, for the GM.")] = []
    sync_later: Annotated[
        bool, about("Whether the campaign is paired with Foundry, and no tab is there to show this.")
    ] = False


class Refused(Frame, frozen=True, tag="refused", omit_defaults=False):
    """Nothing changed. `id` is empty if the frame had none that could be read."""

    id: str
    code: str
    message: str
    rule: Annotated[str, about("The id of the rule behind it, if any.")] = ""


class Subscribe(Frame, frozen=True, tag="subscribe"):
    """Ask for a snapshot, and then for an update after every change."""

    audience: Annotated[Audience | None, about("Whose view. By default, the widest that the token allows.")] = None
    outlines: Annotated[bool, about("Whether a frame of the GM's view may have outlines in place of many NPCs.")] = (
        False
    )


class Expand(Frame, frozen=True, tag="expand"):
    """Ask for the full views of actors that arrived as outlines. Later updates have them in full too."""

    ids: Annotated[tuple[str, ...], Meta(max_length=LIST_LENGTH)]


class Expanded(Frame, frozen=True, tag="expanded", omit_defaults=False):
    """The response to `expand`. It omits an actor that no longer exists."""

    actors: list[ActorView]


class Stop(Frame, frozen=True, tag="stop"):
    """Ask the daemon to shut down. Only the CLI's token may."""


class EntryView(Struct, frozen=True, omit_defaults=True):
    """A journal entry, as one audience may see it."""

    number: int
    at: Annotated[float, about("Real time, in seconds since 1970.")]
    sender: Name
    verb: str
    story: EventSummary
    note: str = ""
    forced: bool = False
    undone: bool = False
    corrects: Annotated[tuple[int, ...], about("The entries that this one undid, redid or amended.")] = ()
    command: Annotated[
        dict[str, Any] | None, about("What was sent, to prefill `amend`. Never set in the public view.")
    ] = None
    corrected: Annotated[bool, about("Whether a correction has changed its `story` since it was published.")] = False
    id: Annotated[str, about("Identifies the entry even after `gloam merge` has changed its number.")] = ""
    events: Annotated[list[Event], about("The audience's events. Only an update and `log --follow` set it.")] = []


class Snapshot(Frame, frozen=True, tag="snapshot", omit_defaults=False):
    """Everything in view. It replaces whatever the client held."""

    audience: Audience
    entry: Annotated[int, about("The number of the latest entry.")]
    table: TableView
    actors: list[ActorView]
    forms: Annotated[dict[str, Form], about("Each verb's arguments.")]
    log: Annotated[list[EntryView], about("The latest entries, oldest first.")]


class Update(Frame, frozen=True, tag="update", omit_defaults=False):
    """What changed in view since the last snapshot or update, as whole values."""

    audience: Audience
    entry: Annotated[int, about("The number of the latest entry.")]
    table: TableView
    actors: list[ActorView]
    removed: Annotated[list[str], about("The ids of actors who left this view.")]
    log: Annotated[list[EntryView], about("New entries, and earlier ones that a correction changed.")]


type Response = Done | Refused
