"""The character and house rule types of The Carrington Event."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from gloaming.sdk import Actor, BoundedText, Count, House, Play, about

type AspectKind = Literal["archetype", "mystery", "flaw", "supporting"]
type Rank = Literal["terrible", "poor", "fair", "good", "great", "superb", "spectacular", "legendary"]
type FreeBonus = Literal["none", "waiting", "turn"]

#: The aspects that every PC has.
CORE_KINDS: tuple[AspectKind, ...] = ("archetype", "mystery", "flaw")
KIND_TITLES: dict[AspectKind, str] = {
    "archetype": "Heroic Archetype",
    "mystery": "Eldritch Mystery",
    "flaw": "Tragic Flaw",
    "supporting": "Supporting",
}
MAX_SLOTS = 100


class Aspect(Struct, frozen=True, forbid_unknown_fields=True):
    """Something true of a character that matters to their story."""

    kind: Annotated[AspectKind, about("Its place on the sheet.")]
    text: Annotated[BoundedText, about("Its wording.")]
    used: Annotated[bool, about("Whether it has been invoked in this scene.")] = False


class Character(Actor, frozen=True, kw_only=True):
    """A character of The Carrington Event."""

    aspects: Annotated[tuple[Aspect, ...], about("At most one for each box.")] = ()
    abilities: Annotated[dict[str, Rank], about("Trained abilities, by their lower-case names.")] = {}
    compelled: Annotated[bool, about("Whether it has accepted this chapter's Compel.")] = False
    conceded: Annotated[bool, about("Whether the Concession box is checked for this chapter.")] = False
    offered: Annotated[bool, about("Whether the GM has offered a Compel in this session.")] = False
    free_bonus: Annotated[FreeBonus, about("A Compel's bonus: waiting for its roll, or on for this turn.")] = "none"
    minor_compels: Annotated[int, Meta(ge=0), about("The minor compels accepted in this chapter.")] = 0
    owed_failures: Annotated[int, Meta(ge=0), about("The coming rolls that minor compels will fail.")] = 0

    @property
    def slots(self) -> int:
        """The number of aspect slots, which equals the maximum number of boxes."""
        return self.meters["boxes"].max


class HouseRules(House, frozen=True):
    """The Carrington Event's house rules."""

    dice: Annotated[Literal["2d6", "4df"], about("The dice of a roll: 2d6 (1d6−1d6) or 4df.")] = "2d6"
    bonus: Annotated[Literal["1d6", 1, 2, 3, 4], about("What an invoke adds: 1d6, or 1 to 4.")] = "1d6"
    aspects: Annotated[
        int, Meta(ge=len(CORE_KINDS), le=MAX_SLOTS, description="A character's aspects and boxes, before Knacks.")
    ] = 5
    minor_compel_limit: Annotated[Count | None, about("The most minor compels for a character in a chapter.")] = None


type Carrington = Play[Character, HouseRules]
