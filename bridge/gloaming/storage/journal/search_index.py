"""The tables that a search of the journal reads: writing them, and selecting entry numbers.

`tags` has a row for each search key of an entry. The keys of a bulk entry's subjects are one row of `bulk_keys`
instead, because each would be written to another page of `tags`.
"""

import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from heapq import merge
from itertools import groupby

import msgspec

from gloaming.engine.base_game import BaseGame
from gloaming.storage.journal.entries import Entry
from gloaming.storage.journal.excerpts import encode_excerpt
from gloaming.storage.journal.search_keys import SearchKeys, build_search_keys, is_subject_key

#: An entry with more search keys is a bulk entry.
_MAX_KEY_ROWS = 64
#: The tables, each with the entry number in its column `entry`.
SEARCH_TABLES = ("tags", "bulk_keys", "excerpts")

_INSERT_EXCERPT = "INSERT INTO excerpts SELECT ?1, ?2 WHERE NOT EXISTS (SELECT 1 FROM revisions WHERE entry = ?1)"


def store_search_keys(
    connection: sqlite3.Connection,
    game: BaseGame,
    entries: Sequence[Entry],
    search_keys: Iterable[SearchKeys] | None = None,
    *,
    are_revisions: bool = False,
) -> None:
    """Index `entries` of `game` in the database of `connection`. `search_keys` are theirs, if those are already built.

    A revision is indexed at once, and so possibly before its original, which then does not replace its rows.
    """
    if are_revisions:
        connection.executemany("DELETE FROM excerpts WHERE entry = ?", [(entry.number,) for entry in entries])
    key_rows: list[tuple[str, int, str]] = []
    for entry, terms_by_key in zip(entries, search_keys or map(build_search_keys, entries), strict=True):
        if len(terms_by_key) > _MAX_KEY_ROWS:
            subject_ids = list(filter(is_subject_key, terms_by_key))
            terms = _format_terms(set().union(*map(terms_by_key.pop, subject_ids)))
            connection.execute(
                "INSERT INTO bulk_keys VALUES (?, ?, ?)", (entry.number, terms, _format_terms(subject_ids))
            )
            statement = "INSERT INTO excerpts VALUES (?, ?)" if are_revisions else _INSERT_EXCERPT
            connection.execute(statement, (entry.number, encode_excerpt(game, entry)))
        key_rows += [(key, entry.number, _format_terms(terms)) for key, terms in terms_by_key.items()]
    connection.executemany(f"INSERT OR {'REPLACE' if are_revisions else 'IGNORE'} INTO tags VALUES (?, ?, ?)", key_rows)


def select_entry_numbers(
    connection: sqlite3.Connection,
    span: range,
    key_groups: Sequence[Collection[str]],
    terms: Collection[str],
    *,
    newest_first: bool,
) -> Iterator[int]:
    """Yield the entry numbers in `span` that match `key_groups` and `terms`, as `Journal.search_entries` defines."""
    # A single key is an ordered scan of the primary key. Several keys require a sort.
    first_comparison, *comparisons = (
        "= ?" if len(keys) == 1 else "IN (SELECT value FROM json_each(?))" for keys in key_groups
    )
    first_parameter, *parameters = (
        min(keys) if len(keys) == 1 else msgspec.json.encode(list(keys)).decode() for keys in key_groups
    )
    predicates = [
        *(f"EXISTS (SELECT 1 FROM tags WHERE tag {comparison} AND entry = found.entry)" for comparison in comparisons),
        f"({' OR '.join(['instr(words, ?)'] * len(terms)) or 1})",
        "entry >= ? AND entry < ?",
    ]
    arguments = [*parameters, *(f" {term} " for term in terms), span.start, span.stop]
    clause = f"{' AND '.join(predicates)} ORDER BY entry {'DESC' if newest_first else 'ASC'}"
    query = f"SELECT DISTINCT entry FROM tags AS found WHERE tag {first_comparison} AND {clause}"
    sources = [(number for (number,) in connection.execute(query, [first_parameter, *arguments]))]
    subject_ids = set(filter(is_subject_key, key_groups[0]))
    if len(subject_ids) == 1:
        query = f"SELECT entry FROM bulk_keys AS found WHERE instr(subjects, ?) AND {clause}"
        sources.append(number for (number,) in connection.execute(query, [_format_terms(subject_ids), *arguments]))
    elif subject_ids:
        rows = connection.execute(f"SELECT entry, subjects FROM bulk_keys AS found WHERE {clause}", arguments)
        sources.append(number for number, subjects in rows if not subject_ids.isdisjoint(subjects.split()))
    return (number for number, _ in groupby(merge(*sources, reverse=newest_first)))


def select_search_terms(connection: sqlite3.Connection, key: str) -> list[tuple[int, str]]:
    """Return the number of each entry that has `key`, with the search terms as one text, newest first."""
    return connection.execute("SELECT entry, words FROM tags WHERE tag = ? ORDER BY entry DESC", (key,)).fetchall()


def _format_terms(terms: Collection[str]) -> str:
    return f" {' '.join(terms)} " if terms else ""
