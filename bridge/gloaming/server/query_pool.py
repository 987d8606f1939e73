"""Running queries in worker threads, each on a replica of the campaign, so that no command waits for one."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import nullcontext, suppress

import msgspec
from msgspec.structs import replace

from gloaming.campaign.replica import Replica
from gloaming.campaign.request_handler import PendingQuery, RequestHandler
from gloaming.engine import limits
from gloaming.engine.execution.inputs import GM
from gloaming.errors import ErrorCode, StorageError
from gloaming.protocol.messages import Done, Refused, Response

#: The queries that run at once for GMs, and again for players. Each takes a share of the interpreter's time.
_MAX_RUNNING_QUERIES = 2
#: For `sys.setswitchinterval`: how long a query may block the event loop, which runs about ten times for a command.
SWITCH_INTERVAL_SECONDS = 0.0001


class QueryPool:
    """Runs the queries that `request_handler` has deferred."""

    def __init__(self, request_handler: RequestHandler) -> None:
        self._request_handler = request_handler
        self._idle_replicas: list[Replica] = []
        #: By `Principal.gm`, so that no GM waits for a player's query.
        self._semaphores = {is_gm: asyncio.Semaphore(_MAX_RUNNING_QUERIES) for is_gm in (False, True)}
        self._principal_locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._unanswered_counts: Counter[str] = Counter()

    async def run_query(self, query: PendingQuery, is_disconnected: Callable[[], bool]) -> bytes | None:
        """Return the encoded response to `query`, which sees every command that was answered before this call.

        The queries of one principal run in order, so that none occupies every replica. Those of the CLI's token come
        from unrelated programs, and do not wait for each other. If `is_disconnected` returns True when the query is due
        to start, the result is None. A thread cannot be cancelled, so the caller must await the result.
        """
        principal = query.principal
        if not principal.gm and self._unanswered_counts[principal.key] >= limits.PLAYER_QUERIES:
            message = f"A player may have {limits.PLAYER_QUERIES} unanswered queries. Wait, and try again."
            return msgspec.json.encode(Refused(query.request_id, ErrorCode.TOO_FAST, message))
        principal_lock = nullcontext() if principal is GM else self._principal_locks[principal.key]
        self._unanswered_counts[principal.key] += 1
        try:
            async with principal_lock, self._semaphores[principal.gm]:
                if is_disconnected():
                    return None
                with suppress(StorageError):
                    return await self._run_on_replica(query)
        finally:
            self._unanswered_counts[principal.key] -= 1
        # Only the campaign's own connection can read a deleted journal, or record that the journal is corrupt.
        return msgspec.json.encode(self._request_handler.execute_query(query))

    async def _run_on_replica(self, query: PendingQuery) -> bytes:
        """Return the encoded response to `query`. Raise StorageError if a replica cannot read the journal."""
        handler = self._request_handler
        journal = handler.campaign.journal.open_reader() if query.reads_journal else None
        replica = self._idle_replicas.pop() if self._idle_replicas else Replica(handler.campaign)
        replica.capture_source(journal)
        try:
            return await asyncio.to_thread(self._execute_query, replica, query)
        finally:
            self._idle_replicas.append(replica)

    def _execute_query(self, replica: Replica, query: PendingQuery) -> bytes:
        with replica.open_capture():
            response: Response = self._request_handler.execute_query(query, replica)
        if isinstance(response, Refused) and response.code == ErrorCode.STORAGE:
            raise StorageError(response.message)
        if isinstance(response, Done):
            response = replace(response, value=_encode_list_items(response.value))
        return msgspec.json.encode(response)


def _encode_list_items(value: object) -> object:
    """Return `value` with the items of its lists encoded. One call for all of them would block the event loop."""
    if isinstance(value, dict):
        return {key: _encode_list_items(child) for key, child in value.items()}
    return [msgspec.Raw(msgspec.json.encode(item)) for item in value] if isinstance(value, list) else value
