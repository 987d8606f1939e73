"""The verbs by which Foundry changes the campaign."""

from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from gloaming.engine import limits
from gloaming.engine.play import Play
from gloaming.engine.rows import Actor, GameObject, Id
from gloaming.engine.rulebook import CAST
from gloaming.engine.selectors import select_one_actor
from gloaming.engine.time.clock import set_game_time
from gloaming.engine.time.durations import DAY, HOUR
from gloaming.engine.time.sun import apply_sun_event, get_next_sun_event
from gloaming.engine.values import BoundedText, Name, Who, WorldTime, about
from gloaming.engine.verb import Usage, Verb
from gloaming.engine.verbs.cast import (
    add_actor,
    fill_custom_meters,
    generate_unused_names,
    parse_actor_name,
    validate_actor_limit,
)
from gloaming.engine.verbs.override import set_field
from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.foundry.mirror_config import read_mirror

_SecondOfDay = Annotated[int, Meta(ge=0, lt=DAY)]


class EditMirrored(Verb, frozen=True, tag="foundry-edit"):
    """Apply an edit that was made on the Foundry system's own sheet."""

    usage = Usage("", "", access="owner", internal=True)

    who: Who
    values: Annotated[dict[Name, BoundedText], Meta(max_length=limits.NAME_LENGTH), about("Mirrored fields, as typed.")]

    def resolve(self, play: Play) -> None:
        actor = select_one_actor(play, self.who)
        play.announce("Edited on the sheet")
        # Maximums come first, so that a value which is raised with its maximum fits.
        for field in sorted(self.values, key=lambda field: not field.endswith(".max")):
            if not (play.principal.can_edit_meters or _is_mirrored(play, actor, field)):
                raise CommandRefusedError(ErrorCode.FORBIDDEN, f"{actor.name}'s {field} is not mirrored.")
            if field.endswith(".max") and not play.principal.gm:
                raise CommandRefusedError(ErrorCode.FORBIDDEN, "Only the GM may change a maximum.")
            set_field(play, actor, field, self.values[field])


def _is_mirrored(play: Play, actor: Actor, field: str) -> bool:
    mirror = read_mirror(play.game, play.settings)
    return mirror.covers_actor(actor) and field in mirror.actor.values()


class AddTokenActors(Verb, frozen=True, tag="foundry-token"):
    """Add a copy of an NPC for each of its new tokens, without the harm and conditions that the NPC has taken."""

    usage = Usage("", "", internal=True)

    who: Who
    names: Annotated[tuple[Name, ...], Meta(max_length=limits.COPIES), about("The name of each copy.")]

    def resolve(self, play: Play) -> None:
        validate_actor_limit(play, len(self.names))
        original = select_one_actor(play, self.who)
        play.announce("New in the cast")
        for requested_name in self.names:
            id, name = play.generate_id(), next(generate_unused_names(play, parse_actor_name(play, requested_name)))
            add_actor(play, replace(original, id=id, name=name, seen=not original.npc), original)
            play.put(play.game.reset_actor(play, play.get_actor(id)))


class RestoreTokenActors(Verb, frozen=True, tag="foundry-token-restore"):
    """Bring back the characters of restored tokens as they were removed. What happened since does not reach them."""

    usage = Usage("", "", internal=True)

    entry: Annotated[int, about("The number of the entry that removed them.")]
    ids: Annotated[tuple[Id, ...], Meta(max_length=limits.ACTORS), about("Their ids.")]

    def resolve(self, play: Play) -> None:
        removal, missing_ids = (
            play.input_provider.get_removal(self.entry),
            set(self.ids).difference(play.state.entities),
        )
        entities, paused_seconds = removal.rows, 0 if removal.game_time is None else play.now - removal.game_time
        actors = {entity.id: entity for entity in entities if isinstance(entity, Actor) and entity.id in missing_ids}
        validate_actor_limit(play, len(actors))
        play.announce("Back in the cast")
        for actor in actors.values():
            timers = {name: max(due + paused_seconds, play.now) for name, due in actor.timers.items()}
            restored = replace(actor, name=next(generate_unused_names(play, actor.name)), timers=timers)
            play.remark(play.put(fill_custom_meters(play, restored)), "returns with its token", CAST)
        for entity in entities:
            if isinstance(entity, GameObject) and entity.owner in actors:
                play.put(entity)


class AdoptDate(Verb, frozen=True, tag="foundry-date"):
    """Set the game time to Foundry's date, without firing the events in between."""

    usage = Usage("", "", internal=True)

    time: Annotated[WorldTime, about("Foundry's world time, in seconds.")]

    def resolve(self, play: Play) -> None:
        if play.settings.clock == "wall":
            raise CommandRefusedError(
                ErrorCode.READ_ONLY, "This campaign keeps real time, so Foundry's date does not apply."
            )
        play.announce("The date is Foundry's")
        set_game_time(play, self.time)


class AdoptSun(Verb, frozen=True, tag="foundry-sun"):
    """Set the day's hours of sunrise and sunset from Calendaria."""

    usage = Usage("", "", internal=True)

    hours: Annotated[tuple[_SecondOfDay, _SecondOfDay], about("Sunrise and sunset, in seconds after midnight.")]

    def resolve(self, play: Play) -> None:
        previous_event = get_next_sun_event(play, play.now)
        play.update(play.table, sun_hours=self.hours)
        next_event = get_next_sun_event(play, play.now)
        # The new hours put an imminent sun event in the past, so it fires now.
        if (
            previous_event
            and next_event
            and previous_event[1] != next_event[1]
            and previous_event[0] - play.now < 3 * HOUR
        ):
            play.announce(previous_event[1].capitalize())
            apply_sun_event(play, previous_event[1])


FOUNDRY_VERBS: tuple[type[Verb], ...] = (EditMirrored, AddTokenActors, RestoreTokenActors, AdoptDate, AdoptSun)
