"""The rulebook of The Lens: each rule's id, source and paraphrased text."""

from gloaming.sdk import Rulebook

RULES = Rulebook()

ASPECTS = RULES.add(
    "aspects", "page", "Damage and Boosts come out of four pools: Body, Mind, Spirit and Luck. Void starts at 0."
)
CAMPAIGN = RULES.add(
    "campaign",
    "page",
    "The campaign type sets the Save dice, the points to buy, the highest mastery and the faction dice. "
    "Doomed: 3d2, 18, Novice, 1d6. Normal: 3d4, 32, Apprentice, 2d6. Awakened: 3d6, 44, Journeyman, 2d6. "
    "Fated: 3d8, 56, Journeyman, 3d6. Chosen: 3d10, 68, Artisan, 3d6. Mythic: 3d12, 80, Artisan, 4d6.",
    house="campaign",
)
CREATION = RULES.add(
    "creation", "page", "A new character rolls the Save dice for each pool, or shares out the points to buy."
)
BUY = RULES.add(
    "buy", "ruling", "A PC who buys spends every point, and has at least 1 in each pool. An NPC's pools are any size."
)
NEW_CHARACTER = RULES.add(
    "new-character",
    "game",
    "A campaign is Awakened unless the table says otherwise. Its cap on mastery is for new characters, who also split "
    "its faction dice among factions.",
    house="campaign",
)
VETERAN = RULES.add(
    "veteran", "ruling", "A PC is new until their first session ends, or the GM sets `veteran`. NPCs have no caps."
)
ROLL = RULES.add(
    "roll",
    "game",
    "Count the dice that reach the target number: none is a botch, one a sacrifice, two a success, three a triumph. "
    "Targets are Easy 2, Moderate 4, Tricky 6, Challenging 8, Foolhardy 10 and Absurd 12.",
)
SAVE = RULES.add("save", "game", "A Save rolls the three dice of the campaign type.", house="campaign")
CHALLENGE = RULES.add(
    "challenge",
    "game",
    "A Challenge rolls a talent die, d6 to d12 and usually d8, and two training dice: Novice d4, Apprentice d6, "
    "Journeyman d8, Artisan d10, Master d12. The unskilled roll the talent die alone, and cannot Boost.",
)
BOOST = RULES.add(
    "boost",
    "game",
    "Before a roll, each point spent from its pool raises all its dice a tier: up to 2 on a Challenge, 4 on a Save.",
)
TIERS = RULES.add(
    "tiers",
    "ruling",
    "The tiers are d2, d4, d6, d8, d10 and d12. Boost, conditions and Karma are summed first, and each die then stops "
    "at d2 or d12. A Boost that would change no die is refused.",
)
OVERDRAWN_BOOST = RULES.add(
    "overdrawn-boost", "ruling", "A Boost that its pool cannot cover still works. The Brace or Fall follows the roll."
)
TWEAK = RULES.add(
    "tweak",
    "game",
    "After a roll, one die may add a Quality modifier, one may add the tool's, and one may turn to its top face for "
    "1 Luck or Void. A die is tweaked only once.",
)
TWEAKING = RULES.add(
    "tweaking",
    "ruling",
    "A roll can be tweaked until its owner rolls again, or the scene or session ends. A player may add no more than "
    "their best Quality in the roll's pool. A tool's modifier is the GM's to give.",
)
QUALITY = RULES.add(
    "quality",
    "game",
    "Body, Mind and Spirit each have Qualities for Power, Precision and Persistence, with modifiers from −2 to +5.",
)
QUALITY_MODIFIERS = RULES.add(
    "quality-modifiers",
    "ruling",
    "The GM enters each Quality's modifier, 0 unless given. The book gives Luck no Qualities, but the GM may.",
)
BRACE = RULES.add(
    "brace",
    "page",
    "A loss greater than the pool holds leaves it at 0 and Braces it: Wounded for Body, Confused for Mind, Cursed for "
    "Spirit, Woe for Luck.",
    cause="Brace",
)
BRACED = RULES.add(
    "braced",
    "page",
    "Each stack of a Brace condition lowers some rolls a tier: Wounded the physical, Cursed the spiritual, and Woe "
    "every roll. All four end with eight undisturbed hours of rest or downtime.",
)
CONFUSED = RULES.add(
    "confused",
    "ruling",
    "Confused lowers Mind rolls. The book gives it the same effect as Wounded, which we read as a misprint.",
    house="confused",
)
EXACTLY_ZERO = RULES.add(
    "exactly-zero",
    "ruling",
    "A pool brought to exactly 0 is not Braced. One blow, whatever its size, does no more than Brace.",
    house="brace_at_zero",
)
FALL = RULES.add(
    "fall",
    "page",
    "Each loss after a Brace is a Fall: 1 Void, a condition for the scene, and one with no set end. Body: Unconscious "
    "and Grievous wound. Mind: Stunned and Amnesiac. Spirit: Severed and Haunted. Luck: Wretched and Calamity.",
    cause="Fall",
)
STILL_EMPTY = RULES.add(
    "still-empty",
    "ruling",
    "A Braced pool Falls only on a loss that finds it at 0. If it has been refilled, a loss beyond what it holds "
    "Braces it again, for another stack. The conditions of a Fall do not stack.",
    house="fall_when",
)
FALLEN = RULES.add(
    "fallen",
    "ruling",
    "Until the scene ends, the Severed roll no Spirit Challenge, and the Unconscious, Stunned and Wretched no "
    "Challenge at all. A voluntary spend is blocked like a Challenge of that pool, whatever pays. They can all "
    "still Save.",
)
AFFLICTED = RULES.add(
    "afflicted",
    "page",
    "Grievous wound, Amnesiac and Haunted forbid Boosts on their pool's rolls, whatever pays, and Calamity on any "
    "roll. Each withers its pool by 1 a day.",
)
WITHER = RULES.add(
    "wither",
    "ruling",
    "Each full 24 hours of withering takes 1 from the maximum and 1 from the points held, until the maximum is 1. It "
    "never Braces.",
    house="wither",
    cause="withering",
)
CURE = RULES.add(
    "cure", "ruling", "The GM ends withering by naming its condition in `clear`. The maximum returns, the points don't."
)
LUCK = RULES.add("luck", "page", "Luck can be spent in place of any other pool.")
LUCK_SPLIT = RULES.add(
    "luck-split",
    "ruling",
    "Luck pays point for point, for as much of a loss as the player chooses. Paying more than it holds Braces Luck, "
    "and nothing falls back on the other pool. Declining the choice puts the whole loss on that pool.",
)
BRAVERY = RULES.add(
    "bravery",
    "page",
    "While a character has more Void than Trauma, Void pays as Luck does. Each use adds 1 Trauma. Void never Braces.",
    cause="Bravery",
)
BRAVERY_LIMIT = RULES.add(
    "bravery-limit",
    "ruling",
    "One use of Bravery is 1 Trauma, however many points it spends. It cannot spend more Void than is held.",
    house="trauma_per",
)
KARMA = RULES.add(
    "karma",
    "page",
    "Once a session for each character, the Referee may spend up to half the Void that they have gained, rounded up. "
    "Each point lowers one roll a tier. It adds no Trauma.",
)
KARMA_COUNT = RULES.add(
    "karma-count",
    "ruling",
    "Void gained is what is held plus what was ever spent. Karma takes no more than is held, and falls on the next "
    "Challenge or Save.",
    house="karma_from",
)
REGAIN = RULES.add("regain", "page", "Eight hours of rest give each pool a Save roll plus its Persistence modifier.")
REGAIN_SUM = RULES.add(
    "regain-sum",
    "ruling",
    "Regain sums the three Save dice, with no change of tier. It gives at least 0, stops at the maximum, and never "
    "gives Void. A disturbed sleeper regains points and stays Braced.",
)
REAL_TIME = RULES.add(
    "real-time",
    "ruling",
    "On the wall clock, a player's rest takes eight real hours, and a loss of points during it disturbs it. The GM's "
    "`rest` records one that has just ended.",
)
IMPROVE = RULES.add("improve", "page", "Experience points buy a larger pool.")
IMPROVE_PRICE = RULES.add(
    "improve-price",
    "ruling",
    "A point costs 1 XP, and adds to both the maximum and the points held.",
    house="xp_per_point",
)
