"""The character and house rule types of Hexenstein."""

from typing import Annotated, Literal

from msgspec import UNSET, UnsetType

from gloaming.sdk import Actor, Count, Duration, House, Play, Positive, about

Pool = Literal["aether", "pattern", "flux", "void"]

SKILL_POOLS = ("aether", "pattern", "flux", "void")
METERS = (*SKILL_POOLS, "vitality", "armor", "psyche")


class Character(Actor, frozen=True, kw_only=True):
    """A Hexenstein character."""

    origin: Annotated[str, about("The Origin chosen at creation, if any.")] = ""
    path: Annotated[str, about("The Path chosen at creation, if any.")] = ""
    profession: Annotated[str, about("The Profession chosen at creation, if any.")] = ""
    gloom: Annotated[bool, about("Whether the next Long Rest refills Void.")] = False
    resting: Annotated[bool, about("Whether a rest is under way.")] = False
    resting_until: Annotated[Literal["short", "long"] | UnsetType, about("The rest whose completion ends it.")] = UNSET
    combat: Annotated[bool, about("Whether combat is in sight or earshot.")] = False
    haven: Annotated[bool, about("Whether the character is in a Safe Haven.")] = False
    aid_left: Annotated[Count | None, about("The seconds of a death count that First Aid has paused.")] = None
    drained_otherwise: Annotated[bool, about("Whether the Drain has a source besides Psyche.")] = False
    cap_waived: Annotated[bool, about("Whether the GM let Vitality and Armor pass the cap.")] = False


class HouseRules(House, frozen=True):
    """Hexenstein's house rules."""

    short_rest: Annotated[Duration, about("The length of a Short Rest.")] = "1m"
    long_rest: Annotated[Duration, about("The length of a Long Rest.")] = "5m"
    short_rest_refreshes: Annotated[tuple[Pool, ...], about("The pools that a Short Rest refills.")] = ("aether",)
    long_rest_refreshes: Annotated[tuple[Pool, ...], about("The pools that a Long Rest adds.")] = ("pattern", "flux")
    gloom_refreshes: Annotated[tuple[Pool, ...], about("The pools that Gloom adds to a Long Rest.")] = ("void",)
    psyche_recovery: Annotated[Duration, about("The time at 0 Psyche before 1 point returns.")] = "5m"
    drain_rest: Annotated[Duration, about("The rest that ends a Drain.")] = "5m"
    death_count: Annotated[Duration, about("The time from Unstable to Dead.")] = "1m"
    stable_count: Annotated[Duration, about("The time from Stable to awake.")] = "5m"
    vitality_armor_cap: Annotated[Positive, about("The most that a PC's Vitality and Armor add up to.")] = 10


type Hexenstein = Play[Character, HouseRules]
