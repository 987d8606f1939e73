"""The mechanism of undo, redo and amend: rewind the state, then replay the later entries with their recorded inputs."""

from collections import deque
from collections.abc import Mapping

from msgspec.structs import replace

from gloaming.campaign.entry_views import has_public_view_changed
from gloaming.campaign.history.interface import History
from gloaming.campaign.history.replay import replay_entry, rewind_state
from gloaming.campaign.history.summaries import DownstreamChanges, summarize_entry
from gloaming.engine.play import Play
from gloaming.engine.rulebook import CORRECTION
from gloaming.engine.text.state_diff import emit_state_diff
from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.storage.journal.entries import Entry, EntryInput
from gloaming.storage.journal.journal import Journal
from gloaming.storage.journal.revision_buffer import RevisionBuffer

#: Subscribers get the corrected entries, and this many of the latest other revisions that their audience can see.
MAX_PUBLISHED_REVISIONS = 1_000
#: A replay of this many entries reports its progress.
_MIN_TRACKED_ENTRIES = 2_000


class Correction:
    """The data that a command which rewrites history adds to its commit.

    Attributes:
        previous_inputs: The input that each corrected entry had before, by entry number.
        revisions: The new revision of each entry that the replay changed.
        published_revisions: Those of them that subscribers get, by entry number and without their changes.
        public_numbers: The numbers of the published revisions whose public view changed.
    """

    def __init__(self) -> None:
        self.previous_inputs: dict[int, EntryInput] = {}
        self.revisions = RevisionBuffer()
        self.published_revisions: dict[int, Entry] = {}
        self.public_numbers: set[int] = set()
        #: Secret and public revisions are limited separately, so that players cannot count the secret ones.
        self._downstream_numbers: dict[bool, deque[int]] = {False: deque(), True: deque()}

    def add_revision(self, revision: Entry, *, is_public: bool) -> None:
        """Add `revision`, which follows all earlier ones. `is_public` means that its public view changed."""
        self.revisions.append_revision(revision)
        self.published_revisions[revision.number] = replace(revision, changes={})
        if is_public:
            self.public_numbers.add(revision.number)
        if revision.number not in self.previous_inputs:
            numbers = self._downstream_numbers[is_public]
            numbers.append(revision.number)
            if len(numbers) > MAX_PUBLISHED_REVISIONS:
                self.public_numbers.discard(self.published_revisions.pop(numbers.popleft()).number)


def apply_correction(
    history: History, play: Play, new_inputs: Mapping[int, EntryInput], amended_number: int = 0
) -> Correction:
    """Replace the inputs of entries, replay all entries from the first of them, and return the data to commit.

    Args:
        history: Contains the entries.
        play: Receives the state changes, and events that describe them.
        new_inputs: The replacement inputs, by entry number.
        amended_number: The entry that gets a new command, or 0.

    Raises:
        CommandRefusedError: If the new command or a replayed command is refused.
    """
    pending_seconds = history.get_pending_seconds()
    span = range(min(new_inputs), history.journal.latest_number + 1)
    entries = rewind_state(history.journal, play, span)
    correction, downstream_changes = Correction(), DownstreamChanges(play)
    numbers = history.track_progress(span, "Replaying later entries") if len(span) >= _MIN_TRACKED_ENTRIES else span
    for number, entry in zip(numbers, entries, strict=True):
        entry_input = entry.get_input()
        if number in new_inputs:
            correction.previous_inputs[number], entry_input = entry_input, new_inputs[number]
        is_amended = number == amended_number
        try:
            replayed = replay_entry(history, play, entry, entry_input, is_amended=is_amended)
        except CommandRefusedError as error:
            raise error if is_amended else _build_conflict_error(play, entry, error) from None
        if replayed is not entry and replayed != entry:
            correction.add_revision(replayed, is_public=has_public_view_changed(play.game, entry, replayed))
            if replayed.events != entry.events:
                downstream_changes.add_entry(entry, replayed)
    if play.table.epoch is not None and (wall_time := play.input_provider.clock) is not None:
        pending_seconds = max(wall_time - play.now, 0)
    emit_state_diff(play, CORRECTION, play.get_changes()[0], pending_seconds)
    downstream_changes.emit_messages()
    return correction


def get_active_entry(journal: Journal, number: int) -> Entry:
    """Return the current revision of entry `number` in `journal`.

    Raises:
        CommandRefusedError: If the entry does not exist or is undone.
    """
    entry = journal.get_entry(number)
    if entry is None:
        raise CommandRefusedError(
            ErrorCode.UNKNOWN, f"There is no entry {number}. The latest is {journal.latest_number}."
        )
    if entry.undone:
        raise CommandRefusedError(
            ErrorCode.UNDONE, f"Entry {number} is already undone. `gloam undo {entry.by}` restores it."
        )
    return entry


def _build_conflict_error(play: Play, entry: Entry, cause: CommandRefusedError) -> CommandRefusedError:
    summary = summarize_entry(play, entry)
    label = f"Entry {entry.number}" + (f" ({summary})" if summary else "")
    # `cause` describes a hypothetical state, in which something that is now public may still be secret.
    reason, rule = (f" {cause.message}", cause.rule) if play.principal.secrets else ("", "")
    next_step = "It stays undone" if entry.undone else "Undo or amend it first, or undo both together"
    return CommandRefusedError(ErrorCode.CONFLICT, f"{label} could no longer stand.{reason} {next_step}.", rule)
