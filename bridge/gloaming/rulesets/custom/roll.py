"""Rolling a named roll or a dice expression."""

from typing import Annotated

from msgspec.structs import replace

from gloaming.rulesets.custom.formula import Formula, parse_formula, parse_target
from gloaming.rulesets.custom.rules import ROLLING
from gloaming.rulesets.custom.sheet import Character, Custom, get_declaration
from gloaming.sdk import (
    BoundedText,
    CommandRefusedError,
    Die,
    ErrorCode,
    Modifier,
    RollResult,
    Signed,
    Usage,
    Value,
    Verb,
    Who,
    about,
    build_unknown_error,
    form_field,
    match_name,
    normalize_condition_name,
    roll_dice,
    rolls,
    select,
    sum_dice,
)


class ExpressionRoll(rolls.Roll, frozen=True, kw_only=True, tag="roll"):
    """A character's latest roll."""

    #: Players see this also for an NPC's roll, whose expression is therefore never its title.
    title: str
    expression: str
    dice: tuple[Die, ...]
    modifiers: tuple[Modifier, ...]
    vs: int | None
    #: The terms of a roll-under's target. Any other roll has none.
    target_terms: tuple[Modifier, ...] = ()

    @property
    def total(self) -> int:
        """The sum of the kept dice and the modifiers."""
        return sum_dice(self.dice) + sum(modifier.amount for modifier in self.modifiers)

    @property
    def margin(self) -> int | None:
        """How far the total is on the successful side of the difficulty or the target, or None if there is neither."""
        if self.target_terms:
            return sum_amounts(self.target_terms) - self.total
        return None if self.vs is None else self.total - self.vs

    def result(self) -> RollResult:
        """Return the roll's widget, which has an outcome only if there is a difficulty or a target."""
        notes = () if self.title == self.expression else (self.expression,)
        result = RollResult(self.title, self.dice, self.modifiers, self.total, notes=notes)
        if (margin := self.margin) is None:
            return result
        against = format_target(self.target_terms) if self.target_terms else str(self.vs)
        return replace(result, against=against, outcome="success" if margin >= 0 else "failure", success=margin >= 0)

    def fields(self) -> dict[str, Value]:
        """Return the fields that `get roll FIELD` reads."""
        margin = self.margin
        return {
            "total": self.total,
            "success": "none" if margin is None else margin >= 0,
            "vs": "none" if self.vs is None else self.vs,
            "under": sum_amounts(self.target_terms) if self.target_terms else "none",
            "margin": "none" if margin is None else margin,
            "faces": ",".join(str(die.face) for die in self.dice),
        }


class RollArguments(Verb, frozen=True):
    """The arguments that `roll` and `odds` share."""

    who: Who
    dice: Annotated[
        BoundedText,
        about("A name from [rolls], or an expression such as 2d6+1, 4dF or 2d20kh1."),
        form_field("Roll", hint="Or dice, such as 2d6+1."),
    ]
    vs: Annotated[Signed | None, about("The total that succeeds.")] = None
    under: Annotated[
        BoundedText | Signed | None,
        about("Succeed at or under this target: a number, a stat or a meter."),
        form_field("At or under", hint="A number, a stat or a meter."),
    ] = None
    mod: Annotated[Signed, about("A number to add. A roll-under adds it to the target.")] = 0

    def resolve_formula(self, play: Custom) -> Formula:
        """Return the formula of `dice`, with `under` as its target if that is set.

        Raises:
            CommandRefusedError: If `dice` or `under` is invalid, or if a roll-under has `vs`.
        """
        formula, declaration = self._resolve_dice(play), get_declaration(play)
        if self.under is not None:
            formula = replace(formula, target=parse_target(str(self.under), (*declaration.stats, *declaration.meters)))
        if formula.target and self.vs is not None:
            raise CommandRefusedError(
                ErrorCode.INVALID, "This roll succeeds at or under its target, so it takes no difficulty to reach."
            )
        return formula

    def _resolve_dice(self, play: Custom) -> Formula:
        """Return the formula that `dice` gives. A roll's name goes before a stat's, and a prefix of one comes last.

        Raises:
            CommandRefusedError: If `dice` is neither a name nor a valid expression.
        """
        declaration = get_declaration(play)
        stat_names, name = tuple(declaration.stats), normalize_condition_name(self.dice)
        if name not in declaration.rolls:
            try:
                return parse_formula(self.dice, stat_names, tuple(declaration.meters))
            except CommandRefusedError as error:
                if error.code == ErrorCode.LIMIT or not declaration.rolls or not name.replace("-", "").isalpha():
                    raise
            try:
                name = match_name(name, declaration.rolls, "roll")
            except CommandRefusedError as error:
                if error.code == ErrorCode.UNKNOWN:
                    raise build_unknown_error(self.dice, "roll or stat", [*declaration.rolls, *stat_names]) from None
                raise
        return parse_formula(declaration.rolls[name], stat_names, tuple(declaration.meters), play.game.label(name))

    def list_modifiers(self, play: Custom, actor: Character, formula: Formula) -> tuple[Modifier, ...]:
        """Return what `formula` adds to the dice of `actor`: stats, numbers, and unless it has a target, `mod`."""
        expression = formula.expression
        numbers = (Modifier("Bonus", expression.constant), Modifier("Modifier", 0 if formula.target else self.mod))
        return (*_list_field_terms(play, actor, expression.stats), *(number for number in numbers if number.amount))

    def list_target_terms(self, play: Custom, actor: Character, formula: Formula) -> tuple[Modifier, ...]:
        """Return the terms of the target of `formula` for `actor`, including `mod`. Only a roll-under has any."""
        if not formula.target:
            return ()
        terms = _list_field_terms(play, actor, formula.target.stats)
        if formula.target.constant or not terms:
            terms.append(Modifier("", formula.target.constant))
        return (*terms, Modifier("Modifier", self.mod)) if self.mod else tuple(terms)


def _list_field_terms(play: Custom, actor: Character, fields: tuple[tuple[str, int], ...]) -> list[Modifier]:
    """Return the current value for `actor` of each stat or meter in `fields`, multiplied by its sign."""
    game, meters = play.game, play.settings.meters
    return [
        Modifier(
            game.label(name), sign * (actor.meters[name].value if name in meters else game.get_stat(play, actor, name))
        )
        for name, sign in fields
    ]


def sum_amounts(modifiers: tuple[Modifier, ...]) -> int:
    """Return the sum of the amounts of `modifiers`."""
    return sum(modifier.amount for modifier in modifiers)


def format_target(terms: tuple[Modifier, ...]) -> str:
    """Return the target that is the sum of `terms`, as in "70 or under (60 Brawl + 10 Modifier)"."""
    parts = (f"{'−' if term.amount < 0 else '+'} {abs(term.amount)} {term.source}".rstrip() for term in terms)
    details = f" ({' '.join(parts).removeprefix('+ ')})" if any(term.source for term in terms) else ""
    return f"{sum_amounts(terms)} or under{details}"


class Roll(RollArguments, frozen=True, tag="roll"):
    """Roll a named roll or a dice expression. It succeeds by reaching a difficulty, or at or under a target."""

    usage = Usage("who dice", "roll ana attack --vs 12", access="owner", onstage=True)

    def resolve(self, play: Custom) -> None:
        """Roll for each selected actor in turn, and record the result."""
        formula = self.resolve_formula(play)
        play.announce("Rolled")
        for actor in select(play, self.who):
            roll = ExpressionRoll(
                id=rolls.get_roll_id(actor),
                owner=actor.id,
                title=formula.label or ("Dice" if actor.npc else formula.text),
                expression=formula.text,
                dice=roll_dice(play, formula.expression),
                modifiers=self.list_modifiers(play, actor, formula),
                vs=self.vs,
                target_terms=self.list_target_terms(play, actor, formula),
            )
            rolls.record_roll(play, roll, ROLLING)
