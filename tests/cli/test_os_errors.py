"""Operating system errors around a command: paths, output streams and SIGINT."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from tests.support.processes import GLOAM


def run_sunset(hexenstein_cli, output):
    """Run `gloam sunset` with its standard output redirected to `output`, and return the `CompletedProcess`."""
    return subprocess.run(
        [GLOAM, "sunset"],
        cwd=hexenstein_cli.root,
        env=hexenstein_cli.env,
        stdout=output,
        stderr=subprocess.PIPE,
        text=True,
    )


def test_closed_pipe_exits_silently_and_the_command_is_committed(hexenstein_cli):
    read_fd, write_fd = os.pipe()
    os.close(read_fd)
    with os.fdopen(write_fd, "wb") as pipe:
        result = run_sunset(hexenstein_cli, pipe)
    assert (result.returncode, result.stderr, hexenstein_cli("get table phase")) == (141, "", "night")


def test_output_that_cannot_be_written_does_not_claim_that_nothing_changed(hexenstein_cli):
    with Path(os.devnull).open("rb") as unwritable:
        result = run_sunset(hexenstein_cli, unwritable)
    assert result.stderr.endswith("`gloam log` shows whether the command happened.\n")
    assert hexenstein_cli("get table phase") == "night"


def test_sigint_prints_one_line_and_exits_with_130(hexenstein_cli):
    os.mkfifo(hexenstein_cli.root / "slow.play")
    process = hexenstein_cli.start_line("run slow.play")
    with (hexenstein_cli.root / "slow.play").open("wb"):
        process.send_signal(signal.SIGINT)
        output = process.communicate()[0]
    assert (process.returncode, output.count("\n")) == (130, 1)
    assert output.startswith("Interrupted.")


def test_tilde_and_glob_are_expanded_without_a_shell(gloam):
    gloam("init pairs ~/gorge")
    for name in ("Kit", "Odile"):
        Path(gloam.env["HOME"], f"{name}.csv").write_text(f"name\n{name}\n", encoding="utf-8")
    assert "2 new" in gloam("-C ~/gorge import ~/*.csv")
    assert "*.json cannot be read" in gloam.run_failing("-C ~/gorge import *.json")
    assert list(gloam.root.iterdir()) == []


def test_export_does_not_overwrite_a_hard_link_to_a_campaign_file(hexenstein_cli):
    (hexenstein_cli.root / "same.json").hardlink_to(hexenstein_cli.root / "table.json")
    assert "is the campaign's own" in hexenstein_cli.run_failing("export same.json")


def test_export_does_not_overwrite_another_campaign(hexenstein_cli):
    hexenstein_cli("init lens ../abbey")
    expected_bytes = (hexenstein_cli.root.parent / "abbey/table.json").read_bytes()
    assert "is another campaign" in hexenstein_cli.run_failing("export ../abbey")
    assert (hexenstein_cli.root.parent / "abbey/table.json").read_bytes() == expected_bytes


@pytest.mark.parametrize(
    ("line", "exit_code", "expected_text"),
    [
        ("deom", 2, "Did you mean demo?"),
        ("spend ana 1 void", 1, "gloam init GAME"),
        ("init", 2, "See `gloam init --help`."),
        ("init thrones lens", 2, 'gloam init lens "thrones"'),
        ("init lens notes.txt/abbey", 1, "Check the path"),
        ("status -C thrones", 2, "-C DIR goes before the verb"),
        ("-C ~nobody-here status", 1, "There is no directory"),
        ("module instal", 2, "Did you mean install?"),
    ],
)
def test_error_outside_a_campaign_names_the_next_step(gloam, line, exit_code, expected_text):
    (gloam.root / "notes.txt").touch()
    output = gloam.run_failing(line, exit_code)
    assert expected_text in output
    assert "\n" not in output
