"""The ancestry of records in random graphs."""

from random import Random

import pytest

from gloaming.storage.journal.record_graph import RecordGraph
from gloaming.storage.journal.records import ROOT_HASH, build_marker, build_record


@pytest.mark.parametrize("seed", range(5))
def test_every_ancestor_is_listed_after_its_own_ancestors(seed):
    random, graph, expected_hashes = Random(seed), RecordGraph(), {ROOT_HASH: set()}
    for index in range(80):
        parent, *superseded = random.choices(list(expected_hashes)[-6:], k=random.choice((1, 1, 1, 2, 3)))
        record = build_marker(parent, superseded) if superseded else build_record(parent, b"[%d]" % index)
        graph.add_records([record])
        expected_hashes[record.hash] = {record.hash}.union(*map(expected_hashes.get, (parent, *superseded)))
    for head, expected in expected_hashes.items():
        listed_hashes = set()
        for record_hash in graph.list_ancestors(head):
            listed_hashes.add(record_hash)
            assert expected_hashes[record_hash] <= listed_hashes
        assert listed_hashes == expected
