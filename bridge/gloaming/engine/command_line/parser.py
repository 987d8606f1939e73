"""The only parser of command lines. A verb's declaration determines its grammar."""

import re
import shlex
from collections.abc import Mapping
from functools import cache
from typing import Any

import msgspec
from msgspec import Struct

from gloaming.engine.arguments import Argument, format_option, get_arguments
from gloaming.engine.command_line.options import OptionSpec, split_options
from gloaming.engine.decode_errors import convert_validation_error
from gloaming.engine.text.name_matching import build_unknown_error
from gloaming.engine.values import read_choice
from gloaming.engine.verb import CommandEnvelope, Verb
from gloaming.errors import CommandRefusedError, ErrorCode, UsageError

type VerbRegistry = Mapping[str, type[Verb]]

_INTEGER_PATTERN = re.compile(r"[-+]?[0-9]{1,18}")
_QUOTING_PATTERN = re.compile(r"""["'\\“”]""")
_DICE_SYNTAX_MESSAGE = "--dice takes whole numbers with commas between them, such as 3,1,4"

#: The options of every verb. Their keys start with hyphens, so that they never collide with a field's name.
_COMMON_OPTIONS = {
    **{name: OptionSpec(name, is_flag=True) for name in ("--dry-run", "--json", "--force", "--help")},
    **{name: OptionSpec(name) for name in ("--note", "--dice")},
    "-n": OptionSpec("--dry-run", is_flag=True),
    "-m": OptionSpec("--note"),
}


class ParsedCommand(Struct):
    """A parsed command line: its `envelope`, and whether it has `--json`."""

    envelope: CommandEnvelope
    as_json: bool = False


def parse_line(verbs: VerbRegistry, line: str) -> CommandEnvelope:
    """Parse `line`, a command line without the leading `gloam`, into an envelope for one of `verbs`.

    Raises:
        UsageError: If `line` does not match the grammar of any verb.
        CommandRefusedError: If a value is out of range.
    """
    return parse_words(verbs, split_line(line)).envelope


def split_line(line: str) -> list[str]:
    """Split `line` into words as a POSIX shell does. Raise UsageError for an unclosed quote or a null character."""
    if "\0" in line:
        raise UsageError("A line cannot hold a null character.")
    if not _QUOTING_PATTERN.search(line):
        return line.split()
    try:
        # Word processors and phones replace straight quotes with typographic ones.
        return shlex.split(line if '"' in line or "'" in line.partition("“")[0] else re.sub("[“”]", '"', line))
    except ValueError as error:
        raise UsageError(f"{error}. A name with an apostrophe goes in double quotes.") from None


def parse_words(verbs: VerbRegistry, words: list[str]) -> ParsedCommand:
    """Parse `words`, which start with the tag of one of `verbs`. Raise the same errors as `parse_line`."""
    for tag_length in (2, 1):
        verb = verbs.get(" ".join(words[:tag_length]).casefold())
        if verb and len(words) >= tag_length and verb.usage.example:
            return parse_arguments(verbs, verb, words[tag_length:])
    tags = [tag for tag, verb in verbs.items() if verb.usage.example]
    is_group = bool(words) and any(tag.startswith(f"{words[0]} ") for tag in tags)
    raise UsageError(build_unknown_error(" ".join(words[: 1 + is_group]), "verb", tags).message)


def parse_arguments(verbs: VerbRegistry, verb: type[Verb], words: list[str]) -> ParsedCommand:
    """Parse `words` as the arguments of `verb`, looking up a nested command in `verbs`. Raise as `parse_line` does."""
    arguments = get_arguments(verb).values()
    nested = None
    if any(argument.line for argument in arguments):
        first_words = {tag.partition(" ")[0] for tag in verbs}
        nested_index = next((index for index, word in enumerate(words) if word in first_words), None)
        if nested_index is None:
            raise _build_usage_error(verb, "a command must follow")
        words, nested = words[:nested_index], parse_words(verbs, words[nested_index:])
    values = _bind_words(verb, words)
    command: dict[str, Any] = {"type": verb.get_tag()}
    for argument in arguments:
        if argument.line and nested:
            command[argument.name] = msgspec.to_builtins(msgspec.structs.replace(nested.envelope, dry_run=False))
        elif (value := values.get(argument.name)) is None:
            if argument.required:
                raise _build_usage_error(verb, f"{_format_argument_name(verb, argument)} is missing")
        elif argument.many:
            command[argument.name] = [_convert_value(verb, argument, word) for word in value]
        else:
            command[argument.name] = _convert_value(verb, argument, value)
    try:
        msgspec.convert(command, verb)
        envelope_fields = {
            "command": command,
            "dry_run": "--dry-run" in values or bool(nested and nested.envelope.dry_run),
            "note": values.get("--note", ""),
            "force": "--force" in values,
            "dice": _parse_dice(verb, values.get("--dice")),
        }
        envelope = msgspec.convert(envelope_fields, CommandEnvelope)
    except msgspec.ValidationError as validation_error:
        error = convert_validation_error(validation_error, verb.get_tag())
        raise error if error.code == ErrorCode.OUT_OF_RANGE else UsageError(error.message) from None
    return ParsedCommand(envelope, "--json" in values or bool(nested and nested.as_json))


@cache
def _get_option_specs(verb: type[Verb]) -> dict[str, OptionSpec]:
    """Return the options of `verb` by their spelling."""
    positional_names = verb.usage.positional.split()
    return {
        format_option(name): OptionSpec(name, argument.kind == "flag", argument.many)
        for name, argument in get_arguments(verb).items()
        if name not in positional_names
    } | _COMMON_OPTIONS


def _bind_words(verb: type[Verb], words: list[str]) -> dict[str, Any]:
    """Return the unconverted values in `words`, by the name of an argument of `verb` or the key of a common option."""
    try:
        values, positional_words = split_options(_get_option_specs(verb), words)
    except ValueError as error:
        raise _build_usage_error(verb, str(error)) from None
    if "--help" in values:
        raise _build_usage_error(verb, "--help works only on the command line")
    arguments, names = get_arguments(verb), verb.usage.positional.split()
    for index, name in enumerate(names):
        if arguments[name].many or arguments[name].line:
            # The arguments after a variadic one take their words from the end.
            for trailing_name in reversed(names[index + 1 :]):
                values[trailing_name] = positional_words.pop() if positional_words else None
            values[name] = positional_words or None
            return values
        values[name] = positional_words.pop(0) if positional_words else None
    if not positional_words:
        return values
    if "--dice" in values and all(word.isdecimal() for word in positional_words):
        raise _build_usage_error(verb, _DICE_SYNTAX_MESSAGE)
    advice = "A comment takes a line of its own" if "#" in words else "Put quotes round text that has spaces"
    raise _build_usage_error(verb, f"did not expect {' '.join(positional_words)!r}. {advice}")


def _convert_value(verb: type[Verb], argument: Argument, value: Any) -> Any:
    """Convert `value`, a word or a flag's True, to the type of `argument`."""
    if argument.kind == "number":
        if not _INTEGER_PATTERN.fullmatch(value):
            raise _build_usage_error(verb, f"{_format_argument_name(verb, argument)} is a whole number, not {value!r}")
        return int(value)
    if argument.kind == "choice":
        try:
            return read_choice(value, _format_argument_name(verb, argument), argument.choices)
        except CommandRefusedError as error:
            raise _build_usage_error(verb, error.message.removesuffix(".")) from None
    return value


def _parse_dice(verb: type[Verb], text: str | None) -> list[int] | None:
    """Return the faces in `text`, the value of `--dice`, or None if the option is absent."""
    try:
        return None if text is None else [int(face) for face in text.split(",")]
    except ValueError:
        raise _build_usage_error(verb, _DICE_SYNTAX_MESSAGE) from None


def _format_argument_name(verb: type[Verb], argument: Argument) -> str:
    """Return the name of `argument` as the help of `verb` shows it."""
    return argument.name.upper() if argument.name in verb.usage.positional.split() else format_option(argument.name)


def _build_usage_error(verb: type[Verb], reason: str) -> UsageError:
    """Return an error that gives `reason` and the example of `verb`."""
    period = "" if reason.endswith(("?", ")")) else "."
    return UsageError(f"{verb.get_tag()}: {reason}{period} Example: gloam {verb.usage.example}")
