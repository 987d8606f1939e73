"""A correction with thousands of later entries: its progress bar, and the updates that it causes."""

import os
import subprocess

import pytest

from gloaming.campaign.history.corrections import MAX_PUBLISHED_REVISIONS
from gloaming.engine.execution.inputs import GM
from gloaming.engine.verb import CommandEnvelope
from tests.support.journal_audit import ADVANCE_ONE_SECOND
from tests.support.on_disk_campaign import OnDiskCampaign
from tests.support.processes import GLOAM

LATER_ENTRY_COUNT = 2_100


@pytest.fixture
def long_campaign(gloam):
    """The runner of a campaign whose entries each advance one second, so that undoing the first changes all others."""
    with OnDiskCampaign(gloam.root, "hexenstein").open_campaign() as campaign:
        campaign.journal.file.connection.execute("PRAGMA synchronous = OFF")
        for _ in range(1 + LATER_ENTRY_COUNT):
            campaign.execute_command(CommandEnvelope(command=ADVANCE_ONE_SECOND), GM)
    return gloam


@pytest.mark.skipif(os.name == "nt", reason="Windows has no pseudo-terminal module.")
@pytest.mark.parametrize("has_daemon", [False, True])
def test_long_undo_shows_a_progress_bar_only_on_a_terminal(long_campaign, has_daemon):
    if has_daemon:
        long_campaign.start_daemon()
    terminal, device = os.openpty()
    with os.fdopen(terminal, "rb", buffering=0) as reader, os.fdopen(device, "wb") as writer:
        options = {"cwd": long_campaign.root, "env": long_campaign.env | {"TERM": "xterm"}, "check": True}
        output = subprocess.run([GLOAM, "undo", "1"], stdout=subprocess.PIPE, stderr=writer, **options).stdout
        assert (b"Undid [1]" in output, b"Replaying later entries" in reader.read(10_000)) == (True, True)
    result = long_campaign.run_line("redo")
    assert (result.returncode, result.stderr) == (0, "")


async def test_update_has_the_corrected_entry_and_only_the_latest_revisions(long_campaign):
    daemon, undo_number = long_campaign.start_daemon(), LATER_ENTRY_COUNT + 2
    async with daemon.connect_client() as client:
        await client.exchange_frame({"type": "subscribe"})
        # A request without `progress` gets no progress frame before its response.
        assert (await client.send_request({"type": "undo", "entries": [1]}))["entry"] == undo_number
        numbers = [entry["number"] for entry in (await client.receive_frame())["log"]]
    assert numbers == [1, *range(undo_number - MAX_PUBLISHED_REVISIONS, undo_number + 1)]
