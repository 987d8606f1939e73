"""The results of `gloam check` as a JUnit file and as GitHub annotations. Users' text is escaped in both."""

import os
import re
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from gloaming.scenarios.runner import CheckResult
from gloaming_cli.output.terminal import escape_controls


def format_failure(result: CheckResult) -> str:
    """Return `result` as `FILE:LINE: TITLE: FAILURE`, without the parts that are empty."""
    location = ":".join(map(str, filter(None, (result.file, result.line))))
    return ": ".join(filter(None, (location, result.title, result.failure)))


def write_junit(path: Path, results: Sequence[CheckResult]) -> None:
    """Write `results` to `path` as JUnit XML, with one test suite for each file."""
    from junitparser import Failure, JUnitXml, TestCase, TestSuite

    report = JUnitXml("gloam check")
    for file, file_results in groupby(results, lambda result: result.file):
        suite, cases = TestSuite(_escape_for_xml(file)), []
        for result in file_results:
            cases.append(TestCase(_escape_for_xml(result.title or file), _escape_for_xml(file)))
            if result.failure:
                failure = Failure(_escape_for_xml(result.failure))
                failure.text = _escape_for_xml(format_failure(result))
                cases[-1].result = [failure]
        suite.add_testcases(cases)
        report.add_testsuite(suite)
    report.update_statistics()  # type: ignore[no-untyped-call]
    path.parent.mkdir(parents=True, exist_ok=True)
    report.write(str(path))


def format_annotation(result: CheckResult) -> str:
    """Return the GitHub workflow command that annotates `result`, whose path must be relative to the repository."""
    file, workspace = Path(result.file).resolve(), Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve()
    path = file.relative_to(workspace) if file.is_relative_to(workspace) else Path(result.file)
    properties = {"file": path.as_posix(), "line": str(result.line or 1), "title": result.title}
    fields = ",".join(f"{key}={_encode_characters(value, '%\r\n:,')}" for key, value in properties.items() if value)
    return f"::error {fields}::{_encode_characters(result.failure, '%\r\n')}".replace("##[", "## [")


def escape_workflow_commands(line: str) -> str:
    """Return `line` without a leading `::word` or any `##[word]`, which the GitHub Actions runner would execute."""
    return re.sub(r"^(\s*):(?=:)", r"\1\\:", line).replace("##[", "## [")


def _encode_characters(text: str, special_characters: str) -> str:
    """Return `text` with each of `special_characters` percent-encoded."""
    return "".join(f"%{ord(character):02X}" if character in special_characters else character for character in text)


def _escape_for_xml(text: str) -> str:
    """Return `text` without control characters and lone surrogates, which XML cannot represent."""
    return re.sub("[\ud800-\udfff\ufffe\uffff]", "\ufffd", escape_controls(text))
