"""The options that `gloam serve` and `gloam start` share."""

from pathlib import Path
from typing import Annotated

import typer

from gloaming.server.listen_config import DEFAULT_PORT
from gloaming.storage.ports import MAX_PORT

PortOption = Annotated[
    int | None,
    typer.Option(
        min=0,
        max=MAX_PORT,
        help=f"The campaign remembers it. 0 picks a free one. A new campaign takes {DEFAULT_PORT} if that is free.",
    ),
]
HostOption = Annotated[str, typer.Option(help="Also serve other devices at this name or address. Needs --cert.")]
CertificateOption = Annotated[Path | None, typer.Option(help="The TLS certificate for --host, as PEM.")]
KeyOption = Annotated[Path | None, typer.Option(help="Its private key, if that is in another file.")]
