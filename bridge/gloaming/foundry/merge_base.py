"""Signing the merge base in an actor's flag, which any owner of the actor can overwrite."""

import hmac
import secrets
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import msgspec

from gloaming.protocol.foundry_messages import ActorDocument
from gloaming.storage.journal.journal import Journal

_KEY = "foundry.signing-key"
_SIGNATURE_BYTES = 12

_encode_sorted = msgspec.json.Encoder(order="sorted").encode


class BaseSigner:
    """A signature does not prevent an owner from restoring an earlier base, as restoring a world must be able to."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def sign_base(self, uuid: str, character_id: str, written: Mapping[str, int]) -> str:
        """Return the signature of the base `written`, valid for the actor `uuid` while it is `character_id`."""
        digest = hmac.digest(self._key, _encode_sorted([uuid, character_id, written]), "sha256")
        return digest[:_SIGNATURE_BYTES].hex()

    def verify_base(self, document: ActorDocument, character_id: str) -> dict[str, int]:
        """Return the merge base of `document`, or an empty one if it is malformed or its signature is wrong."""
        written = parse_base(document.written)
        if document.signature is None:
            return written
        expected = self.sign_base(document.uuid, character_id, written | parse_base(document.requested))
        return written if hmac.compare_digest(expected.encode(), document.signature.encode()) else {}

    @cached_property
    def _key(self) -> bytes:
        if (key := self._journal.metadata.get_value(_KEY, bytes)) is None:
            self._journal.metadata.set_value(_KEY, key := secrets.token_bytes())
        return key


def parse_base(written: Any) -> dict[str, int]:
    """Return the JSON value `written` as integers by path, or an empty dict if it is anything else."""
    try:
        return msgspec.convert(written, dict[str, int], strict=False)
    except msgspec.ValidationError:
        return {}
