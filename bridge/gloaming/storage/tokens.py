"""Pairing tokens. Only hashes are stored, outside the journal, so that a restore cannot reinstate a revoked token."""

import hashlib
import secrets
import time
from typing import Literal

import msgspec
from filelock import FileLock
from msgspec import Struct

from gloaming.errors import CommandRefusedError, ErrorCode, StorageError
from gloaming.storage.file_format import describe_newer_format
from gloaming.storage.file_io import write_atomically
from gloaming.storage.paths import CampaignPaths

#: `foundry` is a GM's Foundry tab, `gm` the GM's board page, `table` a projector, and `player` one player's phone.
type Role = Literal["foundry", "gm", "table", "player"]

_FILE_FORMAT = 1


class Grant(Struct, frozen=True):
    """The permissions of a token. `id` identifies it in listings, and is unrelated to the secret."""

    id: str
    role: Role
    label: str
    hash: str
    created: float
    #: The ids of a player's characters.
    actors: tuple[str, ...] = ()


class _TokenFile(Struct):
    format: int
    #: Decoded only after the format is validated.
    grants: msgspec.Raw = msgspec.Raw()


class TokenStore:
    """The token file of the campaign at `paths`. Methods raise StorageError if it is corrupt or has a newer format."""

    def __init__(self, paths: CampaignPaths) -> None:
        self.path = paths.tokens
        self._lock = FileLock(paths.private / "tokens.lock")
        #: The grants last read or written, which a running daemon keeps using if the file is deleted.
        self._cached_grants: list[Grant] = []

    def list_grants(self) -> list[Grant]:
        """Return the grants in the file, or the cached grants if the file is missing."""
        try:
            contents = msgspec.json.decode(self.path.read_bytes(), type=_TokenFile)
            if contents.format > _FILE_FORMAT:
                raise StorageError(describe_newer_format(str(self.path), contents.format, _FILE_FORMAT))
            self._cached_grants = msgspec.json.decode(contents.grants, type=list[Grant])
        except FileNotFoundError:
            pass
        except ValueError as error:
            raise StorageError(f"{self.path} is damaged ({error}). Delete it, and pair again.") from None
        return self._cached_grants

    def is_file_lost(self) -> bool:
        """Return True if there are cached grants and the file is missing."""
        return bool(self._cached_grants) and not self.path.exists()

    def restore_file(self) -> None:
        """Rewrite the file from the cached grants if it was deleted."""
        if self.is_file_lost():
            with self._lock:
                self._write_grants(self.list_grants())

    def issue_token(self, role: Role, label: str, actors: tuple[str, ...] = (), *, keep_existing: bool = False) -> str:
        """Store a grant of `role`, named `label`, that owns the ids in `actors`. Return its token.

        A `foundry` token replaces all other `foundry` tokens, unless `keep_existing` is True.
        """
        token = secrets.token_hex(32)
        grant = Grant(secrets.token_hex(3), role, label, _hash_token(token), time.time(), actors)
        with self._lock:
            kept_grants = [
                other for other in self.list_grants() if keep_existing or not other.role == role == "foundry"
            ]
            self._write_grants([*kept_grants, grant])
        return token

    def revoke_token(self, grant_id: str) -> Grant:
        """Delete the grant `grant_id`, and return it.

        Raises:
            CommandRefusedError: If there is no such grant.
        """
        with self._lock:
            grants = {grant.id: grant for grant in self.list_grants()}
            if (revoked := grants.pop(grant_id, None)) is None:
                raise CommandRefusedError(
                    ErrorCode.UNKNOWN, f"There is no token {grant_id!r}. `gloam pair --list` shows them."
                )
            self._write_grants(list(grants.values()))
        return revoked

    def verify_token(self, token: str) -> Grant | None:
        """Return the grant of `token`, or None if it has none. Hashes are compared in constant time."""
        token_hash = _hash_token(token)
        return next((grant for grant in self.list_grants() if secrets.compare_digest(grant.hash, token_hash)), None)

    def _write_grants(self, grants: list[Grant]) -> None:
        write_atomically(self.path, msgspec.json.encode({"format": _FILE_FORMAT, "grants": grants}), 0o600, synced=True)
        self._cached_grants = grants


def _hash_token(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
