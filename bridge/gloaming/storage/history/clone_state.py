"""What one clone remembers about history/. It is outside the journal, so that it outlives a damaged or replaced one."""

from contextlib import suppress

import msgspec
from msgspec import Struct

from gloaming.storage.file_io import write_atomically
from gloaming.storage.file_status import FileSignature
from gloaming.storage.history.segments import CampaignId, list_segment_signatures, read_campaign_id
from gloaming.storage.paths import CampaignPaths


class CloneState(Struct):
    """The contents of .gloam/history.json. If it is lost, history/ is read in full and a new segment is started."""

    campaign_id: CampaignId = ""
    #: The journal's latest record and entry when history/ last had all of its records.
    head_hash: str = ""
    entry_number: int = 0
    #: The signature of each segment at that time, or None if history/ has been found to differ since.
    signatures: dict[str, FileSignature] | None = None
    #: The segments that this clone created, oldest first.
    own_segments: list[str] = []
    #: The signature of the last of them after this clone's last write to it, and the hash of its last record.
    open_signature: FileSignature | None = None
    open_hash: str = ""


def read_clone_state(paths: CampaignPaths) -> CloneState:
    """Return the state of the clone at `paths`, or the initial state if its file is missing or unreadable."""
    with suppress(OSError, ValueError):
        return msgspec.json.decode(paths.clone_state.read_bytes(), type=CloneState)
    return CloneState()


def write_clone_state(paths: CampaignPaths, state: CloneState) -> None:
    """Store `state` for the clone at `paths`. Raise OSError if the file cannot be written."""
    write_atomically(paths.clone_state, msgspec.json.encode(state))


def find_campaign_id(paths: CampaignPaths) -> str:
    """Return the id of the campaign at `paths` without opening its journal, or "" if no file has it."""
    if campaign_id := read_clone_state(paths).campaign_id:
        return campaign_id
    segment_ids = (read_campaign_id(paths.history / name) for name in list_segment_signatures(paths.history))
    return next(filter(None, segment_ids), "")
