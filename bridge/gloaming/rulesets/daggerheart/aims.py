"""The aims that a roll can have besides success: Create an Advantage and Overturn."""

from msgspec import Struct

from gloaming.rulesets.daggerheart import cards
from gloaming.rulesets.daggerheart.aspects import find_live_aspect, list_sheet_aspects, require_card
from gloaming.rulesets.daggerheart.cards import AspectCard, CardKind
from gloaming.rulesets.daggerheart.rules import CREATE, FREE_INVOKES, OVERTURN
from gloaming.rulesets.daggerheart.sheet import Character, Daggerheart, find_character
from gloaming.sdk import (
    Action,
    CommandRefusedError,
    ErrorCode,
    format_id_selector,
    normalize_name,
    sanitize_name,
    select_one_actor,
)


class Create(Struct, frozen=True, forbid_unknown_fields=True, tag="create"):
    """The aim to Create an Advantage: a card with `text` and `kind` on `owner`, or on the scene if that is ""."""

    text: str
    owner: str
    kind: CardKind

    def format_title(self) -> str:
        """Return the title of a roll with this aim."""
        return f"Create an Advantage ({self.text})"

    def get_owner_id(self, play: Daggerheart) -> str:
        """Return the id of the character that the card will be on, or ""."""
        return self.owner

    def apply_success(self, play: Daggerheart, *, critical: bool) -> None:
        """Add the card with its free invokes, and one more if `critical`."""
        existing = cards.find_card_by_text(play, self.text, self.owner)
        # The owner or the card may have changed while the aim was held. The dice are rolled, so do not refuse.
        if (self.owner and not find_character(play, self.owner)) or (existing and existing.kind == "special"):
            play.remark(None, f"{self.text} can no longer take a free invoke.", CREATE)
            return
        free_count = play.house.advantage_invokes + critical
        card = AspectCard(id=play.generate_id(), owner=self.owner, text=self.text, kind=self.kind, free=free_count)
        cards.add_card(play, card, CREATE)

    def build_success_action(self, play: Daggerheart) -> Action:
        """Return the button with which the GM adds the card after a roll that had no Difficulty."""
        preset = {"text": self.text, "kind": self.kind, "free": play.house.advantage_invokes}
        return Action("It succeeded", "aspect add", preset | _build_owner_preset(play, self.owner))


class Overturn(Struct, frozen=True, forbid_unknown_fields=True, tag="overturn"):
    """The aim to Overturn the card whose id is `card`. On a critical, `into` is the reversed Aspect's text."""

    text: str
    card: str
    into: str

    def format_title(self) -> str:
        """Return the title of a roll with this aim."""
        return f"Overturn ({self.text})"

    def get_owner_id(self, play: Daggerheart) -> str:
        """Return the id of the character that the card is on, or "" if there is none or the card was removed."""
        card = play.state.entities.get(self.card)
        return card.owner if isinstance(card, AspectCard) else ""

    def apply_success(self, play: Daggerheart, *, critical: bool) -> None:
        """Remove the card. If `critical`, add the reversed Aspect, or prompt for its text if `into` is empty."""
        card = play.state.entities.get(self.card)
        if not isinstance(card, AspectCard):
            play.remark(None, f"{self.text} is already gone.", OVERTURN)
            return
        cards.discard_card(play, card, OVERTURN, "overturned")
        if not critical:
            return
        # A special condition holds no free invoke, so its reverse is an ordinary Aspect.
        kind = card.kind if card.kind != "special" else "npc" if card.owner else "scene"
        if not self.into:
            hint = f"aspect add TEXT {'--on WHO ' if card.owner else ''}--free 1"
            play.remark(None, f"The player may name a reversed Aspect, which the GM adds with `{hint}`.", OVERTURN)
            preset = {"kind": kind, "free": 1} | _build_owner_preset(play, card.owner)
            play.emit_prompt(Action("Name the reversed Aspect", "aspect add", preset, ("text",)))
        elif (existing := cards.find_card_by_text(play, self.into, card.owner)) is None or existing.kind != "special":
            cards.add_card(
                play, AspectCard(id=play.generate_id(), owner=card.owner, text=self.into, kind=kind, free=1), OVERTURN
            )

    def build_success_action(self, play: Daggerheart) -> Action:
        """Return the button with which the GM removes the card after a roll that had no Difficulty."""
        return Action("It succeeded", "aspect clear", {"aspect": f"id:{self.card}"})


def build_create_aim(
    play: Daggerheart, user_input: str, owner_selector: str, kind: CardKind | None, context_actors: list[Character]
) -> Create:
    """Return the aim to create the Aspect `user_input`, or to add free invokes to an existing card with that text.

    `owner_selector` names its owner. If that is empty, the scene is searched for an existing card, then
    `context_actors`, then all other characters. `kind` applies only to a new card.

    Raises:
        CommandRefusedError: If the text is on several characters, on a sheet, or on a special condition.
    """
    text = sanitize_name(user_input, "An Aspect")
    owner = select_one_actor(play, owner_selector).id if owner_selector else ""
    # Without --on, `text` may match a card that is already on a character.
    owner_ids = [owner] if owner_selector else ["", *(actor.id for actor in context_actors)]
    existing = next(filter(None, (cards.find_card_by_text(play, text, owner_id) for owner_id in owner_ids)), None)
    if not existing and not owner_selector and (matches := cards.find_cards_by_text(play, text, None)):
        if len(matches) > 1:
            raise CommandRefusedError(
                ErrorCode.AMBIGUOUS, f"{text} is on several characters. Say whose you mean with --on."
            )
        existing = matches[0]
    if existing:
        cards.validate_free_invokes(existing.kind, existing.text)
        return Create(existing.text, existing.owner, existing.kind)
    for actor in [play.get_actor(owner)] if owner else context_actors:
        if any(
            normalize_name(aspect.text) == normalize_name(text) and not aspect.secret
            for aspect in list_sheet_aspects(play, actor)
        ):
            raise FREE_INVOKES.broken(f"{text} is on {actor.name}'s sheet, and only a card holds free invokes.")
    return Create(text, owner, kind or ("npc" if owner else "scene"))


def build_overturn_aim(
    play: Daggerheart, user_input: str, reversed_text: str, context_actors: list[Character]
) -> Overturn:
    """Return the aim to Overturn the live card that `user_input` names, into `reversed_text` on a critical.

    Matches on `context_actors` take priority.

    Raises:
        CommandRefusedError: If `user_input` does not name exactly one live card.
    """
    card = require_card(find_live_aspect(play, user_input, *context_actors), OVERTURN)
    return Overturn(card.text, card.id, reversed_text and sanitize_name(reversed_text, "An Aspect"))


def _build_owner_preset(play: Daggerheart, owner_id: str) -> dict[str, str]:
    """Return the `on` argument that selects `owner_id`. The button is public, so an unrevealed owner is omitted."""
    actor = find_character(play, owner_id)
    return {"on": format_id_selector(actor)} if actor and actor.seen else {}
