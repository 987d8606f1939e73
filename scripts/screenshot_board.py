"""Regenerate the board's screenshots: `python -m scripts.screenshot_board OUTPUT_DIRECTORY [GAME...]`.

Each view of each game's demo is captured in both themes, at desktop width and at phone width. The images in the docs
are `hexenstein-banner-screen.png`, `daggerheart-panel-screen.png` and `lens-phone-screen.png`.
"""

import json
import shlex
import sys
from base64 import b64encode
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from gloaming.rulesets import list_game_names
from tests.e2e.board.pages import DESKTOP, PHONE, BoardBrowser, play_demo
from tests.support.fake_foundry.browser import launch_browser
from tests.support.processes import GloamRunner

#: Short enough for the README's first screen.
BANNER = {"width": 1280, "height": 380}


def save_screenshots(page, output_directory, name):
    """Save `page` at each size and in each theme, as `<name>-<size>-<theme>.png` in `output_directory`."""
    for size, viewport in {"desk": DESKTOP, "phone": PHONE}.items():
        page.set_viewport_size(viewport)
        page.evaluate("scrollTo(0, 0)")
        for theme in ("light", "dark"):
            page.emulate_media(color_scheme=theme)
            page.screenshot(path=output_directory / f"{name}-{size}-{theme}.png")


def capture_game_views(board_browser, gloam, game, output_directory):
    """Run the demo of `game`, and save screenshots of each board view in `output_directory`."""
    play_demo(gloam, game)
    daemon = gloam.start_daemon()
    save_screenshots(board_browser.open_url(f"http://127.0.0.1:{daemon.port}/").page, output_directory, "door")

    gm = board_browser.open_paired_page(gloam)
    gm.page.emulate_media(color_scheme="dark")
    gm.page.screenshot(path=output_directory / f"{game}-panel-screen.png")
    gm.page.set_viewport_size(BANNER)
    gm.page.screenshot(path=output_directory / f"{game}-banner-screen.png")
    save_screenshots(gm.page, output_directory, f"{game}-panel")
    open_first_form(gm.open_tab("Table").locator(".gl-cast"))
    save_screenshots(gm.page, output_directory, f"{game}-form")
    gm.page.keyboard.press("Escape")
    gm.open_tab("Sheets").wait_for()
    save_screenshots(gm.page, output_directory, f"{game}-sheets")
    gm.open_tab("Charts").locator(".gl-run").wait_for()
    save_screenshots(gm.page, output_directory, f"{game}-charts")

    character_name = json.loads(gloam("who party --json"))["value"][0]
    player = board_browser.open_paired_page(gloam, f"--player {shlex.quote(character_name)}")
    save_screenshots(player.page, output_directory, f"{game}-player")
    open_first_form(player.open_sheet(character_name), verb="roll" if game != "hexenstein" else "spend")
    save_screenshots(player.page, output_directory, f"{game}-roll")
    save_screenshots(board_browser.open_paired_page(gloam, "--table").page, output_directory, f"{game}-projector")
    names = f"{game}-player-phone-light.png", f"{game}-roll-phone-light.png", f"{game}-player-phone-dark.png"
    paths = [output_directory / name for name in names]
    save_side_by_side(board_browser.browser, paths, output_directory / f"{game}-phone-screen.png")


def open_first_form(container, verb=""):
    """Open the first enabled form in `container`, of `verb` if given, pick a difficulty, and wait for its outlook."""
    verb_selector = f"[data-verb={verb}]" if verb else ""
    container.locator(f"[aria-haspopup=dialog]{verb_selector}:not([aria-disabled])").first.click()
    dialog = container.page.locator("dialog")
    for difficulty in dialog.locator("[name=vs]").all()[1:2]:
        difficulty.check()
    container.page.wait_for_timeout(1000)


def save_side_by_side(browser, paths, output_path):
    """Save the PNG files at `paths` in one row, as `output_path`."""
    images = "".join(f'<img src="data:image/png;base64,{b64encode(path.read_bytes()).decode()}">' for path in paths)
    with closing(browser.new_page()) as page:
        page.set_content(f'<p style="display: flex; gap: 12px; width: max-content; background: gray">{images}</p>')
        page.locator("p").screenshot(path=output_path)


def main(output_directory, *games):
    """Save screenshots of `games`, by default every game, in `output_directory`."""
    Path(output_directory).mkdir(parents=True, exist_ok=True)
    with sync_playwright() as playwright, launch_browser(playwright) as browser:
        for game in games or list_game_names():
            with (
                TemporaryDirectory() as root,
                closing(GloamRunner(Path(root, "campaign"), Path(root, "home"))) as gloam,
                closing(BoardBrowser(browser)) as board_browser,
            ):
                capture_game_views(board_browser, gloam, game, Path(output_directory))
                assert not board_browser.errors, board_browser.errors


if __name__ == "__main__":
    main(*sys.argv[1:])
