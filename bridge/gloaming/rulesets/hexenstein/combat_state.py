"""The combat and Safe Haven flags, which determine whether a Long Rest is possible."""

from typing import Annotated, ClassVar, Literal

from gloaming.rulesets.hexenstein.rest import sync_rest_timers
from gloaming.rulesets.hexenstein.rules import LONG_REST
from gloaming.rulesets.hexenstein.sheet import Character, Hexenstein
from gloaming.sdk import Usage, Verb, Who, about, select

FlagState = Annotated[Literal["on", "off"], about("Whether it starts or stops.")]


class _CombatFlagVerb(Verb, frozen=True):
    """Base class of the commands that set the actor flag whose name is their tag."""

    headline: ClassVar[str]

    who: Who
    state: FlagState

    def resolve(self, play: Hexenstein) -> None:
        """Set the flag to `state` for each selected actor."""
        play.announce(self.headline)
        for actor in select(play, self.who):
            set_combat_flag(play, actor, self.get_tag(), self.state == "on")


class Combat(_CombatFlagVerb, frozen=True, tag="combat"):
    """Say whether characters can see or hear combat."""

    usage = Usage("who state", "combat party on")
    headline = "Combat"


class Haven(_CombatFlagVerb, frozen=True, tag="haven"):
    """Say whether characters are in a Safe Haven, where combat does not spoil a Long Rest."""

    usage = Usage("who state", "haven ana on")
    headline = "Safe Haven"


def set_combat_flag(play: Hexenstein, actor: Character, flag: str, is_enabled: bool) -> None:
    """Set `flag` of `actor`, "combat" or "haven", to `is_enabled`, and synchronize its rest timers."""
    sync_rest_timers(play, play.change(actor, LONG_REST, **{flag: is_enabled}))
