"""Fixtures for the tests of file synchronization, import and export."""

import pytest

from tests.support.on_disk_campaign import OnDiskCampaign


@pytest.fixture
def campaign(tmp_path):
    """A Hexenstein campaign on disk, with Ana, Bo and the NPC Wolf."""
    return OnDiskCampaign.create_with_actors(tmp_path / "campaign", "hexenstein")


@pytest.fixture
def create_campaign(tmp_path):
    """A function that creates a campaign of the given game on disk, with no actors."""
    return lambda game: OnDiskCampaign(tmp_path / game, game)
