"""The ancestry of records, across every branch that clones have made."""

from collections.abc import Container, Iterable

from gloaming.storage.journal.records import ROOT_HASH, Record


class RecordGraph:
    """A directed acyclic graph of `records`. A record's ancestors are its parent and the branches that it supersedes.

    Every method but `add_records` requires that the ancestors of each record are in the graph.
    """

    def __init__(self, records: Iterable[Record] = ()) -> None:
        self.records = {record.hash: record for record in records}

    def add_records(self, records: Iterable[Record]) -> None:
        """Add `records` to the graph."""
        self.records |= {record.hash: record for record in records}

    def list_heads(self) -> list[str]:
        """Return the hashes of the records that are no record's ancestor, from the longest branch to the shortest."""
        records = self.records.values()
        heads = self.records.keys() - {record.parent for record in records}
        heads.difference_update(*(record.list_superseded() for record in records if record.is_marker))
        if len(heads) < 2:
            return list(heads)
        return sorted(heads, key=lambda head: (len(self.list_entry_records(head)), head), reverse=True)

    def list_entry_records(self, head: str) -> list[Record]:
        """Return the entries whose result is the state at `head`, oldest first. Entry number N is at index N - 1."""
        entry_records = []
        while head != ROOT_HASH:
            record = self.records[head]
            if not record.is_marker:
                entry_records.append(record)
            head = record.parent
        return entry_records[::-1]

    def list_ancestors(self, head: str) -> dict[str, Record]:
        """Return `head` and its ancestors by hash, each after its own ancestors."""
        ancestors: dict[str, Record] = {}
        # A depth-first search. An item is a hash to visit, or a chain whose ancestors have all been added.
        stack: list[str | list[Record]] = [head]
        while stack:
            if isinstance(item := stack.pop(), list):
                ancestors |= {record.hash: record for record in reversed(item)}
            elif chain := self._list_chain(item, ancestors):
                stack += chain, chain[-1].parent, *chain[-1].list_superseded()
        return ancestors

    def list_merge_bases(self, first: str, second: str) -> list[str]:
        """Return the latest common ancestors of `first` and `second`, which are none if they share no record."""
        first_ancestors = self.list_ancestors(first)
        common_records = (record for record in self.list_ancestors(second).values() if record.hash in first_ancestors)
        return RecordGraph(common_records).list_heads()

    def _list_chain(self, head: str, known_hashes: Container[str]) -> list[Record]:
        """Return `head` and its successive parents, up to the first marker, and short of any of `known_hashes`."""
        chain = []
        while head != ROOT_HASH and head not in known_hashes:
            chain.append(record := self.records[head])
            if record.is_marker:
                break
            head = record.parent
        return chain


def count_common_records(*branches: list[Record]) -> int:
    """Return the length of the prefix that all `branches` share."""
    columns = enumerate(zip(*branches, strict=False))
    differences = (index for index, (first, *others) in columns if any(other.hash != first.hash for other in others))
    return next(differences, min(map(len, branches)))
