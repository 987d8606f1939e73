"""The destinations of notifications. Their URLs are secrets, so they are in neither git nor a backup."""

import msgspec

from gloaming.errors import StorageError
from gloaming.storage.file_io import write_atomically
from gloaming.storage.paths import CampaignPaths


def read_destinations(paths: CampaignPaths) -> dict[str, str]:
    """Return the URL of each destination of the campaign at `paths`, by name.

    Raises:
        StorageError: If the file is unreadable or corrupt.
    """
    try:
        return msgspec.json.decode(paths.destinations.read_bytes(), type=dict[str, str])
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise StorageError(f"{paths.destinations} cannot be read: {error.strerror}.") from None
    except ValueError:
        raise StorageError(f"{paths.destinations} is damaged. Delete it, and use `gloam notify add` again.") from None


def write_destination(paths: CampaignPaths, name: str, url: str | None) -> None:
    """Durably set the URL of the destination `name` at `paths`, or with None remove the destination.

    Raises:
        StorageError: If the file is unreadable or corrupt.
        OSError: If it cannot be written.
    """
    from filelock import FileLock  # Deferred: reading needs no lock.

    paths.create_lock()  # Creates .gloam with its permissions and .gitignore.
    with FileLock(paths.destinations.with_suffix(".lock")):
        urls = {key: value for key, value in (read_destinations(paths) | {name: url}).items() if value}
        write_atomically(paths.destinations, msgspec.json.encode(urls), 0o600, synced=True)
