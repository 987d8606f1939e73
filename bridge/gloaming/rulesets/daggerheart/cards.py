"""Temporary Aspects, stored as cards. A card is identified by its id, so its text can change."""

from typing import Annotated, Literal

from gloaming.rulesets.daggerheart.rules import DORMANT, FREE_INVOKES, TEMPORARY
from gloaming.rulesets.daggerheart.sheet import Daggerheart, find_character
from gloaming.sdk import (
    ChangeEvent,
    Count,
    GameObject,
    MessageEvent,
    Name,
    Rule,
    about,
    format_count,
    limits,
    normalize_name,
    reveal_actor,
)

CardKind = Literal["scene", "npc", "item", "special"]
CardState = Literal["live", "dormant", "hidden"]

KIND_LABELS = {"scene": "scene Aspect", "npc": "NPC Aspect", "item": "item Aspect", "special": "special condition"}


class AspectCard(GameObject, frozen=True, kw_only=True, tag="aspect"):
    """A temporary Aspect."""

    text: Annotated[Name, about("Its words.")]
    kind: Annotated[CardKind, about("What it is a fact about.")] = "scene"
    state: Annotated[CardState, about("Only a live one can be used, and only the GM sees a hidden one.")] = "live"
    free: Annotated[Count, about("Its free invokes.")] = 0
    pinned: Annotated[bool, about("Whether it outlasts the scene.")] = False
    improvised: Annotated[bool, about("Whether the GM made it up in this scene.")] = False


def list_visible_cards(play: Daggerheart, owner_id: str | None = None) -> list[AspectCard]:
    """Return the cards that the principal may see, limited to those of `owner_id` unless it is None."""
    return [
        card for card in play.list_objects(AspectCard, owner_id) if card.state != "hidden" or play.principal.secrets
    ]


def describe_card(play: Daggerheart, card: AspectCard, *, can_read_secrets: bool) -> str:
    """Return the kind and owner of `card` as text. An unrevealed owner is omitted unless `can_read_secrets`."""
    owner = find_character(play, card.owner)
    if owner is None or not (owner.seen or can_read_secrets):
        return KIND_LABELS[card.kind]
    return f"{'Aspect' if card.kind == 'npc' and not owner.npc else KIND_LABELS[card.kind]} on {owner.name}"


def emit_card_message(play: Daggerheart, card: AspectCard, text: str, rule: Rule) -> None:
    """Emit the message `text` about `card`, citing `rule`. It is secret if the card is hidden."""
    play.emit_event(MessageEvent(card.id, card.text, text, rule.id, card.state == "hidden"))


def find_cards_by_text(play: Daggerheart, text: str, owner_id: str | None, *, hidden: bool = False) -> list[AspectCard]:
    """Return the cards with `text` on `owner_id`, or on any owner if it is None.

    `hidden` selects either hidden cards or all others. Otherwise, adding a public card would disclose a hidden one.
    """
    cards = play.list_objects(AspectCard, owner_id)
    return [
        card
        for card in cards
        if normalize_name(card.text) == normalize_name(text) and (card.state == "hidden") == hidden
    ]


def find_card_by_text(play: Daggerheart, text: str, owner_id: str, *, hidden: bool = False) -> AspectCard | None:
    """Return the result of `find_cards_by_text` as one card or None. `owner_id` has at most one such card."""
    return next(iter(find_cards_by_text(play, text, owner_id, hidden=hidden)), None)


def add_card(play: Daggerheart, card: AspectCard, rule: Rule) -> AspectCard:
    """Add `card` under `rule`, or merge it into the card with the same text and owner. Return the stored card."""
    hidden = card.state == "hidden"
    if not hidden and (owner := find_character(play, card.owner)) and play.can_see_actor(owner):
        reveal_actor(play, owner)
    if existing := find_card_by_text(play, card.text, card.owner, hidden=hidden):
        if card.pinned and not existing.pinned:
            emit_card_message(play, play.update(existing, pinned=True), "pinned", DORMANT)
        activate_card(play, existing)
        return add_free_invokes(play, existing, card.free, rule)
    play.put(card)
    messages = [
        describe_card(play, card, can_read_secrets=hidden),
        format_count(card.free, "free invoke") if card.free else "",
    ]
    for message in filter(None, (*messages, "pinned" * card.pinned, "hidden" * hidden)):
        emit_card_message(play, card, message, rule)
    return card


def add_free_invokes(play: Daggerheart, card: AspectCard, amount: int, rule: Rule) -> AspectCard:
    """Add `amount`, which may be negative, to the free invokes of `card` under `rule`. Return the updated card.

    Raises:
        CommandRefusedError: If `amount` is not 0 and `card` is a special condition.
    """
    if amount:
        validate_free_invokes(card.kind, card.text)
        free_count = min(card.free + amount, limits.AMOUNT)
        play.emit_event(ChangeEvent(card.id, card.text, "free", card.free, free_count, rule.id, card.state == "hidden"))
        return play.update(card, free=free_count)
    return play.update(card)


def validate_free_invokes(kind: CardKind, text: str) -> None:
    """Raise CommandRefusedError, naming the card's `text`, if a card of `kind` cannot have free invokes."""
    if kind == "special":
        raise FREE_INVOKES.broken(f"{text} is a special condition. Only scene, NPC and item Aspects hold free invokes.")


def discard_card(play: Daggerheart, card: AspectCard, rule: Rule, message: str = "cleared") -> None:
    """Remove `card`, and emit `message` with its count of free invokes, citing `rule`."""
    play.drop(card)
    emit_card_message(play, card, message + _format_invokes_suffix(card), rule)


def activate_card(play: Daggerheart, card: AspectCard) -> None:
    """Make `card` live if it is dormant."""
    if card.state == "dormant":
        emit_card_message(play, play.update(card, state="live"), "live again" + _format_invokes_suffix(card), DORMANT)


def end_scene(play: Daggerheart) -> None:
    """Update each live card at the end of a scene.

    A card pinned on a PC stays live. Any other pinned card becomes dormant, as does an NPC or item card with free
    invokes. The rest are discarded.
    """
    for card in play.list_objects(AspectCard):
        if card.state != "live":
            continue
        owner = find_character(play, card.owner)
        if card.pinned and owner and not owner.npc:
            emit_card_message(play, play.update(card, improvised=False), "stays live", DORMANT)
        elif card.pinned or (card.free and card.kind in ("npc", "item")):
            emit_card_message(
                play,
                play.update(card, state="dormant", improvised=False),
                "dormant" + _format_invokes_suffix(card),
                DORMANT,
            )
        else:
            discard_card(play, card, TEMPORARY)


def _format_invokes_suffix(card: AspectCard) -> str:
    """Return a suffix such as " with 2 free invokes" for `card`, or "" if it has none."""
    return f" with {format_count(card.free, 'free invoke')}" if card.free else ""
