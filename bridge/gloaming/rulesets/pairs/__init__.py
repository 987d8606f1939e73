"""Ron Helwig's attribute-pair game, in which every roll joins two of six attributes."""

from gloaming.rulesets.pairs.game import PairsGame

GAME = PairsGame()
