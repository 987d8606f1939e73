"""Size-limited file reads, text decoding with encoding detection, and atomic writes."""

import errno
import os
import stat
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from gloaming.engine import limits
from gloaming.errors import CommandRefusedError, ErrorCode

#: The encodings in which spreadsheets and editors save text. Rarer ones would attract the names in short files.
_ENCODINGS = (
    *("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("mac-roman", "cp850", "koi8-r", "cp874", "cp932", "cp949", "gb18030", "big5"),
    *(f"cp{code_page}" for code_page in range(1250, 1258)),
)
#: A file object would add half to the cost of reading an actor file. Only Windows has a text mode to turn off.
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0)


def read_bytes(path: Path | str, label: str = "") -> bytes:
    """Return the contents of the file at `path`. Error messages name it `label`, or by its path if that is empty.

    Raises:
        CommandRefusedError: If the file cannot be read, or exceeds `limits.FILE_BYTES`.
    """
    try:
        descriptor = os.open(path, _READ_FLAGS)
        try:
            # Reading a regular file by its size avoids allocating a buffer as large as the limit. A pipe has no size.
            if 0 < (size := os.fstat(descriptor).st_size) <= limits.FILE_BYTES:
                return os.read(descriptor, size)
            with open(descriptor, "rb", closefd=False) as file:
                return read_stream(file, label or str(path))
        finally:
            os.close(descriptor)
    except OSError as error:
        raise CommandRefusedError(ErrorCode.FILE, f"{label or path} cannot be read: {error.strerror}.") from None


def read_stream(stream: BinaryIO, label: str) -> bytes:
    """Return the remaining bytes of `stream`, which error messages name `label`.

    Raises:
        CommandRefusedError: If they exceed `limits.FILE_BYTES`.
    """
    data = stream.read(limits.FILE_BYTES + 1)
    if len(data) > limits.FILE_BYTES:
        raise CommandRefusedError(
            ErrorCode.LIMIT, f"{label} is larger than the limit of {limits.FILE_BYTES // 2**20} MB."
        )
    return data


def detect_encoding(data: bytes) -> str | None:
    """Return the name of the encoding of `data`, which is UTF-8 whenever that is valid, or None if it is not text."""
    with suppress(UnicodeDecodeError):
        data.decode()
        return "utf-8"
    import chardet  # Slow to import, and most files are UTF-8.

    # chardet takes carriage returns as evidence of Mac Roman, which would outweigh the letters.
    results = chardet.detect_all(
        data.replace(b"\r", b"\n"),
        ignore_threshold=True,
        max_bytes=len(data),
        include_encodings=_ENCODINGS,
        no_match_encoding=None,
    )
    # A short file scores much the same in several encodings, of which Windows-1252 is by far the most common.
    best = max(results, key=lambda result: result["confidence"] * (1.2 if result["encoding"] == "Windows-1252" else 1))
    return best["encoding"]


def decode_text(data: bytes, label: str, encoding: str | None = None) -> str:
    """Return `data` decoded as `encoding`, or as its detected encoding, without a byte order mark.

    Raises:
        CommandRefusedError: If `data` is not text in that encoding. The message names it `label`.
    """
    if (encoding := encoding or detect_encoding(data)) is None:
        raise CommandRefusedError(ErrorCode.FILE, f"{label} is not text. Save it as UTF-8.")
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise CommandRefusedError(ErrorCode.FILE, f"{label} is not {encoding} text. Save it as UTF-8.") from None


def read_text(path: Path) -> str:
    """Return the text of the file at `path`. Raises the errors of `read_bytes` and `decode_text`."""
    return decode_text(read_bytes(path), str(path))


def reject_link(path: Path) -> None:
    """Raise OSError if `path` is a symbolic link. Git can check one out, with any target."""
    if path.is_symlink():
        raise OSError(errno.ELOOP, "it is a symbolic link, which could lead outside the campaign", str(path))


def write_atomically(
    path: Path, data: bytes | list[bytes], mode: int = 0o666, *, synced: bool = False, temporary_name: str = ""
) -> None:
    """Replace the file at `path` with `data`, whole or in chunks, so that no reader sees a partial file.

    A power failure can leave the file empty unless `synced` is True. Set it for data that the journal cannot recreate.
    The data is first written beside `path` with the permissions `mode`, as `temporary_name` if that is given.

    Raises:
        OSError: If the file cannot be written. Its `filename` is `path`.
    """
    temporary_path = path.with_name(temporary_name or f".{path.name}.tmp")
    try:
        # Opening an existing temporary file would keep its permissions, and follow it if git checked it out as a link.
        temporary_path.unlink(missing_ok=True)
        with open(temporary_path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.writelines([data] if isinstance(data, bytes) else data)
            if synced:
                file.flush()
                os.fsync(file.fileno())
        temporary_path.replace(path)
    except OSError as error:
        with suppress(OSError):
            temporary_path.unlink()
        raise OSError(error.errno, error.strerror, str(path)) from None


def rewrite_user_file(path: Path, data: bytes) -> None:
    """Atomically replace the contents of `path` with `data`, keeping its permissions and any link to an existing file.

    Raises:
        OSError: If the file cannot be written.
    """
    try:
        mode = stat.S_IMODE(path.stat().st_mode)
    except FileNotFoundError:
        write_atomically(path, data)
        return
    target_path = path.resolve() if path.is_symlink() else path
    write_atomically(target_path, data, mode)
    # The umask has applied to the new file.
    target_path.chmod(mode)
