"""The rests that gloam.toml declares."""

from typing import Annotated

from msgspec import UNSET

from gloaming.rulesets.custom.rules import RESTING
from gloaming.rulesets.custom.sheet import Character, Custom, get_declaration
from gloaming.sdk import (
    CommandRefusedError,
    ErrorCode,
    Name,
    Timer,
    Usage,
    Verb,
    Who,
    about,
    advance_clock_for_rest,
    fire_game_event,
    form_field,
    format_duration,
    format_list,
    match_name,
    parse_duration,
    select,
    start_timer,
    stop_timers,
)


class Rest(Verb, frozen=True, tag="rest"):
    """Take one of the game's rests: the clock moves once, however many rest.

    On the wall clock, a player's rest takes its real time.
    """

    usage = Usage("who kind", "rest party short", access="owner")

    who: Who
    kind: Annotated[
        Name | None, about("Which rest to take, if the game has several."), form_field("Rest", hint="", closed=True)
    ] = None

    def resolve(self, play: Custom) -> None:
        """Complete the rest `kind` for the selected actors, or start it if it has to take real time."""
        kind = self._resolve_kind(play)
        duration = parse_duration(get_declaration(play).rests[kind].lasts)
        if not (actors := select(play, self.who)):
            return
        if duration and play.settings.clock == "wall" and not play.principal.gm:
            play.announce(f"{format_rest_label(play, kind)} begins")
            for actor in actors:
                _start_rest(play, actor, kind, duration)
            return
        play.announce(format_rest_label(play, kind) + f", {format_duration(duration)}" * bool(duration))
        play.require_commit()
        for actor in actors:
            cancel_rest(play, actor)
        if duration:
            advance_clock_for_rest(play, duration)
        fire_game_event(play, format_rest_event(kind), play.reload_actors(actors))

    def _resolve_kind(self, play: Custom) -> str:
        kinds = list(get_declaration(play).rests)
        if not kinds:
            raise CommandRefusedError(ErrorCode.UNKNOWN, "This game has no rests. Declare one in gloam.toml.")
        if self.kind:
            return match_name(self.kind, kinds, "rest")
        if len(kinds) > 1:
            raise CommandRefusedError(ErrorCode.INVALID, f"Say which rest: {format_list(kinds, 'or')}.")
        return kinds[0]


def format_rest_event(kind: str) -> str:
    """Return the name of the game event that the rest `kind` fires."""
    return f"{kind}-rest"


def format_rest_label(play: Custom, kind: str) -> str:
    """Return the display name of the rest `kind`, such as "Short rest"."""
    return play.game.label(format_rest_event(kind))


def cancel_rest(play: Custom, actor: Character) -> None:
    """End the rest of `actor` that is under way, if any, without its effects."""
    if actor.current_rest:
        play.update(stop_timers(play, actor, REST_TIMER.name), current_rest=UNSET)


def _start_rest(play: Custom, actor: Character, kind: str, duration: int) -> None:
    """Start the rest `kind` of `actor`, in place of any other. The same rest keeps its progress."""
    if actor.current_rest == kind and REST_TIMER.name in actor.timers:
        play.remark(actor, "is already resting", RESTING)
    else:
        start_timer(play, play.update(actor, current_rest=kind), REST_TIMER.name, duration)
        play.remark(actor, "starts resting", RESTING)


def _complete_rest(play: Custom, actor: Character) -> None:
    if kind := actor.current_rest:
        play.remark(play.update(actor, current_rest=UNSET), "finishes resting", RESTING)
        fire_game_event(play, format_rest_event(kind), [actor])


REST_TIMER = Timer("rest", "Rest ends", _complete_rest)
