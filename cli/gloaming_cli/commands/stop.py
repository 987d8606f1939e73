"""`gloam stop`."""

import typer

from gloaming.client.daemon_control import acquire_exclusive_lock
from gloaming_cli.campaign_lookup import require_campaign
from gloaming_cli.framework.local_command import declare_command
from gloaming_cli.output.terminal import write_line

app = typer.Typer(add_completion=False)


@declare_command(app, "stop", "Set up", "stop")
def stop_daemon() -> None:
    """Stop this campaign's daemon, and wait until it has."""
    with acquire_exclusive_lock(require_campaign()) as has_stopped_daemon:
        write_line("The daemon has stopped." if has_stopped_daemon else "No daemon is running. Nothing to do.")
