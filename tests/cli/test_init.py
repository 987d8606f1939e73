"""`gloam init`: the files of a new campaign."""

import pytest

from gloaming.rulesets import list_game_names


@pytest.mark.parametrize("game", list_game_names())
def test_a_new_campaign_has_a_scenario_that_passes(gloam, game):
    gloam(f"init {game} thrones")
    assert gloam("-C thrones check").endswith("2 passed, 0 failed")


def test_init_overwrites_no_existing_file(gloam):
    existing_path = gloam.root / "tests/example.play"
    existing_path.parent.mkdir()
    existing_path.write_text("# Mine", encoding="utf-8")
    gloam("init hexenstein")
    assert existing_path.read_text(encoding="utf-8") == "# Mine"
    assert "already a campaign" in gloam.run_failing("init lens")
