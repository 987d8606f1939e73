"""Scripts: sequences of commands that are applied atomically and undone as one entry."""

from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from gloaming.engine import limits
from gloaming.engine.execution.pipeline import apply_command
from gloaming.engine.fields import read_field
from gloaming.engine.play import Play
from gloaming.engine.rulebook import OVERRIDE
from gloaming.engine.text.name_matching import normalize_name
from gloaming.engine.values import MAX_LIST_LENGTH, BoundedText, Selector, about, format_count, format_value
from gloaming.engine.verb import CommandEnvelope, Query, Usage, Verb, decode_verb
from gloaming.errors import CommandRefusedError, ErrorCode, build_error


class Expect(Query, frozen=True, tag="expect"):
    """Compare fields as `get` prints them, for everyone selected."""

    usage = Usage("who pairs", "expect table time 12:00", internal=True)

    who: Annotated[Selector, about("Characters, `table` or `roll`.")]
    pairs: Annotated[tuple[BoundedText, ...], MAX_LIST_LENGTH, about("A field, its value, and so on.")]

    def resolve(self, play: Play) -> None:
        """Raise CommandRefusedError unless each field has its expected value for every subject."""
        if not self.pairs or len(self.pairs) % 2:
            raise CommandRefusedError(ErrorCode.INVALID, "`expect` takes WHO, then each FIELD with its VALUE.")
        mismatches = []
        for field, expected in zip(self.pairs[::2], self.pairs[1::2], strict=True):
            values = read_field(play, self.who, field)
            if not values:
                raise CommandRefusedError(
                    ErrorCode.UNMET, f"{self.who!r} selects nobody, so there is nothing to compare."
                )
            mismatches += [
                f"{name} {field}: expected {expected}, actual {format_value(value)}"
                for name, value in values.items()
                if normalize_name(format_value(value)) != normalize_name(expected)
            ]
        if mismatches:
            raise CommandRefusedError(ErrorCode.UNMET, "; ".join(mismatches) + ".")


class Step(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """One command of a script."""

    order: CommandEnvelope
    place: Annotated[str, about("Its file and line, for a refusal to name.")] = ""
    refused: Annotated[bool, about("The script goes on only if this step is refused.")] = False


class Run(Verb, frozen=True, tag="run"):
    """Apply a script's steps, all or nothing."""

    usage = Usage("", "", internal=True)

    steps: Annotated[tuple[Step, ...], Meta(max_length=limits.SCRIPT_STEPS, description="The commands, in order.")]
    name: Annotated[BoundedText, about("What the log calls it.")] = "a script"

    def resolve(self, play: Play) -> None:
        """Apply each step. A refusal is raised again with the location of its step."""
        if play.has_given_dice:
            raise CommandRefusedError(ErrorCode.DICE, "A script takes --dice on its own lines.")
        play.announce(f"Ran {self.name}, {format_count(len(self.steps), 'line')}", secret=True)
        for step in self.steps:
            try:
                _apply_step(play, step)
            except CommandRefusedError as error:
                raise build_error(error.code, f"{step.place}: {error.message}".lstrip(": "), error.rule) from None


def _apply_step(play: Play, step: Step) -> None:
    envelope = replace(step.order, force=True) if play.force and not step.refused else step.order
    if envelope.command.get("type") == Run.get_tag():
        raise CommandRefusedError(ErrorCode.INVALID, "A script's steps cannot contain another script.")
    verb = decode_verb(play.game.verbs, envelope.command)
    if not (step.refused or envelope.dry_run or isinstance(verb, Query)):
        apply_command(play, envelope, verb)
        if envelope.note:
            play.remark(None, f"Note: {envelope.note}", OVERRIDE, secret=True)
        return
    try:
        with play.discard_changes():
            apply_command(play, envelope, verb)
    except CommandRefusedError:
        if not step.refused:
            raise
    else:
        if step.refused:
            raise CommandRefusedError(ErrorCode.UNMET, "This should be refused, and was not.")
