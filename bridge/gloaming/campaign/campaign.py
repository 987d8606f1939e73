"""The execution path of every command: decode, authorize, apply, commit, publish."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from random import Random, SystemRandom

from msgspec import Struct

from gloaming.campaign.commands.base import HistoryVerb
from gloaming.campaign.deliveries import build_deliveries
from gloaming.campaign.history.corrections import Correction
from gloaming.campaign.input_providers import LiveInputProvider
from gloaming.campaign.pending_time import load_pending_seconds, save_pending_seconds
from gloaming.engine.execution.changes import Entities, compute_changes
from gloaming.engine.execution.inputs import CLOCK_PRINCIPAL, WALL_CLOCK_PRINCIPAL, Principal
from gloaming.engine.execution.pipeline import apply_live_command, authorize_command, sync_external_clock
from gloaming.engine.game import Game
from gloaming.engine.play import Play
from gloaming.engine.rows import list_subject_ids
from gloaming.engine.state import State
from gloaming.engine.time.wall_clock import is_clock_reset_due
from gloaming.engine.verb import CommandEnvelope, Query, Verb, decode_verb
from gloaming.errors import CommandRefusedError, HistoryError, StorageError
from gloaming.storage.journal.changes import list_changed_subject_ids
from gloaming.storage.journal.entries import EditSource, Entry
from gloaming.storage.journal.journal import Journal
from gloaming.storage.journal.outbox import Delivery
from gloaming.storage.journal.record_graph import RecordGraph
from gloaming.storage.journal.records import Record
from gloaming.storage.journal.snapshots import update_snapshots
from gloaming.storage.progress import ProgressTracker, ignore_progress

_TICK_ENVELOPE = CommandEnvelope(command={"type": "tick"})


class Commit(Struct, frozen=True):
    """A stored change of the state: one new entry, or the move to another record by a pull, a merge or a restore."""

    #: Each changed entity by id, before and after. None means that the entity did not exist.
    old: Entities
    new: Entities
    #: The new entry and its record, or None after a move, which may have replaced any entries.
    entry: Entry | None = None
    record: Record | None = None
    #: What `entry` changed in earlier entries, if it is a correction.
    correction: Correction | None = None
    #: The notifications and macros that `entry` added to the outbox.
    deliveries: Sequence[Delivery] = ()

    def list_subject_ids(self) -> list[str]:
        """Return the id of each changed entity, or for a game object its owner's id."""
        if self.entry:
            return list_changed_subject_ids(self.entry.changes)
        return list_subject_ids((*self.old.values(), *self.new.values()))


class CommandResult(Struct):
    """The result of a command that was not refused."""

    #: The finished unit of work, with the command's events, widgets and value.
    play: Play
    #: Whether the command changed the state or, in a dry run, would have changed it.
    changed: bool = False
    #: The committed entry, or None if nothing was committed.
    entry: Entry | None = None


class Campaign:
    """The current state of one game, with the journal that stores every change to it."""

    def __init__(
        self,
        game: Game,
        verbs: Mapping[str, type[Verb]],
        journal: Journal | None = None,
        dice: Random | None = None,
        state: State | None = None,
    ) -> None:
        """Load a campaign of `game`.

        Args:
            game: The rule set.
            verbs: The command types that it accepts, by tag.
            journal: Stores the entries. The default is a new in-memory journal.
            dice: The generator for rolls. The default is the operating system's.
            state: The initial state. The default is the state after the journal's latest entry.

        Raises:
            StorageError: If the journal cannot be read.
        """
        self.game = game
        self.journal = journal or Journal(None, game)
        self.state = state or State(self.journal.load_entities(), is_persistent=self.journal.path is not None)
        self.verbs = verbs
        self.dice = dice or SystemRandom()
        #: Each is called after every commit, and must not raise.
        self.listeners: list[Callable[[Commit], None]] = []
        #: Raises HistoryError if a principal may not change the state with a verb. A workspace replaces it.
        self.validate_write: Callable[[Principal, Verb], None] = lambda principal, verb: None
        #: Active warnings for the GM, keyed by the file or component that they concern.
        self.warnings: dict[str, str] = {}
        #: The game second that an external clock has reached, or None. The next entry advances the game time to it.
        self.clock: int | None = None
        self._load_clock()
        #: The actor ids of the current selection, which `selected` resolves to. None if no client provides one.
        self.selected: list[str] | None = None
        #: Reports the progress of a long correction.
        self.track_progress: ProgressTracker = ignore_progress

    @cached_property
    def _dry_run_dice(self) -> Random:
        """A separate generator, so that a dry run neither reveals nor consumes the values of `dice`."""
        return SystemRandom() if isinstance(self.dice, SystemRandom) else Random(0)

    def execute_command(
        self, envelope: CommandEnvelope, principal: Principal, request_id: str = "", sources: Sequence[EditSource] = ()
    ) -> CommandResult:
        """Execute the command in `envelope` atomically for `principal`, and return its result.

        If it changes the state, it is committed as an entry that stores `request_id` and the hand edits `sources`,
        and the listeners are called.

        Raises:
            CommandRefusedError: If the command is invalid or forbidden. It has changed nothing.
            StorageError: If the journal cannot be read or written. The command has changed nothing.
        """
        verb = decode_verb(self.verbs, envelope.command)
        if principal is not CLOCK_PRINCIPAL and principal is not WALL_CLOCK_PRINCIPAL:
            self.commit_tick()
        input_provider = self._create_input_provider(is_read_only=envelope.dry_run or isinstance(verb, Query))
        play = Play(self.game, self.state, principal, input_provider)
        try:
            correction, pending_seconds = None, 0
            if isinstance(verb, HistoryVerb):
                authorize_command(play, envelope, verb)
                pending_seconds = self.get_pending_seconds()
                correction = verb.execute_command(self, play, envelope)
                changes = compute_changes(play.original_entities, self.state.entities) if correction else {}
            else:
                changes = apply_live_command(play, envelope, verb)
            is_changed = bool(changes or correction or play.is_commit_required) and not isinstance(verb, Query)
            if is_changed:
                self.validate_write(principal, verb)
            if not is_changed or envelope.dry_run:
                return CommandResult(play, is_changed)
            corrects, revisions = (correction.previous_inputs, correction.revisions) if correction else ({}, None)
            entry = Entry(
                self.journal.latest_number + 1,
                envelope,
                principal,
                play.inputs,
                play.events,
                changes,
                request_id,
                corrects=corrects,
                removed_at=play.removed_at,
                sources=tuple(sources),
            )
            if play.inputs.clock != input_provider.clock and not correction and self.get_epoch() is None:
                # The limit on firings stopped the catch-up early.
                pending_seconds = (input_provider.clock or 0) - (play.inputs.clock or 0)
            deliveries = build_deliveries(play, entry) if play.triggers.firings else ()
            old = dict(zip(changes, map(play.original_entities.get, changes), strict=True))
            new = dict(zip(changes, map(self.state.entities.get, changes), strict=True))
            record = self.journal.append_entry(entry, new, revisions, deliveries)
            play.mark_committed()
        except CommandRefusedError:
            # The refusal may be due to a state that is out of date.
            if not isinstance(verb, Query):
                self.validate_write(principal, verb)
            raise
        finally:
            play.roll_back()
        # A correction does not synchronize with the external clock, so the pending time is rebased on its result.
        self.clock = self.state.table.now + pending_seconds if pending_seconds else None
        self._publish_commit(Commit(old, new, entry, record, correction, deliveries))
        return CommandResult(play, True, entry)

    def check_out_head(self, graph: RecordGraph, head: str, track_progress: ProgressTracker = ignore_progress) -> None:
        """Move the journal and the state to the record `head` of `graph`, and call the listeners.

        Raises:
            InvalidRecordError: If a record cannot be applied. Nothing is changed.
            StorageError: If the journal cannot be written. Nothing is changed.
        """
        from gloaming.storage.journal.checkout import check_out_head  # Deferred: few commands follow a pull.

        # The previous entities are compared with the new ones, so none may be left to load lazily.
        self.state.entities = dict(self.state.entities)
        entities = check_out_head(self.journal, graph, head, track_progress)
        new = {id: entity for id, entity in entities.items() if entity != self.state.entities.get(id)}
        old = {id: self.state.put_entity(id, entity) for id, entity in new.items()}
        self._load_clock()
        self._publish_commit(Commit(old, new))

    @contextmanager
    def open_view(self, principal: Principal) -> Iterator[Play]:
        """Yield a Play for `principal` at the external clock's time, for building views. Its writes are rolled back."""
        play = Play(self.game, self.state, principal, self._create_input_provider(is_read_only=True))
        try:
            sync_external_clock(play, is_live=True)
            yield play
        finally:
            play.roll_back()

    def commit_tick(self) -> Entry | None:
        """Commit the events that the external clock has triggered, and return the last entry, or None if none.

        It takes several entries if there are more firings of triggers than one may hold.

        Raises:
            StorageError: If the journal cannot be written.
        """
        if (end := self._read_external_clock()) is None:
            return None
        entry = None
        while (result := self._execute_tick()) and result.entry:
            entry = result.entry
            if entry.inputs.clock is None or entry.inputs.clock >= end:
                break
            if pending_seconds := self.get_pending_seconds():
                save_pending_seconds(self.journal, pending_seconds)
        return entry

    def _execute_tick(self) -> CommandResult | None:
        if (wall_time := self._read_wall_clock()) is not None:
            envelope, principal = _TICK_ENVELOPE, WALL_CLOCK_PRINCIPAL
            if is_clock_reset_due(self.state.table, wall_time):
                envelope = CommandEnvelope(command={"type": "reset-clock"})
        elif self._read_external_clock() is not None:
            envelope, principal = _TICK_ENVELOPE, CLOCK_PRINCIPAL
        else:
            return None
        # Queries and views catch up with the clock by themselves, so they work while nothing can be committed.
        with suppress(HistoryError):
            return self.execute_command(envelope, principal)
        return None

    def get_pending_seconds(self) -> int:
        """Return the seconds by which the external clock is ahead of the stored game time."""
        return 0 if self.clock is None else max(self.clock - self.state.table.now, 0)

    def set_pending_seconds(self, seconds: int) -> None:
        """Durably set the external clock `seconds` ahead of the stored game time. The next entry advances to it.

        Raises:
            StorageError: If the journal cannot be written.
        """
        if seconds != self.get_pending_seconds():
            save_pending_seconds(self.journal, seconds)
            self.clock = self.state.table.now + seconds if seconds else None

    def get_epoch(self) -> int | None:
        """Return the Unix time of game second 0, or None if the campaign is in memory or not on the wall clock."""
        return self.state.table.epoch if self.state.is_persistent else None

    def run_maintenance(self) -> None:
        """Update the journal's indexes and snapshots and checkpoint its log, if due. Call this after a response."""
        # The entries contain all data, so a failure loses nothing, and the next call retries.
        with suppress(StorageError):
            if self.journal.is_maintenance_due():
                self.journal.run_maintenance()
            update_snapshots(self.journal, self.state)

    def _publish_commit(self, commit: Commit) -> None:
        for listener in self.listeners:
            listener(commit)

    def _load_clock(self) -> None:
        pending_seconds = load_pending_seconds(self.journal) if self.state.is_persistent else 0
        self.clock = self.state.table.now + pending_seconds if pending_seconds else None

    def _create_input_provider(self, *, is_read_only: bool) -> LiveInputProvider:
        dice = self._dry_run_dice if is_read_only else self.dice
        return LiveInputProvider(dice, self._read_external_clock(), self.selected, self.journal)

    def _read_wall_clock(self) -> int | None:
        return None if (epoch := self.get_epoch()) is None else int(time.time()) - epoch

    def _read_external_clock(self) -> int | None:
        if (wall_time := self._read_wall_clock()) is not None:
            return self.state.table.now if is_clock_reset_due(self.state.table, wall_time) else wall_time
        # A value that only echoes the game time is not recorded: it would prevent undo from reverting that time.
        return self.clock if self.clock is not None and self.clock > self.state.table.now else None
