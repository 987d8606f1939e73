"""Lantern: delve into the dark for as long as the oil lasts."""

from typing import Annotated

from msgspec.structs import replace

from gloaming.engine.game import Game
from gloaming.engine.meters import pay, refill
from gloaming.engine.play import Play
from gloaming.engine.rows import Actor, Meter
from gloaming.engine.rulebook import Rulebook
from gloaming.engine.selectors import select
from gloaming.engine.settings import House
from gloaming.engine.values import Count, Positive, Value, Who, about
from gloaming.engine.verb import Usage, Verb
from gloaming.engine.verbs import cast
from gloaming.engine.views import button
from gloaming.engine.widgets import Text, Widget

RULES = Rulebook()
DELVE = RULES.add("delve", "page", "A delve burns 1 Oil, and finds a relic on a d6 of 4 or more.", house="find_on")
REFILL = RULES.add("refill", "ruling", "Lanterns are refilled when the scene ends.")


class Delver(Actor, frozen=True, kw_only=True):
    relics: Annotated[Count, about("The relics found so far.")] = 0


class HouseRules(House, frozen=True):
    find_on: Annotated[Positive, about("The lowest face that finds a relic.")] = 4


type Lantern = Play[Delver, HouseRules]


class New(cast.New, frozen=True):
    """Add a delver."""

    usage = Usage("name", "new Ida --oil 2", section="Cast")

    oil: Annotated[Positive, about("How much the lantern holds.")] = 3

    def build(self, play: Lantern, blank: Delver) -> Delver:
        return replace(blank, meters={"oil": Meter.full(self.oil)})


class Delve(Verb, frozen=True, tag="delve"):
    """Burn 1 Oil to search the dark."""

    usage = Usage("who", "delve ida", access="owner", onstage=True)

    who: Who

    def resolve(self, play: Lantern) -> None:
        play.announce("Into the dark")
        for actor in select(play, self.who):
            pay(play, actor, "oil", 1, DELVE, "Oil returns when the scene ends.")
            die = play.roll(6)
            play.remark(actor, f"rolls {die.face}", DELVE)
            if die.face >= play.house.find_on:
                play.change(actor, DELVE, relics=actor.relics + 1)


class LanternGame(Game[Delver, HouseRules]):
    name = "lantern"
    title = "Lantern"
    credit = "Lantern was made up as an example for Gloaming."
    rulebook = RULES
    actor_type = Delver
    house_type = HouseRules
    meters = ("oil",)
    own_verbs = (New, Delve)

    def fields(self, play: Lantern, actor: Delver) -> dict[str, Value]:
        return {"relics": actor.relics}

    def ended(self, play: Lantern, boundary: str) -> None:
        if boundary == "scene":
            for actor in play.actors():
                refill(play, actor, [("oil", REFILL)])

    def sheet(self, play: Lantern, actor: Delver) -> list[Widget]:
        dark = "" if actor.meters["oil"].value else f"{actor.name} has no Oil."
        return [Text(str(actor.relics), "Relics"), button(actor, "Delve", "delve", disabled=dark)]


GAME = LanternGame()
