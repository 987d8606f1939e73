"""`gloam doctor`."""

import typer
from msgspec.structs import asdict

from gloaming.engine.values import format_count
from gloaming_cli.commands.module import DataPathOption
from gloaming_cli.framework.local_command import declare_command
from gloaming_cli.framework.options import JsonOption
from gloaming_cli.output.terminal import print_json, write_line, write_wrapped

MAX_PRINTED_DETAILS = 10

app = typer.Typer(add_completion=False)


@declare_command(app, "doctor", "Set up", "doctor")
def run_diagnostics(data: DataPathOption = None, as_json: JsonOption = False) -> None:
    """Check each link from the campaign to the actors in Foundry, and say what to do about any that is broken."""
    from gloaming_cli.diagnostics import Diagnosis

    findings = dict(Diagnosis(data).run_checks())
    broken_count = sum(finding.state == "broken" for finding in findings.values())
    if as_json:
        links = [{"link": name, **asdict(finding)} for name, finding in findings.items()]
        print_json({"ok": not broken_count, "links": links})
    else:
        for name, finding in findings.items():
            state = finding.state.upper() if finding.state == "broken" else finding.state
            write_wrapped(finding.text, f"{state:<8} {name:<9} ")
            omitted_count = len(finding.details) - MAX_PRINTED_DETAILS
            omission_note = f"And {omitted_count:,} more, which --json lists." if omitted_count > 0 else ""
            for line in filter(None, (*finding.details[:MAX_PRINTED_DETAILS], omission_note, finding.fix)):
                write_wrapped(line, " " * 19)
        write_line(f"{format_count(broken_count, 'link is', 'links are') if broken_count else 'No link is'} broken.")
    raise typer.Exit(1 if broken_count else 0)
