"""`gloam import`."""

from pathlib import Path
from typing import Annotated

import typer

from gloaming.engine.text.summaries import SummaryLine
from gloaming.engine.verb import CommandEnvelope
from gloaming.workspace.transfer.collector import ImportCollector
from gloaming.workspace.transfer.import_options import ImportOptions, parse_mappings, validate_encoding
from gloaming.workspace.transfer.import_target import fetch_import_target
from gloaming_cli.campaign_lookup import open_client
from gloaming_cli.framework.local_command import declare_command
from gloaming_cli.framework.options import DryRunOption, ForceOption, JsonOption, NoteOption
from gloaming_cli.output.progress import show_spinner, track_progress
from gloaming_cli.output.responses import print_response

#: The number of characters that are listed after an import. `log` has them all.
MAX_SUMMARY_LINES = 50

app = typer.Typer(add_completion=False)


@declare_command(app, "import", "Cast", "import cast.csv")
def import_actors(
    files: Annotated[
        list[Path], typer.Argument(help="CSV files, workbooks, JSON or YAML from Gloaming or Foundry, or directories.")
    ],
    mappings: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="HEADING=FIELD", help="Read a column as this field. With no field, ignore it."),
    ] = None,
    npc: Annotated[bool, typer.Option("--npc", help="Make each an NPC, unless its row says otherwise.")] = False,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="The encoding of the text files, such as cp1251.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Also apply values that have not changed since the last import.")
    ] = False,
    table: Annotated[
        bool, typer.Option("--table", help="Also take the clock, the scene and the settings from an export.")
    ] = False,
    dry_run: DryRunOption = False,
    as_json: JsonOption = False,
    note: NoteOption = "",
    force: ForceOption = False,
) -> None:
    """Add or update characters from files: all or nothing, as one undo.

    Each is matched by id, else by name. From a cast list or a Foundry actor, only what has changed there since the
    last import is applied, so your edits and what play has spent stay.
    """
    if encoding is not None:
        validate_encoding(encoding)
    options = ImportOptions(
        mappings=parse_mappings(mappings or ()), npc=npc, encoding=encoding, take_table=table, overwrite=overwrite
    )
    with open_client() as client:
        target, earlier_warnings = fetch_import_target(client.game, client.execute_envelope)
        collector = ImportCollector(target, options)
        for file in track_progress(collector.find_files(files), "Reading"):
            collector.read_file(file)
        command = collector.build_command()
        with show_spinner("Importing"):
            response = client.execute_envelope(
                CommandEnvelope(command=command, dry_run=dry_run, note=note, force=force)
            )
        response.warnings[:] = dict.fromkeys((*earlier_warnings, *response.warnings, *collector.list_warnings()))
        if not as_json and len(lines := response.story.lines) > MAX_SUMMARY_LINES:
            lines[MAX_SUMMARY_LINES:] = [SummaryLine("", [f"and {len(lines) - MAX_SUMMARY_LINES:,} more"])]
        print_response(response, as_json=as_json)
