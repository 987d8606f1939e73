"""Compels: offered by the GM or suggested by a player, full or minor."""

from typing import Annotated, Any

from msgspec.structs import replace

from gloaming.rulesets.carrington.aspects import AspectName, find_aspect
from gloaming.rulesets.carrington.boxes import recover_box
from gloaming.rulesets.carrington.roll import AbilityRoll
from gloaming.rulesets.carrington.rules import (
    COMPEL,
    COMPEL_PACE,
    FAILED_ROLL,
    GRANTING,
    MINOR_COMPEL,
    ONE_COMPEL,
    SUGGESTION,
)
from gloaming.rulesets.carrington.sheet import Carrington, Character
from gloaming.sdk import (
    Action,
    Actor,
    BoundedText,
    Card,
    CommandRefusedError,
    ErrorCode,
    Offer,
    Usage,
    Verb,
    Violation,
    Who,
    about,
    button,
    enforce_rules,
    find_roll,
    form_field,
    format_count,
    make_offer,
    record_roll,
    refill,
    select_one_actor,
)


class CompelOffer(Offer, frozen=True, kw_only=True, tag="compel-offer"):
    """An open Compel or minor compel, which expires at the end of the chapter."""

    ends = ("chapter",)

    minor: bool = False
    #: True if the player proposed it, so that only the GM may accept it.
    suggested: bool = False

    def accept(self, play: Carrington, actor: Character, answer: Any) -> None:
        """Apply the Compel to `actor`. Raise CommandRefusedError if a player accepts a suggested Compel."""
        if self.suggested and not play.principal.gm:
            hint = " To accept another offer, add a word from it." if play.list_objects(Offer, actor.id) else ""
            raise CommandRefusedError(
                ErrorCode.FORBIDDEN, f"Only the GM may accept a suggested Compel.{hint}", GRANTING.id
            )
        if self.minor:
            _accept_minor_compel(play, actor)
        else:
            _accept_full_compel(play, actor)

    def decline(self, play: Carrington, actor: Character) -> None:
        """Emit a message that `actor` declined. Declining has no cost."""
        play.remark(actor, "it never happened", COMPEL)

    def actions(self, actor: Actor) -> tuple[Action, ...]:
        """Return the accept and decline buttons for `actor`. Only the GM can accept a suggestion."""
        accept, decline = super().actions(actor)
        return replace(accept, label="Grant", actor="") if self.suggested else accept, decline

    def card(self, actor: Actor) -> Card:
        """Return the offer's card for `actor`, tagged with the effect of accepting it."""
        effect_summary = "one roll fails, one box returns" if self.minor else "every box returns, with a free bonus"
        card = replace(super().card(actor), tags=(effect_summary,))
        return replace(card, title=f"{actor.name} suggests to the GM") if self.suggested else card


class Compel(Verb, frozen=True, tag="compel"):
    """Offer a PC trouble from one of their aspects. `accept` returns every box and earns a free bonus."""

    usage = Usage("who aspect text", 'compel edith proud "A rival snubs you"', access="owner")

    who: Who
    aspect: AspectName
    text: Annotated[BoundedText, about("What happens."), form_field("What happens", hint="")] = ""
    minor: Annotated[
        bool,
        about("A minor compel: one roll fails, and one box returns."),
        form_field("Minor compel", hint="One roll fails, and one box returns.", folded=False),
    ] = False
    suggest: Annotated[bool, about("The player's idea, for the GM to accept or decline.")] = False

    def resolve(self, play: Carrington) -> None:
        """Validate the Compel, then store it as an offer to the PC or as a suggestion to the GM."""
        if not self.suggest and not play.principal.gm:
            raise CommandRefusedError(
                ErrorCode.FORBIDDEN, "Only the GM may offer a Compel. Suggest one instead.", SUGGESTION.id
            )
        actor = select_one_actor(play, self.who)
        if actor.npc:
            raise COMPEL.broken(f"{actor.name} is an NPC, and a Compel is a player's choice.")
        aspect = find_aspect(play, actor, self.aspect)
        enforce_rules(play, *find_compel_violations(play, actor, minor=self.minor, suggest=self.suggest))
        title = "Minor compel" if self.minor else "Compel"
        text = ": ".join(filter(None, (f"{title} of {aspect.text}", self.text.strip())))
        offer = CompelOffer(id=play.generate_id(), owner=actor.id, text=text, minor=self.minor, suggested=self.suggest)
        play.announce(f"{title} {'suggested' if self.suggest else 'offered'}")
        if self.suggest:
            play.remark(actor, f"asks the GM for: {play.put(offer).text}", SUGGESTION)
            for action in offer.actions(actor):
                play.emit_prompt(action)
            return
        make_offer(play, offer, MINOR_COMPEL if self.minor else COMPEL)
        if not self.minor:
            play.change(actor, COMPEL_PACE, offered=True)


def find_compel_violations(
    play: Carrington, actor: Character, *, minor: bool = False, suggest: bool = False
) -> list[Violation]:
    """Return the violations that a new Compel of `actor` would cause.

    `minor` selects a minor compel, and `suggest` a player's suggestion.
    """
    violations = []
    open_offers, limit = play.list_objects(CompelOffer, actor.id), play.house.minor_compel_limit
    if suggest and any(offer.suggested for offer in open_offers):
        violations.append(
            Violation(GRANTING, f"{actor.name} has a suggestion open. Wait for the GM, or decline it first.")
        )
    if not minor and actor.compelled:
        violations.append(
            Violation(ONE_COMPEL, f"{actor.name} has accepted this chapter's Compel. Try a minor compel.")
        )
    if (
        minor
        and limit is not None
        and (minor_count := actor.minor_compels + sum(offer.minor for offer in open_offers)) >= limit
    ):
        count_message = f"{actor.name} has {format_count(minor_count, 'minor compel')} accepted or open in this chapter"
        violations.append(
            Violation(MINOR_COMPEL, f"{count_message}, and the house rule minor_compel_limit is {limit}.")
        )
    return violations


def _accept_full_compel(play: Carrington, actor: Character) -> None:
    """Refill the boxes of `actor`, grant the free bonus, and delete its other open Compels that are not minor."""
    refill(play, actor, [("boxes", COMPEL)])
    play.change(actor, COMPEL, compelled=True, free_bonus="waiting")
    for offer in play.list_objects(CompelOffer, actor.id):
        if not offer.minor:
            play.drop(offer)
            play.remark(actor, f"offer lapses: {offer.text}", ONE_COMPEL)
    choices = {"ability": tuple(actor.abilities)}
    play.emit_prompt(
        button(actor, "Roll with the bonus", "roll", ask="ability vs conflict", choices=choices, compelled=True)
    )


def _accept_minor_compel(play: Carrington, actor: Character) -> None:
    """Restore one box to `actor` and fail its open roll, or its next roll if there is none left to fail."""
    recover_box(play, actor, MINOR_COMPEL)
    play.change(actor, MINOR_COMPEL, minor_compels=actor.minor_compels + 1)
    roll = find_roll(play, actor, AbilityRoll)
    if roll and not roll.failed:
        record_roll(play, replace(roll, failed=True), FAILED_ROLL)
    else:
        play.change(actor, FAILED_ROLL, owed_failures=actor.owed_failures + 1)
