"""The character and house rule types of The Lens."""

from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct

from gloaming.sdk import Actor, Count, House, Name, Play, Positive, Rule, about, limits

Pool = Literal["body", "mind", "spirit", "luck"]
Quality = Literal["power", "precision", "persistence"]
Talent = Literal["d6", "d8", "d10", "d12"]
Training = Literal["unskilled", "novice", "apprentice", "journeyman", "artisan", "master"]
CampaignName = Literal["doomed", "normal", "awakened", "fated", "chosen", "mythic"]
QualityModifier = Annotated[int, Meta(ge=-2, le=5)]

POOLS: tuple[Pool, ...] = get_args(Pool)
QUALITIES: tuple[Quality, ...] = get_args(Quality)
TRAININGS: tuple[Training, ...] = get_args(Training)


class Ability(Struct, frozen=True, forbid_unknown_fields=True):
    """Something that a character can roll a Challenge with."""

    pool: Annotated[Pool, about("The pool that it belongs to.")]
    talent: Annotated[Talent, about("The talent die.")] = "d8"
    training: Annotated[Training, about("The mastery, which sets the two training dice.")] = "unskilled"


class Character(Actor, frozen=True, kw_only=True):
    """A character of The Lens."""

    void: Annotated[Count, about("The Void points held.")] = 0
    void_spent: Annotated[Count, about("All the Void ever spent, on Bravery or Karma.")] = 0
    trauma: Annotated[Count, about("Bravery needs more Void than this.")] = 0
    xp: Annotated[Count, about("Experience points not yet spent.")] = 0
    karma: Annotated[Count, about("The tiers that Karma takes off the next Challenge or Save.")] = 0
    karma_used: Annotated[bool, about("Whether the Referee has used Karma on it this session.")] = False
    veteran: Annotated[bool, about("Whether it is past creation, with its caps on mastery and faction dice.")] = False
    qualities: Annotated[
        dict[Pool, dict[Quality, QualityModifier]], about("Each pool's Quality modifiers, 0 if absent.")
    ] = {}
    abilities: Annotated[dict[Name, Ability], about("Its abilities, by name.")] = {}
    factions: Annotated[dict[Name, Positive], about("Its factions, each with its number of d6.")] = {}
    withered: Annotated[dict[Pool, Positive], about("What each maximum has lost, which a cure gives back.")] = {}

    def get_quality(self, pool: Pool, quality: Quality) -> int:
        """Return the modifier of `quality` for `pool`, or 0 if none is set."""
        return self.qualities.get(pool, {}).get(quality, 0)


class CampaignType(Struct, frozen=True):
    """The parameters of a campaign type: the Save die's sides, the point budget and the creation caps."""

    save_die: int
    buy: int
    mastery: Training
    faction_dice: int


CAMPAIGN_TYPES: dict[CampaignName, CampaignType] = {
    "doomed": CampaignType(2, 18, "novice", 1),
    "normal": CampaignType(4, 32, "apprentice", 2),
    "awakened": CampaignType(6, 44, "journeyman", 2),
    "fated": CampaignType(8, 56, "journeyman", 3),
    "chosen": CampaignType(10, 68, "artisan", 3),
    "mythic": CampaignType(12, 80, "artisan", 4),
}


class HouseRules(House, frozen=True):
    """The house rules of The Lens."""

    campaign: Annotated[CampaignName, about("The campaign type: Save dice, points to buy and caps.")] = "awakened"
    brace_at_zero: Annotated[bool, about("Whether a loss that leaves exactly 0 Braces too.")] = False
    wither: Annotated[Literal["maximum", "current"], about("What withering lowers.")] = "maximum"
    trauma_per: Annotated[Literal["use", "point"], about("Bravery adds 1 Trauma for each use, or point.")] = "use"
    karma_from: Annotated[
        Literal["lifetime", "current"], about("Karma takes half of all the Void ever gained, or of that held.")
    ] = "lifetime"
    xp_per_point: Annotated[Positive, about("The XP that one more point in a pool costs.")] = 1
    confused: Annotated[Literal["mind", "body"], about("The pool whose rolls Confused lowers.")] = "mind"
    fall_when: Annotated[
        Literal["empty", "braced"], about("An overdrawn Braced pool Falls only if it was empty, or always.")
    ] = "empty"

    @property
    def campaign_type(self) -> CampaignType:
        """The parameters of the campaign type that `campaign` names."""
        return CAMPAIGN_TYPES[self.campaign]


type Lens = Play[Character, HouseRules]


def adjust_counters(play: Lens, actor: Character, rule: Rule, **deltas: int) -> Character:
    """Add `deltas` to counters of `actor` such as `void` and `xp`, under `rule`, and return the updated actor.

    A delta may be negative. Each counter is capped at `limits.AMOUNT`.
    """
    actor = play.get_actor(actor.id)
    totals = {field: min(getattr(actor, field) + delta, limits.AMOUNT) for field, delta in deltas.items()}
    return play.change(actor, rule, **totals)


def format_actor_error(play: Lens, actor: Character, reason: str) -> str:
    """Return an error message made of the name of `actor` and `reason`.

    If the principal cannot read the sheet, generic text replaces `reason`, which could reveal an NPC's values.
    """
    return f"{actor.name} {reason if play.reads(actor) else 'cannot do that.'}"
