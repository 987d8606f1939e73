"""`gloam backup`."""

import typer

from gloaming.storage.backups import Backup, BackupStore
from gloaming_cli.campaign_lookup import open_client
from gloaming_cli.framework.local_command import declare_command
from gloaming_cli.framework.options import DryRunOption, JsonOption
from gloaming_cli.output.terminal import print_json, write_line

app = typer.Typer(add_completion=False)


@declare_command(app, "backup", "History", "backup")
def create_manual_backup(dry_run: DryRunOption = False, as_json: JsonOption = False) -> None:
    """Save a copy of the whole history outside the campaign's directory, and keep it.

    Gloaming also takes backups by itself: daily, at each session's end and when the daemon stops. Those rotate.
    """
    with open_client() as client:
        # Any query applies the pending file edits, so that the backup includes them.
        for warning in client.send_command({"type": "get", "who": "table", "field": "day"}).warnings:
            write_line(warning, err=True)
        store = BackupStore(client.paths.journal)
        backup = None if dry_run else store.create_backup("manual")
        if as_json:
            print_json(describe_backup(backup) if backup else {"path": str(store.directory), "dry_run": True})
        elif backup:
            write_line(f"Saved the history up to entry {backup.entry} as {backup.path}")
        else:
            write_line(f"Would save the history in {store.directory}")


def describe_backup(backup: Backup) -> dict[str, object]:
    """Return the JSON object that `--json` prints for `backup`."""
    return {
        "path": str(backup.path),
        "at": backup.at,
        "reason": backup.reason,
        "entry": backup.entry,
        "own": backup.is_own,
    }
