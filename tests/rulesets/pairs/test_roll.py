"""Roll results and the persistence of called rolls in Pairs."""

import pytest

from tests.support.in_memory_campaign import InMemoryCampaign


@pytest.mark.parametrize(
    ("dice", "arguments", "note", "modifiers"),
    [
        ("d4", "--action --advantage 2", "Dice: Agility 4 (STR 15, DEX 13) − 1 Load + 2 advantage", []),
        ("d4", "--disadvantage 4", "Dice: Agility 4 (STR 15, DEX 13) − 4 disadvantage, but never fewer than one", []),
        (
            "d20",
            "--action --advantage 2",
            "Agility +1 (STR 15, DEX 13) with 2 advantages",
            [("Agility", 1), ("Load", -1)],
        ),
    ],
)
def test_result_lists_the_sources_of_dice_and_modifiers(dice, arguments, note, modifiers):
    in_memory_campaign = InMemoryCampaign("pairs", "new Kit --str 15 --dex 13", "set kit load 1", f"house dice {dice}")
    (roll,) = in_memory_campaign.run_line(f"roll kit agility {arguments}").story.lines[0].rolls
    assert roll.notes == (note,)
    assert [(modifier.source, modifier.amount) for modifier in roll.modifiers] == modifiers


def test_called_roll_and_latest_roll_persist_between_commands(gloam):
    gloam("init pairs")
    gloam("new Kit --str 15 --dex 13")
    gloam("ask kit tact --vs 3 --advantage 2")
    assert "Roll Tact against 3 with 2 advantages" in gloam("status")
    assert "--aspect" in gloam.run_failing("accept kit presence")
    gloam("accept kit --dice 1,2")
    assert gloam("get roll success") == "yes"


def test_import_rejects_called_roll_with_unknown_aspect(gloam):
    gloam("init pairs")
    gloam("new Kit")
    gloam("ask kit tact")
    (gloam.root / "kit.json").write_text(gloam("export").replace('"tact"', '"stealth"'), encoding="utf-8")
    assert "check.aspect" in gloam.run_failing("import kit.json")
