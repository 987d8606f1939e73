"""The format number of gloam.toml, actor files and exports, which stops an older Gloaming from changing newer files."""

from collections.abc import Mapping
from typing import Annotated, Any

from msgspec import Meta

FORMAT = 2

Format = Annotated[int, Meta(ge=1, le=FORMAT, description="The format number of this file. Do not change it.")]


def find_format_violation(data: Mapping[str, Any]) -> str:
    """Return the reason that the `format` of `data` is unsupported, or "".

    Call this before validating any other field, because a newer format may have other fields.
    """
    format_version = data.get("format", FORMAT)
    if type(format_version) is not int or format_version < 1:
        return f"The format is a whole number such as {FORMAT}."
    if format_version > FORMAT:
        return describe_newer_format("this file", format_version, FORMAT)
    return ""


def describe_newer_format(file_label: str, format_version: int, max_format: int) -> str:
    """Return the error message for the file `file_label`, whose `format_version` exceeds `max_format`."""
    formats = f"format {format_version}; this one reads up to {max_format}"
    return f"A newer Gloaming wrote {file_label} ({formats}). Upgrade Gloaming."
