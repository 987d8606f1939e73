"""The rule set of The Carrington Event: aspects are phrases, and invoking any of them costs a box."""

from gloaming.rulesets.carrington.game import CarringtonGame

GAME = CarringtonGame()
