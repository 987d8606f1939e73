"""Splitting a CSV file into records as spreadsheets save it, and formatting one whose cells run as no formula."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from gloaming.engine.validation_issue import ValidationError, ValidationIssue
from gloaming.engine.values import format_value

#: The line or row number of a record, and its stripped cells up to the last one that is not blank.
type Record = tuple[int, list[str]]

#: The number of records that are searched for the header, since title rows may precede it.
MAX_HEADER_SEARCH_ROWS = 50
#: The start of a formula, an error value or a placeholder, with any apostrophes that already escape it.
_SPECIAL_CELL_PATTERN = re.compile(r"'*(?:[=+\-@\t\r]|#[A-Z/0]+[!?A]$|[–—]+$)")
#: A horizontal rule or a code fence, as in Markdown.
_DIVIDER_PATTERN = re.compile(r"```\w*|[-=_~+|: ]{3,}")


def read_csv_records(text: str, is_name_heading: Callable[[str], bool]) -> Iterator[Record]:
    """Yield the records of the CSV `text`, split at the separator that gives the widest row with a name heading.

    `csv.Sniffer` is not used because it fails on a title row.

    Raises:
        ValidationError: If a record from that row on has invalid quotes.
    """
    # Concatenated files each keep their byte order mark.
    lines = io.StringIO(text.replace("\n\ufeff", "\n"), newline="").readlines()
    candidates = []
    for separator in ",;\t|":
        # With the wrong separator, an unmatched quote can make a cell exceed the field size limit of `csv`.
        with suppress(ValidationError):
            records = islice(_iterate_records(lines, separator, 1, strict=False), MAX_HEADER_SEARCH_ROWS)
            candidates += [
                (len(cells), separator, number) for number, cells in records if any(map(is_name_heading, cells))
            ]
    separator = max(candidates, key=lambda candidate: candidate[0], default=(0, ","))[1]
    header_number = min((number for _, other, number in candidates if other == separator), default=len(lines) + 1)
    # A title may have any quotes.
    with suppress(ValidationError):
        titles = _iterate_records(lines[: header_number - 1], separator, 1, strict=False)
        yield from islice(titles, MAX_HEADER_SEARCH_ROWS)
    yield from _iterate_records(lines, separator, header_number, strict=True)


def trim_cells(cells: list[str]) -> list[str]:
    """Return `cells` stripped and without trailing blanks, or [] if they are only a ruled line."""
    cells = list(map(str.strip, cells))
    while cells and not cells[-1]:
        cells.pop()
    return cells if any(cell and not _DIVIDER_PATTERN.fullmatch(cell) for cell in cells) else []


def unescape_cell(cell: str) -> str:
    """Return `cell` without the apostrophe that `format_actor_csv` puts before text that looks like a formula."""
    return cell[1:] if cell.startswith("'") and _SPECIAL_CELL_PATTERN.match(cell) else cell


def format_actor_csv(rows: Sequence[Mapping[str, Any]]) -> str:
    """Return `rows` as CSV text with a header. A field with several values gets one numbered column for each."""
    flat_rows = [dict(_flatten_row(row)) for row in rows]
    unsorted_headings = dict.fromkeys(("name", *(heading for row in flat_rows for heading in row)))
    field_order: dict[str, int] = {}
    for heading in unsorted_headings:
        field_order.setdefault(heading.partition(" ")[0], len(field_order))
    headings = sorted(
        unsorted_headings, key=lambda heading: (heading == "id", "." in heading, field_order[heading.partition(" ")[0]])
    )
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(map(_escape_cell, headings))
    writer.writerows([row.get(heading, "") for heading in headings] for row in flat_rows)
    return output.getvalue()


def _flatten_row(row: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for name, value in row.items():
        if isinstance(value, list | tuple):
            yield from ((f"{name} {number}", _escape_cell(item)) for number, item in enumerate(value, 1))
        else:
            yield name, _escape_cell(value)


def _escape_cell(value: Any) -> str:
    return f"'{value}" if isinstance(value, str) and _SPECIAL_CELL_PATTERN.match(value) else format_value(value)


def _iterate_records(lines: list[str], separator: str, first_line_number: int, *, strict: bool) -> Iterator[Record]:
    """Yield the line number and cells of each record from `first_line_number` on, except blanks and dividers."""
    reader = csv.reader(
        islice(lines, first_line_number - 1, None), delimiter=separator, skipinitialspace=True, strict=strict
    )
    line_number = first_line_number
    try:
        for cells in reader:
            if cells := trim_cells(cells):
                yield line_number, cells
            line_number = first_line_number + reader.line_num
    except csv.Error as error:
        hint = 'Quotes must enclose a whole cell, and any inside it are doubled: """Red"" Meg".'
        raise ValidationError(ValidationIssue("", f"This is not readable CSV: {error}. {hint}", line_number)) from None
