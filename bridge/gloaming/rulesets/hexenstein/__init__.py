"""The rule set of Hexenstein: Of Empty Thrones, a live-action game on the Accelerant rules."""

from gloaming.rulesets.hexenstein.game import HexensteinGame

GAME = HexensteinGame()
