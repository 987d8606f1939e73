"""Compression of stored entries. A bulk command's JSON would otherwise take longer to write than to compute."""

from collections.abc import Iterator
from functools import partial
from io import BytesIO

_CHUNK_BYTES = 2**20
_MIN_COMPRESSED_BYTES = 32 * 2**10
_ZSTANDARD_MAGIC = b"\x28\xb5\x2f\xfd"


def compress_body(json: bytes) -> bytes:
    """Return `json` compressed with Zstandard, or unchanged if it is shorter than _MIN_COMPRESSED_BYTES."""
    if len(json) < _MIN_COMPRESSED_BYTES:
        return json
    from compression.zstd import CompressionParameter, compress

    return compress(json, options={CompressionParameter.compression_level: 1, CompressionParameter.checksum_flag: 1})


def read_body_chunks(body: bytes) -> Iterator[bytes]:
    """Yield the JSON in `body` in chunks of bounded size. For a corrupt `body` they are not that JSON."""
    if not body.startswith(_ZSTANDARD_MAGIC):
        yield body
        return
    from compression.zstd import ZstdError, ZstdFile

    try:
        with ZstdFile(BytesIO(body)) as file:
            yield from iter(partial(file.read, _CHUNK_BYTES), b"")
    except ZstdError, EOFError:
        yield body


def decompress_body(body: bytes) -> bytes:
    """Return the JSON in `body`. A corrupt `body` is returned unchanged, so that decoding it fails."""
    if not body.startswith(_ZSTANDARD_MAGIC):
        return body
    from compression.zstd import ZstdError, decompress

    try:
        return decompress(body)
    except ZstdError:
        return body
