"""The `set` verb, with which the GM overrides a field."""

from typing import Annotated

from gloaming.engine import conditions
from gloaming.engine.fields import get_actor_fields, get_table_fields, resolve_field_name
from gloaming.engine.meters import set_meter
from gloaming.engine.notes import parse_note_field, set_note
from gloaming.engine.play import Play
from gloaming.engine.relative_values import add_delta, parse_delta
from gloaming.engine.rows import Actor
from gloaming.engine.rulebook import OVERRIDE
from gloaming.engine.secret_conditions import apply_secret_condition, clear_secret_condition, get_secret_stacks
from gloaming.engine.selectors import reveal_actor, select
from gloaming.engine.text.name_matching import normalize_name
from gloaming.engine.values import BoundedText, Count, Name, Selector, about, read_flag, read_number
from gloaming.engine.verb import Usage, Verb
from gloaming.engine.verbs.cast import rename_actor
from gloaming.errors import CommandRefusedError, ErrorCode

_COMMAND_BY_TIME_FIELD = {"time": "advance --to", "day": "advance", "phase": "sunrise` or `gloam sunset"}


class Set(Verb, frozen=True, tag="set"):
    """Override one field. The value must be in range.

    On a meter or a count, +N and -N change the value, and stop at the ends of its range.
    """

    usage = Usage("who field value", "set ana name Anna", section="Any game")

    who: Annotated[Selector, about("Characters, or `table`.")]
    field: Annotated[Name, about("A meter, its `.max`, a condition, a flag or `note.NAME`.")]
    value: Annotated[BoundedText | int | bool, about("A number, yes or no, or text.")]
    absolute: Annotated[bool, about("Read +N or -N as the new value, and not as a change.")] = False

    def resolve(self, play: Play) -> None:
        """Set the field of the table, or of each selected actor."""
        play.announce("Set")
        text = str(self.value)
        # A JSON number cannot have a plus sign, so it is always absolute.
        delta = None if self.absolute or not isinstance(self.value, str) else parse_delta(text)
        if normalize_name(self.who) == "table":
            fields = get_table_fields(play)
            field = resolve_field_name(fields, self.field)
            if field in _COMMAND_BY_TIME_FIELD:
                raise CommandRefusedError(
                    ErrorCode.READ_ONLY, f"The table's {field} moves with `gloam {_COMMAND_BY_TIME_FIELD[field]}`."
                )
            total = None if delta is None else add_delta(play, play.table, fields, field, delta)
            play.game.set_table_field(play, field, text if total is None else str(total))
            return
        kind, colon, _ = normalize_name(self.who).partition(":")
        if kind in play.game.subjects if colon else kind == "roll":
            raise CommandRefusedError(
                ErrorCode.READ_ONLY, f"`set` changes a character or the table, and {self.who!r} can only be read."
            )
        if parse_note_field(play, self.field) is not None:
            delta = None
        for actor in select(play, self.who):
            total = None if delta is None else self._compute_total(play, play.get_actor(actor.id), delta)
            set_field(play, actor, self.field, text if total is None else str(total))

    def _compute_total(self, play: Play, actor: Actor, delta: int) -> int | None:
        """Return the field of `actor` plus `delta`, or None if the field is not a meter or a count."""
        return add_delta(play, actor, get_actor_fields(play, actor), _resolve_field(play, actor, self.field), delta)


def set_field(play: Play, actor: Actor, user_input: str, text: str) -> None:
    """Set the field of `actor` named `user_input` from `text`, and call the game's `overridden` hook.

    Raises:
        CommandRefusedError: If the field is unknown or read-only, or the value is invalid.
    """
    if (note_name := parse_note_field(play, user_input)) is not None:
        set_note(play, actor, note_name, text)
        return
    before = play.get_actor(actor.id)
    field = _resolve_field(play, before, user_input)
    if not play.game.set_field(play, before, field, text):
        _set_common_field(play, before, field, text)
    play.game.overridden(play, before, play.get_actor(actor.id))


def _resolve_field(play: Play, actor: Actor, user_input: str) -> str:
    if play.game.open_field(play, actor, normalize_name(user_input)) is None:
        return resolve_field_name(get_actor_fields(play, actor), user_input)
    return normalize_name(user_input)


def _set_common_field(play: Play, actor: Actor, field: str, text: str) -> None:
    label = play.game.label(field)
    if field == "name":
        if not play.principal.gm:
            # The error for a name in use would reveal an unseen NPC.
            raise CommandRefusedError(ErrorCode.FORBIDDEN, "Only the GM may rename a character.")
        rename_actor(play, actor, text)
    elif field == "seen" and actor.npc:
        if read_flag(text, field):
            reveal_actor(play, actor)
        else:
            play.change(actor, OVERRIDE, seen=False)
    elif meter := actor.meters.get(field):
        value = read_number(text, label, Count)
        if value > meter.max:
            limit_text = f"at most {meter.max}" if play.reads(actor) else "lower"
            raise OVERRIDE.broken(
                f"{actor.name}'s {label} is {limit_text}, not {value}. Set {field}.max first to raise it."
            )
        set_meter(play, actor, field, OVERRIDE, value=value)
    elif field.removesuffix(".max") in actor.meters:
        set_meter(play, actor, field.removesuffix(".max"), OVERRIDE, max=read_number(text, label, Count))
    elif (
        field in actor.conditions
        or field in get_secret_stacks(play, actor)
        or field in conditions.get_visible_conditions(play)
    ):
        _set_stacks(play, actor, conditions.get_condition(play, field), read_number(text, label, Count))
    else:
        raise CommandRefusedError(ErrorCode.READ_ONLY, f"{actor.name}'s {field} cannot be set.")


def _set_stacks(play: Play, actor: Actor, condition: conditions.Condition, stacks: int) -> None:
    """Set the count of `condition` that the principal sees. Its secret stacks stay secret, and are removed last."""
    if stacks > 1 and not condition.stacks:
        raise condition.rule.broken(f"{play.game.label(condition.name)} does not stack, so it is 0 or 1.")
    public_count = actor.conditions.get(condition.name, 0)
    if secret_count := get_secret_stacks(play, actor).get(condition.name, 0):
        if stacks and not condition.stacks:
            return
        if stacks > secret_count and not public_count:
            apply_secret_condition(play, actor, condition, OVERRIDE, stacks - secret_count)
            return
        clear_secret_condition(play, actor, condition.name, OVERRIDE, max(0, secret_count - stacks))
        stacks = max(0, stacks - secret_count)
    difference = stacks - public_count
    if difference > 0:
        conditions.apply_condition(play, actor, condition, OVERRIDE, difference)
    elif difference < 0:
        if condition.held and (reason := condition.held(play, actor)):
            play.forbid(condition.rule, f"{actor.name} {reason}.")
        conditions.clear_condition(play, actor, condition, OVERRIDE, -difference)
