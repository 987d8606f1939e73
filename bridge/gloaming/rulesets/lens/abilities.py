"""The commands for abilities and factions, and the campaign type's caps on those of a new character."""

from collections.abc import Iterable
from typing import Annotated

from gloaming.rulesets.lens.rules import CHALLENGE, NEW_CHARACTER
from gloaming.rulesets.lens.sheet import (
    POOLS,
    TRAININGS,
    Ability,
    Character,
    Lens,
    Talent,
    Training,
    format_actor_error,
)
from gloaming.sdk import (
    BoundedText,
    CommandRefusedError,
    Count,
    ErrorCode,
    Name,
    Usage,
    Verb,
    Who,
    about,
    form_field,
    match_name,
    normalize_name,
    read_number,
    sanitize_name,
    select,
)


class SetAbility(Verb, frozen=True, tag="ability"):
    """Put an ability on the sheet, or change one, so that `roll` knows its dice."""

    usage = Usage("who name pool", "ability mira Climbing body --talent d8 --training apprentice")

    who: Who
    name: Annotated[Name, about("The ability's whole name.")]
    pool: Annotated[
        BoundedText, about("body, mind, spirit or luck. A new ability needs one."), form_field(hint="", closed=True)
    ] = ""
    talent: Annotated[Talent | None, about("The talent die: d8 for a new ability.")] = None
    training: Annotated[Training | None, about("The mastery: unskilled for a new ability.")] = None
    remove: Annotated[bool, about("Take it off the sheet.")] = False

    def resolve(self, play: Lens) -> None:
        """Add, update or remove the ability `name` for each selected actor."""
        requested_name = sanitize_name(self.name, "An ability's name")
        if normalize_name(requested_name) in POOLS:
            raise CommandRefusedError(
                ErrorCode.BAD_NAME,
                f"{requested_name!r} is a pool, so `roll` could not tell it from an ability. Rename it.",
            )
        play.announce("Abilities")
        for actor in select(play, self.who):
            name = _find_stored_name(requested_name, actor.abilities)
            if self.remove:
                self._remove_ability(play, actor, name)
            elif (ability := self._build_ability(play, actor, name)) != actor.abilities.get(name):
                play.update(actor, abilities={**actor.abilities, name: ability})
                play.remark(actor, format_ability(name, ability), CHALLENGE)

    def _remove_ability(self, play: Lens, actor: Character, name: str) -> None:
        """Remove the ability `name` from `actor`, if it has one."""
        if name in actor.abilities:
            play.update(
                actor,
                abilities={
                    other_name: ability for other_name, ability in actor.abilities.items() if other_name != name
                },
            )
            play.remark(actor, f"loses {name}", CHALLENGE)

    def _build_ability(self, play: Lens, actor: Character, name: str) -> Ability:
        """Return the ability `name` of `actor` with the command's arguments applied.

        Raise CommandRefusedError if a new ability has no `pool`, or if `training` exceeds a new character's cap.
        """
        if not self.pool and name not in actor.abilities:
            raise CommandRefusedError(
                ErrorCode.INVALID,
                format_actor_error(play, actor, f"has no {name} yet. Name its pool after it, such as body."),
            )
        current = actor.abilities.get(name, Ability("body"))
        max_training = play.house.campaign_type.mastery
        if self.training and is_new_character(actor) and TRAININGS.index(self.training) > TRAININGS.index(max_training):
            limit_text = f"is at most {max_training.capitalize()}, not {self.training.capitalize()}"
            play.forbid(NEW_CHARACTER, _format_cap_error(play, actor, limit_text))
        pool = match_name(self.pool, POOLS, "pool") if self.pool else current.pool
        return Ability(pool, self.talent or current.talent, self.training or current.training)


class SetFaction(Verb, frozen=True, tag="faction"):
    """Put some of a character's faction dice in a faction."""

    usage = Usage("who name dice", 'faction mira "Lantern Guild" 1d6')

    who: Who
    name: Annotated[Name, about("The faction's whole name.")]
    dice: Annotated[Name | int, about("How many d6 it has, as 2 or 2d6. 0 takes it off the sheet.")]

    def resolve(self, play: Lens) -> None:
        """Set the number of dice in the faction `name` for each selected actor, within a new character's cap."""
        requested_name = sanitize_name(self.name, "A faction's name")
        die_count = read_number(
            normalize_name(str(self.dice)).removesuffix("d6"), "The number of d6 (2, or 2d6)", Count
        )
        max_die_count = play.house.campaign_type.faction_dice
        play.announce("Factions")
        for actor in select(play, self.who):
            name = _find_stored_name(requested_name, actor.factions)
            previous_count = actor.factions.get(name, 0)
            factions = {faction: dice for faction, dice in {**actor.factions, name: die_count}.items() if dice}
            if (
                die_count > previous_count
                and is_new_character(actor)
                and (total := sum(factions.values())) > max_die_count
            ):
                play.forbid(
                    NEW_CHARACTER, _format_cap_error(play, actor, f"has {max_die_count}d6 for factions, not {total}d6")
                )
            if die_count != previous_count:
                play.update(actor, factions=factions)
                play.remark(actor, f"{name} {die_count}d6" if die_count else f"leaves {name}", NEW_CHARACTER)


def is_new_character(actor: Character) -> bool:
    """Return True if `actor` is a PC that is not a veteran, so that the creation caps apply."""
    return not (actor.npc or actor.veteran)


def format_ability(name: str, ability: Ability) -> str:
    """Return `name` followed by the pool, talent die and training of `ability`."""
    return f"{name} ({ability.pool.capitalize()}, {ability.talent}, {ability.training.capitalize()})"


def format_factions(actor: Character) -> str:
    """Return the factions of `actor` with their dice, separated by commas."""
    return ", ".join(f"{name} {dice}d6" for name, dice in actor.factions.items())


def _find_stored_name(user_input: str, names: Iterable[str]) -> str:
    """Return the item of `names` that equals `user_input` after normalization, or else `user_input`.

    A partial name does not match, because it may be intended as a new name.
    """
    return next((name for name in names if normalize_name(name) == normalize_name(user_input)), user_input)


def _format_cap_error(play: Lens, actor: Character, limit_text: str) -> str:
    """Return the error message for `actor` exceeding the creation cap that `limit_text` describes."""
    return (
        f"A new PC in this {play.house.campaign.capitalize()} campaign {limit_text}. "
        f"{actor.name} is new until the session ends, or you set their `veteran` to yes."
    )
