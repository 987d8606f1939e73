"""Idempotent request handling: each request gets a response for its principal, and a retry gets the same response."""

from collections.abc import Callable
from threading import Lock
from typing import Any

import msgspec
from msgspec import Struct

from gloaming.campaign.campaign import Campaign, CommandResult
from gloaming.campaign.commands.base import HistoryVerb
from gloaming.engine.events import Event, HeadlineEvent
from gloaming.engine.execution.inputs import Principal
from gloaming.engine.text.summaries import filter_public_events, summarize_events
from gloaming.engine.verb import CommandEnvelope, Query
from gloaming.errors import CommandRefusedError, ErrorCode, GloamingError
from gloaming.protocol.messages import Done, Refused, Request, Response

#: A refused or no-op command creates no entry, so its response is cached in memory. This is the size of that cache.
MAX_CACHED_RESPONSES = 1_000

#: A retry after one of these may succeed.
_UNCACHED_ERROR_CODES = (ErrorCode.STORAGE, ErrorCode.HISTORY)


class PendingQuery(Struct, frozen=True):
    """A query that has been accepted, and has yet to be executed."""

    request_id: str
    envelope: CommandEnvelope
    principal: Principal
    #: What `selected` resolves to.
    selected: list[str] | None
    reads_journal: bool


class RequestHandler:
    """Executes requests on `campaign`.

    `is_sync_deferred` supplies `sync_later` for each response that has an entry. `before_request` is called first.
    """

    def __init__(
        self,
        campaign: Campaign,
        is_sync_deferred: Callable[[], bool] = lambda: False,
        before_request: Callable[[], None] = lambda: None,
    ) -> None:
        self.campaign = campaign
        self._before_request = before_request
        self._is_sync_deferred = is_sync_deferred
        #: The envelope hash and the response, by principal key and request id, oldest first.
        self._cached_responses: dict[tuple[str, str], tuple[int, Response]] = {}
        self._cache_lock = Lock()
        self._query_tags = {tag for tag, verb in campaign.verbs.items() if issubclass(verb, Query)}

    def handle_request(self, request: Request, principal: Principal) -> Response:
        """Execute `request` for `principal` unless it is a retry, and return the response.

        Every GloamingError, a storage error included, is returned as a `Refused` response.
        """
        envelope = _build_envelope(request)
        try:
            self._before_request()
            previous_response = self._find_previous_response(request.id, envelope, principal)
        except GloamingError as error:
            return _build_refusal(request.id, error)
        return previous_response or self._execute_request(self.campaign, request.id, envelope, principal)

    def handle_or_defer_request(self, request: Request, principal: Principal) -> Response | PendingQuery:
        """Act as `handle_request`, except that a query is returned for the caller to pass to `execute_query`."""
        campaign, tag = self.campaign, request.command.get("type")
        if not (isinstance(tag, str) and tag in self._query_tags):
            return self.handle_request(request, principal)
        envelope = _build_envelope(request)
        try:
            self._before_request()
            if previous_response := self._find_previous_response(request.id, envelope, principal):
                return previous_response
            campaign.commit_tick()
        except GloamingError as error:
            return _build_refusal(request.id, error)
        reads_journal = issubclass(campaign.verbs[tag], HistoryVerb)
        return PendingQuery(request.id, envelope, principal, campaign.selected, reads_journal)

    def execute_query(self, query: PendingQuery, replica: Campaign | None = None) -> Response:
        """Return the response to `query`. With a `replica` of the campaign, any thread may call this."""
        campaign = replica or self.campaign
        gm_selection, campaign.selected = campaign.selected, query.selected
        try:
            return self._execute_request(campaign, query.request_id, query.envelope, query.principal)
        finally:
            campaign.selected = gm_selection

    def _execute_request(
        self, campaign: Campaign, request_id: str, envelope: CommandEnvelope, principal: Principal
    ) -> Response:
        try:
            result = campaign.execute_command(envelope, principal, request_id)
        except GloamingError as error:
            response: Response = _build_refusal(request_id, error)
            is_cacheable = error.code not in _UNCACHED_ERROR_CODES
        else:
            response = self._build_result_response(request_id, envelope, principal, result)
            is_cacheable = not (result.changed or envelope.dry_run or _has_query_output(result))
        if is_cacheable:
            with self._cache_lock:
                self._cached_responses[principal.key, request_id] = _hash_envelope(envelope), response
                if len(self._cached_responses) > MAX_CACHED_RESPONSES:
                    del self._cached_responses[next(iter(self._cached_responses))]
        return response

    def _find_previous_response(
        self, request_id: str, envelope: CommandEnvelope, principal: Principal
    ) -> Response | None:
        """Return the response that `principal` got for `request_id`, or None. Refuse an id with another `envelope`."""
        if cached := self._cached_responses.get((principal.key, request_id)):
            envelope_hash, response = cached
        elif entry := self.campaign.journal.find_request_entry(principal.key, request_id):
            envelope_hash = _hash_envelope(entry.order)
            response = self._build_response(request_id, entry.number, entry.events, principal)
        else:
            return None
        if envelope_hash != _hash_envelope(envelope):
            raise CommandRefusedError(
                ErrorCode.REUSED_ID,
                f"The request id {request_id!r} was used for another command. Give each command a new id.",
            )
        return response

    def _build_result_response(
        self, request_id: str, envelope: CommandEnvelope, principal: Principal, result: CommandResult
    ) -> Done:
        play, events = result.play, result.play.events
        is_no_op = not result.changed and not _has_query_output(result)
        if is_no_op:
            events = [event for event in events if not isinstance(event, HeadlineEvent)]
        number = result.entry.number if result.entry else None
        response = self._build_response(
            request_id, number, events, principal, dry_run=envelope.dry_run, widgets=play.widgets, value=play.value
        )
        if is_no_op:
            response.story.headline = f"{response.story.headline} Nothing to do.".lstrip()
        return response

    def _build_response(
        self, request_id: str, entry_number: int | None, events: list[Event], principal: Principal, **fields: Any
    ) -> Done:
        """Return a response with the `events` and warnings that `principal` may see, and any other `fields`."""
        if not principal.secrets:
            events = filter_public_events(events)
        return Done(
            request_id,
            entry_number,
            story=summarize_events(self.campaign.game, events),
            events=events,
            warnings=list(self.campaign.warnings.values()) if principal.secrets else [],
            sync_later=bool(entry_number) and self._is_sync_deferred(),
            **fields,
        )


def _build_envelope(request: Request) -> CommandEnvelope:
    return CommandEnvelope(
        command=request.command, note=request.note, force=request.force, dice=request.dice, dry_run=request.dry_run
    )


def _build_refusal(request_id: str, error: GloamingError) -> Refused:
    return Refused(request_id, error.code, error.message, error.rule)


def _has_query_output(result: CommandResult) -> bool:
    return bool(result.play.widgets) or result.play.value is not None


def _hash_envelope(envelope: CommandEnvelope) -> int:
    return hash(msgspec.json.encode(envelope, order="sorted"))
