"""Verbs: the command types. One declaration gives a verb's wire format, schema, command line, form and reference."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

import msgspec
from msgspec import Meta, Struct

from gloaming.engine import limits
from gloaming.engine.decode_errors import convert_validation_error
from gloaming.engine.text.name_matching import build_unknown_error
from gloaming.engine.values import BoundedText, Signed, about
from gloaming.errors import CommandRefusedError, ErrorCode

#: `owner` lets a player send it for the actors in `who` that they own; `anyone` needs no actor.
type Access = Literal["gm", "owner", "anyone"]

_CONTAINER_TYPES = frozenset((dict, list, tuple))


class Usage(Struct, frozen=True):
    """A verb's command-line syntax and permissions."""

    #: The fields that the command line takes by position, separated by spaces. The rest are options.
    positional: str
    #: A valid command line. A verb with none has no command line.
    example: str
    access: Access = "gm"
    #: Fields that only the GM may give, separated by spaces.
    gm_fields: str = ""
    #: Whether naming an NPC reveals it to players.
    onstage: bool = False
    #: Its heading in `gloam --help`.
    section: str = "This game"
    #: Whether only Gloaming's own components send it. Help omits such a verb.
    internal: bool = False
    #: Its name in the views. By default it is derived from the tag.
    label: str = ""


class Verb(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A command. Its tag is its name on the command line, and its docstring is its help text."""

    usage: ClassVar[Usage]

    @classmethod
    def get_tag(cls) -> str:
        """Return the verb's name on the command line and on the wire."""
        return str(cls.__struct_config__.tag)

    def resolve(self, play: Any) -> None:
        """Apply the command through `play`, or raise CommandRefusedError."""
        raise NotImplementedError


class Query(Verb, frozen=True):
    """A read-only verb. Its writes are rolled back, and it creates no journal entry."""


class CommandEnvelope(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """A command with the options that every verb takes."""

    command: Annotated[dict[str, Any], about("The verb as `type`, and its arguments by name.")]
    note: Annotated[BoundedText, about("A note for the log, which only the GM sees.")] = ""
    force: Annotated[bool, about("Override a rule. The log says so.")] = False
    dice: Annotated[
        Annotated[tuple[Signed, ...], Meta(max_length=limits.DICE)] | None, about("The faces of physical dice.")
    ] = None
    dry_run: Annotated[bool, about("Say what would happen, and change nothing.")] = False


#: The type of a verb's last positional field when that is a nested command, which takes the rest of the line.
NestedCommand = Annotated[CommandEnvelope, Meta(extra={"line": True}, description="A command, as you would type it.")]


def decode_verb(verbs: Mapping[str, type[Verb]], command: Mapping[str, Any]) -> Verb:
    """Decode `command` as the one of `verbs` that its "type" names.

    Raises:
        CommandRefusedError: If the type is missing or unknown, an argument is invalid, or the nesting is too deep.
    """
    _validate_nesting_depth(command)
    tag = command.get("type")
    if not isinstance(tag, str):
        raise CommandRefusedError(ErrorCode.INVALID, 'A command needs its verb as "type".')
    if tag not in verbs:
        raise build_unknown_error(tag, "verb", [name for name, verb in verbs.items() if not verb.usage.internal])
    try:
        return msgspec.convert(command, verbs[tag])
    except msgspec.ValidationError as error:
        raise convert_validation_error(error, tag) from None


def _validate_nesting_depth(command: Mapping[str, Any]) -> None:
    """Refuse a `command` nested too deeply for the journal to decode. Some fields accept arbitrary data."""
    if _CONTAINER_TYPES.isdisjoint(map(type, command.values())):
        return
    level: list[Any] = [command]
    for _ in range(limits.NESTING):
        values = (container.values() if type(container) is dict else container for container in level)
        if not (level := [value for container in values for value in container if type(value) in _CONTAINER_TYPES]):
            return
    raise CommandRefusedError(
        ErrorCode.LIMIT, f"A command may nest its lists and objects {limits.NESTING} deep at most."
    )
