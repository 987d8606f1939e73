"""`gloam export`."""

import os
import re
from pathlib import Path
from typing import Annotated, Any

import typer

from gloaming.client.campaign_client import Client
from gloaming.engine import limits
from gloaming.engine.game import Game
from gloaming.engine.values import format_count, format_list
from gloaming.engine.verb import CommandEnvelope
from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.storage.file_io import write_atomically
from gloaming.storage.paths import CampaignPaths
from gloaming.workspace.documents.model import format_json_file
from gloaming.workspace.transfer.csv_format import format_actor_csv
from gloaming.workspace.transfer.exporter import (
    build_export_files,
    list_other_files,
    prepare_export_directory,
    validate_export_file,
    write_export,
)
from gloaming.workspace.transfer.import_target import fetch_import_target
from gloaming_cli.campaign_lookup import expand_user_path, open_client
from gloaming_cli.framework.local_command import declare_command
from gloaming_cli.framework.options import DryRunOption, JsonOption
from gloaming_cli.output.progress import track_progress
from gloaming_cli.output.terminal import escape_for_stdout, print_json, write_line

#: The suffix of a file type, as opposed to the end of a directory name such as `session-1.5`.
_FILE_SUFFIX_PATTERN = re.compile(r"\.(?:[a-z][a-z0-9]{0,7}|7z)")

app = typer.Typer(add_completion=False)


@declare_command(app, "export", "Cast", "export cast.csv")
def export_actors(
    destination: Annotated[
        str,
        typer.Argument(
            metavar="PATH",
            help="A directory with one file for each actor, a .json file, or a .csv cast list.",
            show_default=False,
        ),
    ] = "-",
    who: Annotated[str, typer.Option(help="A selector, such as party or group:mill.")] = "all",
    csv: Annotated[bool, typer.Option("--csv", help="Write a cast list, whatever the file is called.")] = False,
    dry_run: DryRunOption = False,
    as_json: JsonOption = False,
) -> None:
    """Write the characters as files that `import` reads. With no path, print them.

    JSON holds everything, the settings and the GM's secrets included. A cast list holds the unspent sheets.
    """
    path = None if destination == "-" else expand_user_path(destination)
    suffix = ".csv" if csv else path.suffix.casefold() if path else ".json"
    if (
        path
        and not csv
        and (destination.endswith(("/", os.sep)) or (suffix not in (".csv", ".json") and path.is_dir()))
    ):
        suffix = ""
    is_csv = suffix == ".csv"
    with open_client() as client:
        if suffix not in (".csv", ".json") and _FILE_SUFFIX_PATTERN.fullmatch(suffix):
            formats = (
                "End the name in .csv, which a spreadsheet opens, in .json, or in / for a directory of JSON files."
            )
            raise CommandRefusedError(ErrorCode.FILE, f"Gloaming writes no {suffix} files. {formats}")
        if path:
            _validate_destination(client.paths, path)
        command = {"type": "export", "who": who, "form": "rows" if is_csv else "files"}
        response = client.execute_envelope(CommandEnvelope(command=command))
        for warning in response.warnings:
            write_line(warning, err=True)
        data = response.value
        if path is None:
            content = format_actor_csv(data) if is_csv else format_json_file(data).decode()
            typer.echo(escape_for_stdout(content).encode(), nl=False)
            return
        if suffix in (".csv", ".json"):
            _export_file(client, path, data, is_csv=is_csv, dry_run=dry_run)
        else:
            _export_directory(client.game, path, data, dry_run=dry_run)
        actor_count = len(data if is_csv else data["actors"])
        if as_json:
            print_json({"path": str(path), "characters": actor_count, "dry_run": dry_run})
        else:
            write_line(f"{'Would write' if dry_run else 'Wrote'} {format_count(actor_count, 'character')} to {path}.")


def _export_file(client: Client, path: Path, data: Any, *, is_csv: bool, dry_run: bool) -> None:
    """Write `data` to the CSV or JSON file at `path`. With `dry_run`, only validate."""
    # Excel reads a file with no byte order mark in the system's legacy encoding.
    content = format_actor_csv(data).encode("utf-8-sig") if is_csv else format_json_file(data)
    if len(content) > limits.FILE_BYTES:
        raise CommandRefusedError(
            ErrorCode.LIMIT,
            f"{path} would exceed the {limits.FILE_BYTES // 2**20} MB that `import` reads. "
            "Export to a directory instead.",
        )
    if path.exists():
        validate_export_file(fetch_import_target(client.game, client.execute_envelope)[0], path, csv=is_csv)
    if not dry_run:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path.resolve(), content)


def _export_directory(game: Game, directory: Path, data: Any, *, dry_run: bool) -> None:
    """Write `data` to `directory` as one file for each actor. With `dry_run`, only warn about other files."""
    files = build_export_files(data, directory)
    if other_files := list_other_files(directory, files):
        write_line(
            f"{directory} also holds {format_list(other_files)}, which `import` would read along with this export.",
            err=True,
        )
    if not dry_run:
        prepare_export_directory(game, directory)
        write_export(directory, track_progress(files.items(), "Writing"))


def _validate_destination(paths: CampaignPaths, path: Path) -> None:
    """Raise CommandRefusedError if `path` belongs to the campaign at `paths`, or is another campaign."""
    target = path.resolve()
    ancestors = target, *target.parents
    is_in_actors = any(_is_same_file(ancestor, paths.actors) for ancestor in ancestors)
    if is_in_actors or any(_is_same_file(target, own_path) for own_path in (paths.root, paths.table, paths.settings)):
        raise CommandRefusedError(
            ErrorCode.EXISTS, f"{path} is the campaign's own, and is synchronized already. Export somewhere else."
        )
    if any(_is_same_file(ancestor, paths.private) for ancestor in ancestors):
        raise CommandRefusedError(ErrorCode.EXISTS, f"{path} is where the journal is kept. Export somewhere else.")
    if CampaignPaths(target).settings.exists():
        raise CommandRefusedError(
            ErrorCode.EXISTS, f"{path} is another campaign. Export somewhere else, and `gloam import` it there."
        )


def _is_same_file(path: Path, other_path: Path) -> bool:
    """Compare `path` and `other_path` by file identity if both exist, since most Macs ignore the case of names."""
    return path.samefile(other_path) if path.exists() and other_path.exists() else path == other_path
