"""The rulebook of The Carrington Event: each rule's id, source and paraphrased text."""

from gloaming.sdk import Rulebook

RULES = Rulebook()

ASPECTS = RULES.add(
    "aspects",
    "page",
    "A character has five aspects. A PC starts with a Heroic Archetype, an Eldritch Mystery and a Tragic Flaw. The two "
    "Supporting aspects can wait until they are wanted.",
    house="aspects",
)
GROWTH = RULES.add(
    "growth",
    "page",
    "A Knack can bring one more aspect. With the consent of the GM and the other players, any aspect can be reworded "
    "or swapped for another.",
)
BOXES = RULES.add("boxes", "page", "Each aspect brings one box, and any box pays for any aspect.", house="aspects")
BLANK_SLOTS = RULES.add("blank-slots", "ruling", "A slot brings its box even while it is blank.")
LADDER = RULES.add(
    "ladder",
    "game",
    "The ranks are Terrible −2, Poor −1, Fair 0, Good +1, Great +2, Superb +3, Spectacular +4 and Legendary +5.",
)
ROLL = RULES.add(
    "roll",
    "game",
    "A roll adds 1d6−1d6, or 4dF, to the rank of an ability, which is Poor if untrained. Fair or better succeeds. A "
    "total below 0 is Poor, and how far below is the degree of defeat.",
    house="dice",
)
CRITICALS = RULES.add(
    "criticals",
    "game",
    "Only the best possible dice reach Legendary: any other roll stops at Spectacular. Only the worst possible dice, "
    "with an ability no better than Fair, are Terrible.",
)
CRITICAL_TOTALS = RULES.add(
    "critical-totals",
    "ruling",
    "Legendary also needs a total of +5 or more before any bonus. A Terrible roll that a bonus lifts above −2 is no "
    "longer Terrible.",
)
DIFFICULTY = RULES.add("difficulty", "ruling", "A difficulty is a rank, which is taken off the total.")
INVOKE = RULES.add(
    "invoke",
    "page",
    "With the dice in view, a player may spend a box and show how an aspect helps. That adds 1d6, or a fixed bonus of "
    "+1 to +4 if the GM prefers, but lifts no roll past Spectacular.",
    house="bonus",
)
ONCE_A_SCENE = RULES.add("once-a-scene", "page", "Each aspect can be invoked once in a scene.")
SCENE_USE = RULES.add(
    "scene-use",
    "ruling",
    "A narrative effect is that aspect's use for the scene. Getting boxes back or rewording the aspect does not renew "
    "it, but an aspect that is swapped in is fresh.",
)
NEVER_WASTED = RULES.add("never-wasted", "page", "When an invoke makes no difference, its box comes back.")
NO_DIFFERENCE = RULES.add(
    "no-difference",
    "ruling",
    "An invoke makes no difference if the rank and the degree of defeat stay the same. The aspect can then still be "
    "used in that scene.",
)
OPEN_ROLL = RULES.add(
    "open-roll",
    "ruling",
    "A roll is open to invokes until its character rolls again or the scene ends. Several aspects may join on it.",
)
FATE_DICE = RULES.add(
    "fate-dice",
    "page",
    "On 4dF a bonus is not added: each 2 points of it turn one die to plus. A bonus of +1 is added as it is, and "
    "shares its roll with no other bonus.",
    house="dice bonus",
)
TURNING = RULES.add(
    "turning",
    "ruling",
    "On 4dF the lowest dice turn first. An odd bonus rounds the number of dice up, but gains no more than itself. "
    "Criticals go by the dice as they fell. A bonus die that shows 1 after another bonus makes no difference.",
    house="dice bonus",
)
NARRATIVE = RULES.add(
    "narrative", "page", "The GM may let a player make something true in the story for one box, with no roll."
)
TAG = RULES.add(
    "tag",
    "page",
    "An aspect is always true, so tagging it is free: the GM sets a task's difficulty by it, or asks for no roll. A "
    "Tag does nothing in a conflict.",
)
LIMITED_POWERS = RULES.add(
    "limited-powers",
    "page",
    "An aspect that acts like a power is played as a Tag, an invoke or a narrative effect, and gives nothing more.",
)
COMPEL = RULES.add(
    "compel",
    "page",
    "The GM offers trouble that an aspect brings. A player who accepts gets every box back, and a free bonus on the "
    "first related roll, or in a conflict on every roll of that turn. Declining costs nothing, and the trouble never "
    "comes.",
    house="bonus",
)
COMPEL_PACE = RULES.add(
    "compel-pace",
    "page",
    "The GM tries to offer each character a Compel every session, until their Compel box is checked for the chapter.",
)
ONE_COMPEL = RULES.add(
    "one-compel",
    "ruling",
    "A PC accepts one Compel a chapter. Their other open Compels then lapse, and a further offer is refused. An "
    "unanswered Compel lapses with the chapter.",
)
FREE_BONUS = RULES.add(
    "free-bonus",
    "ruling",
    "A Compel's bonus waits for a roll marked --compelled, and lapses with the chapter. It takes no box and no scene "
    "use. If that roll is also marked --conflict, every roll gets it until `end turn` or the end of the scene.",
)
SUGGESTION = RULES.add("suggestion", "page", "A player may suggest a Compel, in the hope that the GM agrees.")
GRANTING = RULES.add(
    "granting",
    "ruling",
    "A character has one suggestion open at a time. Only the GM can accept it, and it then counts as accepted by the "
    "player too.",
)
MINOR_COMPEL = RULES.add(
    "minor-compel",
    "page",
    "A player who accepts a minor compel fails one roll and gets one box back. There is no limit unless the GM "
    "sets one.",
    house="minor_compel_limit",
)
FAILED_ROLL = RULES.add(
    "failed-roll",
    "ruling",
    "A minor compel fails the open roll, or else the next one in the chapter. That roll totals −1 at best and takes no "
    "more bonuses, so a Compel's bonus goes on waiting. The Compel box stays as it is. A house limit counts each "
    "character's minor compels in a chapter.",
    house="minor_compel_limit",
)
CONCESSION = RULES.add(
    "concession",
    "page",
    "Once a chapter a player may declare their character defeated. The character is safe, and has no more say in the "
    "scene. The GM may charge boxes for a way out that gains a lot.",
)
NPC_CONCESSION = RULES.add(
    "npc-concession",
    "page",
    "The GM may propose that an NPC concedes, or how a foregone conflict ends. It happens only if every PC accepts, "
    "and each then gets one box back. An NPC who gets away unaided earns them nothing.",
)
VOTE = RULES.add(
    "vote", "ruling", "Every PC in the campaign votes on an NPC's concession. A vote still open lapses with the scene."
)
RECOVERY = RULES.add(
    "recovery",
    "page",
    "Every box comes back when the chapter ends, and none when a session does. The GM may give one back at any time.",
)
NEW_CHAPTER = RULES.add(
    "new-chapter", "ruling", "The end of a chapter also ends the scene, and clears the Compel and Concession boxes."
)
