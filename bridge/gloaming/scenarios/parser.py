"""Parsing `.play` files: command lines without the leading `gloam`, and the keywords of scenarios."""

import re
import sys
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec import Struct

from gloaming.engine import limits
from gloaming.engine.command_line.parser import parse_words, split_line
from gloaming.engine.game import Game
from gloaming.engine.verb import CommandEnvelope
from gloaming.engine.verbs.script import Step
from gloaming.errors import CommandRefusedError, ErrorCode, UsageError, build_error
from gloaming.storage.file_io import decode_text, read_stream, read_text
from gloaming.storage.paths import CampaignPaths
from gloaming.workspace.registry import get_campaign_verbs

_STDIN_NAME = "standard input"


class ScriptLine(Struct, frozen=True):
    """The `text` of line `number` in `file`. Number 0 refers to the whole file."""

    file: str
    number: int
    text: str

    @property
    def location(self) -> str:
        """The file and line number, as `FILE:NUMBER`."""
        return f"{self.file}:{self.number}"


class ScriptSyntaxError(UsageError):
    """A keyword is misused on `line`. `reason` is the message without the location."""

    def __init__(self, line: ScriptLine, reason: str) -> None:
        super().__init__(f"{line.location}: {reason}")
        self.line = line
        self.reason = reason


class Scenario(Struct):
    """A `scenario` line, with its `title` and the command `lines` below it."""

    title: str
    header_line: ScriptLine
    lines: list[ScriptLine] = []


class Script(Struct):
    """A parsed `.play` file. Its command lines are parsed later, once the game is known."""

    name: str
    rules_line: ScriptLine | None = None
    cast_line: ScriptLine | None = None
    #: The command lines above the first scenario.
    setup_lines: list[ScriptLine] = []
    scenarios: list[Scenario] = []

    @property
    def game_name(self) -> str:
        """The name in the `rules` line, or "" if there is none."""
        return self.rules_line.text.split(maxsplit=1)[1].strip("\"'") if self.rules_line else ""


def read_script(path: Path) -> Script:
    """Read and parse the file at `path`, or standard input if `path` is `-`.

    Raises:
        CommandRefusedError: If the file cannot be read, or a keyword is misused.
    """
    if str(path) == "-":
        return parse_script(decode_text(read_stream(sys.stdin.buffer, _STDIN_NAME), _STDIN_NAME), _STDIN_NAME)
    return parse_script(read_text(path), str(path))


def parse_script(text: str, name: str) -> Script:
    """Parse `text`, the content of the file `name`. Raise ScriptSyntaxError if a keyword is misused."""
    script = Script(name)
    for number, raw_text in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        line = ScriptLine(name, number, raw_text.strip().removeprefix("gloam "))
        if not line.text or line.text.startswith("#"):
            continue
        keyword, *remainder = line.text.split(maxsplit=1)
        match keyword.casefold():
            case "scenario":
                script.scenarios.append(Scenario("".join(remainder), line))
            case "rules" | "cast" if script.scenarios or script.setup_lines:
                raise ScriptSyntaxError(line, f"`{keyword}` belongs at the top, above every command.")
            case "rules" if remainder and not script.rules_line:
                script.rules_line = line
            case "cast" if not remainder:
                script.cast_line = line
            case "rules" | "cast":
                raise ScriptSyntaxError(line, "a file may have one line `rules NAME`, and one that is just `cast`.")
            case _:
                (script.scenarios[-1].lines if script.scenarios else script.setup_lines).append(line)
    return script


def parse_step(game: Game, line: ScriptLine, parent_paths: tuple[Path, ...] = ()) -> Step | None:
    """Parse `line` as a step of `game`. Return None for a `refused` line whose values are already out of range.

    `parent_paths` are the scripts whose `run` lines led to `line`.

    Raises:
        CommandRefusedError: If `line` is invalid. The message does not include its location.
    """
    # A path may be written as on Windows, where a backslash escapes nothing.
    words = split_line(line.text.replace("\\", "/") if line.text.startswith("run ") else line.text)
    expects_refusal = words[0].casefold() == "refused"
    words = words[expects_refusal:]
    try:
        if words[:1] == ["run"] and len(words) == 2:
            envelope = build_script_command(game, read_script(_resolve_script_path(line, words[1])), parent_paths)
        else:
            envelope = parse_words(get_campaign_verbs(game), words).envelope
    except CommandRefusedError as error:
        if expects_refusal and error.code == ErrorCode.OUT_OF_RANGE:
            return None
        raise
    return Step(envelope, f"{_get_portable_name(line.file)}:{line.number}", expects_refusal)


def build_script_command(game: Game, script: Script, parent_paths: tuple[Path, ...] = ()) -> CommandEnvelope:
    """Return one atomic `run` command of `game` for all of `script`, which the scripts at `parent_paths` include.

    Raises:
        CommandRefusedError: If `script` has scenarios, is for another game, includes itself, has an invalid line or
            has too many commands.
    """
    if script.scenarios or script.cast_line:
        line = script.cast_line or script.scenarios[0].header_line
        raise ScriptSyntaxError(line, "`scenario` and `cast` are for `gloam check`, which changes no campaign.")
    if script.rules_line and script.game_name.casefold() != game.name:
        raise CommandRefusedError(
            ErrorCode.RULES, f"{script.rules_line.location}: this campaign plays {game.name}, not {script.game_name}."
        )
    path = Path(script.name).resolve()
    if path in parent_paths:
        raise UsageError(f"{script.name} runs itself.")
    steps: list[Step] = []
    for line in script.setup_lines:
        try:
            step = parse_step(game, line, (*parent_paths, path))
            steps += _flatten_step(game, step) if step else ()
        except CommandRefusedError as error:
            raise build_error(error.code, f"{line.location}: {error.message}", error.rule) from None
        if len(steps) > limits.SCRIPT_STEPS:
            raise CommandRefusedError(
                ErrorCode.LIMIT, f"{script.name} has more than the limit of {limits.SCRIPT_STEPS:,} commands."
            )
    return CommandEnvelope(command={"type": "run", "steps": msgspec.to_builtins(steps), "name": path.name})


@lru_cache
def _get_portable_name(file: str) -> str:
    """Return the path `file` without this machine's directories, which a step in history/ must not name."""
    path = Path(file)
    return path.name if path.anchor or ".." in path.parts else file


def _resolve_script_path(line: ScriptLine, relative_path: str) -> Path:
    """Resolve `relative_path` against the directory of the file of `line`, or else against its campaign's root."""
    if Path(relative_path) == Path("-"):
        raise UsageError("A script runs a file by its name. `run -` is for the command line.")
    directory = Path(line.file).parent
    paths = None if (directory / relative_path).exists() else CampaignPaths.find_campaign(directory)
    return (paths.root if paths and (paths.root / relative_path).exists() else directory) / relative_path


def _flatten_step(game: Game, step: Step) -> list[Step]:
    """Return the steps of a nested `run`, or else `step` alone. Raise UsageError if a script cannot contain it."""
    tag = step.order.command["type"]
    if tag not in game.verbs or (tag == "run" and step.refused):
        raise UsageError(f"`{tag}` cannot be used like this in a script, which is one entry of the history.")
    return msgspec.convert(step.order.command["steps"], list[Step]) if tag == "run" else [step]
