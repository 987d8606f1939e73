"""The frames that pass between the daemon and a paired Foundry tab, in addition to those of `messages`."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from gloaming.engine.values import BoundedText, WorldTime, about
from gloaming.engine.verb import CommandEnvelope
from gloaming.protocol.messages import Frame, Hello, RequestId, Snapshot, Update

Uuid = Annotated[str, Meta(min_length=1, max_length=200, description="A Foundry actor's UUID.")]


class FramePart(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A nested object of a frame."""


class User(FramePart, frozen=True):
    """A Foundry user, as Foundry's server identified them."""

    id: BoundedText
    name: BoundedText
    gm: bool = False
    owns: Annotated[tuple[Uuid, ...], about("The actors that a player owns.")] = ()


class ActorDocument(FramePart, frozen=True):
    """A world actor, or the actor of an unlinked token."""

    uuid: Uuid
    name: str
    base: Annotated[str, about("For a token's actor, the world actor that it starts from.")] = ""
    flagged: Annotated[str, about("The UUID in its flag, which on a copy is the original's.")] = ""
    values: Annotated[dict[str, Any], about("What it holds at each mirrored path.")] = {}
    written: Annotated[Any, about("The merge base: what it held at each path after the last write.")] = {}
    signature: Annotated[
        str | None, about("The signature in its flag. With null, `written` is trusted without a check.")
    ] = None
    requested: Annotated[Any, about("Where the system stored another value than it was sent, the one sent.")] = {}
    defaults: Annotated[dict[str, Any], about("What it held at each path before anyone changed it.")] = {}


# From the tab


class ClientInfo(FramePart, frozen=True):
    """The world, user and versions of a tab."""

    world: Annotated[str, Meta(min_length=1, max_length=200, description="The world's id.")]
    user: User
    actor_types: tuple[str, ...] = ("character",)
    version: Annotated[str, Meta(max_length=100, description="The version of the module that the tab runs.")] = ""
    system: Annotated[str, Meta(max_length=200, description="The id of the world's game system.")] = ""
    system_version: Annotated[str, Meta(max_length=100, description="The version of that system.")] = ""


class TabHello(Hello, frozen=True, tag="hello"):
    """With a Foundry token, a hello must describe its tab."""

    foundry: ClientInfo | None = None


class TabRequest(Frame, frozen=True, tag="ask"):
    """A command, or a macro's line. With `user` it is relayed for them, and answered from the public view."""

    id: RequestId
    order: CommandEnvelope | None = None
    line: Annotated[str, Meta(max_length=100_000)] = ""
    user: User | None = None
    selected: Annotated[tuple[Uuid, ...], about("The sender's own selected tokens.")] = ()
    expires_at: Annotated[float | None, about("The time on the daemon's clock after which it must not apply.")] = None


class SelectionChange(Frame, frozen=True, tag="select"):
    """The GM's selection changed."""

    selected: tuple[Uuid, ...]


class ClockReport(Frame, frozen=True, tag="clock"):
    """Foundry's world time, as an absolute value."""

    time: WorldTime
    mark: Annotated[WorldTime | None, about("The game time that was last written to the world.")] = None
    sun: Annotated[tuple[float, float] | None, about("Calendaria's sunrise and sunset today, in hours.")] = None


class WorldSnapshot(Frame, frozen=True, tag="census"):
    """The response to a `survey` frame: every actor, the time and the mirrored settings."""

    documents: list[ActorDocument]
    clock: ClockReport
    settings: Annotated[dict[str, Any], about("What each mirrored world setting holds.")] = {}
    written: Annotated[Any, about("The merge base of those settings.")] = {}
    defaults: Annotated[dict[str, Any], about("The default of each.")] = {}


class ActorDelta(Frame, frozen=True, tag="report"):
    """Actors were created, renamed or deleted."""

    user: User
    documents: list[ActorDocument] = []
    gone: list[Uuid] = []


class ActorEdit(Frame, frozen=True, tag="edit"):
    """Someone changed a mirrored value, a status icon or a name in Foundry. With no `uuid`, values are settings."""

    id: RequestId
    user: User
    uuid: str = ""
    values: dict[str, Any] = {}
    icons: Annotated[dict[str, bool], about("Each status that was turned on or off.")] = {}
    name: Annotated[str, about("The new name of the actor or its token.")] = ""


class SheetReport(Frame, frozen=True, tag="sheets"):
    """What is written on Foundryborne's sheets, in the shape of source data and with derived values."""

    id: RequestId
    user: User
    sheets: dict[Uuid, dict[str, Any]]


class SyncAcknowledgement(Frame, frozen=True, tag="synced"):
    """The tab has written all that it was sent, up to an entry. It must follow each sync, or the lease lapses."""

    entry: int
    problems: Annotated[dict[str, str], about("Why Foundry does not hold what it was sent, by UUID or setting.")] = {}
    unwritten: Annotated[frozenset[str], about("The UUIDs whose merge base has not been stored.")] = frozenset()
    macros: Annotated[dict[str, str], about("By id, each macro that it started, or else why it refused to.")] = {}


class PublicSnapshotRequest(Frame, frozen=True, tag="show-table"):
    """Request the public snapshot, for a client that has just joined."""

    id: RequestId


class Candidate(FramePart, frozen=True):
    """An actor that may be enrolled."""

    uuid: Uuid
    name: str
    played: Annotated[bool, about("Whether a player owns it.")]
    data: Annotated[dict[str, Any], about("The actor's source data.")]


class ProposalRequest(Frame, frozen=True, tag="propose"):
    """Ask how each of these actors would be enrolled."""

    id: RequestId
    candidates: list[Candidate]


class LinkRequest(Frame, frozen=True, tag="enrol"):
    """Link an actor to a character, or to the one that a `new` command makes. With neither, unlink it."""

    id: RequestId
    uuid: Uuid
    character: str = ""
    order: CommandEnvelope | None = None
    values: Annotated[dict[str, Any], about("What the actor holds at each mirrored path.")] = {}


class ActorCreationRequest(Frame, frozen=True, tag="make-actor"):
    """Ask for a Foundry actor for a character that has none."""

    id: RequestId
    character: str


class PromptAnswer(Frame, frozen=True, tag="choose"):
    """The GM's answer to a question."""

    id: RequestId
    question: str
    choice: str


class Inspect(Frame, frozen=True, tag="inspect"):
    """Request the sync status. Any token with the GM's view may, and `value` is then a `SyncStatus`."""

    id: RequestId
    probe: Annotated[bool, about("Also send the lease holder a sync, which it must acknowledge.")] = False


type LeaseHolderFrame = WorldSnapshot | ActorDelta | ClockReport | ActorEdit | SheetReport | SyncAcknowledgement
type TabFrame = (
    TabRequest
    | SelectionChange
    | PublicSnapshotRequest
    | ProposalRequest
    | LinkRequest
    | ActorCreationRequest
    | PromptAnswer
    | LeaseHolderFrame
)


# To the tab


class Prompt(FramePart, frozen=True):
    """A question for the GM. It blocks nothing."""

    id: str
    text: str
    choices: Annotated[dict[str, str], about("Each answer's label, by name.")]
    details: tuple[str, ...] = ()


class SyncProgress(FramePart, frozen=True, omit_defaults=False):
    """The lease holder's progress."""

    latest_entry: int
    acknowledged_entry: int
    is_waiting: Annotated[bool, about("Whether a survey or a sync is unacknowledged.")]
    stalled_user: Annotated[str, about("The user whose tab last lost the lease by not responding, until they return.")]


class SyncStatus(Frame, frozen=True, tag="standing", omit_defaults=False):
    """The status of the sync with Foundry. Paired tabs are sent it whenever it changes."""

    paired: Annotated[bool, about("Whether a Foundry token exists.")]
    origin: Annotated[str, about("The server that the token is bound to. Empty until its first use.")]
    world: str
    tabs: Annotated[tuple[str, ...], about("The user of each paired tab. The first holds the lease.")]
    lease: Annotated[bool, about("Whether the tab that gets this frame holds it.")]
    paths: Annotated[tuple[str, ...], about("The mirrored paths of an actor's data.")]
    problems: Annotated[tuple[str, ...], about("What is out of sync.")]
    questions: tuple[Prompt, ...]
    versions: Annotated[tuple[str, ...], about("The module's version in each paired tab.")] = ()
    system: Annotated[str, about("The id of the game system in the lease holder's tab.")] = ""
    system_versions: Annotated[tuple[str, ...], about("The system's version in each paired tab.")] = ()
    conflict_count: Annotated[int, about("The number of conflicts, of which `questions` may list only the first.")] = 0
    progress: Annotated[SyncProgress | None, about("Set only in the answer to `inspect`.")] = None


class WorldSnapshotRequest(Frame, frozen=True, tag="survey", omit_defaults=False):
    """Request a `census` frame from the lease holder, which reports edits of these paths and settings from then on."""

    paths: tuple[str, ...]
    settings: tuple[str, ...]
    sent_at: Annotated[float, about("The daemon's clock, in seconds since 1970.")] = 0


class DesiredActorState(FramePart, frozen=True):
    """What one actor should hold, as absolute values."""

    uuid: str
    flag: Annotated[str, about("One JSON string. Empty for an actor that is no longer linked.")] = ""
    values: dict[str, int] = {}
    statuses: tuple[str, ...] = ()
    spared: Annotated[tuple[str, ...], about("Secret conditions, whose icons are neither added nor removed.")] = ()
    create: Annotated[dict[str, Any] | None, about("The data to create it from, if it does not exist.")] = None
    name: Annotated[str, about("The character's name. Empty while it is a secret.")] = ""


class ChatCard(FramePart, frozen=True):
    """A chat card. Its id follows from its entry, so that no two tabs can both post it."""

    id: str
    alias: str
    content: str
    flag: str
    rolls: tuple[dict[str, Any], ...] = ()
    post: Annotated[bool, about("False if it is only to be corrected where it already is.")] = False
    speaker: Annotated[str, about("The UUID of the actor that the card is about, if it is about one.")] = ""


class MacroRun(FramePart, frozen=True):
    """A trigger's run of the macro `name`. A tab starts each `id` once, after the writes of its sync."""

    id: str
    name: str


class Sync(Frame, frozen=True, tag="sync", omit_defaults=False):
    """What the lease holder should write. With a snapshot, `actors` is every linked actor."""

    view: Annotated[Snapshot | Update, about("The public view, to relay to the other clients.")]
    actors: list[DesiredActorState]
    conditions: Annotated[dict[str, str], about("The label of each status that follows a condition.")]
    settings: dict[str, int]
    messages: list[ChatCard]
    time: Annotated[int | None, about("The world time to set, if any.")]
    mark: int | None
    bars: Annotated[tuple[str, ...], about("In Gloaming's own system, the attributes of the default token bars.")]
    sent_at: Annotated[float, about("The daemon's clock, in seconds since 1970.")]
    expires_at: Annotated[float, about("When the lease lapses, on that clock, unless this has been acknowledged.")]
    macros: Annotated[tuple[MacroRun, ...], about("The runs that no `synced` has reported yet.")]
