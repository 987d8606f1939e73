"""Compels: the GM offers a complication, and the player chooses."""

from typing import Annotated

from gloaming.rulesets.daggerheart.aspects import REDACTED_ASPECT, AspectSelector, find_live_aspect
from gloaming.rulesets.daggerheart.pools import gain_fear, gain_hope, pay_fear
from gloaming.rulesets.daggerheart.rules import COMPEL, COMPEL_REWARD
from gloaming.rulesets.daggerheart.sheet import Character, Daggerheart
from gloaming.sdk import BoundedText, Offer, Usage, Verb, Who, about, form_field, make_offer, select


class CompelOffer(Offer, frozen=True, kw_only=True, tag="compel"):
    """An open Compel, with the Hope reward and Fear cost that applied when it was offered."""

    hope: int
    fear: int

    def accept(self, play: Daggerheart, actor: Character, answer: object) -> None:
        """Give `actor` the offered Hope."""
        gain_hope(play, actor, self.hope, COMPEL_REWARD)

    def decline(self, play: Daggerheart, actor: Character) -> None:
        """Refund the Fear that the GM paid."""
        gain_fear(play, self.fear, COMPEL_REWARD)


class Compel(Verb, frozen=True, tag="compel"):
    """Offer a PC Hope for a complication that an Aspect causes. They answer with `accept` or `decline`."""

    usage = Usage("who aspect text", 'compel ana fog "You lose sight of the others"')

    who: Who
    aspect: AspectSelector
    text: Annotated[
        BoundedText, about("The complication, as the player will read it."), form_field("Complication", hint="")
    ] = ""

    def resolve(self, play: Daggerheart) -> None:
        """Charge the Fear cost and create an offer for each PC that `who` selects. NPCs are skipped."""
        actors, hope, fear = select(play, self.who), play.house.compel_hope, play.house.compel_fear_cost
        play.announce("Compel")
        for actor in actors:
            if actor.npc:
                actors.skip_actor(play, actor, "is an NPC, and only a PC can be Compelled", COMPEL)
                continue
            aspect = find_live_aspect(play, self.aspect, actor)
            pay_fear(play, fear, COMPEL_REWARD)
            terms = f"Compel of {REDACTED_ASPECT if aspect.secret else aspect.text}, for {hope} Hope"
            text = ": ".join(filter(None, (terms, " ".join(self.text.split()))))
            make_offer(
                play, CompelOffer(id=play.generate_id(), owner=actor.id, text=text, hope=hope, fear=fear), COMPEL
            )
