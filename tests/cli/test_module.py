"""`gloam module`: installing and archiving the Foundry module and system."""

import json
import re
import shutil
from importlib.metadata import version
from pathlib import Path, PurePosixPath
from posixpath import normpath
from zipfile import ZipFile

import pytest
from platformdirs.macos import MacOS
from platformdirs.unix import Unix
from platformdirs.windows import Windows

from gloaming_cli import foundry_directory
from gloaming_cli.foundry_packages import MODULE, PACKAGES, SYSTEM
from gloaming_cli.package_installer import install_packages
from tests.support.doctor import get_states, run_doctor


@pytest.fixture
def default_directory(gloam):
    """One of Foundry's default user data directories, under the test's home directory. It does not exist yet."""
    return Path(gloam.env["HOME"]) / "FoundryVTT"


def create_data_directory(root):
    """Create Foundry's Data directory under `root`, and return the path at which the module would be installed."""
    (root / "Data").mkdir(parents=True)
    return root / "Data/modules/gloaming"


def write_options(root, text):
    """Write `text` to Foundry's Config/options.json under `root`."""
    (root / "Config").mkdir(parents=True)
    (root / "Config/options.json").write_text(text)


def read_files(directory):
    """Return the bytes of each file under `directory`, by relative path."""
    return {
        path.relative_to(directory).as_posix(): path.read_bytes() for path in directory.rglob("*") if path.is_file()
    }


def test_install_needs_no_campaign_and_copies_every_file_that_the_module_loads(gloam, default_directory):
    module = create_data_directory(default_directory)
    assert str(module) in gloam("module install")
    files = read_files(module)
    manifest = json.loads(files["module.json"])
    assert (manifest["id"], manifest["version"]) == (module.name, version("gloaming"))
    referenced_paths = [*manifest["esmodules"], *(style["src"] for style in manifest["styles"])]
    referenced_paths += [language["path"] for language in manifest["languages"]]
    for name, data in files.items():
        imports = re.findall(r'^(?:import|export|\}) .*from "(.+)";$', data.decode(), re.MULTILINE)
        referenced_paths += [normpath(PurePosixPath(name).parent / specifier) for specifier in imports]
    assert "sync/controller.js" in referenced_paths
    assert set(referenced_paths) <= files.keys()
    assert not [name for name in files if name.endswith((".py", ".pyc", ".ts"))]


def test_installed_files_do_not_depend_on_pairing(gloam, default_directory):
    module = create_data_directory(default_directory)
    gloam("module install")
    expected_files = read_files(module)
    gloam("init lens")
    gloam("pair")
    gloam("module install")
    assert read_files(module) == expected_files


def test_older_copy_is_fully_replaced_and_other_modules_are_preserved(gloam, default_directory):
    module = create_data_directory(default_directory)
    (module / "gone").mkdir(parents=True)
    (module / "gone/old.js").write_text("")
    (module / "module.json").write_text('{"id": "gloaming", "version": "0.0.1"}')
    (module.parent / "other").mkdir()
    expected_files = read_files(default_directory)
    assert "Would install" in gloam("module install -n")
    assert read_files(default_directory) == expected_files
    assert json.loads(gloam("module install --json"))["replaced"] == "0.0.1"
    assert read_files(module) == MODULE.read_files()
    assert sorted(path.name for path in module.parent.iterdir()) == ["gloaming", "other"]


def test_install_replaces_the_system_and_reports_it_under_its_own_key(gloam, default_directory):
    module, system = create_data_directory(default_directory), default_directory / "Data/systems/gloaming-system"
    system.mkdir(parents=True)
    (system / "system.json").write_text('{"id": "gloaming-system", "version": "0.0.2"}')
    (system / "removed.js").write_text("")
    assert json.loads(gloam("module install --json")) == {
        "path": str(module),
        "version": version("gloaming"),
        "replaced": None,
        "dry_run": False,
        "system": {"path": str(system), "version": version("gloaming"), "replaced": "0.0.2"},
    }
    installed_files = read_files(system)
    assert installed_files == SYSTEM.read_files()
    manifest = json.loads(installed_files["system.json"])
    assert {*manifest["esmodules"], *(language["path"] for language in manifest["languages"])} <= installed_files.keys()
    assert "__init__.py" not in installed_files
    assert list(system.parent.iterdir()) == [system]


@pytest.mark.parametrize("failing_package", PACKAGES, ids=lambda package: package.type)
def test_a_failed_swap_leaves_both_older_copies(tmp_path, monkeypatch, failing_package):
    for package in PACKAGES:
        (tmp_path / package.install_path).mkdir(parents=True)
        (tmp_path / package.install_path / package.manifest_name).write_text("old")
    expected_files, rename = read_files(tmp_path), Path.rename

    def rename_or_fail(path, target):
        if path.name == "new" and target.name == failing_package.id:
            raise PermissionError
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", rename_or_fail)
    with pytest.raises(PermissionError):
        install_packages(tmp_path)
    assert read_files(tmp_path) == expected_files


@pytest.mark.parametrize("package", PACKAGES, ids=lambda package: package.type)
def test_a_foreign_directory_or_a_link_stops_both_installs(gloam, default_directory, tmp_path, package):
    directory = default_directory / package.install_path
    directory.mkdir(parents=True)
    (directory / "notes.txt").write_text("mine")
    assert "not replaced" in gloam.run_failing("module install")
    directory.rename(tmp_path / "checkout")
    directory.symlink_to(tmp_path / "checkout")
    assert "is a link" in gloam.run_failing("module install")
    assert read_files(tmp_path / "checkout") == {"notes.txt": b"mine"}
    assert list((default_directory / "Data").iterdir()) == [directory.parent]


def test_data_path_is_followed(gloam, default_directory, tmp_path):
    default_module, module = create_data_directory(default_directory), create_data_directory(tmp_path / "elsewhere")
    write_options(default_directory, json.dumps({"dataPath": str(tmp_path / "elsewhere"), "port": 30000}))
    gloam("module install")
    assert (module.exists(), default_module.exists()) == (True, False)


@pytest.mark.parametrize(
    ("options", "expected_text"),
    [("{", "cannot be read"), ('{"dataPath": 3}', "dataPath"), ('{"dataPath": "gone"}', "no Data")],
)
def test_invalid_foundry_options_are_rejected(gloam, default_directory, options, expected_text):
    module = create_data_directory(default_directory)
    write_options(default_directory, options)
    assert expected_text in gloam.run_failing("module install")
    assert not module.exists()


@pytest.mark.parametrize("subdirectory", ["", "Data", "Data/modules", "Data/systems"])
def test_data_option_accepts_the_root_or_a_subdirectory(gloam, tmp_path, subdirectory):
    module = create_data_directory(tmp_path / "my games")
    gloam(f"module install --data '{tmp_path / 'my games' / subdirectory}'")
    assert (module / "module.json").exists()


def test_error_lists_the_searched_directories_when_foundry_is_missing(gloam, default_directory):
    output = gloam.run_failing("module install")
    assert str(default_directory) in output
    assert "module zip" in output
    assert "no Data directory" in gloam.run_failing("module install --data nowhere")
    assert not list(gloam.root.iterdir())


@pytest.mark.parametrize(
    ("platform", "platform_dirs_class", "expected"),
    [
        ("darwin", MacOS, ["Library/Application Support/FoundryVTT"]),
        ("win32", Windows, ["AppData/Local/FoundryVTT"]),
        ("linux", Unix, [".local/share/FoundryVTT", "FoundryVTT", "/local/FoundryVTT"]),
    ],
)
def test_each_platform_has_its_default_directories(monkeypatch, tmp_path, platform, platform_dirs_class, expected):
    monkeypatch.setattr("platformdirs.PlatformDirs", platform_dirs_class)
    windows_directories = {"CSIDL_LOCAL_APPDATA": str(tmp_path / "AppData/Local")}
    monkeypatch.setattr("platformdirs.windows.get_win_folder", windows_directories.get)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_DATA_HOME")
    assert foundry_directory.list_default_directories(platform) == [tmp_path / directory for directory in expected]


def read_archive(path):
    """Return the bytes of each member of the zip file `path`, by name."""
    with ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_zip_writes_both_packages_reproducibly(gloam):
    gloam("module zip -n --url https://example.org")
    assert not list(gloam.root.iterdir())
    assert "gloaming.zip and gloaming-system.zip" in gloam("module zip")
    first_files = read_files(gloam.root)
    assert first_files.keys() == {"gloaming.zip", "gloaming-system.zip"}
    for package in PACKAGES:
        assert read_archive(gloam.root / package.archive_name) == package.read_files()
    report = json.loads(gloam("module zip --json"))
    assert (report["path"], report["version"]) == (str(gloam.root / "gloaming.zip"), version("gloaming"))
    assert (report["system"]["path"], report["manifest_url"]) == (str(gloam.root / "gloaming-system.zip"), None)
    assert read_files(gloam.root) == first_files


@pytest.mark.parametrize("suffix", ["", "/"])
def test_zip_with_a_url_writes_manifests_for_foundrys_installer(gloam, tmp_path, suffix):
    base_url = "https://example.org:8443/my%20table"
    assert f"Install System: {base_url}/system.json" in gloam(f"module zip --url {base_url}{suffix}")
    for package in PACKAGES:
        manifest_bytes = (gloam.root / package.manifest_name).read_bytes()
        manifest = json.loads(manifest_bytes)
        assert manifest["manifest"] == f"{base_url}/{package.type}.json"
        assert manifest["download"] == f"{base_url}/{package.id}.zip"
        archive_path = gloam.root / package.archive_name
        assert read_archive(archive_path) == package.read_files() | {package.manifest_name: manifest_bytes}
        shutil.unpack_archive(archive_path, tmp_path / package.install_path)
    (requirement,) = json.loads((gloam.root / "system.json").read_bytes())["relationships"]["requires"]
    assert (requirement["id"], requirement["manifest"]) == ("gloaming", f"{base_url}/module.json")
    assert get_states(run_doctor(gloam, f"--data {tmp_path}"), "module", "system") == ["ok", "ok"]
    assert json.loads(gloam("module zip --json --url http://a.test"))["manifest_url"] == "http://a.test/module.json"


@pytest.mark.parametrize(
    "url",
    [
        "",
        "example.org/files",
        "ftp://example.org",
        "https:///files",
        "https://example.org/?",
        "https://example.org/#top",
        "https://gm:secret@example.org",
        "https://example.org:port",
        "https://[broken",
        "https://example.org/my table",
    ],
)
def test_zip_refuses_an_invalid_url(gloam, url):
    error = gloam.run_failing(f"module zip --url '{url}'", code=2)
    assert ("--url must be" in error, "secret" in error) == (True, False)
    assert not list(gloam.root.iterdir())


def test_zip_keeps_the_manifest_of_another_package(gloam):
    (gloam.root / "system.json").write_text('{"id": "other", "version": "1"}')
    expected_files = read_files(gloam.root)
    assert "not Gloaming's manifest" in gloam.run_failing("module zip --url https://example.org")
    assert read_files(gloam.root) == expected_files
