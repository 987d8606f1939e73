"""The paired tabs: authenticating them, assigning the lease, and handling their frames."""

import time
from collections.abc import Callable, Collection

from msgspec import Struct
from msgspec.structs import asdict, replace

from gloaming.campaign.request_handler import PendingQuery, RequestHandler
from gloaming.engine.command_line.parser import parse_line
from gloaming.engine.execution.inputs import Principal
from gloaming.engine.verb import CommandEnvelope
from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.foundry.clock_sync import ClockSync
from gloaming.foundry.conflicts import ALL_CONFLICTS, CHOICES
from gloaming.foundry.edits import apply_edit
from gloaming.foundry.interfaces import Publisher, TabSocket
from gloaming.foundry.lease import LeaseTimer
from gloaming.foundry.linking import build_proposals, handle_creation_request, handle_link_request
from gloaming.foundry.pairing import Pairing
from gloaming.foundry.sheet_sync import apply_sheet_report
from gloaming.foundry.sync_coordinator import SyncCoordinator
from gloaming.foundry.world import FoundryWorld
from gloaming.protocol import foundry_messages
from gloaming.protocol.foundry_messages import ClientInfo, PromptAnswer, SyncProgress, SyncStatus, TabFrame, TabRequest
from gloaming.protocol.messages import Done, Request, Response, Snapshot, Update
from gloaming.storage.tokens import Grant, TokenStore


class Tab(Struct, eq=False):
    """An authenticated browser tab of a Foundry GM."""

    socket: TabSocket
    grant_id: str
    client: ClientInfo
    principal: Principal
    sent_status: SyncStatus | None = None


class FoundryGateway:
    """The daemon's side of the Foundry protocol.

    Args:
        request_handler: Executes the tabs' commands in its campaign.
        publisher: The source of the views that the lease holder is sent.
        tokens: The campaign's tokens.
        limit_rate: Counts one request of a principal, and raises CommandRefusedError past its limit.
    """

    def __init__(
        self,
        request_handler: RequestHandler,
        publisher: Publisher,
        tokens: TokenStore,
        limit_rate: Callable[[Principal], None],
    ) -> None:
        self._request_handler = request_handler
        self._publisher = publisher
        self._tokens = tokens
        self._limit_rate = limit_rate
        self._campaign = request_handler.campaign
        self._pairing = Pairing(self._campaign.journal)
        self._world = FoundryWorld(self._campaign)
        self._clock = ClockSync(self._world)
        #: Oldest first. The first holds the lease.
        self._tabs: list[Tab] = []
        #: The sync with the lease holder, if there is one.
        self._sync: SyncCoordinator | None = None
        self._selected_uuids: tuple[str, ...] = ()
        self._lease_timer = LeaseTimer(self._disconnect_stalled_holder)
        #: The user whose tab last lost the lease by not responding, until they connect again.
        self._stalled_user = ""

    def is_sync_deferred(self) -> bool:
        """Return whether a world is paired and none of its tabs is connected."""
        return bool(self._pairing.binding.world) and not self._tabs

    def authenticate_tab(self, socket: TabSocket, grant: Grant, client: ClientInfo | None) -> Tab:
        """Return the tab connected on `socket`, whose hello had the token of `grant` and described `client`.

        Raises:
            CommandRefusedError: If `client` is missing, is not a GM, or is not in the token's world and origin.
        """
        if client is None or not client.user.gm:
            raise CommandRefusedError(
                ErrorCode.NO_WORLD, "A Foundry token works only from a GM's tab, whose hello names its world."
            )
        grant_ids = self._list_grant_ids()
        for tab in [tab for tab in reversed(self._tabs) if tab.grant_id not in grant_ids]:
            self._disconnect_tab(tab)
        self._pairing.bind_token(grant.id, grant_ids, socket.origin, client.world)
        return Tab(socket, grant.id, client, self._world.build_principal(client.user, secrets=True))

    def attach_tab(self, tab: Tab) -> None:
        """Add `tab`, and give it the lease if it is the only one."""
        self._tabs.append(tab)
        if tab.client.user.name == self._stalled_user:
            self._stalled_user = ""
        if len(self._tabs) == 1:
            self._assign_lease()
        self._send_status()

    def detach_tab(self, tab: Tab) -> None:
        """Remove `tab` if it is attached. If it held the lease, the oldest remaining tab gets that."""
        if tab in self._tabs:
            held_lease = tab is self._tabs[0]
            self._tabs.remove(tab)
            if held_lease:
                self._assign_lease()
            self._send_status()

    def restart_incomplete_sync(self) -> None:
        """Make the lease holder reconnect and send a new world snapshot, unless its last one was applied."""
        if self._sync and not self._sync.is_ready:
            self._tabs[0].socket.abort_connection()

    def inspect_sync(self, *, probe: bool) -> SyncStatus:
        """Return the state of the sync, for `gloam doctor`. A binding counts only while one of its tokens does.

        With `probe`, an idle lease holder is first sent a sync, so that one that has stalled loses the lease.
        """
        if probe and self._sync and not self._lease_timer.is_waiting:
            self._publisher.request_update()
            self._publisher.publish_update()
        grant_ids, latest_entry = self._list_grant_ids(), self._campaign.journal.latest_number
        progress = SyncProgress(
            latest_entry, self._pairing.binding.posted, self._lease_timer.is_waiting, self._stalled_user
        )
        status = replace(self._build_status(), paired=bool(grant_ids), progress=progress)
        return status if self._pairing.is_bound(grant_ids) else replace(status, origin="", world="")

    def handle_frame(self, tab: Tab, frame: TabFrame) -> Response | PendingQuery | None:
        """Handle `frame` from `tab`, and return the response if its type has one, or the query that it asks for.

        Raises:
            GloamingError: If `tab` may not send `frame`, or the change that it reports cannot be made.
        """
        if tab not in self._tabs:
            raise CommandRefusedError(ErrorCode.NO_LEASE, "This tab has been disconnected.")
        match frame:
            case foundry_messages.TabRequest():
                return self._handle_request(tab, frame)
            case foundry_messages.SelectionChange():
                self._selected_uuids = frame.selected
                self._campaign.selected = self._world.list_character_ids(frame.selected)
                return None
            case foundry_messages.PublicSnapshotRequest():
                self._publisher.publish_update()
                return Done(frame.id, value=self._publisher.build_snapshot("table"))
        assert self._sync
        try:
            return self._handle_sync_frame(tab, self._sync, frame)
        finally:
            # The sync precedes the response, so that the tab never reverts an edit that was accepted.
            if not isinstance(frame, foundry_messages.SyncAcknowledgement | foundry_messages.WorldSnapshot):
                self._publisher.request_update()
                self._publisher.publish_update()
                self._campaign.selected = self._world.list_character_ids(self._selected_uuids)
            self._send_status()

    def _handle_sync_frame(self, tab: Tab, sync: SyncCoordinator, frame: TabFrame) -> Response | None:
        match frame:
            case foundry_messages.ProposalRequest():
                return Done(frame.id, value=build_proposals(sync, frame.candidates))
            case foundry_messages.LinkRequest():
                return handle_link_request(
                    sync, frame, lambda envelope: self._execute_command(frame.id, envelope, tab.principal)
                )
            case foundry_messages.ActorCreationRequest():
                return handle_creation_request(sync, frame)
            case foundry_messages.PromptAnswer():
                return self._handle_answer(tab, sync, frame)
            case _ if tab is not self._tabs[0]:
                raise CommandRefusedError(
                    ErrorCode.NO_LEASE, "Another tab holds the lease, and reports for this world."
                )
            case foundry_messages.WorldSnapshot():
                sync.apply_snapshot(frame)
            case foundry_messages.SyncAcknowledgement():
                sync.apply_acknowledgement(frame)
            case foundry_messages.ActorDelta() if sync.is_ready:
                sync.actor_sync.apply_delta(frame)
            case foundry_messages.ClockReport() if sync.is_ready:
                self._clock.apply_report(frame)
            case foundry_messages.SheetReport():
                return Done(frame.id, warnings=apply_sheet_report(self._world, frame))
            case foundry_messages.ActorEdit():
                # An edit that precedes the snapshot is resent from a lost connection, and may have been applied.
                if sync.is_ready:
                    apply_edit(sync.value_sync, frame, tab.client.user)
                return Done(frame.id)
        return None

    def _handle_request(self, tab: Tab, request: TabRequest) -> Response | PendingQuery:
        campaign = self._campaign
        principal = self._world.build_principal(request.user, secrets=False) if request.user else tab.principal
        self._limit_rate(principal)
        is_expired = request.expires_at is not None and time.time() > request.expires_at
        if is_expired and not campaign.journal.find_request_entry(principal.key, request.id):
            raise CommandRefusedError(
                ErrorCode.EXPIRED, "The request reached Gloaming too late, and was not applied. Try again."
            )
        envelope = request.order or parse_line(campaign.verbs, request.line)
        gm_selection, campaign.selected = campaign.selected, self._world.list_character_ids(request.selected)
        try:
            return self._request_handler.handle_or_defer_request(Request(id=request.id, **asdict(envelope)), principal)
        finally:
            campaign.selected = gm_selection

    def _execute_command(self, request_id: str, envelope: CommandEnvelope, principal: Principal) -> Response:
        return self._request_handler.handle_request(Request(id=request_id, **asdict(envelope)), principal)

    def _handle_answer(self, tab: Tab, sync: SyncCoordinator, answer: PromptAnswer) -> Done:
        if answer.question.startswith(ALL_CONFLICTS) and answer.choice in CHOICES:
            take_foundry = answer.choice == "foundry"
            reasons = sync.value_sync.resolve_conflicts(answer.question, tab.principal, take_foundry=take_foundry)
            return Done(answer.id, warnings=reasons)
        question = self._clock.get_question()
        if not (question and question.id == answer.question and answer.choice in question.choices):
            raise CommandRefusedError(ErrorCode.UNKNOWN, "That question is already answered, or has no such choice.")
        self._clock.apply_choice(answer.choice, tab.principal)
        return Done(answer.id)

    def _list_grant_ids(self) -> list[str]:
        return [grant.id for grant in self._tokens.list_grants() if grant.role == "foundry"]

    def _disconnect_stalled_holder(self) -> None:
        """Close the holder's connection, so that nothing which it sends when it resumes can apply."""
        self._stalled_user = self._tabs[0].client.user.name
        self._disconnect_tab(self._tabs[0])

    def _disconnect_tab(self, tab: Tab) -> None:
        tab.socket.abort_connection()
        self.detach_tab(tab)

    def _assign_lease(self) -> None:
        self._clock.discard_jump()
        self._lease_timer.cancel_timeouts()
        if self._tabs:
            tab = self._tabs[0]
            self._sync = SyncCoordinator(
                tab.socket, tab.client, self._publisher, self._pairing, self._clock, self._lease_timer
            )
            self._publisher.update_listener = self._handle_update
            self._campaign.selected = self._campaign.selected or []
        else:
            self._sync = self._publisher.update_listener = self._campaign.selected = None
            self._selected_uuids = ()

    def _handle_update(self, update: Snapshot | Update, changed_ids: Collection[str]) -> None:
        assert self._sync
        self._sync.handle_update(update, changed_ids)
        self._send_status()

    def _build_status(self) -> SyncStatus:
        binding, sync, tabs = self._pairing.binding, self._sync, self._tabs
        questions = (self._clock.get_question(), *(sync.value_sync.list_questions() if sync else ()))
        return SyncStatus(
            paired=True,
            origin=binding.origin,
            world=binding.world,
            tabs=tuple(tab.client.user.name for tab in tabs),
            lease=False,
            paths=tuple(sync.value_sync.mirror.actor if sync else ()),
            problems=tuple(sync.problems if sync else ()),
            questions=tuple(filter(None, questions)),
            versions=tuple(tab.client.version for tab in tabs),
            system=tabs[0].client.system if tabs else "",
            system_versions=tuple(tab.client.system_version for tab in tabs),
            conflict_count=sync.value_sync.count_conflicts() if sync else 0,
        )

    def _send_status(self) -> None:
        """Send each tab the status, if that differs from the last one that it was sent."""
        status = self._build_status()
        for tab in self._tabs:
            if (tab_status := replace(status, lease=tab is self._tabs[0])) != tab.sent_status:
                tab.sent_status = tab_status
                tab.socket.push_frame(tab_status)
