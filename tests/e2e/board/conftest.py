"""Fixtures for the board page's browser tests."""

import pytest

from tests.e2e.board.pages import BoardBrowser
from tests.e2e.board.shared_games import SharedGame


@pytest.fixture
def board_browser(browser):
    """A BoardBrowser. An error on any of its pages fails the test."""
    board_browser = BoardBrowser(browser)
    yield board_browser
    board_browser.close()
    assert not board_browser.errors, "\n\n".join(board_browser.errors)


@pytest.fixture(scope="package")
def _shared_games():
    """The SharedGame of each game that a test has used so far, by name."""
    games = {}
    yield games
    for game in games.values():
        game.close()


@pytest.fixture
def use_game(browser, _shared_games, tmp_path_factory):
    """A function that returns the SharedGame of a name, as it was set up. An error on its pages fails the test."""
    used_games = []

    def get_game(name):
        if name not in _shared_games:
            _shared_games[name] = SharedGame(browser, tmp_path_factory.mktemp(name), name)
        used_games.append(_shared_games[name])
        return _shared_games[name]

    yield get_game
    for game in used_games:
        errors, game.board_browser.errors = game.board_browser.errors, []
        game.undo_test_entries()
        assert not errors, "\n\n".join(errors)
