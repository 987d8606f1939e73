"""Offers: stored prompts that a player accepts or declines, such as a Compel, a called roll or a vote."""

from typing import Any

from gloaming.engine.play import Play
from gloaming.engine.rows import Actor, GameObject
from gloaming.engine.rulebook import Rule
from gloaming.engine.selectors import format_id_selector
from gloaming.engine.widgets import Action, Card


class Offer(GameObject, frozen=True, kw_only=True):
    """A prompt for the actor `owner`. It is deleted before `accept` or `decline` is called."""

    #: The question, as the player reads it.
    text: str

    def accept(self, play: Any, actor: Any, answer: Any) -> None:
        """Apply the effects of `actor` accepting. `answer` is the `accept` verb, to which a game may add fields."""
        raise NotImplementedError

    def decline(self, play: Any, actor: Any) -> None:
        """Apply the effects of `actor` declining. The default has none."""

    def actions(self, actor: Actor) -> tuple[Action, ...]:
        """Return the buttons with which `actor` answers."""
        preset = {"who": format_id_selector(actor), "offer": self.id}
        return Action("Accept", "accept", preset, actor=actor.id), Action("Decline", "decline", preset, actor=actor.id)

    def card(self, actor: Actor) -> Card:
        """Return the card that shows this offer to `actor`."""
        return Card(f"Offer to {actor.name}", self.text, actions=self.actions(actor))


def make_offer(play: Play, offer: Offer, rule: Rule) -> None:
    """Store `offer`, and emit its text under `rule` and its buttons."""
    actor = play.get_actor(offer.owner)
    play.put(offer)
    play.remark(actor, f"is asked: {offer.text}", rule)
    for action in offer.actions(actor):
        play.emit_prompt(action)
