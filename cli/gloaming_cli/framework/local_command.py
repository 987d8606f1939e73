"""Declaring a local command: one that runs on this machine, and is not a verb that is sent to the campaign."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from glob import glob
from pathlib import Path
from typing import Annotated, Any, get_type_hints

import msgspec
import typer
from typer.core import TyperCommand

from gloaming_cli.campaign_lookup import expand_user_path


class LocalCommand(TyperCommand):
    """Converts a valid command line with msgspec, because importing pydantic for Typer would add half to a call."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Store the values of `args` in `ctx`. Typer handles completion and any invalid command line."""
        if not ctx.resilient_parsing:
            with suppress(typer.TyperException, msgspec.ValidationError):
                values, extra_words, _ = self.make_parser(ctx).parse_args(list(args))
                values = {name: value for name, value in values.items() if value not in (None, ())}
                is_complete = all(parameter.name in values for parameter in self.params if parameter.required)
                if is_complete and not extra_words and "help" not in values:
                    types = get_type_hints(self.callback)
                    ctx.params = {
                        parameter.name: _convert_value(values[parameter.name], types[parameter.name], parameter)
                        for parameter in self.params
                        if parameter.name in values
                    }
                    return []
        return super().parse_args(ctx, args)


def declare_command(app: typer.Typer, name: str, section: str, example: str) -> Callable[[Callable[..., None]], Any]:
    """Return a decorator that registers a function as the command `name` of `app`.

    The command's help is the function's docstring and `example`, and it is listed under `section`.
    """

    def register_function(function: Callable[..., None]) -> Any:
        """Register `function`, and return it."""
        help_text = inspect.cleandoc(function.__doc__ or "")
        return app.command(
            name,
            cls=LocalCommand,
            help=f"{help_text}\n\nExample: `gloam {example}`",
            short_help=f"{help_text.partition('\n')[0]} `gloam {example}`",
            rich_help_panel=section,
        )(function)

    return register_function


def _convert_value(value: object, value_type: Any, parameter: Any) -> Any:
    """Convert `value` to `value_type` within the bounds of `parameter`, and expand `~` and patterns in paths."""
    if parameter.min is not None or parameter.max is not None:
        # msgspec takes no bounds on an optional type, and a value that was given is never None.
        bounds = msgspec.Meta(ge=parameter.min, le=parameter.max)
        value_type = Annotated[int if value_type == int | None else value_type, bounds]
    result = msgspec.convert(value, value_type, strict=False, dec_hook=lambda _, text: expand_user_path(text))
    is_path_list = isinstance(result, list) and all(isinstance(item, Path) for item in result)
    return [path for pattern in result for path in _expand_glob(pattern)] if is_path_list else result


def _expand_glob(path: Path) -> list[Path]:
    """Return the matches of `path`, or `path` itself. Windows shells do not expand a pattern such as *.csv."""
    return [path] if path.exists() else sorted(map(Path, glob(str(path)))) or [path]  # noqa: PTH207 (it may be absolute)
