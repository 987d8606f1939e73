"""`gloam notify add`, `list`, `remove` and `test`."""

import re
import sys
from typing import Annotated

import typer

from gloaming.engine.settings import KEY_PATTERN
from gloaming.engine.text.name_matching import build_unknown_error
from gloaming.engine.widgets import Grid
from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.notifications.destinations import read_destinations, write_destination
from gloaming.notifications.transport import describe_service, send_message
from gloaming.storage.paths import CampaignPaths
from gloaming_cli.campaign_lookup import open_client, require_campaign
from gloaming_cli.framework.options import JsonOption
from gloaming_cli.output.terminal import print_json, write_line, write_styled_lines
from gloaming_cli.output.widgets import render_widget

NameArgument = Annotated[str, typer.Argument(help="The destination's name, as a trigger's `notify` has it.")]

app = typer.Typer(
    name="notify",
    help="Register where this machine sends the notifications of triggers. `gloam notify list`",
    add_completion=False,
)


@app.callback(rich_help_panel="Set up")
def _declare_group() -> None:
    """Put the group in its section of the help."""


@app.command("add")
def add_destination(
    name: NameArgument,
    url: Annotated[str, typer.Argument(help="A webhook's URL or an apprise URL. With -, it is read from stdin.")],
) -> None:
    """Register a destination, or replace its URL. The URL stays in .gloam/, out of git. Nothing is sent to test it.

    Example: `gloam notify add staff json://localhost:9000/gloaming`
    """
    paths, url = require_campaign(), (sys.stdin.readline() if url == "-" else url).strip()
    if not re.fullmatch(KEY_PATTERN, name):
        raise CommandRefusedError(
            ErrorCode.BAD_NAME,
            "A destination's name is up to 40 lower-case letters, digits and hyphens, such as staff.",
        )
    service_name, verb = describe_service(url), "Replaced" if name in read_destinations(paths) else "Added"
    write_destination(paths, name, url)
    write_line(f"{verb} {name} ({service_name}). `gloam notify test {name}` sends it a message.")
    # Any command starts sending what has waited for this destination.
    with open_client() as client:
        client.run_line("get table time")


@app.command("list")
def list_destinations(as_json: JsonOption = False) -> None:
    """List this machine's destinations without their URLs, and any that a trigger names and this machine lacks.

    Example: `gloam notify list`
    """
    urls = read_destinations(require_campaign())
    with open_client() as client:
        response = client.run_line("triggers")
    trigger_names: dict[str, list[str]] = {name: [] for name in urls}
    for trigger in response.value:
        if trigger["notify"]:
            trigger_names.setdefault(trigger["notify"], []).append(trigger["name"])
    services = {name: describe_service(url) for name, url in urls.items()}
    if as_json:
        print_json(
            [{"name": key, "service": services.get(key), "triggers": names} for key, names in trigger_names.items()]
        )
        return
    rows = tuple(
        (key, services.get(key, "not on this machine"), ", ".join(names)) for key, names in trigger_names.items()
    )
    write_styled_lines(
        render_widget(Grid(("Name", "Service", "Triggers"), rows)) if rows else ["There are no destinations."]
    )
    for warning in response.warnings:
        write_line(warning, err=True)


@app.command("remove")
def remove_destination(name: NameArgument) -> None:
    """Forget a destination and its URL.

    Example: `gloam notify remove staff`
    """
    paths = require_campaign()
    _require_url(paths, name)
    write_destination(paths, name, None)
    write_line(f"Removed {name}.")


@app.command("test")
def send_test_message(name: NameArgument) -> None:
    """Send a message to a destination now, and exit with 1 if it is not accepted.

    Example: `gloam notify test staff`
    """
    if error := send_message(_require_url(require_campaign(), name), "This is a test from Gloaming."):
        raise CommandRefusedError(ErrorCode.UNMET, f"The test of {name} failed: {error}. Check its URL.")
    write_line(f"{name} accepted the message.")


def _require_url(paths: CampaignPaths, name: str) -> str:
    """Return the URL of the destination `name` at `paths`. Raise CommandRefusedError if there is none."""
    urls = read_destinations(paths)
    if name not in urls:
        raise build_unknown_error(name, "destination", list(urls))
    return urls[name]
