"""Finding the formulas of an .xlsx file that have no stored result, which calamine reads as blank cells.

A spreadsheet stores each result when it saves. A script that writes a workbook usually does not.
"""

import io
import re
import zipfile
from functools import reduce
from xml.etree import ElementTree

#: The text that stands for such a cell.
UNCOMPUTED_TEXT = "#UNCOMPUTED!"

#: A cell with `t="str"` has a result, which may be empty text.
_CELL_PATTERN = re.compile(
    rb'<c r="([A-Z]{1,3})(\d{1,7})"(?![^<>]*t="str")[^<>]*+><f\b[^<>]*+>(?:[^<]*+</f>)?(?:<v ?/>|<v></v>)?</c>'
)


def find_uncomputed_cells(data: bytes) -> dict[str, list[tuple[int, int]]]:
    """Return the row number and column index of each such cell of the workbook `data`, by sheet name."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            relationships = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
            paths = {item.get("Id"): item.get("Target", "").removeprefix("/xl/") for item in relationships}
            return {
                sheet.get("name", ""): _list_cells(archive.read(f"xl/{paths[value]}"))
                for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
                for key, value in sheet.items()
                if key.endswith("}id")
            }
    except zipfile.BadZipFile, KeyError, ElementTree.ParseError:
        return {}  # It is a workbook in another format.


def _list_cells(sheet_xml: bytes) -> list[tuple[int, int]]:
    return [
        (int(number), reduce(lambda total, letter: total * 26 + letter - ord("A") + 1, letters, 0) - 1)
        for letters, number in (_CELL_PATTERN.findall(sheet_xml) if b"<f" in sheet_xml else ())
    ]
