"""The GM's verbs for the cards on the tracker."""

from typing import Annotated

from msgspec.structs import replace

from gloaming.rulesets.daggerheart import cards
from gloaming.rulesets.daggerheart.aspects import AspectSelector, AspectText, find_aspect, require_card
from gloaming.rulesets.daggerheart.cards import AspectCard, CardKind, CardState
from gloaming.rulesets.daggerheart.rules import DORMANT, HIDDEN_ASPECTS, SOFT_CAP, TEMPORARY, TRACKER
from gloaming.rulesets.daggerheart.sheet import Daggerheart, find_character
from gloaming.sdk import (
    CommandRefusedError,
    Count,
    ErrorCode,
    Name,
    Query,
    Selector,
    Usage,
    Verb,
    about,
    form_field,
    reveal_actor,
    sanitize_name,
    select,
    select_one_actor,
)


class AddAspect(Verb, frozen=True, tag="aspect add"):
    """Write an Aspect on a card. If it is there already, this adds --free and --pin to it."""

    usage = Usage("text", 'aspect add "Thick Fog"', label="Add an Aspect")

    text: Annotated[Name, about("Its words."), form_field("Aspect", hint="")]
    on: Annotated[Selector, about("The character that it is about, or who carries it."), form_field("About")] = ""
    kind: Annotated[CardKind | None, about("scene unless given, or npc with --on.")] = None
    free: Annotated[
        Count, about("Free invokes, won by a roll made elsewhere."), form_field("Free invokes", hint="")
    ] = 0
    hidden: Annotated[
        bool, about("Keep it from the players until `aspect reveal`."), form_field("Hidden from the players")
    ] = False
    pin: Annotated[bool, about("Keep it when the scene ends."), form_field("Keep it when the scene ends", hint="")] = (
        False
    )

    def resolve(self, play: Daggerheart) -> None:
        """Add the card or merge it into an existing one. Warn the GM if a new improvised card exceeds the soft cap."""
        text, owner = sanitize_name(self.text, "An Aspect"), select_one_actor(play, self.on).id if self.on else ""
        card = AspectCard(
            id=play.generate_id(),
            owner=owner,
            text=text,
            kind=self.kind or ("npc" if owner else "scene"),
            state="hidden" if self.hidden else "live",
            free=self.free,
            pinned=self.pin,
            improvised=not self.hidden and not self.free,
        )
        if self.free:
            cards.validate_free_invokes(card.kind, text)
        play.announce("New Aspect")
        if cards.add_card(play, card, TRACKER) is card and card.improvised:
            _warn_above_soft_cap(play)


class ClearAspect(Verb, frozen=True, tag="aspect clear"):
    """Take a card off the table, with its free invokes, because it is no longer true."""

    usage = Usage("aspect", "aspect clear fog", label="Clear an Aspect")

    aspect: AspectSelector

    def resolve(self, play: Daggerheart) -> None:
        """Discard the card that `aspect` names."""
        play.announce("Aspect cleared")
        cards.discard_card(play, _find_card(play, self.aspect), TEMPORARY)


class RevealAspect(Verb, frozen=True, tag="aspect reveal"):
    """Bring a hidden Aspect into play, where everyone sees it."""

    usage = Usage("aspect", "aspect reveal fog", label="Reveal an Aspect")

    aspect: AspectSelector

    def resolve(self, play: Daggerheart) -> None:
        """Make the card that `aspect` names live if it is hidden, merging it with a public card of the same text."""
        card = _find_card(play, self.aspect, "hidden")
        play.announce("Aspect revealed")
        if card.state == "hidden":
            play.drop(card)
            cards.add_card(play, replace(card, state="live"), HIDDEN_ASPECTS)


class RewordAspect(Verb, frozen=True, tag="aspect reword"):
    """Change the words on a card. It keeps its free invokes."""

    usage = Usage("aspect text", 'aspect reword fog "Thinning Fog"', label="Reword an Aspect")

    aspect: AspectSelector
    text: Annotated[Name, about("The new words."), form_field("Wording", hint="")]

    def resolve(self, play: Daggerheart) -> None:
        """Set the text of the card that `aspect` names. Refuse a `text` that another card of its owner has."""
        card, text = _find_card(play, self.aspect), sanitize_name(self.text, "An Aspect")
        if cards.find_card_by_text(play, text, card.owner, hidden=card.state == "hidden") not in (None, card):
            raise CommandRefusedError(
                ErrorCode.BAD_NAME, f"Another card there says {text}. Choose other words, or clear one of the two."
            )
        play.announce("Aspect reworded")
        if text != card.text:
            cards.emit_card_message(play, play.update(card, text=text), f"was {card.text}", TRACKER)


class ListAspects(Query, frozen=True, tag="aspect list"):
    """See the tracker: Fear, and every card with its free invokes."""

    usage = Usage("", "aspect list", access="anyone", label="List the Aspects")

    def resolve(self, play: Daggerheart) -> None:
        """Return the tracker's widgets, and the cards that the principal may see, through `play`."""
        play.widgets += play.game.tracker(play)
        play.value = [
            {"text": card.text, "kind": card.kind, "state": card.state, "free": card.free}
            for card in cards.list_visible_cards(play)
        ]


class Enter(Verb, frozen=True, tag="enter"):
    """Bring characters into the scene with their dormant cards, or bring back one dormant card."""

    usage = Usage("who", "enter ana", onstage=True)

    who: Annotated[AspectText, about("Characters, or a word of a dormant Aspect.")]

    def resolve(self, play: Daggerheart) -> None:
        """Reveal the actors that `who` selects and activate their cards, or else activate the card that it names."""
        play.announce("Into the scene")
        try:
            actors = select(play, self.who)
        except CommandRefusedError as selector_error:
            entering_cards = [self._find_dormant_card(play, selector_error)]
        else:
            entering_cards = [
                card for actor in actors for card in play.list_objects(AspectCard, reveal_actor(play, actor).id)
            ]
        for card in entering_cards:
            cards.activate_card(play, card)

    def _find_dormant_card(self, play: Daggerheart, selector_error: CommandRefusedError) -> AspectCard:
        """Return the card that `who` names and reveal its owner, after actor selection raised `selector_error`."""
        if selector_error.code == ErrorCode.AMBIGUOUS:
            raise selector_error
        try:
            card = _find_card(play, self.who, "dormant")
        except CommandRefusedError as error:
            if error.code != ErrorCode.UNKNOWN:
                raise
            raise CommandRefusedError(ErrorCode.UNKNOWN, f"{selector_error.message} {error.message}") from None
        if card.state == "hidden":
            raise DORMANT.broken("That Aspect is hidden, not dormant. Use `gloam aspect reveal`.")
        if owner := find_character(play, card.owner):
            reveal_actor(play, owner)
        return card


def _find_card(play: Daggerheart, user_input: str, preferred_state: CardState | None = None) -> AspectCard:
    """Return the card that `user_input` names, searching those in `preferred_state` first."""
    return require_card(find_aspect(play, user_input, preferred_state=preferred_state), TEMPORARY)


def _warn_above_soft_cap(play: Daggerheart) -> None:
    """Emit a GM-only warning if the count of improvised cards exceeds the house rule `soft_cap`."""
    improvised_count, cap = sum(card.improvised for card in play.list_objects(AspectCard)), play.house.soft_cap
    if improvised_count > cap:
        warning = (
            f"That makes {improvised_count} improvised in this scene, past the soft cap of {cap}. Is each still needed?"
        )
        play.remark(None, warning, SOFT_CAP, secret=True)
