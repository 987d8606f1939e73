"""The verbs that apply and clear conditions."""

from functools import cache, partial
from typing import Annotated

from msgspec import field

from gloaming.engine import conditions
from gloaming.engine.conditions import Condition
from gloaming.engine.fields import get_actor_fields
from gloaming.engine.play import Play
from gloaming.engine.rows import NOTE_PREFIX, Actor
from gloaming.engine.rulebook import OVERRIDE
from gloaming.engine.secret_conditions import (
    apply_secret_condition,
    clear_secret_condition,
    format_secret_label,
    get_secret_stacks,
)
from gloaming.engine.selectors import select
from gloaming.engine.text.name_matching import normalize_name, sanitize_name
from gloaming.engine.time.durations import parse_duration
from gloaming.engine.values import MAX_LIST_LENGTH, BoundedText, Name, Positive, Who, about
from gloaming.engine.verb import Usage, Verb
from gloaming.errors import CommandRefusedError, ErrorCode, build_error


class Apply(Verb, frozen=True, tag="apply"):
    """Give characters a condition."""

    usage = Usage("who condition", "apply ana blessed --custom", gm_fields="custom secret", section="Any game")

    who: Who
    condition: Annotated[Name, about("One of the game's, one from gloam.toml, or with --custom any name.")]
    custom: Annotated[bool, about("Make up a condition with this name.")] = False
    stacks: Annotated[Positive, about("How many stacks to add, if it stacks.")] = 1
    duration: Annotated[BoundedText, about("End it after this long: 30s, 5m, 1h30m, 3d.")] = field(
        default="", name="for"
    )
    secret: Annotated[bool, about("Only the GM sees it.")] = False

    def resolve(self, play: Play) -> None:
        """Apply the condition to the selected actors, and register it first if it is custom."""
        if self.secret and not play.principal.secrets:
            raise CommandRefusedError(
                ErrorCode.FORBIDDEN,
                "Players could read a secret sent from here. Pair this browser, or use the command line.",
            )
        duration = parse_duration(self.duration) if self.duration else None
        if duration == 0:
            raise CommandRefusedError(ErrorCode.INVALID, "A condition lasts at least 1s.")
        actors = select(play, self.who)
        if self.custom and not actors:
            return
        condition = self._resolve_condition(play, actors)
        if self.secret and condition.name in play.game.conditions:
            label = play.game.label(condition.name)
            raise OVERRIDE.broken(f"{label} has rules of its own, whose effects would show, so it cannot be secret.")
        play.announce("Condition applied", secret=self.secret)
        apply = apply_secret_condition if self.secret else conditions.apply_condition
        for actor in actors:
            apply(play, actor, condition, OVERRIDE, self.stacks, duration)

    def _resolve_condition(self, play: Play, actors: list[Actor]) -> Condition:
        if not self.custom:
            try:
                condition = conditions.find_condition(play, self.condition)
            except CommandRefusedError as error:
                hint = " Add --custom to make it up." if error.code == "unknown" and play.principal.gm else ""
                raise build_error(error.code, error.message + hint) from None
            # Only a trigger finds a condition that has yet to be made up.
            if not (play.is_firing and actors) or condition.name in conditions.get_visible_conditions(play):
                return condition
        name = _register_custom_condition(play, sanitize_name(self.condition), actors[0])
        return conditions.get_condition(play, name)


class Clear(Verb, frozen=True, tag="clear"):
    """Take conditions off characters: one stack of each that you name, or with --all every stack.

    With no names, --all clears everything but indefinite conditions and those that the rules hold in place.
    """

    usage = Usage("who conditions", "clear party --all", gm_fields="secret", section="Any game")

    who: Who
    conditions: Annotated[tuple[Name, ...], MAX_LIST_LENGTH, about("The conditions to clear.")] = ()
    all: Annotated[bool, about("Every stack; with no names, of every condition.")] = False
    secret: Annotated[bool, about("Only secret stacks.")] = False

    def resolve(self, play: Play) -> None:
        """Clear the conditions of the selected actors, and report each one that is kept."""
        if not self.conditions and not self.all:
            raise CommandRefusedError(ErrorCode.INVALID, "Name the conditions to clear, or give --all.")
        requested = [conditions.find_condition(play, name) for name in self.conditions]
        actors = select(play, self.who)
        play.announce("Conditions cleared")
        get_condition, stack_count = cache(partial(conditions.get_condition, play)), None if self.all else 1
        for actor in actors:
            if get_secret_stacks(play, actor):
                self._clear_secret_conditions(play, actor, requested)
            if self.secret:
                continue
            for condition in requested or map(get_condition, actor.conditions):
                if condition.name not in (current := play.get_actor(actor.id)).conditions:
                    continue
                reason = condition.held(play, current) if condition.held else ""
                if condition.indefinite and not requested:
                    label = conditions.get_condition_label(play, condition.name)
                    play.remark(actor, f"stays {label} (indefinite)", condition.rule)
                elif reason and (actors.is_bulk or not requested) and not play.force:
                    play.remark(actor, reason, condition.rule)
                else:
                    if reason:
                        play.forbid(condition.rule, f"{actor.name} {reason}.")
                    conditions.clear_condition(play, actor, condition, OVERRIDE, stack_count)

    def _clear_secret_conditions(self, play: Play, actor: Actor, requested: list[Condition]) -> None:
        """Clear the `requested` secret conditions of `actor`, or all. A public stack goes before a secret one."""
        public_counts = {} if self.secret else dict(actor.conditions)
        for condition in requested or [conditions.get_condition(play, name) for name in actor.get_secret_conditions()]:
            if condition.indefinite and not requested:
                label = format_secret_label(play, condition.name)
                play.remark(actor, f"stays {label} (indefinite)", condition.rule, secret=True)
            elif self.all or not condition.stacks:
                clear_secret_condition(play, actor, condition.name, OVERRIDE)
            elif public_counts.get(condition.name):
                public_counts[condition.name] -= 1
            else:
                clear_secret_condition(play, actor, condition.name, OVERRIDE, 1)


def _register_custom_condition(play: Play, text: str, actor: Actor) -> str:
    """Return the name of the condition `text`. A new one joins the table's, to read as 0 on actors that lack it."""
    name = conditions.normalize_condition_name(text)
    known_names = (*conditions.get_visible_conditions(play), *play.table.custom_conditions)
    if name in known_names:
        return name
    for known_name in known_names:
        if normalize_name(known_name) == normalize_name(name):
            return known_name
    if "," in name or name.startswith(NOTE_PREFIX) or name in get_actor_fields(play, actor):
        raise CommandRefusedError(
            ErrorCode.BAD_NAME, f"A condition cannot be called {name!r}: it has a comma, or is a field's name."
        )
    play.update(play.table, custom_conditions=(*play.table.custom_conditions, name))
    # Text with no capital is not a deliberate spelling, so it starts with one, as the game's labels do.
    label = text[0].upper() + text[1:] if text.islower() else text
    if label != play.game.label(name):
        play.update(play.table, condition_labels=play.table.get_condition_labels() | {name: label})
    return name
