"""The background daemon's process. Its arguments are the campaign directory and a `ListenConfig` as JSON."""

import gc
import os
import sys
from contextlib import suppress
from pathlib import Path

import msgspec

from gloaming.errors import ErrorCode, GloamingError
from gloaming.server.lifecycle import run_daemon
from gloaming.server.listen_config import ListenConfig
from gloaming.storage.paths import CampaignPaths
from gloaming_cli.__main__ import GC_THRESHOLD
from gloaming_cli.background.log_file import configure_logging
from gloaming_cli.background.messages import Failed, Started
from gloaming_cli.output.terminal import discard_output, escape_controls


def serve_in_background(paths: CampaignPaths, listen_config: ListenConfig) -> int:
    """Serve the campaign in `paths` as `listen_config` specifies, until it is stopped. Return the exit code."""
    logger = configure_logging(paths.daemon_log)
    discard_output(sys.stderr.fileno())
    startup_lines: list[str] | None = []

    def log_line(text: str) -> None:
        """Log `text`, and keep it for the launcher if the daemon is still starting."""
        logger.info(escape_controls(text))
        if startup_lines is not None:
            startup_lines.append(text)

    def report_started() -> None:
        """Tell the launcher that the daemon is listening, unless it has been told."""
        nonlocal startup_lines
        if startup_lines is not None:
            _send_report(Started(startup_lines))
            startup_lines = None

    try:
        run_daemon(paths, listen_config, log_line, report_started)
    except GloamingError as error:
        log_line(error.message)
        _send_report(Failed(error.code, error.message))
        return 1
    except Exception as error:
        logger.exception("The daemon failed.")
        _send_report(Failed(ErrorCode.FAULT, f"The daemon failed: {error}. The traceback is in {paths.daemon_log}."))
        return 1
    log_line("The daemon has stopped.")
    return 0


def _send_report(report: Started | Failed) -> None:
    """Write `report` to the launcher as a line of JSON."""
    # The pipe has no reader once the launcher has exited.
    with suppress(OSError):
        os.write(sys.stdout.fileno(), b"\n" + msgspec.json.encode(report) + b"\n")


if __name__ == "__main__":
    gc.set_threshold(GC_THRESHOLD)
    campaign_directory, options_json = sys.argv[1:]
    options = msgspec.json.decode(options_json, type=ListenConfig, dec_hook=lambda _, text: Path(text))
    sys.exit(serve_in_background(CampaignPaths(Path(campaign_directory)), options))
