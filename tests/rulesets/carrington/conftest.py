"""Fixtures for the tests of The Carrington Event."""

import pytest

from tests.support.in_memory_campaign import InMemoryCampaign


@pytest.fixture
def in_memory_campaign():
    """A campaign with two PCs and an unrevealed NPC."""
    return InMemoryCampaign(
        "carrington",
        "new Edith --archetype Duelist --mystery Locket --flaw Proud --ability charm=good",
        "new Osric --archetype Smith --mystery Reborn --flaw Gambler",
        "new Warden --npc --archetype 'CANARY One' --flaw 'CANARY Two' --ability canary=superb --ability canard=good",
    )
