"""`gloam run`."""

from pathlib import Path
from typing import Annotated

import typer

from gloaming_cli.campaign_lookup import open_client
from gloaming_cli.framework.local_command import declare_command
from gloaming_cli.framework.options import DryRunOption, ForceOption, JsonOption, NoteOption
from gloaming_cli.output.responses import print_response

app = typer.Typer(add_completion=False)


@declare_command(app, "run", "Scripts, CI", "run dawn.play")
def run_script(
    file: Annotated[Path, typer.Argument(help="A .play file, or - for standard input.")],
    dry_run: DryRunOption = False,
    as_json: JsonOption = False,
    note: NoteOption = "",
    force: ForceOption = False,
) -> None:
    """Apply a file of commands to the campaign: all or nothing, as one undo."""
    with open_client() as client:
        print_response(client.run_script(file, note=note, force=force, dry_run=dry_run), as_json=as_json)
