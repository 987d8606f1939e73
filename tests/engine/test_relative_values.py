"""A signed `set` in each game: counts change, and signed fields are replaced."""

import pytest

from gloaming import CommandRefusedError
from gloaming.testing import InMemoryCampaign

NEW_LINES = {
    "lens": "new Ana --body 11 --mind 11 --spirit 11 --luck 11",
    "carrington": "new Ana --archetype Pilot --mystery Marked --flaw Proud",
    "pairs": "new Ana --str 15 --dex 14 --con 13 --int 12 --wis 10 --cha 8",
    "daggerheart": "new Ana --npc",
}


@pytest.mark.parametrize(
    ("game", "who", "field", "initial", "value", "expected"),
    [
        ("lens", "ana", "xp", 3, "+2", 5),
        ("lens", "ana", "void-spent", 3, "−1", 2),
        ("lens", "ana", "trauma", 1, "-4", 0),
        ("lens", "ana", "body.persistence", 3, "-1", -1),
        ("carrington", "ana", "owed-failures", 1, "+1", 2),
        ("carrington", "ana", "ability.charm", 2, "+1", "good"),
        ("pairs", "ana", "str", 15, "+1", 16),
        ("pairs", "ana", "str", 2, "-5", 1),
        ("pairs", "ana", "load", 3, "-1", -1),
        ("pairs", "ana", "load", 3, "+1", 1),
        ("daggerheart", "ana", "difficulty", 12, "+2", 14),
        ("daggerheart", "table", "fear", 3, "-1", 2),
        ("daggerheart", "table", "fear", 11, "+3", 12),
    ],
)
def test_signed_value(game, who, field, initial, value, expected):
    campaign = InMemoryCampaign(game)
    campaign.run_line(NEW_LINES[game])
    campaign.run_line(f"set {who} {field} {initial}")
    campaign.run_line(f"set {who} {field} {value}")
    assert campaign.get_field(who, field) == expected


def test_count_without_a_value_cannot_change():
    campaign = InMemoryCampaign("daggerheart")
    campaign.run_line(NEW_LINES["daggerheart"])
    with pytest.raises(CommandRefusedError, match=r"Difficulty is none, so \+2 has nothing to change"):
        campaign.run_line("set ana difficulty +2")
