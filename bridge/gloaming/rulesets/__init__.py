"""The rule sets. Each is a package with a `GAME`, in this package or in the entry point group `gloaming.rulesets`."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from gloaming.engine.game import Game
from gloaming.engine.text.name_matching import build_unknown_error

ENTRY_POINT_GROUP = "gloaming.rulesets"


def list_game_names() -> list[str]:
    """Return the names of the built-in and installed games, sorted."""
    return sorted(_find_builtin_modules() | _find_plugin_modules())


@cache
def load_game(name: str) -> Game:
    """Import and return the game `name`. Raise CommandRefusedError if there is none."""
    key = name.strip().casefold()
    module_name = _find_builtin_modules().get(key) or _find_plugin_modules().get(key)
    if module_name is None:
        raise build_unknown_error(name, "game", list_game_names())
    game: Game = import_module(module_name).GAME
    return game


def _find_builtin_modules() -> dict[str, str]:
    return {module.name: f"{__name__}.{module.name}" for module in iter_modules(__path__) if module.ispkg}


def _find_plugin_modules() -> dict[str, str]:
    from importlib.metadata import entry_points  # Slow, and most campaigns never need it.

    return {entry_point.name: entry_point.module for entry_point in entry_points(group=ENTRY_POINT_GROUP)}
