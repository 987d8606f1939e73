"""Conversion of an entry to the scenario steps that repeat it."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec
from msgspec.structs import replace

from gloaming.engine.offers import Offer
from gloaming.engine.play import Play
from gloaming.engine.rows import Actor, GameObject
from gloaming.engine.selectors import select
from gloaming.engine.verb import CommandEnvelope
from gloaming.engine.verbs.script import Step
from gloaming.errors import CommandRefusedError
from gloaming.storage.journal.changes import BEFORE, list_whole_entities
from gloaming.storage.journal.entries import Entry


def find_actors(play: Play, selector: str) -> list[Actor]:
    """Return the actors that `selector` matches in `play`, or an empty list if `selector` is refused."""
    with suppress(CommandRefusedError):
        return select(play, selector)
    return []


def build_steps(play: Play, entry: Entry, *, is_scenario_start: bool) -> Iterator[Step]:
    """Yield the steps that repeat `entry`, beginning with an `advance` for the external time that preceded it.

    Args:
        play: A Play at the recorded state before `entry`.
        entry: The entry to convert.
        is_scenario_start: Whether a scenario starts at `entry`, so that every game object has its recorded id.
    """
    clock, envelope = entry.inputs.clock, entry.order
    if clock and clock > play.now:
        yield Step(CommandEnvelope(command={"type": "advance", "duration": f"{clock - play.now}s"}))
    if entry.undone or entry.verb == "tick":
        return
    for step in msgspec.convert(envelope.command["steps"], list[Step]) if entry.verb == "run" else [Step(envelope)]:
        arguments = step.order.command | _get_offer_argument(play, entry)
        command = {
            key: _replace_ids_with_names(play, entry, value, is_scenario_start) for key, value in arguments.items()
        }
        force = step.order.force or (envelope.force and not step.refused)
        yield replace(step, order=replace(step.order, command=command, force=force))


def _get_offer_argument(play: Play, entry: Entry) -> dict[str, str]:
    """Return an explicit `offer` argument if, after a correction, `entry` answers an offer that is not the oldest."""
    if entry.verb not in ("accept", "decline"):
        return {}
    offers = [entity for entity in list_whole_entities(entry.changes, BEFORE) if isinstance(entity, Offer)]
    if len(offers) == 1:
        return {} if play.list_objects(Offer, offers[0].owner)[0] == offers[0] else {"offer": offers[0].id}
    return {}


def _replace_ids_with_names(play: Play, entry: Entry, value: Any, is_scenario_start: bool) -> Any:
    """Return the argument `value` with full names for ids. Buttons send ids, but a scenario generates its own."""
    if not isinstance(value, str):
        return value
    entities, recorded_ids = play.state.entities, entry.inputs.names
    if isinstance(game_object := entities.get(value.removeprefix("id:")), GameObject):
        return value if is_scenario_start else getattr(game_object, "text", value)
    terms = []
    for term in value.split(","):
        operand = term.strip().removeprefix("not:")
        actor_ids = []
        if operand.startswith("id:"):
            actor_ids = [operand.removeprefix("id:")]
        elif operand == "selected":
            actor_ids = recorded_ids.get("selected", [])
        # After a correction, a name may be bound to an actor that it no longer matches.
        bound_ids = [] if entry.verb == "run" else recorded_ids.get(f"character:{operand}", [])[:1]
        if bound_ids and bound_ids != [actor.id for actor in find_actors(play, operand)]:
            actor_ids = bound_ids
        actors = [entity for entity in map(entities.get, actor_ids) if isinstance(entity, Actor)]
        terms += [term.rstrip().removesuffix(operand) + actor.name for actor in actors] or [term]
    return ",".join(terms)
