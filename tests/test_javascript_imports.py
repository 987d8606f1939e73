"""Biome's `noImportCycles` ignores JSDoc's `@import`, so this check counts those imports too."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

SOURCE_DIRECTORY = Path(__file__).parents[1] / "foundry-module"
RELATIVE_IMPORT_PATTERN = re.compile(r'(?:\bfrom |\bimport[ (])"(\.[^"]+)"')


def list_imported_paths(path):
    """Return the files that `path` imports. An import of `types.js` resolves to `types.d.ts`."""
    paths = [(path.parent / name).resolve() for name in RELATIVE_IMPORT_PATTERN.findall(path.read_text("utf-8"))]
    return [imported if imported.exists() else imported.with_suffix(".d.ts") for imported in paths]


def test_javascript_has_no_import_cycle_with_type_imports_counted():
    paths = [path.resolve() for suffix in ("js", "ts") for path in SOURCE_DIRECTORY.glob(f"gloaming_*/**/*.{suffix}")]
    imports = {path: list_imported_paths(path) for path in paths}
    assert any(
        imported.name == "types.d.ts" for imported in imports[SOURCE_DIRECTORY / "gloaming_foundry/views/log.js"]
    )
    # static_order raises CycleError, which lists the files of the cycle.
    assert all(path.exists() for path in TopologicalSorter(imports).static_order())
