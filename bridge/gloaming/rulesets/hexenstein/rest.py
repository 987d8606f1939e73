"""Short Rests, Long Rests and Gloom. A rest either completes in one command or runs on timers."""

from typing import Annotated, Literal

from msgspec import UNSET

from gloaming.rulesets.hexenstein.rules import (
    DRAIN,
    GLOOM,
    GLOOM_FLAG,
    LAST_SECONDS,
    LONG_REST,
    RESTING,
    SHORT_REST,
    UNCONSCIOUS,
)
from gloaming.rulesets.hexenstein.sheet import Character, Hexenstein
from gloaming.sdk import (
    CommandRefusedError,
    ErrorCode,
    Timer,
    Usage,
    Verb,
    Who,
    about,
    advance_clock_for_rest,
    does_rest_move_clock,
    fire_game_event,
    format_count,
    format_duration,
    format_list,
    parse_duration,
    refill,
    select,
    set_stacks,
    start_timer,
    stop_timers,
)


class Rest(Verb, frozen=True, tag="rest"):
    """Take a whole Short or Long Rest: the clock moves once, however many rest. Or start one.

    On the wall clock, a player's rest takes its real time.
    """

    usage = Usage("who kind", "rest party long", access="owner")

    who: Who
    kind: Annotated[Literal["short", "long"] | None, about("Which rest to take.")] = None
    start: Annotated[bool, about("Rest until interrupted, as the clock moves.")] = False

    def resolve(self, play: Hexenstein) -> None:
        """Complete a rest of `kind` for the selected living actors, or with `start` begin a timed one."""
        if self.start == bool(self.kind):
            raise CommandRefusedError(
                ErrorCode.INVALID, "Say which rest: short, long, or --start for one that runs with the clock."
            )
        selection = select(play, self.who)
        for actor in selection:
            if "dead" in actor.conditions:
                selection.skip_actor(play, actor, "is dead, and the dead do not rest", UNCONSCIOUS)
        living_actors = [actor for actor in selection if "dead" not in actor.conditions]
        if self.start:
            play.announce("Rest begins")
            for actor in living_actors:
                start_rest(play, actor)
        elif self.kind and play.settings.clock == "wall" and not play.principal.gm:
            play.announce(f"{self.kind.capitalize()} Rest begins")
            for actor in living_actors:
                _start_single_rest(play, actor, self.kind)
        elif living_actors:
            _run_full_rest(play, living_actors, is_long=self.kind == "long")


class Interrupt(Verb, frozen=True, tag="interrupt"):
    """End a rest that is under way. What it has already refilled stays."""

    usage = Usage("who", "interrupt ana", access="owner")

    who: Who

    def resolve(self, play: Hexenstein) -> None:
        """End the rest of each selected actor."""
        play.announce("Rest interrupted")
        for actor in select(play, self.who):
            end_rest(play, actor)


def start_rest(play: Hexenstein, actor: Character) -> None:
    """Set the `resting` flag of `actor` and start its rest timers, unless they are running. It has no set end."""
    if actor.resting_until:
        play.remark(play.update(actor, resting_until=UNSET), "rests until interrupted", RESTING)
    if not actor.resting:
        actor = play.change(actor, RESTING, resting=True)
        sync_rest_timers(play, start_timer(play, actor, "short-rest", parse_duration(play.house.short_rest)))


def _start_single_rest(play: Hexenstein, actor: Character, kind: Literal["short", "long"]) -> None:
    """Start a rest of `actor` that ends on completing `kind`. A rest that is under way keeps its progress."""
    if not actor.resting:
        start_rest(play, actor)
        play.update(actor, resting_until=kind)
    elif kind == "long" and actor.resting_until == "short":
        play.remark(play.update(actor, resting_until=kind), "keeps resting", RESTING)
    else:
        play.remark(actor, "is already resting", RESTING)
    if kind == "long" and not can_take_long_rest(actor):
        play.remark(actor, "the Long Rest count waits: combat nearby", LONG_REST)


def _fire_rest_timer(play: Hexenstein, actor: Character, kind: Literal["short", "long"]) -> None:
    """Complete a rest of `kind` for `actor`, and stop resting if that is the rest that it began."""
    # The Short Rest within a timed Long Rest has a timer of its own.
    _complete_rest(play, [actor], is_long=kind == "long", fires_short_rest=kind == "short")
    if actor.resting_until == kind:
        # The end of the rest would stop a Drain timer that is due in the same second.
        if actor.timers.get("drain-rest") == play.now:
            clear_drain(play, actor)
        end_rest(play, actor)


def end_rest(play: Hexenstein, actor: Character) -> Character:
    """Clear the `resting` flag of `actor` and stop its rest timers. Return the updated actor."""
    if not play.get_actor(actor.id).resting:
        return play.get_actor(actor.id)
    actor = play.change(play.update(actor, resting_until=UNSET), RESTING, resting=False)
    return stop_timers(play, actor, "short-rest", "long-rest", "drain-rest")


def sync_rest_timers(play: Hexenstein, actor: Character) -> None:
    """Start or stop the Long Rest and Drain timers of `actor` to match its state. A running timer is not restarted."""
    actor = play.get_actor(actor.id)
    timer_specs = (
        ("long-rest", play.house.long_rest, can_take_long_rest(actor)),
        ("drain-rest", play.house.drain_rest, "drain" in actor.conditions),
    )
    for timer_name, duration, should_run in timer_specs:
        if not (actor.resting and should_run):
            stop_timers(play, actor, timer_name)
        elif timer_name not in actor.timers:
            start_timer(play, actor, timer_name, parse_duration(duration))


def can_take_long_rest(actor: Character) -> bool:
    """Return True if `actor` is in a Safe Haven or out of combat."""
    return actor.haven or not actor.combat


def set_gloom_flags(play: Hexenstein) -> None:
    """Set every actor's Gloom flag, and emit a message with the pools that the next Long Rest refills."""
    for actor in play.actors():
        if not actor.gloom:
            play.change(actor, GLOOM_FLAG, gloom=True)
    # The message is public, so the count excludes NPCs.
    living_count = sum("dead" not in actor.conditions for actor in play.actors("party"))
    pool_names = format_list([play.game.label(pool) for pool in play.house.gloom_refreshes])
    if living_count and pool_names:
        subject = format_count(living_count, "character refreshes", "characters refresh")
        play.remark(None, f"{subject} {pool_names} on their next Long Rest.", GLOOM)


def _run_full_rest(play: Hexenstein, actors: list[Character], *, is_long: bool) -> None:
    """Complete a Long Rest, if `is_long`, or a Short Rest for `actors`.

    If rests move the clock, this also advances time by the rest's duration, and raises CommandRefusedError if a PC
    would die in that time.
    """
    duration_seconds = parse_duration(play.house.long_rest if is_long else play.house.short_rest)
    play.announce(f"{'Long' if is_long else 'Short'} Rest, {format_duration(duration_seconds)}")
    if does_rest_move_clock(play):
        _validate_pc_survival(play, duration_seconds)
        # An actor who dies during the rest still completes a Short Rest, if the death timer is due after it.
        short_rest_end = play.now + parse_duration(play.house.short_rest)
        _complete_rest(
            play,
            [actor for actor in actors if short_rest_end < actor.timers.get("death", 0) <= play.now + duration_seconds],
        )
        advance_clock_for_rest(play, duration_seconds)
    survivors = [actor for actor in play.reload_actors(actors) if "dead" not in actor.conditions]
    _complete_rest(play, survivors, is_long=is_long)
    if duration_seconds >= parse_duration(play.house.drain_rest):
        for actor in survivors:
            if "drain" in actor.conditions:
                clear_drain(play, actor)


def _validate_pc_survival(play: Hexenstein, duration_seconds: int) -> None:
    """Refuse the command if an Unstable PC would die within `duration_seconds`, unless it is forced."""
    for actor in play.actors("has:unstable"):
        if (
            not actor.npc
            and (seconds_left := actor.timers.get("death", play.now + duration_seconds + 1) - play.now)
            <= duration_seconds
        ):
            message = f"{actor.name} is Unstable with {seconds_left}s left, and would die during this rest."
            play.forbid(LAST_SECONDS, f"{message} Use `stabilize` or `heal` first.")


def _complete_rest(
    play: Hexenstein, actors: list[Character], *, is_long: bool = False, fires_short_rest: bool = True
) -> None:
    """Refill the pools of `actors` for a completed rest, and fire its game events.

    With `is_long` it is a Long Rest, which includes a Short Rest. An actor near combat and outside a Safe Haven gets
    only the Short Rest. Without `fires_short_rest`, the event `short-rest` is not fired.
    """
    house = play.house
    short_refills = [(pool, SHORT_REST) for pool in house.short_rest_refreshes]
    long_refills = short_refills + [(pool, LONG_REST) for pool in house.long_rest_refreshes]
    gloom_refills = long_refills + [(pool, GLOOM) for pool in house.gloom_refreshes]
    long_rest_actors = []
    for actor in actors:
        if is_long and can_take_long_rest(actor):
            refill(play, actor, gloom_refills if actor.gloom else long_refills)
            if actor.gloom:
                play.change(actor, GLOOM_FLAG, gloom=False)
            long_rest_actors.append(actor)
        else:
            refill(play, actor, short_refills)
            if is_long:
                play.remark(actor, "no Long Rest: combat nearby", LONG_REST)
    if fires_short_rest:
        fire_game_event(play, "short-rest", actors)
    fire_game_event(play, "long-rest", long_rest_actors)


def clear_drain(play: Hexenstein, actor: Character) -> None:
    """Clear the Drain of `actor`, whatever its source, and stop its Drain timer."""
    actor = set_stacks(play, play.update(actor, drained_otherwise=False), "drain", 0, DRAIN)
    stop_timers(play, actor, "drain-rest")


TIMERS = (
    Timer("short-rest", "Short Rest", lambda play, actor: _fire_rest_timer(play, actor, "short")),
    Timer(
        "long-rest",
        "Long Rest",
        lambda play, actor: _fire_rest_timer(play, actor, "long"),
        every=lambda house: parse_duration(house.long_rest),
    ),
    Timer("drain-rest", "Drain ends", clear_drain),
)
