"""Aspect lookup and validation, and the commands that add, reword and swap aspects."""

from collections.abc import Iterable
from typing import Annotated

from msgspec.structs import replace

from gloaming.rulesets.carrington.rules import ASPECTS, GROWTH
from gloaming.rulesets.carrington.sheet import (
    CORE_KINDS,
    KIND_TITLES,
    MAX_SLOTS,
    Aspect,
    AspectKind,
    Carrington,
    Character,
)
from gloaming.sdk import (
    BoundedText,
    CommandRefusedError,
    ErrorCode,
    Rule,
    Usage,
    Verb,
    Who,
    about,
    find_matches,
    find_on_sheet,
    form_field,
    format_count,
    format_list,
    limits,
    normalize_name,
    sanitize_name,
    select,
    select_one_actor,
    set_meter,
)

AspectName = Annotated[
    BoundedText, about("A word from the aspect, or archetype, mystery or flaw."), form_field(hint="")
]
AspectText = Annotated[BoundedText, about("The new aspect's wording."), form_field("Wording", hint="")]


class AddAspect(Verb, frozen=True, tag="aspect add"):
    """Fill a blank slot with a Supporting aspect."""

    usage = Usage("who text", 'aspect add edith "Friends in Low Places"')

    who: Who
    text: AspectText

    def resolve(self, play: Carrington) -> None:
        """Add a Supporting aspect with `text` to each selected actor."""
        play.announce("New aspect")
        for actor in select(play, self.who):
            replace_aspect(play, actor, None, create_aspect("supporting", self.text), ASPECTS)


class RewordAspect(Verb, frozen=True, tag="aspect reword"):
    """Change an aspect's wording. If it was used in this scene, it still is."""

    usage = Usage("who aspect text", 'aspect reword edith proud "Proud, and Knows It"')

    who: Who
    aspect: AspectName
    text: AspectText

    def resolve(self, play: Carrington) -> None:
        """Replace the text of the matching aspect, and keep its kind and its `used` flag."""
        actor = select_one_actor(play, self.who)
        old_aspect = find_aspect(play, actor, self.aspect)
        play.announce("Aspect reworded")
        replace_aspect(
            play, actor, old_aspect, replace(create_aspect(old_aspect.kind, self.text), used=old_aspect.used), GROWTH
        )


class SwapAspect(Verb, frozen=True, tag="aspect swap"):
    """Give up an aspect for a new one in the same slot."""

    usage = Usage("who aspect text", 'aspect swap edith locket "Marked by the Aurora"')

    who: Who
    aspect: AspectName
    text: AspectText

    def resolve(self, play: Carrington) -> None:
        """Replace the matching aspect with an unused one of the same kind."""
        actor = select_one_actor(play, self.who)
        old_aspect = find_aspect(play, actor, self.aspect)
        play.announce("Aspect swapped")
        replace_aspect(play, actor, old_aspect, create_aspect(old_aspect.kind, self.text), GROWTH)


class Knack(Verb, frozen=True, tag="knack"):
    """Gain one more aspect slot, with its box."""

    usage = Usage("who text", 'knack edith "Welcome at Court"')

    who: Who
    text: Annotated[
        BoundedText, about("The aspect to put in it. Without one it stays blank."), form_field("Aspect")
    ] = ""

    def resolve(self, play: Carrington) -> None:
        """Add a slot to each selected actor, and fill it if `text` is given."""
        play.announce("Knack")
        for actor in select(play, self.who):
            actor = add_slots(play, actor, 1, GROWTH)
            if self.text:
                replace_aspect(play, actor, None, create_aspect("supporting", self.text), GROWTH)


def create_aspect(kind: AspectKind, text: str) -> Aspect:
    """Return an unused aspect of `kind` with `text` sanitized.

    Raise CommandRefusedError if `text` is invalid or too long.
    """
    text = sanitize_name(text, "An aspect")
    if len(text) > limits.TEXT_LENGTH:
        raise CommandRefusedError(
            ErrorCode.LIMIT, f"An aspect has at most {limits.TEXT_LENGTH:,} characters, not {len(text):,}."
        )
    return Aspect(kind, text)


def index_aspects(aspects: Iterable[Aspect]) -> dict[str, Aspect]:
    """Return `aspects` by field name: archetype, mystery, flaw, then aspect.1, aspect.2 for the Supporting ones."""
    aspects = list(aspects)
    supporting = [aspect for aspect in aspects if aspect.kind not in CORE_KINDS]
    core: dict[str, Aspect] = {aspect.kind: aspect for aspect in aspects if aspect.kind in CORE_KINDS}
    return core | {f"aspect.{number}": aspect for number, aspect in enumerate(supporting, 1)}


def find_aspect(play: Carrington, actor: Character, user_input: str) -> Aspect:
    """Return the aspect of `actor` that `user_input` matches by text, or else by field name.

    Raise CommandRefusedError if there is no unique match.
    """
    field_match = index_aspects(actor.aspects).get(normalize_name(user_input))
    if field_match and not find_matches(user_input, [aspect.text for aspect in actor.aspects]):
        return field_match
    return find_on_sheet(play, actor, user_input, actor.aspects, "aspect", lambda aspect: aspect.text)


def replace_aspect(
    play: Carrington, actor: Character, old_aspect: Aspect | None, new_aspect: Aspect | None, rule: Rule
) -> None:
    """Replace `old_aspect` of `actor` with `new_aspect`, and emit the field changes under `rule`.

    If `old_aspect` is None this adds an aspect, and if `new_aspect` is None it removes one. Raise CommandRefusedError
    if the resulting aspects are invalid.
    """
    slots = (
        [new_aspect if aspect == old_aspect else aspect for aspect in actor.aspects]
        if old_aspect
        else [*actor.aspects, new_aspect]
    )
    aspects = tuple(sorted(filter(None, slots), key=lambda aspect: list(KIND_TITLES).index(aspect.kind)))
    validate_aspects(play, play.update(actor, aspects=aspects))
    before, after = get_aspect_fields(actor), get_aspect_fields(play.get_actor(actor.id))
    for field in before | after:
        if before.get(field, "") != after.get(field, ""):
            play.emit_change(actor, field, before.get(field, ""), after.get(field, ""), rule)


def get_aspect_fields(actor: Character) -> dict[str, str]:
    """Return the text in each aspect slot of `actor` by field name. A blank slot has the empty string."""
    field_names = [*CORE_KINDS, *(f"aspect.{number + 1}" for number in range(actor.slots - len(CORE_KINDS)))]
    return dict.fromkeys(field_names, "") | {
        field: aspect.text for field, aspect in index_aspects(actor.aspects).items()
    }


def add_slots(play: Carrington, actor: Character, slot_delta: int, rule: Rule) -> Character:
    """Add `slot_delta` slots to `actor`, each with its box, and return the updated actor.

    A negative `slot_delta` removes slots. Raise CommandRefusedError if the resulting aspects are invalid.
    """
    boxes = actor.meters["boxes"]
    actor = set_meter(play, actor, "boxes", rule, value=boxes.value + slot_delta, max=max(0, boxes.max + slot_delta))
    validate_aspects(play, actor)
    return actor


def validate_aspects(play: Carrington, actor: Character) -> None:
    """Raise CommandRefusedError for the first problem with the aspects of `actor`.

    The message omits the details if the principal cannot read the sheet.
    """
    if problems := find_aspect_problems(actor):
        raise ASPECTS.broken(problems[0][1] if play.reads(actor) else f"That does not fit {actor.name}'s sheet.")


def find_aspect_problems(actor: Character) -> list[tuple[str, str]]:
    """Return a (field, message) pair for each problem with the slots and aspects of `actor`."""
    if actor.slots > MAX_SLOTS:
        return [("meters.boxes.max", f"{actor.name} can have at most {MAX_SLOTS} boxes, not {actor.slots}.")]
    if len(actor.aspects) > actor.slots:
        aspect_count = format_count(len(actor.aspects), "aspect")
        overflow_message = f"{actor.name} would have {aspect_count} in {format_count(actor.slots, 'slot')}."
        return [("aspects", f"{overflow_message} Give up an aspect, or add a slot with a Knack.")]
    kinds = [aspect.kind for aspect in actor.aspects]
    texts = [normalize_name(aspect.text) for aspect in actor.aspects]
    messages = [f"{actor.name} can have only one {KIND_TITLES[kind]}." for kind in CORE_KINDS if kinds.count(kind) > 1]
    if not actor.npc and (missing := [f"{KIND_TITLES[kind]} (--{kind})" for kind in CORE_KINDS if kind not in kinds]):
        messages.append(f"{actor.name} is a PC, and must have their {format_list(missing)}.")
    if not all(texts):
        messages.append("An aspect cannot be blank. Leave it out instead.")
    elif duplicates := [aspect.text for index, aspect in enumerate(actor.aspects) if texts[index] in texts[:index]]:
        messages.append(f"{actor.name} cannot have the aspect {duplicates[0]!r} twice.")
    return [("aspects", message) for message in messages]
