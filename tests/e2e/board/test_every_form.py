"""Checks that are generated for every game: each form's layout and wording, touch targets, and axe-core's rules."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from gloaming.engine.arguments import get_arguments
from gloaming.rulesets import load_game
from tests.e2e.board.shared_games import LAPTOP, SETUP_LINES, SMALL_PHONE
from tests.support.controls import open_menu

AUDIT_SCRIPT = Path(__file__).with_name("form-audit.js")
AXE_SCRIPT = Path(__file__).parents[3] / "foundry-module/node_modules/axe-core/axe.min.js"
RUN_AXE = """async () => (await axe.run({ preload: false })).violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id}: ${node.html.slice(0, 120)} ${node.failureSummary.replaceAll(/\\s+/g, ' ')}`))"""

#: Commands after which the sheets also have their conditional buttons: offers, open rolls and conditions.
PLAY_LINES = {
    "hexenstein": ("hit bo 2", "apply ana hexed --custom --stacks 2"),
    "lens": ("award ana 2", "set ana void 2", "save ana body --vs 6 --dice 1,2,3", "hit ana 2 body --ask"),
    "carrington": ("compel ana proud", "accept ana", "roll ana charm --dice 1,4", "compel ana locket --minor"),
    "pairs": ("ask party agility --vs 8", "roll ana agility --vs 8"),
    "custom": ("roll ana attack --vs 9", "apply ana hexed --custom --secret --for 1h", "set ana note.plan flee"),
    "daggerheart": ("aspect add Trap --hidden", "compel ana fog", "roll ana --vs 9 --dice 7,2", "invoke ana pilot"),
}


@pytest.mark.parametrize("viewport", [SMALL_PHONE, LAPTOP], ids=["phone", "laptop"])
@pytest.mark.parametrize("name", SETUP_LINES)
def test_every_form_is_uncovered_and_has_no_command_line_wording(use_game, name, viewport):
    game = use_game(name)
    game.run_lines(*PLAY_LINES[name])
    verbs_by_role = {}
    for role, tabs in {
        "--board": ("Table", "Sheets"),
        "--player ana": ("Sheets", "Table"),
        "--table": ("Table",),
    }.items():
        board = game.open_board(role, viewport)
        board.page.evaluate(f"() => {{ {AUDIT_SCRIPT.read_text()} }}")
        for tab in tabs:
            expect(board.open_tab(tab)).to_contain_text("Ana")
            result = board.page.evaluate("(height) => auditForms(height)", 44 if viewport is SMALL_PHONE else 0)
            assert result["problems"] == [], (role, tab)
            verbs_by_role.setdefault(role, set()).update(result["verbs"])
    expressible_verbs = {
        tag
        for tag, verb in load_game(name).verbs.items()
        if not verb.usage.internal and all(argument.kind != "data" for argument in get_arguments(verb).values())
    }
    assert verbs_by_role["--board"] >= expressible_verbs
    assert verbs_by_role["--player ana"] & {"roll", "spend"}
    assert not verbs_by_role["--table"]


@pytest.mark.parametrize("name", SETUP_LINES)
def test_axe_reports_no_violation_in_either_theme(use_game, name):
    game = use_game(name)
    game.run_lines(*PLAY_LINES[name])

    def assert_accessible(page):
        page.evaluate(f"() => {{ {AXE_SCRIPT.read_text()} }}")
        for theme in ("light", "dark"):
            page.emulate_media(color_scheme=theme)
            violations = page.evaluate(RUN_AXE)
            assert not violations, "\n".join((theme, *violations))

    gm = game.open_board()
    open_menu(gm.open_tab("Table"))
    assert_accessible(gm.page)
    sheet = game.open_player_sheet()
    assert_accessible(sheet.page)
    sheet.locator("[aria-haspopup=dialog]:is([data-verb=roll], .gl-gauge):not([aria-disabled])").last.click()
    expect(sheet.page.locator("dialog .gl-outlook")).to_have_attribute("aria-busy", "false")
    assert_accessible(sheet.page)
