"""The work of `gloam check`: finding and validating settings and actor files, and running `.play` files."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from gloaming.engine.validation_issue import ValidationIssue
from gloaming.errors import GloamingError
from gloaming.scenarios.environment import ScenarioEnvironment
from gloaming.scenarios.parser import ScriptSyntaxError, read_script
from gloaming.scenarios.runner import CheckResult, run_scenarios
from gloaming.storage.file_io import read_bytes
from gloaming.storage.paths import SETTINGS_FILE, CampaignPaths
from gloaming.storage.settings_reader import SettingsFileError
from gloaming.workspace.documents.decoder import find_issue_line
from gloaming.workspace.documents.filenames import rank_file_name
from gloaming.workspace.documents.model import TABLE_FILE
from gloaming.workspace.documents.validation_report import validate_files
from gloaming.workspace.history_check import check_history

#: The base names of files by directory. A Path for each actor file would cost as much as validating the file.
type _Files = dict[Path, list[str]]


class Checker:
    """One run of `gloam check`. Its methods yield a result for each scenario and for each validation issue.

    Attributes:
        valid_file_count: The number of valid settings and actor files so far.
        valid_campaigns: The gloam.toml path of each campaign that had no invalid file.
    """

    def __init__(self, paths: CampaignPaths | None) -> None:
        """`paths` is the current campaign, whose rules apply to any file that is outside every campaign."""
        self.valid_file_count = 0
        self.valid_campaigns: list[str] = []
        self._current_environment = ScenarioEnvironment(paths)
        self._environments = {paths.root if paths else None: self._current_environment}
        self._find_campaign = cache(CampaignPaths.find_campaign)

    def check_current_campaign(self) -> Iterator[CheckResult]:
        """Check the current campaign's settings, its actor files and the scripts in its tests directory."""
        return self._check_campaign(self._current_environment)

    def check_paths(self, paths: list[Path]) -> Iterator[CheckResult]:
        """Check `paths`. Actor files of one directory are checked together, to detect a duplicate name."""
        base_names_by_directory: dict[str, list[str]] = {}
        for path in dict.fromkeys(paths):
            if path.suffix.casefold() == ".json" and not path.is_dir():
                directory, base_name = os.path.split(path)
                base_names_by_directory.setdefault(directory, []).append(base_name)
            else:
                yield from self._check_path(path)
        for directory, base_names in base_names_by_directory.items():
            yield from self._check_documents(self._get_environment(Path(directory)), {Path(directory): base_names})

    def list_unexercised_rules(self) -> dict[str, list[str]]:
        """Return the ids of the rules that no scenario has exercised, by the name of each game that was checked."""
        exercised_ids: dict[str, set[str]] = {}
        games = {}
        for environment in self._environments.values():
            for game, rule_ids in environment.exercised_rule_ids.items():
                games[game.name] = game
                exercised_ids.setdefault(game.name, set()).update(rule_ids)
        return {
            name: [rule_id for rule_id in game.rulebook if rule_id not in exercised_ids[name]]
            for name, game in games.items()
        }

    def list_unexercised_triggers(self) -> dict[str, list[str]]:
        """Return the triggers that no scenario has fired, by the gloam.toml path of each campaign that has triggers."""
        unexercised = {}
        for environment in self._environments.values():
            with suppress(GloamingError):
                if environment.exercised_rule_ids and (names := environment.settings.trigger_order):
                    file = _format_path(environment.require_paths().settings)
                    unexercised[file] = [name for name in names if name not in environment.fired_triggers]
        return unexercised

    def _get_environment(self, directory: Path) -> ScenarioEnvironment:
        """Return the environment of the campaign that contains `directory`, or else of the current campaign."""
        if paths := self._find_campaign(directory):
            return self._environments.setdefault(paths.root, ScenarioEnvironment(paths))
        return self._current_environment

    def _check_campaign(self, environment: ScenarioEnvironment) -> Iterator[CheckResult]:
        """Check the settings, actor files, history and tests directory of the campaign of `environment`."""
        failures = list(self._check_settings(environment))
        has_settings, paths = not failures, environment.require_paths()
        failures += self._check_documents(environment, None)
        if has_settings:
            issues = check_history(
                paths, environment.game, environment.settings_or_defaults, environment.validation_report
            )
            failures += (_build_result(paths, name, issue) for name, issue in issues)
        if not failures:
            self.valid_campaigns.append(_format_path(paths.settings))
        yield from failures
        for path in _join_paths(_filter_files(_list_files(paths.tests), ".play")):
            yield from _check_script(environment, Path(_format_path(path)))

    def _check_path(self, path: Path) -> Iterator[CheckResult]:
        """Check `path`, which is a campaign, a gloam.toml, another directory or a script."""
        environment = self._get_environment(path if path.is_dir() else path.parent)
        if environment.paths and path.resolve() == environment.paths.root:
            yield from self._check_campaign(environment)
        elif environment.paths and path.resolve() == environment.paths.settings.resolve():
            yield from self._check_settings(environment)
        elif path.is_dir():
            yield from self._check_directory(environment, path)
        else:
            yield from _check_script(environment, path)

    def _check_directory(self, environment: ScenarioEnvironment, directory: Path) -> Iterator[CheckResult]:
        """Check the campaigns and scripts under `directory` or, if it has neither, its actor files."""
        files = _list_files(directory)
        roots = sorted(parent for parent, base_names in files.items() if SETTINGS_FILE in base_names)
        script_paths = [
            path for path in _join_paths(_filter_files(files, ".play")) if not any(map(path.is_relative_to, roots))
        ]
        for root in roots:
            yield from self._check_campaign(self._get_environment(root))
        for path in script_paths:
            yield from _check_script(environment, path)
        if roots or script_paths:
            return
        if document_files := _filter_files(files, ".json"):
            yield from self._check_documents(environment, document_files)
        else:
            yield CheckResult(str(directory), "", 0, "There is no .play file or actor file here.")

    def _check_settings(self, environment: ScenarioEnvironment) -> Iterator[CheckResult]:
        """Validate the gloam.toml of `environment`."""
        file = _format_path(environment.require_paths().settings)
        try:
            environment.verify_settings()
            self.valid_file_count += 1
        except SettingsFileError as error:
            yield CheckResult(file, "", error.line, error.reason)
        except GloamingError as error:
            yield CheckResult(file, "", 0, error.message)

    def _check_documents(self, environment: ScenarioEnvironment, files: _Files | None) -> Iterator[CheckResult]:
        """Validate the actor `files`, or the campaign's own if that is None."""
        try:
            game = environment.game
        except GloamingError as error:
            # For a whole campaign, the check of the settings reports this error.
            if files:
                reason = error.message if environment.paths else f"Actor files are checked beside a {SETTINGS_FILE}."
                yield CheckResult(str(_join_paths(files)[0]), "", 0, reason)
            return
        environment.exercised_rule_ids.setdefault(game, set())
        paths = environment.require_paths()
        if files is None:
            report = environment.validation_report
        else:
            # The table file defines the GM's own conditions, so it is read first even if it was not requested.
            names = _sort_documents(files)
            context_names = [str(paths.table)] if paths.table.exists() and str(paths.table) not in names else []
            report = validate_files(paths, game, environment.settings_or_defaults, context_names + names)
            for name in context_names:
                report.documents.pop(name, None)
                report.issues.pop(name, None)
        self.valid_file_count += len(report.documents)
        for name, issues in report.issues.items():
            yield from (_build_result(paths, name, issue) for issue in issues)


def _build_result(paths: CampaignPaths, file_name: str, issue: ValidationIssue) -> CheckResult:
    """Return the failure for `issue` in the file `file_name` of the campaign at `paths`."""
    path, line = paths.root / file_name, issue.line
    with suppress(GloamingError):
        line = line or find_issue_line(read_bytes(path), issue)
    return CheckResult(_format_path(path), "", line, str(issue))


def _check_script(environment: ScenarioEnvironment, path: Path) -> Iterator[CheckResult]:
    """Run the scenarios of the file at `path`. A file that cannot be read or parsed yields one failure."""
    try:
        yield from run_scenarios(read_script(path), environment)
    except ScriptSyntaxError as error:
        yield CheckResult(str(path), "", error.line.number, error.reason)
    except GloamingError as error:
        yield CheckResult(str(path), "", 0, error.message.replace(str(path), "This file", 1))


def _list_files(directory: Path) -> _Files:
    """Return the files and directories under `directory`, without hidden ones."""
    files = {}
    for parent, directory_names, base_names in directory.walk():
        directory_names[:] = [name for name in directory_names if not name.startswith(".")]
        files[parent] = [name for name in base_names if not name.startswith(".")] + directory_names
    return files


def _filter_files(files: _Files, suffix: str) -> _Files:
    """Return those of `files` whose lower-case name ends in `suffix`. Every directory in the result has one."""
    return {
        directory: matches
        for directory, base_names in files.items()
        if (matches := [name for name in base_names if name.lower().endswith(suffix)])
    }


def _join_paths(files: _Files) -> list[Path]:
    """Return the sorted paths of `files`."""
    return sorted(directory / name for directory, base_names in files.items() for name in base_names)


def _sort_documents(files: _Files) -> list[str]:
    """Return the absolute paths of `files` in the order in which they are read, which starts with any table file."""
    ranks: dict[str, tuple[bool, tuple[bool, str]]] = {}
    for directory, base_names in files.items():
        prefix = f"{directory.resolve()}{os.sep}"
        ranks |= {prefix + name: (name != TABLE_FILE, rank_file_name(name)) for name in base_names}
    return sorted(ranks, key=ranks.__getitem__)


def _format_path(path: Path) -> str:
    """Return `path` relative to the working directory if it is inside it."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
