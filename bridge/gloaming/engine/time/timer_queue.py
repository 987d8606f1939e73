"""Firing the timers of all actors in time order, with the triggers that they cause."""

import heapq

from gloaming.engine.conditions import clear_condition, get_condition
from gloaming.engine.play import Play
from gloaming.engine.rows import Actor
from gloaming.engine.rulebook import ADDITIONS
from gloaming.engine.secret_conditions import clear_secret_condition
from gloaming.engine.time.timers import EXPIRY, SECRET_EXPIRY, start_timer, stop_timers
from gloaming.engine.triggers.firing import (
    fire_occurrences,
    has_used_half_of_limits,
)
from gloaming.engine.triggers.occurrences import take_occurrences

#: The postponed due time of each repeating timer that had no effect, by actor id and timer name.
type _IdleTimers = dict[tuple[str, str], int]


def fire_timers(play: Play, end: int, *, can_stop_early: bool) -> bool:
    """Fire the timers that are due by `end`, and their triggers. Return False if it stopped early.

    The interval must contain no sun event and no scheduled trigger.
    """
    if "timed" not in play.state.index:
        return True
    queue = [(due, actor.id) for actor in play.actors("timed") if (due := min(actor.timers.values())) <= end]
    heapq.heapify(queue)
    priorities = {name: rank for rank, name in enumerate(play.game.timers)}
    has_triggers = bool(play.settings.triggers)
    idle_timers: _IdleTimers = {}
    while queue:
        due, actor_id = heapq.heappop(queue)
        # A trigger may have removed the actor or changed its timers.
        if isinstance(actor := play.state.entities.get(actor_id), Actor) and due in actor.timers.values():
            if due > play.now:
                play.update(play.table, now=due)
            name = min(actor.timers, key=lambda name: (actor.timers[name], priorities.get(name, -1), name))
            _fire_timer(play, actor, name, end, idle_timers)
            _enqueue_actor(play, queue, actor_id, end)
        is_second_complete = not queue or queue[0][0] > play.now
        if has_triggers and is_second_complete and (occurrences := take_occurrences(play)):
            with play.open_savepoint():
                _wake_timers(play, idle_timers)
                fire_occurrences(play, occurrences)
                for entity_id in play.original_entities:
                    _enqueue_actor(play, queue, entity_id, end)
            if can_stop_early and has_used_half_of_limits(play):
                return False
    return True


def _enqueue_actor(play: Play, queue: list[tuple[int, str]], entity_id: str, end: int) -> None:
    """Push the next timer of `entity_id` to the heap `queue`, if it is an actor with one that is due by `end`."""
    actor = play.state.entities.get(entity_id)
    if isinstance(actor, Actor) and actor.timers and (due := min(actor.timers.values())) <= end:
        heapq.heappush(queue, (due, entity_id))


def _fire_timer(play: Play[Actor], actor: Actor, name: str, end: int, idle_timers: _IdleTimers) -> None:
    if name.startswith((EXPIRY, SECRET_EXPIRY)):
        _expire_condition(play, stop_timers(play, actor, name), name)
        return
    timer = play.game.timers[name]
    period = timer.every(play.house) if timer.every else 0
    rescheduled = start_timer(play, actor, name, period) if period else stop_timers(play, actor, name)
    occurrences = play.triggers.occurrences
    timer.fire(play, rescheduled)
    actor = play.get_actor(actor.id)
    if period and actor is rescheduled and play.triggers.occurrences is occurrences:
        # The callback had no effect, and will have none until the next sun event, one-shot timer or trigger.
        wake_time = min([end + 1, *(due for other, due in actor.timers.items() if not get_period(play, other))])
        actor = start_timer(play, actor, name, round_up_to_period(max(wake_time - play.now, 1), period))
        idle_timers[actor.id, name] = actor.timers[name]


def _wake_timers(play: Play, idle_timers: _IdleTimers) -> None:
    """Make each of `idle_timers` due at the end of its current period, and empty the dictionary."""
    for (actor_id, name), due in idle_timers.items():
        if due > play.now and (actor := play.get_actor(actor_id)).timers.get(name) == due:
            start_timer(play, actor, name, (due - play.now - 1) % get_period(play, name) + 1)
    idle_timers.clear()


def _expire_condition(play: Play, actor: Actor, timer_name: str) -> None:
    """Clear the condition of `actor` that the timer `timer_name` ends, unless the rules hold it in place."""
    condition = get_condition(play, timer_name.partition(":")[2])
    if timer_name.startswith(SECRET_EXPIRY):
        clear_secret_condition(play, actor, condition.name, ADDITIONS)
    elif condition.held and (reason := condition.held(play, actor)):
        play.remark(actor, reason, condition.rule)
    else:
        clear_condition(play, actor, condition, ADDITIONS)


def get_period(play: Play, name: str) -> int:
    """Return the seconds after which the timer `name` repeats, or 0 if it fires once."""
    timer = play.game.timers.get(name)
    return timer.every(play.house) if timer and timer.every else 0


def round_up_to_period(duration: int, period: int) -> int:
    """Return the smallest multiple of `period` that is at least `duration`."""
    return -(-duration // period) * period
