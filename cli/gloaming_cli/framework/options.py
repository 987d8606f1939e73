"""The options that verbs and local commands share."""

from typing import Annotated

import typer

_PANEL = "Everywhere"

DryRunOption = Annotated[
    bool, typer.Option("-n", "--dry-run", help="Say what would happen, and change nothing.", rich_help_panel=_PANEL)
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the answer as JSON.", rich_help_panel=_PANEL)]
NoteOption = Annotated[
    str, typer.Option("-m", "--note", help="A note for the log, which only the GM sees.", rich_help_panel=_PANEL)
]
ForceOption = Annotated[bool, typer.Option("--force", help="Override a rule. The log says so.", rich_help_panel=_PANEL)]
DiceOption = Annotated[
    str, typer.Option("--dice", help="The faces of physical dice, such as 3,1,4.", rich_help_panel=_PANEL)
]
