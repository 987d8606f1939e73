"""Advancing the game clock. Timers, sun events and triggers fire in time order, and idle periods are skipped."""

from msgspec.structs import replace

from gloaming.engine import limits
from gloaming.engine.play import Play
from gloaming.engine.rows import Actor, Entity, TableState
from gloaming.engine.rulebook import CLOCK, TRIGGER
from gloaming.engine.time.calendar import format_game_time
from gloaming.engine.time.durations import DAY, format_duration
from gloaming.engine.time.sun import apply_sun_event, get_next_sun_event
from gloaming.engine.time.timer_queue import fire_timers, get_period, round_up_to_period
from gloaming.engine.triggers.firing import (
    build_firing_limit_error,
    fire_triggers,
    has_used_half_of_limits,
)
from gloaming.engine.triggers.index import get_trigger_index
from gloaming.engine.triggers.occurrences import record_occurrence
from gloaming.errors import CommandRefusedError, ErrorCode

#: A jump up to this long is simulated without first estimating its number of firings.
_UNCHECKED_JUMP_SECONDS = DAY


def does_rest_move_clock(play: Play) -> bool:
    """Return False if a whole rest takes effect at once: on the wall clock, where it has elapsed, and in a trigger."""
    return play.settings.clock == "game" and not play.is_firing


def advance_clock_for_rest(play: Play, duration: int) -> None:
    """Advance the clock by the `duration` of a rest, in seconds, if `does_rest_move_clock`.

    Triggers may change or remove actors in that time, so pass those that rest to `Play.reload_actors` afterwards.
    """
    if does_rest_move_clock(play):
        advance_clock(play, duration)


def advance_clock(play: Play, duration: int) -> None:
    """Advance the clock by `duration` seconds, fire everything that is due, and emit the change of time."""
    before = format_game_time(play, play.now)
    run_clock_until(play, play.now + duration)
    play.emit_change(None, "time", before, format_game_time(play, play.now), CLOCK)


def run_clock_until(play: Play, end: int, *, can_stop_early: bool = False) -> None:
    """Advance the clock to the game time `end`, firing timers, sun events and triggers in order.

    With `can_stop_early`, it stops before `end` if it is nearing the limit on firings.

    Raises:
        CommandRefusedError: If the jump exceeds the limit for the campaign's clock, or the limit on firings.
    """
    if play.is_firing:
        raise TRIGGER.broken("A trigger never moves the clock.")
    # On the wall clock, days differ in length and daylight, so none is skipped.
    has_uniform_days = play.table.epoch is None
    max_duration = limits.JUMP_SECONDS if has_uniform_days else limits.WALL_JUMP_SECONDS
    if end - play.now > max_duration:
        raise CommandRefusedError(
            ErrorCode.LIMIT, f"The clock moves at most {format_duration(max_duration)} at a time."
        )
    if not can_stop_early:
        _validate_scheduled_count(play, end)
    fire_triggers(play)
    while has_uniform_days and end - play.now > 3 * DAY:
        start, counts = play.now, (play.random_outcome_count, play.triggers.check_count)
        with play.open_savepoint():
            if not _simulate_until(play, start + DAY, can_stop_early=can_stop_early):
                return
            is_unchanged = (play.random_outcome_count, play.triggers.check_count) == counts and all(
                _strip_times(old) == _strip_times(play.state.entities.get(entity_id))
                for entity_id, old in play.original_entities.items()
            )
        # If a day left the state unchanged, so does every day until a timer or a trigger that was not due in it.
        if is_unchanged and (day_count := (_find_next_unfired_time(play, start, end) - play.now) // DAY - 1) > 0:
            _skip_time(play, day_count * DAY)
    _simulate_until(play, end, can_stop_early=can_stop_early)


def get_next_event_time(play: Play, latest: int) -> int:
    """Return the game time of the next timer, sun event or scheduled trigger, or `latest` if that is earlier."""
    latest = _find_next_scheduled_time(play, latest)
    sun_event = get_next_sun_event(play, play.now)
    return min(
        latest, sun_event[0] if sun_event else latest, *(min(actor.timers.values()) for actor in play.actors("timed"))
    )


def set_game_time(play: Play, game_time: int) -> None:
    """Set the clock to `game_time` without firing anything. Every running timer keeps its remaining time."""
    before, offset = format_game_time(play, play.now), game_time - play.now
    if not offset:
        return
    for actor in play.actors("timed"):
        play.update(actor, timers={name: due + offset for name, due in actor.timers.items()})
    play.update(
        play.table, now=game_time, last_sun=None if get_next_sun_event(play, game_time) else play.table.last_sun
    )
    play.emit_change(None, "time", before, format_game_time(play, game_time), CLOCK)


def _validate_scheduled_count(play: Play, end: int) -> None:
    """Refuse at once a jump to `end` in which the clock alone is certain to exceed a limit on triggers."""
    if end - play.now <= _UNCHECKED_JUMP_SECONDS or (index := get_trigger_index(play)) is None:
        return
    periods = {on: schedule.seconds if schedule.is_interval else DAY for on, schedule in index.schedules.items()}
    if play.table.epoch is None and get_next_sun_event(play, play.now):
        periods |= dict.fromkeys(("sunrise", "sunset"), DAY)
    counts = [
        ((end - play.now) // period - 1, trigger.config.who)
        for on, period in periods.items()
        for trigger in index.by_event.get(on, ())
    ]
    firing_count = sum(count for count, who in counts if not who) if play.state.index.get("all") else 0
    if firing_count > limits.FIRINGS or sum(count for count, _ in counts) > limits.TRIGGER_CHECKS:
        raise build_firing_limit_error()


def _simulate_until(play: Play, end: int, *, can_stop_early: bool) -> bool:
    """Advance the clock to `end`, and return False if it stopped early.

    Within one second the sun moves first, then the timers fire, and then the triggers of all these.
    """
    index = get_trigger_index(play)
    while True:
        sun_event = get_next_sun_event(play, play.now)
        due_times = index.list_due_times(play) if index and index.schedules else []
        stop = min(sun_event[0] if sun_event else end + 1, due_times[0][0] if due_times else end + 1)
        if not fire_timers(play, min(stop - 1, end), can_stop_early=can_stop_early):
            return False
        if stop > end:
            play.update(play.table, now=end)
            return True
        play.update(play.table, now=stop)
        if sun_event and sun_event[0] == stop:
            apply_sun_event(play, sun_event[1])
        if index:
            for due, on in due_times:
                if due == stop:
                    record_occurrence(play, on)
            fire_timers(play, stop, can_stop_early=False)
            fire_triggers(play)
            if can_stop_early and has_used_half_of_limits(play):
                return False


def _strip_times(entity: Entity | None) -> object:
    if isinstance(entity, Actor):
        return replace(entity, timers=dict.fromkeys(entity.timers, 0))
    return replace(entity, now=0) if isinstance(entity, TableState) else entity


def _find_next_unfired_time(play: Play, start: int, end: int) -> int:
    """Return the earliest due time of a trigger, or of a timer that has not fired since `start`, up to `end`."""
    timers = (timer for actor in play.actors("timed") for timer in actor.timers.items())
    due_times = [due for name, due in timers if not start < due - get_period(play, name) <= play.now]
    return min([_find_next_scheduled_time(play, end), *due_times])


def _find_next_scheduled_time(play: Play, latest: int) -> int:
    """Return the game time of the next `at:` or `every:` trigger, or `latest` if that is earlier."""
    index = get_trigger_index(play)
    return min(latest, index.list_due_times(play)[0][0]) if index and index.schedules else latest


def _skip_time(play: Play, duration: int) -> None:
    """Advance the clock by `duration` without firing anything. Repeating timers keep their phase."""
    end = play.now + duration
    for actor in play.actors("timed"):
        timers = {
            name: due if due > end else due + round_up_to_period(end + 1 - due, get_period(play, name))
            for name, due in actor.timers.items()
        }
        play.update(actor, timers=timers)
    play.update(play.table, now=end)
