"""The sync with the lease holder, which is the one tab that writes to Foundry and reports its changes."""

import time
from collections.abc import Collection, Iterator
from contextlib import suppress

from msgspec.structs import replace

from gloaming.engine.conditions import get_condition_label, get_visible_conditions
from gloaming.engine.execution.inputs import GM, PUBLIC_AUDIENCE
from gloaming.engine.limits import LEASE_SECONDS
from gloaming.errors import CommandRefusedError, StorageError
from gloaming.foundry.actor_sync import ActorSync
from gloaming.foundry.chat import build_message, find_speaker_id
from gloaming.foundry.clock_sync import ClockSync
from gloaming.foundry.desired_state import build_desired_state
from gloaming.foundry.interfaces import Publisher, TabSocket
from gloaming.foundry.lease import LeaseTimer
from gloaming.foundry.macros import MacroSync
from gloaming.foundry.merge_base import parse_base
from gloaming.foundry.mirror_config import GLOAMING_SYSTEM, MirrorConfig, build_system_mirror, read_mirror
from gloaming.foundry.pairing import Pairing
from gloaming.foundry.value_sync import SETTINGS, FoundryValues, ValueSync
from gloaming.protocol.foundry_messages import (
    ChatCard,
    ClientInfo,
    MacroRun,
    Sync,
    SyncAcknowledgement,
    WorldSnapshot,
    WorldSnapshotRequest,
)
from gloaming.protocol.messages import EntryView, Snapshot, Update


class SyncCoordinator:
    """The sync during one tab's lease. It starts by requesting a world snapshot, and relies on no earlier holder."""

    def __init__(
        self,
        socket: TabSocket,
        client: ClientInfo,
        publisher: Publisher,
        pairing: Pairing,
        clock: ClockSync,
        lease_timer: LeaseTimer,
    ) -> None:
        self.client = client
        self.world = clock.world
        self.actor_sync = ActorSync(self.world)
        self.value_sync = ValueSync(self.world)
        #: A message for each actor or setting that the tab could not write.
        self.problems: list[str] = []
        #: Whether the latest requested world snapshot has been applied.
        self.is_ready = False
        self._socket = socket
        self._publisher = publisher
        self._pairing = pairing
        self._clock = clock
        self._lease_timer = lease_timer
        self._campaign = self.world.campaign
        self._macro_sync = MacroSync(self._campaign)
        #: The settings from which the mirror was last built.
        self._settings: object = None
        self._sent_entry = pairing.binding.posted = min(pairing.binding.posted, self._campaign.journal.latest_number)
        self._request_snapshot()

    def apply_snapshot(self, snapshot: WorldSnapshot) -> None:
        """Merge the actors, values and time of `snapshot` with the campaign, then send the tab a full sync.

        Raises:
            StorageError: If the journal cannot be written.
        """
        binding = self._pairing.binding
        self.is_ready = False
        # A world actor that is new to its link holds defaults or a copy's values, which nobody has edited.
        established_uuids = {link.uuid for link in self.world.links.by_character.values() if not link.awaited}
        # A world of the same id at a new address is the same world if it holds the clock's mark.
        if binding.moved and not binding.settled and snapshot.clock.mark is not None:
            binding.settled = True
            self._pairing.save_binding()
        self.actor_sync.apply_snapshot(snapshot.documents, is_new_world=not binding.settled)
        if binding.settled:
            self._clock.apply_report(snapshot.clock, is_snapshot=True)
        else:
            # The merge base of the settings may be another campaign's.
            snapshot = replace(snapshot, written={})
            self._clock.adopt_date(snapshot.clock)
            binding.settled = True
            self._pairing.save_binding()
        self.value_sync.merge_values(self._list_foundry_values(snapshot, established_uuids))
        self._publisher.request_update()
        self._publisher.publish_update()
        self.is_ready = True
        self._lease_timer.cancel_timeouts()
        self._send_sync(self._publisher.build_snapshot("table"), self._campaign.state.list_ids("all"))

    def apply_acknowledgement(self, acknowledgement: SyncAcknowledgement) -> None:
        """Record what `acknowledgement` says was written and what failed, and renew the lease."""
        failures = ((self.world.get_character(key), key, reason) for key, reason in acknowledgement.problems.items())
        self.problems = [f"{actor.name if actor else key} is out of sync: {reason}" for actor, key, reason in failures]
        # The next sync repeats these runs, and the tab reports them again.
        with suppress(StorageError):
            self._macro_sync.acknowledge_runs(acknowledgement.macros)
        if not self.is_ready:
            return
        self._lease_timer.acknowledge_frames(acknowledgement.entry)
        # The next command reports a storage error, and the next acknowledgement retries.
        with suppress(StorageError):
            self.value_sync.accepted_edits.acknowledge_edits(acknowledgement.entry, acknowledgement.unwritten)
            if self._pairing.binding.posted < (entry_number := min(acknowledgement.entry, self._sent_entry)):
                self._pairing.binding.posted = entry_number
                self._pairing.save_binding()

    def handle_update(self, update: Snapshot | Update, changed_ids: Collection[str]) -> None:
        """Send the tab `update` and the actors of `changed_ids`.

        If the mirror has changed, or `update` is the snapshot after a pull, request a world snapshot instead.
        """
        if isinstance(update, Snapshot):
            binding = self._pairing.binding
            self._sent_entry = binding.posted = min(binding.posted, self._campaign.journal.checkout_number)
        if not self.is_ready:
            return
        is_reconfigured = self._campaign.state.settings is not self._settings
        if isinstance(update, Snapshot) or (
            is_reconfigured and (self._build_mirror() != self.value_sync.mirror or self._clock.needs_date)
        ):
            self._request_snapshot()
        else:
            self._send_sync(update, changed_ids)

    def _list_foundry_values(self, snapshot: WorldSnapshot, established_uuids: set[str]) -> Iterator[FoundryValues]:
        for document in snapshot.documents:
            if actor := self.world.get_character(document.uuid):
                base = self.world.signer.verify_base(document, actor.id)
                if base or document.base or document.uuid in established_uuids:
                    unsigned_paths = frozenset(parse_base(document.requested))
                    yield FoundryValues(document.uuid, document.values, document.defaults, base, unsigned_paths)
        yield FoundryValues(SETTINGS, snapshot.settings, snapshot.defaults, parse_base(snapshot.written))

    def _build_mirror(self) -> MirrorConfig:
        settings = self._settings = self._campaign.state.settings
        build_mirror = build_system_mirror if self.client.system == GLOAMING_SYSTEM else read_mirror
        try:
            return build_mirror(self._campaign.game, settings)
        except CommandRefusedError:
            # An undo can remove a meter that [mirror] names. The check of gloam.toml reports that.
            return MirrorConfig()

    def _request_snapshot(self) -> None:
        mirror = self.value_sync.mirror = self._build_mirror()
        self.value_sync.conflicts.clear()
        self.is_ready = False
        self._lease_timer.expect_acknowledgement(self._campaign.journal.latest_number)
        self._socket.push_frame(WorldSnapshotRequest(tuple(mirror.actor), tuple(mirror.table), time.time()))

    def _send_sync(self, view: Snapshot | Update, changed_ids: Collection[str]) -> None:
        campaign, links, actor_types = self._campaign, self.world.links, self.client.actor_types
        self.actor_sync.request_missing_actors(changed_ids)
        changed_uuids = {link.uuid for id in changed_ids if (link := links.by_character.get(id)) and link.uuid}
        uuids = sorted(links.dirty_uuids | changed_uuids)
        views = {actor_view.id: actor_view for actor_view in view.actors}
        with campaign.open_view(PUBLIC_AUDIENCE) as play:
            actors = [build_desired_state(play, self.value_sync, uuid, views, actor_types) for uuid in uuids]
        links.dirty_uuids = set()
        settings = self.value_sync.get_writable_values(SETTINGS)
        with campaign.open_view(GM) as play:
            conditions = {name: get_condition_label(play, name) for name in get_visible_conditions(play)}
        messages = list(map(self._build_message, view.log))
        self._sent_entry, (world_time, mark), now = view.entry, self._clock.pop_writes(), time.time()
        self._lease_timer.expect_acknowledgement(view.entry)
        macros: tuple[MacroRun, ...] = ()
        with suppress(StorageError):
            macros = self._macro_sync.list_runs()
        bars = self.value_sync.mirror.bars
        self._socket.push_frame(
            Sync(view, actors, conditions, settings, messages, world_time, mark, bars, now, now + LEASE_SECONDS, macros)
        )

    def _build_message(self, entry: EntryView) -> ChatCard:
        link = self.world.links.by_character.get(find_speaker_id(entry))
        return build_message(
            entry,
            # The clone that made a pulled entry has posted it, and a merge renumbers entries that have been posted.
            post=entry.number > max(self._sent_entry, self._campaign.journal.checkout_number),
            speaker=link.uuid if link else "",
            # The system's own message has the dice of its rolls, and they would be animated twice.
            include_rolls=entry.verb != self._campaign.game.foundry_profile.roll_verb,
        )
