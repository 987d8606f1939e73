"""The size-limited log of a background daemon."""

import logging
from logging.handlers import RotatingFileHandler
from pathlib import Path

MAX_LOG_BYTES = 2**20


class _ReopeningHandler(RotatingFileHandler):
    """Opens the file for each record, so that the log continues after `git clean` deletes it."""

    def emit(self, record: logging.LogRecord) -> None:
        """Write `record`, and close the file."""
        super().emit(record)
        self.close()


def configure_logging(log_path: Path) -> logging.Logger:
    """Send this process's warnings and errors to `log_path`, and return a logger whose INFO records go there too.

    At MAX_LOG_BYTES the file is renamed with the suffix `.1`, which replaces the previous such file.
    """
    handler = _ReopeningHandler(
        log_path, maxBytes=MAX_LOG_BYTES, backupCount=1, encoding="utf-8", errors="backslashreplace", delay=True
    )
    logging.basicConfig(handlers=[handler], format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    logging.captureWarnings(True)
    logger = logging.getLogger(__name__)
    logger.setLevel(logging.INFO)
    return logger
