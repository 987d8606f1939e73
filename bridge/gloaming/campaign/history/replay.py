"""Rewinding the state to before an entry, and deterministic replay of entries from their recorded inputs."""

from collections.abc import Iterator
from typing import cast

from msgspec.structs import replace

from gloaming.campaign.history.interface import History
from gloaming.campaign.input_providers import AmendedInputProvider, LiveInputProvider, RecordedInputProvider
from gloaming.engine.events import ChangeEvent, Event, strip_event_details
from gloaming.engine.execution.bounds import compute_valid_changes
from gloaming.engine.execution.changes import Changes
from gloaming.engine.execution.inputs import Inputs
from gloaming.engine.execution.pipeline import apply_command, sync_external_clock
from gloaming.engine.play import Play
from gloaming.engine.rows import TableState
from gloaming.engine.text.summaries import filter_public_events
from gloaming.engine.time.wall_clock import skip_tick
from gloaming.engine.triggers.dice import merge_firing_dice
from gloaming.engine.verb import decode_verb
from gloaming.storage.journal.changes import BEFORE, are_changes_equal, get_field_change
from gloaming.storage.journal.entity_ids import assign_stable_ids, get_created_ids
from gloaming.storage.journal.entries import Entry, EntryInput
from gloaming.storage.journal.journal import Journal
from gloaming.storage.journal.snapshots import compute_past_entities


def rewind_state(journal: Journal, play: Play, span: range) -> Iterator[Entry]:
    """Write the state before the entries of `journal` in `span` to `play`, and return an iterator of those entries."""
    play.put_entities(compute_past_entities(journal, play.state, span.start))
    return journal.search_entries(span)


def move_state(journal: Journal, play: Play, entry: Entry, side: int) -> None:
    """Move the state of `play` across `entry` of `journal`: forward if `side` is AFTER, and otherwise backward."""
    play.put_entities(journal.patch_entities(play.state.entities, [entry.changes], side))


def replay_entry(
    history: History, outer_play: Play, entry: Entry, entry_input: EntryInput, *, is_amended: bool = False
) -> Entry:
    """Execute `entry_input` as `entry`, and return the resulting revision, or `entry` itself if nothing differs.

    Args:
        history: Contains `entry`.
        outer_play: The Play of the history command, at the state before `entry`. The writes are merged into it.
        entry: The current revision. A correction is not executed: only its `undone` and `by` are updated.
        entry_input: The entry's own input, or a replacement.
        is_amended: Whether `entry_input` has a new command, which may need other dice and ids.

    Raises:
        CommandRefusedError: If the command is refused. Its writes are rolled back.
    """
    if entry.corrects:
        return replace(entry, undone=entry_input.undone, by=entry_input.by)
    live_provider = cast("LiveInputProvider", outer_play.input_provider)
    inputs = _rebase_clock(history.journal, outer_play.table, entry, entry_input.inputs)
    provider_type = AmendedInputProvider if is_amended else RecordedInputProvider
    play, changes = _execute_input(history, outer_play, entry_input, provider_type(inputs, live_provider))
    firings = merge_firing_dice(inputs.firings, play.inputs.firings)
    if is_amended:
        names = play.inputs.names | get_created_ids(inputs)
        inputs = replace(play.inputs, ids=inputs.ids, names=names, clock=inputs.clock)
    if firings:
        inputs = replace(inputs, firings=firings)
    if generated_ids := play.inputs.ids:
        stable_ids = assign_stable_ids(
            generated_ids, play.state.entities, inputs, live_provider.generate_id, is_amended=is_amended
        )
        inputs = replace(inputs, ids=stable_ids)
        if stable_ids != generated_ids:
            play.roll_back()
            play, changes = _execute_input(
                history, outer_play, entry_input, RecordedInputProvider(inputs, live_provider)
            )
    outer_play.merge_changes(play)
    # An undone entry keeps its events, which the log still shows.
    events = entry.events if entry_input.undone or _are_events_equivalent(play.events, entry.events) else play.events
    is_revised = events != entry.events
    is_same_input = (entry_input.by, play.removed_at, firings) == (entry.by, entry.removed_at, entry.inputs.firings)
    is_same_input &= entry_input.undone == entry.undone
    if is_same_input and not is_revised and are_changes_equal(changes, entry.changes):
        return entry
    revision = Entry(
        entry.number,
        entry_input.order,
        entry_input.sender,
        inputs,
        events,
        changes,
        entry.request,
        entry_input.undone,
        by=entry_input.by,
        revised=entry.revised or is_revised,
        retold=entry.retold or (is_revised and filter_public_events(events) != filter_public_events(entry.events)),
        removed_at=play.removed_at,
        first_number=entry.first_number,
        sources=entry.sources,
    )
    live_provider.record_revision(entry, revision)
    return revision


def _rebase_clock(journal: Journal, table: TableState, entry: Entry, inputs: Inputs) -> Inputs:
    """Return `inputs` with the external time that preceded `entry` counted from the game time in `table`.

    That time is an elapsed duration, so a shorter or undone rest moves it. Only the wall clock is absolute.
    """
    if inputs.clock is None or table.epoch is not None:
        return inputs
    # An undone tick changes no entity, so only its original records the duration.
    recorded_entry = journal.get_original_entry(entry.number) if entry.undone and not entry.changes else entry
    times = get_field_change(recorded_entry.changes, TableState.id, "now")
    elapsed_seconds = (
        recorded_entry.inputs.clock - times[BEFORE] if times and recorded_entry.inputs.clock is not None else 0
    )
    return replace(inputs, clock=table.now + elapsed_seconds)


def _are_events_equivalent(events: list[Event], stored_events: list[Event]) -> bool:
    """Compare two lists of events, ignoring details that format 1 lacks and its phase before a sun event."""

    def normalize_event(event: Event) -> Event:
        is_phase = type(event) is ChangeEvent and not event.subject and event.field == "phase"
        return replace(event, before="") if is_phase else event

    if events == stored_events:
        return True
    normalized_events = list(map(normalize_event, events))
    return list(map(normalize_event, stored_events)) in (normalized_events, strip_event_details(normalized_events))


def _execute_input(
    history: History, outer_play: Play, entry_input: EntryInput, input_provider: RecordedInputProvider
) -> tuple[Play, Changes]:
    """Execute `entry_input` in a new Play on the state of `outer_play`, and return that with its changes.

    On an error, its writes are rolled back.
    """
    play = Play(outer_play.game, outer_play.state, entry_input.sender, input_provider)
    try:
        # The external time before a human's command elapses even if the command is undone.
        if entry_input.sender.person or not entry_input.undone:
            sync_external_clock(play)
        elif (inputs := entry_input.inputs).resumed_at is not None and inputs.clock is not None:
            skip_tick(play, inputs.clock, inputs.resumed_at)
        if not entry_input.undone:
            apply_command(play, entry_input.order, decode_verb(history.verbs, entry_input.order.command))
            input_provider.validate_dice_used()
        return play, compute_valid_changes(play)
    except BaseException:
        play.roll_back()
        raise
