"""Inspects and replaces the copies of Gloaming's packages in Foundry's User Data Path."""

import os
import shutil
from contextlib import ExitStack, suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming_cli.foundry_packages import PACKAGES, Manifest, Package


class _HostedManifest(Struct):
    """The URL that `gloam module zip --url` adds to a manifest."""

    manifest: str


def read_installed_version(package: Package, directory: Path) -> str | None:
    """Return the version of `package` in `directory`, or None if `directory` holds no manifest of it."""
    with suppress(FileNotFoundError, NotADirectoryError, ValueError):
        manifest = msgspec.json.decode((directory / package.manifest_name).read_bytes(), type=Manifest)
        return manifest.version if manifest.id == package.id else None
    return None


def list_stale_files(package: Package, directory: Path) -> list[str]:
    """Return the paths of the files of `package` that are missing from `directory`, or differ there.

    The URLs that `gloam module zip --url` adds to a manifest are not a difference, and neither is JSON formatting.
    """
    base_url = None
    with suppress(OSError, ValueError):
        installed = msgspec.json.decode((directory / package.manifest_name).read_bytes(), type=_HostedManifest)
        base_url = installed.manifest.removesuffix(package.manifest_name)
    return [name for name, content in package.read_files(base_url).items() if _is_stale(directory / name, content)]


def validate_destination(package: Package, directory: Path) -> None:
    """Check that `directory` is missing, empty or a copy of `package`.

    Raises:
        CommandRefusedError: If `directory` is a link, or holds anything else.
    """
    if directory.is_symlink() or directory.is_junction():
        raise CommandRefusedError(
            ErrorCode.EXISTS, f"{directory} is a link to {directory.resolve()}. Remove the link to install a copy."
        )
    is_unused = not directory.exists() or (directory.is_dir() and not any(directory.iterdir()))
    if not is_unused and read_installed_version(package, directory) is None:
        message = f"{directory} has no manifest of Gloaming's, so it is not replaced. Move it away first."
        raise CommandRefusedError(ErrorCode.EXISTS, message)


def install_packages(user_data_path: Path) -> None:
    """Replace the directory of every package under `user_data_path`, leaving no file of an older copy.

    Raises:
        OSError: If a package cannot be written or moved. All the older copies are then restored.
    """
    with ExitStack() as cleanup, ExitStack() as rollback:
        staged_directories = {}
        for package in PACKAGES:
            directory = user_data_path / package.install_path
            # On Windows, `tempfile` makes files private to their creator, and Foundry may run as another user.
            staging_directory = directory.with_name(f".{package.id}-{os.urandom(6).hex()}")
            staging_directory.mkdir(parents=True)
            cleanup.callback(shutil.rmtree, staging_directory, ignore_errors=True)
            for name, content in package.read_files().items():
                path = staging_directory / "new" / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            staged_directories[directory] = staging_directory
        for directory, staging_directory in staged_directories.items():
            for source, target in ((directory, staging_directory / "old"), (staging_directory / "new", directory)):
                if source.exists():
                    source.rename(target)
                    rollback.callback(target.rename, source)
        rollback.pop_all()


def _is_stale(path: Path, expected_content: bytes) -> bool:
    """Return True if the file at `path` is missing or differs from `expected_content`. JSON is compared as data."""
    if not path.is_file():
        return True
    if path.suffix == ".json":
        with suppress(ValueError):
            return bool(msgspec.json.decode(path.read_bytes()) != msgspec.json.decode(expected_content))
    return path.read_bytes() != expected_content
