"""`gloam check`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from gloaming.engine.values import format_count
from gloaming.errors import UsageError
from gloaming.scenarios.checker import Checker
from gloaming.scenarios.runner import CheckResult
from gloaming_cli.campaign_lookup import find_nearest_campaign, require_campaign
from gloaming_cli.framework.local_command import declare_command
from gloaming_cli.framework.options import JsonOption
from gloaming_cli.output.ci_reports import escape_workflow_commands, format_annotation, format_failure, write_junit
from gloaming_cli.output.terminal import print_json, write_line

app = typer.Typer(add_completion=False)


@declare_command(app, "check", "Scripts, CI", "check")
def check_files(
    paths: Annotated[
        list[Path] | None, typer.Argument(help=".play files, actor files, or folders of either, or a campaign.")
    ] = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the results as JUnit XML.")] = None,
    unexercised: Annotated[
        bool, typer.Option("--unexercised", help="List the rules and triggers that no scenario met.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Validate the campaign's files and play tests/ in memory, or check only some paths. It changes nothing."""
    # In `--junit tests/*.play`, the first scenario would become the report's path.
    if junit and junit.suffix.casefold() in (".play", ".json", ".toml"):
        raise UsageError(f"--junit would write XML over {junit}. Give it a name of its own: --junit report.xml")
    checker = Checker(find_nearest_campaign() if paths else require_campaign())
    results = list(checker.check_paths(paths) if paths else checker.check_current_campaign())
    failures = [result for result in results if result.failure]
    # A scenario counts once, and so does a file with any number of issues.
    untitled_files = [result.file for result in failures if not result.title]
    failed_count = len(failures) - len(untitled_files) + len(set(untitled_files))
    passed_count, unexercised_rules = len(results) - len(failures), checker.list_unexercised_rules()
    unexercised_triggers = checker.list_unexercised_triggers()
    if junit:
        write_junit(junit, results + [CheckResult(file, "The files are valid") for file in checker.valid_campaigns])
    if as_json:
        totals = {"passed": passed_count, "failed": failed_count, "valid_files": checker.valid_file_count}
        trigger_report = {"unexercised_triggers": unexercised_triggers} if unexercised_triggers else {}
        print_json(totals | {"results": results, "unexercised": unexercised_rules} | trigger_report)
    else:
        for failure in failures:
            _print_failure(failure)
        for game_name, rule_ids in unexercised_rules.items() if unexercised else ():
            if rule_ids:
                write_line(f"No scenario exercised these rules of {game_name}: {', '.join(rule_ids)}")
            else:
                write_line(f"Every rule of {game_name} was exercised.")
        for file, names in unexercised_triggers.items() if unexercised else ():
            if names:
                write_line(f"No scenario fired these triggers of {file}: {', '.join(names)}")
            else:
                write_line(f"Every trigger of {file} was fired.")
        if checker.valid_file_count:
            write_line(format_count(checker.valid_file_count, "valid file"))
        write_line(f"{passed_count} passed, {failed_count} failed")
    raise typer.Exit(1 if failures else 0)


def _print_failure(result: CheckResult) -> None:
    """Print the failed `result`, and in GitHub Actions also its annotation."""
    if os.environ.get("GITHUB_ACTIONS") == "true":
        write_line(escape_workflow_commands(format_failure(result)))
        write_line(format_annotation(result))
    else:
        write_line(format_failure(result))
