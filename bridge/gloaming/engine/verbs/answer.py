"""The verbs that accept and decline offers."""

from functools import partial
from typing import Annotated, ClassVar

from gloaming.engine.offers import Offer
from gloaming.engine.play import Play
from gloaming.engine.rows import Actor
from gloaming.engine.rulebook import OFFER
from gloaming.engine.selectors import select
from gloaming.engine.text.name_matching import match_name
from gloaming.engine.values import BoundedText, Who, about, format_count
from gloaming.engine.verb import Usage, Verb
from gloaming.errors import CommandRefusedError, ErrorCode


class _Answer(Verb, frozen=True):
    accepts: ClassVar[bool]

    who: Who
    offer: Annotated[BoundedText, about("A word from the offer, if several wait. Otherwise the oldest.")] = ""

    def resolve(self, play: Play) -> None:
        """Delete the chosen offer of each selected actor, and call its `accept` or `decline`."""
        actors = select(play, self.who)
        play.announce("Accepted" if self.accepts else "Declined")
        respondents = [actor for actor in actors if not actors.is_bulk or play.list_objects(Offer, actor.id)]
        # Resolve all offers first: one answer can withdraw others, and a later offer must not be answered instead.
        for offer in [
            play.resolve_reference(f"offer:{actor.id}", partial(self._find_offer, play, actor)) for actor in respondents
        ]:
            if offer.id not in play.state.entities:
                continue
            actor = play.get_actor(offer.owner)
            play.drop(offer)
            play.remark(actor, f"{'accepts' if self.accepts else 'declines'}: {offer.text}", OFFER)
            if self.accepts:
                offer.accept(play, play.get_actor(actor.id), self)
            else:
                offer.decline(play, play.get_actor(actor.id))
            if open_count := len(play.list_objects(Offer, actor.id)):
                play.remark(actor, f"{format_count(open_count, 'offer')} still open", OFFER)

    def _find_offer(self, play: Play, actor: Actor) -> Offer:
        offers = play.list_objects(Offer, actor.id)
        if not offers:
            raise CommandRefusedError(ErrorCode.NO_OFFER, f"{actor.name} has no open offer to answer.", OFFER.id)
        if not self.offer:
            return offers[0]
        offers_by_id = {offer.id: offer for offer in offers}
        return offers_by_id.get(self.offer) or match_name(self.offer, offers, "open offer", lambda offer: offer.text)


class Accept(_Answer, frozen=True, tag="accept"):
    """Accept an open offer."""

    usage = Usage("who offer", "accept ana", access="owner", section="Any game")
    accepts = True


class Decline(_Answer, frozen=True, tag="decline"):
    """Decline an open offer."""

    usage = Usage("who offer", "decline ana", access="owner", section="Any game")
    accepts = False
