"""What a background daemon reports to its launcher, as lines of JSON on its standard output."""

from msgspec import Struct


class Started(Struct, frozen=True, tag=True):
    """The daemon is listening."""

    #: The lines that `gloam serve` would have printed by now.
    output_lines: list[str]


class Failed(Struct, frozen=True, tag=True):
    """The daemon is exiting with an error."""

    code: str
    message: str
