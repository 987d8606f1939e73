"""Finds Foundry's User Data Path on this machine."""

import sys
from pathlib import Path

import msgspec
from msgspec import Struct, field
from platformdirs import user_data_path

from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming_cli.campaign_lookup import expand_user_path


class _FoundryOptions(Struct):
    """The part of Foundry's options.json that locates its data."""

    data_path: str | None = field(default=None, name="dataPath")


def list_default_directories(platform: str = sys.platform) -> list[Path]:
    """Return the directories where Foundry keeps its options by default on `platform`, in its search order."""
    primary_directory, home = user_data_path("FoundryVTT", appauthor=False), Path.home()
    if platform == "win32":
        return [primary_directory]
    if platform == "darwin":
        # platformdirs follows XDG_DATA_HOME here too, which Foundry's documentation gives only for Linux.
        return [home / "Library/Application Support/FoundryVTT"]
    fallbacks = home / ".local/share/FoundryVTT", home / "FoundryVTT", Path("/local/FoundryVTT")
    return list(dict.fromkeys([primary_directory, *fallbacks]))


def find_user_data_path(requested_path: Path | None = None) -> Path | None:
    """Return the directory that contains Data/, for `requested_path` or else from the default directories.

    The result is None if there is no `requested_path` and Foundry is in no default directory.

    Raises:
        CommandRefusedError: If `requested_path`, or the path in Foundry's options, has no Data directory.
    """
    if requested_path is None:
        for directory in list_default_directories():
            if _get_options_path(directory).exists() or (directory / "Data").is_dir():
                return _read_configured_data_path(directory)
        return None
    path = expand_user_path(str(requested_path)).absolute()
    for root, suffix in (
        (path, ""),
        (path.parent, "Data"),
        (path.parent.parent, "Data/modules"),
        (path.parent.parent, "Data/systems"),
    ):
        if root / suffix == path and (root / "Data").is_dir():
            return root
    if _get_options_path(path).exists():
        return _read_configured_data_path(path)
    raise CommandRefusedError(
        ErrorCode.NO_FOUNDRY,
        f"{path} has no Data directory. Name the User Data Path from Foundry's configuration screen.",
    )


def _get_options_path(root: Path) -> Path:
    """Return the path of Foundry's options.json under `root`."""
    return root / "Config" / "options.json"


def _read_configured_data_path(root: Path) -> Path:
    """Return the `dataPath` in the options under `root`, where they stay after the data is moved, or else `root`."""
    options_path = _get_options_path(root)
    try:
        configured_path = msgspec.json.decode(options_path.read_bytes(), type=_FoundryOptions).data_path
    except FileNotFoundError:
        return root
    except msgspec.DecodeError as error:
        raise CommandRefusedError(
            ErrorCode.FILE, f"{options_path} cannot be read ({error}). Name the directory with --data."
        ) from None
    data_path = root / configured_path if configured_path else root
    if not (data_path / "Data").is_dir():
        raise CommandRefusedError(
            ErrorCode.NO_FOUNDRY,
            f"{options_path} puts Foundry's data in {data_path}, which has no Data directory. "
            "Start Foundry once, or name the directory with --data.",
        )
    return data_path
