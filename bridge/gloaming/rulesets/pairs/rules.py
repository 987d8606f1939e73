"""The attribute-pair game's rules in our own words."""

from gloaming.sdk import Rulebook

RULES = Rulebook()

ASPECT = RULES.add(
    "aspect",
    "page",
    "An Aspect joins two attributes: add their scores, take away 20, halve it and round up. It may be negative.",
)
DERIVED = RULES.add(
    "derived", "ruling", "An Aspect is never stored or set. It is worked out from the two scores as they now stand."
)
ASPECT_TABLE = RULES.add(
    "aspect-table",
    "game",
    "Each of the fifteen pairs of STR, DEX, CON, INT, WIS and CHA has a name, from Agility (STR+DEX) to Willpower "
    "(WIS+CHA).",
    house="aspects",
)
SCORES = RULES.add(
    "scores",
    "game",
    "Scores come from the array 15, 14, 13, 12, 10, 8, from a 27-point buy, from 4d6 less the lowest die, or from 3d6 "
    "in order.",
)
ANY_SCORE = RULES.add(
    "any-score",
    "ruling",
    "Any score from 1 to 30 is accepted, and one that is not given is 10. Rolled scores fall in the order STR, DEX, "
    "CON, INT, WIS, CHA.",
)
POINT_BUY = RULES.add(
    "point-buy",
    "ruling",
    "A bought score starts at 8 and goes up to 15. Each step costs 1 point, but the steps to 14 and 15 cost 2.",
)
BODY_TYPE = RULES.add(
    "body-type",
    "game",
    "A Body Type adds 1 to one score and takes 1 from another, before any Aspect is worked out.",
    house="body_types",
)
POOL = RULES.add("pool", "page", "A roll is as many d4 as the Aspect, and never fewer than one.", house="dice")
ADVANTAGE = RULES.add(
    "advantage", "game", "Each advantage adds a die and each disadvantage takes one, before the minimum of one die."
)
DIFFICULTY = RULES.add(
    "difficulty",
    "game",
    "A roll succeeds if its sum reaches the difficulty: Easy 4, Moderate 8, Hard 12, Very Hard 16, "
    "Nearly Impossible 20.",
)
ATTEMPT = RULES.add(
    "attempt",
    "game",
    "A player cannot start a check with an Aspect of 0 or less. A roll that the GM calls for always happens.",
)
CALLED_ROLL = RULES.add(
    "called-roll",
    "ruling",
    "A roll is called when the GM gives it or asks for it; any other is the player's own attempt. A player who is "
    "asked may propose another Aspect, and the roll waits until the GM allows it or they roll the one named.",
)
TURN = RULES.add("turn", "game", "A turn in a conflict starts with Action Load at minus the Action Point Bonus.")
ACTION = RULES.add(
    "action",
    "game",
    "An action needs its Aspect less Load to be above 0 and at least its cost, usually 1. Each point of Load above 0 "
    "takes a die. The cost is added to Load afterwards. Called rolls ignore Load.",
)
LOAD = RULES.add(
    "load",
    "ruling",
    "The Action Point Bonus is 1 unless the GM gives another. Load is 0 until a first turn, and only a new turn "
    "resets it. Load alone decides whether an action can be taken, even with an Aspect of 0.",
)
D20 = RULES.add(
    "d20",
    "page",
    "In the d20 variant, an Aspect's modifier is the average of its two attributes' modifiers, rounded down, and is "
    "added to a d20.",
    house="dice",
)
D20_DICE = RULES.add(
    "d20-dice",
    "ruling",
    "An attribute's modifier is its score less 10, halved and rounded down. Advantages and disadvantages cancel one "
    "for one; any left over roll two d20 and keep the better or the worse.",
    house="dice",
)
D20_LIMITS = RULES.add(
    "d20-limits",
    "ruling",
    "In the d20 variant anyone may attempt anything. Actions are still limited by the Aspect's d4 value, and Load "
    "above 0 comes off the total. The difficulties keep their numbers.",
    house="dice",
)
