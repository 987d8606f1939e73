"""Dispatching a command line to a local command or to a verb of the campaign's game, and reporting its errors.

Typer's own dispatch imports pydantic to convert values, which makes a call 1.3 to 1.5 times as slow as a one-command
Typer app. So it handles only shell completion and the root options.
"""

import errno
import os
import sys
from contextlib import suppress
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from itertools import takewhile
from pkgutil import iter_modules
from typing import Annotated, Any

import typer
from msgspec.structs import replace
from typer.core import TyperGroup

from gloaming.client.log_follower import follow_log
from gloaming.engine.command_line.parser import VerbRegistry, parse_arguments
from gloaming.engine.game import Game
from gloaming.engine.text.name_matching import build_unknown_error
from gloaming.engine.verb import Verb
from gloaming.errors import CommandRefusedError, ErrorCode, GloamingError, UsageError
from gloaming.workspace.registry import get_campaign_verbs
from gloaming_cli import commands
from gloaming_cli.campaign_lookup import CAMPAIGN_VARIABLE, load_game_settings, open_client, require_campaign
from gloaming_cli.framework.command_builder import VerbCommand, build_campaign_command, build_verb_command
from gloaming_cli.framework.help import format_help, is_group
from gloaming_cli.output import terminal
from gloaming_cli.output.responses import print_error, print_response

HELP = """Gloaming, a rules companion for the table and for Foundry VTT.

The nearest gloam.toml selects the campaign; `-C DIR` before the verb, or GLOAM_CAMPAIGN, overrides that.
Inside a campaign, this lists its game's verbs, and `gloam help VERB` explains one. New here? Try `gloam demo`.
"""
SECTIONS = ("Set up", "Cast", "Look", "This game", "Any game", "History", "Scripts, CI")
#: What a shell reports for a process that SIGPIPE ended.
BROKEN_PIPE_EXIT_CODE = 141

_HELP_OPTIONS = ("-h", "--help")
_ROOT_OPTIONS = ("--version", "--install-completion", "--show-completion")
_ADVICE_BY_ERRNO: dict[int | None, str] = {
    # Windows gives the same error for a file that another program has open.
    errno.EACCES: "Allow access to it, close any program that has it open, or choose another path.",
    errno.ELOOP: "Delete the link, or replace it with a copy of its target.",
    errno.EROFS: "Choose another path.",
    errno.ENOSPC: "Free some disk space, and try again.",
}


class RootGroup(TyperGroup):
    """The root group. It builds only the requested command, since start-up takes most of the time of a call."""

    #: The examples that replace the verbs' own, by tag.
    examples: dict[str, str] = {}

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        """Return the local command, verb or group of verbs called `cmd_name`, or None."""
        if cmd_name in get_local_command_modules():
            return typer.main.get_command(import_module(get_local_command_modules()[cmd_name]).app)
        if cmd_name not in _list_verb_names():
            return None
        verbs = _get_public_verbs()
        if cmd_name in verbs:
            return build_verb_command(verbs[cmd_name], self.examples.get(cmd_name, ""))
        members = [verb for tag, verb in verbs.items() if tag.startswith(f"{cmd_name} ")]
        subcommands = [build_verb_command(verb) for verb in members]
        usage = members[0].usage
        help_text = f"One of: {', '.join(str(command.name) for command in subcommands)}. `gloam {usage.example}`"
        return TyperGroup(name=cmd_name, commands=subcommands, help=help_text, rich_help_panel=usage.section)

    def list_commands(self, ctx: Any) -> list[str]:
        """Return the names of all commands, in the order of SECTIONS."""
        names = (*get_local_command_modules(), *_list_verb_names())
        sections = {name: self.get_command(ctx, name).rich_help_panel for name in names}
        return sorted(sections, key=lambda name: SECTIONS.index(sections[name]) if sections[name] in SECTIONS else 0)


app = typer.Typer(cls=RootGroup, help=HELP)


def _print_version(is_requested: bool) -> None:
    """Print the installed version and exit, if `is_requested`."""
    if is_requested:
        from importlib.metadata import version

        terminal.write_line(version("gloaming"))
        raise typer.Exit


@app.callback()
def _declare_root_options(
    version: Annotated[bool, typer.Option("--version", help="Print the version.", callback=_print_version)] = False,
) -> None:
    """Declare the options of the root group. Their callbacks do the work."""


def run_cli() -> None:
    """Run the command in `sys.argv`. Exit with 1 if it fails, 2 for a usage error and 141 for a broken pipe."""
    terminal.configure_streams()
    words = sys.argv[1:]
    if words and words[0].startswith("-C") and (words[0][2:] or words[1:]):
        os.environ[CAMPAIGN_VARIABLE] = words.pop(0)[2:] or words.pop(0)
    try:
        _dispatch_and_report_errors(words)
    except OSError as error:
        # Writing the output failed, perhaps after the commit. Python would flush it again at exit.
        terminal.discard_output(1)
        # Windows reports a closed pipe as an invalid argument.
        if error.errno == errno.EPIPE or (os.name == "nt" and error.errno == errno.EINVAL):
            sys.exit(BROKEN_PIPE_EXIT_CODE)
        terminal.write_wrapped(f"Aborted: {error.strerror}. `gloam log` shows whether the command happened.", err=True)
        sys.exit(1)


def _dispatch_and_report_errors(words: list[str]) -> None:
    """Dispatch `words`, and exit on an expected error. An OSError that names no file propagates."""
    try:
        "".join(words).encode()
        _dispatch_words(words)
    except typer.Exit as exit_request:
        sys.exit(exit_request.exit_code)
    except UnicodeEncodeError:
        message = "The command line holds bytes that are not text in this terminal's encoding."
        _exit_with_error(UsageError(message), words)
    except GloamingError as error:
        _exit_with_error(error, words)
    except OSError as error:
        if not (filename := error.filename2 or error.filename):
            raise
        advice = _ADVICE_BY_ERRNO.get(error.errno, "Check the path, and try again.")
        message = f"{filename} cannot be used: {error.strerror}. {advice}"
        _exit_with_error(CommandRefusedError(ErrorCode.FILE, message), words)


def _dispatch_words(words: list[str]) -> None:
    """Complete, explain or run the command in `words`."""
    if "_GLOAM_COMPLETE" in os.environ or (words and words[0] in _ROOT_OPTIONS):
        typer.main.get_command(app).main(words, "gloam", windows_expand_args=False)
    elif not words or (words[0] == "help" and "help" not in _list_verb_names()):
        _print_help(words[1:])
    elif any(word in _HELP_OPTIONS for word in takewhile("--".__ne__, words)):
        _print_help(words)
    elif words[0].startswith("-"):
        raise UsageError(f"{words[0]} goes after the verb, as in `gloam status --json`. Only -C DIR goes before it.")
    else:
        _run_command(words)


def _run_command(words: list[str]) -> None:
    """Run the verb or local command in `words`. For a group, print its help and exit with 2."""
    command, command_path, argument_words = _resolve_command(words)
    if isinstance(command, VerbCommand):
        _run_verb(command.verb, argument_words)
    elif is_group(command):
        _print_help(words)
        raise typer.Exit(2)
    else:
        try:
            with command.make_context(command_path, argument_words) as context:
                command.invoke(context)
        except typer.TyperException as error:
            name, reason = command_path.removeprefix("gloam "), error.format_message().rstrip(".")
            raise UsageError(f"{name}: {reason}. See `{command_path} --help`.") from None


def _run_verb(verb: type[Verb], argument_words: list[str]) -> None:
    """Send `verb` with `argument_words` to the campaign, and print the response. `log --follow` runs until Ctrl+C."""
    parsed = parse_arguments(_get_public_verbs(), verb, argument_words)
    with open_client() as client:
        if not parsed.envelope.command.get("follow"):
            print_response(client.execute_envelope(parsed.envelope), as_json=parsed.as_json)
            return
        with suppress(KeyboardInterrupt):
            for response in follow_log(client, client.paths, parsed.envelope):
                if parsed.as_json:
                    for entry in response.value:
                        terminal.print_json(entry)
                else:
                    print_response(replace(response, warnings=[]))


def _resolve_command(words: list[str]) -> tuple[Any, str, list[str]]:
    """Return the command that `words` start with, its path such as `gloam module zip`, and the remaining words."""
    command: Any = RootGroup(name="gloam")
    command_path, remaining_words = "gloam", list(words)
    while is_group(command) and remaining_words and not remaining_words[0].startswith("-"):
        name, context = remaining_words.pop(0), typer.Context(command)
        if not (subcommand := command.get_command(context, name.casefold())):
            raise _build_unknown_verb_error(name, command_path, command.list_commands(context))
        command, command_path = subcommand, f"{command_path} {name.casefold()}"
    return command, command_path, remaining_words


def _build_unknown_verb_error(name: str, command_path: str, known_names: list[str]) -> UsageError:
    """Return the error for `name`, which is not among the `known_names` of the group at `command_path`."""
    # Outside a campaign, `status` is a verb that needs one, and not a misspelling of `start`.
    is_common_verb = name.casefold() in get_campaign_verbs(Game())
    if command_path != "gloam" or (not is_common_verb and get_close_matches(name.casefold(), known_names, cutoff=0.7)):
        return UsageError(build_unknown_error(name, "verb", known_names).message)
    # A missing campaign is the likelier cause, and `require_campaign` raises that error.
    title = require_campaign().load_game().title
    return UsageError(
        f"{title} has no verb called {name!r}. A command starts with its verb, and `gloam --help` lists them."
    )


def _print_help(words: list[str]) -> None:
    """Print the help page of the command that `words` start with."""
    command, command_path, _ = _resolve_command(words)
    if command_path == "gloam":
        command, command_path = typer.main.get_command(app), "gloam [-C DIR]"
    # Without a campaign or with an invalid gloam.toml, help has no names of the GM's own to show.
    with suppress(CommandRefusedError):
        game, settings = load_game_settings()
        if isinstance(command, RootGroup):
            command.examples = game.get_examples(settings)
        elif isinstance(command, VerbCommand):
            command = build_campaign_command(command.verb, game, settings)
    terminal.write_styled_lines(list(format_help(command, command_path)))


def _exit_with_error(error: GloamingError, words: list[str]) -> None:
    """Print `error`, which the command in `words` raised, and exit with its exit code."""
    if error.code in (ErrorCode.USAGE, ErrorCode.NO_CAMPAIGN) and "-C" in words:
        error = UsageError("-C DIR goes before the verb, as in `gloam -C thrones status`.")
    print_error(error, as_json="--json" in words)
    sys.exit(2 if isinstance(error, UsageError) else 1)


@cache
def get_local_command_modules() -> dict[str, str]:
    """Return the module name of each local command, by the command's name. `import_.py` is `import`."""
    return {module.name.rstrip("_"): f"{commands.__name__}.{module.name}" for module in iter_modules(commands.__path__)}


def _list_verb_names() -> list[str]:
    """Return the first word of each verb of the campaign. The list is empty outside a campaign."""
    with suppress(CommandRefusedError):
        return [tag.partition(" ")[0] for tag in _get_public_verbs()]
    return []


@cache
def _get_public_verbs() -> VerbRegistry:
    """Return the campaign's verbs that are not internal, by tag."""
    verbs = get_campaign_verbs(require_campaign().load_game())
    return {tag: verb for tag, verb in verbs.items() if not verb.usage.internal}
