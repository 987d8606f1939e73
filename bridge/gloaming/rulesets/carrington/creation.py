"""Character creation, and its inverse: the arguments of `new` for an existing character."""

from typing import Annotated, Any

from msgspec import Meta
from msgspec.structs import replace

from gloaming.rulesets.carrington.aspects import create_aspect, validate_aspects
from gloaming.rulesets.carrington.ladder import parse_rank
from gloaming.rulesets.carrington.roll import normalize_ability_name
from gloaming.rulesets.carrington.sheet import CORE_KINDS, KIND_TITLES, MAX_SLOTS, Carrington, Character
from gloaming.sdk import (
    MAX_LIST_LENGTH,
    BoundedText,
    CommandRefusedError,
    ErrorCode,
    ImportProfile,
    Meter,
    Name,
    Usage,
    about,
    cast,
    form_field,
)


class New(cast.New, frozen=True):
    """Add a character. A PC needs an archetype, a mystery and a flaw."""

    usage = Usage(
        "name",
        'new Cora --archetype "Star Reporter" --mystery "Hears the Wires" --flaw Nosy --ability charm=good',
        section="Cast",
    )
    import_profile = ImportProfile(
        aliases={title: kind for kind, title in KIND_TITLES.items() if kind in CORE_KINDS}
        | {"supporting": "aspect", "supporting aspect": "aspect", "knack": "knacks"},
        suggestions={"skill": "ability", "high concept": "archetype", "concept": "archetype", "trouble": "flaw"},
    )

    archetype: Annotated[BoundedText, about("The Heroic Archetype."), form_field("Heroic Archetype", hint="")] = ""
    mystery: Annotated[BoundedText, about("The Eldritch Mystery."), form_field("Eldritch Mystery", hint="")] = ""
    flaw: Annotated[BoundedText, about("The Tragic Flaw."), form_field("Tragic Flaw", hint="")] = ""
    aspect: Annotated[
        tuple[BoundedText, ...],
        MAX_LIST_LENGTH,
        about("A Supporting aspect. Repeat it for another."),
        form_field("Supporting aspects", hint=""),
    ] = ()
    ability: Annotated[
        tuple[Name, ...],
        MAX_LIST_LENGTH,
        about("An ability and its rank: charm=good. Repeat it for another."),
        form_field("Abilities", hint="Each with its rank, such as Charm=Good."),
    ] = ()
    knacks: Annotated[int, Meta(ge=0, le=MAX_SLOTS, description="The aspect slots that Knacks have added.")] = 0

    def build(self, play: Carrington, base_actor: Character) -> Character:
        """Return `base_actor` with the given aspects, abilities and boxes.

        Raise CommandRefusedError if an aspect or an ability is invalid.
        """
        aspects = [create_aspect(kind, text) for kind in CORE_KINDS if (text := getattr(self, kind))]
        aspects += [create_aspect("supporting", text) for text in self.aspect if text]
        abilities = {}
        for user_input in self.ability:
            name, separator, rank = user_input.rpartition("=")
            if not separator:
                raise CommandRefusedError(
                    ErrorCode.INVALID, f"--ability takes a name and a rank, such as charm=good, not {user_input!r}."
                )
            abilities[normalize_ability_name(name)] = parse_rank(rank)
        boxes = Meter.full(play.house.aspects + self.knacks)
        actor = replace(base_actor, aspects=tuple(aspects), abilities=abilities, meters={"boxes": boxes})
        validate_aspects(play, actor)
        return actor


def get_creation_arguments(play: Carrington, actor: Character) -> dict[str, Any]:
    """Return the non-empty arguments of the `new` command that would create the sheet of `actor`."""
    arguments: dict[str, Any] = {
        **{aspect.kind: aspect.text for aspect in actor.aspects if aspect.kind in CORE_KINDS},
        "aspect": [aspect.text for aspect in actor.aspects if aspect.kind not in CORE_KINDS],
        "ability": [f"{name}={rank}" for name, rank in actor.abilities.items()],
        "knacks": max(0, actor.slots - play.house.aspects),
    }
    return {field: value for field, value in arguments.items() if value}


def reset_transient_fields(actor: Character) -> Character:
    """Return `actor` with its aspects unused, and its Compel and Concession fields at their defaults."""
    defaults = Character(id=actor.id, name=actor.name)
    fields = ("compelled", "conceded", "offered", "free_bonus", "minor_compels", "owed_failures")
    aspects = tuple(replace(aspect, used=False) for aspect in actor.aspects)
    return replace(actor, aspects=aspects, **{field: getattr(defaults, field) for field in fields})
