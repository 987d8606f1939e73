"""The actor, table state and house rule types of Daggerheart."""

from typing import Annotated

from msgspec import UNSET, Struct, UnsetType, field

from gloaming.sdk import Actor, BoundedText, Count, House, Name, Play, Positive, TableState, about

METERS = ("hope", "stress")


class Experience(Struct, frozen=True, forbid_unknown_fields=True):
    """A permanent Aspect with a bonus of its own."""

    name: Annotated[Name, about("Its words.")]
    bonus: Annotated[Positive, about("What invoking it adds.")] = 2


class Character(Actor, frozen=True, kw_only=True):
    """A Daggerheart PC, adversary or environment."""

    experiences: Annotated[tuple[Experience, ...], about("Its Experiences.")] = ()
    class_: Annotated[BoundedText, about("The name of its class.")] = field(default="", name="class")
    ancestry: Annotated[BoundedText, about("The name of its ancestry.")] = ""
    community: Annotated[BoundedText, about("The name of its community.")] = ""
    background: Annotated[tuple[BoundedText, ...], about("Answers to background questions.")] = ()
    connections: Annotated[tuple[BoundedText, ...], about("Answers to connection questions.")] = ()
    motives: Annotated[BoundedText, about("An adversary's Motives & Tactics, as one line.")] = ""
    impulses: Annotated[BoundedText, about("An environment's Impulses, as one line.")] = ""
    difficulty: Annotated[Count | None, about("The Difficulty of rolls against an NPC.")] = None
    vulnerable_from_stress: Annotated[bool | UnsetType, about("Whether Stress alone makes it Vulnerable.")] = UNSET


class FearTable(TableState, frozen=True, kw_only=True):
    """What a Daggerheart table shares."""

    fear: Annotated[Count, about("The GM's Fear.")] = 0


class HouseRules(House, frozen=True):
    """Daggerheart's house rules."""

    invoke_bonus: Annotated[Positive, about("What an invoke adds, unless it is an Experience.")] = 2
    max_hope: Annotated[Positive, about("The most Hope that a PC holds.")] = 6
    max_fear: Annotated[Positive, about("The most Fear that the GM holds.")] = 12
    soft_cap: Annotated[Count, about("The improvised Aspects in a scene before the GM is warned.")] = 3
    compel_hope: Annotated[Count, about("The Hope for accepting a Compel.")] = 1
    compel_fear_cost: Annotated[Count, about("The Fear that a Compel costs, unless it is declined.")] = 0
    advantage_invokes: Annotated[Count, about("Free invokes from Create an Advantage. A critical adds one.")] = 1
    restrained_gives_advantage: Annotated[bool, about("Whether attacks on the Restrained have advantage.")] = True


type Daggerheart = Play[Character, HouseRules, FearTable]


def find_character(play: Daggerheart, actor_id: str) -> Character | None:
    """Return the character with `actor_id`, or None if it does not exist or has been removed."""
    entity = play.state.entities.get(actor_id)
    return entity if isinstance(entity, Character) else None
