"""Publishing: a snapshot for each new subscriber, then an update after every change."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from gloaming.campaign.campaign import Campaign, Commit
from gloaming.campaign.entry_views import build_entry_views
from gloaming.engine.arguments import build_form
from gloaming.engine.execution.inputs import GM, PUBLIC_AUDIENCE
from gloaming.engine.play import Play
from gloaming.engine.rows import Actor, GameObject
from gloaming.engine.settings import Settings
from gloaming.engine.views import ActorView, build_actor_view, build_table_view, strip_secrets
from gloaming.foundry.interfaces import UpdateListener
from gloaming.protocol.messages import Audience, Expanded, Snapshot, Update
from gloaming.server.client_socket import ClientSocket, broadcast_frame
from gloaming.server.outlines import Outliner
from gloaming.storage.journal.entries import Entry

SNAPSHOT_ENTRY_COUNT = 30
#: For each entry in a snapshot. Without it, a few bulk commands would be larger than all of the actors.
SNAPSHOT_LINE_COUNT = 100

_PRINCIPALS = {"gm": GM, "table": PUBLIC_AUDIENCE}


class Feed(NamedTuple):
    """What a group of subscribers receives. Each frame is built once for the group."""

    audience: Audience
    with_outlines: bool = False


_GM_FEED, _OUTLINE_FEED, _TABLE_FEED = Feed("gm"), Feed("gm", with_outlines=True), Feed("table")


class Subscriptions:
    """The subscribers of `campaign`, and the changes that they have not been sent."""

    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign
        self.subscribers: dict[Feed, set[ClientSocket]] = {_GM_FEED: set(), _OUTLINE_FEED: set(), _TABLE_FEED: set()}
        self._outliner = Outliner()
        #: Set while a Foundry tab holds the lease.
        self.update_listener: UpdateListener | None = None
        self._pending_entries: dict[int, Entry] = {}
        #: Those that are new or whose public view changed. Resending another would show players that it has a secret.
        self._public_entry_numbers: set[int] = set()
        #: For each actor whose view may have changed, whether it was public before.
        self._changed_actors: dict[str, bool] = {}
        #: Those of them whose public view may have changed. Sending another would show players who has a new secret.
        self._publicly_changed_ids: set[str] = set()
        self._is_update_pending = False
        #: Whether a pull has replaced the state and the log, so that the update must be a snapshot.
        self._is_snapshot_due = False
        campaign.listeners.append(self._handle_commit)

    def add_subscriber(self, socket: ClientSocket, audience: Audience, *, with_outlines: bool = False) -> None:
        """Send `socket` a snapshot for `audience`, and every later update. The public view never has outlines."""
        self.publish_update()
        feed = Feed(audience, with_outlines and audience == "gm")
        if not self.subscribers[_OUTLINE_FEED]:
            self._outliner.expanded_ids.clear()
        self.subscribers.get(Feed(audience, not feed.with_outlines), set()).discard(socket)
        self.subscribers[feed].add(socket)
        # A view's objects are several times the size of its JSON, and the process would keep the memory for them all.
        socket.push_frame(self.build_snapshot(audience, _encode_views, with_outlines=feed.with_outlines))

    def remove_subscriber(self, socket: ClientSocket) -> None:
        """Stop sending updates to `socket`, if it is subscribed."""
        for sockets in self.subscribers.values():
            sockets.discard(socket)

    def expand_outlines(self, socket: ClientSocket, ids: Iterable[str]) -> None:
        """Send `socket` the GM's full views of the actors `ids`, and keep them full in later frames."""
        self.publish_update()
        actors = [actor for id in ids if isinstance(actor := self.campaign.state.entities.get(id), Actor)]
        self._outliner.expanded_ids.update(actor.id for actor in actors)
        with self.campaign.open_view(GM) as play:
            socket.push_frame(Expanded(list(self._build_views(play, actors, with_outlines=False))))

    def build_snapshot(
        self,
        audience: Audience,
        collect_views: Callable[[Iterable[ActorView]], Any] = list,
        *,
        with_outlines: bool = False,
    ) -> Snapshot:
        """Return everything that `audience` may see. `collect_views` consumes the actors' views as they are built."""
        campaign, principal = self.campaign, _PRINCIPALS[audience]
        # The search for public entries is bounded, however many secret entries the GM has made.
        entries = islice(campaign.journal.read_backward(rows=False), 10 * SNAPSHOT_ENTRY_COUNT)
        views = build_entry_views(campaign.game, entries, secrets=principal.secrets, max_line_count=SNAPSHOT_LINE_COUNT)
        log = list(islice(views, SNAPSHOT_ENTRY_COUNT))
        forms = {tag: build_form(verb) for tag, verb in campaign.verbs.items() if not verb.usage.internal}
        with campaign.open_view(principal) as play:
            actors = collect_views(self._build_views(play, play.actors(), with_outlines=with_outlines))
            return Snapshot(audience, campaign.journal.latest_number, build_table_view(play), actors, forms, log[::-1])

    def request_update(self) -> None:
        """Schedule an update although no entry was made. It has the actors with timers, since time may have passed."""
        state = self.campaign.state
        for actor in (state.entities[id] for id in state.index.get("timed", ())):
            if isinstance(actor, Actor):
                self._mark_actor_changed(actor.id, was_seen=actor.seen, is_public=bool(strip_secrets(actor).timers))
        self._schedule_update()

    def publish_update(self) -> None:
        """Send the scheduled update now, if there is one."""
        if not self._is_update_pending:
            return
        updates = {
            feed: self.build_snapshot(feed.audience, with_outlines=feed.with_outlines)
            if self._is_snapshot_due
            else self._build_update(feed)
            for feed, sockets in self.subscribers.items()
            if sockets or (feed == _TABLE_FEED and self.update_listener)
        }
        changed_ids = self._changed_actors
        self._pending_entries, self._changed_actors, self._is_update_pending = {}, {}, False
        self._publicly_changed_ids, self._public_entry_numbers, self._is_snapshot_due = set(), set(), False
        if self.update_listener:
            # Foundry stores each entry in a chat message, which needs only the summary.
            log = [replace(entry, events=[]) for entry in updates[_TABLE_FEED].log]
            self.update_listener(replace(updates[_TABLE_FEED], log=log), changed_ids)
        for feed, update in updates.items():
            if sockets := self.subscribers[feed]:
                broadcast_frame(list(sockets), update)

    def _mark_actors_changed(self, ids: Iterable[str]) -> None:
        for id in ids:
            if isinstance(actor := self.campaign.state.entities.get(id), Actor):
                self._mark_actor_changed(id, was_seen=actor.seen, is_public=True)

    def _mark_actor_changed(self, id: str, *, was_seen: bool, is_public: bool) -> None:
        self._changed_actors.setdefault(id, was_seen)
        if is_public:
            self._publicly_changed_ids.add(id)

    def _schedule_update(self) -> None:
        """Publish after the response is sent. The commits of one event loop iteration share an update."""
        if not self._is_update_pending:
            self._is_update_pending = True
            asyncio.get_running_loop().call_soon(self.publish_update)

    def _handle_commit(self, commit: Commit) -> None:
        if not (self.update_listener or any(self.subscribers.values())):
            return
        if commit.entry:
            if commit.correction:
                self._pending_entries |= commit.correction.published_revisions
                self._public_entry_numbers |= commit.correction.public_numbers
            self._pending_entries[commit.entry.number] = commit.entry
            self._public_entry_numbers.add(commit.entry.number)
        else:
            self._is_snapshot_due = True
        for id, old in commit.old.items():
            new = commit.new[id]
            if isinstance(old, Actor) and isinstance(new, Actor):
                self._mark_actor_changed(id, was_seen=old.seen, is_public=strip_secrets(old) != strip_secrets(new))
            elif isinstance(old or new, Actor):
                self._mark_actor_changed(id, was_seen=isinstance(old, Actor) and old.seen, is_public=True)
        entities = (*commit.old.values(), *commit.new.values())
        owner_ids = [entity.owner for entity in entities if isinstance(entity, GameObject)]
        self._mark_actors_changed(self.campaign.state.list_ids("all") if Settings.id in commit.new else owner_ids)
        self._schedule_update()

    def _build_update(self, feed: Feed) -> Update:
        campaign, principal = self.campaign, _PRINCIPALS[feed.audience]
        numbers = self._pending_entries if principal.secrets else self._public_entry_numbers
        entries = (self._pending_entries[number] for number in sorted(numbers))
        log = list(build_entry_views(campaign.game, entries, secrets=principal.secrets, with_events=True))
        actors, removed_ids = [], []
        with campaign.open_view(principal) as play:
            for id, was_seen in self._changed_actors.items():
                if not principal.secrets and id not in self._publicly_changed_ids:
                    continue
                if id in play.state.entities and play.can_see_actor(actor := play.get_actor(id)):
                    actors.append(actor)
                elif was_seen or principal.secrets:
                    removed_ids.append(id)
            views = list(self._build_views(play, actors, with_outlines=feed.with_outlines))
            return Update(
                feed.audience, campaign.journal.latest_number, build_table_view(play), views, removed_ids, log
            )

    def _build_views(self, play: Play, actors: Iterable[Actor], *, with_outlines: bool) -> Iterator[ActorView]:
        if with_outlines:
            return self._outliner.build_views(play, actors)
        return (view for actor in actors if (view := build_actor_view(play, actor)))


def _encode_views(views: Iterable[ActorView]) -> msgspec.Raw:
    """Return `views` as a JSON array, keeping none of them."""
    buffer = bytearray()
    for view in views:
        buffer += b"," if buffer else b"["
        buffer += msgspec.json.encode(view)
    buffer += b"]" if buffer else b"[]"
    return msgspec.Raw(buffer)
