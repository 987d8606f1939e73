"""The child process that reads a workbook from standard input, and writes its sheets to standard output as JSON."""

import io
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct

from gloaming.engine import limits
from gloaming.workspace.transfer.uncomputed_cells import UNCOMPUTED_TEXT, find_uncomputed_cells

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

#: The exit status for a file that is no workbook. Standard output then has the reason.
UNREADABLE_STATUS = 3

#: The row and column indexes of the first and the last cell.
type _CellRange = tuple[tuple[int, int], tuple[int, int]]


class Sheet(Struct):
    """One worksheet."""

    name: str
    is_hidden: bool
    #: The number and the cells of each row that is not blank.
    rows: list[tuple[int, list[str]]]


def main() -> None:
    """Convert the workbook. Exit with UNREADABLE_STATUS if it is invalid, and with 1 if it is too large."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    _limit_memory()
    data, sheets, cell_count = sys.stdin.buffer.read(), [], 0
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        uncomputed_cells = find_uncomputed_cells(data)
        for metadata in workbook.sheets_metadata:
            if metadata.visible != SheetVisibleEnum.Visible:
                sheets.append(Sheet(metadata.name, True, []))
            elif metadata.typ == SheetTypeEnum.WorkSheet:
                sheet, merged_ranges = _load_sheet(workbook, metadata.name)
                if (cell_count := cell_count + sheet.height * sheet.width) > limits.WORKBOOK_CELLS:
                    raise MemoryError
                rows = _read_rows(sheet, merged_ranges)
                _mark_cells(rows, uncomputed_cells.get(metadata.name, []), (sheet.start or (0, 0))[1])
                sheets.append(Sheet(metadata.name, False, rows))
    except MemoryError:
        raise
    # A damaged file can also make calamine panic, which is not an Exception.
    except BaseException as error:
        if "limit exceeded" in str(error):
            raise
        sys.stdout.buffer.write(str(error).encode(errors="replace"))
        sys.exit(UNREADABLE_STATUS)
    sys.stdout.buffer.write(msgspec.json.encode(sheets))


def _limit_memory() -> None:
    """Cap the data segment and disable core dumps, on the platforms that can."""
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # This fails if the inherited limit is already lower.
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (limits.WORKBOOK_MEMORY_BYTES, limits.WORKBOOK_MEMORY_BYTES))


def _load_sheet(workbook: CalamineWorkbook, name: str) -> tuple[CalamineSheet, list[_CellRange]]:
    """Return the sheet `name` and its merged ranges, which calamine cannot read from an OpenDocument file."""
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return workbook.get_sheet_by_name(name, load_merged_cells=False), []
    return sheet, sheet.merged_cell_ranges or []


def _read_rows(sheet: CalamineSheet, merged_ranges: list[_CellRange]) -> list[tuple[int, list[str]]]:
    """Return the rows of `sheet` that are not blank. A cell that is merged across rows is repeated in each."""
    first_row, first_column = sheet.start or (0, 0)
    rows: list[list[Any]] = sheet.to_python(preserve_errors=True)
    for (top, left), (bottom, _) in merged_ranges:
        if 0 <= top - first_row < len(rows) and 0 <= (column_index := left - first_column) < sheet.width:
            for row in rows[top - first_row + 1 : bottom - first_row + 1]:
                if any(cell != "" for cell in row):
                    row[column_index] = rows[top - first_row][column_index]
    return [
        (number, list(map(_format_cell, row)))
        for number, row in enumerate(rows, first_row + 1)
        if row.count("") < len(row)
    ]


def _mark_cells(rows: list[tuple[int, list[str]]], positions: list[tuple[int, int]], first_column: int) -> None:
    """Write UNCOMPUTED_TEXT at each of `positions` that is within `rows`, whose cells start at `first_column`."""
    cells_by_number = dict(rows)
    for number, column_index in positions:
        if 0 <= column_index - first_column < len(cells_by_number.get(number, ())):
            cells_by_number[number][column_index - first_column] = UNCOMPUTED_TEXT


def _format_cell(value: object) -> str:
    """Return the cell `value` as a CSV file would hold it."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        # A spreadsheet shows 15 digits, which hides the rounding error of a formula.
        return f"{value:.15g}"
    # An error, such as #REF!, has its text in `value`.
    return str(getattr(value, "value", value))


if __name__ == "__main__":
    main()
