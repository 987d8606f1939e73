"""Regenerate docs/images/foundry.png in the fake Foundry: `python -m scripts.screenshot_foundry [OUTPUT_DIRECTORY]`.

If OUTPUT_DIRECTORY is given, each window and the chat log are also saved there, in both themes.
"""

import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from tests.support.fake_foundry.browser import launch_browser
from tests.support.fake_foundry.foundry import GLOAMING_SYSTEM, Foundry
from tests.support.foundry_environment import (
    API,
    FoundryTestEnvironment,
    close_window,
    open_panel,
    open_sheet,
    pair_tab,
    press_button,
    run_macro_line,
)
from tests.support.processes import GloamRunner

IMAGE_PATH = Path(__file__).parents[1] / "docs/images/foundry.png"
SETUP_SCRIPT = """new Tamsin --class Ranger --community Seaborne --experience "Ferry Pilot:3"
          new Orrin --class Bard --ancestry Faun --experience "Talks His Way In:2"
          new Poacher --npc --difficulty 13 --motives "Set snares, slip away"
          aspect add "Swinging Cargo\""""
COMMAND_LINES = (
    'roll tamsin --against poacher --invoke ferry --create "Tangled Net" --on poacher --dice 9,6',
    "spend tamsin 2 stress",
    'compel tamsin seaborne "You cannot leave a barge adrift"',
)


def move_window(window, left, top):
    """Move `window` to the pixel position `left`, `top`."""
    window.evaluate(
        "(frame, position) => foundry.applications.instances.get(frame.id).setPosition(position)",
        {"left": left, "top": top},
    )


def save_both_themes(tab, locator, path):
    """Save `locator` in `tab` as `<path>-light.png` and `<path>-dark.png`."""
    for theme in ("light", "dark"):
        tab.set_theme(theme)
        tab.evaluate_script(
            "(theme) => void (document.querySelector('.chat-log').className = 'chat-log themed theme-' + theme)", theme
        )
        locator.screenshot(path=f"{path}-{theme}.png")


def save_other_windows(environment, gm, tamsin, output_directory):
    """Save the GM's windows and chat log in `output_directory`. `tamsin` is the UUID of the sheet's actor."""

    def save_window(name, window):
        save_both_themes(gm, window, output_directory / name)
        close_window(window)

    environment.world.clamps["system.power.value"] = (0, 2)
    run_macro_line(gm, "set orrin hope 4")
    gm.evaluate_script("game.time.advance(3 * 86400)")
    save_window("questions", gm.page.locator("#gloaming-questions"))
    save_window("panel", open_panel(gm))
    save_window("sheet", open_sheet(gm, tamsin))
    gm.open_settings_menu("gloaming.connection")
    save_window("connection", gm.page.locator("#gloaming-connection"))
    crew = environment.world.create_document("Folder", {"name": "Crew"})
    for name in ("Poacher", "Bargeman"):
        environment.world.add_actor(name, folder=crew.removeprefix("Folder."))
    gm.click_context_option(crew, "Enrol in Gloaming")
    save_window("enrol", gm.page.locator(".gloaming-window"))
    run_macro_line(gm, "undo")
    environment.flush_writes(gm)
    save_both_themes(gm, gm.page.locator("#chat"), output_directory / "chat")


def save_system_sheets(environment, output_directory):
    """Save each state of an actor's sheet in a `gloaming-system` world."""
    gm = environment.open_tab("GM")
    _, actor_sheet = gm.create_actor("Wren")
    save_both_themes(gm, actor_sheet, output_directory / "system-unpaired")
    close_window(pair_tab(gm, environment.pairing_string))
    actor_sheet.get_by_role("form").wait_for()
    save_both_themes(gm, actor_sheet, output_directory / "system-creation")
    for name in ("aether", "vitality", "psyche"):
        actor_sheet.locator(f"[name={name}]").fill("3")
    press_button(actor_sheet, "Enrol")
    actor_sheet.locator(".gl-sheet").wait_for()
    save_both_themes(gm, actor_sheet, output_directory / "system-sheet")
    environment.world.disabled_modules.add("gloaming")
    gm.reload_page()
    gm.open_sheet(environment.wait_for_actor(gm, "Wren"))
    save_both_themes(gm, gm.page, output_directory / "system-disabled")


def main(output_directory):
    """Save the image at IMAGE_PATH and, unless `output_directory` is None, every other screenshot there."""
    with (
        TemporaryDirectory() as home,
        sync_playwright() as playwright,
        launch_browser(playwright) as browser,
        closing(Foundry(browser)) as foundry,
        closing(GloamRunner(Path(home, "barge"), Path(home))) as gloam,
    ):
        environment = FoundryTestEnvironment(
            foundry, gloam, "daggerheart", SETUP_SCRIPT, settings='[mirror]\npreset = "worldbuilding"'
        )
        gm = environment.open_paired_tab()
        tamsin = environment.wait_for_actor(gm, "Tamsin", "Alice")
        for line in COMMAND_LINES:
            run_macro_line(gm, line)
        alice = environment.open_tab("Alice")
        alice.page.set_viewport_size({"width": 1280, "height": 760})
        alice.page.add_style_tag(content="#ui-left, #notifications { display: none }")
        run_macro_line(alice, "status")
        move_window(open_sheet(alice, tamsin), 20, 20)
        alice.evaluate_script(f"void {API}.openTracker()")
        tracker = alice.page.locator("#gloaming-tracker")
        tracker.evaluate("(frame) => foundry.applications.instances.get(frame.id).setPosition({ width: 430 })")
        move_window(tracker, 517, 20)
        alice.page.screenshot(path=IMAGE_PATH)
        if output_directory:
            save_both_themes(alice, tracker, output_directory / "tracker")
            save_other_windows(environment, gm, tamsin, output_directory)
            with closing(Foundry(browser)) as server, closing(GloamRunner(Path(home, "mill"), Path(home))) as campaign:
                save_system_sheets(
                    FoundryTestEnvironment(server, campaign, "hexenstein", system=GLOAMING_SYSTEM), output_directory
                )


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else None)
