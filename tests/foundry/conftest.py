"""Fixtures for testing Foundry synchronization over the wire protocol, with no browser."""

from contextlib import ExitStack, closing
from functools import partial

import pytest

from tests.support.fake_tab import ServedCampaign


@pytest.fixture
def serve_campaign(gloam):
    """A factory of ServedCampaign, which takes the game, a setup script and extra lines of gloam.toml."""
    with ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(closing(ServedCampaign(gloam, *arguments, **options)))


@pytest.fixture
def hexenstein(serve_campaign):
    """A factory of ServedCampaign for Hexenstein with the PC Ana and the NPC Goblin."""
    setup_script = """new Ana --aether 4 --void 2 --vitality 4 --psyche 3
              new Goblin --npc --vitality 3"""
    return partial(serve_campaign, "hexenstein", setup_script)
