"""Parsing and validation of the `[mirror]` table of gloam.toml."""

import pytest

from gloaming.engine.execution.settings_update import InvalidSettingError, read_settings
from gloaming.foundry.mirror_config import read_mirror
from gloaming.rulesets.hexenstein import GAME


def parse_mirror_table(**mirror_table):
    """Return the mirror configuration of a Hexenstein campaign whose `[mirror]` table is `mirror_table`."""
    return read_mirror(GAME, read_settings(GAME, {"rules": "hexenstein", "mirror": mirror_table}))


def test_key_overrides_or_disables_the_preset_mapping():
    mirror = parse_mirror_table(
        preset="worldbuilding", psyche=False, void="system.void.value", **{"armor.value": "system.ac"}
    )
    assert mirror.actor == {
        "system.health.max": "vitality.max",
        "system.health.value": "vitality",
        "system.void.value": "void",
        "system.ac": "armor",
    }


@pytest.mark.parametrize(
    ("mirror_table", "expected_message"),
    [
        ({"vitalty": "system.health"}, "Did you mean vitality"),
        ({"vitality": "ownership.default"}, "system.health"),
        ({"vitality": "system.__proto__.x"}, "system.health"),
        ({"vitality": True}, "system.health"),
        ({"vitality": "system.hp", "psyche": "system.hp"}, "already mirrors vitality"),
        ({"preset": "worldbiulding"}, "Did you mean worldbuilding"),
        ({"preset": "foundryborne"}, "none of this game's meters"),
        ({"npcs": "mooks"}, "group:NAME"),
    ],
)
def test_invalid_key_is_rejected_with_a_suggested_fix(mirror_table, expected_message):
    with pytest.raises(InvalidSettingError, match=expected_message):
        parse_mirror_table(**mirror_table)


def test_invalid_key_in_the_file_is_reported_with_its_line_number(hexenstein_cli):
    path = hexenstein_cli.root / "gloam.toml"
    path.write_text('rules = "hexenstein"\n[mirror]\nvitalty = "system.health"\n', encoding="utf-8")
    assert "gloam.toml:3" in hexenstein_cli.run_line("status").stderr
