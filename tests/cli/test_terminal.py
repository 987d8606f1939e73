"""Long lines wrap on a terminal, and are not wrapped in a pipe."""

import os
import subprocess
from contextlib import suppress

import pytest

from tests.support.processes import GLOAM

NOTE = "the bells ring out over the mill " * 5


def run_in_terminal(gloam, *arguments, **variables):
    """Run `gloam` with `arguments` and the environment `variables` in an 80-column terminal. Return the lines."""
    master_fd, slave_fd = os.openpty()
    env = gloam.env | {"COLUMNS": "80", "NO_COLOR": "1"} | variables
    with subprocess.Popen(
        [GLOAM, *arguments], cwd=gloam.root, env=env, stdin=subprocess.DEVNULL, stdout=slave_fd, stderr=slave_fd
    ):
        os.close(slave_fd)
        output = b""
        # On Linux, reading a pseudo-terminal raises EIO once its other end has closed.
        with suppress(OSError):
            while chunk := os.read(master_fd, 4096):
                output += chunk
    os.close(master_fd)
    return output.decode().splitlines()


@pytest.mark.parametrize("game", ["carrington", "daggerheart", "hexenstein", "lens", "pairs"])
def test_demo_output_fits_eighty_columns(gloam, game):
    lines = run_in_terminal(gloam, "demo", game, "--no-board")
    assert len(lines) > 30
    assert [line for line in lines if len(line) > 80 and not line.startswith("$ gloam")] == []


def test_the_log_wraps_only_at_a_terminal(hexenstein_cli):
    hexenstein_cli(f"sunset -m '{NOTE}'")
    piped_lines, wrapped_lines = (
        hexenstein_cli("log --limit 1").splitlines(),
        run_in_terminal(hexenstein_cli, "log", "--limit", "1"),
    )
    assert NOTE.strip() in piped_lines[-1]
    assert max(map(len, wrapped_lines)) <= 80
    assert " ".join(wrapped_lines).split() == " ".join(piped_lines).split()


def test_an_example_stays_on_one_line_to_be_copied(hexenstein_cli):
    assert run_in_terminal(hexenstein_cli, "new", "Ana", "Reyes")[-1].startswith(
        "Example: gloam new Cy --aether 4 --void 1 --origin"
    )


@pytest.mark.parametrize("argument", ["status", "--help"])
def test_no_color_turns_styles_off(hexenstein_cli, argument):
    assert "\x1b[" in "".join(run_in_terminal(hexenstein_cli, argument, NO_COLOR=""))
    assert "\x1b" not in "".join(run_in_terminal(hexenstein_cli, argument))


def test_long_status_is_indented_past_the_name_column(gloam):
    gloam("init lens")
    gloam("run -", stdin="new 'Tamburlaine Grey' --body 12 --mind 10 --spirit 14 --luck 8\napply tam grievous-wound")
    gloam.env["COLUMNS"] = "80"
    assert gloam("status").splitlines()[-1].startswith(" " * len("Tamburlaine Grey  ") + "Grievous wound")
