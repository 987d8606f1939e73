"""Character creation, and reading and writing a sheet's text fields and Difficulty."""

import re
from collections.abc import Iterable
from typing import Annotated, Any

from msgspec import Meta, field
from msgspec.structs import replace

from gloaming.rulesets.daggerheart.rules import ASPECTS
from gloaming.rulesets.daggerheart.sheet import Character, Daggerheart, Experience
from gloaming.sdk import (
    OVERRIDE,
    BoundedText,
    CommandRefusedError,
    Count,
    ErrorCode,
    ImportProfile,
    Meter,
    Name,
    Positive,
    Usage,
    Value,
    Verb,
    Who,
    about,
    cast,
    find_matches,
    find_on_sheet,
    form_field,
    limits,
    normalize_name,
    read_number,
    sanitize_name,
    select,
)

STARTING_HOPE = 2
STRESS_BOXES = 6

#: Separates list items in `get` and `set`. Answers are prose, which may contain commas and semicolons.
SEPARATOR = "|"
#: The attribute of Character for each field that is one line of text.
TEXT_FIELDS = {
    "class": "class_",
    "ancestry": "ancestry",
    "community": "community",
    "motives": "motives",
    "impulses": "impulses",
}
ANSWER_FIELDS = ("background", "connections")

TextList = Annotated[tuple[BoundedText, ...], Meta(max_length=100)]

_EXPERIENCE_PATTERN = re.compile(r"(.*)(?:: ?| (?=\+))([-+]?\d+)")


class New(cast.New, frozen=True):
    """Add a PC, or with --npc an adversary or an environment. All that you write here is an Aspect."""

    usage = Usage("name", 'new Cy --class Ranger --experience "Cliff Climber:2"', section="Cast")
    import_profile = ImportProfile(
        aliases=dict.fromkeys(("motives and tactics", "motive and tactics", "motives tactics", "motive"), "motives")
        | dict.fromkeys(("stress slots", "stress boxes"), "stress.max")
        | {"impulse": "impulses", "diff": "difficulty", "exp": "experience", "hope slots": "hope.max"},
        suggestions={"race": "ancestry", "species": "ancestry", "tactics": "motives", "dc": "difficulty"},
        npc_arguments=("motives", "impulses", "difficulty"),
        pc_arguments=("class", "ancestry", "community", "background", "connection"),
        npc_maximums=("stress",),
        blank_words={"difficulty": "special"},
    )

    experience: Annotated[
        TextList,
        about("An Experience, as TEXT:BONUS. The bonus is 2 unless given."),
        form_field("Experiences", hint="Each gives +2, unless you write it like Ferry Pilot:3."),
    ] = ()
    class_: Annotated[BoundedText, about("The name of the class."), form_field(hint="")] = field(
        default="", name="class"
    )
    ancestry: Annotated[BoundedText, about("The name of the ancestry."), form_field(hint="")] = ""
    community: Annotated[BoundedText, about("The name of the community."), form_field(hint="")] = ""
    background: Annotated[TextList, about("An answer to a background question.")] = ()
    connection: Annotated[TextList, about("An answer to a connection question.")] = ()
    motives: Annotated[BoundedText, about("An adversary's Motives & Tactics, as one line.")] = ""
    impulses: Annotated[BoundedText, about("An environment's Impulses, as one line.")] = ""
    difficulty: Annotated[Count | None, about("The Difficulty of rolls against an NPC.")] = None

    def build(self, play: Daggerheart, blank: Character) -> Character:
        """Return `blank` with its starting meters and the given sheet fields, after validating them."""
        if self.motives and self.impulses:
            play.forbid(ASPECTS, "An adversary has --motives and an environment has --impulses. Give one of the two.")
        text_fields: dict[str, Any] = {name: _sanitize_text(getattr(self, name)) for name in TEXT_FIELDS.values()}
        actor = replace(
            blank,
            meters=build_starting_meters(play.house.max_hope, STRESS_BOXES),
            experiences=_parse_experiences(self.experience),
            background=_sanitize_texts(self.background),
            connections=_sanitize_texts(self.connection),
            difficulty=self.difficulty,
            **text_fields,
        )
        validate_sheet(actor)
        return actor


class SetExperience(Verb, frozen=True, tag="experience"):
    """Add an Experience, or change the bonus of one."""

    usage = Usage("who text bonus", 'experience ana "Ferry Pilot" 3')

    who: Who
    text: Annotated[Name, about("Its words, or a word of one that the character has.")]
    bonus: Annotated[Count, about("What invoking it adds from now on. 0 removes it.")]
    new: Annotated[bool, about("Add it although these words are part of another Experience.")] = False

    def resolve(self, play: Daggerheart) -> None:
        """Set the bonus of the Experience `text` on each selected actor, adding or removing it as needed."""
        play.announce("Experience")
        for actor in select(play, self.who):
            bonuses = {experience.name: experience.bonus for experience in actor.experiences}
            candidates = [name for name in bonuses if not self.new or normalize_name(name) == normalize_name(self.text)]
            if not self.bonus or find_matches(self.text, candidates):
                name = find_on_sheet(play, actor, self.text, candidates, "Experience")
            else:
                name = sanitize_name(self.text, "An Experience")
            if (old_bonus := bonuses.get(name)) != self.bonus:
                bonuses[name] = self.bonus
                play.update(actor, experiences=tuple(Experience(*entry) for entry in bonuses.items() if entry[1]))
                change = f"{f'+{old_bonus}→' if old_bonus else ''}+{self.bonus}" if self.bonus else "removed"
                play.remark(actor, f"{name} {change}", ASPECTS)


def build_starting_meters(max_hope: int, max_stress: int) -> dict[str, Meter]:
    """Return a new character's meters: STARTING_HOPE capped at `max_hope`, and 0 of `max_stress` Stress marked."""
    return {"hope": Meter(min(STARTING_HOPE, max_hope), max_hope), "stress": Meter(0, max_stress)}


def build_new_arguments(actor: Character) -> dict[str, Any]:
    """Return the non-empty arguments of the `new` that recreates `actor`."""
    fields = {
        "experience": _format_experiences(actor),
        **{name: getattr(actor, attribute) for name, attribute in TEXT_FIELDS.items()},
        "background": list(actor.background),
        "connection": list(actor.connections),
        "difficulty": actor.difficulty,
    }
    return {name: value for name, value in fields.items() if value not in (None, "", [])}


def get_sheet_fields(actor: Character) -> dict[str, Value]:
    """Return the text fields and Difficulty of `actor` by field name, with each list joined by SEPARATOR."""
    delimiter = f" {SEPARATOR} "
    return {
        "experiences": delimiter.join(_format_experiences(actor)),
        **{name: getattr(actor, attribute) for name, attribute in TEXT_FIELDS.items()},
        **{name: delimiter.join(getattr(actor, name)) for name in ANSWER_FIELDS},
        "difficulty": "none" if actor.difficulty is None else actor.difficulty,
    }


def write_field(play: Daggerheart, actor: Character, name: str, text: str) -> None:
    """Set the field `name` of `actor`, a key of `get_sheet_fields`, from `text`. Blank text clears the field.

    Raises:
        CommandRefusedError: If `text` is invalid, or the updated sheet fails `validate_sheet`.
    """
    value: object
    if name in TEXT_FIELDS:
        value = _sanitize_text(text)
    elif name in ANSWER_FIELDS:
        value = _sanitize_texts(text.split(SEPARATOR))
    elif name == "experiences":
        value = _parse_experiences(text.split(SEPARATOR))
    else:
        value = None if normalize_name(text) in ("", "none") else read_number(text, "Difficulty", Count)
    after = play.update(actor, **{TEXT_FIELDS.get(name, name): value})
    validate_sheet(after)
    if after != actor:
        play.emit_change(actor, name, get_sheet_fields(actor)[name], get_sheet_fields(after)[name], OVERRIDE)


def find_sheet_issues(actor: Character) -> list[tuple[str, str]]:
    """Return a (field, message) pair for each NPC-only field on a PC, and for blank or duplicate Experiences."""
    issues = []
    if not actor.npc:
        # These fields are secret, and a PC's sheet is public.
        is_set = {"motives": actor.motives, "impulses": actor.impulses, "difficulty": actor.difficulty is not None}
        issues += [
            (name, f"{actor.name} is a PC, and only a character made with --npc has {name.capitalize()}.")
            for name in is_set
            if is_set[name]
        ]
    names = [normalize_name(experience.name) for experience in actor.experiences]
    if not all(names) or len(set(names)) < len(names):
        issues.append(("experiences", "Each Experience needs words of its own."))
    return issues


def validate_sheet(actor: Character) -> None:
    """Raise CommandRefusedError for the first issue that `find_sheet_issues` finds in `actor`."""
    for _, message in find_sheet_issues(actor):
        raise ASPECTS.broken(message)


def _format_experiences(actor: Character) -> list[str]:
    """Return each Experience of `actor` as TEXT:BONUS."""
    return [f"{experience.name}:{experience.bonus}" for experience in actor.experiences]


def _sanitize_text(text: str) -> str:
    """Return `text` sanitized as an Aspect, or "" if it is blank."""
    return sanitize_name(text, "An Aspect") if text.strip() else ""


def _sanitize_texts(texts: Iterable[str]) -> tuple[str, ...]:
    """Return the non-blank items of `texts`, sanitized."""
    return tuple(filter(None, map(_sanitize_text, texts)))


def _parse_experiences(texts: Iterable[str]) -> tuple[Experience, ...]:
    """Parse each non-blank item of `texts` as an Experience."""
    return tuple(map(_parse_experience, _sanitize_texts(texts)))


def _parse_experience(text: str) -> Experience:
    """Parse `text` as TEXT, TEXT:BONUS or TEXT +BONUS. Refuse a name longer than `limits.NAME_LENGTH`."""
    match = _EXPERIENCE_PATTERN.fullmatch(text)
    name = sanitize_name(match[1] if match else text, "An Experience")
    if len(name) > limits.NAME_LENGTH:
        raise CommandRefusedError(
            ErrorCode.BAD_NAME, f"An Experience has at most {limits.NAME_LENGTH} characters, not {len(name)}."
        )
    return Experience(name, read_number(match[2], f"The bonus of {name}", Positive)) if match else Experience(name)
