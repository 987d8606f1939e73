"""Called rolls: the GM offers a roll, and the player accepts it or proposes another Aspect."""

from typing import Annotated

from msgspec.structs import replace

from gloaming.rulesets.pairs.aspects import find_aspect, get_aspect_name
from gloaming.rulesets.pairs.difficulty import format_difficulty
from gloaming.rulesets.pairs.pool import Check
from gloaming.rulesets.pairs.roll import CheckArguments, make_roll
from gloaming.rulesets.pairs.rules import CALLED_ROLL
from gloaming.rulesets.pairs.sheet import Character, HouseRules, Pairs
from gloaming.sdk import (
    Action,
    Actor,
    BoundedText,
    Card,
    CommandRefusedError,
    ErrorCode,
    Offer,
    Usage,
    about,
    answer,
    form_field,
    make_offer,
    select,
    select_one_actor,
)


class CalledRoll(Offer, frozen=True, kw_only=True, tag="called-roll"):
    """An open request from the GM for a check."""

    check: Check
    #: The standard name of the Aspect that the player proposed, or "".
    proposed: str = ""

    def accept(self, play: Pairs, actor: Character, answer: Accept) -> None:
        """Roll the check for `actor`, with the Aspect that `answer` names if it names one."""
        aspect = find_aspect(play.house, answer.aspect) if answer.aspect else self.check.aspect
        if aspect != self.check.aspect:
            play.remark(actor, f"with {get_aspect_name(play.house, aspect)} instead", CALLED_ROLL)
        make_roll(play, actor, replace(self.check, aspect=aspect))

    def actions(self, actor: Actor) -> tuple[Action, ...]:
        """Return the offer's buttons for `actor`, including the GM's approval if an Aspect has been proposed."""
        accept, decline = super().actions(actor)
        # An Action without an actor is available only to the GM.
        allow = Action("Allow the proposal", "accept", accept.preset | {"aspect": self.proposed})
        propose = replace(accept, label="Another Aspect", ask=("aspect",))
        return replace(accept, label="Roll"), propose, *([allow] if self.proposed else []), decline

    def card(self, actor: Actor) -> Card:
        """Return the offer's card for `actor`. Each button that rolls first shows the odds of the called check."""
        check, card = self.check, super().card(actor)
        odds = {
            "aspect": check.aspect,
            "vs": check.vs,
            "advantage": check.advantage,
            "disadvantage": check.disadvantage,
        }
        actions = [
            action.with_form(require=" ".join(action.ask), odds=odds) if action.verb == "accept" else action
            for action in card.actions
        ]
        return replace(card, actions=tuple(actions))


class Ask(CheckArguments, frozen=True, tag="ask"):
    """Call for a roll, and leave it to the player to `accept` or to propose another Aspect."""

    usage = Usage("who aspect", "ask kit reflex --vs moderate", onstage=True)

    def resolve(self, play: Pairs) -> None:
        """Create a CalledRoll for each actor that `who` selects."""
        check = self.build_called_check(play)
        text = _format_request(play.house, check)
        play.announce("The GM calls for a roll")
        for actor in select(play, self.who):
            make_offer(play, CalledRoll(id=play.generate_id(), owner=actor.id, text=text, check=check), CALLED_ROLL)


class Accept(answer.Accept, frozen=True):
    """Make the roll that the GM asked for."""

    usage = replace(answer.Accept.usage, example="accept kit --aspect poise")

    aspect: Annotated[
        BoundedText,
        about("Another Aspect. A player proposes it; from the GM, it is rolled."),
        form_field(hint="", closed=True),
    ] = ""

    def resolve(self, play: Pairs) -> None:
        """Record `aspect` as a proposal if a player gives it. Otherwise make the roll."""
        if self.aspect and not play.principal.gm:
            self._propose_aspect(play)
        else:
            super().resolve(play)

    def _find_offer(self, play: Pairs, actor: Actor) -> Offer:
        """Return the selected offer of `actor`. If none matches, add a hint about --aspect to the error."""
        try:
            return super()._find_offer(play, actor)
        except CommandRefusedError as error:
            hint = " To use another Aspect, give it as --aspect." if error.code == ErrorCode.UNKNOWN else ""
            raise CommandRefusedError(error.code, error.message + hint, error.rule) from None

    def _propose_aspect(self, play: Pairs) -> None:
        """Store `aspect` on the offer and prompt the GM. If it is the offer's own Aspect, make the roll."""
        actor, aspect = select_one_actor(play, self.who), find_aspect(play.house, self.aspect)
        offer = play.resolve_reference(f"offer:{actor.id}", lambda: self._find_offer(play, actor))
        assert isinstance(offer, CalledRoll)
        if aspect == offer.check.aspect:
            super().resolve(play)
            return
        name = get_aspect_name(play.house, aspect)
        offer = play.update(offer, proposed=aspect, text=f"{_format_request(play.house, offer.check)}; {name} proposed")
        play.announce("Proposal")
        play.remark(
            actor, f"proposes {name} in place of {get_aspect_name(play.house, offer.check.aspect)}", CALLED_ROLL
        )
        for action in offer.actions(actor):
            play.emit_prompt(action, secret=actor.npc)


def _format_request(house: HouseRules, check: Check) -> str:
    """Return the offer text that requests `check`."""
    against = "" if check.vs is None else f" against {format_difficulty(check.vs)}"
    return f"Roll {get_aspect_name(house, check.aspect)}{against}{check.with_advantages}"
