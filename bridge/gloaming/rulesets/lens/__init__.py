"""The rule set of The Lens: four pools pay for damage and for Boosts, and an overdrawn pool Braces or Falls."""

from gloaming.rulesets.lens.game import LensGame

GAME = LensGame()
