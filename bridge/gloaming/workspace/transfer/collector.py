"""Reading the files and directories that are passed to `gloam import` into one command."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any
from zlib import crc32

import msgspec

from gloaming.engine import limits
from gloaming.engine.values import format_list
from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.foundry.actor_data import NON_CHARACTER_TYPES
from gloaming.foundry.systems.source_data import upgrade_document
from gloaming.storage.file_format import find_format_violation
from gloaming.storage.file_io import decode_text, detect_encoding, read_bytes
from gloaming.workspace.documents.decoder import decode_json
from gloaming.workspace.documents.error_location import locate_errors
from gloaming.workspace.documents.model import JsonObject
from gloaming.workspace.transfer.actor_table import ActorTable, ActorTableReader, MissingHeaderError
from gloaming.workspace.transfer.commands import Import
from gloaming.workspace.transfer.csv_format import trim_cells
from gloaming.workspace.transfer.foundry_rows import FoundryActor, convert_foundry_actors
from gloaming.workspace.transfer.headings import build_heading_key
from gloaming.workspace.transfer.import_files import FORMATS_BY_SUFFIX, ImportFile, iterate_files
from gloaming.workspace.transfer.import_items import DocumentImport, RowImport
from gloaming.workspace.transfer.import_options import ImportOptions
from gloaming.workspace.transfer.import_target import ImportTarget
from gloaming.workspace.transfer.nedb_format import decode_nedb
from gloaming.workspace.transfer.workbook_format import read_workbook

#: The number of files, rows or columns that a message names.
_MAX_LISTED_COUNT = 50
_REASONS_BY_SUFFIX = {".ldb": "part of a LevelDB pack: import what `fvtt package unpack` writes"}


class ImportCollector:
    """Builds one `import` command for the campaign `target` from files, which are read with `options`.

    Raises:
        CommandRefusedError: If `options` maps a heading to an unknown field.
    """

    def __init__(self, target: ImportTarget, options: ImportOptions) -> None:
        self._target = target
        self._options = options
        self._table_reader = ActorTableReader(target, options)
        self._actors: list[DocumentImport] = []
        self._rows: list[RowImport] = []
        self._foundry_actors: list[FoundryActor] = []
        self._tables: list[DocumentImport] = []
        self._settings: list[DocumentImport] = []
        #: Whether a table or settings file was itself an argument, which implies `--table`.
        self._has_explicit_table = False
        self._ignored_labels: dict[str, None] = {}
        #: Each location that was not imported, with the reason.
        self._ignored: list[str] = []
        #: Each Foundry actor that cannot be a character, with the reason.
        self._skipped: list[str] = []
        #: The rows and Foundry actors in which only a name was found.
        self._name_only_labels: list[str] = []
        self._omissions: list[str] = []
        #: Each file whose legacy encoding was inferred from its text, with that encoding.
        self._guessed_encodings: list[str] = []

    def find_files(self, paths: Iterable[Path]) -> list[ImportFile]:
        """Return the files to read for `paths`, which may be directories.

        Raises:
            CommandRefusedError: If there are more files than an import may have.
        """
        files: dict[str, ImportFile] = {}
        for path in paths:
            for file in iterate_files(path):
                if file.is_explicit:
                    files[file.path] = file
                elif file.suffix in FORMATS_BY_SUFFIX:
                    files.setdefault(file.path, file)
                else:
                    self._ignore_location(file.label, _REASONS_BY_SUFFIX.get(file.suffix, "an unknown format"))
                if len(files) > limits.ACTORS + 2:
                    raise CommandRefusedError(
                        ErrorCode.LIMIT, f"{path} has more than the limit of {limits.ACTORS:,} files."
                    )
        return list(files.values())

    def read_file(self, file: ImportFile) -> None:
        """Collect the contents of `file`.

        Raises:
            CommandRefusedError: If the file is unreadable or invalid, or the import exceeds the actor limit.
        """
        data = read_bytes(file.path)
        if file.suffix == ".db" and not file.is_explicit and b"\0" in data[:100]:
            self._ignore_location(file.label, "not a NeDB file")
        elif (file_format := file.detect_format(data)) == "workbook":
            self._collect_workbook(file, data)
        elif file_format == "csv":
            self._collect_table(self._table_reader.read_csv(self._decode_text(file, data), file.label, file.source))
        elif file_format == "nedb":
            text = self._decode_text(file, data)
            with locate_errors(file.label):
                documents = decode_nedb(text)
            for line_number, document in documents:
                self._collect_json(document, file, f"{file.label}:{line_number}")
        else:
            text = self._decode_text(file, data)
            with locate_errors(file.label):
                content = decode_json(text.encode()) if file_format == "json" else _decode_yaml(text)
            self._collect_json(content, file, file.label, crc32(data))
        if len(self._actors) + len(self._rows) + len(self._foundry_actors) > limits.ACTORS:
            raise CommandRefusedError(
                ErrorCode.LIMIT, f"{file.label} makes this import exceed the limit of {limits.ACTORS:,} characters."
            )

    def build_command(self) -> JsonObject:
        """Return the serialized `import` command for the files that were read.

        Raises:
            CommandRefusedError: If nothing was collected, more than one table was, or a Foundry actor is invalid.
        """
        for noun, documents in (("a table", self._tables), ("settings", self._settings)):
            if len(documents) > 1:
                locations = format_list([document.place for document in documents])
                raise CommandRefusedError(ErrorCode.INVALID, f"{locations} each contain {noun}. Import one.")
        matcher = self._table_reader.matcher
        matcher.validate_mappings_used()
        foundry = convert_foundry_actors(self._target, self._foundry_actors, is_npc=self._options.npc)
        if not (self._actors or self._rows or foundry.rows or self._tables or self._settings):
            if foundry.skipped:
                raise foundry.skipped[0][1]
            raise CommandRefusedError(
                ErrorCode.INVALID, " ".join(["There is no character to import.", *self.list_warnings()])
            )
        self._skipped += [f"{name} ({error.message})" for name, error in foundry.skipped]
        self._name_only_labels += foundry.name_only_labels
        self._omissions += foundry.omissions
        suggestions = {
            label: matcher.find_nearest_field(label) for label in islice(self._ignored_labels, _MAX_LISTED_COUNT)
        }
        verb = Import(
            actors=tuple(self._actors),
            rows=(*self._rows, *foundry.rows),
            table=self._tables[0] if self._tables else None,
            take_table=self._options.take_table or self._has_explicit_table,
            settings=self._settings[0].data if self._settings else {},
            overwrite=self._options.overwrite,
            ignored_columns=dict.fromkeys(self._ignored_labels, "") | suggestions,
            required_columns=tuple(matcher.mapped_fields),
        )
        command: JsonObject = msgspec.to_builtins(verb)
        return command

    def list_warnings(self) -> list[str]:
        """Return the warnings about the input that was left out or guessed."""
        title = self._target.game.title
        templates = {
            "Skipped {}.": self._skipped,
            "Ignored {}.": self._ignored,
            f"Found none of {title}'s fields for {{}}, so only names were read.": self._name_only_labels,
            "Check these against Foundry, since something could not be counted: {}.": self._omissions,
            "Read {}. If names are garbled, undo this, and give --encoding or save as UTF-8.": self._guessed_encodings,
        }
        return [
            template.replace("{}", format_list(items, max_count=_MAX_LISTED_COUNT))
            for template, items in templates.items()
            if items
        ]

    def _ignore_location(self, location: str, reason: str) -> None:
        self._ignored.append(f"{location} ({reason})")

    def _decode_text(self, file: ImportFile, data: bytes) -> str:
        encoding = self._options.encoding or detect_encoding(data)
        if encoding and not (self._options.encoding or encoding.lower().startswith("utf")):
            self._guessed_encodings.append(f"{file.label} as {encoding}")
        return decode_text(data, file.label, encoding)

    def _collect_workbook(self, file: ImportFile, data: bytes) -> None:
        """Collect each visible sheet that is a cast list. Beside one that has fields, a list of only names is not."""
        sheets, tables = read_workbook(data, file.label), {}
        header_errors = []
        for sheet in sheets:
            label = f"{file.label}[{sheet.name}]" if len(sheets) > 1 else file.label
            if sheet.is_hidden:
                self._ignore_location(label, "a hidden sheet")
            elif sheet.rows:
                records = ((number, trimmed) for number, cells in sheet.rows if (trimmed := trim_cells(cells)))
                try:
                    tables[label] = self._table_reader.read_records(records, label, file.source, sheet.name)
                except MissingHeaderError as error:
                    header_errors.append(error)
                    self._ignore_location(label, "no column called name")
        if header_errors and not tables:
            raise header_errors[0]
        has_fields = any(table.has_fields for table in tables.values())
        for label, table in tables.items():
            if table.has_fields or not has_fields:
                self._collect_table(table)
            else:
                self._ignore_location(label, f"none of {self._target.game.title}'s fields")

    def _collect_table(self, table: ActorTable) -> None:
        for location in table.ignored_rows:
            self._ignore_location(location, "a row of totals")
        for location in table.ambiguous_titles:
            self._ignore_location(location, "a title above headings")
        self._ignored_labels |= table.ignored_labels
        # If other rows have more cells, a name-only row may be a footer, a comment or a row with another separator.
        name_only_labels = [
            f"{row.new['name']} ({row.place})"
            for row in table.rows
            if len(row.new) == 1 and not (row.columns or row.id)
        ]
        if len(name_only_labels) < len(table.rows):
            self._name_only_labels += name_only_labels
        self._rows += table.rows

    def _collect_json(self, content: Any, file: ImportFile, location: str, checksum: int = -1) -> None:
        """Classify `content`, which is in `file`, by its keys. Collect it, or record why it is ignored."""
        match upgrade_document(content) if isinstance(content, dict) else content:
            case list() if len(content) > limits.ACTORS:
                raise CommandRefusedError(
                    ErrorCode.LIMIT, f"{location} has more than the limit of {limits.ACTORS:,} characters."
                )
            case list():
                for item_number, item in enumerate(content, 1):
                    self._collect_json(
                        item if isinstance(item, dict) else None, file, f"{location}, item {item_number}"
                    )
            case {"rules": _} if violation := find_format_violation(content):
                raise CommandRefusedError(ErrorCode.INVALID, f"{location}: format: {violation}")
            case {"rules": _, "actors": list(actors)}:
                self._collect_json(actors, file, location)
                if isinstance(table := content.get("table"), dict):
                    self._tables.append(DocumentImport(location, table))
                self._collect_settings(content, location)
            case {"rules": _, "settings": _}:
                self._collect_settings(content, location)
                self._has_explicit_table |= file.is_explicit
            # An Adventure. If it was unpacked with --expandAdventures, it lists the names of its actors' files.
            case {"actors": list(actors)} if any(isinstance(actor, dict) for actor in actors):
                self._collect_json(actors, file, location)
            case {"_key": str(key)} if not key.startswith("!actors!"):
                self._ignore_location(location, f"one of Foundry's {key.strip('!').partition('!')[0][:40]}")
            case {"name": name, "type": str(foundry_type), "system": dict()} as data:
                foundry_type = build_heading_key(foundry_type[:40])
                data = data | {"type": foundry_type}
                if _is_foundry_item(data):
                    self._ignore_location(location, f"a Foundry {foundry_type}")
                elif foundry_type in NON_CHARACTER_TYPES:
                    self._skipped.append(
                        f"{str(name)[: limits.NAME_LENGTH]} ({location}: a {foundry_type} is not a character)"
                    )
                else:
                    self._foundry_actors.append(FoundryActor(location, file.source, data))
            case {"now": _} if "name" not in content:
                self._tables.append(DocumentImport(location, content, checksum))
                self._has_explicit_table |= file.is_explicit
            case dict() if content.keys() & {"rules", "meters", "npc"}:
                self._actors.append(DocumentImport(location, content, checksum))
            case _:
                self._ignore_location(location, "no actor")

    def _collect_settings(self, export: JsonObject, location: str) -> None:
        if "settings" not in export:
            return
        if export["rules"] != (game_name := self._target.game.name):
            message = f"This file is for {str(export['rules'])[:40]}, and the campaign plays {game_name}."
            raise CommandRefusedError(ErrorCode.INVALID, f"{location}: rules: {message}")
        if not isinstance(export["settings"], dict):
            raise CommandRefusedError(ErrorCode.INVALID, f"{location}: settings: Expected an object.")
        self._settings.append(DocumentImport(location, export["settings"]))


def _decode_yaml(text: str) -> Any:
    from gloaming.workspace.transfer.yaml_format import decode_yaml  # Slow to import.

    return decode_yaml(text)


def _is_foundry_item(data: JsonObject) -> bool:
    """Return True if `data` is an exported item, which resembles an actor that has neither items nor a token."""
    return (
        not data.keys() & {"_key", "items", "prototypeToken", "token"}
        and "effects" in data
        and data["type"] not in ("character", "npc", "adversary", "environment", "companion")
    )
