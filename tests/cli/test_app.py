"""The installed `gloam` command: output, errors, campaign lookup, help and completion."""

import json
import shutil
import subprocess

import pytest

from tests.support.processes import GLOAM

COMMAND_LINES = [
    "spend ana 2 void",
    "sunset -m 'the bells'",
    "combat bo on",
    "rest party long -n",
    "rest party long",
    "apply party hexed --custom",
    "clear party --all",
    "clear party --all",
    "undo",
    "redo",
    "spend bo 2 void",
    "house long_rest 10m",
    "status",
    "show ana",
    "log",
]


def test_command_sequence_has_the_same_output_with_and_without_a_daemon(hexenstein_cli):
    campaign_option = f"-C {hexenstein_cli.root.parent / 'served'}"
    shutil.copytree(hexenstein_cli.root, hexenstein_cli.root.parent / "served")
    daemonless_results = [hexenstein_cli.run_line(f"{campaign_option} {line}") for line in COMMAND_LINES]
    hexenstein_cli.start_daemon()
    for line, expected in zip(COMMAND_LINES, daemonless_results, strict=True):
        result = hexenstein_cli.run_line(line)
        assert (result.returncode, result.stdout, result.stderr) == (
            expected.returncode,
            expected.stdout,
            expected.stderr,
        )
    assert "Void 0→2 (Gloom)" in daemonless_results[4].stdout
    assert daemonless_results[7].stdout == "Nothing to do.\n"
    assert 'long_rest = "10m"' in (hexenstein_cli.root / "gloam.toml").read_text()


@pytest.mark.parametrize(
    ("line", "exit_code", "expected_text"),
    [
        ("spend bo 2 void", 1, "Bo has 1 Void and needs 2. Void returns on the first Long Rest after a sunrise"),
        ("spend anna 1 void", 1, "Did you mean Ana?"),
        ("spend ana -1 void", 1, "at least 1"),
        ("spend ana 1 void --dice 3", 1, "This rolls no dice"),
        ("spend ana one void", 2, "AMOUNT is a whole number"),
        ("spend ana 1 void --dryrun", 2, "--dry-run"),
        ("spend ana 1 void --dice 1 2 3", 2, "with commas between them"),
        ("rest", 2, "WHO is missing"),
        ("rest ana medium", 2, "short or long"),
        ("spned ana", 2, "Did you mean spend?"),
        ("compel ana", 2, "Hexenstein has no verb called 'compel'"),
        ("ana spend 1 void", 2, "A command starts with its verb"),
        ("-n sunset", 2, "-n goes after the verb"),
        ("Spend bo 2 void", 1, "Bo has 1 Void"),
        ("import cast.csv --dryrun", 2, "--dry-run"),
        ("-C nowhere spend ana 1 void", 1, "There is no directory"),
    ],
)
def test_invalid_input_prints_one_line_and_changes_nothing(hexenstein_cli, line, exit_code, expected_text):
    output = hexenstein_cli.run_failing(line, exit_code)
    assert expected_text in output
    assert "\n" not in output
    assert json.loads(hexenstein_cli("log --json"))["value"][-1]["number"] == 1


def test_json_output_covers_results_and_errors(hexenstein_cli):
    response = json.loads(hexenstein_cli("spend ana 1 void --json"))
    assert response["entry"] == 2
    assert {"field": "void", "before": 2, "after": 1}.items() <= response["events"][-1].items()
    assert json.loads(hexenstein_cli.run_line("spend ana 9 void --json").stdout)["rule"] == "overspending"


def test_campaign_is_found_from_a_subdirectory_and_by_environment_variable(hexenstein_cli):
    root, hexenstein_cli.root = hexenstein_cli.root, hexenstein_cli.root / "notes" / "deep"
    hexenstein_cli.root.mkdir(parents=True)
    assert hexenstein_cli("get party void") == "2\n1"
    hexenstein_cli.root = root.parent
    assert "gloam init" in hexenstein_cli.run_failing("status")
    hexenstein_cli.env["GLOAM_CAMPAIGN"] = str(root)
    assert hexenstein_cli("who all") == "Ana\nBo"


def test_markup_and_control_codes_in_user_text_are_printed_literally(hexenstein_cli):
    hexenstein_cli("new '[bold]Cy[/]' -m '\x1b[2Jnote'")
    assert "[bold]Cy[/]" in hexenstein_cli("status")
    assert r"\x1b[2Jnote" in hexenstein_cli("log")


def test_status_fits_eighty_columns(hexenstein_cli):
    hexenstein_cli("run -", stdin="new 'Zoë Müller' --aether 12\nhit bo 2\nsunset\nrest party --start")
    hexenstein_cli.env["COLUMNS"] = "80"
    status = hexenstein_cli("status")
    assert max(map(len, status.splitlines())) <= 80
    assert "Dies in 1m" in status


def test_help_lists_this_games_verbs_with_examples(hexenstein_cli):
    listing = hexenstein_cli("--help")
    assert "has:unstable" in listing
    assert "compel" not in listing
    assert "Example: gloam rest party long" in hexenstein_cli("rest --help")


@pytest.mark.parametrize(
    ("partial_line", "expected_completion"), [("sta", "status"), ("spend a", "ana"), ("rest ana l", "long")]
)
def test_shell_completion(hexenstein_cli, partial_line, expected_completion):
    completion_env = {
        "_GLOAM_COMPLETE": "complete_bash",
        "COMP_WORDS": f"gloam {partial_line}",
        "COMP_CWORD": str(len(partial_line.split())),
    }
    result = subprocess.run(
        [GLOAM], cwd=hexenstein_cli.root, env=hexenstein_cli.env | completion_env, capture_output=True, text=True
    )
    assert expected_completion in result.stdout.split()
