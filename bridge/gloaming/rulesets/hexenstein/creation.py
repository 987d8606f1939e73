"""Character creation, and the cap on the sum of Vitality and Armor."""

from typing import Annotated

from msgspec.structs import replace

from gloaming.rulesets.hexenstein.rules import CAP, CREATION
from gloaming.rulesets.hexenstein.sheet import Character, Hexenstein
from gloaming.sdk import (
    BoundedText,
    Count,
    ImportProfile,
    Meter,
    Positive,
    Usage,
    about,
    cast,
    form_field,
    match_name,
    normalize_name,
)

#: Each choice gives two points. Its index in the tuple is the number that go to Vitality; the rest go to Psyche.
BACKGROUND_CHOICES = {
    "origin": ("Clergy Scholar", "Noble Tradesperson", "Martial Outlaw"),
    "path": ("Chalice Dagger", "Banner Lance", "Shield Sword"),
    "profession": (
        "Academic Cantor Chirurgeon Necromancer Warlock",
        "Alchemist Assassin Dragoon Hunter Troubador",
        "Brigand Claviger Smith Soldier",
    ),
}


def _list_backgrounds(kind: str) -> dict[str, str]:
    """Return the choices of `kind`, a key of BACKGROUND_CHOICES, as a form's labels by value."""
    return {name: name for names in BACKGROUND_CHOICES[kind] for name in names.split()}


class New(cast.New, frozen=True):
    """Add a character. Vitality and Psyche come from Origin, Path and Profession, or are given outright."""

    usage = Usage("name", "new Cy --aether 4 --void 1 --origin martial --path sword --profession smith", section="Cast")
    import_profile = ImportProfile(
        aliases={"armour": "armor", "armor points": "armor", "ether": "aether", "æther": "aether", "vit": "vitality"},
        suggestions=dict.fromkeys(("hp", "hit points", "health", "life"), "vitality")
        | {"sanity": "psyche", "class": "profession", "job": "profession", "background": "origin"},
    )

    aether: Annotated[Count, about("The size of the Aether pool."), form_field(hint="")] = 0
    pattern: Annotated[Count, about("The size of the Pattern pool."), form_field(hint="")] = 0
    flux: Annotated[Count, about("The size of the Flux pool."), form_field(hint="")] = 0
    void: Annotated[Count, about("The size of the Void pool."), form_field(hint="")] = 0
    armor: Annotated[Count, about("Points of Armor."), form_field(hint="")] = 0
    origin: Annotated[
        BoundedText,
        about("Clergy, Scholar, Noble, Tradesperson, Martial or Outlaw."),
        form_field(hint="", options=_list_backgrounds("origin"), closed=True),
    ] = ""
    path: Annotated[
        BoundedText,
        about("Chalice, Dagger, Banner, Lance, Shield or Sword."),
        form_field(hint="", options=_list_backgrounds("path"), closed=True),
    ] = ""
    profession: Annotated[
        BoundedText,
        about("Academic, Hunter, Soldier, or another of the fourteen."),
        form_field(hint="", options=_list_backgrounds("profession"), closed=True),
    ] = ""
    vitality: Annotated[Positive | None, about("Vitality, in place of the three choices.")] = None
    psyche: Annotated[Positive | None, about("Psyche, in place of the three choices.")] = None

    def build(self, play: Hexenstein, base_actor: Character) -> Character:
        """Return `base_actor` with full meters and the chosen Origin, Path and Profession.

        Raise CommandRefusedError if a choice is unknown, or is combined with `vitality` or `psyche`.
        """
        requested = {kind: name for kind in BACKGROUND_CHOICES if (name := getattr(self, kind))}
        if requested and (self.vitality or self.psyche):
            raise CREATION.broken("Give Origin, Path and Profession, or --vitality and --psyche, but not both.")
        chosen = {kind: _match_background(kind, name) for kind, name in requested.items()}
        sizes = {
            "aether": self.aether,
            "pattern": self.pattern,
            "flux": self.flux,
            "void": self.void,
            "vitality": self.vitality or 1 + sum(vitality_points for _, vitality_points in chosen.values()),
            "armor": self.armor,
            "psyche": self.psyche or 1 + sum(2 - vitality_points for _, vitality_points in chosen.values()),
        }
        meters = {name: Meter.full(size) for name, size in sizes.items()}
        return replace(base_actor, meters=meters, **{kind: name for kind, (name, _) in chosen.items()})


def _match_background(kind: str, user_input: str) -> tuple[str, int]:
    """Return the name and Vitality points of the choice of `kind` that `user_input` matches.

    Raise CommandRefusedError if there is no unique match.
    """
    vitality_points = {name: points for points, names in enumerate(BACKGROUND_CHOICES[kind]) for name in names.split()}
    # The rulebook spells "Troubador" without the second u.
    name = match_name(normalize_name(user_input).replace("troubadour", "troubador"), vitality_points, kind.capitalize())
    return name, vitality_points[name]


def find_cap_problem(play: Hexenstein, actor: Character) -> str:
    """Return the error message if `actor` is a PC whose Vitality and Armor exceed the cap, and otherwise ""."""
    vitality, armor, cap = actor.meters["vitality"].max, actor.meters["armor"].max, play.house.vitality_armor_cap
    if actor.npc or vitality + armor <= cap:
        return ""
    return f"{actor.name}'s Vitality {vitality} and Armor {armor} make {vitality + armor}, and a PC's cap is {cap}."


def enforce_cap(play: Hexenstein, actor: Character) -> None:
    """Refuse the command if `actor` exceeds the cap, unless it is forced. Record a forced excess in `cap_waived`."""
    if problem := find_cap_problem(play, actor):
        play.forbid(CAP, f"{problem} Lower one of them, or raise the house rule vitality_armor_cap.")
    if actor.cap_waived != bool(problem):
        play.update(actor, cap_waived=bool(problem))
