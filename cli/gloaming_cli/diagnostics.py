"""The checks of `gloam doctor`, from a campaign's directory to the actors in Foundry, and the fix for each failure."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from gloaming.client.daemon_connection import DaemonUnreachableError
from gloaming.client.daemon_status import fetch_daemon_status
from gloaming.engine.limits import LEASE_SECONDS
from gloaming.engine.values import format_count, format_list
from gloaming.errors import GloamingError
from gloaming.protocol.foundry_messages import SyncStatus
from gloaming.scenarios.environment import ScenarioEnvironment
from gloaming.scenarios.runner import CheckResult
from gloaming.storage.journal.journal import Journal
from gloaming.storage.journal.schema import JOURNAL_FORMAT
from gloaming.storage.journal.sqlite_files import open_database, read_format_version
from gloaming.storage.locks import poll_lock_owner
from gloaming.storage.paths import SETTINGS_FILE
from gloaming.storage.settings_reader import SettingsFileError
from gloaming.storage.tokens import TokenStore
from gloaming.workspace.history_check import check_history
from gloaming_cli.campaign_lookup import require_campaign
from gloaming_cli.foundry_directory import find_user_data_path
from gloaming_cli.foundry_packages import MODULE, SYSTEM, Package
from gloaming_cli.output.ci_reports import format_failure
from gloaming_cli.package_installer import list_stale_files, read_installed_version

#: A `note` is informational. A check is `unknown` when one that it depends on is `broken`.
type FindingState = Literal["ok", "note", "broken", "unknown"]

_INSTALL_ADVICE = "Run `gloam module install`, restart Foundry, and reload its tabs."
_RESTART_ADVICE = "Run `gloam stop`, and then `gloam start`."
_UPLOAD_ADVICE = "For a hosted game, upload what `gloam module zip` writes."


class Finding(Struct):
    """The result of one check: its `state`, a description in `text`, the user's next step in `fix`, and `details`."""

    state: FindingState
    text: str
    fix: str = ""
    details: list[str] = []


_SKIPPED = Finding("unknown", "Not checked, since a link above is broken.")


class Diagnosis:
    """One run of the checks. Later checks use the campaign and the sync status that earlier ones found."""

    def __init__(self, user_data_path: Path | None) -> None:
        """`user_data_path` is Foundry's User Data Path, or None to search the default locations."""
        self._user_data_path = user_data_path
        self._environment = ScenarioEnvironment(None)
        self._sync_status: SyncStatus | None = None

    def run_checks(self) -> Iterator[tuple[str, Finding]]:
        """Run every check in dependency order, and yield its name and finding."""
        yield "campaign", _run_check(self._check_campaign)
        yield "settings", self._run_campaign_check(self._check_settings)
        yield "files", self._run_campaign_check(self._check_files)
        yield "journal", self._run_campaign_check(self._check_journal)
        yield "history", self._run_campaign_check(self._check_history)
        yield "daemon", self._run_campaign_check(self._check_daemon)
        yield "module", _run_check(self._check_module)
        yield "system", self._check_system()
        yield "pairing", self._run_campaign_check(self._check_pairing)
        yield "lease", self._check_lease()
        yield "actors", self._check_actors()

    def _run_campaign_check(self, check: Callable[[], Finding]) -> Finding:
        """Run `check`, or skip it if no campaign was found."""
        return _run_check(check) if self._environment.paths else _SKIPPED

    def _check_campaign(self) -> Finding:
        """Check that there is a campaign and that its game is installed."""
        paths = require_campaign()
        environment = ScenarioEnvironment(paths)
        finding = Finding("ok", f"{environment.game.title}, in {paths.root}.")
        self._environment = environment
        return finding

    def _check_settings(self) -> Finding:
        """Check that gloam.toml is valid."""
        try:
            self._environment.verify_settings()
        except SettingsFileError as error:
            text = format_failure(CheckResult(SETTINGS_FILE, "", error.line, error.reason))
            return Finding("broken", text, "Fix that. Until then, the last valid settings apply.")
        return Finding("ok", f"{SETTINGS_FILE} is valid.")

    def _check_files(self) -> Finding:
        """Check that the actor files and the table file are valid."""
        report = self._environment.validation_report
        if not report.issues:
            return Finding("ok", f"{format_count(len(report.documents), 'valid file')}.")
        details = [
            format_failure(CheckResult(name, "", issue.line, str(issue)))
            for name, issues in report.issues.items()
            for issue in issues
        ]
        fix = "Fix each, or delete it to have it written again from the journal."
        return Finding("broken", f"{format_count(len(report.issues), 'invalid file')}.", fix, details)

    def _check_journal(self) -> Finding:
        """Check the integrity of the journal."""
        path = self._environment.require_paths().journal
        if not path.exists():
            return Finding("note", "There is none.", "The next command builds one from history/ and the files.")
        # Opening a Journal would migrate the file, which a daemon of the earlier version may be using.
        if _has_earlier_format(path):
            return Finding("note", "An earlier version of Gloaming wrote it.", "The next command converts it.")
        fix = "Run `gloam restore`, which recovers the campaign from its backups and its files."
        try:
            with closing(Journal(path, self._environment.game)) as journal:
                problems = journal.check_integrity()
        except GloamingError as error:
            return Finding("broken", error.message, fix)
        if problems:
            return Finding("broken", f"{path} is damaged.", fix, problems)
        return Finding("ok", f"{format_count(journal.latest_number, 'entry', 'entries')}, and no damage found.")

    def _check_history(self) -> Finding:
        """Check that history/ is whole, needs no merge, and agrees with the files."""
        environment = self._environment
        issues = check_history(
            environment.require_paths(),
            environment.game,
            environment.settings_or_defaults,
            environment.validation_report,
        )
        if details := [format_failure(CheckResult(name, "", issue.line, str(issue))) for name, issue in issues]:
            return Finding("broken", f"{format_count(len(details), 'problem')}.", "Do as each one says.", details)
        return Finding("ok", "history/ agrees with the files.")

    def _check_daemon(self) -> Finding:
        """Check that a daemon responds, and store its sync status for the later checks."""
        paths = self._environment.require_paths()
        if (address := next(poll_lock_owner(paths))) is None:
            return Finding("broken", "It is not running.", "Run `gloam start` in this campaign.")
        if _has_earlier_format(paths.journal):
            return Finding("broken", f"Process {address.pid} runs an earlier version of Gloaming.", _RESTART_ADVICE)
        try:
            status = fetch_daemon_status(paths, address)
        except GloamingError as error:
            return Finding("broken", error.message, _RESTART_ADVICE)
        except DaemonUnreachableError:
            text = f"Process {address.pid} holds the campaign, and does not answer at {address.url}."
            return Finding("broken", text, "End that process, and run `gloam start`.")
        self._sync_status = status.sync_status
        text = f"Process {address.pid} answers at {address.url}."
        return Finding("note" if status.warnings else "ok", text, "", status.warnings)

    def _check_module(self) -> Finding:
        """Check the version of the Foundry module."""
        return self._check_package(MODULE, self._sync_status.versions if self._sync_status else ())

    def _check_system(self) -> Finding:
        """Check the game system. It is broken only if a paired tab shows that the world runs it."""
        status = self._sync_status
        if status and status.system == SYSTEM.id:
            return self._check_package(SYSTEM, status.system_versions)
        if status and status.tabs:
            return Finding("ok", f"The world runs {status.system or 'another system'}, so it needs only the module.")
        finding = _run_check(lambda: self._check_package(SYSTEM, ()))
        if finding.state != "broken":
            return finding
        return replace(finding, state="note", text=f"{finding.text} A world that runs another system does not need it.")

    def _check_package(self, package: Package, running_versions: tuple[str, ...]) -> Finding:
        """Check the `running_versions` of `package` in the paired tabs or, with none, its copy on this machine."""
        expected_version = package.get_version()
        if running_versions:
            if not (other_versions := set(running_versions) - {expected_version}):
                return Finding("ok", f"Foundry runs version {expected_version}.")
            version_list = format_list(sorted(version or "unknown" for version in other_versions))
            text = f"Foundry runs version {version_list}, and this is {expected_version}."
            return Finding("broken", text, f"{_INSTALL_ADVICE} {_UPLOAD_ADVICE}")
        if (root := find_user_data_path(self._user_data_path)) is None:
            fix = f"If it is here, name its directory with --data. {_UPLOAD_ADVICE}"
            return Finding("note", "Foundry was not found on this machine.", fix)
        directory = root / package.install_path
        if (version := read_installed_version(package, directory)) is None:
            return Finding("broken", f"It is not installed in {directory}.", _INSTALL_ADVICE)
        if version != expected_version:
            text = f"{directory} has version {version}, and this is {expected_version}."
            return Finding("broken", text, _INSTALL_ADVICE)
        if stale_paths := list_stale_files(package, directory):
            text = f"{directory} has {format_count(len(stale_paths), 'file')} missing or changed."
            return Finding("broken", text, _INSTALL_ADVICE, stale_paths)
        return Finding("ok", f"Version {expected_version} is in {directory}.")

    def _check_pairing(self) -> Finding:
        """Check that Foundry has a token, and that a world has used it."""
        fix = "In Foundry, as the GM, open Configure Settings, Gloaming, Pair, and paste the string from `gloam pair`."
        grants = TokenStore(self._environment.require_paths()).list_grants()
        if not any(grant.role == "foundry" for grant in grants):
            return Finding("broken", "Foundry has no token for this campaign.", fix)
        if (status := self._sync_status) is None:
            return Finding("unknown", "A token exists. Only the daemon knows whether a world has used it.")
        if not status.world:
            return Finding("broken", "A token exists, and no world has used it.", fix)
        return Finding("ok", f"Paired with the world {status.world} at {status.origin}.")

    def _check_lease(self) -> Finding:
        """Check that a paired tab holds the lease and acknowledges each sync."""
        if not ((status := self._sync_status) and status.world):
            return _SKIPPED
        progress = status.progress
        wake_advice = "Bring that tab to the front, or reload it."
        if progress and progress.stalled_user and not status.tabs:
            text = f"{progress.stalled_user}'s tab stopped responding and lost the lease, so nothing reaches Foundry."
            return Finding("broken", text, wake_advice)
        if not status.tabs:
            fix = (
                f"Open {status.origin} as the GM, in the browser that was paired, and let it reach devices on "
                "this machine if it asks. If the daemon's port has changed since, pair again."
            )
            return Finding("broken", "No paired tab is connected, so nothing reaches Foundry.", fix)
        holder, *standby_tabs = status.tabs
        if progress and progress.is_waiting:
            text = (
                f"{holder}'s tab is not responding. It has acknowledged entry {progress.acknowledged_entry}, "
                f"and the latest is {progress.latest_entry}."
            )
            return Finding("broken", text, f"{wake_advice} It loses the lease after {LEASE_SECONDS} seconds.")
        standby = f", with {format_count(len(standby_tabs), 'more tab')} ready to take over" if standby_tabs else ""
        return Finding("ok", f"{holder}'s tab writes to Foundry{standby}.")

    def _check_actors(self) -> Finding:
        """Check that Foundry's actors have the values that were sent, and that no conflict awaits the GM."""
        if not ((status := self._sync_status) and status.tabs) or (status.progress and status.progress.is_waiting):
            return _SKIPPED
        prompt_lines = [line for prompt in status.questions for line in (prompt.text, *prompt.details)]
        if status.problems:
            fix = f"Check the paths under [mirror] in {SETTINGS_FILE}, and any module that changes the same values."
            return Finding("broken", f"{len(status.problems)} out of sync.", fix, [*status.problems, *prompt_lines])
        if prompt_lines:
            fix = "Answer in Gloaming's panel in Foundry."
            return Finding("broken", "Syncing waits for the GM.", fix, prompt_lines)
        return Finding("ok", "Foundry holds all that it was sent.")


def _has_earlier_format(journal_path: Path) -> bool:
    """Return True if the file `journal_path` is readable, and its format is below JOURNAL_FORMAT."""
    with suppress(sqlite3.Error, OSError), closing(open_database(journal_path)) as connection:
        return read_format_version(connection) < JOURNAL_FORMAT
    return False


def _run_check(check: Callable[[], Finding]) -> Finding:
    """Return the finding of `check`. An error becomes a finding too, so that the later checks still run."""
    try:
        return check()
    except GloamingError as error:
        return Finding("broken", error.message)
    except OSError as error:
        return Finding("broken", f"{error.filename or 'A file'} cannot be used: {error.strerror}.")
