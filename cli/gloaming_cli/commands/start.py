"""`gloam start`."""

from urllib.parse import urlsplit

import typer

from gloaming.server.listen_config import ListenConfig
from gloaming.storage.paths import DaemonAddress
from gloaming_cli.campaign_lookup import require_campaign
from gloaming_cli.daemon_options import CertificateOption, HostOption, KeyOption, PortOption
from gloaming_cli.framework.local_command import declare_command
from gloaming_cli.output.terminal import write_line

app = typer.Typer(add_completion=False)


@declare_command(app, "start", "Set up", "start")
def start_background_daemon(
    port: PortOption = None, host: HostOption = "", cert: CertificateOption = None, key: KeyOption = None
) -> None:
    """Run the daemon, which Foundry and the board page connect to, in the background until `gloam stop`.

    It returns once the daemon answers, and succeeds if one is already running. The log is .gloam/daemon.log.
    """
    from gloaming_cli.background.launcher import start_daemon

    paths, listen_config = require_campaign(), ListenConfig(port, host, cert, key)
    result = start_daemon(paths, listen_config)
    address = result.address
    if result.output_lines is not None:
        for line in result.output_lines:
            write_line(line)
        write_line(f"It runs in the background as process {address.pid}, and logs to {paths.daemon_log}.")
        return
    urls = " and ".join(filter(None, (address.url, address.public)))
    write_line(f"The daemon is already running at {urls} (process {address.pid}).")
    if differences := _list_option_differences(listen_config, address):
        advice = "To apply the options, run `gloam stop` and then this command again."
        write_line(f"The running daemon was left as it is, with {'; '.join(differences)}. {advice}", err=True)


def _list_option_differences(requested: ListenConfig, running: DaemonAddress) -> list[str]:
    """Describe each option in `requested` that the `running` daemon lacks. --port 0 matches any port."""
    values_by_option = {
        "--port": (requested.port, urlsplit(running.url).port),
        "--host": (requested.host.lower(), urlsplit(running.public).hostname),
        "--cert": (requested.cert and str(requested.cert.resolve()), running.cert),
        "--key": (requested.key and str(requested.key.resolve()), running.key),
    }
    return [
        f"{f'{option} {running_value}' if running_value else f'no {option}'} instead of {option} {requested_value}"
        for option, (requested_value, running_value) in values_by_option.items()
        if requested_value and requested_value != running_value
    ]
