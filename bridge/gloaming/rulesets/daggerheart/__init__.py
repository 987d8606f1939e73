"""Daggerheart, with the fan supplement that gives it Fate's Aspects."""

from gloaming.rulesets.daggerheart.game import DaggerheartGame

GAME = DaggerheartGame()
