"""Symbolic links that a pull brings, which must cause no write outside the campaign."""

import os
import shutil

import pytest

from tests.support.git_clone import list_check_failures

pytestmark = pytest.mark.skipif(os.name == "nt", reason="Windows has no unprivileged links.")

OUTSIDE_FILES = {
    "settings.json": '{"editor": "mine"}',
    "empty.json": "{}",
    "zed.json": '{"name": "Zed"}',
    "conflict.txt": "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n",
}


@pytest.fixture(name="outside")
def create_outside_directory(tmp_path):
    """Yield a directory outside the campaign, which must be unchanged after the test."""
    (directory := tmp_path / "outside").mkdir()
    for name, text in OUTSIDE_FILES.items():
        (directory / name).write_text(text)
    yield directory
    assert {path.name: path.read_text() for path in directory.iterdir()} == OUTSIDE_FILES


def pull_link(desktop, laptop, name, target):
    """Commit a link at `name` to `target` in `laptop`, and pull it into `desktop`."""
    path = laptop.root / name
    shutil.rmtree(path, ignore_errors=True)
    path.unlink(missing_ok=True)
    path.parent.mkdir(exist_ok=True)
    path.symlink_to(target)
    laptop.run_git("add", "--force", name)
    laptop.push_changes()
    desktop.pull_changes()
    assert (desktop.root / name).is_symlink()


@pytest.mark.parametrize(
    ("name", "target"),
    [
        *((name, "") for name in ("actors", ".schemas", "history", ".gloam")),
        ("table.json", "empty.json"),
        ("actors/ana.json", "settings.json"),
        ("gloam.toml", "conflict.txt"),
        (".gloam/daemon.log", "conflict.txt"),
        (".gloam/.gitignore", "new.txt"),
    ],
)
def test_no_command_writes_through_a_pulled_link(desktop, laptop, outside, name, target):
    desktop.gloam("backup")
    pull_link(desktop, laptop, name, outside / target)
    if name == ".schemas":
        with desktop.paths.settings.open("a") as file:
            file.write("\n[conditions.hexed]\n")
    for line in ("new Cy", "merge", "restore"):
        result = desktop.gloam.run_line(line)
        assert result.returncode in (0, 1) and "Traceback" not in result.stderr
        if name.startswith(".gloam"):
            assert f"{name} cannot be used: it is a symbolic link" in " ".join(result.stderr.split())


def test_play_goes_on_while_actors_is_a_link_and_its_files_are_written_afterwards(desktop, laptop, outside):
    pull_link(desktop, laptop, "actors", outside)
    assert "actors cannot be read: it is a symbolic link" in desktop.run_line("spend ana 1 aether").warnings[0]
    assert [failure.partition(",")[0] for failure in list_check_failures(desktop)] == [
        "actors:0: This cannot be read: it is a symbolic link"
    ]
    desktop.paths.actors.unlink()
    desktop.run_line("spend ana 1 aether")
    assert (desktop.read_document("ana")["meters"]["aether"]["value"], list_check_failures(desktop)) == (2, [])


def test_settings_are_applied_while_actors_is_a_link(desktop, laptop, outside):
    pull_link(desktop, laptop, "actors", outside)
    path = desktop.paths.settings
    path.write_text(path.read_text().replace('# long_rest = "5m"', 'long_rest = "9m"'))
    assert desktop.run_line("rest ana long").story.headline == "Long Rest, 9m"


def test_link_to_a_new_actor_is_replaced_with_a_file(desktop, tmp_path):
    desktop.write_document("zed", desktop.read_document("bo"), id=..., version=..., name="Zed")
    link_path = desktop.get_document_path("zed")
    target_path = link_path.rename(tmp_path / "zed.json")
    link_path.symlink_to(target_path)
    expected_bytes = target_path.read_bytes()
    desktop.run_line("spend zed 1 aether")
    assert (link_path.is_symlink(), target_path.read_bytes()) == (False, expected_bytes)
    assert desktop.read_document("zed")["meters"]["aether"]["value"] == 1
