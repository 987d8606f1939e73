"""A rule set in a third-party package gets the full CLI, and the guide to writing one is accurate."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from gloaming.engine.base_game import BaseGame
from gloaming.engine.game import Game
from gloaming.rulesets.pairs import PairsGame
from tests.support.in_memory_campaign import InMemoryCampaign

PLUGIN_DIRECTORY = Path(__file__).parent
GUIDE = (PLUGIN_DIRECTORY.parent.parent / "docs" / "writing-a-game.md").read_text(encoding="utf-8")


def find_code_blocks(text, language):
    """Return the contents of the fenced code blocks of `language` in the Markdown `text`."""
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def install_plugin(directory):
    """Install the Lantern package under `directory`, and return the path to add to PYTHONPATH."""
    source = shutil.copytree(PLUGIN_DIRECTORY, directory / "source")
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "--quiet", "--target", directory / "site", source], check=True
    )
    return str(directory / "site")


# One test, so that parallel workers build the package only once.
async def test_an_installed_game_gets_the_cli_and_the_daemon(gloam, tmp_path):
    assert "no game called 'lantern'" in gloam.run_failing("init lantern")
    gloam.env["PYTHONPATH"] = install_plugin(tmp_path)

    assert "lantern" in gloam("init --help")
    assert "Relics 0→1" in gloam("demo lantern")
    assert gloam(f"check '{PLUGIN_DIRECTORY / 'lantern.play'}'").endswith("3 passed, 0 failed")

    assert "gloam new Ida --oil 2" in gloam("init lantern")
    assert "Burn 1 Oil to search the dark." in gloam("--help")
    assert "How much the lantern holds." in gloam("new --help")
    assert "house find_on = 4" in gloam("rules delve")
    gloam("new Ida --oil 1")
    assert "Oil 1→0  rolls 6  Relics 0→1" in gloam("delve ida --dice 6")
    assert "Ida has 0 Oil and needs 1." in gloam.run_failing("delve ida")
    gloam("undo")
    assert gloam("get ida relics") == "0"

    async with gloam.start_daemon().connect_client() as client:
        assert (await client.send_request({"type": "delve", "who": "ida"}, dice=[5]))["type"] == "done"
        snapshot = await client.exchange_frame({"type": "subscribe"})
    assert snapshot["forms"]["delve"]["arguments"][0]["control"] == {"label": "Who", "picker": "actors"}
    assert snapshot["table"]["steppers"]["oil"]["decrease"][0]["preset"] == {"field": "oil", "value": "-1"}
    assert re.search(r"Relics +1", gloam("show ida"))


@pytest.mark.parametrize(
    ("language", "filename"),
    [("python", "gloaming_lantern/__init__.py"), ("toml", "pyproject.toml"), ("text", "lantern.play")],
)
def test_guide_code_blocks_match_the_plugin_source(language, filename):
    code_blocks = find_code_blocks(GUIDE[GUIDE.index("## Register it") : GUIDE.index("## Add a verb")], language)
    assert code_blocks
    assert [
        block for block in code_blocks if block not in (PLUGIN_DIRECTORY / filename).read_text(encoding="utf-8")
    ] == []


def test_verb_from_the_guide_extends_an_existing_game():
    namespace = {"__name__": __name__}
    exec(find_code_blocks(GUIDE.partition("## Add a verb")[2], "python")[0], namespace)

    class WithStagger(PairsGame):
        own_verbs = (*PairsGame.own_verbs, namespace["Stagger"])

    harness = InMemoryCampaign(WithStagger(), "new Kit", "stagger kit", "stagger kit 2")
    assert harness.get_field("kit", "load") == "3"


def test_game_from_the_guide_runs_with_the_sdk_imports():
    namespace = {"__name__": __name__}
    exec("\n".join(find_code_blocks(GUIDE.partition("## Add a verb")[0], "python")), namespace)

    harness = InMemoryCampaign(namespace["GAME"], "new Ida --oil 2", "delve ida --dice 4")
    assert (harness.get_field("ida", "relics"), harness.get_field("ida", "oil")) == ("1", "1")


def test_game_docstring_lists_every_attribute_and_hook():
    members = {name for name in (*vars(BaseGame), *BaseGame.__annotations__) if not name.startswith("_")}
    assert set(re.findall(r"`([a-z_]+)`", Game.__doc__)) == members
