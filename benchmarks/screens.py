"""The time from the GM's action on the board page until its result is drawn, by the size of the campaign."""

from collections import defaultdict
from contextlib import closing
from statistics import median

from playwright.sync_api import sync_playwright

from benchmarks.results import ResultRow, format_milliseconds
from gloaming.rulesets import load_game
from tests.e2e.board.pages import BoardBrowser
from tests.support.controls import locate_button, locate_step
from tests.support.fake_foundry.browser import launch_browser

NPC_COUNTS = 10, 1_000, 10_000
GROUP_SIZE = 10
#: The spends in the session, which the log and the charts read.
ENTRY_COUNT = 200
POOL_SIZE = 1_000
TRIGGERS = "".join(f'[triggers.hour-{hour}]\non = "at:{hour:02}:30"\nrun = ["heal party 1"]\n' for hour in range(24))
#: The delay before an action, so that the work of the previous one is not timed.
PAUSE_MS = 400

#: Clicks `element`, or types `input` in it. Resolves once a frame with `text` in the first `selector` is painted.
TIME_ACTION = """(element, { input, selector, text }) => new Promise((resolve, reject) => {
    const isShown = () => document.querySelector(selector)?.textContent.includes(text);
    if (isShown()) throw new Error(`${selector} contains "${text}" before the action.`);
    setTimeout(reject, 60_000, new Error(`Timed out waiting for "${text}" in ${selector}.`));
    const startedAt = performance.now();
    const pollFrame = () => requestAnimationFrame(() => setTimeout(() => {
        if (isShown()) resolve((performance.now() - startedAt) / 1000);
        else pollFrame();
    }));
    if (input === null) element.click();
    else Object.assign(element, { value: input }).dispatchEvent(new Event("input"));
    pollFrame();
})"""
#: Resolves with the seconds from the start of the navigation until the cast is painted.
TIME_LOAD = """
globalThis.loadSeconds = new Promise((resolve) => new MutationObserver((_, observer) => {
    if (!document.querySelector(".gl-roster tbody")) return;
    observer.disconnect();
    setTimeout(() => resolve(performance.now() / 1000));
}).observe(document, { subtree: true, childList: true }));
"""


def measure_screens(bench):
    """The GM's actions on the board page, with 10 to 10,000 NPCs."""
    browser = bench.enter_context(launch_browser(bench.enter_context(sync_playwright())))
    samples = defaultdict(lambda: defaultdict(list))
    for npc_count in NPC_COUNTS:
        with closing(BoardBrowser(browser)) as board_browser:
            board = board_browser.open_paired_page(gloam := _start_campaign(bench, npc_count))
            board.page.add_init_script(TIME_LOAD)
            for _ in range(bench.get_round_count(3)):
                for description, seconds in _time_actions(board, gloam):
                    samples[description][npc_count].append(seconds)
            assert not board_browser.errors, board_browser.errors
    for description, seconds_by_count in samples.items():
        *smaller_results, (npc_count, time_text) = (
            (count, format_milliseconds(median(seconds))) for count, seconds in seconds_by_count.items()
        )
        comparison = ", ".join(f"{count:,} NPCs {text}" for count, text in reversed(smaller_results))
        yield ResultRow(f"{description}, {npc_count:,} NPCs", time_text, comparison)


def _start_campaign(bench, npc_count):
    """Return the runner of a served campaign with six PCs, `npc_count` NPCs in groups, and 24 triggers."""
    gloam = bench.create_runner(f"screens-{npc_count}")
    gloam("init hexenstein")
    with (gloam.root / "gloam.toml").open("a", encoding="utf-8") as file:
        file.write(f"\n{TRIGGERS}")
    lines = [
        "new Ana --aether 4 --pattern 3 --flux 2 --void 2 --vitality 4",
        "new Hero --like ana --count 5",
        f"set ana aether.max {POOL_SIZE} --force",
        *(
            f"new 'Guard {index}th' --npc --aether 4 --vitality 4 --count {GROUP_SIZE} --group squad-{index}"
            for index in range(npc_count // GROUP_SIZE)
        ),
    ]
    gloam("run -", stdin="\n".join(lines))
    gloam.game = load_game("hexenstein")
    client = bench.connect_client(gloam)
    client.time_change(f"set ana aether {POOL_SIZE} --force")
    for _ in range(ENTRY_COUNT):
        client.time_change("spend ana 1 aether")
    return gloam


def _time_actions(board, gloam):
    """Perform each action once on `board`, whose campaign `gloam` runs. Yield its description and its seconds."""
    page = board.page

    def time_action(target, selector, text="", typed_text=None):
        page.wait_for_timeout(PAUSE_MS)
        return target.evaluate(TIME_ACTION, {"input": typed_text, "selector": selector, "text": text}, timeout=0)

    gloam("set ana aether 100")
    gloam("spend npcs 1 aether")
    page.wait_for_timeout(PAUSE_MS)
    page.reload()
    yield "Loading the board page", page.evaluate("loadSeconds")
    spend_button = locate_step(page, "aether", "decrease").first
    yield "A meter's − button", time_action(spend_button, "[data-field=aether]", "99")
    # A small cast has no search fields.
    if (search := page.get_by_role("searchbox")).count():
        yield "Searching the cast", time_action(search, "[data-key=npcs] tr:has(.gl-meter)", "squad-99", "squad-99")
        search.fill("")

    command_line = page.get_by_role("textbox")
    preview = ".gl-output[aria-busy=false]"
    yield "Previewing a spend on the command line", time_action(command_line, preview, "99→98", "spend ana 1 aether")
    yield "Previewing a Long Rest of all there", time_action(command_line, preview, "Long Rest", "rest all long")
    command_line.fill("")

    yield "Ticking all NPCs", time_action(page.get_by_label("Tick NPCs"), "[data-key=npcs] tbody :checked")
    dialog, outlook = page.locator("dialog"), "dialog .gl-outlook[aria-busy=false]"
    yield "Opening their Long Rest, with its preview", time_action(locate_button(page, "Long Rest"), outlook, "3→4")
    if (search := dialog.get_by_role("searchbox")).count():
        yield "Searching in that form", time_action(search, "dialog .gl-chips:empty", typed_text="nobody")
    yield "That Long Rest", time_action(dialog.locator("[type=submit]"), ".gl-entry", "Long Rest")
    yield "A meter's − button after it", time_action(spend_button, "[data-field=aether]", "98")
    undo_button = page.locator(".gl-entry [data-verb=undo]").nth(1)
    yield "Undoing it", time_action(undo_button, ".gl-entry", "Undid")
    yield "Earlier entries of the log", time_action(locate_button(page, "Earlier entries"), ".gl-entry:nth-child(30)")
    gloam("refresh npcs")

    yield "The Sheets tab", time_action(locate_button(page, "Sheets"), ".gl-sheet")
    yield "The Charts tab", time_action(locate_button(page, "Charts"), ".gl-chart")
    yield "The Table tab", time_action(locate_button(page, "Table"), "[data-key=Table]:not([hidden])")
