"""The client of a campaign directory. The campaign's lock decides whether a daemon or this process runs a command."""

import os
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path
from threading import Lock

from msgspec.structs import replace

from gloaming.client import log_follower
from gloaming.client.base_client import BaseClient
from gloaming.client.daemon_connection import DaemonConnection, DaemonUnreachableError
from gloaming.engine.execution.inputs import GM
from gloaming.engine.game import Game
from gloaming.errors import CommandRefusedError, ErrorCode, GloamingError, StorageError
from gloaming.protocol.messages import EntryView, Request, Response
from gloaming.storage.backups import BackupReason, BackupStore
from gloaming.storage.locks import poll_lock_owner
from gloaming.storage.paths import SETTINGS_FILE, CampaignPaths
from gloaming.storage.progress import ProgressTracker, ignore_progress

_CORRECTION_TAGS = ("undo", "redo", "amend")


class Client(BaseClient):
    """Sends each command to the campaign's daemon if one is running, and otherwise executes it in this process.

    It holds the campaign's lock only during a call, so other processes and a daemon may use the campaign between
    calls. Calls from several threads are serialized.

    Attributes:
        paths: The campaign's paths.
        backup_error: The reason that `close` could not create a backup that was due, or None.
    """

    def __init__(
        self, paths: CampaignPaths, *, creates_backups: bool = True, track_progress: ProgressTracker = ignore_progress
    ) -> None:
        """Create a client of the campaign at `paths`.

        Without `creates_backups`, `close` never creates a backup. `track_progress` reports long operations.
        """
        self._track_progress = track_progress
        self.paths = paths
        self.backup_error: GloamingError | None = None
        self._creates_backups = creates_backups
        self._pending_backup_reason: BackupReason | None = None
        self._connection: DaemonConnection | None = None
        self._thread_lock = Lock()

    @cached_property
    def game(self) -> Game:
        """The campaign's rule set."""
        return self.paths.load_game()

    def follow_entries(self, after: int | None = None) -> Iterator[EntryView]:
        """Return an endless iterator that waits for each new entry, and yields it once, in order, with its events.

        It starts after entry number `after`, or after the entry that is the latest at this call if `after` is None.
        """
        return log_follower.follow_entries(self, self.paths, after)

    def send_request(self, request: Request) -> Response:
        """Return the response to `request`. Every retry keeps its id, so that its command is applied at most once.

        Raises:
            LockTimeoutError: If the lock owner neither responds nor releases the lock before the timeout.
        """
        with self._thread_lock:
            if self._connection:
                with suppress(DaemonUnreachableError):
                    return self._send_to_daemon(self._connection, request)
            with closing(poll_lock_owner(self.paths)) as lock_owners:
                while address := next(lock_owners):
                    with suppress(DaemonUnreachableError):
                        return self._send_to_daemon(DaemonConnection(self.paths, address), request)
                return self._handle_in_process(request)

    def close(self) -> None:
        """Close the connection to the daemon, and create any backup that became due while there was no daemon.

        The backup is deferred until now so that no response waits for it. A failure is stored in `backup_error`,
        and is not raised, because the commands were committed.
        """
        with self._thread_lock:
            if self._connection:
                self._connection.close()
            reason, self._pending_backup_reason, self._connection = self._pending_backup_reason, None, None
        if reason and self.paths.journal.exists():
            try:
                BackupStore(self.paths.journal).create_backup(reason)
            except StorageError as error:
                self.backup_error = error

    def _send_to_daemon(self, connection: DaemonConnection, request: Request) -> Response:
        """Return the response to `request`, and keep `connection` for reuse unless it fails."""
        self._connection = None
        if self._track_progress is not ignore_progress and request.command.get("type") in _CORRECTION_TAGS:
            request = replace(request, progress=True)
        response = connection.exchange_frame(request, track_progress=self._track_progress)
        self._connection = connection
        return response

    def _handle_in_process(self, request: Request) -> Response:
        """Open the campaign, whose lock the caller holds, and return the response to `request`."""
        # Calls that reach a daemon do not pay for these imports.
        from gloaming.campaign.request_handler import RequestHandler
        from gloaming.foundry.pairing import read_binding
        from gloaming.workspace.backup_schedule import BackupSchedule
        from gloaming.workspace.workspace import open_workspace

        with open_workspace(self.paths, self._track_progress, is_lazy=True) as workspace:
            campaign = workspace.campaign
            schedule = BackupSchedule(campaign, workspace.history.backups)
            is_paired = bool(read_binding(campaign.journal.metadata).world)
            response = RequestHandler(campaign, lambda: is_paired).handle_request(request, GM)
            # The outbox keeps what cannot be sent now, and the next call tries again.
            with suppress(StorageError, OSError):
                if campaign.journal.outbox.list_deliveries("notify"):
                    from gloaming.notifications.detached import start_detached_sender

                    start_detached_sender(campaign.journal, self.paths)
            if self._creates_backups and self._pending_backup_reason != "session":
                # The command is committed, so its response must be returned even if the backups cannot be read.
                with suppress(StorageError):
                    self._pending_backup_reason = schedule.get_due_reason() or self._pending_backup_reason
            return response


def connect(path: str | os.PathLike[str] = ".") -> Client:
    """Return a client of the nearest campaign in or above the directory `path`. Use it as a context manager.

    Raises:
        CommandRefusedError: With the code `no-campaign`, if `path` is not a directory within a campaign.
    """
    directory = Path(os.path.expanduser(path)).resolve()  # noqa: PTH111 (Path's own raises for a name such as ~draft)
    if not directory.is_dir():
        raise CommandRefusedError(ErrorCode.NO_CAMPAIGN, f"There is no directory {directory}.")
    if paths := CampaignPaths.find_campaign(directory):
        return Client(paths)
    raise CommandRefusedError(
        ErrorCode.NO_CAMPAIGN,
        f"There is no {SETTINGS_FILE} in or above {directory}. Start a campaign with `gloam init GAME`.",
    )
