"""Character creation, with the pools bought or rolled."""

import re
from typing import Annotated, Any, get_args

from msgspec.structs import replace

from gloaming.rulesets.lens.abilities import format_ability, is_new_character
from gloaming.rulesets.lens.rest import emit_roll_total, roll_save_total
from gloaming.rulesets.lens.rules import BUY, CREATION, NEW_CHARACTER
from gloaming.rulesets.lens.sheet import POOLS, TRAININGS, Ability, Character, Lens, Talent
from gloaming.rulesets.lens.withering import restore_maximums
from gloaming.sdk import (
    MAX_LIST_LENGTH,
    BoundedText,
    CommandRefusedError,
    Count,
    ErrorCode,
    ImportProfile,
    Meter,
    Positive,
    Usage,
    about,
    cast,
    form_field,
    format_list,
    limits,
    normalize_name,
    read_number,
    sanitize_name,
)

_ABILITY_PATTERN = re.compile(r"(.*)\(([^()]*)\)")
_FACTION_PATTERN = re.compile(r"(.*)[ :=](\d+)(?:d6)?", re.IGNORECASE)
_ABILITY_WORDS = {"pool": POOLS, "talent": get_args(Talent), "training": TRAININGS}


class New(cast.New, frozen=True):
    """Add a character: buy the four pools with the campaign's points (44 if Awakened), or --roll them."""

    usage = Usage("name", "new Mira --body 12 --mind 10 --spirit 14 --luck 8", section="Cast")
    import_profile = ImportProfile(
        aliases={"experience points": "xp", "void points": "void"} | {f"{pool} pool": pool for pool in POOLS},
        suggestions={"skill": "ability", "experience": "xp", "soul": "spirit"},
        progress_fields=("void", "void-spent", "trauma", "xp", "veteran"),
    )

    body: Annotated[Count, about("The size of the Body pool."), form_field(hint="")] = 0
    mind: Annotated[Count, about("The size of the Mind pool."), form_field(hint="")] = 0
    spirit: Annotated[Count, about("The size of the Spirit pool."), form_field(hint="")] = 0
    luck: Annotated[Count, about("The size of the Luck pool."), form_field(hint="")] = 0
    roll: Annotated[bool, about("Roll the pools: three dice each for Body, Mind, Spirit and Luck.")] = False
    ability: Annotated[
        tuple[BoundedText, ...],
        MAX_LIST_LENGTH,
        about("An ability, such as Climbing (body, d8, apprentice)."),
        form_field("Abilities"),
    ] = ()
    faction: Annotated[
        tuple[BoundedText, ...],
        MAX_LIST_LENGTH,
        about("A faction and its dice, such as Lantern Guild 1d6."),
        form_field("Factions"),
    ] = ()

    def build(self, play: Lens, base_actor: Character) -> Character:
        """Return `base_actor` with full pools, abilities and factions. Refuse those that break the creation rules."""
        sizes: dict[str, int] = {pool: getattr(self, pool) for pool in POOLS}
        if self.roll:
            if any(sizes.values()):
                raise CREATION.broken("Give --roll, or the sizes of the pools, but not both.")
            sizes = {
                pool: emit_roll_total(play, base_actor, roll_save_total(play, pool.capitalize()), CREATION)
                for pool in POOLS
            }
        elif not base_actor.npc:
            _validate_point_buy(play, sizes)
        abilities, factions = list(map(_parse_ability, self.ability)), list(map(_parse_faction, self.faction))
        _validate_unique_names([*POOLS, *(name for name, _ in abilities)], "a pool or an ability")
        _validate_unique_names([name for name, _ in factions], "a faction")
        meters = {pool: Meter.full(size) for pool, size in sizes.items()}
        actor = replace(base_actor, meters=meters, abilities=dict(abilities), factions=dict(factions))
        if is_new_character(actor):
            _validate_caps(play, actor)
        return actor


def build_new_arguments(actor: Character) -> dict[str, Any]:
    """Return the non-empty arguments of the `new` that recreates `actor`, with the pools before any withering."""
    meters = restore_maximums(actor).meters
    lists = {
        "ability": [format_ability(name, ability) for name, ability in actor.abilities.items()],
        "faction": [f"{name} {die_count}d6" for name, die_count in actor.factions.items()],
    }
    return {pool: meters[pool].max for pool in POOLS} | {name: items for name, items in lists.items() if items}


def _parse_ability(text: str) -> tuple[str, Ability]:
    """Parse `text` as a name followed by a pool, and optionally a talent die and a training, in parentheses."""
    match = _ABILITY_PATTERN.fullmatch(text.strip())
    words = re.findall(r"[^\s,]+", normalize_name(match[2])) if match else []
    values: dict[str, Any] = {key: word for word in words for key, known in _ABILITY_WORDS.items() if word in known}
    if not match or "pool" not in values or len(values) < len(words):
        raise CommandRefusedError(
            ErrorCode.INVALID, f"An ability is written like Climbing (body, d8, apprentice), not {text!r}."
        )
    return _parse_name(match[1], "An ability's name"), Ability(**values)


def _parse_faction(text: str) -> tuple[str, int]:
    """Parse `text` as a name followed by a number of d6."""
    if not (match := _FACTION_PATTERN.fullmatch(text.strip())):
        raise CommandRefusedError(ErrorCode.INVALID, f"A faction is written like Lantern Guild 1d6, not {text!r}.")
    return _parse_name(match[1], "A faction's name"), read_number(match[2], "The number of d6", Positive)


def _parse_name(text: str, subject: str) -> str:
    if len(name := sanitize_name(text, subject)) > limits.NAME_LENGTH:
        raise CommandRefusedError(
            ErrorCode.BAD_NAME, f"{subject} has at most {limits.NAME_LENGTH} characters, not {len(name)}."
        )
    return name


def _validate_unique_names(names: list[str], noun: str) -> None:
    used_names = set()
    for name in names:
        if normalize_name(name) in used_names:
            raise CommandRefusedError(ErrorCode.BAD_NAME, f"{name!r} is already the name of {noun}. Choose another.")
        used_names.add(normalize_name(name))


def _validate_caps(play: Lens, actor: Character) -> None:
    """Forbid a training or a total of faction dice of the new PC `actor` that exceeds the campaign type's cap."""
    caps, subject = play.house.campaign_type, f"A new PC in this {play.house.campaign.capitalize()} campaign"
    for name, ability in actor.abilities.items():
        if TRAININGS.index(ability.training) > TRAININGS.index(caps.mastery):
            trainings = f"{caps.mastery.capitalize()}, and {name} is {ability.training.capitalize()}"
            play.forbid(NEW_CHARACTER, f"{subject} is at most {trainings}. Lower it, or give --force.")
    if (total := sum(actor.factions.values())) > caps.faction_dice:
        play.forbid(NEW_CHARACTER, f"{subject} has {caps.faction_dice}d6 for factions, not {total}d6.")


def _validate_point_buy(play: Lens, sizes: dict[str, int]) -> None:
    """Refuse the command unless each of `sizes` is at least 1 and their total equals the campaign's budget."""
    budget, total = play.house.campaign_type.buy, sum(sizes.values())
    budget_message = f"A PC in this {play.house.campaign.capitalize()} campaign buys exactly {budget} points"
    if missing := [f"--{pool}" for pool, size in sizes.items() if not size]:
        raise BUY.broken(f"{budget_message}, at least 1 in each pool. Give {format_list(missing)}, or use --roll.")
    if total != budget:
        hint = f"Take {total - budget} off" if total > budget else f"Add {budget - total}"
        play.forbid(
            BUY, f"{budget_message}, and these make {total}. {hint}, or give --force for pools that were rolled."
        )
