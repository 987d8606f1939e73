"""Detecting the events that triggers listen for.

Conditions and meters are compared between two states, so it does not matter which rule, edit or import changed them.
"""

from collections.abc import Iterable, Iterator

from gloaming.engine.conditions import get_condition_label
from gloaming.engine.play import Play
from gloaming.engine.rows import Actor
from gloaming.engine.time.calendar import format_game_time
from gloaming.engine.triggers.index import TriggerIndex, get_trigger_index
from gloaming.engine.triggers.state import Occurrence
from gloaming.engine.values import format_list


def record_occurrence(play: Play, on: str, actors: Iterable[Actor] | None = None) -> None:
    """Queue the event `on` for its triggers, if it has any. It happened to `actors`, or by default to the table."""
    if (index := get_trigger_index(play)) is None or on not in index.by_event:
        return
    if actors is None:
        play.triggers.occurrences += (Occurrence(on),)
    elif actors := list(actors):
        secret_ids = frozenset(actor.id for actor in actors if actor.npc)
        play.triggers.occurrences += (Occurrence(on, tuple(actor.id for actor in actors), secret_ids),)


def take_occurrences(play: Play) -> list[Occurrence]:
    """Return the events with a trigger that happened since the last call. Each event's actors are merged."""
    state = play.triggers
    old_entities, queued = state.old_entities, state.occurrences
    state.old_entities, state.occurrences = {}, ()
    if (index := get_trigger_index(play)) is None:
        return []
    #: By event, whether it is secret for each actor id.
    subjects: dict[str, dict[str, bool]] = {}
    if index.conditions or index.meters:
        entities = play.state.entities
        for entity_id, old in old_entities.items():
            if isinstance(old, Actor) and isinstance(new := entities.get(entity_id), Actor):
                for on, is_secret in _list_actor_events(index, old, new):
                    subjects.setdefault(on, {})[entity_id] = is_secret
    if not (queued or subjects):
        return []
    for occurrence in queued:
        for actor_id in occurrence.actor_ids or ():
            subjects.setdefault(occurrence.on, {})[actor_id] = actor_id in occurrence.secret_ids
    return [occurrence for occurrence in queued if occurrence.actor_ids is None] + [
        Occurrence(on, tuple(sorted(secrecy)), frozenset(filter(secrecy.get, secrecy)))
        for on, secrecy in subjects.items()
        if on in index.by_event
    ]


def describe_cause(play: Play, occurrence: Occurrence, actors: list[Actor] | None) -> str:
    """Return `occurrence` as the players see it for `actors`, or for the table if that is None. "" means secret."""
    names = [actor.name for actor in actors or () if actor.seen and actor.id not in occurrence.secret_ids]
    if actors is not None and not names:
        return ""
    kind, _, argument = occurrence.on.partition(":")
    game_time = format_game_time(play, play.now)
    if kind in ("at", "every"):
        return f"It is {game_time}"
    if occurrence.actor_ids is None:
        return f"The {kind} ends" if kind in play.game.boundaries else f"{play.game.label(kind)}, {game_time}"
    is_are, has_have = ("is", "has") if len(names) == 1 else ("are", "have")
    predicates = {
        "gained": f"{is_are} now {get_condition_label(play, argument)}",
        "lost": f"{is_are} no longer {get_condition_label(play, argument)}",
        "empty": f"{has_have} no {play.game.label(argument)} left",
    }
    return f"{format_list(names)} {predicates.get(kind) or f'{has_have} finished: {play.game.label(kind)}'}"


def _list_actor_events(index: TriggerIndex, old: Actor, new: Actor) -> Iterator[tuple[str, bool]]:
    """Yield each event of `index` between the versions `old` and `new` of an actor, and whether it is secret."""
    if old.conditions is not new.conditions or old.secret_conditions is not new.secret_conditions:
        before, after = ({*actor.conditions, *actor.get_secret_conditions()} for actor in (old, new))
        for name in sorted((before ^ after) & index.conditions):
            is_public = new.seen and (name in old.conditions or name in new.conditions)
            yield f"{'gained' if name in after else 'lost'}:{name}", not is_public
    if old.meters is not new.meters and index.meters:
        for name, meter in new.meters.items():
            if not meter.value and name in index.meters and old.meters.get(name, meter).value:
                yield f"empty:{name}", new.npc
