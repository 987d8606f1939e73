"""Reading the sheets of an Excel or OpenDocument workbook as records."""

import io
import subprocess
import sys
import zipfile
from contextlib import suppress

import msgspec

from gloaming.engine import limits
from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.workspace.transfer import workbook_worker
from gloaming.workspace.transfer.workbook_worker import Sheet

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
#: The first bytes of a ZIP archive and of a compound file.
_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def is_workbook(data: bytes) -> bool:
    """Return True if `data` is in one of the containers that workbooks use."""
    return data.startswith(_SIGNATURES)


def read_workbook(data: bytes, label: str) -> list[Sheet]:
    """Return the worksheets of the workbook `data`, which error messages name `label`.

    calamine allocates the whole rectangle around a sheet's cells, and aborts its process if that fails. So it runs in
    a child process with limited memory.

    Raises:
        CommandRefusedError: If `data` is not a readable workbook, or exceeds a limit.
    """
    with suppress(zipfile.BadZipFile, ValueError, NotImplementedError), zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_UNPACKED_BYTES:
            limit = f"{limits.WORKBOOK_UNPACKED_BYTES // 2**20} MB"
            raise CommandRefusedError(ErrorCode.LIMIT, f"{label} unpacks to more than the limit of {limit}.")
    command = [sys.executable, "-P", "-m", workbook_worker.__name__]
    result = subprocess.run(command, input=data, capture_output=True, check=False)
    if result.returncode == 0:
        return msgspec.json.decode(result.stdout, type=list[Sheet])
    if result.returncode == workbook_worker.UNREADABLE_STATUS:
        reason = result.stdout.decode(errors="replace")[:200].rstrip(".")
        raise CommandRefusedError(
            ErrorCode.FILE, f"{label} is not a readable workbook: {reason}. Save the sheet as CSV, and import that."
        )
    limit = f"{limits.WORKBOOK_CELLS:,} cells or {limits.WORKBOOK_MEMORY_BYTES // 2**20:,} MB of memory"
    raise CommandRefusedError(
        ErrorCode.LIMIT, f"{label} needs more than the limit of {limit}. Delete any cells far outside the list."
    )
