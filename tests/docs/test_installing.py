"""What the README's installs give a GM. Each of them builds a wheel, while the other tests run the source tree."""

import subprocess
import sys

from gloaming.rulesets import list_game_names
from tests.docs.pages import ROOT


def test_a_wheel_has_the_module_the_board_page_and_each_demo(gloam, tmp_path):
    site = tmp_path / "site"
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", site, ROOT], check=True)

    source = ROOT / "foundry-module"
    expected_paths = [path for path in source.glob("gloaming_*/**/*.*") if "__pycache__" not in path.parts]
    assert source / "gloaming_foundry/board/index.html" in expected_paths
    assert source / "gloaming_system/system.json" in expected_paths
    assert [path for path in expected_paths if not (site / path.relative_to(source)).exists()] == []

    gloam.env["PYTHONPATH"] = str(site)
    for game in list_game_names():
        assert (site / "gloaming/rulesets" / game / "demo.play").exists()
        assert gloam(f"demo {game}").endswith(f"`gloam init {game}`.")
