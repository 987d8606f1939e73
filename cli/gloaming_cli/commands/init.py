"""`gloam init`."""

from pathlib import Path
from typing import Annotated

import typer

from gloaming.errors import UsageError
from gloaming.rulesets import list_game_names, load_game
from gloaming.workspace.workspace import create_campaign
from gloaming_cli.campaign_lookup import get_start_directory
from gloaming_cli.framework.local_command import declare_command
from gloaming_cli.output.terminal import write_line

app = typer.Typer(add_completion=False)


@declare_command(app, "init", "Set up", "init hexenstein thrones")
def initialize_campaign(
    game: Annotated[
        str, typer.Argument(help=f"One of {', '.join(list_game_names())}.", autocompletion=list_game_names)
    ],
    directory: Annotated[Path, typer.Argument(metavar="FOLDER", help="Where to keep it.")] = Path(),
) -> None:
    """Start a campaign."""
    if game.casefold() not in list_game_names() and directory.name.casefold() in list_game_names():
        raise UsageError(f'init: the game comes first. Example: gloam init {directory.name} "{game}"')
    rule_set = load_game(game)
    root = create_campaign(get_start_directory() / directory, rule_set).root
    if rule_set.starter_settings:
        write_line(f"Started a campaign in {root}. Its gloam.toml declares a small game: edit it to make your own.")
    else:
        write_line(f"Started a campaign of {rule_set.title} in {root}.")
    write_line(f"In that directory, try: gloam {rule_set.verbs['new'].usage.example}")
