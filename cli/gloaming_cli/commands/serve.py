"""`gloam serve`."""

import typer

from gloaming.server.listen_config import ListenConfig
from gloaming_cli.campaign_lookup import require_campaign
from gloaming_cli.daemon_options import CertificateOption, HostOption, KeyOption, PortOption
from gloaming_cli.framework.local_command import declare_command
from gloaming_cli.output.progress import track_progress
from gloaming_cli.output.terminal import discard_output, write_line

app = typer.Typer(add_completion=False)


@declare_command(app, "serve", "Set up", "serve")
def serve_campaign(
    port: PortOption = None, host: HostOption = "", cert: CertificateOption = None, key: KeyOption = None
) -> None:
    """Run the daemon in this terminal, until `gloam stop`, Ctrl+C or the terminal closes.

    `gloam start` runs it in the background.
    """
    from gloaming.server.lifecycle import run_daemon

    run_daemon(require_campaign(), ListenConfig(port, host, cert, key), write_line, track_progress=track_progress)
    # Each line is flushed as it is printed. One that failed on a closed terminal would fail again at exit, with 120.
    discard_output(1)
