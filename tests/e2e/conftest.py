"""Fixtures for the browser tests: Chromium, the fake Foundry and test environments."""

from functools import partial

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.fake_foundry.browser import TIMEOUT_SECONDS, launch_browser
from tests.support.fake_foundry.foundry import Foundry
from tests.support.foundry_environment import FoundryTestEnvironment


# Sync Playwright keeps an event loop running in this thread, so it must stop before any asyncio test starts.
@pytest.fixture(scope="package")
def browser():
    """Headless Chromium, shared by the package's tests."""
    expect.set_options(timeout=TIMEOUT_SECONDS * 1000)
    with sync_playwright() as playwright, launch_browser(playwright) as chromium:
        yield chromium


@pytest.fixture
def foundry(browser):
    """A fake Foundry server with no world. An uncaught error on any of its pages fails the test."""
    foundry = Foundry(browser)
    try:
        yield foundry
        errors = foundry.take_errors()
    finally:
        foundry.close()
    assert not errors, "\n\n".join(errors)


@pytest.fixture
def world(foundry):
    """A world with Gloaming enabled, and the users GM, Co-GM, Alice and Bob."""
    return foundry.add_world()


@pytest.fixture
def create_environment(foundry, gloam):
    """A factory of FoundryTestEnvironment: `create_environment("lens", "new Mira ...")`."""
    return partial(FoundryTestEnvironment, foundry, gloam)


@pytest.fixture
def hexenstein(create_environment):
    """A factory of FoundryTestEnvironment for Hexenstein with Ana and Bo. It accepts the keyword arguments."""
    setup_script = """new Ana --aether 4 --pattern 3 --void 2 --vitality 4 --psyche 3
              new Bo --aether 2 --void 1 --vitality 2 --psyche 1"""
    return partial(create_environment, "hexenstein", setup_script)
