"""The history commands, run through the CLI."""

import json
import subprocess
from contextlib import contextmanager

import pytest

from tests.support.processes import GLOAM, wait_until


def test_a_hit_is_amended_after_later_entries(hexenstein_cli):
    for line in ("hit ana 12 -m ambush", "hit bo 1", "advance 2m"):
        hexenstein_cli(line)
    assert "no longer Dead" in hexenstein_cli("amend 2 hit ana 3 --dry-run")
    assert hexenstein_cli("get ana dead") == "1"
    assert hexenstein_cli("amend 2 hit ana 3").startswith("[5] Amended [2]")
    assert hexenstein_cli("get ana vitality") == "3"
    assert "(amended) (note: ambush)" in " ".join(hexenstein_cli("why ana vitality").split())
    assert hexenstein_cli("log bo --verb hit") == "[3] GM: Hit for 1: Bo Vitality 2→1"
    assert hexenstein_cli("undo 3").startswith("[6] Undid [3] Hit for 1")
    assert "There is no entry 99" in hexenstein_cli.run_failing("amend 99 hit ana 1")
    assert "a command must follow" in hexenstein_cli.run_failing("amend 2", code=2)


def test_replay_recap_chart_and_export_cover_the_latest_session(hexenstein_cli):
    for line in ("end session", "hit bo 9", "advance 2m"):
        hexenstein_cli(line)
    assert "no longer Dead" in hexenstein_cli("replay --house death_count=5m")
    assert "  - **Bo** is no longer Unstable and now Dead." in hexenstein_cli("recap")
    assert "Vitality" in hexenstein_cli("chart bo")
    (hexenstein_cli.root / "dispute.play").write_text(hexenstein_cli("log --session 2 --as-test"), encoding="utf-8")
    assert hexenstein_cli("check dispute.play") == "1 passed, 0 failed"
    assert "given" in hexenstein_cli.run_failing("run -", code=2, stdin="""given '{"row":"table"}'""")


@contextmanager
def follow_log(runner, *arguments):
    """Run `gloam log --follow` with `arguments` in the campaign of `runner`. Yield a function that reads its output."""
    output_path = runner.root.parent / "log-output.txt"
    with output_path.open("wb") as file:
        process = subprocess.Popen([GLOAM, "log", "--follow", *arguments], cwd=runner.root, env=runner.env, stdout=file)

    def read_log_lines():
        return output_path.read_text(encoding="utf-8").splitlines()

    try:
        yield read_log_lines
    finally:
        process.kill()
        process.wait()


@pytest.mark.parametrize("is_served", [False, True])
def test_log_follow_continues_when_a_daemon_starts_or_stops(hexenstein_cli, is_served):
    if is_served:
        hexenstein_cli.start_daemon()
    with follow_log(hexenstein_cli, "bo", "--json", "--limit", "1") as read_lines:
        wait_until(read_lines)
        hexenstein_cli("hit ana 1")
        hexenstein_cli("hit bo 1")
        wait_until(lambda: len(read_lines()) == 2)
        hexenstein_cli("stop") if is_served else hexenstein_cli.start_daemon()
        hexenstein_cli("heal bo 1")
        wait_until(lambda: len(read_lines()) == 3)
        assert [json.loads(line)["number"] for line in read_lines()] == [1, 3, 4]


@pytest.mark.parametrize("options", [(), ("--limit", "0")])
def test_log_follow_prints_only_new_entries_with_their_events(hexenstein_cli, options):
    def commit_and_read_lines():
        hexenstein_cli("set bo void.max +1")
        return read_lines()

    with follow_log(hexenstein_cli, "--json", *options) as read_lines:
        # The follower gives no signal that it has started, so entries are committed until it prints one.
        wait_until(commit_and_read_lines)
        entry = json.loads(read_lines()[0])
    assert entry["verb"] == "set"
    assert [event.get("field") for event in entry["events"]] == [None, "void.max"]
    assert hexenstein_cli("log --limit 0") == ""


def test_chart_draws_each_pool_on_its_own_scale(gloam):
    for line in ("init custom", "new Ana --set hp=60", "hit ana 30"):
        gloam(line)
    rows = [line.split() for line in gloam("chart ana").splitlines()]
    assert ["HP", "█▄", "30"] in rows
    assert ["Luck", "██", "3"] in rows
