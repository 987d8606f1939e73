"""Replaying the entries of one branch on top of another, with their recorded dice and under new numbers."""

import re
from collections.abc import Collection

from msgspec import Struct
from msgspec.structs import replace

from gloaming.campaign.campaign import Campaign
from gloaming.campaign.history.corrections import Correction, apply_correction
from gloaming.campaign.history.replay import replay_entry
from gloaming.campaign.history.summaries import summarize_entry
from gloaming.campaign.input_providers import LiveInputProvider
from gloaming.engine.events import HeadlineEvent
from gloaming.engine.execution.changes import compute_changes
from gloaming.engine.execution.inputs import GM, WALL_CLOCK_PRINCIPAL
from gloaming.engine.play import Play
from gloaming.engine.rolls import Roll
from gloaming.engine.rows import Entity
from gloaming.engine.verb import CommandEnvelope
from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.storage.journal.changes import AFTER, BEFORE, list_whole_entities
from gloaming.storage.journal.entries import Entry, EntryInput
from gloaming.storage.journal.entry_codec import list_revision_bodies
from gloaming.storage.journal.records import Record
from gloaming.workspace.merging.plan import ENTRY_ARGUMENTS, BranchEntry, MergePlan


class MergedEntry(Struct, frozen=True):
    """What a merge did with one entry."""

    previous_number: int
    #: None if the entry is skipped or can no longer apply.
    number: int | None
    previous_summary: str
    #: The summary of its new result, if that differs.
    summary: str = ""
    #: Why the entry can no longer apply, unless it is skipped.
    refusal: str = ""
    #: False for a pulled entry that has to move.
    is_local: bool = True


class MergeReplay:
    """Commits the entries that `plan` replays to `campaign`, a scratch copy that is at the plan's start.

    Attributes:
        records: The records committed so far.
    """

    def __init__(self, campaign: Campaign, plan: MergePlan) -> None:
        self.records: list[Record] = []
        self._campaign = campaign
        self._plan = plan
        self._numbers_by_key = {item.key: item.entry.number for item in plan.unchanged}
        self._corrected_keys = {
            branch[index].key
            for branch in (plan.local, plan.pulled)
            for item in branch
            for number in item.entry.corrects
            if 0 <= (index := number - plan.fork_number - 1) < len(branch)
        }
        # Both clones may have added a character from the same handwritten file, each under an id of its own.
        pulled_ids = {item.key: item.entry.inputs.ids for item in plan.pulled if item.entry.sources}
        self._replaced_ids = {
            f'{local_id}"'.encode(): f'{pulled_id}"'.encode()
            for item in plan.local
            for local_id, pulled_id in zip(item.entry.inputs.ids, pulled_ids.get(item.key, ()), strict=False)
            if re.fullmatch("[0-9a-f]{16,}", pulled_id)
        }

    def replay_entries(self, skipped_numbers: Collection[int]) -> list[MergedEntry]:
        """Replay each entry, and return the results. An entry that is refused is left out, and the rest go on.

        `skipped_numbers` are the local entries to leave out. They also accept the refusal of a pulled entry.
        """
        results = []
        for item in self._plan.replayed:
            number, is_skipped = item.entry.number, item.entry.number in skipped_numbers
            result = MergedEntry(number, None, self._summarize_entry(item.entry), is_local=item.is_local)
            if not (is_skipped and item.is_local):
                try:
                    entry = self._commit_entry(item)
                except CommandRefusedError as error:
                    result = replace(result, refusal="" if is_skipped else error.message)
                else:
                    if entry is None:
                        continue
                    summary = self._summarize_entry(entry)
                    result = replace(
                        result, number=entry.number, summary=summary * (summary != result.previous_summary)
                    )
            # The clock's entries are computed again at the next command, so none can stop a merge.
            if result.number or item.entry.sender != WALL_CLOCK_PRINCIPAL:
                results.append(result)
        return results

    def _commit_entry(self, item: BranchEntry) -> Entry | None:
        """Replay `item` as the next entry and return that, or None if it is the clock's and has nothing left to do.

        Raises:
            CommandRefusedError: If it can no longer apply.
        """
        journal, body = self._campaign.journal, item.record.body
        for local_id, pulled_id in self._replaced_ids.items() if item.is_local else ():
            body = body.replace(local_id, pulled_id)
        entry = journal.decoder.decode_entry(body)
        play = self._create_play()
        number = self._numbers_by_key[item.key] = journal.latest_number + 1
        try:
            order = self._renumber_order(item, entry.order)
            entry = replace(entry, number=number, order=order, first_number=entry.first_number or entry.number)
            revisions = None
            if entry.corrects:
                correction = self._apply_correction(play, item, entry, body)
                revisions, changes = correction.revisions, compute_changes(*play.get_changes())
                entry = replace(entry, events=play.events, changes=changes, corrects=correction.previous_inputs)
            else:
                entry = replace(self._replay_command(play, item, entry), revised=False, retold=False)
                is_idle = not any(type(event) is not HeadlineEvent for event in entry.events)
                if is_idle and entry.sender == WALL_CLOCK_PRINCIPAL and item.key not in self._corrected_keys:
                    return None
            self.records.append(journal.append_entry(entry, play.get_changes()[1], revisions))
            play.mark_committed()
        except CommandRefusedError:
            del self._numbers_by_key[item.key]
            raise
        finally:
            play.roll_back()
        return entry

    def _replay_command(self, play: Play, item: BranchEntry, entry: Entry) -> Entry:
        """Return the result of `entry`, the renumbered command of `item`, on the state of `play`."""
        try:
            with play.open_savepoint():
                result = replay_entry(self._campaign, play, entry, entry.get_input())
                _validate_rolls(play, entry, result)
            return result
        except CommandRefusedError:
            if item.key not in self._corrected_keys:
                raise
        # Its correction follows, and decides whether it applies.
        return replay_entry(self._campaign, play, entry, replace(entry.get_input(), undone=True))

    def _apply_correction(self, play: Play, item: BranchEntry, entry: Entry, body: bytes) -> Correction:
        """Give each entry that the correction `entry`, encoded in `body`, corrected the input that it gave it then."""
        journal = self._campaign.journal
        revisions = {
            revision.number: revision for revision in map(journal.decoder.decode_entry, list_revision_bodies(body))
        }
        new_inputs: dict[int, EntryInput] = {}
        for previous_number, previous_input in entry.corrects.items():
            number = self._convert_number(item, previous_number)
            current = journal.get_entry(number)
            if not current or current.by != self._convert_number(item, previous_input.by):
                raise CommandRefusedError(
                    ErrorCode.CONFLICT, f"The other history has also corrected entry {previous_number}."
                )
            new_input = revisions[previous_number].get_input()
            order = self._renumber_order(item, new_input.order)
            new_inputs[number] = replace(new_input, order=order, by=self._convert_number(item, new_input.by))
        for event in entry.events:
            if isinstance(event, HeadlineEvent):
                play.announce(
                    re.sub(r"\[(\d+)]", lambda match: f"[{self._find_number(item, int(match[1]))}]", event.text)
                )
        return apply_correction(self._campaign, play, new_inputs)

    def _renumber_order(self, item: BranchEntry, order: CommandEnvelope) -> CommandEnvelope:
        """Return `order`, a command on the branch of `item`, with the new number of each entry that it names."""
        command = dict(order.command)
        for name in command.keys() & ENTRY_ARGUMENTS:
            if isinstance(value := command[name], int):
                command[name] = self._convert_number(item, value)
            elif isinstance(value, list):
                command[name] = [self._convert_number(item, number) for number in value]
        return replace(order, command=command)

    def _convert_number(self, item: BranchEntry, number: int) -> int:
        """Return `_find_number`. Raise CommandRefusedError if the entry is not in the merged history."""
        if (new_number := self._find_number(item, number)) is None:
            raise CommandRefusedError(ErrorCode.GONE, f"It refers to entry {number}, which is left out.")
        return new_number

    def _find_number(self, item: BranchEntry, number: int) -> int | None:
        """Return the merged number of entry `number` on the branch of `item`, or None if it has none."""
        branch, index = self._plan.local if item.is_local else self._plan.pulled, number - self._plan.fork_number - 1
        if index < 0:
            return number
        return self._numbers_by_key.get(branch[index].key) if index < len(branch) else None

    def _create_play(self) -> Play:
        campaign = self._campaign
        input_provider = LiveInputProvider(campaign.dice, None, None, campaign.journal)
        # A refusal is shown to the GM, so it may name what the entry's sender could not see.
        return Play(campaign.game, campaign.state, GM, input_provider)

    def _summarize_entry(self, entry: Entry) -> str:
        return summarize_entry(self._create_play(), entry) or entry.verb


def _validate_rolls(play: Play, entry: Entry, result: Entry) -> None:
    """Raise CommandRefusedError if `entry` modified a roll, and its `result` in `play` has modified another instead.

    A command such as an invoke takes the latest roll, which the other clone may have replaced.
    """
    rolls, new_rolls = (
        {roll.id: roll for roll in list_whole_entities(item.changes, AFTER) if isinstance(roll, Roll)}
        for item in (entry, result)
    )
    modified_rolls = [roll for roll in rolls.values() if entry.changes[roll.id][BEFORE]]
    # A trigger may roll in one replay and not in another.
    if not modified_rolls or entry.inputs.firings or result.inputs.firings:
        return
    is_same = all(_list_faces(roll) == _list_faces(play.state.entities.get(roll.id)) for roll in modified_rolls)
    if not is_same or new_rolls.keys() - rolls.keys():
        raise CommandRefusedError(ErrorCode.GONE, "The roll that it changed has been replaced.")


def _list_faces(entity: Entity | None) -> list[int]:
    return [die.face for die in entity.result().dice] if isinstance(entity, Roll) else []
