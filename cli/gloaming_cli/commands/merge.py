"""`gloam merge`."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from gloaming.engine.values import format_count, format_list
from gloaming.storage.locks import is_campaign_locked
from gloaming_cli.campaign_lookup import open_client
from gloaming_cli.commands.backup import describe_backup
from gloaming_cli.exclusive_access import pause_daemon
from gloaming_cli.framework.local_command import declare_command
from gloaming_cli.framework.options import DryRunOption, JsonOption
from gloaming_cli.output.terminal import print_json, write_line

if TYPE_CHECKING:
    from gloaming.workspace.merging.merge import MergeOutcome

app = typer.Typer(add_completion=False)


@declare_command(app, "merge", "History", "merge --dry-run")
def merge_histories(
    skipped_numbers: Annotated[
        list[int] | None, typer.Option("--skip", metavar="N", help="Leave out this entry. Give it once for each.")
    ] = None,
    keep: Annotated[
        Literal["local", "pulled"] | None,
        typer.Option(help="Of two histories with nothing in common, the one to keep."),
    ] = None,
    dry_run: DryRunOption = False,
    as_json: JsonOption = False,
) -> None:
    """After a pull, replay this clone's entries on top of the pulled ones, with their recorded dice.

    It takes a backup first, and rewrites the generated files that have git's conflict markers or are out of date.
    """
    from gloaming.workspace.merging.merge import apply_merge, compute_merge

    with open_client() as client:
        # Any query creates or upgrades the journal, and fast-forwards it.
        client.send_command({"type": "get", "who": "table", "field": "day"})
    paths = client.paths
    # A merge that would be refused does not interrupt a daemon.
    if dry_run or is_campaign_locked(paths):
        outcome = compute_merge(paths, skipped_numbers or (), keep)
    saved_copies: dict[str, object] = {}
    lines = []
    if not dry_run:
        with pause_daemon(paths):
            outcome = compute_merge(paths, skipped_numbers or (), keep)
            report = apply_merge(paths, outcome)
        for warning in report.warnings:
            write_line(warning, err=True)
        saved_copies = {"replaced": describe_backup(report.backup), "as_found": str(report.archive_directory)}
        lines.append(f"The journal and the files from before the merge are kept in {report.backup.path.parent}")
    if as_json:
        results = {"entries": outcome.entries, "rewritten": outcome.conflicted_files, "dry_run": dry_run}
        print_json(results | {"discarded": outcome.discarded_segments} | saved_copies)
    else:
        for line in (*_describe_outcome(outcome, dry_run=dry_run), *lines):
            write_line(line)


def _describe_outcome(outcome: MergeOutcome, *, dry_run: bool) -> list[str]:
    """Return the lines that list each new number and each changed result of `outcome`."""
    count = format_count(sum(entry.number is not None for entry in outcome.entries), "entry", "entries")
    lines = [f"{'Would replay' if dry_run else 'Replayed'} {count} on top of the pulled history."]
    if not outcome.entries:
        lines = [] if outcome.discarded_segments else ["There is no entry to replay."]
    for entry in outcome.entries:
        prefix = "" if entry.is_local else "The pulled "
        destination = "is skipped" if entry.number is None else f"is now [{entry.number}]"
        lines.append(f"{prefix}[{entry.previous_number}] {destination}: {entry.previous_summary}")
        if entry.summary:
            lines.append(f"    now: {entry.summary}")
    if outcome.discarded_segments:
        files = format_count(len(outcome.discarded_segments), "file")
        lines.append(f"{'Would move' if dry_run else 'Moved'} {files} of the discarded history out of history/.")
    if outcome.conflicted_files:
        names = format_list(outcome.conflicted_files, max_count=10)
        lines.append(f"{'Would rewrite' if dry_run else 'Rewrote'} {names}, which git could not merge.")
    return lines
