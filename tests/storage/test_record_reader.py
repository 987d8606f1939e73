"""Reading the revisions in another clone's correction, in batches."""

import pytest

from gloaming.storage.journal import record_reader
from gloaming.storage.journal.entry_codec import embed_revisions, encode_entry, list_revision_bodies
from gloaming.storage.journal.records import InvalidRecordError, build_record
from tests.support.in_memory_campaign import InMemoryCampaign


@pytest.fixture
def read_revision_numbers(monkeypatch):
    """Return a function that reads an undo of entry 2 with the revisions at `indexes`, and returns each batch."""
    monkeypatch.setattr(record_reader, "_REVISION_BATCH_SIZE", 2)
    harness = InMemoryCampaign("hexenstein", "new Ana --aether 4", *["spend ana 1 aether"] * 3, "undo 2")
    journal = harness.campaign.journal
    (record,), entry = journal.read_entry_records(5), journal.get_original_entry(5)
    bodies = [*list_revision_bodies(record.body), encode_entry(entry)]

    def read_numbers(*indexes):
        body = embed_revisions(encode_entry(entry), [bodies[index] for index in indexes])
        reader = record_reader.RecordReader(journal.game, {}, 4)
        batches = reader.read_revisions(build_record(record.parent, body), entry)
        return [[revision.number for revision in revisions] for revisions, _ in batches]

    return read_numbers


def test_every_revision_is_in_one_batch(read_revision_numbers):
    assert read_revision_numbers(0, 1, 2) == [[2, 3], [4]]


@pytest.mark.parametrize("indexes", [(), (1, 2), (0, 1, 0), (0, 1, 3)], ids=["none", "missing", "duplicate", "later"])
def test_wrong_revisions_are_invalid(read_revision_numbers, indexes):
    with pytest.raises(InvalidRecordError, match="its revisions are not those of the earlier entries"):
        read_revision_numbers(*indexes)
