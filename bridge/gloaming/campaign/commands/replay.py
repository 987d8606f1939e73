"""The `replay` command, which replays a session under other house rules without committing."""

from typing import Annotated

from gloaming.campaign.commands.base import HistoryVerb
from gloaming.campaign.history.interface import History
from gloaming.campaign.history.replay import replay_entry, rewind_state
from gloaming.campaign.history.sessions import SessionOption, find_session_span, read_effective_entries
from gloaming.campaign.history.summaries import DownstreamChanges, summarize_entry
from gloaming.engine.play import Play
from gloaming.engine.rulebook import CORRECTION
from gloaming.engine.settings import Settings
from gloaming.engine.text.state_diff import emit_state_diff
from gloaming.engine.values import MAX_LIST_LENGTH, BoundedText, about
from gloaming.engine.verb import CommandEnvelope, Query, Usage
from gloaming.engine.verbs.house import SetHouseRule
from gloaming.engine.widgets import Text
from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.storage.journal.changes import AFTER


class Replay(HistoryVerb, Query, frozen=True, tag="replay"):
    """Show how the last session would have gone under other house rules, with the same dice. It changes nothing."""

    usage = Usage("", "replay", section="History")

    house: Annotated[
        tuple[BoundedText, ...],
        MAX_LIST_LENGTH,
        about("KEY=VALUE, as `gloam house` lists them. Give it once for each."),
    ] = ()
    session: SessionOption = None

    def execute_command(self, history: History, play: Play, envelope: CommandEnvelope) -> None:
        """Replay the session in `history` up to the first refused entry, and write the differences to `play`.

        Raises:
            CommandRefusedError: If the principal may not read secrets, or if `session` or `house` is invalid.
        """
        if not play.principal.secrets:
            raise CommandRefusedError(
                ErrorCode.FORBIDDEN, "A replay may contain the GM's secrets. Request it on the command line."
            )
        session, span = find_session_span(history.journal, play, self.session)
        entries = rewind_state(history.journal, play, span)
        first_entities = {entity_id: play.state.entities.get(entity_id) for entity_id in play.original_entities}
        self._apply_house_rules(play)
        downstream_changes, changed_numbers = DownstreamChanges(play), []
        stop_number, failure = span.stop, None
        for entry in entries:
            try:
                replayed = replay_entry(history, play, entry, entry.get_input())
                if Settings.id in replayed.changes and not entry.corrects:
                    self._apply_house_rules(play)
            except CommandRefusedError as error:
                stop_number = entry.number
                failure = {"entry": entry.number, "what": summarize_entry(play, entry), "why": error.message}
                break
            if replayed.events != entry.events and Settings.id not in entry.changes:
                downstream_changes.add_entry(entry, replayed)
                changed_numbers.append(entry.number)
        play.announce(f"Session {session} again")
        # Compare with the recorded state at the entry where the replay stopped.
        recorded_entities = {**play.original_entities, **first_entities}
        replayed_entries = read_effective_entries(history.journal, range(span.start, stop_number))
        recorded_entities |= history.journal.patch_entities(
            {**play.state.entities, **recorded_entities}, (entry.changes for entry in replayed_entries), AFTER
        )
        emit_state_diff(play, CORRECTION, recorded_entities)
        downstream_changes.emit_messages()
        play.value = {"session": session, "changed": changed_numbers, "stops": failure}
        if failure:
            play.widgets.append(Text("It stops making sense at [{entry}] ({what}). {why}".format_map(failure)))
        else:
            play.widgets.append(
                Text("Every command is still valid." if changed_numbers else "Every result is the same.")
            )

    def _apply_house_rules(self, play: Play) -> None:
        """Apply the overrides in `house`, and discard all events. They take precedence over the session's settings."""
        for assignment in self.house:
            key, separator, value = assignment.partition("=")
            if not (separator and key.strip()):
                raise CommandRefusedError(
                    ErrorCode.INVALID, f"--house takes KEY=VALUE, not {assignment!r}. `gloam house` lists the keys."
                )
            SetHouseRule(key.strip(), value.strip()).resolve(play)
        play.take_events()
