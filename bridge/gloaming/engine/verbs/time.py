"""The verbs for the clock, the sun, and the ends of scenes, sessions and chapters."""

from typing import Annotated, ClassVar

from gloaming.engine.events import HeadlineEvent
from gloaming.engine.offers import Offer
from gloaming.engine.play import Play
from gloaming.engine.rows import SunEvent
from gloaming.engine.rulebook import BOUNDARY, CLOCK, SUN
from gloaming.engine.text.name_matching import match_name
from gloaming.engine.time.calendar import find_next_time_of_day, format_game_time
from gloaming.engine.time.clock import advance_clock
from gloaming.engine.time.durations import format_duration, parse_duration, parse_time_of_day
from gloaming.engine.time.game_events import fire_game_event
from gloaming.engine.time.sun import apply_sun_event, get_next_sun_event, get_phase
from gloaming.engine.time.wall_clock import reset_clock
from gloaming.engine.values import BoundedText, Name, about
from gloaming.engine.verb import Usage, Verb
from gloaming.errors import CommandRefusedError, ErrorCode


class Advance(Verb, frozen=True, tag="advance"):
    """Move the clock on. Timers, sunrises and sunsets on the way all happen, in order."""

    usage = Usage("duration", "advance 1h30m", section="Any game")

    duration: Annotated[BoundedText, about("How long: 30s, 5m, 1h30m, 3d.")] = ""
    to: Annotated[BoundedText, about("Until the next sunrise, sunset or HH:MM.")] = ""

    def resolve(self, play: Play) -> None:
        """Advance the clock by `duration`, or to the time `to`."""
        if bool(self.duration) == bool(self.to):
            raise CommandRefusedError(
                ErrorCode.INVALID, "Give either a length of time, such as 5m, or --to sunrise, sunset or HH:MM."
            )
        if play.settings.clock == "wall" and play.state.is_persistent:
            raise CLOCK.broken('This campaign runs on real time. Set clock = "game" in gloam.toml to move it by hand.')
        seconds = (
            parse_duration(self.duration) if self.duration else _find_target_time(play, self.to.casefold()) - play.now
        )
        play.announce(f"Time passes, {format_duration(seconds)}")
        advance_clock(play, seconds)


class Tick(Verb, frozen=True, tag="tick"):
    """Record the events that an external clock caused. Every command synchronizes with it; this one does no more."""

    usage = Usage("", "", internal=True)

    def resolve(self, play: Play) -> None:
        """Put a headline before the events of the synchronization, if there are any."""
        if events := play.take_events():
            play.emit_events([HeadlineEvent(f"It is {format_game_time(play, play.now)}"), *events])


class ResetClock(Verb, frozen=True, tag="reset-clock"):
    """On the wall clock, follow a system clock that has been corrected. Nothing fires, and timers keep their time."""

    usage = Usage("", "", internal=True)

    def resolve(self, play: Play) -> None:
        """Set the game time from the command's Unix time."""
        play.announce("The system clock has changed")
        reset_clock(play)


class _SunEventVerb(Verb, frozen=True):
    event: ClassVar[SunEvent]

    def resolve(self, play: Play) -> None:
        """Apply `event` at the current time, or report that it repeats the last one."""
        play.announce(self.event.capitalize())
        if not apply_sun_event(play, self.event, get_phase(play)):
            play.remark(None, f"The sun has already {'risen' if self.event == 'sunrise' else 'set'}.", SUN)


class Sunrise(_SunEventVerb, frozen=True, tag="sunrise"):
    """Declare that the sun rises now. The clock stays where it is."""

    usage = Usage("", "sunrise", section="Any game")
    event = "sunrise"


class Sunset(_SunEventVerb, frozen=True, tag="sunset"):
    """Declare that the sun sets now. The clock stays where it is."""

    usage = Usage("", "sunset", section="Any game")
    event = "sunset"


class End(Verb, frozen=True, tag="end"):
    """End the scene, the session or the chapter, and reset what the game resets then."""

    usage = Usage("boundary", "end scene", section="Any game")

    boundary: Annotated[Name, about("scene, session or chapter; some games have more.")]

    def resolve(self, play: Play) -> None:
        """Fire each boundary that `boundary` implies, delete the objects that end there, and increment its counter."""
        boundary_name = match_name(self.boundary, play.game.boundaries, "boundary")
        play.announce(f"The {boundary_name} ends")
        for boundary in play.game.boundaries[boundary_name]:
            play.game.ended(play, boundary)
            fire_game_event(play, boundary)
            _drop_expired_objects(play, boundary)
            if boundary in ("scene", "session", "chapter"):
                play.change(play.table, BOUNDARY, **{boundary: getattr(play.table, boundary) + 1})


def _drop_expired_objects(play: Play, boundary: str) -> None:
    for object_type in play.game.piece_types:
        for game_object in play.list_objects(object_type) if boundary in object_type.ends else ():
            play.drop(game_object)
            if isinstance(game_object, Offer):
                play.remark(play.get_actor(game_object.owner), f"offer lapses: {game_object.text}", BOUNDARY)


def _find_target_time(play: Play, target: str) -> int:
    if target not in ("sunrise", "sunset"):
        return find_next_time_of_day(play, play.now, parse_time_of_day(target))
    game_time = play.now
    while sun_event := get_next_sun_event(play, game_time):
        game_time = sun_event[0]
        if sun_event[1] == target:
            return game_time
    raise SUN.broken(f"The clock does not know when the {target} comes in this campaign. Use `gloam {target}`.")
