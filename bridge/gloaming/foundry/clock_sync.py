"""World time, which crosses only as an absolute value: Foundry's drives our clock, and our own moves go back."""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct

from gloaming.campaign.campaign import Campaign, Commit
from gloaming.engine.events import StacksChangedEvent
from gloaming.engine.execution.inputs import GM, Principal
from gloaming.engine.play import Play
from gloaming.engine.time.calendar import format_game_time
from gloaming.engine.time.durations import DAY, format_duration
from gloaming.engine.triggers.firing import build_firing_limit_error
from gloaming.engine.values import format_list
from gloaming.foundry.calendaria import convert_hour_to_second, is_short_advance
from gloaming.foundry.world import FOUNDRY_PRINCIPAL, FoundryWorld
from gloaming.protocol.foundry_messages import ClockReport, Prompt

_PLAY = {"play": "Play it through"}
_OTHERWISE = {"date": "Only change the date", "back": "Put Foundry's clock back"}
_CHECKPOINT_KEY = "foundry.clock"


class _Checkpoint(Struct, frozen=True):
    """The last report of the world's clock. It separates the world's own moves from ours when both have moved."""

    mark: int
    #: The world time up to which the campaign has accounted for the world's moves.
    time: int
    #: Whether the campaign was on the wall clock, and so ignored the report.
    is_ignored: bool = False


class ClockSync:
    def __init__(self, world: FoundryWorld) -> None:
        self.world = world
        self.campaign: Campaign = world.campaign
        #: The seconds by which world time is ahead of game time while the GM has yet to accept or reject them.
        self._jump_seconds = 0
        self._is_write_due = False
        self._sun_hours: tuple[float, float] | None = None
        self._checkpoint = self.campaign.journal.metadata.get_value(_CHECKPOINT_KEY, _Checkpoint)
        #: The game time after the latest entry or report. An entry that changes it has moved the clock by itself.
        self._known_time = self.game_time
        self._question: Prompt | None = None
        self.campaign.listeners.append(self._handle_commit)

    @property
    def stored_time(self) -> int:
        return self.campaign.state.table.now

    @property
    def game_time(self) -> int:
        return self.stored_time + self.campaign.get_pending_seconds()

    @property
    def follows_world(self) -> bool:
        """True unless the campaign uses the wall clock, on which Foundry's time is neither read nor written."""
        return self.campaign.get_epoch() is None

    @property
    def needs_date(self) -> bool:
        """Whether the campaign has left the wall clock, and must take Foundry's date before it writes a time."""
        return self.follows_world and self._checkpoint is not None and self._checkpoint.is_ignored

    def pop_writes(self) -> tuple[int | None, int | None]:
        """Return the world time to set, if any, and the mark to leave in the world. A time is returned only once."""
        is_due, self._is_write_due = self._is_write_due, False
        if not self.follows_world or self.needs_date:
            return None, None
        return self.game_time + self._jump_seconds if is_due else None, self.stored_time

    def get_question(self) -> Prompt | None:
        """Return the prompt about a jump of world time, if one waits for the GM."""
        if not (self._jump_seconds and self.follows_world):
            return None
        if self._question is None:
            self._question = self._build_question()
        return self._question

    def discard_jump(self) -> None:
        """Forget an unanswered jump. The world still holds it, so the next census finds it again."""
        self._set_jump(0)

    def adopt_date(self, clock: ClockReport) -> None:
        """Take the time in `clock` as the campaign's date, and fire nothing on the way."""
        if self.follows_world:
            self._sun_hours = clock.sun
            self._change_date(FOUNDRY_PRINCIPAL, clock.time)
        else:
            self._advance_time(0, _Checkpoint(0, 0, is_ignored=True))

    def apply_report(self, clock: ClockReport, *, is_snapshot: bool = False) -> None:
        """Follow the world time in `clock`, or hold a large or lethal move for the GM.

        Raises:
            StorageError: If the journal cannot be written.
        """
        if not self.follows_world or self.needs_date:
            self.adopt_date(clock)
            return
        mark = self.stored_time if clock.mark is None else clock.mark
        seconds = self._measure_world_move(clock.time, mark, is_snapshot=is_snapshot)
        accounted_time = clock.time - seconds
        if self._uses_calendaria() and is_short_advance(accounted_time, clock.time, self._sun_hours or ()):
            seconds += 1
        self._sun_hours = clock.sun
        is_unanswered = 0 < self._jump_seconds <= seconds
        needs_answer = is_unanswered or abs(seconds) > DAY or (seconds > 0 and bool(self._list_deaths(seconds)))
        self._set_jump(seconds if needs_answer else 0)
        elapsed_seconds = 0 if needs_answer else max(seconds, 0)
        # After a small rewind the game waits for the world to catch up, but only until the next census.
        if clock.time != self.game_time + (max(seconds, 0) if is_snapshot and not needs_answer else seconds):
            self._is_write_due = True
        self._advance_time(elapsed_seconds, _Checkpoint(mark, accounted_time + elapsed_seconds))

    def apply_choice(self, choice: str, principal: Principal) -> None:
        """Settle the unanswered jump by `choice`, one of its question's, as `principal`.

        Raises:
            CommandRefusedError: If the jump is past the limit of the clock.
            StorageError: If the journal cannot be written.
        """
        world_time = self.game_time + self._jump_seconds
        if choice == "play":
            # A jump past the limit is refused here, before it is stored.
            with self._preview_time(self._jump_seconds) as play:
                if play.now < world_time and self._jump_seconds > DAY:
                    raise build_firing_limit_error()
            self._advance_time(self._jump_seconds, _Checkpoint(self.stored_time, world_time))
        elif choice == "date":
            self._change_date(principal, world_time)
        else:
            self._is_write_due = True
        self._set_jump(0)

    def _measure_world_move(self, world_time: int, mark: int, *, is_snapshot: bool) -> int:
        """Return how far the world's clock has moved by itself, given the `mark` that it was last left."""
        checkpoint, lead_seconds = self._checkpoint or _Checkpoint(mark, mark), world_time - self.game_time
        # Commands given while disconnected may have brought the stored time back to the mark.
        is_mark_old = is_snapshot and mark == checkpoint.mark and lead_seconds != 0
        if mark == self.stored_time and not is_mark_old:
            return lead_seconds
        # The world has not received the campaign's latest time.
        if checkpoint.mark <= mark <= max(checkpoint.mark, checkpoint.time):
            return world_time - checkpoint.time
        # One side was restored from a backup. The campaign's time stands, unless the world has run on past it.
        return max(lead_seconds, 0) if mark < self.stored_time else 0

    def _advance_time(self, seconds: int, checkpoint: _Checkpoint) -> None:
        campaign, previous_clock = self.campaign, self.campaign.clock
        if seconds or checkpoint != self._checkpoint:
            try:
                with campaign.journal.open_transaction():
                    campaign.journal.metadata.set_value(_CHECKPOINT_KEY, checkpoint)
                    campaign.set_pending_seconds(campaign.get_pending_seconds() + seconds)
            except BaseException:
                campaign.clock = previous_clock
                raise
        self._checkpoint, self._known_time = checkpoint, self.game_time
        campaign.commit_tick()
        if seconds or not self._jump_seconds:
            self._adopt_sun_hours()

    def _change_date(self, principal: Principal, world_time: int) -> None:
        self.world.execute_verb(principal, "foundry-date", time=world_time)
        self._set_jump(0)
        self._is_write_due = False
        self.campaign.set_pending_seconds(world_time - self.stored_time)
        self._advance_time(0, _Checkpoint(self.stored_time, world_time))

    def _set_jump(self, seconds: int) -> None:
        self._jump_seconds, self._question = seconds, None

    def _build_question(self) -> Prompt:
        seconds = self._jump_seconds
        text = f"Foundry's clock went {'forward' if seconds > 0 else 'back'} {format_duration(abs(seconds))}"
        if 0 < seconds <= DAY and (names := self._list_deaths(seconds)):
            text += f", in which {format_list(names)} would die"
        with self.campaign.open_view(GM) as play:
            times = (
                f"Gloaming: {format_game_time(play, play.now)}",
                f"Foundry: {format_game_time(play, play.now + seconds)}",
            )
        return Prompt("time", f"{text}.", _PLAY | _OTHERWISE if seconds > 0 else _OTHERWISE, times)

    def _list_deaths(self, seconds: int) -> list[str]:
        with self._preview_time(seconds) as play:
            deaths = (
                event
                for event in play.events
                if isinstance(event, StacksChangedEvent) and event.field in play.game.fatal_conditions
            )
            return [event.name for event in deaths if event.after and not play.get_actor(event.subject).npc]

    @contextmanager
    def _preview_time(self, seconds: int) -> Iterator[Play]:
        previous_clock, self.campaign.clock = self.campaign.clock, self.game_time + seconds
        try:
            with self.campaign.open_view(GM) as play:
                yield play
        finally:
            self.campaign.clock = previous_clock

    def _uses_calendaria(self) -> bool:
        return self.campaign.state.settings.sun == "calendaria"

    def _adopt_sun_hours(self) -> None:
        if self._sun_hours and self._uses_calendaria():
            sunrise, sunset = map(convert_hour_to_second, self._sun_hours)
            if sunrise != sunset and self.campaign.state.table.sun_hours != (sunrise, sunset):
                self.world.execute_verb(FOUNDRY_PRINCIPAL, "foundry-sun", hours=[sunrise, sunset])

    def _handle_commit(self, commit: Commit) -> None:
        self._question = None
        if self.game_time != self._known_time:
            self._known_time, self._is_write_due = self.game_time, True
