"""`gloam demo`."""

import os
import sys
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from gloaming.client.campaign_client import Client
from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.rulesets import list_game_names, load_game
from gloaming.workspace.workspace import create_campaign
from gloaming_cli.framework.local_command import declare_command
from gloaming_cli.output.responses import format_error, print_response
from gloaming_cli.output.terminal import write_line, write_wrapped

app = typer.Typer(add_completion=False)


@declare_command(app, "demo", "Set up", "demo")
def run_demo(
    game: Annotated[
        str, typer.Argument(help=f"One of {', '.join(list_game_names())}.", autocompletion=list_game_names)
    ] = "hexenstein",
    board: Annotated[
        bool | None,
        typer.Option("--board/--no-board", help="Play on in a browser. By default, when typed at a terminal."),
    ] = None,
) -> None:
    """Watch a short evening in a temporary campaign, then play on in a browser."""
    rule_set = load_game(game)
    directory = files(type(rule_set).__module__)
    script_file, triggers_file = directory / "demo.play", directory / "demo.toml"
    if not script_file.is_file():
        raise CommandRefusedError(ErrorCode.UNKNOWN, f"{rule_set.title} comes with no demo.")
    with TemporaryDirectory(prefix="gloaming-", ignore_cleanup_errors=True) as root:
        paths = create_campaign(Path(root), rule_set)
        with Client(paths, creates_backups=False) as client:
            for line in script_file.read_text(encoding="utf-8").splitlines():
                _run_demo_line(client, line)
            if triggers_file.is_file():
                _add_settings(client, triggers_file.read_text(encoding="utf-8"))
                for line in (directory / "demo-triggers.play").read_text(encoding="utf-8").splitlines():
                    _run_demo_line(client, line)
        write_line("")
        if _is_interactive() if board is None else board:
            from gloaming_cli.demo_server import show_board

            show_board(paths)
        elif board is None:
            write_line(f"`gloam demo {rule_set.name} --board` plays on from here in a browser.")
    write_line(f"That campaign is gone now. Start your own with `gloam init {rule_set.name}`.")


def _add_settings(client: Client, text: str) -> None:
    """Print the TOML `text`, and append it to the gloam.toml of `client`."""
    _run_demo_line(client, "# The GM adds this to gloam.toml:")
    for line in text.splitlines():
        write_line(line)
    with client.paths.settings.open("a", encoding="utf-8") as file:
        file.write(f"\n{text}")
    client.run_line("get table time")


def _run_demo_line(client: Client, line: str) -> None:
    """Print `line` of the demo's script. Unless it is a comment, send it with `client` and print the result."""
    if line.startswith("#"):
        write_line("")
        write_wrapped(line.removeprefix("# "), "# ")
        return
    command_line = line.removeprefix("refused ")
    write_line(f"$ gloam {command_line}")
    try:
        print_response(client.run_line(command_line))
    except CommandRefusedError as error:
        if command_line == line:
            raise
        write_wrapped(format_error(error))


def _is_interactive() -> bool:
    """Return True if a user typed this command at a terminal."""
    if os.environ.get("CI") or not all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout)):
        return False
    # A script inherits its terminal too, but a shell gives only a typed command a process group of its own.
    return sys.platform == "win32" or os.getpgrp() == os.getpid()
