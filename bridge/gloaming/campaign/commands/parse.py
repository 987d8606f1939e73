"""The `parse` query, with which a view's command line turns its text into a command."""

from typing import Annotated

from gloaming.campaign.commands.base import HistoryVerb
from gloaming.campaign.history.interface import History
from gloaming.engine.command_line.parser import parse_line
from gloaming.engine.play import Play
from gloaming.engine.values import BoundedText, about
from gloaming.engine.verb import CommandEnvelope, Query, Usage


class Parse(HistoryVerb, Query, frozen=True, tag="parse"):
    """Return the command and the options that a command line describes, without running it."""

    usage = Usage("", "", access="anyone", internal=True)

    line: Annotated[BoundedText, about("The arguments of a `gloam` command.")]

    def execute_command(self, history: History, play: Play, envelope: CommandEnvelope) -> None:
        """Put the envelope of `line` in `play.value`. Raise UsageError if it matches no verb of `history`."""
        play.value = parse_line(history.verbs, self.line)
