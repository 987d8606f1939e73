"""The help pages of the CLI and of each verb."""

import pytest

from gloaming.rulesets import list_game_names, load_game
from gloaming.workspace.registry import get_campaign_verbs
from gloaming_cli.framework.command_builder import build_verb_command
from gloaming_cli.framework.help import format_help


@pytest.mark.parametrize("game", list_game_names())
def test_every_page_fits_eighty_columns_and_has_its_example(game, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    for tag, verb in get_campaign_verbs(load_game(game)).items():
        if not verb.usage.internal:
            lines = list(format_help(build_verb_command(verb), f"gloam {tag}"))
            assert max(map(len, lines)) <= 80, tag
            assert f"Example: gloam {verb.usage.example}" in " ".join(" ".join(lines).split())


def test_help_command_and_help_options_print_the_same_page(hexenstein_cli):
    assert hexenstein_cli("help rest") == hexenstein_cli("rest -h") == hexenstein_cli("rest party --help")
    assert hexenstein_cli("help") == hexenstein_cli("") == hexenstein_cli("--help")


def test_the_listing_has_sections_and_an_example_on_its_own_line(gloam):
    listing = gloam("--help")
    assert "  init    Start a campaign.\n          $ gloam init hexenstein thrones\n  module " in listing
    assert "  -n, --dry-run  Say what would happen" in gloam("module zip --help")


def test_command_group_without_a_subcommand_lists_its_subcommands(gloam):
    assert "install  Copy the module" in gloam.run_failing("module", 2)
