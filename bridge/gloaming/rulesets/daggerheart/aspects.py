"""A uniform view of the Aspects on cards and sheets, and the resolution of user input to one of them."""

from collections.abc import Iterable, Iterator
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from gloaming.rulesets.daggerheart.cards import AspectCard, CardState, list_visible_cards
from gloaming.rulesets.daggerheart.conditions import STANDARD_CONDITIONS
from gloaming.rulesets.daggerheart.rules import DORMANT, HIDDEN_ASPECTS
from gloaming.rulesets.daggerheart.sheet import Character, Daggerheart, find_character
from gloaming.sdk import (
    CommandRefusedError,
    ErrorCode,
    Rule,
    Value,
    build_ambiguous_error,
    build_unknown_error,
    find_matches,
    form_field,
    limits,
    normalize_name,
)

#: The maximum length allows a complete background answer, prefixed with its owner's name.
AspectText = Annotated[str, Meta(min_length=1, max_length=2 * limits.TEXT_LENGTH)]
AspectSelector = Annotated[
    AspectText, Meta(description="A word of the Aspect, or OWNER:WORD where several share it."), form_field(hint="")
]

#: The placeholder that players see instead of the text of an Aspect on an NPC's sheet.
REDACTED_ASPECT = "a secret Aspect"


class Aspect(Struct, frozen=True):
    """An Aspect on a card or a sheet. `secret` is True for one on an NPC's sheet, other than a condition."""

    #: A stable identifier: the card's id, or the result of `build_sheet_key`.
    key: str
    text: str
    kind: str
    owner: Character | None
    card: AspectCard | None = None
    #: An Experience's own bonus.
    bonus: int | None = None
    secret: bool = False


def build_sheet_key(actor: Character, kind: str, text: str) -> str:
    """Return the key of the Aspect with `kind` and `text` on the sheet of `actor`."""
    return f"{actor.id}:{kind}:{normalize_name(text)}"


def list_sheet_aspects(play: Daggerheart, actor: Character) -> list[Aspect]:
    """Return the Aspects on the sheet of `actor`, conditions included, that the principal may see."""

    def build_aspect(kind: str, text: str, bonus: int | None = None) -> Aspect:
        is_secret = actor.npc and kind != "condition"
        return Aspect(build_sheet_key(actor, kind, text), text, kind, actor, bonus=bonus, secret=is_secret)

    aspects = []
    if play.reads(actor):
        aspects += [build_aspect("Experience", experience.name, experience.bonus) for experience in actor.experiences]
        texts_by_kind = {
            "identity": (actor.class_, actor.ancestry, actor.community),
            "background": actor.background,
            "connection": actor.connections,
            "Motives": (actor.motives,),
            "Impulses": (actor.impulses,),
        }
        aspects += [build_aspect(kind, text) for kind, texts in texts_by_kind.items() for text in texts if text]
    if play.can_see_actor(actor):
        aspects += [
            build_aspect("condition", condition.name.capitalize())
            for condition in STANDARD_CONDITIONS
            if condition.name in actor.conditions
        ]
    return aspects


def has_aspect(play: Daggerheart, key: str) -> bool:
    """Return True if the Aspect with `key` exists, whether or not the principal may see it."""
    if isinstance(play.state.entities.get(key), AspectCard):
        return True
    owner = find_character(play, key.partition(":")[0])
    gm_view = play.create_view(replace(play.principal, secrets=True))
    # A key from format 1 can contain typographic variants.
    return owner is not None and any(
        normalize_name(aspect.key) == normalize_name(key) for aspect in list_sheet_aspects(gm_view, owner)
    )


def find_aspect(
    play: Daggerheart, user_input: str, *context_actors: Character, preferred_state: CardState | None = "live"
) -> Aspect:
    """Return the Aspect that `user_input` names, and record its card or owner for replay.

    Cards in `preferred_state` and the sheets of `context_actors` are searched first, and all NPCs' sheets last.

    Raises:
        CommandRefusedError: If `user_input` does not match exactly one Aspect, or the recorded one no longer exists.
    """

    def find_entity() -> AspectCard | Character:
        match = _search_aspects(play, user_input, context_actors, preferred_state)
        entity = match.card or match.owner
        assert entity
        return entity

    entity = play.resolve_reference(f"aspect:{user_input}", find_entity)
    if isinstance(entity, AspectCard):
        return _build_card_aspect(play, entity)
    sheet_candidates = list_sheet_aspects(play, entity)
    for query in (user_input, *(text for _, text in _split_qualified_name(user_input))):
        if matches := find_matches(query, sheet_candidates, _get_text):
            return matches[0]
    raise CommandRefusedError(ErrorCode.GONE, "The Aspect that it named is no longer there.")


def find_live_aspect(play: Daggerheart, user_input: str, *context_actors: Character) -> Aspect:
    """Return the result of `find_aspect` for `user_input` and `context_actors`, which must be in play.

    Raises:
        CommandRefusedError: If the lookup fails, or the Aspect's card is hidden or dormant.
    """
    aspect = find_aspect(play, user_input, *context_actors)
    if aspect.card and aspect.card.state == "hidden":
        raise HIDDEN_ASPECTS.broken("That Aspect is hidden, so it is not in play. Use `gloam aspect reveal` first.")
    if aspect.card and aspect.card.state == "dormant":
        raise DORMANT.broken(f"{aspect.text} is dormant until the GM brings it or its owner in with `gloam enter`.")
    return aspect


def require_card(aspect: Aspect, rule: Rule) -> AspectCard:
    """Return the card of `aspect`, for an operation that only a temporary Aspect allows.

    Raises:
        CommandRefusedError: Citing `rule`, if `aspect` is a standard condition or is on a sheet.
    """
    if aspect.card:
        return aspect.card
    if aspect.kind == "condition":
        raise rule.broken(f"{aspect.text} is a standard condition, not a card. The GM ends it with `gloam clear`.")
    raise rule.broken(f"{aspect.text} is permanent: it is on a sheet, not a card. The GM changes it with `gloam set`.")


def get_aspect_fields(play: Daggerheart, user_input: str) -> dict[str, Value]:
    """Return the fields of the Aspect that `user_input` names, for `get`. If none matches, `state` is "gone"."""
    try:
        aspect = _search_aspects(play, user_input, (), None)
    except CommandRefusedError as error:
        if error.code != ErrorCode.UNKNOWN:
            raise
        return {"state": "gone", "free": 0}
    card = aspect.card
    state, free = (card.state, card.free) if card else ("live", 0)
    return {"state": state, "free": free, "text": aspect.text, "kind": aspect.kind}


def format_qualified_name(play: Daggerheart, aspect: Aspect) -> str:
    """Return the selector of `aspect`: OWNER:TEXT, or TEXT if it has no owner that the principal may see."""
    return f"{aspect.owner.name}:{aspect.text}" if aspect.owner and play.can_see_actor(aspect.owner) else aspect.text


def list_card_aspects(play: Daggerheart) -> list[Aspect]:
    """Return the Aspect of each card that the principal may see."""
    return [_build_card_aspect(play, card) for card in list_visible_cards(play)]


def _build_card_aspect(play: Daggerheart, card: AspectCard) -> Aspect:
    """Return `card` as an Aspect."""
    return Aspect(card.id, card.text, card.kind, find_character(play, card.owner), card)


def _get_text(aspect: Aspect) -> str:
    """Return the text of `aspect`, as the key for name matching."""
    return aspect.text


def _search_aspects(
    play: Daggerheart, user_input: str, context_actors: tuple[Character, ...], preferred_state: CardState | None
) -> Aspect:
    """Return the match for `user_input` in the first search tier that has one. See `find_aspect` for the order."""
    cards = list_card_aspects(play)
    if user_input.startswith("id:"):
        if by_id := [aspect for aspect in cards if aspect.key == user_input[3:]]:
            return by_id[0]
        raise CommandRefusedError(ErrorCode.UNKNOWN, "That Aspect is no longer on the table.")

    def collect_sheet_aspects(actors: Iterable[Character]) -> list[Aspect]:
        return [aspect for actor in actors for aspect in list_sheet_aspects(play, actor)]

    def iterate_tiers() -> Iterator[list[Aspect]]:
        preferred_cards = [aspect for aspect in cards if aspect.card and preferred_state in (None, aspect.card.state)]
        yield preferred_cards + collect_sheet_aspects(context_actors)
        yield cards
        for owner_name, _ in reversed(_split_qualified_name(user_input)):
            yield collect_sheet_aspects(play.actors(f"name:{normalize_name(owner_name)}"))
        yield [aspect for aspect in collect_sheet_aspects(_list_public_owners(play)) if not aspect.secret]
        if play.principal.secrets:
            yield collect_sheet_aspects(play.actors("npcs"))

    for tier in iterate_tiers():
        if matches := find_matches(user_input, tier, _get_text) or _match_qualified_name(play, user_input, tier):
            return _disambiguate_matches(play, user_input, matches, context_actors)
    suggestions = [*cards, *collect_sheet_aspects(context_actors or play.actors("party"))]
    raise build_unknown_error(
        user_input, "Aspect", list(dict.fromkeys(aspect.text[: limits.NAME_LENGTH] for aspect in suggestions))
    )


def _list_public_owners(play: Daggerheart) -> list[Character]:
    """Return the actors that can have a public sheet Aspect: the PCs, and any actor with a standard condition."""
    index_keys = ["party", *(f"has:{condition.name}" for condition in STANDARD_CONDITIONS)]
    return list({actor.id: actor for index_key in index_keys for actor in play.actors(index_key)}.values())


def _match_qualified_name(play: Daggerheart, user_input: str, candidates: list[Aspect]) -> list[Aspect]:
    """Return the `candidates` that match `user_input` as OWNER:TEXT, among owners that the principal may see."""
    for owner_name, query in reversed(_split_qualified_name(user_input)):
        owned_aspects = [
            aspect
            for aspect in find_matches(query, candidates, _get_text)
            if aspect.owner and play.can_see_actor(aspect.owner)
        ]
        if matches := find_matches(owner_name, owned_aspects, lambda aspect: aspect.owner.name if aspect.owner else ""):
            return matches
    return []


def _split_qualified_name(user_input: str) -> list[tuple[str, str]]:
    """Return each reading of `user_input` as (OWNER, TEXT), shortest owner first. Both parts can contain colons."""
    owner_part = user_input[: limits.NAME_LENGTH + 1]
    return [(user_input[:index], user_input[index + 1 :]) for index, symbol in enumerate(owner_part) if symbol == ":"]


def _disambiguate_matches(
    play: Daggerheart, user_input: str, matches: list[Aspect], context_actors: tuple[Character, ...]
) -> Aspect:
    """Return one of `matches`. Among equal texts, prefer an owner in `context_actors`, and then the scene."""
    if len({normalize_name(aspect.text) for aspect in matches}) == 1:
        by_owner = {aspect.owner.id if aspect.owner else "": aspect for aspect in reversed(matches)}
        # The roller is last in `context_actors`, but their own Experience takes priority over the target's.
        for owner_id in (*(actor.id for actor in (context_actors[::-1] if matches[0].bonus else context_actors)), ""):
            if owner_id in by_owner:
                return by_owner[owner_id]
        # Copies of one adversary share their Motives, so any of the matches gives the same result.
        are_equivalent = all(
            (aspect.kind, aspect.bonus) == (matches[0].kind, matches[0].bonus) and not aspect.card for aspect in matches
        )
        if len(by_owner) == 1 or (are_equivalent and matches[0].kind != "condition"):
            return matches[0]
    raise build_ambiguous_error(
        user_input, [f"“{format_qualified_name(play, aspect)[: 2 * limits.NAME_LENGTH]}”" for aspect in matches]
    )
