"""Fixtures for the tests of the Python API."""

import pytest

from gloaming import connect
from gloaming.rulesets import load_game
from gloaming.workspace.workspace import create_campaign


@pytest.fixture
def campaign_cli(gloam, monkeypatch):
    """The CLI in an empty Hexenstein campaign. This process shares its backup directory."""
    for variable in ("XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(variable, gloam.env[variable])
    create_campaign(gloam.root, load_game("hexenstein"))
    return gloam


@pytest.fixture
def client(campaign_cli):
    """A client of that campaign, whose entry 1 created Ana."""
    with connect(campaign_cli.root) as client:
        client.run_line("new Ana --aether 9 --void 2")
        yield client
