"""Matching the headings of a cast list to the arguments of `new` and the fields of `set`."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches

from msgspec import Struct
from msgspec.structs import replace

from gloaming.engine.arguments import Argument
from gloaming.engine.text.name_matching import build_unknown_error, normalize_name
from gloaming.engine.text.value_parsing import get_creation_arguments, get_import_profile
from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.workspace.transfer.import_target import ImportTarget

#: The keys of the headings that make each row an NPC, if they are over the names.
NPC_NAME_KEYS = ("npcname", "adversary", "adversaryname")
#: The keys of the headings over the names, the likeliest first.
_NAME_KEYS = ("name", "character", "charactername", "pcname", *NPC_NAME_KEYS)
_COMMON_ALIASES = {"is npc": "npc", "pc npc": "npc", "pc or npc": "npc", "npc pc": "npc", "group name": "group"}
_COMMON_SUGGESTIONS = dict.fromkeys(
    ("team", "party", "faction", "crew", "squad", "side", "unit", "house", "household", "guild", "tag", "category"),
    "group",
) | dict.fromkeys(("is monster", "monster", "enemy"), "npc")
#: A field that only some actors have, such as `ability.charm`.
_DOTTED_FIELD_PATTERN = re.compile(r"[\w-]+\.\w.*")
_MAXIMUM_PATTERN = re.compile(r"max(?:imum)?(.+)|(.+?)max(?:imum)?")
_CURRENT_PATTERN = re.compile(r"(?:current|starting)(.+)|(.+)current")
_MIN_SUGGESTION_SIMILARITY = 0.7


class Column(Struct, frozen=True):
    """The meaning of one column. It is ignored if it has neither an argument nor a field."""

    #: The normalized heading.
    label: str
    argument: Argument | None = None
    field: str = ""
    #: Whether `field` is a pool, and the column is its maximum unless another column is.
    is_pool_size: bool = False

    @property
    def target(self) -> str:
        """The name of the argument or field, or ""."""
        return self.argument.name if self.argument else self.field


def build_heading_key(heading: str) -> str:
    """Return the letters and digits of `heading`, without case or accents, so that its spellings are equal."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", heading).casefold().replace("&", "and"))


class HeadingMatcher:
    """Matches headings to the arguments and fields of the campaign `target`. `mappings` override it, by heading.

    Raises:
        CommandRefusedError: If a field in `mappings` is unknown.
    """

    def __init__(self, target: ImportTarget, mappings: dict[str, str]) -> None:
        profile = get_import_profile(target.game)
        self._arguments = get_creation_arguments(target.game)
        self._field_names = [name for name in target.field_names if name not in ("name", "npc", "groups")]
        self._fields_by_key = {build_heading_key(name): name for name in self._field_names}
        declared_meters = target.settings.meters if profile.has_declared_meters else {}
        self._pool_names = {name for name, config in declared_meters.items() if config.start != 0}
        self._names_by_key = {
            build_heading_key(heading): name
            for heading, name in (_COMMON_ALIASES | profile.aliases | {name: name for name in self._arguments}).items()
        }
        self._suggestions = {
            build_heading_key(heading): name for heading, name in (_COMMON_SUGGESTIONS | profile.suggestions).items()
        }
        self._mappings = {
            self._build_mapping_key(heading): self._resolve_field(field) for heading, field in mappings.items()
        }
        self._unmatched_headings = {self._build_mapping_key(heading): heading for heading in mappings}
        self._name_keys = [key for key, column in self._mappings.items() if column.target == "name"]
        self._name_keys += [key for key in _NAME_KEYS if key not in self._mappings]

    @property
    def mapped_fields(self) -> list[str]:
        """The fields of `set` that `mappings` name."""
        return [column.field for column in self._mappings.values() if column.field]

    def is_name_heading(self, heading: str) -> bool:
        """Return True if `heading` can be the one over the names."""
        # UTF-16 that was read as UTF-8 has a NUL beside each letter.
        return build_heading_key(heading) in self._name_keys and "\0" not in heading

    def is_known_heading(self, heading: str) -> bool:
        """Return True if `heading` is mapped, or is the name or an alias of an argument or a field."""
        return self._build_mapping_key(heading) in self._mappings or bool(self._match_heading(heading).target)

    def is_argument_heading(self, heading: str) -> bool:
        """Return True if `heading` is the name or an alias of an argument other than `name`."""
        return self._names_by_key.get(build_heading_key(heading), "name") != "name"

    def match_columns(self, headings: Sequence[str]) -> list[Column]:
        """Return the column for each of `headings`, of which one must be a name heading.

        Raises:
            CommandRefusedError: If two headings mean the same argument, and it takes one value.
        """
        keys = list(map(self._build_mapping_key, headings))
        name_key = min((key for key in keys if key in self._name_keys), key=self._name_keys.index)
        mapped_targets = {self._mappings[key].target for key in keys if key in self._mappings}
        columns = []
        for column_number, (heading, key) in enumerate(zip(headings, keys, strict=True), 1):
            self._unmatched_headings.pop(key, None)
            if key == name_key:
                column = Column("", self._arguments["name"])
            elif key in self._mappings:
                column = self._mappings[key]
            else:
                column = self._match_heading(heading)
                is_list = column.argument and column.argument.many
                if column.target == "name" or (column.target in mapped_targets and not is_list):
                    column = Column("")
            columns.append(replace(column, label=normalize_name(heading).strip(":* ") or f"number {column_number}"))
        fields = {column.field for column in columns}
        columns = [
            replace(column, field=f"{column.field}.max")
            if column.is_pool_size and f"{column.field}.max" not in fields
            else column
            for column in columns
        ]
        return _resolve_duplicates(columns, headings)

    def find_nearest_field(self, label: str) -> str:
        """Return the argument or field that the ignored heading `label` most likely means, or "" if none is near."""
        key = build_heading_key(label)[:100]
        if self._build_mapping_key(label) in self._mappings or self.is_known_heading(label.partition(" (number")[0]):
            return ""
        candidates = self._suggestions | self._fields_by_key | self._names_by_key
        matches = get_close_matches(key, candidates, n=1, cutoff=_MIN_SUGGESTION_SIMILARITY)
        words = (word for word in map(build_heading_key, label.split()) if word in candidates)
        return next((name for match in (*matches, *words) if (name := candidates[match]) not in ("name", "id")), "")

    def validate_mappings_used(self) -> None:
        """Raise CommandRefusedError if a heading in `mappings` was in none of the header rows."""
        for heading in self._unmatched_headings.values():
            raise CommandRefusedError(ErrorCode.UNKNOWN, f"--map names {heading!r}, but no column has that heading.")

    @staticmethod
    def _build_mapping_key(heading: str) -> str:
        return build_heading_key(heading) or heading.strip()

    def _resolve_field(self, field: str) -> Column:
        if (column := self._match_heading(field)).target or not field:
            return column
        error = build_unknown_error(field, "field", list(dict.fromkeys((*self._arguments, *self._field_names))))
        raise CommandRefusedError(error.code, f"--map: {error.message}")

    def _match_heading(self, heading: str) -> Column:
        label = normalize_name(heading).strip(":* ")
        if _DOTTED_FIELD_PATTERN.fullmatch(label) and not label.startswith("max."):
            return Column("", field=self._fields_by_key.get(build_heading_key(label), label))
        # A parenthesis may be part of the meaning, as in `Hope (max)`, or a remark, as in `Aether (points)`.
        for text in (label, label.partition("(")[0]):
            if column := self._match_key(build_heading_key(text)):
                return column
        return Column("")

    def _match_key(self, key: str) -> Column | None:
        if name := self._names_by_key.get(key):
            return Column("", self._arguments[name]) if name in self._arguments else Column("", field=name)
        stem = key.rstrip("0123456789")
        for singular in (stem, stem.removesuffix("s"), re.sub("ies$", "y", stem)):
            if (argument := self._arguments.get(self._names_by_key.get(singular, ""))) and argument.many:
                return Column("", argument)
        for pattern, suffix in ((_MAXIMUM_PATTERN, ".max"), (_CURRENT_PATTERN, "")):
            if match := pattern.fullmatch(key):
                name = self._names_by_key.get(match[1] or match[2], match[1] or match[2])
                if field := self._fields_by_key.get(build_heading_key(name + suffix)):
                    return Column("", self._arguments.get(name) if suffix else None, field)
        field = self._fields_by_key.get(key)
        return Column("", field=field, is_pool_size=field in self._pool_names) if field else None


def _resolve_duplicates(columns: list[Column], headings: Sequence[str]) -> list[Column]:
    """Return `columns` with one column for each field and each single-valued argument."""
    # Beside `Max Vitality`, `Vitality` is the current value.
    sized_meters = {column.target for column in columns if column.argument and column.field}
    first_headings: dict[str, str] = {}
    used_fields, used_labels, result = set[str](), set[str](), []
    for column_number, (column, heading) in enumerate(zip(columns, headings, strict=True), 1):
        if column.argument and not column.field and column.target in sized_meters:
            column = Column(column.label, field=column.target)
        if column.argument and not column.argument.many:
            if (first := first_headings.get(column.target)) is not None:
                description = f"called {heading}" if first == heading else f"for {column.target}: {first} and {heading}"
                raise CommandRefusedError(
                    ErrorCode.INVALID, f"There are two columns {description}. Rename or delete one."
                )
            first_headings[column.target] = heading
        elif not column.argument:
            # A duplicate would silently overwrite the first column. With a unique label, it is reported as ignored.
            if column.label in used_labels or column.field in used_fields:
                column = Column(f"{column.label} (number {column_number})")
            used_labels.add(column.label)
            used_fields |= {column.field} - {""}
        result.append(column)
    return result
