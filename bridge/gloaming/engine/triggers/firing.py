"""Firing triggers. Each firing is a nested transaction that runs as the GM.

The triggers of simultaneous events fire in file order. The consequences of one firing precede the next firing.
"""

import re
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from gloaming.engine import limits
from gloaming.engine.events import ActionPromptEvent, Event, HeadlineEvent, MessageEvent, TriggerEvent
from gloaming.engine.execution.bounds import compute_valid_changes
from gloaming.engine.execution.inputs import TRIGGER_PRINCIPAL
from gloaming.engine.play import Play
from gloaming.engine.rows import Actor
from gloaming.engine.rulebook import TRIGGER
from gloaming.engine.selectors import EVENT_SELECTOR, select
from gloaming.engine.triggers.commands import parse_trigger_line
from gloaming.engine.triggers.dice import FiringInputProvider
from gloaming.engine.triggers.index import Trigger, get_trigger_index
from gloaming.engine.triggers.occurrences import describe_cause, take_occurrences
from gloaming.engine.triggers.state import Firing, Occurrence
from gloaming.errors import CommandRefusedError, ErrorCode


class _Candidate(Struct, frozen=True):
    """A trigger whose event has occurred."""

    trigger: Trigger
    occurrence: Occurrence
    #: The actor ids that each trigger has fired for in the chain of causes that led to `occurrence`, by its name.
    chain: dict[str, frozenset[str]]


def fire_triggers(play: Play) -> None:
    """Fire the triggers of the events since the last call. Call it only between the steps of a rule.

    Inside a firing it does nothing, because a trigger's consequences wait until all of its commands have succeeded.

    Raises:
        CommandRefusedError: If the command exceeds the limit on firings.
    """
    if not play.is_firing and (occurrences := take_occurrences(play)):
        fire_occurrences(play, occurrences)


def fire_occurrences(play: Play, occurrences: list[Occurrence]) -> None:
    """Fire the triggers of `occurrences`, and those of their consequences. Raise as `fire_triggers` does.

    If an external clock caused them, a limit refuses only these triggers. Otherwise it would block every command.
    """
    candidates = _list_candidates(play, occurrences, {})
    if not play.triggers.is_catching_up:
        _fire_chains(play, candidates)
        return
    try:
        with play.open_savepoint():
            _fire_chains(play, candidates)
    except CommandRefusedError as error:
        for trigger in (candidate.trigger for candidate in candidates):
            _emit_firing(play, TriggerEvent(trigger.name, trigger.config.on, play.now, refusal=error.message))


def _fire_chains(play: Play, candidates: list[_Candidate]) -> None:
    """Fire each of `candidates` and then its consequences. Raise CommandRefusedError if that exceeds a limit."""
    stack = candidates[::-1]
    while stack:
        state = play.triggers
        state.check_count += 1
        stack += reversed(_fire_candidate(play, stack.pop()))
        if state.firing_count > limits.FIRINGS or state.check_count > limits.TRIGGER_CHECKS:
            raise build_firing_limit_error()
        if state.dice_count > limits.DICE:
            raise CommandRefusedError(ErrorCode.LIMIT, f"One command may roll at most {limits.DICE:,} dice.")


def build_firing_limit_error() -> CommandRefusedError:
    """Return the error for a command that causes too many firings. It names no trigger, since a player may get it."""
    return CommandRefusedError(
        ErrorCode.LIMIT,
        f"One command may cause at most {limits.FIRINGS:,} firings of triggers, and {limits.TRIGGER_CHECKS:,} of their "
        "events. Take smaller steps, or look for triggers that cause each other.",
    )


def has_used_half_of_limits(play: Play) -> bool:
    """Return True if a catch-up with an external clock should leave the remaining time to another entry."""
    state = play.triggers
    fractions = state.firing_count / limits.FIRINGS, state.check_count / limits.TRIGGER_CHECKS
    return max(*fractions, state.dice_count / limits.DICE) >= 0.5


def _list_candidates(play: Play, occurrences: list[Occurrence], chain: dict[str, frozenset[str]]) -> list[_Candidate]:
    index = get_trigger_index(play) if occurrences else None
    candidates = [
        _Candidate(trigger, occurrence, chain)
        for occurrence in occurrences
        for trigger in (index.by_event.get(occurrence.on, ()) if index else ())
    ]
    return sorted(candidates, key=lambda candidate: candidate.trigger.rank)


def _fire_candidate(play: Play, candidate: _Candidate) -> list[_Candidate]:
    """Fire `candidate` in `play` unless it concerns nobody, and return the candidates that the firing causes."""
    occurrence, name, config = candidate.occurrence, candidate.trigger.name, candidate.trigger.config
    if occurrence.actor_ids is None and name in candidate.chain:
        return []
    try:
        actors = _select_subjects(play, candidate)
    except CommandRefusedError as error:
        _emit_firing(play, TriggerEvent(name, config.on, play.now, refusal=f"who: {error.message}"))
        return []
    if actors == []:
        return []
    actor_ids = tuple(actor.id for actor in actors or ())
    dice_key = _build_dice_key(play, name, () if occurrence.actor_ids is None else actor_ids)
    cause = describe_cause(play, occurrence, actors) if config.notify else ""
    nested = Play(play.game, play.state, TRIGGER_PRINCIPAL, FiringInputProvider(play, dice_key), actor_ids)
    occurrences: list[Occurrence] = []
    refusal = _run_lines(nested, config.run, occurrences)
    # A refusal may depend on the dice, so they are recorded either way.
    if nested.inputs.dice:
        play.inputs.firings[dice_key] = nested.inputs.dice
        play.triggers.dice_count += len(nested.inputs.dice)
    if refusal:
        _emit_firing(play, TriggerEvent(name, config.on, play.now, refusal=refusal))
        return []
    play.merge_changes(nested)
    events = _list_effects(nested, actor_ids)
    _emit_firing(play, TriggerEvent(name, config.on, play.now, len(events)), events)
    if config.notify or config.macro:
        play.triggers.firings.append(Firing(name, config, cause, events))
    chain = candidate.chain
    return _list_candidates(play, occurrences, chain | {name: chain.get(name, frozenset()).union(actor_ids)})


def _select_subjects(play: Play, candidate: _Candidate) -> list[Actor] | None:
    """Return the actors that `candidate` fires for, or None if it concerns the table and no actor in particular.

    Raises:
        CommandRefusedError: If the trigger's `who` is refused.
    """
    config, event_ids = candidate.trigger.config, candidate.occurrence.actor_ids
    if event_ids is None and not config.who and not any(EVENT_SELECTOR in line.casefold() for line in config.run):
        return None
    view = play.create_view(TRIGGER_PRINCIPAL)
    if event_ids is None:
        return list(select(view, config.who or "all"))
    fired_ids, entities = candidate.chain.get(candidate.trigger.name, ()), play.state.entities
    actors = [play.get_actor(id) for id in event_ids if id in entities and id not in fired_ids]
    if not (config.who and actors):
        return actors
    selected_ids = {actor.id for actor in select(view, config.who)}
    return [actor for actor in actors if actor.id in selected_ids]


def _build_dice_key(play: Play, name: str, actor_ids: tuple[str, ...]) -> str:
    """Return the identity of the next firing of `name` for `actor_ids`. It has no time, which a correction may move."""
    prefix = " ".join((name, *actor_ids))
    ordinal = play.triggers.ordinals[prefix] = play.triggers.ordinals.get(prefix, 0) + 1
    return f"{ordinal} {prefix}"


def _run_lines(nested: Play, lines: Iterable[str], occurrences: list[Occurrence]) -> str:
    """Run `lines` in `nested`, and add their events to `occurrences`. On a refusal, roll back and return its reason."""
    line = ""
    try:
        for line in lines:
            envelope, verb = parse_trigger_line(nested.game, line)
            # The GM is not there to decide that an NPC appears, so naming one does not reveal it.
            with nested.open_command(force=envelope.force, onstage=False, given_dice=None):
                verb.resolve(nested)
                nested.game.command_resolved(nested)
            if envelope.note:
                nested.remark(None, f"Note: {envelope.note}", TRIGGER, secret=True)
            occurrences += take_occurrences(nested)
        compute_valid_changes(nested)
    except BaseException as error:
        nested.roll_back()
        if not isinstance(error, CommandRefusedError):
            raise
        return f"`{line}`: {error.message}"
    return ""


def _list_effects(nested: Play, actor_ids: tuple[str, ...]) -> list[Event]:
    """Return the events of `nested`, a firing for `actor_ids`, as they join those of its cause.

    Headlines are omitted, because the cause's remaining events would be listed under them. A verb may assume that an
    actor that it names has been revealed, so each event about an unrevealed actor is made secret.
    """
    events: list[Event] = [event for event in nested.events if type(event) is not HeadlineEvent]
    named_ids = {*actor_ids, *(id for ids in nested.inputs.names.values() for id in ids)}
    entities = (nested.state.entities.get(id) or nested.original_entities.get(id) for id in named_ids)
    if not (hidden := {actor.id: actor.name for actor in entities if isinstance(actor, Actor) and not actor.seen}):
        return events

    def is_revealing(event: Event) -> bool:
        if isinstance(event, ActionPromptEvent):
            return any(id in repr(event.action) for id in hidden) or is_name_in(event.action.label)
        return getattr(event, "subject", "") in hidden or (isinstance(event, MessageEvent) and is_name_in(event.text))

    def is_name_in(text: str) -> bool:
        return any(name in text and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) for name in hidden.values())

    return [replace(event, secret=True) if not event.secret and is_revealing(event) else event for event in events]


def _emit_firing(play: Play, event: TriggerEvent, effects: Iterable[Event] = ()) -> None:
    play.triggers.firing_count += 1
    play.require_commit()
    play.emit_events((event, *effects))
