"""The rules of Daggerheart and its Aspects supplement that Gloaming keeps, in our own words."""

from gloaming.sdk import Rulebook

RULES = Rulebook()

DUALITY = RULES.add(
    "duality",
    "game",
    "A PC adds a Hope d12, a Fear d12 and modifiers, and succeeds on reaching the Difficulty. The higher die gives the "
    "player 1 Hope or the GM 1 Fear. A tie is a critical: it always succeeds, gives 1 Hope and clears 1 Stress.",
)
REACTION = RULES.add("reaction", "game", "A reaction roll moves no Hope, Fear or Stress.")
ADVANTAGE = RULES.add(
    "advantage", "game", "Advantage adds a d6 and disadvantage subtracts one. Their sources cancel one for one."
)
NPC_ROLL = RULES.add(
    "npc-roll",
    "game",
    "An NPC rolls a d20: the better of two with advantage, and the worse with disadvantage. On an attack or a "
    "reaction, a 20 on that die is a critical, which succeeds whatever the total.",
)
NPC_CRITICAL = RULES.add(
    "npc-critical", "ruling", "A 20 is a critical on an NPC's other rolls too. It moves no Hope, Fear or Stress."
)
HOPE = RULES.add("hope", "game", "A PC starts with 2 Hope and holds at most 6. More is lost.", house="max_hope")
FEAR = RULES.add(
    "fear", "game", "The GM starts with 1 Fear for each PC and holds at most 12. More is lost.", house="max_fear"
)
OPENING_FEAR = RULES.add(
    "opening-fear",
    "ruling",
    "Fear follows the number of PCs until someone rolls, the first scene ends or the GM changes it.",
)
STRESS = RULES.add(
    "stress", "ruling", "Stress counts up from 0, in six boxes unless the GM sets more. Spending it marks boxes."
)
CONDITIONS = RULES.add(
    "conditions",
    "game",
    "Rolls against the Vulnerable have advantage, and against the Hidden disadvantage. The Restrained cannot move. "
    "None of the three stacks.",
)
LAST_STRESS = RULES.add(
    "last-stress",
    "game",
    "Marking the last Stress makes a character Vulnerable until one is cleared. Vulnerable from another source stays.",
    cause="Stress",
)
RESTRAINED = RULES.add(
    "restrained",
    "page",
    "Attacks on a Restrained creature have advantage. The core rules give none.",
    house="restrained_gives_advantage",
)
ATTACKS = RULES.add("attacks", "ruling", "Any roll --against a Restrained creature is an attack, except a reaction.")
ASPECTS = RULES.add(
    "aspects",
    "page",
    "These are all Aspects: a fact about the scene, an NPC or an item; a special condition; an Experience; the name of "
    "a class, ancestry or community; a background or connection answer; Motives & Tactics; Impulses; and the three "
    "conditions.",
)
MOTIVES = RULES.add(
    "motives",
    "ruling",
    "Motives and Impulses are each one line and one Aspect, of which the GM names any part, once a roll. Players are "
    "told that an Aspect on an NPC's sheet was used, but not its words.",
)
INVOKE = RULES.add(
    "invoke",
    "page",
    "A PC pays 1 Hope to add 2 to a roll, or an Experience's own bonus. Several Aspects stack, and any live one will "
    "do, whoever it belongs to.",
    house="invoke_bonus",
)
IDENTITY = RULES.add(
    "identity", "page", "Invoking a class, ancestry or community takes a reason that belongs to the moment."
)
INVOKE_ORDER = RULES.add(
    "invoke-order",
    "ruling",
    "Invokes come before the dice, so a roll's own Hope cannot pay for them. Each Aspect counts once a roll. Any PC "
    "uses a card's free invoke before paying Hope.",
)
GM_INVOKE = RULES.add(
    "gm-invoke",
    "page",
    "The GM pays 1 Fear to add 2 to an NPC's roll, or to the Difficulty of a PC who acts against or near that NPC. It "
    "leaves no free invoke. An Aspect born of a success with Fear was paid for by that roll.",
    house="invoke_bonus",
)
NPC_EXPERIENCE = RULES.add("npc-experience", "game", "An adversary's Experience gives its own bonus, for 1 Fear.")
GM_COSTS = RULES.add(
    "gm-costs",
    "ruling",
    "Making an Aspect costs the GM nothing. Invoking one always costs Fear, and never uses a free invoke.",
)
PAYS_ONCE = RULES.add(
    "pays-once",
    "page",
    "A condition that already sways a roll cannot be invoked on it, except for a different reason. Any condition can "
    "be Compelled.",
)
FREE_INVOKES = RULES.add(
    "free-invokes",
    "page",
    "Free invokes sit only on scene, NPC and item Aspects. They come from Overturning, and from Create an Advantage, "
    "where a critical gives 2.",
)
CREATE = RULES.add(
    "create",
    "ruling",
    "Create an Advantage is a PC's action roll. A success makes the Aspect with 1 free invoke, or adds 1 to the card "
    "with the same words. A critical gives one more, and a failure makes nothing. Against an NPC who has a "
    "Difficulty, only the GM may give another, here or for an Overturn.",
    house="advantage_invokes",
)
OVERTURN = RULES.add(
    "overturn",
    "ruling",
    "Overturning is a PC's action roll. A success clears a scene, NPC, item or special Aspect with its invokes. On a "
    "critical the player may name a reversed Aspect, with 1 free invoke. Permanent Aspects cannot be overturned.",
)
HELD = RULES.add(
    "held",
    "ruling",
    "A held invoke is paid for at once and joins that character's next roll. A held Create an Advantage or Overturn "
    "waits for an action roll. Releasing them returns what was paid. All are released when the scene ends or the "
    "character is removed, and an invoke also when its Aspect is gone.",
)
REPORTED = RULES.add(
    "reported",
    "ruling",
    "A roll from Foundry's own sheet is that character's roll. What the sheet has already moved does not move again, "
    "and an Experience that is both held and ticked counts once. As in Foundryborne, a dead, defeated or unconscious "
    "roller gets no reward, and an NPC's action roll is a critical from its own critical threshold.",
)
COMPEL = RULES.add("compel", "page", "The GM may Compel any Aspect, and the player may always decline.")
COMPEL_REWARD = RULES.add(
    "compel-reward",
    "ruling",
    "Accepting a Compel gives 1 Hope, and declining is free. Offering one costs no Fear; where a house rule charges "
    "some, a Compel that is declined, or whose PC is removed, returns it.",
    house="compel_hope compel_fear_cost",
)
TEMPORARY = RULES.add(
    "temporary",
    "page",
    "A temporary Aspect clears with the scene, or once it is untrue, but a card with free invokes follows its NPC.",
)
DORMANT = RULES.add(
    "dormant",
    "ruling",
    "When a scene ends, NPC and item Aspects with free invokes, and pinned ones, go dormant until their owner enters "
    "a scene. A pinned Aspect on a PC stays live.",
)
TRACKER = RULES.add(
    "tracker", "page", "Every live scene, NPC and item Aspect is in everyone's view, with its free invokes."
)
HIDDEN_ASPECTS = RULES.add(
    "hidden-aspects",
    "ruling",
    "Dormant cards and special conditions are in view too. A hidden Aspect is the GM's preparation: it outlasts the "
    "scene, and is not live until revealed.",
)
SOFT_CAP = RULES.add(
    "soft-cap",
    "page",
    "From the fourth live Aspect that the GM improvises in a scene there is a warning, never a refusal. Motives, "
    "Impulses and what is on a sheet do not count.",
    house="soft_cap",
)
IMPROVISED = RULES.add(
    "improvised", "ruling", "An Aspect is not improvised if it was prepared hidden, or if a player's roll made it."
)
