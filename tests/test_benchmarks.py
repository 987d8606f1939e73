"""Smoke test of the benchmark runner."""

import subprocess
import sys
from pathlib import Path


def test_cli_section_runs_and_prints_its_rows():
    arguments = [sys.executable, "-m", "benchmarks", "--quick", "cli"]
    result = subprocess.run(
        arguments, cwd=Path(__file__).parents[1], capture_output=True, encoding="utf-8", timeout=300
    )
    assert result.returncode == 0, result.stderr
    rows = [line for line in result.stdout.splitlines() if line.startswith("| A CLI call")]
    assert len(rows) == 3
    assert all("one-command Typer app" in row and row.endswith(("| met |", "| **missed** |")) for row in rows)
