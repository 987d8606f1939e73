"""The `roll` command, and the open roll to which bonuses can be added afterwards."""

from difflib import get_close_matches
from typing import Annotated

from msgspec import Struct

from gloaming.rulesets.carrington.concession import validate_in_scene
from gloaming.rulesets.carrington.ladder import RANKS, Tally, compute_initial_tally, format_signed, parse_rank
from gloaming.rulesets.carrington.rules import FAILED_ROLL, FREE_BONUS, ROLL
from gloaming.rulesets.carrington.sheet import Aspect, Carrington, Character, Rank
from gloaming.sdk import (
    BoundedText,
    Die,
    Modifier,
    Name,
    Roll,
    RollResult,
    Usage,
    Value,
    Verb,
    Who,
    about,
    button,
    find_matches,
    find_on_sheet,
    form_field,
    format_list,
    get_roll_id,
    normalize_name,
    record_roll,
    sanitize_name,
    select,
)

UNTRAINED: Rank = "poor"

Difficulty = Annotated[
    BoundedText, about("The difficulty, a rank from terrible to legendary. Fair unless given."), form_field(closed=True)
]
Compelled = Annotated[
    bool,
    about("The roll is related to an accepted Compel, and takes its free bonus."),
    form_field("Use the Compel's bonus", hint=""),
]
InConflict = Annotated[
    bool,
    about("In a conflict, where a Compel's bonus lasts until `end turn`."),
    form_field("In a conflict", hint="The bonus lasts until the turn ends."),
]


class Bonus(Struct, frozen=True):
    """The points that an invoke or a Compel adds to a roll, and the name of their source."""

    source: str
    points: int
    #: True if `points` was rolled on a d6.
    rolled: bool


class AbilityRoll(Roll, frozen=True, kw_only=True, tag="ability-roll"):
    """An actor's open roll, which accepts bonuses until the actor rolls again or the scene ends."""

    ends = ("scene",)

    ability: str
    #: None if untrained.
    rank: Rank | None
    difficulty: Rank
    dice: tuple[Die, ...]
    bonuses: tuple[Bonus, ...] = ()
    #: True if a minor compel failed the roll.
    failed: bool = False

    def compute_tallies(self) -> list[Tally]:
        """Return the tally of the dice alone, followed by the tally after each bonus."""
        tallies = [compute_initial_tally(tuple(die.face for die in self.dice), self.rank or UNTRAINED, self.difficulty)]
        for bonus in self.bonuses:
            tallies.append(tallies[-1].apply_bonus(bonus.points))
        return tallies

    def compute_tally(self) -> Tally:
        """Return the current tally, with every bonus and any minor compel applied."""
        last_tally = self.compute_tallies()[-1]
        return last_tally.apply_failure() if self.failed else last_tally

    def fields(self) -> dict[str, Value]:
        """Return the fields of this roll that `get` reads."""
        tally = self.compute_tally()
        result_fields: dict[str, Value] = {"rank": tally.rank, "total": tally.total, "success": tally.success}
        return result_fields | {"defeat": tally.defeat, "ability": self.ability}

    def result(self) -> RollResult:
        """Return the widget of this roll, which names the source of each die and modifier."""
        tallies, tally = self.compute_tallies(), self.compute_tally()
        dice, notes = list(self.dice), []
        modifiers = [Modifier(format_ability(self.ability, self.rank), RANKS[self.rank or UNTRAINED])]
        if RANKS[self.difficulty]:
            modifiers.append(Modifier("difficulty", -RANKS[self.difficulty]))
        for bonus, before, after in zip(self.bonuses, tallies, tallies[1:], strict=False):
            # On 4dF a bonus die is not added to the total: it only determines how many Fate dice turn.
            if bonus.rolled:
                dice.append(Die(6, bonus.points, bonus.source, sign=0 if before.fate_faces else 1))
            if before.fate_faces or not bonus.rolled:
                modifiers.append(Modifier(bonus.source, after.total - before.total))
            if turned_faces := before.get_turned_dice(bonus.points):
                faces_text = format_list(list(map(format_signed, turned_faces)))
                notes.append(f"{bonus.source}: +{bonus.points} turns {faces_text} to plus")
        if self.failed:
            modifiers.append(Modifier("minor compel", tally.total - tallies[-1].total))
        if tally.total > RANKS["spectacular"] and tally.rank != "legendary":
            notes.append("Only the best dice, with +5 before any bonus, pass Spectacular")
        against = self.difficulty.capitalize() if RANKS[self.difficulty] else ""
        title = self.ability.capitalize()
        outcome_text = format_outcome(tally)
        return RollResult(
            title, tuple(dice), tuple(modifiers), tally.total, against, outcome_text, tally.success, tuple(notes)
        )


class RollAbility(Verb, frozen=True, tag="roll"):
    """Roll an ability. Fair or better succeeds, and `invoke` can follow.

    An ability that is not on the sheet is Poor: train it with `set WHO ability.NAME RANK`.
    --dice takes the plus die and the minus die, or on 4dF four of -1, 0 and 1, then any bonus die.
    """

    usage = Usage("who ability", "roll edith charm --vs good", access="owner", onstage=True)

    who: Who
    ability: Annotated[Name, about("The ability to roll."), form_field(hint="")]
    vs: Difficulty = ""
    compelled: Compelled = False
    conflict: InConflict = False

    def resolve(self, play: Carrington) -> None:
        """Roll `ability` for each selected actor, consume its free bonus or pending failure, and prompt invokes."""
        difficulty, actors = parse_rank(self.vs or "fair"), select(play, self.who)
        play.announce("Roll")
        for actor in actors:
            validate_in_scene(play, actor)
            ability, has_free_bonus = (
                find_ability(play, actor, self.ability),
                should_apply_free_bonus(play, actor, self.compelled),
            )
            roll = AbilityRoll(
                id=get_roll_id(actor),
                owner=actor.id,
                ability=ability,
                rank=actor.abilities.get(ability),
                difficulty=difficulty,
                dice=_roll_dice(play),
                bonuses=(roll_bonus(play, "Compel"),) if has_free_bonus else (),
                failed=bool(actor.owed_failures),
            )
            record_roll(play, roll, ROLL)
            if roll.failed:
                play.change(actor, FAILED_ROLL, owed_failures=actor.owed_failures - 1)
            if has_free_bonus and actor.free_bonus == "waiting":
                play.change(actor, FREE_BONUS, free_bonus="turn" if self.conflict else "none")
            if not roll.rank and (close_matches := get_close_matches(ability, actor.abilities, 1, 0.75)):
                play.remark(actor, f"rolled untrained, but has {close_matches[0].capitalize()}", ROLL)
            prompt_invokes(play, actor, roll, bulk=actors.is_bulk)


def format_outcome(tally: Tally) -> str:
    """Return the rank of `tally` as text, with the degree of defeat if it is a failure."""
    return tally.rank.capitalize() + ("" if tally.success else f", defeat by {tally.defeat}")


def normalize_ability_name(user_input: str) -> str:
    """Return `user_input` as a key of `Character.abilities`. Raise CommandRefusedError if the name is invalid."""
    return normalize_name(sanitize_name(user_input, "An ability's name"))


def format_ability(ability: str, rank: Rank | None) -> str:
    """Return the display name of `ability` with its `rank`, or with "untrained" if `rank` is None."""
    return f"{ability.capitalize()} ({rank.capitalize() if rank else 'untrained'})"


def find_ability(play: Carrington, actor: Character, user_input: str) -> str:
    """Return the trained ability of `actor` that `user_input` matches, or else `user_input` normalized.

    Raise CommandRefusedError if the name is ambiguous or invalid.
    """
    if find_matches(user_input, actor.abilities):
        return find_on_sheet(play, actor, user_input, actor.abilities, "ability")
    return normalize_ability_name(user_input)


def should_apply_free_bonus(play: Carrington, actor: Character, is_compelled: bool) -> bool:
    """Return True if the next roll of `actor` gets a Compel's free bonus.

    `is_compelled` marks the roll as related to the Compel. If it is set and `actor` has no free bonus, the command is
    refused unless it is forced.
    """
    if is_compelled and actor.free_bonus == "none":
        play.forbid(FREE_BONUS, f"{actor.name} has no Compel's bonus waiting. Leave out --compelled.")
    # A roll that a minor compel will fail does not consume the bonus.
    return (is_compelled or actor.free_bonus == "turn") and not actor.owed_failures


def roll_bonus(play: Carrington, source: str) -> Bonus:
    """Return a bonus named `source`: a rolled d6, or the constant of the house rule `bonus`."""
    bonus = play.house.bonus
    return Bonus(source, play.roll(6).face, rolled=True) if bonus == "1d6" else Bonus(source, bonus, rolled=False)


def list_invocable_aspects(actor: Character) -> list[Aspect]:
    """Return the aspects that `actor` can invoke now."""
    can_invoke = actor.meters["boxes"].value and "out" not in actor.conditions
    return [aspect for aspect in actor.aspects if can_invoke and not aspect.used]


def prompt_invokes(play: Carrington, actor: Character, roll: AbilityRoll, *, bulk: bool = False) -> None:
    """Emit a button for each invocable aspect of `actor`, if an invoke could change `roll`.

    With `bulk`, for a roll by many actors, emit one button that asks for the aspect.
    """
    tally, bonus = roll.compute_tally(), play.house.bonus
    texts = tuple(aspect.text for aspect in list_invocable_aspects(play.get_actor(actor.id)))
    if not texts or tally.apply_invoke(6 if bonus == "1d6" else bonus) == tally:
        return
    if bulk:
        play.emit_prompt(button(actor, f"Invoke for {actor.name}", "invoke", ask="aspect", choices={"aspect": texts}))
    else:
        for text in texts:
            play.emit_prompt(button(actor, f"Invoke {text}", "invoke", aspect=text))


def _roll_dice(play: Carrington) -> tuple[Die, ...]:
    """Roll the dice of the house rule `dice`: four Fate dice, or a plus d6 and a minus d6."""
    if play.house.dice == "4df":
        return tuple(play.roll("F") for _ in range(4))
    return play.roll(6), play.roll(6, sign=-1)
