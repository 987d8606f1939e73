"""The manual's setup steps, from an empty directory to a paired world, with the module as it is installed."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from gloaming.rulesets import list_game_names
from tests.docs.pages import ROOT, list_recipes
from tests.support.foundry_environment import pair_tab


@pytest.mark.parametrize("game", list_game_names())
def test_documented_setup_syncs_a_new_campaign_to_foundry(game, gloam, foundry):
    assert list_recipes(ROOT / "docs/foundry.md") == ["init hexenstein", "module install", "start", "pair"]
    data_directory = Path(gloam.env["HOME"], "FoundryVTT")
    (data_directory / "Data").mkdir(parents=True)

    gloam(gloam(f"init {game}").partition("try: gloam ")[2])
    gloam(f"module install --data '{data_directory}'")
    gloam.start_daemon()
    world = foundry.add_world(modules=[data_directory / "Data/modules/gloaming"])
    tab = foundry.open_tab(world, "GM")
    expect(pair_tab(tab, gloam("pair")).get_by_role("status")).to_contain_text("Connected")

    name = gloam("who party")
    tab.wait_until(lambda: [actor["name"] for actor in world.list_documents("Actor") if actor["flags"]] == [name])
    tab.wait_until(lambda: gloam.run_line("doctor").returncode == 0)
