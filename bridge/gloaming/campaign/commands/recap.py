"""The `recap` command, which renders a session as Markdown. It uses only public data, whoever sends it."""

import re
from collections.abc import Iterator

from gloaming.campaign.commands.base import HistoryVerb
from gloaming.campaign.history.interface import History
from gloaming.campaign.history.replay import move_state, rewind_state
from gloaming.campaign.history.sessions import SessionOption, find_session_span
from gloaming.engine.execution.inputs import PUBLIC_AUDIENCE
from gloaming.engine.play import Play
from gloaming.engine.text.narration import narrate_events
from gloaming.engine.text.summaries import EventSummary, filter_public_events
from gloaming.engine.time.calendar import format_game_time
from gloaming.engine.verb import CommandEnvelope, Query, Usage
from gloaming.engine.views import build_roster
from gloaming.engine.widgets import Cell, RollResult, Text
from gloaming.storage.journal.changes import AFTER

#: Inline markup, a leading list marker, and the characters that turn plain text into an autolink or a mention.
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>&|~#$@]|^[-+=]|:(?=//)|(?<=www)\.")


class Recap(HistoryVerb, Query, frozen=True, tag="recap"):
    """Write a session as Markdown for the players, with nothing secret in it."""

    usage = Usage("", "recap", access="anyone", section="History")

    session: SessionOption = None

    def execute_command(self, history: History, play: Play, envelope: CommandEnvelope) -> None:
        """Write to `play` the Markdown for the session's public events in `history`, and for the party at its end."""
        session, span = find_session_span(history.journal, play, self.session)
        lines, scene = [f"# {play.game.get_title(play.settings)}, session {session}"], 0
        for entry in rewind_state(history.journal, play, span):
            if entry.corrects:
                continue
            events = [] if entry.undone else filter_public_events(entry.events)
            if items := list(_format_list_items(narrate_events(play.game, events))):
                if scene != play.table.scene:
                    scene = play.table.scene
                    lines += ["", f"## Scene {scene}, {format_game_time(play, play.now)}", ""]
                lines += items
            move_state(history.journal, play, entry, AFTER)
        if not scene:
            lines += ["", "Nothing has happened yet."]
        if party := play.actors("party"):
            grid = build_roster(play.create_view(PUBLIC_AUDIENCE), party)
            header_rows = [map(_format_cell, grid.columns), ["---"] * len(grid.columns)]
            rows = [*header_rows, *(map(_format_cell, row) for row in grid.rows)]
            lines += ["", f"## The party, {format_game_time(play, play.now)}", ""]
            lines += [f"| {' | '.join(row)} |" for row in rows]
        play.value = "\n".join(lines)
        play.widgets.append(Text(play.value))


def _format_list_items(summary: EventSummary) -> Iterator[str]:
    """Yield `summary` as Markdown list items. A line with a name is nested under the preceding line that has none."""
    indent = ""
    if summary.title:
        indent = "  "
        yield f"- {_escape_markdown(summary.title)}"
    for line in summary.lines:
        if not line.name:
            indent = "  " if line.sentence else ""
            if line.sentence:
                yield f"- {_escape_markdown(line.sentence)}"
            continue
        name = f"**{_escape_markdown(line.name)}**" if line.subject else ""
        for roll in line.rolls:
            yield f"{indent}- {name} rolls {_escape_markdown(_format_roll(roll))}."
        if line.sentence:
            separator = " " if line.sentence.startswith(" ") else ""
            yield f"{indent}- {name}{separator}{_escape_markdown(line.sentence)}"


def _format_roll(roll: RollResult) -> str:
    """Return the title of `roll`, followed by its total and outcome, as in "Agility: 12, success"."""
    result = ", ".join(filter(None, ("" if roll.total is None else str(roll.total), roll.outcome)))
    return ": ".join(filter(None, (roll.title, result)))


def _format_cell(cell: Cell) -> str:
    return _escape_markdown(cell) if isinstance(cell, str) else f"{cell.value}/{cell.max}"


def _escape_markdown(text: str) -> str:
    """Return `text` on one line, with Markdown syntax and a leading ordered-list marker escaped."""
    escaped = _MARKDOWN_SYNTAX.sub(r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"^(\d+)([.)])", r"\1\\\2", escaped)
