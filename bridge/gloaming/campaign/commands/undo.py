"""The `undo` and `redo` commands."""

from itertools import islice
from typing import Annotated

from msgspec.structs import replace

from gloaming.campaign.commands.base import HistoryVerb
from gloaming.campaign.history.corrections import Correction, apply_correction, get_active_entry
from gloaming.campaign.history.interface import History
from gloaming.campaign.history.summaries import summarize_entry
from gloaming.engine.events import HeadlineEvent
from gloaming.engine.play import Play
from gloaming.engine.rulebook import CORRECTION
from gloaming.engine.text.summaries import filter_public_events
from gloaming.engine.values import MAX_LIST_LENGTH, about, format_list
from gloaming.engine.verb import CommandEnvelope, Usage
from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.storage.journal.entries import Entry, EntryInput
from gloaming.storage.journal.journal import Journal


class Undo(HistoryVerb, frozen=True, tag="undo"):
    """Revert the latest command that a person sent, or the entries that you number. Later entries are kept."""

    usage = Usage("entries", "undo", section="History")

    entries: Annotated[tuple[int, ...], MAX_LIST_LENGTH, about("Entry numbers, as `log` shows them.")] = ()

    def execute_command(self, history: History, play: Play, envelope: CommandEnvelope) -> Correction | None:
        """Undo the target entries in `history`. Return the correction, or None if there is nothing to undo.

        Raises:
            CommandRefusedError: If a target is missing or undone, or if a later entry conflicts with undoing it.
        """
        journal = history.journal
        if self.entries:
            targets = [get_active_entry(journal, number) for number in sorted(set(self.entries))]
        else:
            candidates = (entry for entry in journal.read_backward() if _is_user_command(entry) and not entry.undone)
            targets = list(islice(candidates, 1))
        if not targets:
            return None
        play.announce(f"Undid {format_list([_format_entry_label(entry) for entry in targets])}")
        if not self.entries and not filter_public_events(targets[0].events):
            summary = summarize_entry(play, targets[0]) or targets[0].verb
            play.remark(None, f"It was: {summary}.", CORRECTION, secret=True)
        return apply_correction(history, play, _build_undo_inputs(journal, targets, _get_wall_time(play)))


class Redo(HistoryVerb, frozen=True, tag="redo"):
    """Restore what the latest undo reverted, if no command has been sent since."""

    usage = Usage("", "redo", section="History")

    def execute_command(self, history: History, play: Play, envelope: CommandEnvelope) -> Correction | None:
        """Undo the latest `undo` entry in `history`. Return the correction, or None if there is nothing to redo.

        Raises:
            CommandRefusedError: If a later entry conflicts with restoring the undone entries.
        """
        journal = history.journal
        for entry in journal.read_backward():
            if _is_user_command(entry):
                break
            if entry.verb == "undo" and not entry.undone:
                targets = map(journal.get_entry, entry.corrects)
                labels = [_format_entry_label(target) for target in targets if target and target.undone]
                play.announce(f"Redid {format_list(labels) or f'what [{entry.number}] undid'}")
                return apply_correction(history, play, _build_undo_inputs(journal, [entry]))
        return None


def _is_user_command(entry: Entry) -> bool:
    """Return True if a human sent `entry`, and it is neither an `undo` nor a `redo`."""
    return entry.sender.person and entry.verb not in ("undo", "redo")


def _get_wall_time(play: Play) -> int | None:
    """Return the current game time if the campaign is on the wall clock, and otherwise None."""
    return None if play.table.epoch is None else play.input_provider.clock


def _build_undo_inputs(journal: Journal, targets: list[Entry], wall_time: int | None = None) -> dict[int, EntryInput]:
    """Return the inputs, by entry number, that undo `targets` at the game time `wall_time` of the wall clock.

    Undoing a correction restores the previous input of each entry that it corrected. That is refused if a later
    correction has changed one of those entries.
    """
    new_inputs: dict[int, EntryInput] = {}
    for target in reversed(targets):
        for number in target.corrects:
            current = new_inputs.get(number) or journal.get_entry(number)
            if current and current.by != journal.get_revision(number, target.number).by:
                conflict_number = next(entry.number for entry in journal.read_backward() if number in entry.corrects)
                raise CommandRefusedError(
                    ErrorCode.CONFLICT, f"Entry {conflict_number} has since corrected entry {number}. Undo it first."
                )
        target_input = new_inputs.get(target.number) or target.get_input()
        undone_input = replace(target_input, undone=True, by=journal.latest_number + 1)
        if target.verb == "tick":
            undone_input = replace(undone_input, inputs=replace(target_input.inputs, resumed_at=wall_time))
        new_inputs |= target.corrects | {target.number: undone_input}
    return new_inputs


def _format_entry_label(entry: Entry) -> str:
    """Return the number of `entry`, with its verb if it is a correction, or else with its public headline."""
    if entry.corrects:
        return f"[{entry.number}] {entry.verb}"
    headline = next(
        (event.text for event in filter_public_events(entry.events) if isinstance(event, HeadlineEvent)), ""
    )
    return f"[{entry.number}] {headline}".rstrip()
