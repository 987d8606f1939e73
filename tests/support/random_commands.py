"""Random command lines, from tests/rulesets/GAME/command_templates.py. In a template, `{a|b}` is a choice."""

import re
from importlib import import_module

CHOICE_PATTERN = re.compile(r"\{([^{}]*)\}")

#: WHO is a placeholder for the rule set's own selectors.
COMMON_LINES = """
advance {1s|30s|1m|4m|5m|6h|1d|9d}
advance --to {sunrise|sunset|09:30}
sunrise
sunset
end {scene|session|chapter}
apply WHO marked --custom
apply WHO marked --custom {--secret|--for 2m|--secret --for 1h}
clear WHO {--all|marked}
refresh WHO
set WHO note.plan {flee|""}
group WHO mill {|--remove}
rename WHO {Renamed|Zed}
remove {zed|renamed|copy}
new Copy --like WHO {|--npc}
accept WHO
decline WHO
"""


def load_templates(game):
    """Import and return the command template module of `game`."""
    return import_module(f"tests.rulesets.{game}.command_templates")


def list_setup_lines(game):
    """Return the command lines that create the test actors of `game`."""
    return load_templates(game).SETUP_SCRIPT.strip().splitlines()


def list_templates(game):
    """Return the command templates of `game` and the common ones, with WHO substituted."""
    lines = [line for line in (load_templates(game).COMMAND_TEMPLATES + COMMON_LINES).splitlines() if line]
    return [line.replace("WHO", load_templates(game).WHO) for line in lines]


def generate_line(game, choose):
    """Return a random command line for `game`. `choose` selects an item of a list, like `Random.choice`."""
    line = choose(list_templates(game))
    while CHOICE_PATTERN.search(line):
        line = CHOICE_PATTERN.sub(lambda match: choose(match[1].split("|")), line)
    return line
