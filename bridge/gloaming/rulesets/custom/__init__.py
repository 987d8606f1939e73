"""The rule set of a game that the GM declares in gloam.toml: its meters, stats, rests and rolls."""

from gloaming.rulesets.custom.game import CustomGame

GAME = CustomGame()
