"""Shell completion for a verb's arguments."""

from collections.abc import Callable
from contextlib import suppress

from gloaming.engine.arguments import Argument
from gloaming.engine.selectors import GROUP_SELECTORS
from gloaming.errors import GloamingError
from gloaming_cli.campaign_lookup import load_game_settings, open_client

_COMPLETED_ARGUMENTS = frozenset(
    ("who", "selector", "pool", "meters", "condition", "conditions", "boundary", "field", "set", "kind", "dice")
)


def build_completer(argument: Argument) -> Callable[[str], list[str]] | None:
    """Return Typer's `autocompletion` callback for `argument`, or None if its values cannot be listed."""
    if not (argument.choices or argument.name in _COMPLETED_ARGUMENTS):
        return None

    def complete_word(incomplete: str) -> list[str]:
        """Return the candidates that start with `incomplete`, in any case."""
        # A shell cannot show an error during completion. The command itself will report it.
        with suppress(GloamingError):
            words = [word for word in _list_candidates(argument) if word.casefold().startswith(incomplete.casefold())]
            # Typer filters by a case-sensitive prefix, so the typed letters keep their case.
            return [incomplete + word[len(incomplete) :] for word in words]
        return []

    return complete_word


def _list_candidates(argument: Argument) -> list[str]:
    """Return the values of `argument` in the current campaign."""
    if argument.choices:
        return [str(choice) for choice in argument.choices]
    if argument.name in ("who", "selector"):
        with open_client() as client:
            return [*client.send_command({"type": "who", "selector": "all"}).value, *GROUP_SELECTORS]
    game, settings = load_game_settings()
    return game.list_argument_values(settings).get(argument.name, [])
