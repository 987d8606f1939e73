"""File synchronization in a running daemon, including changes that git makes."""

import asyncio
import json
import shutil
import subprocess

from gloaming.workspace.workspace import WRITE_BATCH_SIZE
from tests.support.processes import GloamRunner, wait_until


def run_git(gloam, *arguments):
    """Run git with `arguments` in the campaign of `gloam`, and return its standard output."""
    identity = ["-c", "user.name=GM", "-c", "user.email=gm@example.org"]
    process = subprocess.run(
        ["git", *identity, *arguments], cwd=gloam.root, env=gloam.env, capture_output=True, text=True
    )
    assert process.returncode == 0, process.stderr
    return process.stdout


def commit_all_files(gloam):
    run_git(gloam, "add", "-A")
    run_git(gloam, "commit", "-m", "Play")


def read_aether(path):
    return json.loads(path.read_bytes())["meters"]["aether"]["value"]


def write_aether(path, value):
    data = json.loads(path.read_bytes())
    data["meters"]["aether"]["value"] = value
    path.write_text(json.dumps(data), encoding="utf-8")


async def test_file_edit_is_published_and_daemon_write_creates_no_entry(hexenstein_cli):
    ana = hexenstein_cli.root / "actors/ana.json"
    async with hexenstein_cli.start_daemon().connect_client() as client:
        snapshot = await client.exchange_frame({"type": "subscribe"})
        write_aether(ana, 1)
        update = await asyncio.wait_for(client.receive_frame(), 20)
    assert (update["entry"], [actor["name"] for actor in update["actors"]]) == (snapshot["entry"] + 1, ["Ana"])
    wait_until(lambda: ana.read_bytes().count(b"\n") > 10)
    assert hexenstein_cli("spend ana 1 aether").startswith(f"[{update['entry'] + 1}]")
    wait_until(lambda: read_aether(ana) == 0)


def test_watcher_reports_invalid_edit_and_survives_directory_replacement(hexenstein_cli):
    daemon, actors = hexenstein_cli.start_daemon(), hexenstein_cli.root / "actors"
    write_aether(actors / "ana.json", 99)
    wait_until(lambda: "meters.aether.value: 99 is above" in daemon.read_output())
    actors_copy = shutil.copytree(actors, hexenstein_cli.root.parent / "actors_copy")
    shutil.rmtree(actors)
    wait_until(lambda: "no file for Ana and Bo" in daemon.read_output())
    write_aether(actors_copy / "ana.json", 2)
    actors_copy.rename(actors)
    wait_until(lambda: hexenstein_cli("get ana aether") == "2")
    write_aether(actors / "bo.json", 0)
    wait_until(lambda: hexenstein_cli("get bo aether") == "0")


def test_many_files_are_written_in_batches(hexenstein_cli):
    hexenstein_cli.start_daemon()
    hexenstein_cli(f"new Goblin --npc --count {WRITE_BATCH_SIZE * 3}")
    wait_until(lambda: len(list((hexenstein_cli.root / "actors").glob("goblin*"))) == WRITE_BATCH_SIZE * 3)


def test_git_stash_and_checkout_do_not_change_state(hexenstein_cli):
    run_git(hexenstein_cli, "init")
    commit_all_files(hexenstein_cli)
    hexenstein_cli("run -", stdin="spend ana 1 aether\nnew Cy\nremove bo\nadvance 1h")
    commit_all_files(hexenstein_cli)
    daemon, ana = hexenstein_cli.start_daemon(), hexenstein_cli.root / "actors/ana.json"
    hexenstein_cli("spend ana 1 aether")
    wait_until(lambda: read_aether(ana) == 2)
    expected_export = hexenstein_cli("export")
    run_git(hexenstein_cli, "stash")
    wait_until(lambda: "is newer than actors/ana.json" in daemon.read_output())
    run_git(hexenstein_cli, "checkout", "HEAD~1")
    wait_until(lambda: "This character was removed" in daemon.read_output())
    assert (hexenstein_cli("export"), read_aether(ana)) == (expected_export, 4)


def test_new_clone_passes_check_and_accepts_commands(hexenstein_cli, tmp_path):
    hexenstein_cli("hit bo 9")
    run_git(hexenstein_cli, "init")
    commit_all_files(hexenstein_cli)
    run_git(hexenstein_cli, "clone", ".", str(tmp_path / "clone"))
    clone = GloamRunner(tmp_path / "clone", tmp_path / "home")
    assert clone("check").endswith("2 passed, 0 failed")
    assert not (clone.root / ".gloam").exists()
    assert (clone("log"), clone.run_line("status").stderr) == (hexenstein_cli("log"), "")
    assert run_git(clone, "status", "--porcelain") == ""
    clone("advance 1m")
    assert clone("get bo dead") == "1"


async def test_polling_client_does_not_starve_file_writes(hexenstein_cli):
    ana = hexenstein_cli.root / "actors/ana.json"
    async with hexenstein_cli.start_daemon().connect_client() as client, asyncio.timeout(20):
        await client.send_request({"type": "set", "who": "ana", "field": "aether", "value": 1})
        while read_aether(ana) != 1:
            assert (await client.send_request({"type": "get", "who": "ana", "field": "aether"}))["type"] == "done"
