"""A valid command for every verb of every game. Commands that target an actor target Ana."""

from gloaming.engine.command_line.parser import parse_line
from gloaming.rulesets import load_game
from gloaming.workspace.registry import get_campaign_verbs

GAMES = ("hexenstein", "lens", "carrington", "pairs", "daggerheart", "custom")

_DICE = [{"sides": 12, "face": 7}, {"sides": 12, "face": 3}]

#: The arguments of verbs that have no command line, and therefore no usage example.
_INTERNAL_VERB_ARGUMENTS = {
    "tick": {},
    "reset-clock": {},
    "parse": {"line": "status"},
    "configure": {"edits": [[["clock"], "game"]]},
    "run": {"steps": [{"order": {"command": {"type": "sunset"}}}]},
    "import": {"rows": [{"place": "cast.csv:2", "new": {"name": "Imp", "npc": True}}]},
    "edit": {"id": ":table"},
    "export": {},
    "foundry-edit": {"who": "Ana", "values": {}},
    "foundry-token": {"who": "Ana", "names": ["Ana 2"]},
    "foundry-token-restore": {"entry": 1, "ids": []},
    "foundry-date": {"time": 50_000},
    "foundry-sun": {"hours": [20_000, 60_000]},
    "report": {"who": "Ana", "dice": _DICE},
    "foundryborne-roll": {"who": "Ana", "dice": _DICE, "total": 10},
    "foundryborne-sheet": {"who": "Ana", "values": {"class": "Bard"}},
}
#: Replacements for usage examples that only a GM may send, of verbs that an owner may also use.
_OWNER_LINES = {
    ("lens", "roll"): "roll ana body --vs 4",
    ("lens", "rest"): "rest ana",
    ("carrington", "compel"): "compel ana proud --suggest",
}


def build_sample_commands(game):
    """Return a valid command for each verb of `game`, by tag."""
    verbs, commands = get_campaign_verbs(load_game(game)), {}
    for tag, verb in verbs.items():
        line = _OWNER_LINES.get((game, tag), verb.usage.example)
        command = parse_line(verbs, line).command if line else {"type": tag, **_INTERNAL_VERB_ARGUMENTS[tag]}
        commands[tag] = command | {"who": "Ana"} if command.get("who", "table") != "table" else command
    return commands
