"""Building a Typer command from a verb's declaration, for help, shell completion and the reference pages."""

import inspect
from copy import copy
from functools import cache
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from gloaming.engine.arguments import Argument, format_option, get_arguments, get_verb_summary
from gloaming.engine.execution.settings_update import read_settings
from gloaming.engine.game import Game
from gloaming.engine.settings import Settings
from gloaming.engine.values import format_list
from gloaming.engine.verb import Verb
from gloaming_cli.framework.completion import build_completer
from gloaming_cli.framework.options import DiceOption, DryRunOption, ForceOption, JsonOption, NoteOption

_COMMON_OPTIONS = {
    "dry_run": DryRunOption,
    "as_json": JsonOption,
    "note": NoteOption,
    "force": ForceOption,
    "dice": DiceOption,
}


class VerbCommand(TyperCommand):
    """The description of `verb`. It is never invoked, because `parse_arguments` parses a verb's line."""

    verb: type[Verb]


@cache
def build_verb_command(verb: type[Verb], example: str = "") -> VerbCommand:
    """Return a command with the name, help, arguments and options of `verb`. `example` replaces the verb's own."""
    example = example or verb.usage.example
    arguments, positional_names = get_arguments(verb), verb.usage.positional.split()
    names = [*positional_names, *(name for name in arguments if name not in positional_names)]
    parameters = [_declare_argument(arguments[name], is_positional=name in positional_names) for name in names]
    parameters += [_build_parameter(name, annotation, None) for name, annotation in _COMMON_OPTIONS.items()]

    def carry_signature() -> None:
        """Hold the signature from which Typer reads the parameters."""

    carry_signature.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    carry_signature.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    app = typer.Typer(add_completion=False, rich_markup_mode="markdown")
    app.command(
        verb.get_tag().rpartition(" ")[2],
        cls=VerbCommand,
        help=f"{inspect.cleandoc(verb.__doc__ or '')}\n\nExample: `gloam {example}`",
        short_help=f"{get_verb_summary(verb)} `gloam {example}`",
        hidden=verb.usage.internal,
        rich_help_panel=verb.usage.section,
    )(carry_signature)
    command = typer.main.get_command(app)
    assert isinstance(command, VerbCommand)
    command.verb = verb
    return command


def build_campaign_command(verb: type[Verb], game: Game, settings: Settings[Any]) -> VerbCommand:
    """Return the command of `verb`, with the names that `settings` declares for `game` in its help."""
    command = copy(build_verb_command(verb, game.get_examples(settings).get(verb.get_tag(), "")))
    built_in_values = game.list_argument_values(read_settings(game, {"rules": game.name}))
    parameters: list[Any] = list(map(copy, command.params))
    for name, values in game.list_argument_values(settings).items():
        declared_values = [value.rstrip("=") for value in values if value not in built_in_values[name]]
        for parameter in parameters:
            if declared_values and parameter.name == f"{name}_":
                parameter.help += f" From gloam.toml: {format_list(declared_values, max_count=30)}."
    command.params = parameters
    return command


def _declare_argument(argument: Argument, *, is_positional: bool) -> inspect.Parameter:
    """Return the function parameter that declares `argument` to Typer, as an option unless it `is_positional`."""
    value_type: Any = {"flag": bool, "number": int}.get(argument.kind, str)
    choices = "|".join(map(str, argument.choices))
    keywords: dict[str, Any] = {"help": argument.help, "autocompletion": build_completer(argument)}
    has_default = argument.kind != "flag" and argument.default not in (None, "", (), 0)
    keywords["show_default"] = has_default and str(argument.default)
    if is_positional:
        declaration = typer.Argument(metavar=choices or argument.name.upper(), **keywords)
    else:
        metavar = None if argument.kind == "flag" else choices or ("N" if argument.kind == "number" else "TEXT")
        declaration = typer.Option(format_option(argument.name), metavar=metavar, **keywords)
    annotation: Any = Annotated[list[value_type] if argument.many or argument.line else value_type, declaration]
    # The underscore avoids Python's keywords and the names of the common options.
    return _build_parameter(f"{argument.name}_", annotation, inspect.Parameter.empty if argument.required else None)


def _build_parameter(name: str, annotation: Any, default: Any) -> inspect.Parameter:
    """Return a keyword-only parameter with `name`, `annotation` and `default`."""
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
