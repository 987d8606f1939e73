"""The events that describe an edit or an import."""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from gloaming.engine.events import ChangeEvent, TriggerEvent
from gloaming.engine.play import Play
from gloaming.engine.rows import Actor, TableState, list_subject_ids
from gloaming.engine.rulebook import OVERRIDE
from gloaming.engine.text.state_diff import emit_state_diff


@contextmanager
def coalesce_change_events(play: Play) -> Iterator[None]:
    """Replace the block's change events in `play` with one for each changed field, from its first to its last value.

    Each event cites the last rule that changed the field, if any rule did. The block's other events follow them.
    """
    with play.open_savepoint():
        with play.capture_events() as block_events:
            yield
        with play.capture_events() as diff_events:
            emit_state_diff(play, OVERRIDE, play.get_changes()[0])
        rule_ids = {
            (event.subject, event.field): event.rule for event in block_events if isinstance(event, ChangeEvent)
        }
        events = [
            replace(event, rule=rule_ids.get((event.subject, event.field), event.rule))
            if isinstance(event, ChangeEvent)
            else event
            for event in diff_events
        ]
        events += [
            replace(event, event_count=0) if isinstance(event, TriggerEvent) else event
            for event in block_events
            if not isinstance(event, ChangeEvent)
        ]
        play.emit_events(events)
        _emit_unreported_updates(play, {getattr(event, "subject", None) for event in events})


def _emit_unreported_updates(play: Play, reported_subject_ids: set[str | None]) -> None:
    """Emit a secret message for each changed subject with no event. Timers and game objects are not fields."""
    old, new = play.get_changes()
    # `former_groups` is derived from the actors' group changes, which have their own events.
    old_table = old.get(TableState.id)
    if isinstance(old_table, TableState) and replace(old_table, former_groups=play.table.former_groups) == play.table:
        del new[TableState.id]
    for subject_id in list_subject_ids(new[entity_id] or old[entity_id] for entity_id in new):
        if not isinstance(actor := play.state.entities.get(subject_id), Actor):
            if "" not in reported_subject_ids:
                play.remark(None, "The table is updated.", OVERRIDE, secret=True)
        elif subject_id not in reported_subject_ids:
            play.remark(actor, "updated", OVERRIDE, secret=True)
