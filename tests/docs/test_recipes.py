"""The `gloam` commands that pages show outside console blocks."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from gloaming.rulesets import list_game_names, load_game
from gloaming.workspace.registry import get_campaign_verbs
from gloaming_cli import app
from gloaming_cli.framework.command_builder import build_verb_command
from gloaming_cli.framework.help import is_group
from tests.docs.pages import CODE_BLOCK_PATTERN, PAGES, ROOT, get_page_name, list_recipes, read_page

#: These need the fake Foundry or another package: see tests/e2e/foundry/test_setup.py and tests/example_plugin.
RUN_ELSEWHERE = ("docs/foundry.md", "docs/writing-a-game.md")


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if list_recipes(page) and get_page_name(page) not in RUN_ELSEWHERE],
    ids=get_page_name,
)
def test_each_recipe_runs(page, gloam):
    home = Path(gloam.env["HOME"])
    gloam(f"init hexenstein '{home / 'thrones'}'")
    for line in list_recipes(page):
        gloam.root = home if line.startswith("-C") else home / "thrones"
        line = re.sub(r"\$HOME|%h", "~", line)
        if line.endswith("serve"):
            assert gloam.start_line(f"{line} --port 0").stdout.readline().startswith("Serving Hexenstein")
        else:
            gloam(line)


def test_the_python_watcher_reports_harm_to_pcs(hexenstein_cli):
    blocks = CODE_BLOCK_PATTERN.findall(read_page(ROOT / "docs/scripting.md"))
    (code,) = (body for language, body in blocks if language == "python")
    hexenstein_cli("new Wolf --npc --vitality 3")
    options = {"cwd": hexenstein_cli.root, "env": hexenstein_cli.env, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", code], **options) as watcher:
        try:
            assert watcher.stdout.readline() == "Watching\n"
            hexenstein_cli("hit wolf,bo 1")
            assert watcher.stdout.readline() == "Bo is down to 1\n"
        finally:
            watcher.kill()


def test_commands_in_prose_name_real_verbs_and_options():
    # `stagger` is the verb that writing-a-game.md has its reader add.
    options_by_verb = {"help": set(), "stagger": set(), "": {"--version", "--install-completion"}}
    commands = [(name, app.RootGroup().get_command(None, name)) for name in app.get_local_command_modules()]
    commands += [
        (tag, build_verb_command(verb))
        for game in list_game_names()
        for tag, verb in get_campaign_verbs(load_game(game)).items()
    ]
    for name, command in commands:
        for subcommand in command.commands.values() if is_group(command) else [command]:
            options = {
                option for parameter in subcommand.params for option in (*parameter.opts, *parameter.secondary_opts)
            }
            options_by_verb.setdefault(name.partition(" ")[0], set()).update(options)
    invalid_commands = []
    for page in PAGES:
        for line in re.findall(r"`gloam (?:-C \S+ )?([^`]+)`", CODE_BLOCK_PATTERN.sub("", read_page(page))):
            verb = "" if line.startswith("-") else line.split()[0]
            options = set(re.findall(r"(?<!\S)--?[a-z][\w-]*", line)) - {"--help"}
            if not verb.isupper() and not (verb in options_by_verb and options <= options_by_verb[verb]):
                invalid_commands.append(f"{get_page_name(page)}: gloam {line}")
    assert invalid_commands == []


def test_manual_does_not_mirror_meters_to_worldbuilding_attributes():
    """Simple Worldbuilding's release cannot draw `system.attributes` on Foundry v14."""
    assert [get_page_name(page) for page in PAGES if '= "system.attributes.' in read_page(page)] == []
    (row,) = re.findall(r"^\| Simple Worldbuilding \|.*", read_page(ROOT / "docs/foundry.md"), re.MULTILINE)
    assert "cannot draw attributes on v14" in row
    assert "prefer the Gloaming System" in row
