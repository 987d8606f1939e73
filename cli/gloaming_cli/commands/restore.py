"""`gloam restore`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gloaming.campaign.commands.log import format_log_line
from gloaming.engine.values import format_count, format_list
from gloaming.engine.widgets import Grid
from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.storage.backups import BackupStore, open_backup_store
from gloaming.storage.paths import CampaignPaths
from gloaming_cli.campaign_lookup import expand_user_path, get_start_directory, require_campaign
from gloaming_cli.commands.backup import describe_backup
from gloaming_cli.exclusive_access import pause_daemon
from gloaming_cli.framework.local_command import declare_command
from gloaming_cli.framework.options import DryRunOption, JsonOption
from gloaming_cli.output.terminal import print_json, write_line, write_styled_lines
from gloaming_cli.output.widgets import render_widget

if TYPE_CHECKING:
    from gloaming.workspace.restore_plan import RestorePlan

MAX_LISTED_ENTRIES = 50

app = typer.Typer(add_completion=False)


@declare_command(app, "restore", "History", "restore --list")
def restore_campaign(
    backup_reference: Annotated[
        str,
        typer.Argument(
            metavar="WHICH", help="A number from --list, or a backup's file. By default, the newest good one."
        ),
    ] = "",
    list_backups: Annotated[bool, typer.Option("--list", help="List the backups, newest first.")] = False,
    dry_run: DryRunOption = False,
    as_json: JsonOption = False,
) -> None:
    """Go back to a backup, or recover the newest state if the journal is missing or damaged.

    It first saves what it replaces. The actor files, gloam.toml and Foundry follow, and a running daemon pauses.
    """
    from gloaming.workspace import restore
    from gloaming.workspace.restore_plan import plan_restore

    paths, store = _find_restore_target()
    if list_backups:
        _print_backups(store, as_json)
        return
    backup_path = _resolve_backup_path(store, backup_reference) if backup_reference else None
    # A restore that would be refused does not interrupt a daemon.
    plan = plan_restore(paths, store, backup_path)
    entry_number, lines = plan.entry, []
    report: dict[str, object] = {}
    if not dry_run:
        with pause_daemon(paths):
            plan = plan_restore(paths, store, backup_path)
            result = restore.restore_campaign(paths, store, plan)
        entry_number = result.entry
        for warning in result.warnings:
            write_line(warning, err=True)
        if replaced := result.replaced:
            lines.append(f"To go back to entry {replaced.entry}: gloam restore {replaced.path.name}")
        lines.append(f"The files that were here are kept in {result.archive_directory}")
        report = {"replaced": replaced and describe_backup(replaced), "as_found": str(result.archive_directory)}
    if as_json:
        path = plan.backup_path and str(plan.backup_path)
        summary = {"path": path, "entry": entry_number, "dry_run": dry_run, "recovered": plan.is_recovery}
        print_json(summary | {"reverted": plan.reverted_entries} | report)
    else:
        for line in (*_describe_plan(plan, entry_number, dry_run=dry_run), *lines):
            write_line(line)


def _describe_plan(plan: RestorePlan, entry_number: int, *, dry_run: bool) -> list[str]:
    """Return the lines that name the sources of `plan`, which ends at `entry_number`, and the entries it takes back."""
    if plan.is_recovery:
        backup_names = [str(plan.backup_path)] if plan.backup_path else []
        sources = format_list([*backup_names, "history/", "the actor files"])
        return [f"{'Would recover' if dry_run else 'Recovered'} the history up to entry {entry_number} from {sources}"]
    lines = [
        f"{'Would restore' if dry_run else 'Restored'} the history up to entry {entry_number} from {plan.backup_path}"
    ]
    if entries := plan.reverted_entries:
        count = format_count(len(entries), "entry", "entries")
        lines.append(f"This takes back {count}{', the last of which are' * (len(entries) > MAX_LISTED_ENTRIES)}:")
        lines += map(format_log_line, entries[-MAX_LISTED_ENTRIES:])
    return lines


def _find_restore_target() -> tuple[CampaignPaths, BackupStore]:
    """Return the campaign to restore, and its backups. If its files are gone, only its path identifies them."""
    paths = CampaignPaths(get_start_directory().resolve())
    if not (paths.root.is_dir() and (store := open_backup_store(paths)).list_own_backups()):
        store = open_backup_store(paths := require_campaign())
    return paths, store


def _resolve_backup_path(store: BackupStore, reference: str) -> Path:
    """Return the backup that `reference` names by number, path or file name."""
    paths = [backup.path for backup in store.list_backups()]
    paths_by_name = {path.name: path for path in paths} | {str(number): path for number, path in enumerate(paths, 1)}
    for path in (paths_by_name.get(reference), expand_user_path(reference)):
        if path and path.is_file():
            return path.resolve()
    count = format_count(len(paths), "backup")
    raise CommandRefusedError(
        ErrorCode.UNKNOWN, f"There is no backup {reference!r}. `gloam restore --list` shows this campaign's {count}."
    )


def _print_backups(store: BackupStore, as_json: bool) -> None:
    """Print the backups in `store` as a table or, with `as_json`, as JSON."""
    backups = store.list_backups()
    if as_json:
        print_json(list(map(describe_backup, backups)))
        return
    rows = tuple(
        (
            str(number),
            backup.formatted_time,
            backup.reason + ("" if backup.is_own else ", by another clone"),
            str(backup.entry),
        )
        for number, backup in enumerate(backups, 1)
    )
    if rows:
        write_styled_lines(render_widget(Grid(("Backup", "Made", "Why", "Up to entry"), rows)))
    write_line(f"{format_count(len(rows), 'backup')} in {store.directory}")
