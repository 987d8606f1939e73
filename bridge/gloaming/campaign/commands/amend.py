"""The `amend` command, which replaces the command of an entry."""

from typing import Annotated

from msgspec.structs import replace

from gloaming.campaign.commands.base import HistoryVerb
from gloaming.campaign.history.corrections import Correction, apply_correction, get_active_entry
from gloaming.campaign.history.interface import History
from gloaming.engine.events import RollEvent, group_events_by_trigger
from gloaming.engine.play import Play
from gloaming.engine.values import about
from gloaming.engine.verb import CommandEnvelope, NestedCommand, Query, Usage, decode_verb
from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.storage.journal.entity_ids import get_created_ids
from gloaming.storage.journal.entries import Entry, EntryInput


class Amend(HistoryVerb, frozen=True, tag="amend"):
    """Replace the command of an entry. Later entries are kept.

    Each recorded die of the same size is reused, unless you give --dice.
    """

    usage = Usage("entry command", "amend 1 new Anna", section="History")

    entry: Annotated[int, about("An entry's number, as `log` shows it.")]
    command: NestedCommand

    def execute_command(self, history: History, play: Play, envelope: CommandEnvelope) -> Correction:
        """Replace the entry's command in `history`, and return the correction. `envelope` supplies default options.

        Raises:
            CommandRefusedError: If the entry cannot be amended, or if the replacement or a later command is refused.
        """
        entry = get_active_entry(history.journal, self.entry)
        if entry.corrects:
            raise CommandRefusedError(
                ErrorCode.INVALID, f"Entry {self.entry} is itself a correction. Undo it, or amend what it corrected."
            )
        verb = decode_verb(history.verbs, self.command.command)
        if isinstance(verb, HistoryVerb | Query):
            raise CommandRefusedError(
                ErrorCode.INVALID,
                f"`{verb.get_tag()}` cannot replace an entry's command. To revert the entry, `undo {self.entry}`.",
            )
        if self.command.dry_run:
            raise CommandRefusedError(
                ErrorCode.INVALID, "A dry run belongs on the amend, not on the command inside it."
            )
        replacement = replace(
            self.command,
            note=self.command.note or envelope.note or entry.order.note,
            force=self.command.force or envelope.force,
            dice=envelope.dice if self.command.dice is None else self.command.dice,
        )
        inputs = entry.get_input().inputs
        if not play.principal.secrets:
            # A name that the original principal resolved to an unrevealed NPC must not resolve to it for this one.
            inputs = replace(inputs, names=get_created_ids(inputs))
        new_input = EntryInput(replacement, play.principal, inputs, by=history.journal.latest_number + 1)
        play.announce(f"Amended [{self.entry}]")
        correction = apply_correction(history, play, {self.entry: new_input}, amended_number=self.entry)
        if replacement.dice is None:
            _validate_roller_order(entry, correction.published_revisions[self.entry])
        return correction


def _validate_roller_order(previous: Entry, amended: Entry) -> None:
    """Refuse `amended` if a roller has another index than in `previous`, because dice are reused by index."""
    old_ids, new_ids = (
        [
            event.subject
            for name, event in group_events_by_trigger(entry.events)
            if not name and isinstance(event, RollEvent)
        ]
        for entry in (previous, amended)
    )
    if any(new_id != old_id and new_id in old_ids for old_id, new_id in zip(old_ids, new_ids, strict=False)):
        raise CommandRefusedError(
            ErrorCode.OTHER_DICE, "One character would get the dice that another rolled. Give the faces with --dice."
        )
