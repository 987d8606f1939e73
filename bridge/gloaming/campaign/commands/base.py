"""The base class of commands that read or rewrite history."""

from gloaming.campaign.history.corrections import Correction
from gloaming.campaign.history.interface import History
from gloaming.engine.play import Play
from gloaming.engine.verb import CommandEnvelope, Verb
from gloaming.errors import CommandRefusedError, ErrorCode


class HistoryVerb(Verb, frozen=True):
    """A command that needs the journal. One that only reads it also inherits from `Query`."""

    def resolve(self, play: Play) -> None:
        """Refuse to run as a command of the game, as the replay of a malformed pulled entry would ask."""
        raise CommandRefusedError(ErrorCode.INVALID, f"`{self.get_tag()}` cannot be replayed.")

    def execute_command(self, history: History, play: Play, envelope: CommandEnvelope) -> Correction | None:
        """Execute this command on `history`, and return the correction to commit, or None.

        Like any command, it writes its events and its result to `play`. `envelope` has its options, such as `note`.

        Raises:
            CommandRefusedError: If the command is refused.
        """
        raise NotImplementedError
