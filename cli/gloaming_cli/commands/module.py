"""`gloam module install` and `gloam module zip`."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

import typer

from gloaming.engine.values import format_list
from gloaming.errors import CommandRefusedError, ErrorCode, UsageError
from gloaming.storage.file_io import write_atomically
from gloaming_cli import foundry_directory
from gloaming_cli.foundry_packages import MODULE, PACKAGES, SYSTEM, Package
from gloaming_cli.framework.options import DryRunOption, JsonOption
from gloaming_cli.output.terminal import print_json, write_line
from gloaming_cli.package_installer import install_packages, read_installed_version, validate_destination

DataPathOption = Annotated[
    Path | None,
    typer.Option(
        "--data", metavar="DIR", help="Foundry's User Data Path, if it is not where Foundry usually keeps it."
    ),
]

app = typer.Typer(
    name="module",
    help="Install the Foundry module and game system, or pack them for a hosted game. `gloam module install`",
    add_completion=False,
)


@app.callback(rich_help_panel="Set up")
def _declare_group() -> None:
    """Put the group in its section of the help."""


@app.command("install")
def install_foundry_packages(
    data: DataPathOption = None, dry_run: DryRunOption = False, as_json: JsonOption = False
) -> None:
    """Copy the module and the game system into Foundry on this machine, in place of any older copies.

    Example: `gloam module install`
    """
    root = foundry_directory.find_user_data_path(data)
    if root is None:
        searched_paths = format_list(list(map(str, foundry_directory.list_default_directories())), "or")
        advice = "Name its User Data Path with --data, or use `gloam module zip` for a hosted game."
        raise CommandRefusedError(ErrorCode.NO_FOUNDRY, f"Foundry's data is not in {searched_paths}. {advice}")
    reports: dict[Package, dict[str, str | None]] = {}
    for package in PACKAGES:
        directory = root / package.install_path
        validate_destination(package, directory)
        replaced_version = read_installed_version(package, directory)
        reports[package] = {"path": str(directory), "version": package.get_version(), "replaced": replaced_version}
    if not dry_run:
        install_packages(root)
    if as_json:
        _print_reports(reports, dry_run)
        return
    for package, report in reports.items():
        replacement = f", in place of {report['replaced']}" if report["replaced"] else ""
        action = "Would install" if dry_run else "Installed"
        write_line(f"{action} the Gloaming {package.type} {report['version']} in {report['path']}{replacement}.")
    if not dry_run:
        first_steps = "run `gloam start` and `gloam pair` in your campaign"
        write_line(f"Restart Foundry, then {'reload its open tabs' if reports[MODULE]['replaced'] else first_steps}.")


@app.command("zip")
def write_archives(
    url: Annotated[
        str | None,
        typer.Option(metavar="BASE", help="Where you will host the files. Adds manifests for Foundry's own installer."),
    ] = None,
    dry_run: DryRunOption = False,
    as_json: JsonOption = False,
) -> None:
    """Write the module and the game system as gloaming.zip and gloaming-system.zip in the working directory.

    Example: `gloam module zip`
    """
    base_url = None if url is None else _parse_base_url(url)
    contents: dict[str, bytes] = {}
    reports: dict[Package, dict[str, str | None]] = {}
    for package in PACKAGES:
        contents[package.archive_name] = package.build_archive(base_url)
        manifest_path = Path(package.manifest_name).absolute()
        if base_url:
            if manifest_path.exists() and read_installed_version(package, manifest_path.parent) is None:
                raise CommandRefusedError(
                    ErrorCode.EXISTS, f"{manifest_path} is not Gloaming's manifest. Run this in another directory."
                )
            contents[package.manifest_name] = package.build_hosted_manifest(base_url)
        reports[package] = {
            "path": str(Path(package.archive_name).absolute()),
            "version": package.get_version(),
            "manifest_path": base_url and str(manifest_path),
            "manifest_url": base_url and base_url + package.manifest_name,
        }
    if not dry_run:
        for name, content in contents.items():
            write_atomically(Path(name), content)
    if as_json:
        _print_reports(reports, dry_run)
        return
    write_line(
        f"{'Would write' if dry_run else 'Wrote'} Gloaming {MODULE.get_version()} to {format_list(list(contents))}."
    )
    if dry_run:
        return
    if base_url:
        write_line(f"Upload them to {base_url}, and paste each manifest URL into Foundry's Setup screen:")
        for package, report in reports.items():
            write_line(f"  Install {package.type.title()}: {report['manifest_url']}")
    else:
        directories = format_list([package.install_path.as_posix() for package in PACKAGES])
        write_line(f"Upload them to your host, or unpack them into {directories}.")


def _print_reports(reports: dict[Package, dict[str, str | None]], dry_run: bool) -> None:
    """Print the module's report as the top-level JSON keys, and the system's under `system`."""
    print_json({**reports[MODULE], "dry_run": dry_run, "system": reports[SYSTEM]})


def _parse_base_url(text: str) -> str:
    """Return `text` with one trailing slash. The error omits `text`, which may hold a password."""
    with suppress(ValueError):
        parts = urlsplit(text)
        has_host = parts.hostname and parts.port != 0 and "@" not in parts.netloc
        if parts.scheme in ("http", "https") and has_host and text.isprintable() and not re.search(r"[ ?#\\]", text):
            return parts.geturl().rstrip("/") + "/"
    raise UsageError(
        "module zip: --url must be an http or https URL with no query, fragment, credentials or spaces. "
        "Example: gloam module zip --url https://example.org/gloaming"
    )
