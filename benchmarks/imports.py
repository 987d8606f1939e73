"""`gloam import` of each format, against a tenth of the rows or columns."""

import json
import os

from benchmarks.results import build_ratio_row
from benchmarks.verbs import WHOLE_CAMPAIGN
from gloaming.engine import limits
from tests.support.import_files import build_ods, build_xlsx

COLUMN_COUNT = 16_000
WIDE_ROW_COUNT = 20


def _build_rows(row_count, extra_column_count=0):
    extra_headings = [f"Note {number}" for number in range(extra_column_count)]
    rows = [[f"Extra {number}", "mill", number % 5, *["x"] * extra_column_count] for number in range(row_count)]
    return [["Name", "Group", "Aether", *extra_headings], *rows]


def _build_actors(row_count, extra_key_count=0):
    extra_values = {f"note{number}": "x" for number in range(extra_key_count)}
    return [
        {"_id": f"a{number}", "name": f"Extra {number}", "type": "npc", "system": {"aether": number % 5} | extra_values}
        for number in range(row_count)
    ]


def _format_yaml(actor):
    values = "".join(f"  {key}: {value}\n" for key, value in actor["system"].items())
    return f"---\n_id: {actor['_id']}\nname: {actor['name']}\ntype: npc\nsystem:\n{values}"


#: By file name, the function from the numbers of rows and of extra columns to its contents.
BUILDERS = {
    "cast.csv": lambda *size: "\n".join(",".join(map(str, row)) for row in _build_rows(*size)).encode(),
    "cast.xlsx": lambda *size: build_xlsx({"Cast": _build_rows(*size)}),
    "cast.ods": lambda *size: build_ods(_build_rows(*size)),
    "adventure.json": lambda *size: json.dumps({"name": "Extras", "actors": _build_actors(*size)}).encode(),
    "actors.yml": lambda *size: "".join(map(_format_yaml, _build_actors(*size))).encode(),
    "actors.db": lambda *size: "\n".join(map(json.dumps, _build_actors(*size))).encode(),
}


def measure_imports(bench):
    """Processor time of `gloam import` by format: 100,000 actors and 16,000 columns, against a tenth of each."""
    actor_count = 1_000 if bench.quick else limits.ACTORS
    for name, build_data in BUILDERS.items():
        sizes_by_label = {
            f"{actor_count:,} actors": [(actor_count // 10, 0), (actor_count, 0)],
            f"{COLUMN_COUNT:,} columns": [(WIDE_ROW_COUNT, COLUMN_COUNT // 10), (WIDE_ROW_COUNT, COLUMN_COUNT)],
        }
        for label, sizes in sizes_by_label.items():
            small, large = (_time_import(bench, name, size, build_data(*size)) for size in sizes)
            yield build_ratio_row(WHOLE_CAMPAIGN, f"`gloam import {name}`, {label}", large, "a tenth of them", small)


def _time_import(bench, name, size, data):
    """Return the user processor seconds of one import. Each runs once, so its elapsed time would be too noisy."""
    gloam = bench.create_runner(f"import-{name}-{size[0]}-{size[1]}")
    gloam("init hexenstein")
    (gloam.root / name).write_bytes(data)
    start = os.times()
    gloam(f"import {name}")
    return os.times().children_user - start.children_user
