"""The rulebook of Hexenstein: each rule's id, source and paraphrased text."""

from gloaming.sdk import Rulebook

RULES = Rulebook()

POOLS = RULES.add("pools", "page", "Skills are paid for with Aether, Pattern, Flux and Void.")
OVERSPENDING = RULES.add(
    "overspending", "ruling", "The GM enters each pool's size, 0 unless given. Nobody may spend more than they hold."
)
SHORT_REST = RULES.add(
    "short-rest",
    "page",
    "One minute of rest refills Aether, even in the middle of a battle.",
    house="short_rest short_rest_refreshes",
)
LONG_REST = RULES.add(
    "long-rest",
    "page",
    "Five minutes of rest refill Pattern and Flux, if no combat can be seen or heard or the place is a Safe Haven.",
    house="long_rest long_rest_refreshes",
)
ONE_STRETCH = RULES.add(
    "one-stretch",
    "game",
    "The same rest counts as both kinds: Aether is back after the first minute, and stays if the rest is then broken.",
)
RESTING = RULES.add(
    "resting",
    "ruling",
    "Spending, damage or `interrupt` ends a rest. Combat restarts only the Long Rest count, and not in a Safe Haven. "
    "A rest that goes on completes a Long Rest every five minutes.",
)
REAL_TIME = RULES.add(
    "real-time",
    "ruling",
    "On the wall clock, a player's `rest WHO short|long` takes its real time, and then ends. The GM's records a rest "
    "that has just ended, and moves no clock.",
)
GLOOM = RULES.add(
    "gloom",
    "page",
    "A character's first Long Rest after a sunrise or a sunset refills Void. The sun alone refills nothing.",
    house="gloom_refreshes",
    cause="Gloom",
)
GLOOM_FLAG = RULES.add(
    "gloom-flag",
    "ruling",
    "Gloom is one flag a character, off for a new one. It is judged when the rest completes, is used up even at full "
    "Void, and is never banked.",
)
VITALITY = RULES.add(
    "vitality",
    "page",
    "Vitality falls by one for each point of damage. Whoever loses the last point, in any way, is Unstable.",
)
ARMOR = RULES.add("armor", "game", "Armor takes damage before Vitality does.")
CAP = RULES.add("cap", "page", "A PC's Vitality and Armor add up to at most 10.", house="vitality_armor_cap")
CAP_ON_MAXIMUMS = RULES.add(
    "cap-on-maximums", "ruling", "The cap applies to the two maximums. Rest restores neither Vitality nor Armor."
)
DYING = RULES.add(
    "dying",
    "game",
    "The Unstable are Dead after one minute, a count that First Aid pauses. The Stable wake with 1 Vitality after five "
    "minutes, or are Unstable again with a new minute if hit. Any healing of Vitality wakes the living.",
    house="death_count stable_count",
)
UNCONSCIOUS = RULES.add(
    "unconscious", "ruling", "The unconscious cannot spend, but they do rest. The dead refresh nothing."
)
LAST_SECONDS = RULES.add(
    "last-seconds", "ruling", "A whole rest in which a PC's death count would run out needs the GM's --force."
)
WAKING = RULES.add(
    "waking", "ruling", "When the GM clears Unstable, Stable or Dead from someone at 0 Vitality, they wake with 1."
)
PSYCHE = RULES.add(
    "psyche",
    "page",
    "At 0 Psyche a character takes a Drain that nothing prevents. It ends on regaining Psyche or after five minutes of "
    "rest. After five minutes at 0, resting or not, Psyche becomes exactly 1. Rest takes it no higher.",
    house="psyche_recovery drain_rest",
)
PSYCHE_COUNT = RULES.add(
    "psyche-count", "ruling", "More loss at 0 Psyche does not restart the five minutes. Regaining Psyche cancels them."
)
DRAIN = RULES.add(
    "drain",
    "game",
    "The Drained cannot spend on skills. A Drain from another source ends after five minutes of rest.",
    house="drain_rest",
)
CREATION = RULES.add(
    "creation",
    "game",
    "Psyche and Vitality start at 1. Origin, Path and Profession each add two more points between them.",
)
