"""Reading the rows of a cast list, from the records of a CSV file or of a workbook's sheet."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise, zip_longest
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from gloaming.engine import limits
from gloaming.engine.arguments import Argument
from gloaming.engine.text.value_parsing import get_import_profile, parse_argument_value, parse_id
from gloaming.engine.validation_issue import ValidationError, ValidationIssue
from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.workspace.documents.error_location import LocatedError, locate_errors
from gloaming.workspace.transfer.bonus_cells import normalize_bonus_item, separate_bonus_items
from gloaming.workspace.transfer.csv_format import (
    MAX_HEADER_SEARCH_ROWS,
    Record,
    read_csv_records,
    trim_cells,
    unescape_cell,
)
from gloaming.workspace.transfer.headings import NPC_NAME_KEYS, Column, HeadingMatcher, build_heading_key
from gloaming.workspace.transfer.import_items import RowImport
from gloaming.workspace.transfer.import_options import ImportOptions
from gloaming.workspace.transfer.import_target import ImportTarget
from gloaming.workspace.transfer.list_titles import ListKind, classify_titles
from gloaming.workspace.transfer.uncomputed_cells import UNCOMPUTED_TEXT

_TOTAL_KEYS = ("total", "totals", "subtotal", "grandtotal", "sum")
_ERROR_VALUE_PATTERN = re.compile(r"#(?:N/A|(?:REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC|ERROR)!|NAME\?)")
#: The keys of the headings under which a list may say which rows are NPCs, and what their cells then mean.
_KIND_KEYS = ("type", "kind", "role", "charactertype")
_NPC_BY_KIND = dict.fromkeys(("npc", "adversary", "environment", "monster"), True) | dict.fromkeys(
    ("pc", "player", "playercharacter"), False
)

#: The number of rows above a later header that are searched for its title, since a subtitle may follow that.
_MAX_TITLE_ROWS = 3

#: A row's location and cells.
type _Row = tuple[str, list[str]]


class MissingHeaderError(CommandRefusedError):
    """A table has no heading over its names."""


class ActorTable(Struct):
    """The contents of one CSV file or sheet."""

    rows: list[RowImport] = []
    #: The labels of the ignored columns that have a value, in order.
    ignored_labels: dict[str, None] = {}
    #: The locations of the rows of totals.
    ignored_rows: list[str] = []
    #: The text and location of each skipped title that may instead be a character with only a name.
    ambiguous_titles: list[str] = []
    #: Whether a heading other than that of the names was recognized.
    has_fields: bool = False


class ActorTableReader:
    """Reads cast lists for the campaign `target`, with `options`."""

    def __init__(self, target: ImportTarget, options: ImportOptions) -> None:
        self._game = target.game
        self._profile = get_import_profile(target.game)
        self._is_npc_default = options.npc
        self.matcher = HeadingMatcher(target, options.mappings)

    def read_csv(self, text: str, label: str, source: str) -> ActorTable:
        """Return the table in the CSV `text`. The other arguments and the errors are those of `read_records`."""
        return self.read_records(read_csv_records(text, self.matcher.is_name_heading), label, source)

    def read_records(self, records: Iterator[Record], label: str, source: str, sheet_name: str = "") -> ActorTable:
        """Return the table in `records`, with `label` in the location of each row and `source` as its source.

        If `sheet_name` or a list's title names NPCs, its rows default to NPCs. A title applies until one names a kind.

        Raises:
            MissingHeaderError: If there is no heading over the names.
            CommandRefusedError: If the table is ambiguous, exceeds a limit, or has an invalid row.
        """
        with locate_errors(label):
            all_records = list(islice(records, MAX_HEADER_SEARCH_ROWS + limits.ACTORS + 1))
        if any(len(cells) > limits.COLUMNS for _, cells in all_records):
            raise CommandRefusedError(
                ErrorCode.LIMIT, f"{label} has more than the limit of {limits.COLUMNS:,} columns."
            )
        header_index = self._find_header(all_records, label)
        if len(all_records) - header_index - 1 > limits.ACTORS:
            raise CommandRefusedError(
                ErrorCode.LIMIT, f"{label} has more than the limit of {limits.ACTORS:,} characters."
            )
        if self._is_transposed(all_records[header_index:], label):
            rows = self._transpose_records(all_records, header_index, label)
        else:
            rows = [(f"{label}:{number}", cells) for number, cells in all_records[header_index:]]
        table = ActorTable()
        locations_after_blank = {
            f"{label}:{number}" for (previous, _), (number, _) in pairwise(all_records) if number > previous + 1
        }
        sheet_kind = classify_titles([sheet_name])
        list_kind = classify_titles(cell for _, cells in all_records[:header_index] for cell in cells) or sheet_kind
        sections = list(self._split_sections(rows))
        for section_number, (columns, section_rows) in enumerate(sections, 1):
            title_index = len(section_rows)
            if section_number < len(sections):
                title_index = _find_title_index(section_rows, locations_after_blank)
            kind = sheet_kind if sheet_kind == "npc" else list_kind
            self._read_section(columns, section_rows[:title_index], source, table, kind)
            titles = {location: "".join(cells) for location, cells in section_rows[title_index:]}
            # A title such as Adversary is also a name heading, so it is the header of an empty section.
            header_titles = [columns[-1].label] if not section_rows else []
            if title_kind := classify_titles([*titles.values(), *header_titles]):
                list_kind = title_kind
            else:
                table.ambiguous_titles += [
                    f"{title[: limits.NAME_LENGTH]} at {location}" for location, title in titles.items()
                ]
        return table

    def _find_header(self, records: list[Record], label: str) -> int:
        """Return the index of the first of `records` with a name heading, preferring one that is not a title."""
        candidates = [
            (_is_form_label(cells), index)
            for index, (_, cells) in enumerate(records[:MAX_HEADER_SEARCH_ROWS])
            if any(map(self.matcher.is_name_heading, cells))
        ]
        if not candidates:
            excerpt = f" It starts {','.join(records[0][1])[:40]!r}." if records else ""
            hint = "Give it a row of headings, such as name,group, and save it as UTF-8, or use --map HEADING=name."
            raise MissingHeaderError(ErrorCode.INVALID, f"{label} has no column called name.{excerpt} {hint}")
        return min(candidates)[1]

    def _is_transposed(self, records: list[Record], label: str) -> bool:
        """Return True if the headings run down the column of the name heading in the first of `records`.

        Raises:
            LocatedError: If they may run either way.
        """
        (_, header), *body = records
        name_index, *other_indexes = (index for index, cell in enumerate(header) if cell)
        if not (other_indexes and self.matcher.is_name_heading(header[name_index])):
            return False
        if any(self.matcher.is_known_heading(header[index]) for index in other_indexes):
            return False
        labels = [(number, cells[name_index]) for number, cells in body[: limits.COLUMNS] if cells[name_index:]]
        known_labels = [
            (number, cell)
            for number, cell in labels
            if self.matcher.is_known_heading(cell) and not self.matcher.is_name_heading(cell) and "." not in cell
        ]
        if 0 < len(known_labels) < 3 and len(known_labels) <= len(labels) / 2:
            number, cell = known_labels[0]
            message = (
                f"{cell!r} is a field, so each character may be a column instead of a row. "
                "Give another heading a field with --map HEADING=FIELD, or none with --map HEADING=."
            )
            raise LocatedError(label, ValidationError(ValidationIssue("", message, number)))
        return bool(known_labels)

    def _transpose_records(self, records: list[Record], header_index: int, label: str) -> list[_Row]:
        """Return the columns of `records` as rows, headings first. Titles above `header_index` are left out."""
        name_index = next(index for index, cell in enumerate(records[header_index][1]) if cell)
        lines = [
            cells[name_index:]
            for index, (_, cells) in enumerate(records)
            if cells[name_index:] and (index >= header_index or self.matcher.is_known_heading(cells[name_index]))
        ]
        if len(lines) * max(map(len, lines)) > limits.WORKBOOK_CELLS:
            raise CommandRefusedError(
                ErrorCode.LIMIT, f"{label} has more than the limit of {limits.WORKBOOK_CELLS:,} cells."
            )
        columns = enumerate((trim_cells(list(cells)) for cells in zip_longest(*lines, fillvalue="")), name_index + 1)
        return [(f"{label}, column {number}", cells) for number, cells in columns if cells]

    def _split_sections(self, rows: list[_Row]) -> Iterator[tuple[list[Column], list[_Row]]]:
        """Yield the columns of each header in `rows`, with the rows under it.

        Printed and concatenated files repeat the header, and the first row that matched may have been a title.
        """
        start_index = 0
        while start_index < len(rows):
            location, headings = rows[start_index]
            with locate_errors(location):
                columns = self.matcher.match_columns(list(map(unescape_cell, headings)))
            name_index = next(index for index, column in enumerate(columns) if column.target == "name")
            end_index = start_index + 1
            while end_index < len(rows) and not (
                self._is_header_row(rows[end_index][1], headings, name_index)
                or self._is_titled_header_row(rows[end_index][1], rows[end_index - 1][1])
            ):
                end_index += 1
            yield columns, rows[start_index + 1 : end_index]
            start_index = end_index

    def _is_titled_header_row(self, cells: list[str], previous_cells: list[str]) -> bool:
        """Return True if `cells` have a name heading, and `previous_cells` are a title with a kind of character."""
        return (
            sum(map(bool, previous_cells)) == 1
            and any(map(self.matcher.is_name_heading, cells))
            and classify_titles(previous_cells) is not None
        )

    def _is_header_row(self, cells: list[str], headings: list[str], name_index: int) -> bool:
        if not (cells[name_index:] and self.matcher.is_name_heading(cells[name_index])):
            return False
        # Foundry's default actor name is Character, so that word alone does not indicate a header.
        if len(cells) == len(headings) and list(map(build_heading_key, cells)) == list(
            map(build_heading_key, headings)
        ):
            return True
        # An exported row ends in its id, and may have any text, such as the name Character in the group NPC.
        has_id = headings[-1] == "id" and len(cells) == len(headings) and any(map(str.isdigit, cells[-1]))
        return not has_id and any(map(self.matcher.is_argument_heading, cells))

    def _read_section(
        self, columns: list[Column], rows: list[_Row], source: str, table: ActorTable, list_kind: ListKind | None
    ) -> None:
        """Add `rows`, which are under the header `columns` and a title of `list_kind`, to `table`."""
        targets = {column.target for column in columns}
        table.has_fields |= bool(targets - {"name", ""})
        name_index = next(index for index, column in enumerate(columns) if column.target == "name")
        kind_index = None if "npc" in targets else _find_kind_column(columns, rows)
        parsed_rows, ignored_indexes = [], set[int]()
        for location, cells in rows:
            is_total = build_heading_key("".join(cells[name_index : name_index + 1])) in _TOTAL_KEYS
            if is_total and not any(
                cell and column.field == "id" for column, cell in zip(columns, cells, strict=False)
            ):
                table.ignored_rows.append(location)
                continue
            with locate_errors(location):
                row = self._parse_row(columns, cells, RowImport(location, {}, source=source), ignored_indexes)
            if kind_index is not None and (kind := "".join(cells[kind_index : kind_index + 1])):
                row.new["npc"] = _NPC_BY_KIND.get(build_heading_key(kind), False)
            if self._is_npc_default and "npc" not in row.new:
                row = replace(row, as_npc=True)
            parsed_rows.append(row)
        table.ignored_labels |= dict.fromkeys(columns[index].label for index in sorted(ignored_indexes - {kind_index}))
        # In a list of only stat blocks, a row that lacks all of an NPC's values is still an NPC.
        npc_arguments = set(self._profile.npc_arguments)
        # A mixed list that does not mark its NPCs defaults to NPCs, so that it reveals nothing to players.
        has_npc_title = list_kind == "npc" or (list_kind == "mixed" and "npc" not in targets and kind_index is None)
        is_npc_list = (
            has_npc_title
            or build_heading_key(columns[name_index].label) in NPC_NAME_KEYS
            or (
                not targets & {"npc", *self._profile.pc_arguments}
                and any(npc_arguments & row.new.keys() for row in parsed_rows)
            )
        )
        table.rows += [
            replace(row, stat_block=True) if is_npc_list or npc_arguments & row.new.keys() else row
            for row in parsed_rows
        ]

    def _parse_row(
        self, columns: list[Column], cells: list[str], row: RowImport, ignored_indexes: set[int]
    ) -> RowImport:
        """Return the empty `row` with the values of `cells`. Add the index of each unused cell to `ignored_indexes`."""
        if len(cells) > len(columns):
            counts = f"This row has {len(cells)} cells under {len(columns)} headings"
            raise CommandRefusedError(ErrorCode.INVALID, f"{counts}. Quote any text that contains the separator.")
        arguments: dict[str, Any] = {}
        fields: dict[str, str] = {}
        for index, (column, cell) in enumerate(zip(columns, cells, strict=False)):
            if not cell or self._is_placeholder(column, cell):
                continue
            if not column.target:
                ignored_indexes.add(index)
            elif _ERROR_VALUE_PATTERN.fullmatch(cell):
                message = f"The spreadsheet has the error {cell} here. Repair its formula."
                raise ValidationError(ValidationIssue(column.target, message))
            elif cell == UNCOMPUTED_TEXT:
                message = "This formula has no stored result. Open the workbook in a spreadsheet, and save it."
                raise ValidationError(ValidationIssue(column.target, message))
            elif (argument := column.argument) is None:
                fields[column.field] = unescape_cell(cell)
            elif argument.many:
                items = self._split_cell(column.label, argument, unescape_cell(cell))
                arguments.setdefault(argument.name, []).extend(parse_argument_value(argument, item) for item in items)
            elif argument.name == "npc" and build_heading_key(cell) in _NPC_BY_KIND:
                arguments["npc"] = _NPC_BY_KIND[build_heading_key(cell)]
            else:
                arguments[argument.name] = parse_argument_value(argument, unescape_cell(cell))
        if "name" not in arguments:
            raise CommandRefusedError(ErrorCode.INVALID, "name: It is blank. Give this row a name, or delete it.")
        actor_id = parse_id(fields.pop("id")) if "id" in fields else ""
        # If row numbers counted as ids, the first actor of one file would overwrite the first actor of another.
        is_row_number = actor_id.isdecimal() and len(actor_id) < 8
        return replace(row, new=arguments, columns=fields, id="" if is_row_number else actor_id)

    def _is_placeholder(self, column: Column, cell: str) -> bool:
        """Return True if `cell` stands for no value: a dash, or a word such as None where no text is expected."""
        if not cell.strip("-–—"):
            return True
        if (word := self._profile.blank_words.get(column.target)) and cell.casefold().startswith(word):
            return True
        is_optional = column.target in (*self._game.rated_arguments, *self._profile.blank_words)
        return is_optional and cell.casefold() in ("none", "n/a")

    def _split_cell(self, label: str, argument: Argument, cell: str) -> list[str]:
        """Split `cell` into values. Prose may contain a semicolon, so it separates only under a plural `label`."""
        separators = ";|\n" if label.endswith("s") else ""
        source = self._game.foundry_profile.creation_sources.get(argument.name)
        has_bonuses = source is not None and source.kind == "bonuses"
        if argument.name == "group":
            separators += ",\n"
        elif argument.name in self._game.rated_arguments and not label[-1].isdecimal():
            cell = separate_bonus_items(cell) if has_bonuses else cell
            # Stat blocks list rated values as `Ambusher +3, Keen Senses +2`.
            cell = re.sub(r"([+:] ?\d++|= ?\+?\w++|\dd6|\)) *+[,;]", "\\1\n", cell)
            separators += "\n"
        parts = re.split(f"[{separators}]", cell) if separators else [cell]
        items = [part.strip() for part in parts if part.strip()]
        return list(map(normalize_bonus_item, items)) if has_bonuses else items


def _find_title_index(rows: list[_Row], locations_after_blank: set[str]) -> int:
    """Return the index in `rows` at which the next header's title starts, or `len(rows)` if it has none.

    A title has one cell. It names a kind of character, or follows a blank row or a row with more cells.
    """
    start_index = len(rows)
    while start_index > max(len(rows) - _MAX_TITLE_ROWS, 0) and sum(map(bool, rows[start_index - 1][1])) == 1:
        start_index -= 1
        if rows[start_index][0] in locations_after_blank:
            break
    indexes = range(start_index, len(rows))
    if kind_indexes := [index for index in indexes if classify_titles(rows[index][1])]:
        return kind_indexes[-1]
    if len(indexes) == 1 and (start_index > 0 or rows[start_index][0] in locations_after_blank):
        return start_index
    return len(rows)


def _is_form_label(cells: list[str]) -> bool:
    """Return True if `cells` are a label and a value, as in a title such as `Name:,Spring event`."""
    return [cell.endswith(":") for cell in cells if cell] == [True, False]


def _find_kind_column(columns: list[Column], rows: list[_Row]) -> int | None:
    """Return the index of an otherwise ignored column such as Type, if it says which of `rows` are NPCs."""
    for index, column in enumerate(columns):
        if not column.target and build_heading_key(column.label) in _KIND_KEYS:
            kinds = {build_heading_key(cells[index]) for _, cells in rows if len(cells) > index} - {""}
            if kinds & _NPC_BY_KIND.keys() and kinds <= {"character", *_NPC_BY_KIND}:
                return index
    return None
