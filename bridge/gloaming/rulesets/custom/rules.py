"""The rules that every custom game shares."""

from gloaming.sdk import Rulebook

RULES = Rulebook()

STATS = RULES.add(
    "stats",
    "gloaming",
    "A stat is a signed number. A character starts with the value in gloam.toml, and keeps its own if that changes.",
)
SPENDING = RULES.add("spending", "gloaming", "A character cannot spend more points than the meter holds.")
POINTS = RULES.add(
    "points", "gloaming", "A hit subtracts points and stops at 0. Healing and gaining add them, up to the maximum."
)
RESTING = RULES.add(
    "resting",
    "gloaming",
    "A rest moves the clock once, however many rest, and takes effect at its end. It includes no other rest. "
    "On the wall clock, a player's rest takes its real time.",
)
ROLLING = RULES.add(
    "rolling",
    "gloaming",
    "A roll adds its kept dice, stats and numbers. It succeeds if it reaches the difficulty. "
    "A roll-under succeeds at or under its target, to which a modifier is added.",
)
