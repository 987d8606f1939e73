"""The fake Foundry fixture of the guarantee tests."""

import pytest
from playwright.sync_api import sync_playwright

from tests.support.fake_foundry.browser import launch_browser
from tests.support.fake_foundry.foundry import Foundry
from tests.support.foundry_environment import FoundryTestEnvironment


@pytest.fixture
def foundry_environment(gloam):
    """A Hexenstein campaign with Ana and Bo, its daemon, and a fake Foundry world. A page error fails the test."""
    # Sync Playwright keeps an event loop running, so it must not outlast this test into an asyncio one.
    with sync_playwright() as playwright, launch_browser(playwright) as chromium:
        foundry = Foundry(chromium)
        try:
            yield FoundryTestEnvironment(foundry, gloam, "hexenstein", "new Ana --aether 4\nnew Bo --aether 4")
            errors = foundry.take_errors()
        finally:
            foundry.close()
    assert not errors, "\n\n".join(errors)
