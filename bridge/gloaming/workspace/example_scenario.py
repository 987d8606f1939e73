"""The scenario that a new campaign starts with."""

import shlex

from gloaming.engine.game import Game

_TEMPLATE = """\
# `gloam check` plays each scenario in a fresh campaign in memory, under the house rules in gloam.toml.
# Lines are commands without the `gloam`. Those above the first scenario are set-up for each one.
# To start from your own characters instead, make `cast` the first line.
{new}

scenario A condition stays until it is cleared
apply {who} blessed --custom
expect {who} blessed 1
clear {who} blessed
expect {who} blessed 0

scenario A command that names nobody is refused
refused apply nobody blessed --custom
"""


def build_example_scenario(game: Game) -> str:
    """Return the text of an example `.play` file for `game`.

    The generic one asserts nothing that a house rule can change, and uses an NPC, which has no creation limits.
    """
    if game.starter_scenarios:
        return game.starter_scenarios
    new_command = game.verbs["new"].usage.example
    return _TEMPLATE.format(new=f"{new_command} --npc", who=shlex.quote(shlex.split(new_command)[1].casefold()))
